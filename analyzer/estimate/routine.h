// A function as the estimate works on it: each block decoded once, and each loop laid out as a
// level, a graph without cycles in which an inner loop is a single member.
#ifndef MCA_ESTIMATE_ROUTINE_H
#define MCA_ESTIMATE_ROUTINE_H

#include "base/numbering.h"
#include "flow/flow_graph.h"
#include "isa/convention.h"
#include "model/core.h"

typedef struct McaRoutine McaRoutine;
typedef struct McaRun McaRun;

typedef struct McaRegisterSet {
  uint64_t words[MCA_REAL_REGISTERS / 64];
} McaRegisterSet;

static inline bool mca_set_has(const McaRegisterSet *set, unsigned reg) {
  return set->words[reg / 64] >> reg % 64 & 1;
}

static inline void mca_set_add(McaRegisterSet *set, unsigned reg) {
  set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

// The first register of the set after `reg`; MCA_NO_REGISTER if there is none.
static inline unsigned mca_set_next(const McaRegisterSet *set, unsigned reg) {
  for (reg++; reg < MCA_REAL_REGISTERS; reg = (reg | 63) + 1)
    if (set->words[reg / 64] >> reg % 64)
      return reg + (unsigned)__builtin_ctzll(set->words[reg / 64] >> reg % 64);
  return MCA_NO_REGISTER;
}

typedef struct McaDecodedBlock {
  const McaInstruction *instructions; // up to any bytes that are no instruction
  uint32_t count;
  bool is_decoded;
  bool has_caveats; // an instruction without a timing, or whose cost varies
  // The cycles that it adds to a loop whose ports and renamer are full, and all its latencies.
  double cycles, latency;
} McaDecodedBlock;

typedef enum McaWayKind {
  MCA_WAY_ONWARD,
  MCA_WAY_ROUND, // back to the header; in a function's own level, the return
  MCA_WAY_EXIT,
} McaWayKind;

typedef struct McaWay {
  McaWayKind kind;
  uint32_t from, to; // members; for an exit, `to` is its number among the level's
  uint32_t target;   // the block
  double share;      // as the flow graph has it; a loop's ways have none until it has been counted
  // The way round a loop that GCC takes when the loop has too few elements or its arrays overlap.
  bool is_bypass;
  // It is surely no condition of the user's, even if it tests loaded data: it skips a loop that has
  // a count, or leads to a fallback.
  bool is_compilers;
} McaWay;

typedef struct McaMember {
  uint32_t block;
  uint32_t loop;      // the inner loop that it stands for, or MCA_NO_LOOP for a plain block
  bool leads_to_loop; // or is one
  uint32_t first_way, way_count; // an inner loop's are its exits, in their order
} McaMember;

typedef struct McaLevel {
  McaRoutine *routine;
  uint32_t loop;
  McaMember *members; // each before those that it leads to
  uint32_t member_count, header;
  uint32_t top; // the plain block that comes first in memory, where a trace of it starts
  McaWay *ways;
  uint32_t way_count;
  McaBlockList exits; // ways
  bool has_inner;

  // These take in the loops inside it, and are set by mca_level_summarize.
  bool is_summarized;
  McaRegisterSet read, written;
  size_t instruction_count;
  bool has_recursion;   // a call of its own function
  bool has_vectors;     // or floating point, in its own blocks
  bool has_floats;      // and does more than move them
  McaCode prelude;      // its facts say which registers hold an aligned pointer, or a whole vector
  unsigned test_copies; // of the source loop's exit test in one trip, if a survey has seen several
  // The stack slots that it is known to change, counted from the stack pointer at its header.
  MCA_LIST(int64_t) changed_slots;
} McaLevel;

// The functions of one binary that one estimate has come across, for one core.
typedef struct McaRoutines {
  const McaBinary *binary;
  const McaCore *core;
  const McaDecoder *decoder;
  McaConvention convention;
  McaArena *arena;
  size_t callee_bytes; // that may still be read for following calls
  McaNumbering *addresses;
  MCA_LIST(McaRoutine *) known;
} McaRoutines;

struct McaRoutine {
  McaRoutines *routines;
  McaFlowGraph *graph;
  McaDecodedBlock *blocks;
  McaLevel **levels;       // by loop; NULL until one is needed
  uint32_t *block_members; // each block's number in its own level
  uint32_t *loop_members;  // each loop's in the level around it
  bool is_running;         // it is being surveyed, so that a call of it is a recursion
  bool follows_data;       // more than its arguments, so that one survey serves all its callers
  McaRun *usual_run;       // the first survey of it as a callee
};

McaRoutines *mca_routines(const McaBinary *binary, const McaCore *core, const McaDecoder *decoder,
                          size_t callee_bytes, McaArena *arena);
// `facts` may be NULL.
McaRoutine *mca_routine(McaRoutines *routines, const McaFunction *function,
                        const McaFunctionFacts *facts);

const McaDecodedBlock *mca_decoded_block(McaRoutine *routine, uint32_t block);
McaLevel *mca_level(McaRoutine *routine, uint32_t loop);
void mca_level_summarize(McaLevel *level);
// `block` must be in the level's loop.
uint32_t mca_member_holding(const McaLevel *level, uint32_t block);
// Sets `is_bypass` and `leads_to_loop`.
void mca_find_bypasses(McaLevel *level);

static inline const McaLoopFacts *mca_level_facts(const McaLevel *level) {
  return level->routine->graph->loops.items[level->loop].facts;
}

// Whether the instruction passes control to another function, by a call or by a jump in its place.
bool mca_is_call(const McaRoutine *routine, const McaInstruction *instruction);
// What `call` leads to: the callee's address, or that of the slot which holds it; 0 if unknown.
uint64_t mca_call_target(const McaInstruction *call);
// NULL if its code is elsewhere, is the C library's, or is past the limit on bytes.
McaRoutine *mca_routine_called(McaRoutines *routines, const McaInstruction *call);

// The registers that `call` gives values in; with NULL, that any call may.
McaRegisterSet mca_call_results(McaRoutines *routines, const McaInstruction *call);

// Whether the instruction at `address` is in none of the machine loops of the source loop.
bool mca_is_moved_out(const McaRoutine *routine, uint64_t address, const McaLoopFacts *loop);
// Of the instruction at `address`, as far as the records tell.
McaLocation mca_routine_location(const McaRoutine *routine, uint64_t address);

#endif
