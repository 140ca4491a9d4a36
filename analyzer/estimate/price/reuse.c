// Which level of the caches serves each access.
//
// A line is still in a cache if less has been touched since its last use than the cache holds. For
// a nest with linear addresses that can be worked out loop by loop, from the inside; for stencils
// these are the layer conditions of Stengel, Treibig, Hager and Wellein (ICS 2015).
//
// Each access starts as an area of its own few bytes, all of whose executions may miss. Going out
// through a loop sweeps the area along its stride. If the swept area has fewer lines than its trips
// had one by one, the difference was reused within one trip, whose footprint is known by then. The
// same holds when two areas turn out to overlap. What is left at the top is met again only in the
// next call. Nothing here depends on the size of a count.
#include <math.h>
#include <stdlib.h>

#include "estimate/price/areas.h"

// The first touch of the pass that `is_like` this one, which may be itself.
static const McaTouch *first_like(const McaPass *pass, const McaTouch *touch,
                                  bool is_like(const McaTouch *, const McaTouch *)) {
  enum { FARTHEST_BACK = 256 };
  const McaTouch *first = pass->touches.items;
  first = touch - first > FARTHEST_BACK ? touch - FARTHEST_BACK : first;
  while (first < touch && !is_like(first, touch))
    first++;
  return first;
}

static bool is_in_same_array(const McaTouch *one, const McaTouch *other) {
  return one->array && one->array == other->array && one->unknown_strides &&
         one->unknown_strides == other->unknown_strides;
}

static bool is_in_same_line(const McaTouch *one, const McaTouch *other) {
  enum { NEAR = 32 };
  return one->base == other->base && one->loads && llabs(one->offset - other->offset) < NEAR;
}

static McaArea area_of(const McaReuseFinder *finder, const McaRun *run, const McaSample *sample,
                       const McaPass *pass, const McaTouch *touch, McaDataLevel data) {
  const McaParameters *core = &finder->pricer->core->parameters;
  double size = (double)touch->size, weight = pass->visits[touch->member].weight;
  McaAreaAccess *access = MCA_NEW(finder->scratch, McaAreaAccess, 1);
  McaArea area = {.touch = touch,
                  .low = (double)touch->offset,
                  .high = (double)touch->offset + size,
                  .width = size,
                  .pieces = 1,
                  .pitch = INFINITY,
                  .grain = fmin(mca_grain_of(size), finder->line),
                  .weight = weight,
                  .own_pages = 1,
                  .dirties = touch->stores,
                  .is_unsized = touch->size_is_assumed,
                  .accesses = access,
                  .last_access = access};
  double stride = run->depth && run->depth <= MCA_MAX_STRIDES
                      ? fabs((double)touch->strides[run->depth - 1])
                      : 0;
  // A line is fetched for the first of several accesses to it, even if each is only likely.
  double reached = fmin(1, weight * fmax(1, stride > 0 ? finder->line / stride : 1));
  *access = (McaAreaAccess){.price = sample->price,
                            .fresh = mca_area_units(&area, finder->line) * reached,
                            .page_steps = mca_area_units(&area, MCA_PAGE_BYTES) * reached,
                            .is_scattered = stride > core->prefetch_reach && size <= finder->line,
                            .loads = touch->loads,
                            .dirties = touch->stores,
                            .bypasses_caches = touch->bypasses_caches,
                            .is_another_row =
                                first_like(pass, touch, is_in_same_array)->base != touch->base,
                            .data = data};
  return area;
}

// Each level holds its own size of a table that is read at random.
static void demand_at_random(const McaPricer *pricer, double table_bytes, double loads,
                             double *by_level) {
  const McaCaches *caches = &pricer->caches;
  double missing = 1;
  for (size_t level = 0; level < caches->count; level++) {
    double held =
        level < 2 ? (double)caches->levels[level].size : mca_usable_l3(&pricer->core->parameters);
    double still = table_bytes > 0 ? fmin(fmax(1 - held / table_bytes, 0), missing) : 1;
    by_level[level] += loads * (missing - still);
    missing = still;
  }
  by_level[caches->count] += loads * missing;
}

// Without a profile, data() says where an address that comes from data leads, or else the size of a
// hash table does. Any other is taken to stay in L1, and the figure from memory shows the stake.
static void place_indirect(const McaPricer *pricer, const McaSample *sample, const McaTouch *touch,
                           double weight, McaDataLevel data) {
  McaSamplePrice *price = sample->price;
  double loads = touch->loads ? weight / (double)sample->pass_count : 0;
  double *near = touch->is_chased ? price->demand.chased : price->demand.scattered;
  double *far = touch->is_chased ? price->if_far.chased : price->if_far.scattered;
  if (data) {
    near[mca_level_of_data(&pricer->caches, data)] += loads;
    far[mca_level_of_data(&pricer->caches, data)] += loads;
    return;
  }
  demand_at_random(pricer, touch->table_bytes, loads, far);
  if (!touch->is_hashed || !touch->loads)
    return;
  demand_at_random(pricer, touch->table_bytes, loads, price->hashed);
  if (!price->largest_table || touch->table_bytes > price->largest_table->table_bytes)
    price->largest_table = touch;
}

static McaAreaList areas_of_run(const McaReuseFinder *finder, McaRun *run, McaDataLevel data);

