#include "estimate/survey/machine.h"

#include <endian.h>
#include <string.h>

#include "elf/elf_file.h"

McaInterpreter mca_interpreter(const McaImage *image, McaState *entry, McaArena *arena) {
  const McaIsa *isa = image->isa;
  McaInterpreter machine = {.values = mca_values(arena),
                            .image = image,
                            .isa = isa,
                            .stored_addresses = mca_numbering_new(arena),
                            .loaded_addresses = mca_numbering_new(arena)};
  *entry = (McaState){0};
  for (unsigned reg = 1; reg < MCA_REAL_REGISTERS; reg++) {
    McaSymbolInfo info = {.kind = reg == isa->stack_pointer ? MCA_SYMBOL_FRAME : MCA_SYMBOL_INPUT};
    entry->registers[reg] = mca_new_symbol(&machine.values, info);
  }
  machine.frame =
      mca_sum_of(&machine.values, entry->registers[isa->stack_pointer])->terms.symbols[0];
  return machine;
}

McaValue mca_evaluate(McaInterpreter *machine, const McaState *state, McaLinear linear) {
  McaValues *values = &machine->values;
  McaValue value = mca_add_values(values, state->registers[linear.base],
                                  state->registers[linear.index], linear.scale);
  if (!linear.offset)
    return value;
  McaSum sum = *mca_sum_of(values, value);
  sum.offset = (int64_t)((uint64_t)sum.offset + (uint64_t)linear.offset);
  return mca_value(values, sum);
}

McaValue mca_new_data(McaInterpreter *machine) {
  return mca_unknown(&machine->values, (McaNature){.from_data = true, .loops = machine->loops});
}

bool mca_frame_offset(const McaInterpreter *machine, McaValue address, int64_t *offset) {
  // No frame is this large, and smaller offsets keep sums of them from overflowing.
  const int64_t largest = INT64_C(1) << 40;
  const McaSum *sum = mca_sum_of(&machine->values, address);
  *offset = sum->offset;
  return sum->terms.symbols[0] == machine->frame && sum->terms.factors[0] == 1 &&
         !sum->terms.symbols[1] && sum->offset > -largest && sum->offset < largest;
}

void mca_expose(McaInterpreter *machine, McaValue value) {
  const McaSum *sum = mca_sum_of(&machine->values, value);
  if (mca_factor_of(sum, machine->frame) && sum->offset < machine->exposed)
    machine->exposed = sum->offset;
}

McaStackSlot *mca_find_slot(McaState *state, int64_t offset) {
  for (uint32_t i = 0; i < state->slot_count; i++)
    if (state->slots[i].offset == offset)
      return &state->slots[i];
  return NULL;
}

// An address as bytes without padding, and the call after which it is read.
typedef struct AddressKey {
  int64_t factors[MCA_MAX_TERMS], symbols[MCA_MAX_TERMS], offset;
  uint64_t latest_call;
} AddressKey;

static AddressKey key_of(const McaSum *address) {
  AddressKey key = {.offset = address->offset};
  for (unsigned i = 0; i < MCA_MAX_TERMS; i++) {
    key.symbols[i] = address->terms.symbols[i];
    key.factors[i] = address->terms.factors[i];
  }
  return key;
}

static McaValue input_of(McaInterpreter *machine, const AddressKey *key) {
  McaValues *values = &machine->values;
  size_t number = mca_number_of_bytes(machine->loaded_addresses, key, sizeof *key);
  if (number == machine->inputs.count)
    *MCA_PUSH(values->arena, &machine->inputs) =
        mca_new_symbol(values, (McaSymbolInfo){.kind = MCA_SYMBOL_INPUT});
  return machine->inputs.items[number];
}

McaValue mca_stable_result(McaInterpreter *machine, uint64_t address, unsigned reg) {
  return input_of(machine, &(AddressKey){.symbols = {-1}, .offset = reg, .latest_call = address});
}

