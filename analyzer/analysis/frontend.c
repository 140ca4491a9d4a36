#include "analysis/frontend.h"

#include <string.h>

static unsigned cache_width(const McaParameters *core) {
  int width = core->uop_cache_width ? core->uop_cache_width : core->fetch_width;
  return width ? (unsigned)width : UINT16_MAX;
}

// An instruction is cached under the line of its last byte, and a fused pair under its branch's.
static uint64_t line_of(const McaLayout *layout, size_t index, uint64_t shift) {
  index += (layout->block->steps[index].treatment & MCA_FUSED_WITH_BRANCH) != 0;
  return (layout->addresses[index] + layout->fetched[index].length - 1 + shift) / MCA_LINE_BYTES;
}

static unsigned constants_of(const McaBlock *block, size_t index) {
  const McaInstruction *instruction = &block->listing.instructions[index];
  if (!block->steps[index].slots)
    return 0;
  bool is_fused = block->steps[index].treatment & MCA_FUSED_WITH_BRANCH;
  return instruction->constant_words + (is_fused ? instruction[1].constant_words : 0U);
}

void mca_front_end_start(McaFrontEnd *front, const McaLayout *layout) {
  memset(front, 0, offsetof(McaFrontEnd, decoded_at));
  front->layout = layout;
  front->core = &layout->block->core->parameters;
  front->cache_width = cache_width(front->core);
  mca_decoders_start(front);
  front->supply = layout->supplies[0];
  front->restarts = true;
}

// An entry of AMD's uop cache, which is what a cycle delivers, shares its space between operations
// and their constants. It holds an instruction whole or not at all.
static bool fills_entry(const McaFrontEnd *front, unsigned slots, unsigned constants) {
  unsigned all_slots = front->cache_width - front->room + slots;
  constants += front->constants;
  return slots > front->room || constants > (unsigned)front->core->uop_cache_constants ||
         2 * all_slots + constants > (unsigned)front->core->uop_cache_words;
}

// The lines of the uop cache that must be opened for the instruction. A jump opens that of its
// target, even if no instruction ends there.
static int lines_to_open(McaFrontEnd *front, size_t index, unsigned slots) {
  uint64_t line = line_of(front->layout, index, front->shift), open = front->line;
  if (front->jumped)
    open = (front->layout->addresses[index] + front->shift) / MCA_LINE_BYTES;
  front->line = line;
  return slots ? front->jumped + (line != open) : 0;
}

static void follow_jump(McaFrontEnd *front, size_t index) {
  const McaParameters *core = front->core;
  if (++front->branches >= (unsigned)core->taken_branches_per_cycle)
    front->room = 0;
  const McaFlow *flow = &front->layout->block->listing.instructions[index].flow;
  if (core->call_bubble && (flow->kind == MCA_FLOW_CALL || flow->indirect)) {
    front->room = 0;
    // Where lines are opened ahead of their delivery, the pause may pass while others are
    // delivered.
    if (core->uop_cache_line_per_cycle && core->uop_cache_lines_ahead)
      front->opened += core->call_bubble;
    else
      front->resumes = front->cycle + 1 + core->call_bubble;
  }
}

static void deliver_cached(McaFrontEnd *front, size_t index, int64_t not_before) {
  const McaBlock *block = front->layout->block;
  const McaParameters *core = front->core;
  const McaFetched *fetched = &front->layout->fetched[index];
  unsigned slots = core->uop_cache_width && !fetched->is_microcoded ? fetched->slots : 1;
  int lookups = core->uop_cache_line_per_cycle ? lines_to_open(front, index, slots) : 0;
  if (lookups) {
    front->opened += lookups;
    not_before = not_before > front->opened ? not_before : front->opened;
  }
  not_before = not_before > front->resumes ? not_before : front->resumes;
  unsigned constants = core->uop_cache_constants ? constants_of(block, index) : 0;
  if (slots && (!front->room || not_before > front->cycle ||
                (core->uop_cache_constants && fills_entry(front, slots, constants)))) {
    front->cycle = not_before > front->cycle ? not_before : front->cycle + 1;
    front->room = front->cache_width;
    front->branches = front->constants = 0;
  }
  front->constants += constants;
  if (lookups && front->opened < front->cycle - core->uop_cache_lines_ahead)
    front->opened = front->cycle - core->uop_cache_lines_ahead;
  for (; slots > front->room; front->cycle++) {
    slots -= front->room;
    front->room = front->cache_width;
  }
  front->room -= slots;
  front->jumped = fetched->is_taken;
  if (front->jumped)
    follow_jump(front, index);
}

int64_t mca_front_end_deliver_any(McaFrontEnd *front, size_t index, int64_t not_before) {
  const McaBlock *block = front->layout->block;
  const McaParameters *core = front->core;
  McaSupply supply = front->layout->supplies[index];
  const McaFetched *fetched = &front->layout->fetched[index];
  if (supply != front->supply && fetched->issues) {
    front->supply = supply;
    front->room = 0;
    front->restarts = true;
    front->marked_cycle = front->cycle - core->predecode_latency;
  }
  if (front->supply == MCA_FROM_DECODERS)
    mca_decoders_deliver(front, index, not_before);
  else
    deliver_cached(front, index, not_before);
  if (fetched->is_microcoded) {
    front->cycle += (fetched->slots - 1) / core->complex_decoder_slots +
                    (front->supply == MCA_FROM_DECODERS ? core->microcode_penalty
                                                        : core->cached_microcode_penalty);
    front->room = 0;
  }
  front->shift += index + 1 == block->listing.count ? front->layout->bytes_per_trip : 0;
  return front->cycle;
}

