// x86's registers as the renamer sees them.
#ifndef MCA_ISA_X86_REGISTERS_H
#define MCA_ISA_X86_REGISTERS_H

#include <Zydis/Zydis.h>

#include "isa/instruction.h"

enum {
  MCA_X86_RAX = 1,
  MCA_X86_RSP = MCA_X86_RAX + 4,
  MCA_X86_CARRY = MCA_X86_RAX + 16,
  MCA_X86_OVERFLOW,
  MCA_X86_ZERO_SIGN_PARITY,
  MCA_X86_FS,
  MCA_X86_GS,
  MCA_X86_ST0 = 24,
  MCA_X86_ZMM0 = MCA_X86_ST0 + 8,
  MCA_X86_K0 = MCA_X86_ZMM0 + 32,
  MCA_X86_MM0 = MCA_X86_K0 + 8,
  MCA_X86_TMM0 = MCA_X86_MM0 + 8,
};

// By Zydis's number. Each `reg` is what must be added to that, and `bits` is 0 outside all banks.
extern const McaRegisterUse mca_x86_banks[ZYDIS_REGISTER_MAX_VALUE + 1];

// Everything of a use but its operand and role. `reg` is MCA_NO_REGISTER for what carries no
// dependency worth modelling, such as control registers, and for the flags, which go by bit.
static inline McaRegisterUse mca_x86_register(ZydisRegister reg) {
  McaRegisterUse use = mca_x86_banks[reg];
  use.reg += use.bits ? (McaRegister)reg : 0;
  return use;
}

const char *mca_x86_register_name(McaRegister reg);

#endif
