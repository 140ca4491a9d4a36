// What machine code does not show, and the compiler knows: how likely each branch is, how often a
// loop runs, and which loop of the source each piece of code came from. Facts only annotate the
// flow graph; blocks and loops are always found from the bytes. doc/records.md has their format.
#ifndef MCA_FLOW_FACTS_H
#define MCA_FLOW_FACTS_H

#include "analysis/advice/storage.h"
#include "analysis/code.h"
#include "base/text.h"
#include "flow/vocabulary.h"

// From elf/functions.h, which the plugin's C++ cannot read.
typedef struct McaFunction McaFunction;
typedef struct McaProgram McaProgram;
typedef struct McaProfile McaProfile;

// `file` is NULL and the numbers are 0 where unknown.
typedef struct McaLocation {
  const char *file;
  uint32_t line, column;
} McaLocation;

static inline bool mca_is_same_place(McaLocation one, McaLocation other) {
  return one.line == other.line && one.column == other.column &&
         strcmp(mca_or_empty(one.file), mca_or_empty(other.file)) == 0;
}

// An edit of the source: `text` goes before what stands at `location`.
typedef struct McaInsertion {
  McaLocation location;
  const char *text;
} McaInsertion;

// What an instruction loads, stores or divides by. A string is NULL if unknown.
typedef struct McaSourceOperand {
  const char *name; // as in the source
  McaStorage storage;
  const char *pointer;      // the parameter, for MCA_STORAGE_PARAMETER
  McaInsertion restricting; // makes that `restrict`; it has no text unless the edit is certain
} McaSourceOperand;

// The source of the instructions from `address` to the next entry's.
typedef struct McaSourceLine {
  uint64_t address;
  McaLocation location;
  const char *variable;            // that the instruction at `address` computes, or NULL
  uint32_t instance;               // of the innermost source loop around them; 0 for none
  const McaSourceOperand *operand; // of the instruction at `address`, or NULL
} McaSourceLine;

// One machine loop, or the straight code that is left of a source loop.
typedef struct McaLoopFacts {
  McaRole role;
  // An instance is a source loop at one place where it was inlined; `outer_instance` is the one
  // around it. They are numbered within a translation unit, from 1.
  uint32_t instance, outer_instance;
  // GCC may share a loop's statements out among several loops, each of which goes over all the
  // elements. Those are its parts, from 0.
  uint32_t part;
  uint32_t work;        // elements in one trip of the source loop: 1, unless elements() says
  uint32_t elements;    // per iteration; 0 if unknown
  bool elements_scale;  // they are for 128-bit vectors, and grow with the core's SVE length
  uint64_t trips;       // elements per run; 0 if unknown
  bool trips_are_given; // by the user, where GCC has no count
  McaDataLevel data;
  McaLocation location;
} McaLoopFacts;

// One target of a jump through a table or a pointer.
typedef struct McaJumpFacts {
  uint64_t target;
  double share;
} McaJumpFacts;

// One of the compiler's blocks. Its ends need not be those of a block of the flow graph.
typedef struct McaBlockFacts {
  uint64_t address;
  uint32_t size;
  const McaLoopFacts *loop; // the innermost around it, or NULL
  double frequency;         // runs for each call of the function
  double taken;             // how often the branch at its end is; negative if unknown
  const McaJumpFacts *jumps;
  size_t jump_count;
} McaBlockFacts;

typedef struct McaFunctionFacts {
  uint64_t address;            // of its entry
  const McaBlockFacts *blocks; // by address
  size_t block_count;
  const McaSourceLine *lines; // by address
  size_t line_count;
  const McaLoopFacts *loops; // by instance
  size_t loop_count;
  bool is_selected; // by the attribute, or by the plugin's `function=`
} McaFunctionFacts;

// One binary's part of a profile. `profile` is NULL where there is none.
typedef struct McaBinaryRun {
  const McaProfile *profile;
  uint32_t binary;
} McaBinaryRun;

// An object or a program, with all that is known of it.
typedef struct McaBinary {
  const McaProgram *program;
  MCA_LIST(McaFunctionFacts) functions; // by address
  const McaLatencyOverride *latencies;  // by address
  size_t latency_count;
  McaBinaryRun run;
} McaBinary;

// These give NULL where nothing is known. `facts` may be NULL too.
const McaFunctionFacts *mca_function_facts(const McaBinary *binary, const McaFunction *function);
const McaBlockFacts *mca_block_facts(const McaFunctionFacts *facts, uint64_t address);
const McaLoopFacts *mca_instance_facts(const McaFunctionFacts *facts, uint32_t instance);
const McaSourceLine *mca_line_at(const McaSourceLine *lines, size_t count, uint64_t address);

// Whether `instance` is `outer`, or lies inside it.
bool mca_instance_is_within(const McaFunctionFacts *facts, uint32_t instance, uint32_t outer);

// By address, for qsort.
int mca_compare_lines(const void *left, const void *right);

#endif
