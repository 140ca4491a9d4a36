// Shorter floating-point chains: the carried value joins a sum last, a product of a sum is
// multiplied out, and a multiplication fuses with the addition after it.
#include "analysis/advice/adviser.h"
#include "analysis/advice/forms.h"

// The operation that takes the result of `index` straight on, if it is of the same kind.
static uint32_t next_term(const McaAdviser *adviser, uint32_t index) {
  uint32_t next = mca_sole_consumer(&adviser->uses, index);
  if (next == MCA_NO_INSTRUCTION || next <= index)
    return MCA_NO_INSTRUCTION;
  const McaInstruction *one = &adviser->instructions[index], *other = &adviser->instructions[next];
  bool regroups = one->operation == MCA_OP_ADD || one->operation == MCA_OP_MULTIPLY;
  return regroups && one->flops && one->flops == other->flops && one->operation == other->operation
             ? next
             : MCA_NO_INSTRUCTION;
}

// The first operation takes another term in place of the carried value, which goes to the last.
static void move_to_last(const McaAdviser *adviser, McaEdit *edit, const McaDependency *carried,
                         uint32_t last) {
  const McaInstruction *original = &adviser->instructions[carried->consumer];
  for (unsigned i = 0; i < original->read_count; i++) {
    McaRegisterUse read = original->reads[i];
    if (read.reg != carried->reg || read.role != MCA_USE_VALUE)
      continue;
    mca_rename_reads(&edit->entries[carried->consumer].instruction, read.reg, mca_edit_fresh(edit));
    read.reg = mca_edit_tap(edit, adviser->uses.of[carried->consumer].producers[i]);
    mca_edit_add_read(edit, &edit->entries[last].instruction, read);
    return;
  }
}

// In a reduction that is unrolled or vectorized, the terms of one sum are of different elements.
static bool spans_elements(const McaAdviser *adviser, size_t terms) {
  return terms == adviser->analysis->chain_length &&
         (adviser->facts.elements ? adviser->facts.elements > 1 : terms > 1);
}

void mca_advise_carried_last(McaAdviser *adviser) {
  const McaAnalysis *analysis = adviser->analysis;
  if (!analysis->flops || analysis->chain_length < 2 ||
      !mca_others_leave_room(adviser, 1U << MCA_BOUND_DEPENDENCY))
    return;
  McaEdit edit = {0};
  McaAdvice advice = {.kind = MCA_ADVICE_CARRIED_LAST, .after = 1};
  for (size_t i = 0; i < analysis->chain_length; i++) {
    const McaDependency *link = &analysis->chain[i];
    if (link->kind != MCA_THROUGH_REGISTER || next_term(adviser, link->producer) == link->consumer)
      continue;
    uint32_t last = link->consumer, terms = 1;
    for (uint32_t next; (next = next_term(adviser, last)) != MCA_NO_INSTRUCTION; terms++)
      last = next;
    if (terms < 2 || spans_elements(adviser, terms))
      continue;
    if (!edit.entries) {
      edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
      advice.instruction = link->consumer;
      advice.before = terms;
    }
    move_to_last(adviser, &edit, link, last);
  }
  if (!edit.entries)
    return;
  advice.cycles = mca_edit_cycles(&edit);
  mca_offer(adviser, advice);
}

// Whether `link` leads to the s in c * (s + x), where c is no part of the chain.
static bool enters_scaled_sum(const McaAdviser *adviser, const McaDependency *link) {
  const McaInstruction *sum = &adviser->instructions[link->consumer];
  uint32_t next = mca_sole_consumer(&adviser->uses, link->consumer);
  if (link->kind != MCA_THROUGH_REGISTER || sum->operation != MCA_OP_ADD || sum->flops != 1 ||
      next_term(adviser, link->producer) == link->consumer || next == MCA_NO_INSTRUCTION ||
      next <= link->consumer)
    return false;
  const McaInstruction *product = &adviser->instructions[next];
  for (unsigned i = 0; i < product->read_count; i++) {
    uint32_t producer = adviser->uses.of[next].producers[i];
    if (product->reads[i].role == MCA_USE_VALUE && producer != link->consumer &&
        !mca_reads_invariant(&adviser->uses, next, i))
      return false;
  }
  bool is_square = product->reads[0].reg == product->reads[1].reg;
  return product->operation == MCA_OP_MULTIPLY && product->flops == 1 && !is_square;
}

// c * (s + x) becomes c * s + c * x.
static void multiply_out(const McaAdviser *adviser, McaEdit *edit, const McaDependency *link) {
  uint32_t index = mca_sole_consumer(&adviser->uses, link->consumer);
  McaEditEntry *entry = &edit->entries[index];
  McaInstruction *product = MCA_PUSH(edit->arena, &entry->inserted);
  *product = adviser->instructions[index];
  McaRegisterUse rest = product->writes[0];
  rest.role = MCA_USE_ACCUMULATOR;
  edit->failed |= !mca_stock_instruction(adviser->decoder, MCA_STOCK_MULTIPLY_ADD, rest.reg,
                                         MCA_NO_REGISTER, &entry->instruction);
  mca_edit_add_read(edit, &entry->instruction, rest);
}

