#include "isa/platform.h"

#include <elf.h>

static const McaTools tools = {
    .targets = {"x86_64", "x86-64", "amd64"},
    .formats = {"x86-64"},
    .assemblers = {"x86_64-linux-gnu-as", "as"},
    .gnu_flags = {"--64"},
    .llvm_flags = {"-triple=x86_64-linux-gnu"},
    .comment = "#",
    .portable_header = "\t.intel_syntax noprefix\n",
};

static const McaRelocation relocations[] = {
    {R_X86_64_PC32, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_PLT32, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_64, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_X86_64_32S, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_PC64, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_X86_64_PC8, MCA_RELOCATE_FROM_PLACE, MCA_TO_SYMBOL, MCA_WORD(1)},
    {R_X86_64_GOTPCREL, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, MCA_WORD(4)},
    {R_X86_64_GOTPCRELX, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, MCA_WORD(4)},
    {R_X86_64_REX_GOTPCRELX, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, MCA_WORD(4)},
    {R_X86_64_GOTTPOFF, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, MCA_WORD(4)},
    {R_X86_64_TLSGD, MCA_RELOCATE_FROM_PLACE, MCA_TO_SLOT, MCA_WORD(4)},
    {R_X86_64_TPOFF32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_DTPOFF32, MCA_RELOCATE_ABSOLUTE, MCA_TO_SYMBOL, MCA_WORD(4)},
    {R_X86_64_GOTOFF64, MCA_RELOCATE_FROM_TABLE, MCA_TO_SYMBOL, MCA_WORD(8)},
    {R_X86_64_GOT64, MCA_RELOCATE_FROM_TABLE, MCA_TO_SLOT, MCA_WORD(8)},
};

static const McaMarkerPattern markers[] = {
    // IACA's: mov $111, %ebx and a NOP with two prefixes; then those for MSVC. Its older header
    // adds the trap.
    MCA_MARKER("\xbb\x6f\0\0\0\x64\x67\x90", "\xbb\xde\0\0\0\x64\x67\x90", "\x0f\x0b"),
    MCA_MARKER("\x65\xc6\x04\x25\x6f\0\0\0\x6f", "\x65\xc6\x04\x25\xde\0\0\0\xde", "\x0f\x0b"),
};

static const McaStockEncoding stock[MCA_STOCK_COUNT] = {
    {3, {0x48, 0x01, 0xc8}},             // add
    {3, {0x48, 0xf7, 0xe1}},             // mul
    {3, {0x48, 0xd3, 0xe8}},             // shr
    {5, {0xc4, 0xe2, 0xf1, 0xb9, 0xc2}}, // vfmadd231sd
    {2, {0x31, 0xc0}},                   // xor
    {3, {0x0f, 0x57, 0xc0}},             // xorps
    {5, {0xc5, 0xfb, 0x10, 0x04, 0x08}}, // vmovsd
};

MCA_DEFINE_PLATFORM(x86, .local_entry = 0);
