// The instruction that every ISA decodes into. It says what an instruction does; the core's data
// says how long that takes.
#ifndef MCA_ISA_INSTRUCTION_H
#define MCA_ISA_INSTRUCTION_H

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#include "isa/arithmetic.h"

// A whole register as the renamer sees it, numbered by its ISA: al, eax and rax are one, and each
// separately renamed flag is one. A register that always reads zero is MCA_NO_REGISTER.
typedef uint8_t McaRegister;
// Decoders give numbers below MCA_REAL_REGISTERS. Advice takes the others for code that it edits.
enum { MCA_NO_REGISTER = 0, MCA_REAL_REGISTERS = 128, MCA_REGISTER_COUNT = 256 };

typedef enum McaRegisterFile {
  MCA_FILE_INTEGER,
  MCA_FILE_VECTOR, // floating point too
  MCA_FILE_MASK,
  MCA_FILE_FLAGS,
} McaRegisterFile;

typedef enum McaUseRole {
  MCA_USE_VALUE,       // an ordinary input or result
  MCA_USE_ADDRESS,     // read: part of an address. Written: the updated base, from those alone
  MCA_USE_STORED,      // read: goes to memory unchanged
  MCA_USE_ACCUMULATOR, // read: the addend of a multiply-add or the like
  MCA_USE_MERGED,      // read: only because part of it survives in the result
} McaUseRole;

// All of one word, which the compiler keeps in a register while a decoder puts it together.
typedef struct McaRegisterUse {
  alignas(uint64_t) McaRegister reg;
  uint8_t operand; // position in the form's name, from 0; implicit operands follow those
  uint8_t role;    // McaUseRole
  uint8_t file;    // McaRegisterFile
  uint16_t bits;
  bool high_byte : 1; // x86's ah, bh, ch and dh
  bool stacked : 1;   // counted from the top of a register stack: see McaInstruction.pushes
  bool is_index : 1;  // of an address that is only computed, as by x86's lea
  bool by_callee : 1; // a call writes it only in that its callee returns a value there
} McaRegisterUse;

// base + index * scale + offset. An address relative to the program counter is all offset.
typedef struct McaLinear {
  McaRegister base, index;
  int32_t scale;
  int64_t offset;
} McaLinear;

typedef struct McaAccess {
  McaLinear address; // from the registers as they are before the instruction
  uint16_t size;     // in bytes; of one element where `scattered`
  bool loads, stores;
  bool scattered; // a gather or scatter: `address` does not say where
} McaAccess;

// An integer result that is linear in the inputs, overflow aside: moves, constants, additions,
// shifts left, extensions of an index, address write-back, the stack pointer's steps.
typedef struct McaUpdate {
  McaRegister target;
  McaLinear value;
} McaUpdate;

// The same with memory on one side, where that is more than moving registers: `value` plus
// `loaded_factor` times what the access loads. It is stored if the access stores, and else goes to
// `target`.
typedef struct McaMemoryUpdate {
  McaLinear value;
  McaRegister target;
  int8_t loaded_factor;
} McaMemoryUpdate;

typedef enum McaFlowKind {
  MCA_FLOW_NEXT,
  MCA_FLOW_BRANCH, // conditional
  MCA_FLOW_JUMP,
  MCA_FLOW_CALL, // system calls too
  MCA_FLOW_RETURN,
  MCA_FLOW_STOP, // a trap
} McaFlowKind;

typedef struct McaFlow {
  uint64_t target;
  uint8_t kind;  // McaFlowKind
  bool indirect; // `target` is unknown
} McaFlow;

// With a condition or without.
static inline bool mca_flow_jumps(McaFlow flow) {
  return flow.kind == MCA_FLOW_BRANCH || flow.kind == MCA_FLOW_JUMP;
}

typedef enum McaOperation {
  MCA_OP_OTHER,
  MCA_OP_NOP,
  MCA_OP_MOVE, // also plain loads and stores
  MCA_OP_ADD,  // also subtraction
  MCA_OP_MULTIPLY,
  MCA_OP_MULTIPLY_ADD,
  MCA_OP_DIVIDE,
  MCA_OP_SQUARE_ROOT,
  MCA_OP_MIN_MAX,
  MCA_OP_LOGIC,
  MCA_OP_SHIFT,
  MCA_OP_COMPARE,
  MCA_OP_SHUFFLE,
  MCA_OP_CONVERT,
} McaOperation;

