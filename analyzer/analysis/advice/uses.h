// Which instruction's result each instruction reads, as the code is written: copies that the
// renamer removes are still here.
#ifndef MCA_ANALYSIS_ADVICE_USES_H
#define MCA_ANALYSIS_ADVICE_USES_H

#include "analysis/block.h"

#define MCA_NO_INSTRUCTION UINT32_MAX

typedef struct McaUse {
  // For each read; one that is not before the reader is from the previous iteration.
  uint32_t producers[MCA_MAX_READS];
  uint32_t consumer_count; // instructions that need a result, not those that merely merge with it
  uint32_t consumer;       // the last of them
  const McaReference *reference; // of the first access, or NULL
  const McaDependency *forward;  // from the store that it loads, or NULL
} McaUse;

typedef struct McaUses {
  const McaBlock *block;
  McaUse *of; // each instruction
  bool named[MCA_REGISTER_COUNT];
  unsigned named_in_file[MCA_FILE_FLAGS + 1];
} McaUses;

void mca_find_uses(const McaBlock *block, McaArena *arena, McaUses *uses);

// MCA_NO_INSTRUCTION unless there is exactly one.
uint32_t mca_sole_consumer(const McaUses *uses, uint32_t producer);
// The first read by which `consumer` needs a result of `producer`; -1 if there is none.
int mca_read_from(const McaUses *uses, uint32_t consumer, uint32_t producer);
// Registers of the file that the loop leaves alone.
unsigned mca_unnamed_registers(const McaUses *uses, McaRegisterFile file);
// Those that hold no value where the most do.
unsigned mca_spare_registers(const McaUses *uses, McaRegisterFile file);
// Whether the instruction loads the same value in every iteration.
bool mca_loads_invariant(const McaUses *uses, uint32_t instruction);
// Likewise for one of its reads, through any copies and loads.
bool mca_reads_invariant(const McaUses *uses, uint32_t instruction, unsigned read);
// The constant that an instruction adds to a register in place; 0 if it does something else.
int64_t mca_counter_step(const McaInstruction *instruction);
bool mca_compares_integer_registers(const McaInstruction *instruction);

#endif
