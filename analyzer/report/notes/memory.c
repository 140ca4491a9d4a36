#include "report/notes.h"

#include <math.h>

#include "analysis/memory/conflicts.h"
#include "report/wording.h"

// Beyond this many streams, the list says how many more there are.
enum { MOST_LISTED_STREAMS = 12 };

// Per iteration; fewer are not worth a line by default.
static const double rare_splits = 0.2;

typedef struct Notes {
  McaLoopReport *loop;
  const McaAnalysis *analysis;
  McaTraffic traffic;
  McaArena *arena;
  double elements;  // 1 where they are unknown
  const char *unit; // element, or then iteration
} Notes;

static McaLocation location_of(const Notes *notes, uint32_t instruction) {
  return mca_instruction_location(notes->loop->region,
                                  &notes->analysis->block.listing.instructions[instruction]);
}

static McaFinding *add(const Notes *notes, const char *rule, const char *text) {
  return mca_add_note(&notes->loop->findings, notes->arena, rule, notes->loop->region->location,
                      "%s", text);
}

static const char *figure(const Notes *notes, double cycles) {
  return mca_cycles_text(notes->loop, cycles, notes->arena);
}

static const char *proviso(const Notes *notes) {
  if (notes->traffic.has_indirect)
    return "; indirect accesses are unknown and not counted";
  return notes->traffic.has_run_time_stride ? ", if run-time strides are a line or more" : "";
}

static double iterations_of(const McaLoopReport *loop) {
  double elements = loop->whole ? loop->whole->elements_per_run : NAN;
  return isnan(elements) ? 0 : mca_in_headline_unit(loop, elements);
}

static const char *describe_conflict(const Notes *notes, const McaConflict *conflict) {
  const McaCacheLevel *cache = &notes->traffic.caches.levels[conflict->level];
  unsigned long long distance = conflict->distance, padding = conflict->padding;
  unsigned long long lines = conflict->lines;
  if (conflict->kind == MCA_CONFLICT_STREAMS)
    return mca_format(
        notes->arena,
        "%llu streams, multiples of %llu bytes apart, share one set of the %u-way %s; "
        "pad each array or row by %llu bytes",
        lines, distance, cache->ways, cache->name, padding);
  const char *sets =
      conflict->sets == 1 ? "one set" : mca_format(notes->arena, "%u sets", conflict->sets);
  const char *crowd = lines ? mca_format(notes->arena, "%llu lines", lines)
                            : mca_format(notes->arena, "every line");
  const char *room =
      lines ? "" : mca_format(notes->arena, ", where only %u fit", conflict->sets * cache->ways);
  return mca_format(notes->arena,
                    "the stride of %llu bytes maps %s onto %s of the %u-way %s%s; pad each row by "
                    "%llu bytes, to %llu",
                    distance, crowd, sets, cache->ways, cache->name, room, padding,
                    distance + padding);
}

static void add_conflicts(const Notes *notes) {
  McaConflictList conflicts =
      mca_find_conflicts(&notes->traffic, iterations_of(notes->loop), notes->arena);
  for (size_t i = 0; i < conflicts.count; i++) {
    const McaConflict *conflict = &conflicts.items[i];
    const char *text =
        mca_format(notes->arena, "set conflict: %s", describe_conflict(notes, conflict));
    double loss = conflict->cycles - conflict->padded_cycles; // NAN without the bandwidths
    double wait = notes->loop->whole ? notes->loop->whole->cost.parts[MCA_PART_MEMORY] : 0;
    if (wait > 0)
      text =
          mca_format(notes->arena, "%s: at best %s cycles/%s", text,
                     mca_figure_text(mca_headline(notes->loop) - wait, notes->arena), notes->unit);
    else if (loss > 0)
      text = mca_format(notes->arena, "%s: %s instead of %.2f or more", text,
                        figure(notes, conflict->padded_cycles), conflict->cycles / notes->elements);
    McaFinding *finding = add(notes, "set-conflict", text);
    finding->location = location_of(notes, conflict->instruction);
    // Conflicts cost more than their bandwidth, since prefetched lines are evicted too.
    finding->worth = fmax(fmax(loss, notes->analysis->cycles) / notes->elements, wait);
  }
}

