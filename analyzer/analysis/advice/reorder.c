// A floating-point reduction that may be reordered becomes one operation on whole vectors.
#include <math.h>

#include "analysis/advice/forms.h"
#include "analysis/advice/reductions.h"

// GCC's default width, where the core and the flags allow it.
enum { PREFERRED_BITS = 256, BASELINE_BITS = 128 };

static unsigned widest_vector(const McaAdviser *adviser) {
  unsigned bits = 0;
  for (uint32_t i = 0; i < adviser->count; i++)
    if (adviser->instructions[i].vector_bits > bits)
      bits = adviser->instructions[i].vector_bits;
  return bits;
}

// The packed multiplication whose lanes a link takes, through any shuffles.
static uint32_t product_for(const McaAdviser *adviser, McaLink link) {
  const McaInstruction *adder = &adviser->instructions[link.instruction];
  uint32_t source = MCA_NO_INSTRUCTION;
  for (unsigned i = 0; i < adder->read_count; i++)
    if (i != link.read && adder->reads[i].role == MCA_USE_VALUE)
      source = adviser->uses.of[link.instruction].producers[i];
  for (uint32_t reader = link.instruction; source < reader;) {
    const McaInstruction *producer = &adviser->instructions[source];
    if (producer->operation == MCA_OP_MULTIPLY)
      return source;
    if (producer->operation != MCA_OP_SHUFFLE || !producer->read_count)
      break;
    reader = source;
    source = adviser->uses.of[source].producers[0];
  }
  return MCA_NO_INSTRUCTION;
}

// The order no longer keeps GCC from fusing the product into the sum, unless its tuning does.
static void fuse_product(const McaAdviser *adviser, McaEdit *edit, McaLink link) {
  McaInstruction *adder = &edit->entries[link.instruction].instruction;
  uint32_t product = product_for(adviser, link);
  if (product == MCA_NO_INSTRUCTION || adder->operation != MCA_OP_ADD ||
      adviser->core->parameters.gcc_splits_fma_chains)
    return;
  if (mca_use_multiply_add_form(adviser->core, adder))
    adder->reads[link.read].role = MCA_USE_ACCUMULATOR;
}

// Of each `lanes` scalar operations the first stays, and takes the whole vector.
static bool fold_lanes(const McaAdviser *adviser, McaEdit *edit, const McaReduction *reduction,
                       unsigned bits, unsigned lanes) {
  McaRegister own = mca_edit_fresh(edit);
  unsigned operations = 0;
  for (size_t i = 0; i < reduction->links.count; i++) {
    McaLink link = reduction->links.items[i];
    McaEditEntry *entry = &edit->entries[link.instruction];
    McaInstruction *instruction = &entry->instruction;
    entry->removed = instruction->operation == MCA_OP_MOVE || operations++ % lanes;
    if (entry->removed)
      continue;
    if (!mca_use_packed_form(adviser->core, instruction, bits))
      return false;
    mca_rename_reads(instruction, instruction->reads[link.read].reg, own);
    instruction->writes[0].reg = own;
    fuse_product(adviser, edit, link);
  }
  return true;
}

static bool is_scalar_float(const McaAdviser *adviser, const McaReduction *reduction) {
  return reduction->is_float && !reduction->scaled &&
         !adviser->instructions[reduction->first_operation].vector_bits;
}

static double cycles_folded(const McaAdviser *adviser, McaReductionList reductions, unsigned bits,
                            unsigned lanes) {
  McaEdit edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
  for (const McaReduction *each = reductions.items; each < reductions.items + reductions.count;
       each++)
    if (is_scalar_float(adviser, each) &&
        (each->operations % lanes || !fold_lanes(adviser, &edit, each, bits, lanes)))
      return NAN;
  mca_edit_sweep(&edit);
  return mca_edit_cycles(&edit);
}

static bool in_reduction(McaReductionList reductions, uint32_t index) {
  for (const McaReduction *each = reductions.items; each < reductions.items + reductions.count;
       each++)
    for (size_t i = 0; i < each->links.count; i++)
      if (each->links.items[i].instruction == index)
        return !each->scaled;
  return false;
}

