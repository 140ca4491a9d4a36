// The same vector loop on wider vectors, where the core has them.
#include <math.h>

#include "analysis/advice/adviser.h"

// Shuffles that stay within 128 bits need more of them on wider vectors, and a value from a nearby
// store would no longer have been stored.
static bool scales(const McaAdviser *adviser, uint32_t index) {
  const McaInstruction *instruction = &adviser->instructions[index];
  const McaUse *use = &adviser->uses.of[index];
  if (use->forward || (use->reference && use->reference->kind != MCA_STRIDE_CONSTANT))
    return false;
  if (instruction->vector_bits)
    return instruction->operation != MCA_OP_SHUFFLE &&
           (!use->reference || !use->reference->stride ||
            use->reference->size * 8U == instruction->vector_bits);
  if (instruction->flow.kind != MCA_FLOW_NEXT)
    return index + 1 == adviser->count;
  return mca_counter_step(instruction) || instruction->operation == MCA_OP_NOP ||
         mca_loads_invariant(&adviser->uses, index) || mca_compares_integer_registers(instruction);
}

static bool widen(const McaAdviser *adviser, McaInstruction *instruction, unsigned factor) {
  mca_scale_counter_step(instruction, factor);
  if (!instruction->vector_bits)
    return true;
  McaLinear address = instruction->accesses[0].address;
  for (unsigned reached = 1; reached < factor; reached *= 2) {
    McaInstruction narrow = *instruction;
    if (!adviser->decoder->isa->widen(adviser->decoder->state, &narrow, instruction) ||
        !mca_core_has_extension(adviser->core, instruction->extension))
      return false;
  }
  // Whole vectors lie further apart; a stencil's neighbours stay as near.
  int64_t size = instruction->accesses[0].size / factor;
  if (size && address.offset % size == 0)
    address.offset = (int64_t)((uint64_t)address.offset * factor);
  instruction->accesses[0].address = address;
  return true;
}

static double cycles_widened(const McaAdviser *adviser, unsigned factor) {
  McaEdit edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
  for (uint32_t i = 0; i < adviser->count; i++)
    if (!widen(adviser, &edit.entries[i].instruction, factor))
      return NAN;
  return mca_edit_cycles(&edit) / factor;
}

void mca_advise_width(McaAdviser *adviser) {
  if (!adviser->decoder->isa->widen || adviser->analysis->block.listing.shape != MCA_SHAPE_LOOP)
    return;
  McaAdvice advice = {.kind = MCA_ADVICE_WIDER, .cycles = adviser->analysis->cycles};
  bool walks = false;
  for (uint32_t i = 0; i < adviser->count; i++) {
    const McaReference *reference = adviser->uses.of[i].reference;
    if (!scales(adviser, i))
      return;
    if (adviser->instructions[i].vector_bits > advice.before)
      advice.before = adviser->instructions[i].vector_bits;
    walks |= reference && reference->stride;
  }
  unsigned widest = (unsigned)adviser->core->parameters.vector_bits;
  for (unsigned factor = 2; walks && advice.before && advice.before * factor <= widest;
       factor *= 2) {
    if (adviser->facts.iterations > 0 && adviser->facts.iterations < factor)
      break;
    double cycles = cycles_widened(adviser, factor);
    if (!mca_is_gain(advice.cycles, cycles))
      break;
    advice.cycles = cycles;
    advice.after = advice.before * factor;
  }
  mca_offer(adviser, advice);
}
