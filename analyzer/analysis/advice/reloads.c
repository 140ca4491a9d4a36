// Values that go through memory although a register could hold them: those that the compiler must
// reload because a store may alias them, and spills.
#include "analysis/advice/adviser.h"
#include "analysis/advice/forms.h"

static McaRegisterFile file_of(const McaInstruction *instruction) {
  return mca_moves_vectors(instruction) ? MCA_FILE_VECTOR : MCA_FILE_INTEGER;
}

// Whether the load gives exactly what a store of this iteration or the last one wrote.
static bool reloads(const McaAdviser *adviser, uint32_t index) {
  const McaUse *use = &adviser->uses.of[index];
  return use->forward && use->forward->kind == MCA_THROUGH_MEMORY &&
         use->forward->distance == (use->forward->producer >= index) &&
         adviser->uses.of[use->forward->producer].reference->size == use->reference->size;
}

// The advice that would remove an instruction's load; MCA_ADVICE_KIND_COUNT for none.
static McaAdviceKind remedy_for(const McaAdviser *adviser, uint32_t index, bool loop_stores) {
  const McaInstruction *instruction = &adviser->instructions[index];
  const McaReference *load = adviser->uses.of[index].reference;
  if (!load || !load->loads || instruction->access_count != 1 ||
      (instruction->traits & (MCA_TRAIT_STACK | MCA_TRAIT_PREFETCH)) ||
      instruction->flow.kind != MCA_FLOW_NEXT || instruction->update_count)
    return MCA_ADVICE_KIND_COUNT;
  bool invariant = mca_loads_invariant(&adviser->uses, index);
  if (!invariant && !reloads(adviser, index))
    return MCA_ADVICE_KIND_COUNT;
  // One register may be the frame pointer, or hold a value for after the loop.
  bool crowded = mca_unnamed_registers(&adviser->uses, file_of(instruction)) <= 1;
  if (load->on_stack && mca_stays_in_place(load) && crowded)
    return MCA_ADVICE_SPILLS;
  if (!invariant)
    return MCA_ADVICE_CARRIED_RELOAD;
  return loop_stores && !crowded ? MCA_ADVICE_INVARIANT_RELOAD : MCA_ADVICE_KIND_COUNT;
}

typedef struct Promotion {
  const McaAdviser *adviser;
  McaEdit edit;
  bool *chosen;        // loads
  McaRegister *values; // by store: the register that takes the place of what it writes
} Promotion;

static int stored_read(const McaInstruction *store) {
  for (int i = 0; i < store->read_count; i++)
    if (store->reads[i].role == MCA_USE_STORED)
      return i;
  return -1;
}

// An update of memory becomes one of a register; a plain store gives what it stores.
static McaRegister value_of(Promotion *promotion, uint32_t store) {
  const McaAdviser *adviser = promotion->adviser;
  if (promotion->values[store])
    return promotion->values[store];
  promotion->values[store] = mca_edit_fresh(&promotion->edit); // in case copies go round
  int read = stored_read(&adviser->instructions[store]);
  uint32_t producer = read < 0 ? MCA_NO_INSTRUCTION : adviser->uses.of[store].producers[read];
  if (producer == MCA_NO_INSTRUCTION)
    return promotion->values[store];
  const McaDependency *forward = adviser->uses.of[producer].forward;
  if (!promotion->chosen[producer] || adviser->instructions[producer].operation != MCA_OP_MOVE)
    promotion->values[store] = mca_edit_tap(&promotion->edit, producer);
  else if (forward)
    promotion->values[store] = value_of(promotion, forward->producer);
  return promotion->values[store];
}

static void promote(Promotion *promotion, uint32_t index) {
  McaEdit *edit = &promotion->edit;
  const McaUse *use = &promotion->adviser->uses.of[index];
  McaRegister value =
      use->forward ? value_of(promotion, use->forward->producer) : mca_edit_fresh(edit);
  if (use->forward && mca_stays_in_place(use->reference) &&
      !promotion->adviser->uses.of[use->forward->producer].reference->loads)
    edit->entries[use->forward->producer].removed = true;

  McaInstruction *instruction = &edit->entries[index].instruction;
  if (instruction->operation == MCA_OP_MOVE) {
    edit->entries[index].removed = true;
    mca_edit_redirect(edit, index, value);
    return;
  }
  McaRegisterUse operand;
  if (!mca_use_register_form(promotion->adviser->core, instruction, &operand)) {
    edit->failed = true;
    return;
  }
  operand.reg = value;
  mca_edit_add_read(edit, instruction, operand);
  if (use->reference->stores) {
    operand.reg = value_of(promotion, index);
    mca_edit_add_write(edit, instruction, operand);
  }
}

static void advise(McaAdviser *adviser, const McaAdviceKind *remedies, McaAdviceKind kind) {
  McaAdvice advice = {.kind = kind};
  Promotion promotion = {.adviser = adviser,
                         .chosen = MCA_NEW(adviser->arena, bool, adviser->count)};
  bool on_chain = false;
  for (uint32_t i = 0; i < adviser->count; i++) {
    promotion.chosen[i] = remedies[i] == kind;
    if (promotion.chosen[i] && (!advice.before++ || (!on_chain && mca_on_chain(adviser, i)))) {
      advice.instruction = i;
      on_chain = mca_on_chain(adviser, i);
    }
  }
  if (!advice.before || (!on_chain && !mca_others_leave_room(adviser, ~(1U << MCA_BOUND_DEPENDENCY |
                                                                        1U << MCA_BOUND_DIVIDER))))
    return;
  if (kind == MCA_ADVICE_INVARIANT_RELOAD &&
      advice.before >
          mca_spare_registers(&adviser->uses, file_of(&adviser->instructions[advice.instruction])))
    return;
  promotion.edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
  promotion.values = MCA_NEW(adviser->arena, McaRegister, adviser->count);
  for (uint32_t i = 0; i < adviser->count; i++)
    if (promotion.chosen[i])
      promote(&promotion, i);
  advice.cycles = mca_edit_cycles(&promotion.edit);
  mca_offer(adviser, advice);
}

void mca_advise_reloads(McaAdviser *adviser) {
  const McaBlock *block = &adviser->analysis->block;
  if (block->listing.shape != MCA_SHAPE_LOOP)
    return;
  bool loop_stores = false;
  for (size_t i = 0; i < block->reference_count; i++)
    loop_stores |= block->references[i].stores && !block->references[i].on_stack;
  McaAdviceKind *remedies = MCA_NEW(adviser->arena, McaAdviceKind, adviser->count);
  for (uint32_t i = 0; i < adviser->count; i++)
    remedies[i] = remedy_for(adviser, i, loop_stores);
  advise(adviser, remedies, MCA_ADVICE_CARRIED_RELOAD);
  advise(adviser, remedies, MCA_ADVICE_INVARIANT_RELOAD);
  advise(adviser, remedies, MCA_ADVICE_SPILLS);
}
