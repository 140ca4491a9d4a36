// What surrounds an instruction set: its tools, its objects and its markers.
//
// isa.h decodes instructions. Readers of ELF files, drivers of assemblers and the gate need other
// facts about an ISA, and those are all here, as tables in each ISA's platform.c. So no other
// folder has a list of ISAs to keep complete, and a new one that lacks a table does not compile.
#ifndef MCA_ISA_PLATFORM_H
#define MCA_ISA_PLATFORM_H

#include "isa/isa.h"
#include "isa/relocation.h"

// Its lists end with NULL.
typedef struct McaTools {
  const char *targets[4];      // what a target triple starts with, LLVM's own word first
  const char *formats[3];      // a part of the file format that objdump prints
  const char *assemblers[3];   // the names of GNU as
  const char *gnu_flags[3];    // that make it take every instruction
  const char *llvm_flags[3];   // the same for llvm-mc
  const char *comment;         // starts one in assembly
  const char *portable_header; // the directives that MCA_SYNTAX_PORTABLE needs
  // For the standalone benchmark, or NULL: the compiler's macro for this ISA, and the form whose
  // latency tells a core from an emulator.
  const char *macro, *float_addition;
} McaTools;

typedef struct McaMarkerPattern {
  const char *start, *end;
  size_t size;
  const char *trap; // may stand before the start and after the end; else empty
} McaMarkerPattern;

#define MCA_MARKER(start, end, trap)                                                               \
  { start, end, sizeof(start) - 1, trap }

// The instructions that advice builds changed loops from.
typedef enum McaStock {
  MCA_STOCK_ADD,
  MCA_STOCK_MULTIPLY_HIGH,
  MCA_STOCK_SHIFT,        // right, by a register
  MCA_STOCK_MULTIPLY_ADD, // of doubles
  // The rest are needed on x86 alone.
  MCA_STOCK_ZERO_INTEGER,
  MCA_STOCK_ZERO_VECTOR,
  MCA_STOCK_LOAD,
  MCA_STOCK_COUNT,
} McaStock;

typedef struct McaStockEncoding {
  uint8_t size, bytes[5];
} McaStockEncoding;

typedef struct McaPlatform {
  const McaTools *tools;
  const McaRelocation *relocations;
  size_t relocation_count;
  const McaMarkerPattern *markers;
  size_t marker_count;
  const McaStockEncoding *stock; // by McaStock
  unsigned local_entry;          // bytes of a function that a caller in the same module may skip
  // Optional: whether these bytes start a table that the ABI puts after a function's instructions,
  // within its symbol.
  bool (*starts_trailer)(McaBytes code);
} McaPlatform;

// Ends an ISA's platform.c, which does not compile until it defines each of these names. The
// remaining fields follow the ISA's name.
#define MCA_DEFINE_PLATFORM(isa, ...)                                                              \
  const McaPlatform mca_platform_##isa = {&tools,     relocations,        MCA_COUNT(relocations),  \
                                          markers,    MCA_COUNT(markers), stock,                   \
                                          __VA_ARGS__}

const McaPlatform *mca_platform(McaIsaId id);
// For a triple, or its first word; NULL if there is none.
const McaIsa *mca_isa_of_target(const char *target);

#endif
