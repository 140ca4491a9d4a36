// What a function does when it runs, as far as its code and the facts about it show.
//
// Trip counts, the share of a vector loop's work that falls to its epilogues, the branch that is
// taken every fourth time, the size of a callee's arrays: the machine code computes all of these
// from constants. So the survey runs the integer instructions, on values that may be unknown. It
// goes down both ways of a branch that it cannot decide, and joins them where they meet.
//
// It never runs a loop to its end. One trip on symbols shows which registers are counters, and the
// exit test then gives the count. After that it looks at as few trips as tell the story: one for a
// uniform loop, a few more for a triangle or a first column. Its time does not depend on any count.
//
// The result is a tree. A run of a loop has samples, a sample has passes through the loop's level,
// and a pass visits blocks, calls and the runs of inner loops. Nothing in it depends on timings.
#ifndef MCA_ESTIMATE_SURVEY_SURVEY_H
#define MCA_ESTIMATE_SURVEY_SURVEY_H

#include "analysis/analysis.h"
#include "estimate/library.h"
#include "estimate/routine.h"

enum {
  MCA_MAX_LOOP_DEPTH = 200,
  MCA_MAX_CALL_DEPTH = 32,
  MCA_MAX_STRIDES = 12, // the loops around an access, callers' included, that its address follows
  MCA_ASSUMED_ELEMENTS = 100,
  MCA_ASSUMED_BYTES = 64, // of a string, or of a copy whose size nothing shows
};

// A way that is less likely than this is not followed.
#define MCA_NEGLIGIBLE 1e-7

typedef enum McaCountOrigin {
  MCA_COUNT_KNOWN,   // from the code, or from GCC
  MCA_COUNT_GIVEN,   // by the user
  MCA_COUNT_ASSUMED, // it goes up to a bound that is unknown
  MCA_COUNT_GUESSED, // from the probabilities of its exits
} McaCountOrigin;

// The memory that an access reaches: base + offset + strides[d] for each trip of the loop at depth
// d + 1.
typedef struct McaTouch {
  uint32_t member;
  uint64_t instruction;
  uint32_t base;  // accesses with the same number share it; 0 is address zero
  uint32_t array; // the pointer in the base, which rows of unknown length share; or 0
  int64_t offset, strides[MCA_MAX_STRIDES];
  uint32_t unknown_strides; // the depths, as bits, in which it steps by an unknown amount
  uint64_t size;
  bool size_is_assumed; // of a buffer that the library works on
  bool loads, stores, bypasses_caches;
  bool has_loose_rows; // that a table points to: the distance between them is made up
  bool is_indirect;    // the address comes from data, and says nothing
  bool is_chased;      // and that data from the same load in the trip before
  bool is_hashed;      // or it is cut down to its table by a mask or a remainder
  double table_bytes;  // that an index from data can reach; 0 if nothing bounds it
} McaTouch;

// Between loose rows, for each byte between their pointers. They then start on a line, and fall on
// the sets of a cache in turn.
enum { MCA_ROW_SPACING = (1 << 20) + 40 };

// Whether its stride in the loop at `depth` is the made-up one.
static inline bool mca_changes_rows(const McaTouch *touch, unsigned depth) {
  int64_t stride = touch->strides[depth - 1];
  return touch->has_loose_rows && (stride >= MCA_ROW_SPACING || stride <= -MCA_ROW_SPACING);
}

typedef struct McaCall {
  const McaInstruction *instruction;
  McaRun *run;                       // of the callee, if its code was followed
  const McaLibraryFunction *library; // or else this; with neither, its cost is unknown
  double bytes;                      // that the library works on
  bool bytes_are_assumed;
  double bytes_per_unit; // where they are a multiple of something unknown; else 0
} McaCall;

typedef enum McaControl {
  MCA_CONTROL_DECIDED, // the values say which way
  MCA_CONTROL_STEADY,  // they do not, but it follows a pattern or goes the same way in each trip
  MCA_CONTROL_DATA,    // it depends on what the trip has loaded
} McaControl;

typedef struct McaVisit {
  double weight; // how often the member runs in one pass; 0 if it does not
  McaRun *run;   // of an inner loop
  MCA_LIST(McaCall) calls;
  // Of its last instruction.
  McaControl control;
  bool tests_floats;
  uint8_t loads, operations; // that its condition waits for
} McaVisit;

// How registers relate at one place, in the engine's terms.
typedef struct McaEntryFacts {
  const McaEntryFact *items;
  size_t count;
} McaEntryFacts;

// Loads of what the trip before has stored, where the code of a trip does not show it.
typedef MCA_LIST(McaKnownOverlap) McaHandovers;

// One trip, given that it goes round.
typedef struct McaPass {
  McaLevel *level;
  McaVisit *visits; // by member
  double *shares;   // by way; those of a member add up to 1, and an exit has none
  MCA_LIST(McaTouch) touches;
  McaHandovers handovers;
  McaEntryFacts at_header, at_top;
  bool has_unknown_counts; // of the loops right inside it
} McaPass;

typedef struct McaSamplePrice McaSamplePrice;

// Stands for `count` trips from number `first` on, which repeat its passes in turn.
typedef struct McaSample {
  double first, count;
  McaPass *passes;
  size_t pass_count;
  bool is_erratic; // its branches follow no period that a predictor could learn
  McaSamplePrice *price;
} McaSample;

typedef struct McaRunPrice McaRunPrice;

// A loop from its entry to its exit, or one call of a function.
struct McaRun {
  McaLevel *level;
  unsigned depth; // how many loops are running, itself included
  // It goes round `rounds` times, and does the share `last` of a trip on its way in and out.
  double rounds, last;
  // More than 1 where cycles inside it are further ways round the same loop of the source.
  double trips_per_round;
  McaCountOrigin origin;
  bool count_varies; // from one run to the next
  bool exits_on_data;
  MCA_LIST(McaSample) samples;
  McaRunPrice *price;
};

static inline double mca_sample_share(const McaRun *run, const McaSample *sample) {
  const McaSample *last = &run->samples.items[run->samples.count - 1];
  return sample->count / (last->first + last->count);
}

static inline const McaSample *mca_typical_sample(const McaRun *run) {
  const McaSample *typical = run->samples.items;
  for (size_t i = 1; i < run->samples.count; i++)
    typical = run->samples.items[i].count > typical->count ? &run->samples.items[i] : typical;
  return typical;
}

static inline bool mca_run_continues_parent(const McaRun *run) {
  return run->level->loop &&
         mca_loop_continues_parent(run->level->routine->graph, run->level->loop);
}

// The trips that do the body's work.
static inline double mca_run_trips(const McaRun *run) { return run->rounds + (run->last >= 0.5); }

typedef struct McaSurveyOptions {
  uint64_t trips;          // as trips(), for each loop that has no count; or 0
  bool follows_every_call; // not only those in loops
  // Instructions that it may run in full detail, and some more for each byte of its function. After
  // as many again it enters no further callee.
  int64_t base_work;
} McaSurveyOptions;

// `routine` must be within MCA_MAX_LOOP_DEPTH.
McaRun *mca_survey(McaRoutine *routine, McaSurveyOptions options);
// For a loop that the function's survey does not reach. It starts knowing nothing.
McaRun *mca_survey_loop(McaRoutine *routine, uint32_t loop, McaSurveyOptions options);

// Of one trip on the routines' core; 0 if unknown.
uint32_t mca_level_elements(const McaLevel *level);

#endif
