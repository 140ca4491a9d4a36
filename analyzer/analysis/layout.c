// Which instructions the loop buffer and the uop cache can hold at one placement.
#include <string.h>

#include "analysis/frontend.h"
#include "analysis/graph.h"
#include "base/numbering.h"

enum { ERRATUM_WINDOW = 32 };

// A listing may pass through the same code many times, which the uop cache holds only once.
static unsigned count_distinct_slots(const McaBlock *block, McaArena *arena) {
  McaNumbering *seen = mca_numbering_new(arena);
  unsigned slots = 0;
  for (size_t i = 0; i < block->listing.count; i++) {
    const uint64_t *address = &block->listing.instructions[i].address;
    size_t known = mca_numbering_count(seen);
    if (mca_number_of_bytes(seen, address, sizeof *address) == known)
      slots += block->steps[i].decoded_slots;
  }
  return slots;
}

static const McaFetched *describe_instructions(const McaBlock *block, McaArena *arena) {
  const McaParameters *core = &block->core->parameters;
  McaFetched *all = mca_alloc_unset(arena, block->listing.count, sizeof *all);
  bool only_counts = !core->uop_cache_line_per_cycle && !core->uop_cache_constants;
  unsigned fusible = mca_fusible_classes(core);
  int most_slots = core->complex_decoder_slots;
  for (size_t i = 0; i < block->listing.count; i++) {
    const McaStep *step = &block->steps[i];
    const McaInstruction *instruction = &block->listing.instructions[i];
    bool is_taken = step->treatment & MCA_TAKEN, steers = instruction->flow.kind != MCA_FLOW_NEXT;
    bool is_plain =
        only_counts && step->decoded_slots <= 1 && !is_taken && i + 1 < block->listing.count;
    bool pops_stack_pointer = instruction->traits & MCA_TRAIT_POPS_STACK_POINTER;
    all[i] = (McaFetched){
        .slots = step->decoded_slots,
        .plain_slots = !is_plain ? MCA_NOT_PLAIN : step->decoded_slots || !core->uop_cache_width,
        .length = instruction->length,
        .opcode_offset = instruction->opcode_offset,
        .issues = step->slots,
        .is_taken = is_taken,
        .is_microcoded = most_slots && step->decoded_slots > most_slots,
        .has_wide_constant = instruction->traits & MCA_TRAIT_WIDE_CONSTANT,
        .has_length_prefix = instruction->traits & MCA_TRAIT_LENGTH_PREFIX,
        .may_hit_erratum = steers && core->jcc_erratum,
        .may_fuse = instruction->fusion_class & fusible,
        .is_complex = most_slots && (step->decoded_slots > 1 || pops_stack_pointer ||
                                     (step->timing && step->timing->complex_decoder)),
        .ends_group = steers || (pops_stack_pointer && core->stack_pop_decodes_alone)};
  }
  return all;
}

McaLayout mca_layout_new(const McaBlock *block, McaArena *arena) {
  unsigned size = (unsigned)block->core->parameters.uop_cache_size;
  return (McaLayout){.block = block,
                     .overflows_cache =
                         size < block->slots && size < count_distinct_slots(block, arena),
                     .fetched = describe_instructions(block, arena),
                     .addresses = MCA_NEW(arena, uint64_t, block->listing.count),
                     .supplies = MCA_NEW(arena, uint8_t, block->listing.count)};
}

inline bool mca_hits_jcc_erratum(const McaLayout *layout, size_t index) {
  const McaFetched *fetched = &layout->fetched[index];
  return fetched->may_hit_erratum &&
         layout->addresses[index - !fetched->issues] / ERRATUM_WINDOW !=
             (layout->addresses[index] + fetched->length) / ERRATUM_WINDOW;
}

