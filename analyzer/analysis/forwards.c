// Which earlier store each load reads.
#include <stdlib.h>

#include "analysis/graph.h"
#include "base/sorted.h"

// Wider than any store that a load can take its value from.
enum { WIDEST_STORE = 256 };

// The bytes that one or more stores write in every iteration. A stream's are sorted by where they
// fall within its stride, since that decides whether a load of some later iteration meets them.
typedef struct Target {
  uint32_t base;
  int64_t phase, offset;
  uint16_t size;
  bool earlier;   // seen from the next iteration
  uint32_t store; // the one that wrote it last, in this iteration or else the one before
} Target;

static int64_t wrapping_difference(int64_t left, int64_t right) {
  return (int64_t)((uint64_t)left - (uint64_t)right);
}

static int64_t phase_of(int64_t offset, int64_t stride) {
  int64_t period = llabs(stride);
  return period ? (offset % period + period) % period : offset;
}

#define COMPARE(field)                                                                             \
  if (left->field != right->field)                                                                 \
  return left->field < right->field ? -1 : 1

static int compare_places(const void *a, const void *b) {
  const Target *left = a, *right = b;
  COMPARE(base);
  COMPARE(phase);
  COMPARE(offset);
  COMPARE(size);
  COMPARE(earlier);
  return 0;
}

static int compare_targets(const void *a, const void *b) {
  const Target *left = a, *right = b;
  int order = compare_places(a, b);
  return order ? order : MCA_ORDER(left->store, right->store);
}

static Target target_of(const McaBlock *block, uint32_t index) {
  const McaReference *store = &block->references[index];
  return (Target){store->base,   phase_of(store->offset, store->stride),
                  store->offset, store->size,
                  false,         index};
}

static size_t collect_targets(const McaBlock *block, Target *targets) {
  size_t count = 0;
  for (uint32_t i = 0; i < block->reference_count; i++) {
    if (!block->references[i].stores)
      continue;
    targets[count++] = target_of(block, i);
    int64_t offset = block->graph->earlier_offsets[i];
    if (block->graph->earlier_bases[i])
      targets[count++] = (Target){block->graph->earlier_bases[i], offset, offset,
                                  block->references[i].size,      true,   i};
  }
  qsort(targets, count, sizeof *targets, compare_targets);
  size_t distinct = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + 1 == count || compare_places(&targets[i], &targets[i + 1]) != 0)
      targets[distinct++] = targets[i];
  }
  return distinct;
}

// The fewest iterations back at which the target overlaps the load, or -1. `*gap` is then how far
// the load starts behind the store.
static int64_t distance_to(const Target *target, const McaReference *load, uint32_t load_index,
                           int64_t *gap) {
  int64_t nearest = target->earlier || target->store >= load_index;
  *gap = wrapping_difference(load->offset, target->offset);
  if (*gap > INT64_MAX / 4 || *gap < INT64_MIN / 4)
    return -1;
  if (load->kind != MCA_STRIDE_CONSTANT && nearest && !target->earlier)
    return -1;
  int64_t distance = nearest;
  if (load->stride) {
    int64_t short_by = load->stride > 0 ? 1 - load->size - *gap : *gap - target->size + 1;
    int64_t needed = (short_by + llabs(load->stride) - 1) / llabs(load->stride);
    distance = needed > nearest ? needed : nearest;
    if (distance > MCA_MAX_DISTANCE)
      return -1;
    *gap += distance * load->stride;
  }
  return *gap > -(int64_t)load->size && *gap < target->size ? distance : -1;
}

static size_t first_from(const Target *targets, size_t count, Target place) {
  size_t low = 0;
  while (low < count) {
    size_t middle = (low + count) / 2;
    if (compare_places(&targets[middle], &place) < 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

static void keep_later_store(const McaReference *load, const Target *target, McaForward *best) {
  int64_t gap;
  int64_t distance = distance_to(target, load, best->load, &gap);
  if (distance < 0 || distance > best->distance ||
      (distance == best->distance && target->store < best->store))
    return;
  *best = (McaForward){.store = target->store,
                       .load = best->load,
                       .distance = (uint32_t)distance,
                       .exact = gap == 0 && load->size == target->size,
                       .fails = gap < 0 || gap + load->size > target->size};
}

// Looks among the targets whose phase is from `low` to `high` for a later store than `*best`'s. Of
// each phase it skips those that are too many strides away, which may be nearly all.
static void search(const McaBlock *block, const Target *targets, size_t count, int64_t low,
                   int64_t high, McaForward *best) {
  const McaReference *load = &block->references[best->load];
  int64_t reach = MCA_MAX_DISTANCE * llabs(load->stride) + WIDEST_STORE + load->size;
  int64_t lowest = load->offset < INT64_MIN + reach ? INT64_MIN : load->offset - reach;
  int64_t highest = load->offset > INT64_MAX - reach ? INT64_MAX : load->offset + reach;
  size_t i = first_from(targets, count, (Target){load->base, low, .offset = INT64_MIN});
  while (i < count && targets[i].base == load->base && targets[i].phase <= high) {
    int64_t phase = targets[i].phase;
    if (targets[i].offset < lowest)
      i = first_from(targets, count, (Target){load->base, phase, .offset = lowest});
    else if (targets[i].offset > highest)
      i += 1 + first_from(targets + i + 1, count - i - 1,
                          (Target){load->base, phase, .offset = INT64_MAX});
    else
      keep_later_store(load, &targets[i++], best);
  }
}

static McaForward find_store(const McaBlock *block, const Target *targets, size_t count,
                             uint32_t index) {
  const McaReference *load = &block->references[index];
  McaForward best = {.load = index, .distance = UINT32_MAX};
  int64_t phase = phase_of(load->offset, load->stride), period = llabs(load->stride);
  int64_t low = wrapping_difference(phase, WIDEST_STORE);
  int64_t high = wrapping_difference(phase, -(int64_t)load->size);
  search(block, targets, count, low, high, &best);
  if (period && low < 0 && low + period > high)
    search(block, targets, count, low + period, period, &best);
  else if (period && low < 0)
    search(block, targets, count, high, period, &best);
  if (period && high >= period && low > 0)
    search(block, targets, count, 0, high - period, &best);
  return best;
}

void mca_find_forwards(McaBlock *block, McaArena *arena) {
  size_t store_count = 0;
  for (size_t i = 0; i < block->reference_count; i++)
    store_count += block->references[i].stores;
  if (!store_count)
    return;
  Target *targets = MCA_NEW(arena, Target, 2 * store_count);
  size_t count = collect_targets(block, targets);
  for (uint32_t i = 0; i < block->reference_count; i++) {
    const McaReference *reference = &block->references[i];
    if (reference->loads) {
      McaForward forward = find_store(block, targets, count, i);
      // From further back than the store buffer reaches, the value is in the cache.
      if (forward.distance <= 1 ||
          (forward.distance <= MCA_MAX_DISTANCE &&
           (forward.distance - 1) * store_count < (size_t)block->core->parameters.store_buffer))
        *MCA_PUSH(arena, &block->graph->forwards) = forward;
    }
    if (reference->stores) {
      Target written = target_of(block, i);
      Target *target = bsearch(&written, targets, count, sizeof *targets, compare_places);
      target->store = i;
    }
  }
}
