// What would shorten a loop's wait for data, by how its accesses move in it and in the loops
// around.
#include <math.h>
#include <stdlib.h>

#include "analysis/memory/traffic.h"
#include "estimate/dependences.h"
#include "estimate/study.h"

// A wait is worth a remedy from this share of the figure on.
static const double NOTABLE_WAIT = 0.2;

static double stride_at(const McaTouch *touch, unsigned depth) {
  return touch->is_indirect ? 0 : fabs((double)touch->strides[depth - 1]);
}

// The lines that the pass would ask for with the loop at `depth` innermost.
static double lines_along(const McaPass *pass, unsigned depth, double line) {
  double lines = 0;
  for (const McaTouch *touch = pass->touches.items; touch < MCA_END(&pass->touches); touch++)
    lines += fmin(stride_at(touch, depth), line) / line;
  return lines;
}

// Of each step of `leader`, the bytes that the pass reads or writes.
static double bytes_used(const McaPass *pass, const McaTouch *leader, unsigned depth) {
  enum { LONGEST = 4096 };
  bool is_used[LONGEST] = {false};
  int64_t stride = llabs(leader->strides[depth - 1]);
  double used = 0;
  for (const McaTouch *touch = pass->touches.items;
       stride <= LONGEST && touch < MCA_END(&pass->touches); touch++) {
    int64_t apart = touch->offset - leader->offset;
    if (touch->base != leader->base || llabs(touch->strides[depth - 1]) != stride ||
        llabs(apart) >= stride)
      continue;
    for (int64_t byte = 0; byte < (int64_t)touch->size && byte < stride; byte++) {
      used += !is_used[(apart + stride + byte) % stride];
      is_used[(apart + stride + byte) % stride] = true;
    }
  }
  return stride <= LONGEST ? used : (double)stride;
}

// Sets `*left` to the share of the transfers that would remain.
static McaRemedy remedy_of(const McaRun *run, const McaPass *pass, double line, double *left) {
  const McaTouch *widest = NULL;
  uint32_t reused = 0, crossed = 0; // the depths, as bits
  unsigned depth = run->depth, best = depth;
  for (unsigned outer = 1; outer < depth; outer++)
    best = lines_along(pass, outer, line) < lines_along(pass, best, line) ? outer : best;
  for (const McaTouch *touch = pass->touches.items; touch < MCA_END(&pass->touches); touch++) {
    if (stride_at(touch, depth) > (widest ? stride_at(widest, depth) : 0))
      widest = touch;
    for (unsigned outer = 1; outer < depth && stride_at(touch, depth) > 0; outer++) {
      bool is_short = stride_at(touch, outer) < line && !(touch->unknown_strides >> outer & 1);
      if (is_short && stride_at(touch, outer) == 0 && outer + 2 >= depth && depth > 2)
        reused |= 1U << outer;
      if (is_short && stride_at(touch, outer) > 0 && stride_at(touch, depth) >= line)
        crossed |= 1U << outer;
    }
  }
  if (!widest)
    return (McaRemedy){0};
  McaRemedy remedy = {.address = widest->instruction, .stride = stride_at(widest, depth)};
  *left = lines_along(pass, best, line) / lines_along(pass, depth, line);
  uint32_t movable = crossed || reused ? ~mca_ordered_depths(run, pass) : 0;
  if (crossed & movable && *left < 0.5) {
    remedy.kind = MCA_REMEDY_INTERCHANGE;
    remedy.stride = mca_changes_rows(widest, depth) ? 0 : remedy.stride;
    return remedy;
  }
  remedy.used = bytes_used(pass, widest, depth);
  *left = remedy.used / fmin(remedy.stride, fmax(remedy.used, line) + line / 4);
  if (!crossed && 2 * remedy.used <= remedy.stride) {
    remedy.kind = MCA_REMEDY_SMALLER_STRUCTURE;
    return remedy;
  }
  // Each line is still fetched once for each tile.
  *left = 0.25;
  remedy.kind = (crossed | reused) & movable ? MCA_REMEDY_BLOCKING : MCA_REMEDY_NONE;
  return remedy;
}

// Of one trip, if each line came just once from the level that holds the whole nest. Tiles cannot
// do better where the nest uses each element once, as a transposition does.
static double streaming_cycles(const McaCaches *caches, const McaPass *pass, unsigned depth,
                               double footprint) {
  const McaCacheLevel *source = &caches->levels[mca_level_holding(caches, footprint)];
  double in = 0, out = 0;
  for (const McaTouch *touch = pass->touches.items; touch < MCA_END(&pass->touches); touch++) {
    for (unsigned around = 1; around <= depth; around++)
      if (stride_at(touch, around) == 0)
        return 0;
    in += (double)touch->size;
    out += touch->stores ? (double)touch->size : 0;
  }
  return source->bandwidth > 0 ? in / source->bandwidth + out / source->write_bandwidth : 0;
}

void mca_find_remedy(const McaStudy *study, const McaRun *run, McaEstimate *estimate) {
  const McaSample *sample = mca_typical_sample(run);
  const McaCost *cost = &estimate->cost;
  double total = mca_total(cost), wait = cost->parts[MCA_PART_MEMORY], left = 1;
  double per_trip = mca_total(&sample->price->cost);
  estimate->aliasing = sample->price->aliasing;
  estimate->aliasing.cycles *= per_trip > 0 ? total / per_trip : 0;
  if (wait <= NOTABLE_WAIT * total || run->depth > MCA_MAX_STRIDES || run->level->has_inner)
    return;
  estimate->remedy =
      remedy_of(run, sample->passes, study->pricer.core->parameters.cache_line, &left);
  estimate->remedy.cycles = fmax(total - wait, total * left);
  if (estimate->remedy.kind != MCA_REMEDY_BLOCKING || !(per_trip > 0))
    return;
  double streaming =
      streaming_cycles(&study->pricer.caches, sample->passes, run->depth, estimate->footprint);
  estimate->remedy.cycles = fmax(estimate->remedy.cycles, streaming * total / per_trip);
  if (estimate->remedy.cycles > (1 - NOTABLE_WAIT) * total)
    estimate->remedy.kind = MCA_REMEDY_NONE;
}
