// The gate compares a build's loops with a baseline and with their budgets. The plugin and `mca
// check` both call it, so they agree.
//
// A baseline holds code and not figures. Both sides are then scored by one model, and a new release
// of that fails no build. A check has these steps:
//
//   entry.h      makes an entry of each source loop, with a snapshot (snapshot.h) of its function
//   match.h      finds the baseline's entry for each
//   score.h      asks the estimate for both figures
//   judge.h      gives each pair an outcome, by change.h, together.h and budget.h
//   judge_run.h  replaces those outcomes, where both sides have a profile
//
// People switch off a gate that cries wolf, and are misled by one that passes what it has not seen.
// So a loop fails only if it is slower whatever the data, and is fine only if it was compared. All
// that lies between is uncertain or unchecked, and is counted apart.
#ifndef MCA_GATE_GATE_H
#define MCA_GATE_GATE_H

#include "input/options.h"
#include "report/report.h"

#define MCA_DEFAULT_THRESHOLD 10.0

typedef struct McaBaseline McaBaseline;
typedef struct McaEntry McaEntry;

// Reads a baseline file, or takes the marked loops of an older build's object, archive or
// executable; with the glob `function`, which may be NULL, its unmarked loops too. NULL on failure.
const McaBaseline *mca_baseline_load(const char *path, const char *function, McaArena *arena,
                                     McaError *error);

// Fails with the likely causes of finding no marked loops in the files.
bool mca_fail_without_marks(const char *const *files, size_t count, McaError *error);

// A percentage from 0 up, with or without its sign.
bool mca_parse_threshold(const char *text, double *percent, McaError *error);

// In the order in which they are listed.
typedef enum McaOutcome {
  MCA_OUTCOME_REGRESSION,
  MCA_OUTCOME_OVER_BUDGET,
  MCA_OUTCOME_LOST_FIGURE, // it has a baseline or a budget, and no figure to hold against that
  MCA_OUTCOME_UNCERTAIN,   // it depends on the data
  MCA_OUTCOME_IMPROVEMENT,
  MCA_OUTCOME_NEW,
  MCA_OUTCOME_REMOVED,
  MCA_OUTCOME_UNCHECKED, // nothing could be compared
  MCA_OUTCOME_IGNORED,
  MCA_OUTCOME_UNCHANGED, // within its threshold and its budget
  MCA_OUTCOME_COUNT,
} McaOutcome;

typedef struct McaOutcomeWords {
  const char *name;    // in JSON
  const char *rule;    // of its findings
  const char *counted; // after a number in the summary
  const char *heading; // in Markdown
} McaOutcomeWords;

extern const McaOutcomeWords mca_outcome_words[MCA_OUTCOME_COUNT];

// One loop on one core.
typedef struct McaComparison {
  McaOutcome outcome;
  bool fails;
  const McaEntry *earlier, *later; // NULL on the side that lacks it
  // `loop.region` is one of the caller's; for a removed loop it is made from the baseline.
  // `loop.core` is NULL where there is no code. The figures are for the best placement. The
  // findings are each warning followed by the notes that explain it; a quiet caller shows those of
  // failing outcomes alone.
  McaLoopReport loop;
  bool per_iteration;           // the elements are unknown, so the figures below count iterations
  double before, after;         // cycles for one present element; NAN if there are none
  double threshold;             // in percent
  double run_before, run_after; // its cycles in two profiled runs; NAN without those

  // The rest is the gate's own.
  bool has_company;            // the figures take in loops that only one side has
  const McaEntry *new_company; // the first such loop of the present build; or NULL
  // What holds whatever the baseline says, and so outlasts a verdict that is taken back.
  McaOutcome budget_outcome;
  McaFindingList own_findings;
} McaComparison;

// In percent; NAN without both figures.
static inline double mca_change_of(const McaComparison *comparison) {
  return 100 * (comparison->after / comparison->before - 1);
}

typedef struct McaVerdict {
  MCA_LIST(McaComparison) comparisons; // by outcome, then in the order of the regions
  size_t counts[MCA_OUTCOME_COUNT];
  McaFindingList findings;      // about no loop in particular
  double run_before, run_after; // the cycles of two profiled runs; NAN without those
  bool is_run_slower, failed;
} McaVerdict;

typedef struct McaGateOptions {
  const McaBaseline *baseline; // NULL: budgets alone
  double threshold;            // in percent; a loop's own comes first
  const char *const *cores;    // override those of both sides
  size_t core_count;
  McaSeverity severity; // of a failure: MCA_WARNING or MCA_ERROR
  // In the compiler, the main source file: the baseline's other loops are then not missed. NULL
  // when the regions are the whole program's.
  const char *unit;
  McaOpenedList programs;     // that were given, with marks or without
  const char *function;       // the glob that the regions were chosen by; or NULL
  const char *const *ignored; // globs for loops that cannot fail, besides the baseline's
  size_t ignored_count;
  bool omits_figures;        // nobody reads those of unmarked loops whose code is unchanged
  bool is_strict;            // what is uncertain or unchecked fails
  const McaProfile *profile; // that the regions were loaded with; or NULL
  unsigned threads;
} McaGateOptions;

// Fails for a bad core, or a baseline whose code is damaged.
bool mca_gate_check(const McaRegionList *regions, const McaGateOptions *options, McaArena *arena,
                    McaVerdict *verdict, McaError *error);

#endif
