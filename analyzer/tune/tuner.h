// What the parts of the tuner share.
#ifndef MCA_TUNE_TUNER_H
#define MCA_TUNE_TUNER_H

#include "elf/input.h"
#include "tune/figures.h"
#include "tune/linked.h"

// One subject in one trial.
typedef struct McaTrialScore {
  double ratio;     // of its cycles to those with the user's flags; NAN if they cannot be compared
  double exposure;  // as in McaTuneFigure
  unsigned effects; // McaEffect
  bool is_unjudged; // it is there, but its figure cannot be compared
  uint64_t fingerprint; // as in McaCodeTraits
  McaLoopShape shape;
  double least_ratio, most_ratio; // if the data turns out best, and worst; or 0
  double unjudged_share;          // as in McaOption
} McaTrialScore;

typedef struct McaTuneTrial {
  McaKnobSet knobs;
  const McaInput *edited; // what to compile in place of the source; or NULL
  const char *failure;    // then there are no scores
  McaTrialScore *scores;  // by subject
} McaTuneTrial;

typedef struct McaTuner {
  McaTuneOptions options;
  McaInput source;
  McaPanel panel;
  McaTuning *tuning;
  McaNumbering *places;  // of the subjects that are wanted
  McaNumbering *counted; // the keys and places of the loops that the profile has counted
  MCA_LIST(McaProfiledLoop) profiled; // by those numbers
  MCA_LIST(McaTuneTrial) trials;      // the first has no knobs
  McaArena *arena;
} McaTuner;

// Compiles with `flags`, which are separated by blanks, after the user's. `edited` may be NULL.
bool mca_compile_variant(const McaTuner *tuner, const char *flags, const McaInput *edited,
                         McaArena *arena, McaInput *object, McaError *error);
bool mca_load_variant(const McaTuner *tuner, McaInput object, McaArena *arena,
                      McaRegionList *regions, McaError *error);
void mca_give_profiled_facts(const McaTuner *tuner, McaRegionList *regions, McaArena *arena);
bool mca_report_variant(const McaTuner *tuner, const McaRegionList *regions, McaArena *arena,
                        McaReport *report, McaError *error);
// Loads it, and reports on the functions that have a wanted subject.
bool mca_variant_figures(const McaTuner *tuner, McaInput object, McaArena *arena,
                         McaTuneFigures *figures, McaError *error);
// Moves its figures from the best place of each loop to a middle one of those that the linker may
// choose; or for the present build, to the place that it has in the user's program.
bool mca_place_figures(const McaTuner *tuner, McaInput object, bool is_present,
                       McaTuneFigures *figures, McaArena *arena, McaError *error);

// Side by side. A trial that fails says so itself; only a lack of memory is an error.
bool mca_run_trials(McaTuner *tuner, McaTuneTrial *trials, size_t count, McaError *error);

// Adds to the trials until `compiles` have been made in all, or nothing is left to try.
bool mca_search(McaTuner *tuner, unsigned compiles, McaError *error);

// The trial that is best for a subject, among those without any of the `shunned` effects.
const McaTuneTrial *mca_best_trial(const McaTuner *tuner, size_t subject, unsigned shunned);
void mca_rank_options(McaTuner *tuner);

// Finds out which options also work as an attribute or a pragma.
enum { MCA_EDITED_COMPILES = 3 };
bool mca_check_edits(McaTuner *tuner, McaError *error);

#endif