// The uop cache holds a window of code in a few ways or not at all. Returns the instruction after
// the window that starts with `first`.
static size_t fill_window(McaLayout *layout, size_t first, bool *fits) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  unsigned size = (unsigned)core->uop_cache_window;
  uint64_t window = layout->addresses[first] / size * size;
  int ways = 0, room = 0;
  size_t index = first;
  *fits = true;
  uint64_t counted_to = 0; // an inner loop within the window comes round again
  for (; index < block->listing.count; index++) {
    const McaFetched *fetched = &layout->fetched[index];
    int slots = fetched->slots;
    if (slots && layout->addresses[index] - window >= size)
      break;
    if (layout->addresses[index] < counted_to)
      continue;
    counted_to = layout->addresses[index] + 1;
    if (mca_hits_jcc_erratum(layout, index)) {
      layout->hits_erratum = true;
      *fits = false;
    }
    slots = fetched->is_microcoded ? core->uop_cache_way_slots : slots + fetched->has_wide_constant;
    if (slots > room) {
      ways++;
      room = core->uop_cache_way_slots;
    }
    room -= slots;
  }
  *fits &= ways <= core->uop_cache_window_ways;
  return index;
}

static void evict_line(McaLayout *layout, size_t index) {
  uint64_t line = layout->addresses[index] / MCA_LINE_BYTES;
  while (index && layout->addresses[index - 1] / MCA_LINE_BYTES == line)
    layout->supplies[--index] = MCA_FROM_DECODERS;
}

// Once in the decoders, the front end only looks at the uop cache again after a taken branch.
static void find_uncached(McaLayout *layout) {
  const McaBlock *block = layout->block;
  bool decoding = false;
  for (size_t first = 0, end; first < block->listing.count; first = end) {
    bool fits;
    end = fill_window(layout, first, &fits);
    if (!fits && block->core->parameters.uop_cache_whole_lines)
      evict_line(layout, first);
    for (size_t i = first; i < end; i++) {
      decoding |= !fits;
      layout->supplies[i] = decoding ? MCA_FROM_DECODERS : MCA_FROM_CACHE;
      layout->any_decoded |= decoding;
      decoding &= !layout->fetched[i].is_taken;
    }
  }
}

static unsigned loop_buffer_unrolling(const McaLayout *layout) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  if (block->slots > (unsigned)core->loop_buffer)
    return 0;
  int64_t stack_growth = 0;
  for (size_t i = 0; i < block->listing.count; i++) {
    const McaInstruction *instruction = &block->listing.instructions[i];
    if (layout->fetched[i].is_microcoded || instruction->flow.kind == MCA_FLOW_CALL)
      return 0;
    if (instruction->traits & MCA_TRAIT_STACK)
      stack_growth += instruction->updates[0].value.offset;
  }
  if (stack_growth)
    return 0;
  unsigned copies = (unsigned)core->loop_buffer_unrolls_to / block->slots + 1;
  if (copies > (unsigned)core->loop_buffer_copies)
    copies = (unsigned)core->loop_buffer_copies;
  if (copies * block->slots > (unsigned)core->loop_buffer)
    copies = (unsigned)core->loop_buffer / block->slots;
  return copies ? copies : 1;
}

void mca_layout_place(McaLayout *layout, unsigned offset) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  const McaInstruction *instructions = block->listing.instructions;
  size_t count = block->listing.count;
  uint64_t shift = offset - instructions[0].address, next = offset, bytes = 0;
  for (size_t i = 0; i < count; i++) {
    layout->addresses[i] = next;
    next += layout->fetched[i].length;
    bytes += layout->fetched[i].length;
    if (layout->fetched[i].is_taken && i + 1 < count)
      next = instructions[i + 1].address + shift;
  }
  bool is_loop = block->listing.shape == MCA_SHAPE_LOOP;
  layout->bytes_per_trip = is_loop ? 0 : bytes;
  layout->hits_erratum = false;
  layout->any_decoded = core->decoders && (!is_loop || layout->overflows_cache);
  memset(layout->supplies, layout->any_decoded ? MCA_FROM_DECODERS : MCA_FROM_CACHE, count);
  if (core->decoders && core->uop_cache_window && !layout->any_decoded)
    find_uncached(layout);
  layout->unrolling = is_loop && !layout->any_decoded ? loop_buffer_unrolling(layout) : 0;
}