static void add_inner(const McaReuseFinder *finder, McaRun *inner, double weight, McaDataLevel data,
                      McaAreaList *areas, double *position) {
  McaAreaList own = areas_of_run(finder, inner, data);
  double lines = mca_footprint(finder, own.items, own.count).lines;
  for (size_t i = 0; i < own.count; i++) {
    own.items[i].weight *= weight;
    own.items[i].position = *position + lines / 2;
    *MCA_PUSH(finder->scratch, areas) = own.items[i];
  }
  *position += lines;
}

static void add_pass(const McaReuseFinder *finder, McaRun *run, const McaSample *sample,
                     const McaPass *pass, McaDataLevel data, McaAreaList *areas) {
  const McaTouch *touch = pass->touches.items, *end = MCA_END(&pass->touches);
  double position = 0;
  for (uint32_t i = 0; i < run->level->member_count; i++) {
    const McaVisit *visit = &pass->visits[i];
    if (visit->run) {
      add_inner(finder, visit->run, visit->weight, data, areas, &position);
      run->price->has_unknown_size |= visit->run->price->has_unknown_size;
    }
    for (size_t j = 0; j < visit->calls.count; j++) {
      McaRun *callee = visit->calls.items[j].run;
      if (callee)
        add_inner(finder, callee, visit->weight, data, areas, &position);
      run->price->has_unknown_size |=
          callee ? callee->price->has_unknown_size : visit->calls.items[j].bytes_are_assumed;
    }
    for (; touch < end && touch->member == i; touch++) {
      if (touch->is_indirect) {
        if (first_like(pass, touch, is_in_same_line) == touch)
          place_indirect(finder->pricer, sample, touch, visit->weight, data);
        continue;
      }
      McaArea *area = MCA_PUSH(finder->scratch, areas);
      *area = area_of(finder, run, sample, pass, touch, data);
      area->position = position + mca_area_units(area, finder->line) / 2;
      position += touch->size > (uint64_t)finder->line ? mca_area_units(area, finder->line) : 0;
    }
  }
}

// A loop that only repeats work of unknown size leaves open where its data is.
static bool only_repeats(const McaAreaList *areas, const McaRun *run) {
  for (size_t i = 0; i < areas->count; i++) {
    const McaTouch *touch = areas->items[i].touch;
    if (run->depth > MCA_MAX_STRIDES || touch->strides[run->depth - 1] ||
        (touch->unknown_strides >> run->depth & 1))
      return false;
  }
  return true;
}

static McaAreaList areas_of_run(const McaReuseFinder *finder, McaRun *run, McaDataLevel data) {
  McaAreaList all = {0};
  if (run->price) // a callee that has been met before
    return all;
  run->price = MCA_NEW(finder->pricer->arena, McaRunPrice, 1);
  run->price->has_unknown_size = run->origin >= MCA_COUNT_ASSUMED && !mca_run_continues_parent(run);
  const McaLoopFacts *facts = mca_level_facts(run->level);
  data = facts && facts->data ? facts->data : data;
  McaSpacing between_trips = {.depth = run->depth};
  for (McaSample *sample = run->samples.items; sample < MCA_END(&run->samples); sample++) {
    McaAreaList areas = {0};
    sample->price = MCA_NEW(finder->pricer->arena, McaSamplePrice, 1);
    for (size_t i = 0; i < sample->pass_count; i++)
      add_pass(finder, run, sample, &sample->passes[i], data, &areas);
    mca_merge_areas(
        finder, &areas, run->depth,
        (McaSpacing){mca_footprint(finder, areas.items, areas.count), true, run->depth});
    McaDistance trip = mca_footprint(finder, areas.items, areas.count);
    trip.is_unknown = trip.is_unknown && run->level->loop && only_repeats(&areas, run);
    between_trips.whole.lines += trip.lines * mca_sample_share(run, sample);
    between_trips.whole.pages += trip.pages * mca_sample_share(run, sample);
    for (size_t i = 0; i < areas.count; i++) {
      if (run->level->loop)
        mca_sweep_area(finder, &areas.items[i], run, sample, trip);
      areas.items[i].position = run->level->loop ? sample->first : areas.items[i].position;
      *MCA_PUSH(finder->scratch, &all) = areas.items[i];
    }
  }
  if (run->level->loop)
    mca_merge_areas(finder, &all, run->depth - 1, between_trips);
  run->price->footprint = mca_footprint(finder, all.items, all.count).lines * finder->line;
  return all;
}

void mca_find_reuse(McaPricer *pricer, McaRun *run) {
  McaReuseFinder finder = {pricer, mca_arena_child(pricer->arena),
                           pricer->core->parameters.cache_line};
  McaAreaList areas = areas_of_run(&finder, run, pricer->data);
  // Data of unknown size does not hide that the known data alone is too much for a cache.
  McaAreaList sized = {0};
  for (size_t i = 0; i < areas.count; i++)
    if (!areas.items[i].is_unsized)
      *MCA_PUSH(finder.scratch, &sized) = areas.items[i];
  McaDistance call = mca_footprint(&finder, sized.items, sized.count);
  for (size_t i = 0; i < areas.count; i++) {
    call.is_unknown = areas.items[i].is_unsized;
    mca_serve_reuse(&finder, &areas.items[i], 1, 1, call, true);
  }
  mca_arena_free(finder.scratch);
}
