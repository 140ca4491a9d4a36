// An instruction set: a decoder and operand roles.
//
// The rest of the analyzer sees only McaInstruction, so an ISA is this table, its platform.h and
// the data of its cores. There are two ways into a decoder, because finding the loops of a library
// reads every instruction and needs only lengths and branches, while few are ever decoded in full.
#ifndef MCA_ISA_ISA_H
#define MCA_ISA_ISA_H

#include "base/arena.h"
#include "base/error.h"
#include "isa/instruction.h"

typedef enum McaIsaId {
  MCA_ISA_X86,
  MCA_ISA_AARCH64,
  MCA_ISA_POWER,
  MCA_ISA_LOONGARCH,
  MCA_ISA_COUNT,
} McaIsaId;

typedef enum McaSyntax {
  MCA_SYNTAX_GNU,      // as GCC writes it
  MCA_SYNTAX_VENDOR,   // Intel's on x86, named registers on POWER; the same as GNU elsewhere
  MCA_SYNTAX_PORTABLE, // as every assembler reads it: Intel's with all sizes on x86; GNU elsewhere
} McaSyntax;

typedef struct McaBytes {
  uint64_t address;
  const uint8_t *data;
  size_t size;
} McaBytes;

// What is left after the first `count`.
static inline McaBytes mca_bytes_after(McaBytes bytes, size_t count) {
  return (McaBytes){bytes.address + count, bytes.data + count, bytes.size - count};
}

typedef struct McaIsa {
  McaIsaId id;
  const char *name; // x86-64, aarch64, ppc64le, loongarch64
  uint16_t elf_machine;
  uint8_t instruction_alignment;
  McaRegister stack_pointer;
  bool scalable_vectors; // what `decode` gives depends on `vector_bits`

  // The state that the functions below take, for one thread and as long as `arena`; NULL on
  // failure.
  void *(*open)(McaArena *arena, McaError *error);
  // The length and control flow alone of the first instruction, quickly. 0 if there is none.
  size_t (*scan)(void *state, McaBytes code, McaFlow *flow);
  // Fills all of `instruction`. `vector_bits` is the length of scalable vectors, where there are
  // any.
  bool (*decode)(void *state, McaBytes code, unsigned vector_bits, McaInstruction *instruction);
  const char *(*print)(void *state, const McaInstruction *instruction, McaSyntax syntax,
                       McaArena *arena);
  // NULL for a number that is not in use. Baselines store these names.
  const char *(*register_name)(McaRegister reg);
  // Optional: the same packed operation on vectors twice as wide, if the ISA has it.
  bool (*widen)(void *state, const McaInstruction *narrow, McaInstruction *wide);
} McaIsa;

const McaIsa *mca_isa(McaIsaId id);
// In any letter case; NULL if there is none.
const McaIsa *mca_isa_named(const char *name);
const McaIsa *mca_isa_of_machine(unsigned elf_machine);

typedef struct McaDecoder {
  const McaIsa *isa;
  void *state;
} McaDecoder;

// One thread's decoders, each opened when it is first needed: `McaDecoders d = {.arena = arena}`.
typedef struct McaDecoders {
  McaArena *arena;
  McaDecoder opened[MCA_ISA_COUNT];
} McaDecoders;

const McaDecoder *mca_decoder(McaDecoders *decoders, McaIsaId id, McaError *error);

#endif