void mca_add_argument_slots(McaInterpreter *machine, McaState *entry) {
  for (int64_t word = 0; word < 64; word++)
    if (machine->stored_arguments >> word & 1)
      entry->slots[entry->slot_count++] = (McaStackSlot){
          8 * word, 8, input_of(machine, &(AddressKey){.symbols = {-2}, .offset = word})};
}

// The pointer is the term that is not scaled, or the first of several.
static void note_pointer(McaValues *values, McaValue address) {
  const McaSum *sum = mca_sum_of(values, address);
  for (unsigned i = 0; i < mca_term_count(sum); i++)
    if (sum->terms.factors[i] == 1)
      mca_symbol_info(values, sum->terms.symbols[i])->is_pointer = true;
}

// Fortran passes even a constant by its address. Larger numbers may be addresses or floats.
static bool read_constant(const McaInterpreter *machine, const McaSum *address, unsigned size,
                          uint64_t *number) {
  enum { LARGEST = 1 << 29 };
  if (!mca_sum_is_constant(address) || (size != sizeof(uint32_t) && size != sizeof *number))
    return false;
  McaBytes bytes = mca_image_constants(machine->image, (uint64_t)address->offset);
  *number = 0;
  if (bytes.size >= size)
    memcpy(number, bytes.data, size);
  *number = le64toh(*number);
  // A pointer that the dynamic linker has yet to fill in reads as zero.
  return *number && *number < LARGEST;
}

static McaValue load(McaInterpreter *machine, McaState *state, McaValue address, unsigned size) {
  McaValues *values = &machine->values;
  McaNature nature = mca_nature(values, address);
  int64_t offset;
  const McaStackSlot *slot =
      mca_frame_offset(machine, address, &offset) ? mca_find_slot(state, offset) : NULL;
  if (slot && slot->size >= size && offset < machine->exposed)
    return slot->value;
  uint64_t number;
  if (read_constant(machine, mca_sum_of(values, address), size, &number))
    return mca_constant(values, (int64_t)number);
  nature.loads += nature.loads < UINT8_MAX;
  nature.has_number = nature.is_supposed = false;
  AddressKey key = key_of(mca_sum_of(values, address));
  bool is_stored =
      !nature.loops && mca_find_number(machine->stored_addresses, &key, sizeof key) != SIZE_MAX;
  if (nature.loops || is_stored) {
    nature.from_data = true;
    nature.loops |= is_stored ? machine->loops : 0;
    return mca_new_symbol(values, (McaSymbolInfo){.nature = nature, .loaded_from = address});
  }
  key.latest_call = machine->latest_call;
  return input_of(machine, &key);
}

// `value` is NULL for one that is not followed.
static void store(McaInterpreter *machine, McaState *state, McaValue address, unsigned size,
                  const McaValue *value) {
  int64_t offset;
  bool is_slot = mca_frame_offset(machine, address, &offset);
  if (!mca_nature(&machine->values, address).loops) {
    AddressKey key = key_of(mca_sum_of(&machine->values, address));
    mca_number_of_bytes(machine->stored_addresses, &key, sizeof key);
  }
  if (!is_slot) {
    mca_expose(machine, address);
    if (value)
      mca_expose(machine, *value);
    return;
  }
  if (offset >= 0 && offset / 8 < 64)
    machine->stored_arguments |= UINT64_C(1) << offset / 8;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < state->slot_count; i++)
    if (state->slots[i].offset >= offset + size ||
        state->slots[i].offset + state->slots[i].size <= offset)
      state->slots[kept++] = state->slots[i];
  state->slot_count = kept;
  if (value && offset < machine->exposed && kept < MCA_MAX_SLOTS)
    state->slots[state->slot_count++] = (McaStackSlot){offset, size, *value};
}

McaNature mca_inputs_nature(const McaInterpreter *machine, const McaState *state,
                            const McaInstruction *instruction) {
  McaNature nature = {0};
  for (unsigned i = 0; i < instruction->read_count; i++)
    if (instruction->reads[i].role != MCA_USE_MERGED)
      nature = mca_join_natures(
          nature, mca_nature(&machine->values, state->registers[instruction->reads[i].reg]));
  return nature;
}

