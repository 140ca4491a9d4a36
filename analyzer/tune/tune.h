// Asks the compiler what would help: compiles a source again under other flags, and ranks the
// results by the whole-loop figure. Nothing is run.
//
// A *subject* is a loop or a function of the build with the user's own flags. A *trial* is one
// more build, with some *knobs* (knobs.h) turned. trial.c finds each subject in it, search.c
// chooses the next trials from those so far, ranking.c turns them into options, and edits.c
// checks which options also work on one function or loop.
#ifndef MCA_TUNE_TUNE_H
#define MCA_TUNE_TUNE_H

#include <stdio.h>

#include "report/report.h"
#include "tune/knobs.h"

enum { MCA_MOST_COMPILES = 30 }; // for one file

typedef struct McaTuneOptions {
  McaLoadOptions load; // with the core, the threads and the progress of compiles
  uint64_t trips;      // these two as in McaEstimateOptions
  McaDataLevel data;
  const McaReport *run; // on the program of a profile; or NULL
  const McaRegionList
      *program; // that one, or another that is linked from the user's build; or NULL
} McaTuneOptions;

// A line to put before a loop.
typedef struct McaPragma {
  McaLocation location;
  const char *text;
  bool asserts_independence; // of the loop's iterations, which the user must check
} McaPragma;

typedef struct McaOption {
  McaKnobSet knobs;
  const char *flags;           // that go after the user's own
  const char *attribute;       // that was found to gain as much on the function alone; or NULL
  MCA_LIST(McaPragma) pragmas; // that were found to gain as much together
  double cycles, speedup;
  double least_speedup, most_speedup; // by what the code leaves open
  double run_speedup; // of the whole profiled run, through this subject alone; else NAN
  // Of the run, in loops that a total takes as unchanged for want of a figure.
  double unjudged_share;
  unsigned effects; // McaEffect
} McaOption;

static inline bool mca_keeps_results(const McaOption *option) {
  return !(option->effects & MCA_EFFECTS_ON_RESULTS);
}

// Of a function's machine code.
typedef struct McaCodeTraits {
  bool fuses;           // it has floating-point multiply-adds
  uint64_t fingerprint; // the same for the same instructions; 0 if unknown
} McaCodeTraits;

// How GCC has built a loop: an iteration is `copies` times a vector of `lanes` elements.
typedef struct McaLoopShape {
  unsigned lanes, copies; // the second is 0 if unknown
} McaLoopShape;

// What one build says of a loop, or of a call of a function.
typedef struct McaTuneFigure {
  const McaRegion *region;
  bool is_function;
  const char *key, *place; // its name in any build; and the same for all its inlined copies
  const char *obstacle;    // why it cannot be compared; else NULL
  double cycles;           // for an element, or a call
  double least, most;      // the ends of its range, as multiples of that
  double elements;         // in a run; NAN if unknown, and 1 for a function
  double exposure;         // the fraction more that it takes at the linker's worst placement
  McaCodeTraits code;
  McaLoopShape shape;
  // The loop or function around it, which comes earlier in a list, and its part of that one's time.
  const struct McaTuneFigure *outer;
  double part;
} McaTuneFigure;

// How a profile's figure differs from the one that the code alone gives. The same is taken to hold
// for the other builds, which have the same data.
typedef struct McaCorrection {
  bool is_known;
  double leaning; // how far towards the end of the range: from -1 for its least to 1 for its most
  double factor;  // what is left of a figure that was too high even so
  double extra;   // the cycles that are missing from one that was too low
} McaCorrection;

typedef struct McaSubject {
  const McaTuneFigure *figure;
  const struct McaSubject *outer;
  bool is_wanted; // the others only bound the gains of what is inside them
  bool is_total;  // it stands for all the hot loops together, and its figure's cycles are 1
  double share;   // of the profiled run; else NAN
  McaCorrection correction;
  MCA_LIST(McaOption) options; // the fastest first
  bool alignment_secures;      // -falign-loops=64 alone rules out the linker's worst placement
  const char
      *unjudged; // the fewest flags under which it has code, but no figure to compare; or NULL
} McaSubject;

// Whether it is one of the loops that the total is made of: none of those holds another.
bool mca_is_in_total(const McaSubject *subject);

typedef struct McaTuning {
  const char *file;
  const McaCore *core; // NULL if there is nothing to tune
  MCA_LIST(McaSubject) subjects;
  unsigned compiles;
  McaFindingList findings;
} McaTuning;

// Fails only if the source cannot be compiled and analyzed with the user's own flags.
bool mca_tune(const char *path, const McaTuneOptions *options, McaArena *arena, McaTuning *tuning,
              McaError *error);

// Whether a loop of McaTuneOptions.run is worth tuning.
bool mca_is_hot(const McaLoopReport *loop);

// `verbose` shows every loop and option.
void mca_write_tuning(FILE *out, const McaTuning *tuning, bool verbose, McaArena *arena);
void mca_write_tunings_json(FILE *out, const McaTuning *tunings, size_t count, McaArena *arena);

#endif
