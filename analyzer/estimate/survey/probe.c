// One trip of a loop with a symbol in the place of all that it changes. What comes back as itself
// plus a fixed step is a counter.
#include "estimate/survey/surveyor.h"

McaValue *mca_variable_in(McaState *state, const McaVariable *variable) {
  if (variable->reg)
    return &state->registers[variable->reg];
  McaStackSlot *slot = mca_find_slot(state, variable->slot);
  return slot ? &slot->value : NULL;
}

static const McaVariable *variable_of(const McaLoopProbe *probe, McaSymbol symbol) {
  return symbol - probe->first_symbol < probe->variables.count
             ? &probe->variables.items[symbol - probe->first_symbol]
             : NULL;
}

// Whether all that the loop changes in `sum` is a counter.
static bool is_linear(const McaSurveyor *surveyor, const McaLoopProbe *probe, const McaSum *sum) {
  for (unsigned i = 0; i < MCA_MAX_TERMS && sum->terms.symbols[i]; i++) {
    const McaVariable *variable = variable_of(probe, sum->terms.symbols[i]);
    const McaSymbolInfo *info = mca_symbol_info(&surveyor->machine.values, sum->terms.symbols[i]);
    if (variable ? !variable->is_counter : info->nature.loops & mca_depth_bit(surveyor->depth))
      return false;
  }
  return true;
}

bool mca_split_value(McaSurveyor *surveyor, const McaLoopProbe *probe, McaValue value,
                     McaValue *start, McaValue *step) {
  McaValues *values = &surveyor->machine.values;
  McaSum sum = *mca_sum_of(values, value);
  if (!is_linear(surveyor, probe, &sum))
    return false;
  *start = mca_constant(values, sum.offset);
  *step = MCA_ZERO;
  for (unsigned i = 0; i < mca_term_count(&sum); i++) {
    McaSymbol symbol = sum.terms.symbols[i];
    const McaVariable *variable = variable_of(probe, symbol);
    McaValue first = variable ? variable->initial : mca_value(values, mca_symbol_sum(symbol));
    *start = mca_add_values(values, *start, first, sum.terms.factors[i]);
    *step =
        mca_add_values(values, *step, variable ? variable->step : MCA_ZERO, sum.terms.factors[i]);
  }
  return true;
}

static bool is_zero(const McaValues *values, McaValue value) {
  return mca_same_value(values, value, MCA_ZERO);
}

// A 32-bit counter may start from a constant that is negative as such.
static void fit_start(McaValues *values, McaVariable *variable) {
  const McaSum *initial = mca_sum_of(values, variable->initial);
  if (mca_sum_is_constant(initial) && initial->offset >> 16 == 0xffff)
    variable->initial = mca_constant(values, mca_sign_extend(initial->offset, 32));
}

static bool find_step(McaSurveyor *surveyor, const McaLoopProbe *probe, McaVariable *variable) {
  McaValues *values = &surveyor->machine.values;
  McaValue start, step;
  if (!variable->is_added_to && !is_linear(surveyor, probe, mca_sum_of(values, variable->next)))
    return false;
  McaValue change = mca_add_values(values, variable->next, variable->header, -1);
  if (mca_split_value(surveyor, probe, change, &start, &step) && is_zero(values, step)) {
    variable->step = start;
    if (!is_zero(values, start))
      fit_start(values, variable);
    return true;
  }
  // It may hold what a counter gave in the trip before, as the rows of a stencil are handed on.
  if (!mca_split_value(surveyor, probe, variable->next, &start, &step) ||
      !mca_same_value(values, variable->initial, mca_add_values(values, start, step, -1)))
    return false;
  variable->step = step;
  return true;
}

static void find_counters(McaSurveyor *surveyor, McaLoopProbe *probe) {
  enum { ROUNDS = 3 }; // for a counter that follows another, which follows a third
  McaValues *values = &surveyor->machine.values;
  // In a loop that never goes round, all keeps the value that it had before.
  for (size_t i = 0; !probe->walk.round_state && i < probe->variables.count; i++)
    probe->variables.items[i].is_counter = true;
  bool is_new = true;
  for (int round = 0; probe->walk.round_state && is_new && round < ROUNDS; round++) {
    is_new = false;
    for (size_t i = 0; i < probe->variables.count; i++) {
      McaVariable *variable = &probe->variables.items[i];
      const McaValue *next = mca_variable_in(probe->walk.round_state, variable);
      if (variable->is_counter)
        continue;
      variable->next = next ? *next : mca_new_data(&surveyor->machine);
      variable->is_added_to =
          mca_factor_of(mca_sum_of(values, variable->next), probe->first_symbol + (McaSymbol)i);
      is_new |= variable->is_counter = find_step(surveyor, probe, variable);
      const McaSum *initial = mca_sum_of(values, variable->initial);
      bool is_pointer = mca_symbol_info(values, probe->first_symbol + (McaSymbol)i)->is_pointer;
      for (unsigned j = 0; is_pointer && j < mca_term_count(initial); j++)
        mca_symbol_info(values, initial->terms.symbols[j])->is_pointer |=
            initial->terms.factors[j] == 1;
    }
  }
}

