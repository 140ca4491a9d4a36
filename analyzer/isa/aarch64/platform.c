#include "isa/platform.h"

#include <elf.h>

static const McaTools tools = {
    .targets = {"aarch64", "arm64"},
    .formats = {"aarch64", "arm64"},
    .assemblers = {"aarch64-linux-gnu-as"},
    .gnu_flags = {"-march=all"},
    .llvm_flags = {"-triple=aarch64-linux-gnu", "-mattr=+all"},
    .comment = "//",
    .portable_header = "",
    .macro = "__aarch64__",
    .float_addition = "fadd d,d,d",
};

#define ADRP MCA_SPLIT({12, 2, 29}, {14, 19, 5})
static const McaRelocation relocations[] = {
    {R_AARCH64_ABS32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_AARCH64_ABS64, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_AARCH64_PREL32, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_AARCH64_PREL64, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_AARCH64_CALL26, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 26, 0)},
    {R_AARCH64_JUMP26, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 26, 0)},
    {R_AARCH64_CONDBR19, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 19, 5)},
    {R_AARCH64_TSTBR14, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 14, 5)},
    {R_AARCH64_LD_PREL_LO19, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 19, 5)},
    {R_AARCH64_ADR_PREL_LO21, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL,
     MCA_SPLIT({0, 2, 29}, {2, 19, 5})},
    {R_AARCH64_ADR_PREL_PG_HI21, MCA_RELOCATE_FROM_PAGE, MCA_TO_SYMBOL, ADRP},
    {R_AARCH64_ADR_GOT_PAGE, MCA_RELOCATE_FROM_PAGE, MCA_TO_SLOT, ADRP},
    {R_AARCH64_LD64_GOT_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SLOT, MCA_BITS(3, 9, 10)},
    {R_AARCH64_LD64_GOTPAGE_LO15, MCA_RELOCATE_FROM_TABLE, MCA_TO_SLOT, MCA_BITS(3, 12, 10)},
    {R_AARCH64_ADD_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(0, 12, 10)},
    {R_AARCH64_LDST8_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(0, 12, 10)},
    {R_AARCH64_LDST16_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(1, 11, 10)},
    {R_AARCH64_LDST32_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(2, 10, 10)},
    {R_AARCH64_LDST64_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(3, 9, 10)},
    {R_AARCH64_LDST128_ABS_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(4, 8, 10)},
    {R_AARCH64_TLSLE_ADD_TPREL_HI12, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(12, 12, 10)},
    {R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_BITS(0, 12, 10)},
};

static const McaMarkerPattern markers[] = {
    // OSACA's: mov x1, #111 and a NOP with its bytes reversed.
    MCA_MARKER("\xe1\x0d\x80\xd2\xd5\x03\x20\x1f", "\xc1\x1b\x80\xd2\xd5\x03\x20\x1f", ""),
    // Those of <mca.h>.
    MCA_MARKER("\xe1\x0d\x80\xd2\x1f\x20\x03\xd5\xff\x03\x01\xaa",
               "\xc1\x1b\x80\xd2\x1f\x20\x03\xd5\xff\x03\x01\xaa", ""),
};

static const McaStockEncoding stock[MCA_STOCK_COUNT] = {
    {4, {0x20, 0x00, 0x02, 0x8b}}, // add
    {4, {0x20, 0x7c, 0xc2, 0x9b}}, // umulh
    {4, {0x20, 0x24, 0xc2, 0x9a}}, // lsr
    {4, {0x20, 0x00, 0x42, 0x1f}}, // fmadd
};

MCA_DEFINE_PLATFORM(aarch64, .local_entry = 0);
