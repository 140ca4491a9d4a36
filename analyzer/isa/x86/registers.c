#include "isa/x86/registers.h"

#define BANK(first, last, own, kind, width)                                                        \
  [ZYDIS_REGISTER_##first... ZYDIS_REGISTER_##                                                     \
      last] = {.reg = (McaRegister)(MCA_X86_##own - ZYDIS_REGISTER_##first),                       \
               .file = MCA_FILE_##kind,                                                            \
               .bits = (width),                                                                    \
               .high_byte = ZYDIS_REGISTER_##first == ZYDIS_REGISTER_AH,                           \
               .stacked = ZYDIS_REGISTER_##first == ZYDIS_REGISTER_ST0}

const McaRegisterUse mca_x86_banks[ZYDIS_REGISTER_MAX_VALUE + 1] = {
    BANK(RAX, R15, RAX, INTEGER, 64),     BANK(EAX, R15D, RAX, INTEGER, 32),
    BANK(AX, R15W, RAX, INTEGER, 16),     BANK(AL, BL, RAX, INTEGER, 8),
    BANK(AH, BH, RAX, INTEGER, 8),        BANK(SPL, R15B, RSP, INTEGER, 8),
    BANK(XMM0, XMM31, ZMM0, VECTOR, 128), BANK(YMM0, YMM31, ZMM0, VECTOR, 256),
    BANK(ZMM0, ZMM31, ZMM0, VECTOR, 512), BANK(K0, K7, K0, MASK, 64),
    BANK(ST0, ST7, ST0, VECTOR, 80),      BANK(MM0, MM7, MM0, VECTOR, 64),
    BANK(TMM0, TMM7, TMM0, VECTOR, 8192),
};

// An integer register is named as a whole, and a vector register by its narrowest part.
const char *mca_x86_register_name(McaRegister reg) {
  static const char *const special[] = {"cf", "of", "zf", "fs", "gs"};
  if (reg >= MCA_X86_CARRY && reg <= MCA_X86_GS)
    return special[reg - MCA_X86_CARRY];
  for (ZydisRegister named = ZYDIS_REGISTER_RAX; reg && named <= ZYDIS_REGISTER_MAX_VALUE; named++)
    if (mca_x86_register(named).reg == reg)
      return ZydisRegisterGetString(named);
  return NULL;
}
