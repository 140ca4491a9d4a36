// What the L1 cache itself charges: accesses that straddle two lines, stores that cannot commit
// together, and loads that fail to forward.
#include "analysis/graph.h"

// Arrays are taken to start on a line. If all accesses to one are off by the same amount, though,
// the code has more likely stepped to an aligned element than left every one of them split.
static int64_t *find_shifts(const McaBlock *block, McaArena *arena) {
  size_t base_count = 2 * block->reference_count + 1;
  int64_t *shifts = MCA_NEW(arena, int64_t, base_count);
  bool *seen = MCA_NEW(arena, bool, base_count);
  for (size_t i = 0; i < block->reference_count; i++) {
    const McaReference *reference = &block->references[i];
    if (!reference->size)
      continue;
    int64_t shift = (int64_t)((uint64_t)reference->offset % reference->size);
    shifts[reference->base] =
        !seen[reference->base] || shifts[reference->base] == shift ? shift : 0;
    seen[reference->base] = true;
  }
  return shifts;
}

static unsigned place_in_line(const McaReference *reference, const int64_t *shifts,
                              unsigned iteration) {
  return ((uint64_t)reference->offset - (uint64_t)shifts[reference->base] +
          iteration * (uint64_t)reference->stride) %
         MCA_LINE_BYTES;
}

// After this many iterations a stream is at the same place in a line again.
static unsigned period_of(const McaReference *reference) {
  return MCA_LINE_BYTES >> __builtin_ctzll((uint64_t)reference->stride | MCA_LINE_BYTES);
}

static float share_split(const McaReference *reference, const int64_t *shifts) {
  if (reference->kind != MCA_STRIDE_CONSTANT || !reference->stride ||
      reference->size > MCA_LINE_BYTES)
    return 0;
  unsigned period = period_of(reference), split = 0;
  for (unsigned i = 0; i < period; i++)
    split += place_in_line(reference, shifts, i) + reference->size > MCA_LINE_BYTES;
  return (float)split / (float)period;
}

// How often `store` goes to the line that `before` went to, `distance` iterations earlier.
static float share_in_same_line(const McaReference *before, const McaReference *store,
                                int64_t distance, const int64_t *shifts) {
  if (before->base != store->base || (distance && store->kind != MCA_STRIDE_CONSTANT))
    return 0;
  uint64_t ahead =
      (uint64_t)store->offset - (uint64_t)before->offset + (uint64_t)(distance * store->stride);
  unsigned period = period_of(before), same = 0;
  for (unsigned i = 0; i < period; i++)
    same += place_in_line(before, shifts, i) + ahead < MCA_LINE_BYTES;
  return (float)same / (float)period;
}

// Stores that follow each other into one line commit in pairs; any other takes a whole cycle.
static float commit_cycles(const McaParameters *core, const McaReference *store, float same_line) {
  bool pairs = core->paired_store_bytes && store->size <= core->paired_store_bytes;
  if (!pairs)
    return 1;
  return same_line >= 0.5F ? 0.5F : 1 - same_line;
}

static void charge_stores(McaBlock *block, const int64_t *shifts) {
  const McaParameters *core = &block->core->parameters;
  const McaReference *before = NULL;
  for (size_t i = 0; i < block->reference_count; i++)
    before = block->references[i].stores ? &block->references[i] : before;
  for (size_t i = 0; i < block->reference_count; i++) {
    const McaReference *store = &block->references[i];
    if (!store->stores)
      continue;
    float same_line = share_in_same_line(before, store, before >= store, shifts);
    before = store;
    McaNodeRanges ranges = mca_node_ranges(block, store->instruction);
    if (ranges.stores == ranges.end)
      continue;
    float split = share_split(store, shifts);
    float usual = core->paired_store_bytes ? commit_cycles(core, store, same_line) : 0;
    McaNode *node = &block->graph->nodes[ranges.end - 1];
    node->pace = (1 - split) * usual + split * (float)core->split_store_cycles;
    node->pacer = node->pace > 0 ? MCA_PACER_STORE_COMMIT : 0;
  }
}

void mca_charge_cache(McaBlock *block, McaArena *arena) {
  if (!block->reference_count)
    return;
  const McaParameters *core = &block->core->parameters;
  McaGraph *graph = block->graph;
  const int64_t *shifts = find_shifts(block, arena);
  charge_stores(block, shifts);
  for (size_t i = 0; i < block->reference_count; i++) {
    const McaReference *reference = &block->references[i];
    if (!reference->stride)
      continue;
    float split = share_split(reference, shifts);
    McaNodeRanges ranges = mca_node_ranges(block, reference->instruction);
    uint32_t first = reference->loads ? ranges.loads : ranges.stores;
    if (first == (reference->loads ? ranges.computes : ranges.end))
      continue;
    McaNode *node = &graph->nodes[first];
    if (reference->loads)
      node->cycles += split * (float)core->split_load_cycles;
    if (core->full_line_cycles > 0 && !node->pacer &&
        block->listing.instructions[reference->instruction].vector_bits == 8 * MCA_LINE_BYTES) {
      node->pacer = MCA_PACER_FULL_LINES;
      node->pace = (1 + split) * (float)core->full_line_cycles;
    }
  }
  for (size_t i = 0; i < graph->forwards.count; i++) {
    const McaForward *forward = &graph->forwards.items[i];
    if (!forward->fails || forward->distance > 1)
      continue;
    McaNodeRanges ranges = mca_node_ranges(block, block->references[forward->load].instruction);
    if (ranges.loads < ranges.computes) {
      graph->nodes[ranges.loads].pacer = MCA_PACER_FAILED_FORWARD;
      graph->nodes[ranges.loads].pace = (float)core->failed_forwarding_cycles;
    }
  }
}