// What an instruction is eligible for; the core's parameters say whether it happens. An idiom whose
// result does not depend on its inputs simply lists no reads.
typedef enum McaTrait {
  MCA_TRAIT_FLOAT = 1 << 0,          // works on floating-point values
  MCA_TRAIT_ZERO_IDIOM = 1 << 1,     // the renamer can produce its zero
  MCA_TRAIT_COPY = 1 << 2,           // copies a whole register to another one
  MCA_TRAIT_BYTE_COPY = 1 << 3,      // copies a low byte to another register, zero-extended
  MCA_TRAIT_SMALL_ADDITION = 1 << 4, // adds a small constant to a 64-bit register
  MCA_TRAIT_STACK = 1 << 5,          // steps the stack pointer implicitly, as updates[0] says
  MCA_TRAIT_LENGTH_PREFIX = 1 << 6,  // has a prefix that changes the length of its immediate
  MCA_TRAIT_INDEXED = 1 << 7,        // its address has an index register
  MCA_TRAIT_SPLITS_INDEXED = 1 << 8, // with an index, has too many inputs to issue as one uop
  MCA_TRAIT_NEVER_FUSES = 1 << 9,    // has too many constants to hold its memory uop as well
  MCA_TRAIT_WIDE_CONSTANT = 1 << 10, // its constants take a second slot of a uop cache
  MCA_TRAIT_SERIALIZING = 1 << 11, // locks, fences, repeats: its cost depends on more than the core
  MCA_TRAIT_EXTENDING_LOAD = 1 << 12, // a load that sign-extends or broadcasts
  MCA_TRAIT_EXCHANGE = 1 << 13, // swaps its two registers: each result needs only the other input
  MCA_TRAIT_NON_TEMPORAL = 1 << 14, // a store that bypasses the caches
  MCA_TRAIT_PREFETCH = 1 << 15,
  MCA_TRAIT_POPS_STACK_POINTER = 1 << 16, // or looks as if it did to the decoders
  MCA_TRAIT_BORROW_IDIOM = 1 << 17,       // its result depends on the flags alone
  MCA_TRAIT_ENTERS = 1 << 18,             // a call whose callee follows it in the listing
  MCA_TRAIT_SELF_COPY = 1 << 19,          // copies the lower half of a register onto itself
  MCA_TRAIT_AES_ROUND = 1 << 20,
  MCA_TRAIT_AES_MIX = 1 << 21, // mixes the columns of a register in place
} McaTrait;

// Instructions that may fuse with a conditional branch right after them.
typedef enum McaFusionClass {
  MCA_FUSE_COMPARE = 1 << 0,
  MCA_FUSE_TEST = 1 << 1,
  MCA_FUSE_ADD = 1 << 2, // also subtraction
  MCA_FUSE_AND = 1 << 3,
  MCA_FUSE_STEP = 1 << 4, // increment and decrement
  MCA_FUSE_OR = 1 << 5,   // also exclusive or
} McaFusionClass;

enum {
  MCA_MAX_READS = 12,
  MCA_MAX_WRITES = 8,
  MCA_MAX_ACCESSES = 2,
  MCA_MAX_UPDATES = 2,
  MCA_MAX_FORM_NAME = 64,
  MCA_MAX_INSTRUCTION_BYTES = 16,
};

typedef struct McaInstruction {
  uint64_t address;
  uint8_t bytes[MCA_MAX_INSTRUCTION_BYTES];
  uint8_t length;
  uint8_t constant_words; // of 32 bits, for its immediates and displacement in a uop cache
  uint8_t opcode_offset;  // of the main opcode byte, where instructions vary in length

  // Timings are found by name: the mnemonic, a space, and the kinds of operand. A special case
  // follows after " /", as in "lea r64,m /three-parts"; a core that does not list the special case
  // uses the name before it.
  char form[MCA_MAX_FORM_NAME];
  const char *extension; // the instruction set that it belongs to, as core files list them

  uint8_t read_count, write_count, access_count, update_count;
  McaRegisterUse reads[MCA_MAX_READS], writes[MCA_MAX_WRITES];
  McaAccess accesses[MCA_MAX_ACCESSES];
  McaUpdate updates[MCA_MAX_UPDATES];
  McaArithmetic arithmetic;
  McaMemoryUpdate memory_update;
  bool has_memory_update;
  McaFlow flow;
  // A register stack is eight registers from a multiple of eight. Pushes come between the reads
  // and the writes, and pops after both.
  uint8_t pushes, pops;

  uint32_t traits;      // McaTrait
  uint8_t operation;    // McaOperation
  uint8_t fusion_class; // the McaFusionClass that it is, if any
  uint8_t fuses_after;  // of a branch: those that its condition can fuse with
  uint8_t element_bits;
  uint16_t vector_bits; // the width of a packed operation; 0 for a scalar one
  uint16_t flops;       // as PAPI counts them: one a lane, and two for a multiply-add
  // The user's figure, in place of the core's.
  bool has_given_latency;
  uint16_t given_latency;
} McaInstruction;

#endif