static void add_splits(const Notes *notes) {
  const McaBlock *block = &notes->analysis->block;
  for (size_t i = 0; i < notes->traffic.streams.count; i++) {
    const McaSplit *split = &notes->traffic.streams.items[i].split;
    if (split->count == 0)
      continue;
    const char *cure =
        split->avoidable
            ? mca_format(notes->arena, "start them at a multiple of %u bytes", split->size)
            : "no alignment of the data avoids that";
    McaFinding *finding =
        add(notes, "line-split",
            mca_format(notes->arena, "%u-byte accesses split cache lines, %.3g per iteration; %s",
                       split->size, split->count, cure));
    finding->location = location_of(notes, split->instruction);
    // A split takes one more turn of L1, which matters as far as L1 is busy.
    double turn = notes->traffic.load_cycles / (double)block->reference_count;
    finding->worth = split->count * turn / notes->elements;
    finding->verbose_only = split->count < rare_splits;
  }
}

static McaLocation line_of(const Notes *notes, uint64_t address) {
  const McaSourceLine *line = mca_region_line(notes->loop->region, address);
  return line && line->location.line ? line->location : notes->loop->region->location;
}

static void add_aliasing(const Notes *notes, const McaEstimate *whole) {
  McaAliasing aliasing = whole->aliasing;
  if (aliasing.cycles == 0)
    return;
  McaFinding *finding =
      add(notes, "4k-aliasing",
          mca_format(notes->arena,
                     "4 KiB aliasing: this load trails a store by %llu bytes modulo 4 KiB, and is "
                     "held up as if it read that; move the arrays 1024 bytes further apart: %s "
                     "cycles/%s",
                     (unsigned long long)aliasing.distance,
                     mca_figure_text(mca_total(&whole->cost) - aliasing.cycles, notes->arena),
                     notes->unit));
  finding->location = line_of(notes, aliasing.load);
  finding->worth = aliasing.cycles;
}

static void add_remedy(const Notes *notes, const McaEstimate *whole) {
  static const char *const rules[] = {[MCA_REMEDY_INTERCHANGE] = "advice-interchange",
                                      [MCA_REMEDY_BLOCKING] = "advice-blocking",
                                      [MCA_REMEDY_SMALLER_STRUCTURE] = "advice-structure"};
  McaRemedy remedy = whole->remedy;
  if (!remedy.kind)
    return;
  const char *text =
      remedy.kind == MCA_REMEDY_INTERCHANGE
          ? mca_format(notes->arena,
                       "this access steps %s here, and by less than a line in a loop "
                       "around; interchange the loops, unless results depend on their order",
                       remedy.stride > 0 ? mca_format(notes->arena, "by %.0f bytes", remedy.stride)
                                         : "to another row")
      : remedy.kind == MCA_REMEDY_BLOCKING
          ? "a loop around this one comes back to lines that have left the cache; block the loops "
            "into tiles, unless results depend on their order"
          : mca_format(notes->arena,
                       "only %.0f of each %.0f bytes are used; keep those fields in an array of "
                       "their own",
                       remedy.used, remedy.stride);
  McaFinding *finding = add(notes, rules[remedy.kind],
                            mca_format(notes->arena, "%s: at best %s cycles/%s", text,
                                       mca_figure_text(remedy.cycles, notes->arena), notes->unit));
  finding->location = line_of(notes, remedy.address);
  finding->worth = mca_total(&whole->cost) - remedy.cycles;
}

