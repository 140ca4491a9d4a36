// Addresses as affine functions of the iteration.
#include "analysis/graph.h"
#include "analysis/symbolic.h"
#include "base/numbering.h"

// Above the symbols that a run makes up, and below MCA_SYMBOL_VARIES.
enum { FIRST_CELL = 1 << 28, FIRST_ORIGIN = 1 << 29, MAX_DERIVATIONS = 3 };

typedef struct Finder {
  const McaListing *listing;
  unsigned vector_granules; // of 128 bits
  McaMachine machine;
  bool written[MCA_REGISTER_COUNT];
  // Memory at addresses that never change, such as spill slots; the first `stored_cells` are
  // written.
  McaNumbering *cells;
  uint32_t stored_cells;
} Finder;

// The value in iteration i is start + i * step.
typedef struct Evolution {
  McaSum start, step;
} Evolution;

static bool symbol_varies(const Finder *finder, McaSymbol symbol) {
  return symbol < MCA_REGISTER_COUNT ? finder->written[symbol] : symbol & MCA_SYMBOL_VARIES;
}

static bool sum_varies(const Finder *finder, const McaSum *sum) {
  for (unsigned i = 0; i < MCA_MAX_TERMS && sum->terms.symbols[i]; i++) {
    if (symbol_varies(finder, sum->terms.symbols[i]))
      return true;
  }
  return false;
}

static bool is_cell(const Finder *finder, const McaAccess *access) {
  return !finder->written[access->address.base] && !finder->written[access->address.index];
}

static uint32_t cell_number(Finder *finder, const McaLinear *address) {
  int64_t key[] = {(int64_t)address->scale * 65536 + address->base * 256 + address->index,
                   address->offset};
  return (uint32_t)mca_number_of_bytes(finder->cells, key, sizeof key);
}

static void survey(Finder *finder, McaArena *arena) {
  const McaInstruction *first = finder->listing->instructions,
                       *end = first + finder->listing->count;
  for (const McaInstruction *instruction = first; instruction < end; instruction++) {
    for (unsigned i = 0; i < instruction->write_count; i++)
      finder->written[instruction->writes[i].reg] = true;
  }
  finder->written[MCA_NO_REGISTER] = false;
  finder->cells = mca_numbering_new(arena);
  for (const McaInstruction *instruction = first; instruction < end; instruction++) {
    for (unsigned i = 0; i < instruction->access_count; i++) {
      if (instruction->accesses[i].stores && is_cell(finder, &instruction->accesses[i]))
        cell_number(finder, &instruction->accesses[i].address);
    }
  }
  finder->stored_cells = (uint32_t)mca_numbering_count(finder->cells);
}

static bool inputs_vary(const Finder *finder, const McaInstruction *instruction) {
  for (unsigned i = 0; i < instruction->read_count; i++) {
    McaRegister reg = instruction->reads[i].reg;
    const McaSum *value = finder->machine.registers[reg];
    if (value ? sum_varies(finder, value) : finder->written[reg])
      return true;
  }
  return instruction->flow.kind == MCA_FLOW_CALL;
}

static void run(Finder *finder, const McaInstruction *instruction) {
  const McaRegisterUse *result = instruction->writes;
  const McaAccess *access = instruction->accesses;
  bool varies = inputs_vary(finder, instruction);
  if (instruction->access_count && access->loads && instruction->write_count) {
    uint32_t cell = is_cell(finder, access) ? cell_number(finder, &access->address) : 0;
    bool constant = is_cell(finder, access) && cell >= finder->stored_cells;
    // Every reload of a spilled pointer gives the same one.
    if (constant && instruction->operation == MCA_OP_MOVE && instruction->write_count == 1 &&
        result->file == MCA_FILE_INTEGER) {
      McaSum value = mca_symbol_sum(FIRST_CELL + cell);
      mca_machine_write(&finder->machine, result->reg, &value);
      return;
    }
    varies |= !constant;
  }
  mca_machine_run(&finder->machine, instruction, varies ? MCA_SYMBOL_VARIES : 0);
}

static McaSum value_on_entry(const Finder *finder, McaSymbol symbol) {
  for (size_t i = 0; i < finder->listing->fact_count; i++) {
    const McaEntryFact *fact = &finder->listing->facts[i];
    if (fact->reg != symbol)
      continue;
    if (fact->origin == MCA_ORIGIN_VECTOR_LENGTH)
      return (McaSum){.offset = (int64_t)((uint64_t)fact->offset * finder->vector_granules)};
    McaSum value = fact->origin ? mca_symbol_sum(FIRST_ORIGIN + fact->origin) : (McaSum){0};
    value.offset = fact->offset;
    return value;
  }
  return mca_symbol_sum(symbol);
}

static bool evolve_sum(const Finder *finder, const McaSum *sum, unsigned depth, Evolution *result);