static McaValue read_place(McaInterpreter *machine, const McaState *state,
                           const McaArithmetic *arithmetic, unsigned place, McaValue loaded) {
  if (place == MCA_FROM_CONSTANT)
    return mca_constant(&machine->values, arithmetic->constant);
  return place == MCA_IN_MEMORY ? loaded : state->registers[place];
}

static McaValue calculate(McaInterpreter *machine, const McaState *state,
                          const McaInstruction *instruction, McaValue loaded, McaTest *test) {
  const McaArithmetic *arithmetic = &instruction->arithmetic;
  McaDerivation how = {arithmetic->kind,
                       arithmetic->bits,
                       arithmetic->source_bits,
                       arithmetic->condition,
                       read_place(machine, state, arithmetic, arithmetic->left, loaded),
                       read_place(machine, state, arithmetic, arithmetic->right, loaded),
                       state->test};
  if (how.kind == MCA_ARITHMETIC_SELECT && !how.test.bits)
    return mca_either(&machine->values, how, mca_inputs_nature(machine, state, instruction));
  // Aligning the stack moves it down by an amount that no slot depends on.
  int64_t offset;
  if (how.kind == MCA_ARITHMETIC_AND && arithmetic->target == machine->isa->stack_pointer &&
      arithmetic->constant < 0 && mca_frame_offset(machine, how.left, &offset))
    return mca_add_values(
        &machine->values, how.left,
        mca_constant(&machine->values, arithmetic->constant - (offset & ~arithmetic->constant)), 1);
  McaValue result = mca_derive(&machine->values, how);
  *test = how.kind == MCA_ARITHMETIC_SUBTRACT
              ? (McaTest){how.left, how.right, how.bits, false}
              : (McaTest){result, MCA_ZERO, how.bits, how.kind != MCA_ARITHMETIC_AND};
  return result;
}

static McaValue unknown_result(McaInterpreter *machine, const McaState *state,
                               const McaInstruction *instruction, McaValue loaded) {
  enum { FLOAT_OPERATIONS = 3 }; // in the time of one integer operation
  McaNature nature = mca_join_natures(mca_inputs_nature(machine, state, instruction),
                                      mca_nature(&machine->values, loaded));
  unsigned added = instruction->traits & MCA_TRAIT_FLOAT ? FLOAT_OPERATIONS : 1;
  nature.operations += nature.operations < UINT8_MAX - added ? added : 0;
  nature.from_float |= (instruction->traits & MCA_TRAIT_FLOAT) != 0;
  return mca_unknown(&machine->values, nature);
}

