// What the runs of a survey cost on a core.
//
// The core model times one sequence of instructions that repeats. So each sample becomes a trace:
// a few trips that take the branches in their proportions, with the callees and the first trips of
// inner loops spliced in. Chains that cross paths or calls are then in the figure, and so is the
// overlap of one short run with the next. A trace is kept short, so it has too much of some
// members and too little of others; each difference is made up for at that member's own price.
// Mispredictions and the wait for data are added to that.
#ifndef MCA_ESTIMATE_PRICE_PRICE_H
#define MCA_ESTIMATE_PRICE_PRICE_H

#include "analysis/analysis.h"
#include "estimate/cost.h"
#include "estimate/survey/survey.h"

// A member's instructions in a trace, or some of them.
typedef struct McaPiece {
  McaBytes bytes;
  uint32_t instructions;
} McaPiece;

// How closely a trace is timed.
typedef enum McaCare {
  MCA_CARE_SUMS,      // its blocks' own prices are added up
  MCA_CARE_BOUNDS,    // it is lowered, and takes as long as its largest bound
  MCA_CARE_SIMULATED, // which adds the few percent that contention costs
} McaCare;

typedef struct McaTripTrace {
  MCA_LIST(McaPiece) pieces;
  MCA_LIST(size_t) trip_ends; // in pieces
  size_t instructions;
  bool is_cut;    // it has only the first trips of some inner loop
  double spliced; // the cycles that its inner loops and callees took alone
  double hidden;  // the cycles of library functions that its chains have hidden
  size_t top;     // the piece that it is analyzed from
  McaEntryFacts facts;
  McaHandovers handovers;
} McaTripTrace;

// What the core model says of one pass through a trace.
typedef struct McaTraceTime {
  double cycles;
  double throughput; // the largest bound that is not a chain
  double flow;       // the largest that is not L1's either: the front end, the width, a port
  double slots;
  double with_calls;  // the longest chain, when it goes through the library's functions too
  double overlapping; // if each load that may read an earlier store does
  uint64_t overlapping_load;
} McaTraceTime;

// The lines that one trip asks of the caches, by the level that has them.
typedef struct McaDemand {
  double streamed[MCA_MAX_LEVELS];  // which a prefetcher foresees
  double scattered[MCA_MAX_LEVELS]; // which none does
  double chased[MCA_MAX_LEVELS];    // each of which has the address of the next
  double written[MCA_MAX_LEVELS];   // of all those, the ones that go back changed
  double tlb_misses[2];             // of the first level alone, and of both
  double conflict_cycles;           // that misses wait for each other in the same sets of L1
} McaDemand;

struct McaSamplePrice {
  McaDemand demand;
  McaDemand if_far; // the same if all data of unknown size came from memory
  // What is not in `demand`: the lines of hash tables, if each load goes anywhere in its table.
  double hashed[MCA_MAX_LEVELS];
  const McaTouch *largest_table;
  double loads;
  McaAliasing aliasing;
  McaCost cost;    // of one trip
  double *savings; // by member: what a run of an inner loop gains by overlap with its neighbours
};

struct McaRunPrice {
  bool is_priced;
  bool is_rough; // its own blocks were added up, and not simulated
  McaCost round, whole;
  McaOmissionList omissions;
  const char *failure;       // why the core model could not time it; else NULL
  const McaTripTrace *trace; // of a typical sample
  McaTraceTime time;
  double footprint;      // the bytes that one run covers
  bool has_unknown_size; // some count in it is
};

typedef struct McaPricer {
  McaRoutines *routines;
  const McaRoutine *studied; // the others are its callees
  const McaCore *core;
  McaCaches caches;
  McaDecoders *decoders;
  McaArena *arena;
  McaDataLevel data; // for loops that say nothing themselves
  bool anywhere;     // as in McaAnalysisOptions
  McaNumbering *timed_codes;
  MCA_LIST(McaTraceTime) times;
} McaPricer;

// Sets the price of `run` and of all in it. Unless `is_wanted`, a function's own level is timed
// only where that bears on its loops.
void mca_price(McaPricer *pricer, McaRun *run, bool is_wanted);
double mca_library_cycles(const McaCall *call);

// Analyzes a machine loop's path, and remembers the result for a trace of the same code.
bool mca_analyze_path(McaPricer *pricer, const McaCode *code, McaArena *arena,
                      McaAnalysis *analysis, McaError *error);

// The rest is for the files of this folder.

// Most of a block's latency overlaps with other work, unless it lies on the loop's chain.
#define MCA_SHARE_OF_LATENCY 0.25

// Passes with the shares and weights to go by, which for the ends of the range are not their own.
typedef struct McaRoute {
  const McaPass *pass;
  const double *shares;  // by way
  const double *weights; // by member
  // Filled in by mca_draw_trace, by member: how often it is in the trace, and the cycles that the
  // core model has given the code that is spliced in for it.
  double *drawn, *spliced;
} McaRoute;

// Each of `routes` is gone through `repeats` times, in turn.
McaTripTrace *mca_draw_trace(McaPricer *pricer, McaRoute *routes, size_t count, unsigned repeats,
                             McaArena *arena);
bool mca_time_trace(McaPricer *pricer, const McaTripTrace *trace, bool is_innermost, McaCare care,
                    McaTraceTime *time, McaError *error);
// The cheapest or the dearest way through the pass that the values leave open.
McaRoute mca_extreme_route(const McaPass *pass, bool is_dearest, McaArena *arena);
// NULL if there is no choice to make.
const McaMember *mca_weightiest_choice(const McaPass *pass);
uint64_t mca_member_end(const McaLevel *level, const McaMember *member);

// Adds those of the branches in one trip of `sample`.
void mca_add_mispredictions(const McaPricer *pricer, const McaSample *sample, McaCost *cost);
double mca_exit_cycles(const McaPricer *pricer, const McaRun *run);

// Sets the demands of all samples in `run`, which is taken to be repeated on the same data.
void mca_find_reuse(McaPricer *pricer, McaRun *run);
// Adds what the sample's own accesses wait for beyond the time that `cost` has so far.
void mca_add_memory(const McaPricer *pricer, const McaSample *sample, McaCost *cost);
// The same for accesses that straddle lines, and for 4 KiB aliasing. It comes first.
void mca_add_alignment(const McaPricer *pricer, const McaRun *run, const McaSample *sample,
                       McaCost *cost);

#endif