// Call after the run, when the registers hold their values for the next iteration.
static bool evolve_symbol(const Finder *finder, McaSymbol symbol, unsigned depth,
                          Evolution *result) {
  *result = (Evolution){.start = value_on_entry(finder, symbol)};
  if (!symbol_varies(finder, symbol))
    return true;
  if (symbol >= MCA_REGISTER_COUNT || depth == MAX_DERIVATIONS ||
      !finder->machine.registers[symbol])
    return false;
  const McaSum *next = finder->machine.registers[symbol];
  McaSum step = *next, itself = mca_symbol_sum(symbol);
  Evolution of_step;
  if (mca_sum_add(&step, &itself, -1) && !sum_varies(finder, &step) &&
      evolve_sum(finder, &step, depth + 1, &of_step)) {
    result->step = of_step.start;
    return true;
  }
  // Not a counter itself, but perhaps what a counter gave one iteration before.
  return evolve_sum(finder, next, depth + 1, result) &&
         mca_sum_add(&result->start, &result->step, -1);
}

static bool evolve_sum(const Finder *finder, const McaSum *sum, unsigned depth, Evolution *result) {
  *result = (Evolution){.start.offset = sum->offset};
  for (unsigned i = 0; i < MCA_MAX_TERMS && sum->terms.symbols[i]; i++) {
    Evolution term;
    if (!evolve_symbol(finder, sum->terms.symbols[i], depth, &term) ||
        !mca_sum_add(&result->start, &term.start, sum->terms.factors[i]) ||
        !mca_sum_add(&result->step, &term.step, sum->terms.factors[i]))
      return false;
  }
  return true;
}

// Bases are told apart by their step too: two pointers that start out equal may drift apart.
typedef struct BaseKey {
  McaTerms start, step;
  int64_t stride;
} BaseKey;

static uint32_t base_number(McaNumbering *bases, const BaseKey *key) {
  return (uint32_t)mca_number_of_bytes(bases, key, sizeof *key);
}

static void describe(const Finder *finder, const McaSum *address, McaNumbering *bases,
                     McaBlock *block, size_t index) {
  McaReference *reference = &block->references[index];
  Evolution evolution;
  // No real step comes near this, and smaller ones keep later arithmetic from overflowing.
  const int64_t largest_stride = (int64_t)1 << 40;
  if (!evolve_sum(finder, address, 0, &evolution) || evolution.step.offset > largest_stride ||
      evolution.step.offset < -largest_stride) {
    reference->kind = MCA_STRIDE_INDIRECT;
    reference->base = base_number(bases, &(BaseKey){.start = address->terms, .stride = INT64_MIN});
    reference->offset = address->offset;
    return;
  }
  BaseKey key = {evolution.start.terms, evolution.step.terms, evolution.step.offset};
  reference->base = base_number(bases, &key);
  reference->offset = evolution.start.offset;
  reference->absolute = mca_sum_is_constant(&evolution.start);
  if (mca_sum_is_constant(&evolution.step)) {
    reference->stride = evolution.step.offset;
    return;
  }
  reference->kind = MCA_STRIDE_RUN_TIME;
  if (mca_sum_add(&evolution.start, &evolution.step, -1)) {
    key.start = evolution.start.terms;
    block->graph->earlier_bases[index] = base_number(bases, &key);
    block->graph->earlier_offsets[index] = evolution.start.offset;
  }
}

void mca_find_references(McaBlock *block, McaArena *arena) {
  const McaListing *listing = &block->listing;
  size_t count = 0;
  for (size_t i = 0; i < listing->count; i++)
    count += listing->instructions[i].access_count;
  if (!count)
    return;
  int vector_bits = block->core->parameters.scalable_vector_bits;
  Finder finder = {.listing = listing,
                   .vector_granules = vector_bits ? (unsigned)vector_bits / 128 : 1,
                   .machine.arena = arena};
  survey(&finder, arena);

  block->references = MCA_NEW(arena, McaReference, count);
  block->graph->earlier_bases = MCA_NEW(arena, uint32_t, count);
  block->graph->earlier_offsets = MCA_NEW(arena, int64_t, count);
  McaSum *addresses = MCA_NEW(arena, McaSum, count);
  for (size_t i = 0; i < listing->count; i++) {
    const McaInstruction *instruction = &listing->instructions[i];
    for (unsigned a = 0; a < instruction->access_count; a++) {
      const McaAccess *access = &instruction->accesses[a];
      addresses[block->reference_count] =
          access->scattered ? mca_machine_unknown(&finder.machine, MCA_SYMBOL_VARIES)
                            : mca_machine_evaluate(&finder.machine, &access->address);
      block->references[block->reference_count++] =
          (McaReference){.instruction = (uint32_t)i,
                         .size = access->size,
                         .loads = access->loads,
                         .stores = access->stores,
                         .on_stack = access->address.base == listing->isa->stack_pointer};
    }
    run(&finder, instruction);
  }

  McaNumbering *bases = mca_numbering_new(arena);
  base_number(bases, &(BaseKey){.stride = 0}); // so that 0 can mean no earlier base
  for (size_t i = 0; i < count; i++)
    describe(&finder, &addresses[i], bases, block, i);
}