void mca_execute(McaInterpreter *machine, McaState *state, const McaInstruction *instruction,
                 McaValue addresses[MCA_MAX_ACCESSES]) {
  const McaArithmetic *arithmetic = &instruction->arithmetic;
  McaValue loaded = MCA_ZERO, updates[MCA_MAX_UPDATES];
  for (unsigned i = 0; i < instruction->access_count; i++) {
    const McaAccess *access = &instruction->accesses[i];
    addresses[i] =
        access->scattered ? mca_new_data(machine) : mca_evaluate(machine, state, access->address);
    note_pointer(&machine->values, addresses[i]);
    if (access->loads)
      loaded = load(machine, state, addresses[i], access->size);
  }
  McaTest test = {0};
  McaValue result = arithmetic->kind ? calculate(machine, state, instruction, loaded, &test) : 0;
  // Flags aside, most instructions write one register, and the arithmetic or an update says what.
  bool needs_unknown = false;
  for (unsigned i = 0; i < instruction->write_count; i++) {
    const McaRegisterUse *write = &instruction->writes[i];
    bool is_known =
        arithmetic->kind && (write->reg == arithmetic->target || write->file == MCA_FILE_FLAGS);
    for (unsigned j = 0; j < instruction->update_count; j++)
      is_known |= instruction->updates[j].target == write->reg;
    needs_unknown |= !is_known;
  }
  McaValue unknown = needs_unknown ? unknown_result(machine, state, instruction, loaded) : result;
  for (unsigned i = 0; i < instruction->update_count; i++)
    updates[i] = arithmetic->kind && instruction->updates[i].target == arithmetic->target
                     ? result
                     : mca_evaluate(machine, state, instruction->updates[i].value);
  for (unsigned i = 0; i < instruction->access_count; i++)
    if (instruction->accesses[i].stores)
      store(machine, state, addresses[i], instruction->accesses[i].size,
            arithmetic->kind && arithmetic->target == MCA_IN_MEMORY ? &result : NULL);
  for (unsigned i = 0, integers = 0; i < instruction->write_count; i++) {
    const McaRegisterUse *write = &instruction->writes[i];
    // Two results of one instruction are not equal.
    if (write->file == MCA_FILE_INTEGER && needs_unknown && integers++)
      unknown = mca_unknown(&machine->values, mca_nature(&machine->values, unknown));
    state->registers[write->reg] = unknown;
    if (write->file != MCA_FILE_FLAGS)
      continue;
    state->test = arithmetic->sets_flags ? test : (McaTest){0};
    // They have the result's nature, but are no pointer into the stack.
    if (mca_factor_of(mca_sum_of(&machine->values, unknown), machine->frame))
      state->registers[write->reg] = MCA_ZERO;
  }
  if (arithmetic->kind && arithmetic->target < MCA_REAL_REGISTERS)
    state->registers[arithmetic->target] = result;
  for (unsigned i = 0; i < instruction->update_count; i++)
    state->registers[instruction->updates[i].target] = updates[i];
  state->registers[MCA_NO_REGISTER] = MCA_ZERO;
  // A branch that tests a register itself.
  if (arithmetic->kind && instruction->flow.kind == MCA_FLOW_BRANCH)
    state->own_test = test;
}

static McaValue merged(McaValues *values, McaValue one, McaValue other, McaNature choice) {
  if (mca_same_value(values, one, other))
    return one;
  choice.loads = choice.operations = 0; // a predicted branch is not waited for
  return mca_either(values, (McaDerivation){.left = one, .right = other}, choice);
}

void mca_merge_states(McaInterpreter *machine, McaState *into, McaState *other, McaNature choice) {
  McaValues *values = &machine->values;
  enum { GROUP = 8 }; // most registers agree, and a group of them is compared at once
  // Registers that are alike on both ways stay alike, as the flags mostly are.
  McaValue last_own = MCA_ZERO, last_other = MCA_ZERO, last_result = MCA_ZERO;
  for (McaValue *own = into->registers, *others = other->registers;
       own < into->registers + MCA_REAL_REGISTERS; own += GROUP, others += GROUP) {
    McaValue differences = 0;
    for (unsigned i = 0; i < GROUP; i++)
      differences |= own[i] ^ others[i];
    for (unsigned i = 0; differences && i < GROUP; i++) {
      if (own[i] == others[i])
        continue;
      if (own[i] != last_own || others[i] != last_other)
        last_result = merged(values, last_own = own[i], last_other = others[i], choice);
      own[i] = last_result;
    }
  }
  if (into->test.bits != other->test.bits ||
      !mca_same_value(values, into->test.left, other->test.left) ||
      !mca_same_value(values, into->test.right, other->test.right))
    into->test = (McaTest){0};
  uint32_t kept = 0;
  for (uint32_t i = 0; i < into->slot_count; i++) {
    McaStackSlot slot = into->slots[i];
    const McaStackSlot *twin = mca_find_slot(other, slot.offset);
    if (twin && twin->size == slot.size) {
      slot.value = merged(values, slot.value, twin->value, choice);
      into->slots[kept++] = slot;
    }
  }
  into->slot_count = kept;
}