void mca_advise_multiply_out(McaAdviser *adviser) {
  const McaAnalysis *analysis = adviser->analysis;
  if (!analysis->flops || !mca_others_leave_room(adviser, 1U << MCA_BOUND_DEPENDENCY))
    return;
  const McaDependency *chain = analysis->chain;
  McaEdit edit = {0};
  McaAdvice advice = {.kind = MCA_ADVICE_MULTIPLY_OUT};
  for (size_t i = 0; i < analysis->chain_length; i++) {
    if (!enters_scaled_sum(adviser, &chain[i]))
      continue;
    if (!edit.entries) {
      edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
      advice.instruction = chain[i].consumer;
      advice.before = mca_is_legacy_sse(adviser->core, &adviser->instructions[advice.instruction]);
    }
    multiply_out(adviser, &edit, &chain[i]);
  }
  if (!edit.entries)
    return;
  for (size_t i = 0; i < analysis->chain_length; i++)
    if (enters_scaled_sum(adviser, &chain[i]))
      move_to_last(adviser, &edit, &chain[i], mca_sole_consumer(&adviser->uses, chain[i].consumer));
  advice.cycles = mca_edit_cycles(&edit);
  mca_offer(adviser, advice);
}

static bool feeds_only_an_addition(const McaAdviser *adviser, uint32_t index) {
  const McaInstruction *multiply = &adviser->instructions[index];
  uint32_t next = mca_sole_consumer(&adviser->uses, index);
  return multiply->operation == MCA_OP_MULTIPLY && multiply->flops &&
         mca_is_legacy_sse(adviser->core, multiply) && next != MCA_NO_INSTRUCTION && next > index &&
         adviser->instructions[next].operation == MCA_OP_ADD &&
         adviser->instructions[next].flops == multiply->flops;
}

// Gives the fused instruction the inputs of `source` but the product. A memory operand becomes a
// load of its own.
static void take_inputs(const McaAdviser *adviser, McaEdit *edit, uint32_t source, uint32_t product,
                        McaInstruction *fused) {
  const McaInstruction *original = &adviser->instructions[source];
  McaRegisterUse input = {.file = MCA_FILE_VECTOR, .bits = 128, .operand = source == product};
  input.role = source == product ? MCA_USE_VALUE : MCA_USE_ACCUMULATOR;
  for (unsigned i = 0; i < original->read_count; i++) {
    uint32_t producer = adviser->uses.of[source].producers[i];
    if (original->reads[i].role != MCA_USE_VALUE || (producer == product && source != product))
      continue;
    input.reg =
        producer == MCA_NO_INSTRUCTION ? original->reads[i].reg : mca_edit_tap(edit, producer);
    mca_edit_add_read(edit, fused, input);
  }
  if (!original->access_count)
    return;
  McaInstruction *load = MCA_PUSH(edit->arena, &edit->entries[source].inserted);
  input.reg = mca_edit_fresh(edit);
  edit->failed |= !mca_load_of_operand(adviser->decoder, original, input.reg, load);
  mca_edit_add_read(edit, fused, input);
}

void mca_advise_multiply_add(McaAdviser *adviser) {
  // Fewer instructions alone are no reason to name a flag: -march changes more than that.
  if (!adviser->analysis->flops || adviser->analysis->bottleneck != MCA_BOUND_DEPENDENCY)
    return;
  McaAdvice advice = {.kind = MCA_ADVICE_MULTIPLY_ADD};
  uint32_t *products = MCA_NEW(adviser->arena, uint32_t, adviser->count); // by addition, from 1
  bool shortens_chain = false;
  for (uint32_t i = 0; i < adviser->count; i++) {
    if (!feeds_only_an_addition(adviser, i))
      continue;
    uint32_t *product = &products[mca_sole_consumer(&adviser->uses, i)];
    if (*product)
      continue;
    *product = i + 1;
    advice.before++;
    if (!shortens_chain && mca_on_chain(adviser, i)) {
      shortens_chain = true;
      advice.instruction = i;
    }
  }
  if (!shortens_chain)
    return;
  McaEdit edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
  for (uint32_t i = 0; i < adviser->count; i++)
    if (products[i] && !mca_stock_instruction(adviser->decoder, MCA_STOCK_MULTIPLY_ADD,
                                              adviser->instructions[i].writes[0].reg,
                                              MCA_NO_REGISTER, &edit.entries[i].instruction))
      return;
  for (uint32_t i = 0; i < adviser->count; i++) {
    if (!products[i])
      continue;
    uint32_t product = products[i] - 1;
    edit.entries[product].removed = true;
    take_inputs(adviser, &edit, product, product, &edit.entries[i].instruction);
    take_inputs(adviser, &edit, i, product, &edit.entries[i].instruction);
  }
  advice.cycles = mca_edit_cycles(&edit);
  mca_offer(adviser, advice);
}