// Whether an instruction of a scalar loop would do the same to every lane of a vector.
static bool works_by_lanes(const McaAdviser *adviser, McaReductionList reductions, uint32_t index,
                           unsigned element_bits) {
  const McaInstruction *instruction = &adviser->instructions[index];
  const McaUse *use = &adviser->uses.of[index];
  int64_t elements = adviser->facts.elements ? adviser->facts.elements : 1;
  if (use->forward || (use->reference && !mca_loads_invariant(&adviser->uses, index) &&
                       (use->reference->size * 8U != element_bits ||
                        use->reference->stride != elements * use->reference->size)))
    return false;
  for (unsigned i = 0; i < instruction->read_count; i++) {
    bool carried = use->producers[i] != MCA_NO_INSTRUCTION && use->producers[i] >= index;
    if (carried && instruction->reads[i].file == MCA_FILE_VECTOR &&
        instruction->reads[i].role != MCA_USE_MERGED && !in_reduction(reductions, index))
      return false;
  }
  return instruction->operation == MCA_OP_MOVE ||
         (instruction->flops && instruction->element_bits == element_bits);
}

static bool is_loop_control(const McaAdviser *adviser, uint32_t index) {
  const McaInstruction *instruction = &adviser->instructions[index];
  return index + 1 == adviser->count || mca_counter_step(instruction) ||
         mca_compares_integer_registers(instruction);
}

static void spread_addresses(McaInstruction *instruction, unsigned lanes) {
  mca_scale_counter_step(instruction, lanes);
  for (unsigned i = 0; i < instruction->access_count; i++) {
    McaLinear *address = &instruction->accesses[i].address;
    address->offset = (int64_t)((uint64_t)address->offset * lanes);
  }
}

static double cycles_vectorized(const McaAdviser *adviser, McaReductionList reductions,
                                unsigned bits, unsigned lanes) {
  McaEdit edit = mca_edit_new(&adviser->uses, 1, adviser->arena);
  for (uint32_t i = 0; i < adviser->count; i++) {
    McaInstruction *instruction = &edit.entries[i].instruction;
    spread_addresses(instruction, lanes);
    if (!is_loop_control(adviser, i) && (!works_by_lanes(adviser, reductions, i, bits / lanes) ||
                                         !mca_use_packed_form(adviser->core, instruction, bits)))
      return NAN;
  }
  return mca_edit_cycles(&edit) / lanes;
}

void mca_advise_reordering(McaAdviser *adviser) {
  if (adviser->facts.may_reorder_floats || !adviser->analysis->flops ||
      adviser->analysis->block.listing.shape != MCA_SHAPE_LOOP)
    return;
  McaReductionList reductions = mca_find_reductions(adviser);
  const McaReduction *critical = mca_critical_reduction(reductions);
  if (!critical || !is_scalar_float(adviser, critical))
    return;
  const McaInstruction *first = &adviser->instructions[critical->first_operation];
  unsigned element_bits = first->element_bits, bits = widest_vector(adviser);
  if (element_bits != 32 && element_bits != 64)
    return;
  bool vectorized = adviser->facts.vector_factor > 1 ||
                    (!adviser->facts.vector_factor && bits && critical->operations > 1);
  if (!vectorized || !bits) {
    bool has_avx = adviser->core->isa == MCA_ISA_X86 && !mca_is_legacy_sse(adviser->core, first);
    bits = has_avx ? PREFERRED_BITS : BASELINE_BITS;
  }
  unsigned lanes = bits / element_bits;
  if (vectorized && adviser->facts.vector_factor > 1 && lanes > adviser->facts.vector_factor) {
    lanes = adviser->facts.vector_factor;
    bits = (unsigned)fmax(BASELINE_BITS, lanes * element_bits);
  }
  if (lanes < 2)
    return;
  mca_offer(adviser,
            (McaAdvice){.kind = MCA_ADVICE_REORDER_REDUCTION,
                        .instruction = critical->first_operation,
                        .cycles = vectorized ? cycles_folded(adviser, reductions, bits, lanes)
                                             : cycles_vectorized(adviser, reductions, bits, lanes),
                        .before = vectorized ? lanes : 1,
                        .after = lanes});
}