static const char *describe_stream(const Notes *notes, const McaStream *stream) {
  const char *kind = stream->bypasses_caches ? "non-temporal store"
                     : !stream->stores       ? "load"
                     : stream->loads         ? "load and store"
                                             : "store";
  if (stream->kind == MCA_STRIDE_INDIRECT)
    return mca_format(notes->arena, "indirect %s: stride and bytes unknown", kind);
  const char *stride =
      stream->kind == MCA_STRIDE_CONSTANT
          ? mca_format(notes->arena, "stride %.10g", (double)stream->stride / notes->elements)
          : "run-time stride";
  const char *text =
      mca_format(notes->arena, "%s stream, %s: %.4g bytes/%s", kind, stride,
                 (stream->bytes_in + stream->bytes_out) / notes->elements, notes->unit);
  if (!stream->loads && !stream->bypasses_caches)
    text = mca_format(notes->arena, "%s with write-allocate", text);
  if (stream->lag > 0)
    text = mca_format(notes->arena, "%s; it rereads another stream's lines in a cache of %s", text,
                      mca_format_bytes(notes->arena, stream->lag * notes->traffic.footprint));
  return text;
}

static void add_streams(const Notes *notes) {
  const McaStreamList *streams = &notes->traffic.streams;
  for (size_t i = 0; i < streams->count && i < MOST_LISTED_STREAMS; i++) {
    McaFinding *finding = add(notes, "streams", describe_stream(notes, &streams->items[i]));
    finding->location = location_of(notes, streams->items[i].instruction);
    finding->verbose_only = true;
  }
  if (streams->count > MOST_LISTED_STREAMS)
    add(notes, "streams",
        mca_format(notes->arena, "and %zu more streams", streams->count - MOST_LISTED_STREAMS))
        ->verbose_only = true;
}

static void add_levels(const Notes *notes) {
  const McaTraffic *traffic = &notes->traffic;
  if (traffic->footprint == 0)
    return;
  const char *text = mca_format(notes->arena, "%.4g bytes/%s; cycles per %s from",
                                (traffic->bytes_in + traffic->bytes_out) / notes->elements,
                                notes->unit, notes->unit);
  for (size_t level = 0; level <= traffic->caches.count; level++) {
    double cycles = traffic->cycles[level] / notes->elements;
    text = mca_format(notes->arena, "%s%s %s %s", text, level ? "," : "",
                      traffic->caches.levels[level].name,
                      isnan(cycles) ? "unknown" : mca_format(notes->arena, "%.2f", cycles));
  }
  add(notes, "cache-levels", mca_format(notes->arena, "%s%s", text, proviso(notes)))->verbose_only =
      true;
}

static void add_flops(const Notes *notes) {
  const McaTraffic *traffic = &notes->traffic;
  if (traffic->peak_flops_per_cycle == 0)
    return;
  const char *text = mca_format(notes->arena, "%.2f FLOPs/cycle, %.0f%% of the peak of %g",
                                traffic->flops_per_cycle,
                                100 * traffic->flops_per_cycle / traffic->peak_flops_per_cycle,
                                traffic->peak_flops_per_cycle);
  if (!isnan(traffic->intensity))
    text = mca_format(notes->arena, "%s; arithmetic intensity %.3g FLOPs/byte", text,
                      traffic->intensity);
  add(notes, "flops", text)->verbose_only = true;
}

void mca_add_memory_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena) {
  Notes notes = {.loop = loop,
                 .analysis = analysis,
                 .traffic = mca_traffic(analysis, arena),
                 .arena = arena,
                 .elements = loop->elements ? loop->elements : 1,
                 .unit = loop->elements ? "element" : "iteration"};
  if (notes.traffic.caches.count) {
    add_conflicts(&notes);
    add_splits(&notes);
    add_streams(&notes);
    add_levels(&notes);
  }
  if (loop->whole) {
    add_aliasing(&notes, loop->whole);
    add_remedy(&notes, loop->whole);
  }
  add_flops(&notes);
}