// Whether each trip leaves the same known number in it, as where a bound is spilled and reloaded.
static bool is_restored(const McaValues *values, const McaVariable *variable) {
  return variable->is_counter && is_zero(values, variable->step) &&
         mca_nature(values, variable->initial).has_number;
}

// What `earlier` has shown to be restored keeps its number, so that branches on it are settled.
static McaState *start_probe(McaSurveyor *surveyor, McaLoopProbe *probe, const McaState *entry,
                             int64_t stack_pointer, const McaLoopProbe *earlier) {
  McaInterpreter *machine = &surveyor->machine;
  McaLevel *level = probe->walk.level;
  McaState *state = mca_copy_state(surveyor, entry);
  for (unsigned reg = 0; (reg = mca_set_next(&level->written, reg));) {
    // Compiled code leaves the stack as it found it, unless it calls alloca.
    if (reg == machine->isa->stack_pointer)
      continue;
    MCA_PUSH(surveyor->scratch, &probe->variables)->reg = (McaRegister)reg;
    mca_expose(machine, state->registers[reg]);
  }
  for (size_t i = 0; i < level->changed_slots.count; i++) {
    int64_t slot = stack_pointer + level->changed_slots.items[i];
    if (mca_find_slot(state, slot))
      MCA_PUSH(surveyor->scratch, &probe->variables)->slot = slot;
  }
  probe->first_symbol = (McaSymbol)machine->values.symbols.count;
  for (size_t i = 0; i < probe->variables.count; i++) {
    McaVariable *variable = &probe->variables.items[i];
    McaValue *place = mca_variable_in(state, variable);
    variable->initial = variable->next = *place;
    variable->header =
        mca_unknown(&machine->values, (McaNature){.loops = mca_depth_bit(surveyor->depth)});
    variable->is_counter =
        i < earlier->variables.count && is_restored(&machine->values, &earlier->variables.items[i]);
    *place = variable->is_counter ? *place : variable->header;
  }
  state->test = (McaTest){0};
  return state;
}

// True if the trip has changed a slot that it was taken to leave alone.
static bool find_changed_slots(McaSurveyor *surveyor, const McaLoopProbe *probe,
                               const McaState *entry, int64_t stack_pointer) {
  McaLevel *level = probe->walk.level;
  size_t known = level->changed_slots.count;
  for (uint32_t i = 0; probe->walk.round_state && i < entry->slot_count; i++) {
    const McaStackSlot *before = &entry->slots[i];
    const McaStackSlot *after = mca_find_slot(probe->walk.round_state, before->offset);
    bool is_known = after && after->value == before->value;
    for (size_t j = 0; j < known; j++)
      is_known |= level->changed_slots.items[j] == before->offset - stack_pointer;
    if (!is_known)
      *MCA_PUSH(surveyor->routines->arena, &level->changed_slots) = before->offset - stack_pointer;
  }
  return level->changed_slots.count > known;
}

McaLoopProbe mca_probe(McaSurveyor *surveyor, McaLevel *level, const McaState *entry) {
  McaInterpreter *machine = &surveyor->machine;
  enum { WORK_PER_VARIABLE = 4 }; // finding its step takes as long as so many instructions
  int64_t stack_pointer;
  if (!mca_frame_offset(machine, entry->registers[machine->isa->stack_pointer], &stack_pointer))
    stack_pointer = 0;
  // Each round finds more slots, and the level remembers them for its next probe.
  for (McaLoopProbe earlier = {0};;) {
    McaLoopProbe probe = {.walk.level = level};
    mca_walk(surveyor, &probe.walk, start_probe(surveyor, &probe, entry, stack_pointer, &earlier));
    surveyor->work -= WORK_PER_VARIABLE * (int64_t)probe.variables.count;
    if (!find_changed_slots(surveyor, &probe, entry, stack_pointer)) {
      find_counters(surveyor, &probe);
      bool restores = false;
      for (size_t i = 0; i < probe.variables.count; i++)
        restores |= is_restored(&machine->values, &probe.variables.items[i]);
      if (!restores || earlier.variables.count || !probe.walk.round_state || surveyor->work < 0)
        return probe;
      earlier = probe;
    }
    mca_release_walk(surveyor, &probe.walk);
  }
}
