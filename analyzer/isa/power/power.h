// 64-bit little-endian POWER with VMX, VSX and MMA.
//
// LLVM's disassembler gives an instruction's text, but not which operands it reads and writes. So
// the text is parsed (operands.c), and the roles come from a table of families of mnemonics
// (families.c). Branches are the exception: they are read from their encoding (branches.c), which
// also lets a scan for control flow do without LLVM.
#ifndef MCA_ISA_POWER_POWER_H
#define MCA_ISA_POWER_POWER_H

#include "isa/printed/effects.h"

extern const McaIsa mca_isa_power;

enum {
  MCA_POWER_R0 = 1,
  MCA_POWER_VS0 = MCA_POWER_R0 + 32, // f0 is part of vs0, and v0 is vs32
  MCA_POWER_CR0 = MCA_POWER_VS0 + 64,
  MCA_POWER_CTR = MCA_POWER_CR0 + 8,
  MCA_POWER_LR,
  MCA_POWER_CA, // XER's carry
  MCA_POWER_OV, // and its overflow
};

// Flags of its families.
enum {
  MCA_POWER_UPDATES = MCA_FIRST_OWN_FLAG << 0,    // writes the address back to its base
  MCA_POWER_PREFETCHES = MCA_FIRST_OWN_FLAG << 1, // starts with an address, but moves no data
  MCA_POWER_HAS_LENGTH = MCA_FIRST_OWN_FLAG << 2, // its second register is a length, not an index
  MCA_POWER_PAIR = MCA_FIRST_OWN_FLAG << 3,       // its first operand is the first of two registers
  MCA_POWER_IMPLIES_CR0 = MCA_FIRST_OWN_FLAG << 4, // the text leaves out cr0 as its first operand
  MCA_POWER_READS_CR0 = MCA_FIRST_OWN_FLAG << 5,
  MCA_POWER_READS_CA = MCA_FIRST_OWN_FLAG << 6,
  MCA_POWER_WRITES_CA = MCA_FIRST_OWN_FLAG << 7,
  MCA_POWER_READS_OV = MCA_FIRST_OWN_FLAG << 8,
  MCA_POWER_WRITES_OV = MCA_FIRST_OWN_FLAG << 9,
  MCA_POWER_READS_CTR = MCA_FIRST_OWN_FLAG << 10,
  MCA_POWER_WRITES_CTR = MCA_FIRST_OWN_FLAG << 11,
  MCA_POWER_READS_LR = MCA_FIRST_OWN_FLAG << 12,
  MCA_POWER_WRITES_LR = MCA_FIRST_OWN_FLAG << 13,
  MCA_POWER_READS_FIELDS = MCA_FIRST_OWN_FLAG << 14, // of the condition register, by a mask
  MCA_POWER_WRITES_FIELDS = MCA_FIRST_OWN_FLAG << 15,
  MCA_POWER_PACKED = MCA_FIRST_OWN_FLAG << 16,
  MCA_POWER_RECORDS_IN_CR1 = MCA_FIRST_OWN_FLAG << 17, // where its mnemonic ends in a dot; else cr0
  MCA_POWER_RECORDS_IN_CR6 = MCA_FIRST_OWN_FLAG << 18,
};

// By mnemonics without a final dot or a branch hint.
extern const McaFamily mca_power_families[];

void mca_power_parse_operands(McaStatement *statement, const McaFamily *family, uint64_t address);
// Turns "r3" into "3" and so on, as GCC writes registers and as assemblers take them.
void mca_power_strip_register_names(char *text);
// The traceback table after a function starts with a word of zeros, which is no instruction.
bool mca_power_starts_traceback(McaBytes code);
size_t mca_power_scan(void *state, McaBytes code, McaFlow *flow);
// Adds the registers that a branch reads and writes, as the operands from `position` on.
void mca_power_add_branch_registers(McaInstruction *instruction, unsigned position);

#endif
