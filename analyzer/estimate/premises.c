#include "estimate/premises.h"

#include <math.h>

#include "estimate/price/price.h"

typedef struct Doubter {
  const McaCore *core;
  const McaRoutine *routine; // NULL for a bare listing
  McaCost *cost;
  // Cycles of work for the vector ports: in all, and of the floating point at full width.
  double vector_work, wide_arithmetic;
} Doubter;

static void doubt(const Doubter *doubter, McaDoubtKind kind, double stake, uint64_t address) {
  McaDoubt added = {.stake = stake, .address = address};
  if (address && doubter->routine)
    added.location = mca_routine_location(doubter->routine, address);
  if (stake > 0)
    mca_add_doubt(doubter->cost, kind, added);
}

static double work_for(const McaCore *core, const McaInstruction *instruction, McaPorts ports) {
  const McaTiming *timing = ports ? mca_core_timing(core, instruction->form) : NULL;
  double cycles = 0;
  for (unsigned i = 0; timing && i < timing->use_count; i++)
    if (timing->uses[i].role == MCA_UOP_COMPUTE && timing->uses[i].ports & ports)
      cycles += timing->uses[i].count * (double)timing->uses[i].cycles;
  return cycles;
}

static void look_at(Doubter *doubter, const McaInstruction *instructions, size_t count,
                    double weight) {
  const McaCore *core = doubter->core;
  const McaParameters *parameters = &core->parameters;
  for (const McaInstruction *at = instructions; at < instructions + count; at++) {
    if (at->operation == MCA_OP_DIVIDE && !at->flops && !at->vector_bits)
      doubt(doubter, MCA_DOUBT_OPERANDS,
            weight * (at->writes[0].bits < 64 ? parameters->division_spread
                                              : parameters->division_spread_64),
            at->address);
    if (at->access_count && at->accesses->scattered && at->accesses->loads)
      doubt(doubter, MCA_DOUBT_MICROCODE, weight * parameters->mitigated_gather_cycles,
            at->address);
    bool is_wide = at->vector_bits == parameters->vector_bits;
    if (is_wide && at->flops)
      doubter->wide_arithmetic += weight * work_for(core, at, parameters->optional_fma_ports);
    if (parameters->pairs_vector_ports)
      doubter->vector_work += weight * (1 + is_wide) * work_for(core, at, parameters->vector_ports);
  }
}

// These two are bounds that the model lacks, so only what they exceed the figure by is at stake.
static void doubt_ports(const Doubter *doubter) {
  double total = mca_total(doubter->cost);
  int ports = __builtin_popcount(doubter->core->parameters.vector_ports);
  doubt(doubter, MCA_DOUBT_FMA_UNITS, doubter->wide_arithmetic - total, 0);
  doubt(doubter, MCA_DOUBT_PAIRED_PORTS, doubter->vector_work / fmax(ports, 1) - total, 0);
}

void mca_doubt_sample(const McaSample *sample, McaCost *cost) {
  const McaLevel *level = sample->passes->level;
  Doubter doubter = {level->routine->routines->core, level->routine, cost, 0, 0};
  // The library's part is what the followed calls leave, since chains may hide it or add to it.
  double in_library = cost->parts[MCA_PART_CALLS];
  bool calls_library = false;
  for (const McaPass *pass = sample->passes; pass < sample->passes + sample->pass_count; pass++) {
    for (uint32_t i = 0; i < level->member_count; i++) {
      const McaVisit *visit = &pass->visits[i];
      double weight = visit->weight / (double)sample->pass_count;
      if (weight == 0 || level->members[i].loop)
        continue;
      const McaDecodedBlock *block = mca_decoded_block(level->routine, level->members[i].block);
      look_at(&doubter, block->instructions, block->count, weight);
      for (const McaCall *call = visit->calls.items; call < MCA_END(&visit->calls); call++) {
        in_library -= call->run ? weight * mca_total(&call->run->price->whole) : 0;
        calls_library |= call->library != NULL;
      }
    }
  }
  doubt(&doubter, MCA_DOUBT_LIBRARY, calls_library ? in_library : 0, 0);
  doubt_ports(&doubter);
}

void mca_doubt_listing(const McaCore *core, const McaListing *listing, double passes,
                       McaCost *cost) {
  Doubter doubter = {.core = core, .cost = cost};
  look_at(&doubter, listing->instructions, listing->count, passes);
  doubt_ports(&doubter);
}
