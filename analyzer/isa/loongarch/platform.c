#include "isa/platform.h"

#include <elf.h>

static const McaTools tools = {
    .targets = {"loongarch64"},
    .formats = {"64-loongarch"},
    .assemblers = {"loongarch64-linux-gnu-as"},
    .gnu_flags = {NULL},
    .llvm_flags = {"-triple=loongarch64-linux-gnu", "-mattr=+d,+lasx"},
    .comment = "#",
    .portable_header = "",
    .macro = "__loongarch64",
    .float_addition = "fadd.d f,f,f",
};

enum {
  LARCH_B16 = 64,
  LARCH_B21 = 65,
  LARCH_B26 = 66,
  LARCH_PCALA_HI20 = 71,
  LARCH_PCALA_LO12 = 72,
  LARCH_GOT_PC_HI20 = 75,
  LARCH_GOT_PC_LO12 = 76,
  LARCH_32_PCREL = 99,
  LARCH_ADD_ULEB128 = 107,
  LARCH_SUB_ULEB128 = 108,
  LARCH_64_PCREL = 109,
};

#define ULEB128                                                                                    \
  0, false, {                                                                                      \
    { 0 }                                                                                          \
  }
static const McaRelocation relocations[] = {
    {R_LARCH_32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_LARCH_64, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {LARCH_32_PCREL, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {LARCH_64_PCREL, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {LARCH_B16, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 16, 10)},
    {LARCH_B21, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_SPLIT({2, 16, 10}, {18, 5, 0})},
    {LARCH_B26, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_SPLIT({2, 16, 10}, {18, 10, 0})},
    {LARCH_PCALA_HI20, MCA_RELOCATE_FROM_NEAREST_PAGE, MCA_TO_SYMBOL, MCA_BITS(12, 20, 5)},
    {LARCH_PCALA_LO12, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(0, 12, 10)},
    {LARCH_GOT_PC_HI20, MCA_RELOCATE_FROM_NEAREST_PAGE, MCA_TO_SLOT, MCA_BITS(12, 20, 5)},
    {LARCH_GOT_PC_LO12, MCA_RELOCATE_ABSOLUTE, MCA_TO_SLOT, MCA_BITS(0, 12, 10)},
    {R_LARCH_ADD8, MCA_RELOCATE_ADDED, MCA_TO_SYMBOL, MCA_WORD(1)},
    {R_LARCH_ADD16, MCA_RELOCATE_ADDED, MCA_TO_SYMBOL, MCA_WORD(2)},
    {R_LARCH_ADD32, MCA_RELOCATE_ADDED, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_LARCH_ADD64, MCA_RELOCATE_ADDED, MCA_TO_SYMBOL, MCA_WORD(8)},
    {LARCH_ADD_ULEB128, MCA_RELOCATE_ADDED, MCA_TO_SYMBOL, ULEB128},
    {R_LARCH_SUB8, MCA_RELOCATE_SUBTRACTED, MCA_TO_SYMBOL, MCA_WORD(1)},
    {R_LARCH_SUB16, MCA_RELOCATE_SUBTRACTED, MCA_TO_SYMBOL, MCA_WORD(2)},
    {R_LARCH_SUB32, MCA_RELOCATE_SUBTRACTED, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_LARCH_SUB64, MCA_RELOCATE_SUBTRACTED, MCA_TO_SYMBOL, MCA_WORD(8)},
    {LARCH_SUB_ULEB128, MCA_RELOCATE_SUBTRACTED, MCA_TO_SYMBOL, ULEB128},
};

static const McaMarkerPattern markers[] = {
    // Those of <mca.h>.
    MCA_MARKER("\x14\xbc\x81\x03\0\0\x40\x03\x80\x02\x80\x03",
               "\x14\x78\x83\x03\0\0\x40\x03\x80\x02\x80\x03", ""),
};

static const McaStockEncoding stock[MCA_STOCK_COUNT] = {
    {4, {0xa4, 0x98, 0x10, 0x00}}, // add.d
    {4, {0xa4, 0x98, 0x1e, 0x00}}, // mulh.du
    {4, {0xa4, 0x18, 0x19, 0x00}}, // srl.d
    {4, {0x20, 0x08, 0x20, 0x08}}, // fmadd.d
};

MCA_DEFINE_PLATFORM(loongarch, .local_entry = 0);
