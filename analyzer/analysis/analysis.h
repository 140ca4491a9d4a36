// How many cycles one path round a loop takes, and why. The path repeats for ever, with its data in
// L1 and its branches predicted; estimate/ adds all that a real run has besides.
//
// The instructions are lowered once, to uops and the edges between them (graph.h). Six bounds are
// then worked out exactly, and the largest names the cause. No bound can tell what happens where
// they meet, as when the renamer sends a uop of the longest chain to a busy port. So the simulator
// runs the same uops, and gives the figure. Since both start from one lowering, the figure is never
// below the bound that explains it.
//
// Nothing here knows of ELF, sources or an ISA's encodings. To ask what a changed loop would cost,
// as advice/ does, change a copy of the listing and analyze that.
#ifndef MCA_ANALYSIS_ANALYSIS_H
#define MCA_ANALYSIS_ANALYSIS_H

#include "analysis/block.h"

typedef enum McaBottleneck {
  MCA_BOUND_FRONTEND,
  MCA_BOUND_ISSUE,
  MCA_BOUND_PORTS,
  MCA_BOUND_DIVIDER,
  MCA_BOUND_DEPENDENCY, // through registers or memory
  MCA_BOUND_MEMORY,     // the L1 cache's own rate: stores to commit, accesses that split lines
  MCA_BOUND_COUNT,
} McaBottleneck;

// As JSON spells it.
const char *mca_bottleneck_name(McaBottleneck bottleneck);

typedef struct McaBound {
  double cycles;                // the loop cannot be faster; 0 where nothing is needed
  const uint32_t *instructions; // those responsible, in order
  size_t instruction_count;
} McaBound;

typedef enum McaFrontEndCause {
  MCA_FRONT_TAKEN_BRANCHES,
  MCA_FRONT_FETCH,
  MCA_FRONT_LOOP_BUFFER,
  MCA_FRONT_UOP_CACHE,
  MCA_FRONT_LINE_CROSSING, // the uop cache serves one line of code a cycle
  MCA_FRONT_JCC_ERRATUM,
  MCA_FRONT_PREDECODE,
  MCA_FRONT_LENGTH_PREFIX,
  MCA_FRONT_DECODERS,
  MCA_FRONT_MICROCODE,
} McaFrontEndCause;

typedef enum McaCaveatKind {
  MCA_CAVEAT_CALL,          // the figure is a lower bound
  MCA_CAVEAT_UNTIMED,       // likewise
  MCA_CAVEAT_VARIABLE_COST, // likewise: a lock, a fence or a repeated string instruction
  MCA_CAVEAT_UNSUPPORTED,   // the core lacks the instruction, so there is no figure
} McaCaveatKind;

typedef struct McaCaveat {
  McaCaveatKind kind;
  uint32_t instruction;
} McaCaveat;

// Why a load may read what a store wrote, although the code does not show that it does. In each
// case the stored value is computed from that load, so that they would form a chain.
typedef enum McaOverlapKind {
  MCA_OVERLAP_UPDATE,   // both use an address that comes from data, as a histogram's bin
  MCA_OVERLAP_DISTANCE, // they go through one array, a distance apart that only a run shows
  MCA_OVERLAP_POINTERS, // they follow two pointers, of which nothing is known
} McaOverlapKind;

typedef struct McaOverlap {
  uint32_t store, load; // instructions
  uint32_t distance;    // in iterations, at worst
  McaOverlapKind kind;
} McaOverlap;

// The load at one address reads what the store at another wrote `distance` trips before. Where the
// listing holds several trips, this counts them singly.
typedef struct McaKnownOverlap {
  uint64_t store, load;
  uint32_t distance;
} McaKnownOverlap;

typedef struct McaAnalysis {
  McaBlock block;
  bool has_figure; // without one, only the listing, the flops and the caveats are set
  bool lower_bound;
  MCA_LIST(McaCaveat) caveats;

  // Per iteration: at the code's address, or at the best and worst that its alignment allows.
  double cycles, worst_cycles;
  unsigned offset; // where in a line the code starts for `cycles` and the bounds
  // With McaAnalysisOptions.anywhere: the best over every address, and where in a line that starts.
  double cycles_anywhere;
  unsigned best_offset;

  McaBottleneck bottleneck; // the largest bound; conflicts between them can make `cycles` larger
  McaBound bounds[MCA_BOUND_COUNT];
  McaFrontEndCause front_end_cause;
  McaPorts saturated_ports;
  const McaDependency *chain; // the longest recurrence, each link's consumer the next's producer
  size_t chain_length;
  unsigned flops;
  const McaOverlap *overlaps; // the possible ones, whether or not the figure assumes them
  size_t overlap_count;
} McaAnalysis;

typedef struct McaAnalysisOptions {
  bool anywhere;
  // Stops after the bounds of the back end, the largest of which is then the figure.
  bool bounds_only;
  // Takes the largest bound for the figure, without the few percent that contention adds to it.
  bool skips_simulation;
  bool skips_worst_place; // `worst_cycles` is then `cycles`
  // Takes each possible overlap to happen, but for the kinds whose bit is in `ignored_overlaps`.
  bool possible_overlaps;
  unsigned ignored_overlaps;
  const McaKnownOverlap *known_overlaps; // as from a profile; those outside the code are left out
  size_t known_overlap_count;
} McaAnalysisOptions;

// Fails on bytes that are no instruction, on no code and past MCA_MAX_LOOP_INSTRUCTIONS. `core` may
// be NULL when the listing only serves to choose one.
bool mca_decode_code(const McaCode *code, const McaCore *core, McaDecoders *decoders,
                     McaArena *arena, McaListing *listing, McaError *error);
// Finds the calls whose callees are part of the listing. mca_decode_code does this itself.
void mca_enter_callees(McaListing *listing, McaArena *arena);
// Fails for a core of another ISA or one without timings, and past the limits on slots and cycles.
bool mca_analyze(const McaListing *listing, const McaCore *core, McaAnalysisOptions options,
                 McaArena *arena, McaAnalysis *analysis, McaError *error);

// Both steps for one run of bytes. Fails unless there is a figure.
bool mca_analyze_bytes(McaBytes bytes, McaShape shape, const McaCore *core, McaDecoders *decoders,
                       McaArena *arena, McaAnalysis *analysis, McaError *error);

// What keeps the analysis from having a figure; NULL if it has one.
const McaInstruction *mca_first_unsupported(const McaAnalysis *analysis);

#endif
