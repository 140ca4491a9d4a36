// A loop's FLOPs per cycle under the core's peak and the bandwidth of each cache level.
#include <math.h>

#include "report/html/html.h"

enum { WIDTH = 600, HEIGHT = 320, LEFT = 56, RIGHT = 420, TOP = 16, BOTTOM = 276, MOST_TICKS = 7 };

static const char *const level_colors[MCA_MAX_LEVELS] = {"#2e86c1", "#1e9e6a", "#d68910",
                                                         "#cb4335"};

// From 2^low to 2^high.
typedef struct Axis {
  int low, high;
  double start, end; // in pixels
} Axis;

typedef struct Plot {
  FILE *out;
  McaTraffic traffic;
  unsigned flops;
  Axis x, y;
} Plot;

static double position(Axis axis, double value) {
  return axis.start + (axis.end - axis.start) * (log2(value) - axis.low) / (axis.high - axis.low);
}

static Axis axis_around(double least, double most, double start, double end) {
  return (Axis){(int)floor(log2(least)) - 1, (int)ceil(log2(most)) + 1, start, end};
}

// Bytes per cycle in both directions: at once where the link allows, else in the loop's proportion.
static double roof_of(const McaTraffic *traffic, size_t index) {
  const McaCacheLevel *level = &traffic->caches.levels[index];
  if (level->bandwidth == 0 || index == 0 || (traffic->caches.transfers_overlap && level->level))
    return level->bandwidth +
           (level->bandwidth > 0 && traffic->bytes_out > 0 ? level->write_bandwidth : 0);
  return (traffic->bytes_in + traffic->bytes_out) /
         (traffic->bytes_in / level->bandwidth + traffic->bytes_out / level->write_bandwidth);
}

static void choose_axes(Plot *plot) {
  const McaTraffic *traffic = &plot->traffic;
  double peak = traffic->peak_flops_per_cycle, slowest = peak;
  double left = traffic->intensity, right = traffic->intensity;
  for (size_t level = 0; level <= traffic->caches.count; level++) {
    double bandwidth = roof_of(traffic, level);
    slowest = fmin(slowest, plot->flops / traffic->cycles[level]);
    if (bandwidth > 0) {
      left = fmin(left, peak / bandwidth);
      right = fmax(right, peak / bandwidth);
    }
  }
  plot->x = axis_around(left, right, LEFT, RIGHT);
  plot->y = axis_around(slowest, fmax(peak, traffic->flops_per_cycle), BOTTOM, TOP);
}

static void write_tick(FILE *out, double x, double y, const char *anchor, int power) {
  fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s%.0f</text>\n", x, y, anchor,
          power < 0 ? "1/" : "", ldexp(1, power < 0 ? -power : power));
}

static void write_line(FILE *out, double x1, double y1, double x2, double y2, const char *color,
                       const char *style) {
  fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" %s/>\n", x1, y1, x2, y2, color,
          style);
}

static void write_axes(const Plot *plot) {
  static const char faint[] = "stroke-opacity=\"0.15\"";
  FILE *out = plot->out;
  Axis x = plot->x, y = plot->y;
  for (int power = x.low; power <= x.high; power += 1 + (x.high - x.low) / MOST_TICKS) {
    double at = position(x, ldexp(1, power));
    write_line(out, at, TOP, at, BOTTOM, "currentColor", faint);
    write_tick(out, at, BOTTOM + 16, "middle", power);
  }
  for (int power = y.low; power <= y.high; power += 1 + (y.high - y.low) / MOST_TICKS) {
    double at = position(y, ldexp(1, power));
    write_line(out, LEFT, at, RIGHT, at, "currentColor", faint);
    write_tick(out, LEFT - 6, at + 4, "end", power);
  }
  fprintf(out,
          "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">FLOPs per byte</text>\n"
          "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">FLOPs per "
          "cycle</text>\n",
          (LEFT + RIGHT) / 2, HEIGHT - 8, (TOP + BOTTOM) / 2);
}

// The level's roof, the loop with its data there, and a line of the legend.
static void write_level(const Plot *plot, size_t index) {
  const McaTraffic *traffic = &plot->traffic;
  const McaCacheLevel *level = &traffic->caches.levels[index];
  const char *color = level_colors[level->level ? index : MCA_MAX_CACHE_LEVELS];
  double peak = traffic->peak_flops_per_cycle, rate = plot->flops / traffic->cycles[index];
  double bandwidth = roof_of(traffic, index);
  if (bandwidth > 0) {
    double from = fmax(ldexp(1, plot->x.low), ldexp(1, plot->y.low) / bandwidth);
    write_line(plot->out, position(plot->x, from), position(plot->y, from * bandwidth),
               position(plot->x, peak / bandwidth), position(plot->y, peak), color,
               "stroke-width=\"2\"");
  }
  if (isnan(rate))
    return;
  // Outer levels get smaller dots, so that equal rates stay visible.
  fprintf(plot->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\"/>\n",
          position(plot->x, traffic->intensity), position(plot->y, rate), 7.5 - 1.5 * (double)index,
          color);
  size_t y = TOP + 40 + 20 * index;
  fprintf(plot->out,
          "<circle cx=\"%d\" cy=\"%zu\" r=\"5\" fill=\"%s\"/>"
          "<text x=\"%d\" y=\"%zu\">%s: %.2f</text>\n",
          RIGHT + 20, y - 4, color, RIGHT + 30, y, level->name, rate);
}

void mca_html_roofline(FILE *out, const McaLoopReport *loop) {
  Plot plot = {.out = out, .traffic = loop->details->traffic, .flops = loop->flops};
  if (!(plot.traffic.caches.count && plot.traffic.peak_flops_per_cycle > 0 &&
        plot.traffic.intensity > 0))
    return;
  choose_axes(&plot);
  fprintf(out,
          "<section><h3>Roofline</h3>\n"
          "<svg class=\"roofline\" role=\"img\" aria-label=\"Roofline\" viewBox=\"0 0 %d %d\" "
          "width=\"%d\" font-size=\"12\" fill=\"currentColor\">\n",
          WIDTH, HEIGHT, WIDTH);
  write_axes(&plot);
  double peak = plot.traffic.peak_flops_per_cycle, peak_y = position(plot.y, peak);
  write_line(out, LEFT, peak_y, RIGHT, peak_y, "currentColor", "stroke-width=\"2\"");
  fprintf(out,
          "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">peak %g</text>\n"
          "<text x=\"%d\" y=\"%d\">FLOPs per cycle from</text>\n",
          RIGHT - 4, peak_y - 6, peak, RIGHT + 14, TOP + 18);
  for (size_t level = 0; level <= plot.traffic.caches.count; level++)
    write_level(&plot, level);
  fputs("</svg>\n</section>\n", out);
}
