// 64-bit LoongArch with LSX and LASX, from the text of LLVM's disassembler.
#ifndef MCA_ISA_LOONGARCH_LOONGARCH_H
#define MCA_ISA_LOONGARCH_LOONGARCH_H

#include "isa/printed/effects.h"

extern const McaIsa mca_isa_loongarch;

enum {
  MCA_LA_R0 = MCA_NO_REGISTER, // always zero
  MCA_LA_RA,
  MCA_LA_SP = 3,
  MCA_LA_A0,
  MCA_LA_F0 = 32, // vr0 and xr0 too
  MCA_LA_FCC0 = MCA_LA_F0 + 32,
  MCA_LA_EFLAGS = MCA_LA_FCC0 + 8, // of the binary translation extension
};

// Flags of its families.
enum {
  MCA_LA_ADDRESS_SECOND = MCA_FIRST_OWN_FLAG << 0, // that register alone is the address
  MCA_LA_ADDRESS_THIRD = MCA_FIRST_OWN_FLAG << 1,
  MCA_LA_READS_EFLAGS = MCA_FIRST_OWN_FLAG << 2,
  MCA_LA_WRITES_EFLAGS = MCA_FIRST_OWN_FLAG << 3,
};

// An LASX mnemonic is looked up as the LSX one, without its x.
extern const McaFamily mca_loongarch_families[];

#endif
