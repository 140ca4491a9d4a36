#include "isa/platform.h"

#include <elf.h>

#include "isa/power/power.h"

static const McaTools tools = {
    .targets = {"powerpc64le", "ppc64le"},
    .formats = {"64-powerpcle"},
    .assemblers = {"powerpc64le-linux-gnu-as"},
    .gnu_flags = {"-mpower10", "-mregnames"},
    .llvm_flags = {"-triple=powerpc64le-linux-gnu", "-mcpu=pwr10"},
    .comment = "#",
    .portable_header = "",
};

// The numbers that glibc 2.36's <elf.h> lacks.
enum { PPC64_REL24_NOTOC = 116, PPC64_PCREL34 = 132, PPC64_GOT_PCREL34 = 133 };

#define HIGH_HALF                                                                                  \
  2, true, {                                                                                       \
    { 16, 16, 0 }                                                                                  \
  }
#define SCALED_HALF                                                                                \
  2, false, {                                                                                      \
    { 2, 14, 2 }                                                                                   \
  }
#define PREFIXED                                                                                   \
  8, false, {                                                                                      \
    {16, 18, 0}, { 0, 16, 32 }                                                                     \
  }
static const McaRelocation relocations[] = {
    {R_PPC64_ADDR32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_PPC64_ADDR64, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_PPC64_UADDR32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_PPC64_UADDR64, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_PPC64_REL32, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_PPC64_REL64, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_PPC64_REL24, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 24, 2)},
    {PPC64_REL24_NOTOC, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 24, 2)},
    {R_PPC64_REL14, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_BITS(2, 14, 2)},
    {R_PPC64_TOC16, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, MCA_WORD(2)},
    {R_PPC64_TOC16_LO, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, MCA_WORD(2)},
    {R_PPC64_TOC16_HA, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, HIGH_HALF},
    {R_PPC64_TOC16_DS, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, SCALED_HALF},
    {R_PPC64_TOC16_LO_DS, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, SCALED_HALF},
    {R_PPC64_TPREL16_LO, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(2)},
    {R_PPC64_TPREL16_HA, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, HIGH_HALF},
    {PPC64_PCREL34, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, PREFIXED},
    {PPC64_GOT_PCREL34, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, PREFIXED},
};

static const McaMarkerPattern markers[] = {
    // Those of <mca.h>.
    MCA_MARKER("\x6f\0\x60\x39\0\0\0\x60\0\0\x6b\x69", "\xde\0\x60\x39\0\0\0\x60\0\0\x6b\x69", ""),
};

static const McaStockEncoding stock[MCA_STOCK_COUNT] = {
    {4, {0x14, 0x2a, 0x64, 0x7c}}, // add
    {4, {0x12, 0x28, 0x64, 0x7c}}, // mulhdu
    {4, {0x36, 0x2c, 0x83, 0x7c}}, // srd
    {4, {0xfa, 0x08, 0x22, 0xfc}}, // fmadd
};

// A caller in the same module skips the two instructions that set up the TOC.
MCA_DEFINE_PLATFORM(power, .local_entry = 8, .starts_trailer = mca_power_starts_traceback);