static void run_trips(McaFrontEnd *front, unsigned trips) {
  for (; trips; trips--) {
    for (size_t i = 0; i < front->layout->block->listing.count; i++)
      mca_front_end_deliver(front, i, 0);
  }
}

static bool is_to_blame(const McaLayout *layout, McaFrontEndCause cause, size_t index) {
  const McaFetched *fetched = &layout->fetched[index];
  switch (cause) {
  case MCA_FRONT_TAKEN_BRANCHES:
    return fetched->is_taken;
  case MCA_FRONT_LINE_CROSSING:
    return line_of(layout, index, 0) !=
           (index ? line_of(layout, index - 1, 0) : layout->addresses[0] / MCA_LINE_BYTES);
  case MCA_FRONT_JCC_ERRATUM:
    return mca_hits_jcc_erratum(layout, index);
  case MCA_FRONT_LENGTH_PREFIX:
    return layout->supplies[index] == MCA_FROM_DECODERS && fetched->has_length_prefix;
  case MCA_FRONT_MICROCODE:
    return fetched->is_microcoded;
  case MCA_FRONT_PREDECODE:
  case MCA_FRONT_DECODERS:
    return layout->supplies[index] == MCA_FROM_DECODERS;
  default:
    return true;
  }
}

static size_t count_to_blame(const McaLayout *layout, McaFrontEndCause cause) {
  size_t count = 0;
  for (size_t i = 0; i < layout->block->listing.count; i++)
    count += is_to_blame(layout, cause, i);
  return count;
}

void mca_front_end_blame(const McaLayout *layout, McaFrontEndCause cause, McaArena *arena,
                         McaBound *bound) {
  uint32_t *instructions = MCA_NEW(arena, uint32_t, layout->block->listing.count);
  bound->instructions = instructions;
  bound->instruction_count = 0;
  for (uint32_t i = 0; i < layout->block->listing.count; i++) {
    if (is_to_blame(layout, cause, i))
      instructions[bound->instruction_count++] = i;
  }
}

static McaFrontEndCause find_cause(const McaFrontEnd *front, double cycles) {
  const McaLayout *layout = front->layout;
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  if (layout->hits_erratum)
    return MCA_FRONT_JCC_ERRATUM;
  if (count_to_blame(layout, MCA_FRONT_MICROCODE))
    return MCA_FRONT_MICROCODE;
  if (layout->any_decoded) {
    if (core->length_prefix_penalty && count_to_blame(layout, MCA_FRONT_LENGTH_PREFIX))
      return MCA_FRONT_LENGTH_PREFIX;
    return 8 * front->predecode_waits > front->cycle ? MCA_FRONT_PREDECODE : MCA_FRONT_DECODERS;
  }
  if (cycles * core->taken_branches_per_cycle <=
      (double)count_to_blame(layout, MCA_FRONT_TAKEN_BRANCHES))
    return MCA_FRONT_TAKEN_BRANCHES;
  if (!core->uop_cache_width)
    return MCA_FRONT_FETCH;
  unsigned slots = 0;
  for (size_t i = 0; i < block->listing.count; i++)
    slots += block->steps[i].decoded_slots;
  unsigned in_one_line = (slots + cache_width(core) - 1) / cache_width(core);
  return cycles > in_one_line && count_to_blame(layout, MCA_FRONT_LINE_CROSSING)
             ? MCA_FRONT_LINE_CROSSING
             : MCA_FRONT_UOP_CACHE;
}

// Enough trips for the pattern of delivery to come round.
static unsigned period_of(const McaLayout *layout) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  if (layout->bytes_per_trip) {
    unsigned alignments =
        MCA_LINE_BYTES >> __builtin_ctzll(layout->bytes_per_trip | MCA_LINE_BYTES);
    unsigned period = 12 * (alignments > 16 ? 16 : alignments);
    while (period % 2 == 0 && period * block->listing.count > 2048)
      period /= 2;
    return period;
  }
  if (layout->any_decoded)
    return block->listing.count > 64 ? 1 : 2;
  return core->taken_branches_per_cycle > 1 ? 12 : 1;
}

double mca_front_end_bound(const McaLayout *layout, McaFrontEndCause *cause) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  if (layout->unrolling) {
    // The renamer never takes the buffer's last and first slots in one cycle.
    unsigned width = (unsigned)core->issue_width;
    unsigned cycles = (layout->unrolling * block->slots + width - 1) / width;
    *cause = MCA_FRONT_LOOP_BUFFER;
    return (double)cycles / layout->unrolling;
  }
  McaFrontEnd front;
  mca_front_end_start(&front, layout);
  unsigned period = period_of(layout);
  // A full instruction queue is the last thing to settle.
  run_trips(&front, layout->any_decoded ? 1 + MCA_INSTRUCTION_QUEUE_LIMIT / block->listing.count
                                        : 1 + (block->listing.count < MCA_INSTRUCTION_QUEUE_LIMIT
                                                   ? (size_t)core->uop_cache_lines_ahead
                                                   : 0));
  int64_t start = front.cycle;
  run_trips(&front, period);
  double cycles = (double)(front.cycle - start) / period;
  *cause = find_cause(&front, cycles);
  return cycles;
}
