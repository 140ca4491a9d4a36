#include "analysis/symbolic.h"

#include <assert.h>

static int64_t multiply_add(int64_t addend, int64_t left, int64_t right) {
  return (int64_t)((uint64_t)addend + (uint64_t)left * (uint64_t)right);
}

// Merges the two lists of terms.
bool mca_sum_add(McaSum *sum, const McaSum *other, int64_t factor) {
  assert(sum != other);
  sum->offset = multiply_add(sum->offset, other->offset, factor);
  if (mca_sum_is_constant(other))
    return true;
  const McaTerms own = sum->terms, *added = &other->terms;
  sum->terms = (McaTerms){0};
  for (unsigned i = 0, j = 0, count = 0;;) {
    // Less one, so that the end of a list comes after every symbol.
    McaSymbol left = (i < MCA_MAX_TERMS ? own.symbols[i] : 0) - 1;
    McaSymbol right = (j < MCA_MAX_TERMS ? added->symbols[j] : 0) - 1;
    McaSymbol symbol = (left < right ? left : right) + 1;
    if (!symbol)
      return true;
    int64_t total = multiply_add(left <= right ? own.factors[i++] : 0,
                                 right <= left ? added->factors[j++] : 0, factor);
    if (!total)
      continue;
    if (count == MCA_MAX_TERMS)
      return false;
    sum->terms.symbols[count] = symbol;
    sum->terms.factors[count++] = total;
  }
}

McaSum mca_machine_unknown(McaMachine *machine, McaSymbol flags) {
  return mca_symbol_sum((MCA_REGISTER_COUNT + machine->symbol_count++) | flags);
}

McaSum mca_machine_read(const McaMachine *machine, McaRegister reg) {
  if (reg == MCA_NO_REGISTER)
    return (McaSum){0};
  return machine->registers[reg] ? *machine->registers[reg] : mca_symbol_sum(reg);
}

void mca_machine_write(McaMachine *machine, McaRegister reg, const McaSum *value) {
  if (!machine->registers[reg])
    machine->registers[reg] = MCA_NEW(machine->arena, McaSum, 1);
  *machine->registers[reg] = *value;
}

McaSum mca_machine_evaluate(McaMachine *machine, const McaLinear *linear) {
  McaSum sum = mca_machine_read(machine, linear->base);
  sum.offset = multiply_add(sum.offset, linear->offset, 1);
  if (!linear->index)
    return sum;
  McaSum index = mca_machine_read(machine, linear->index);
  return mca_sum_add(&sum, &index, linear->scale) ? sum
                                                  : mca_machine_unknown(machine, MCA_SYMBOL_VARIES);
}

void mca_machine_run(McaMachine *machine, const McaInstruction *instruction, McaSymbol flags) {
  McaSum results[MCA_MAX_UPDATES];
  unsigned update_count = instruction->update_count;
  for (unsigned i = 0; i < update_count; i++)
    results[i] = mca_machine_evaluate(machine, &instruction->updates[i].value);
  for (unsigned i = 0; i < instruction->write_count; i++) {
    const McaRegisterUse *write = &instruction->writes[i];
    if (write->file != MCA_FILE_INTEGER)
      continue;
    McaSum unknown = mca_machine_unknown(machine, flags);
    mca_machine_write(machine, write->reg, &unknown);
  }
  for (unsigned i = 0; i < update_count; i++)
    mca_machine_write(machine, instruction->updates[i].target, &results[i]);
}
