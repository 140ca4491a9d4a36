// Holds a loop against its budget, which needs no baseline.
//
// A guess must not fail a build. So a loop is over its budget only if the least figure that its
// code allows is, or the figure of a profiled run. A budget that holds only on some data is
// uncertain, and one that is met by a lower bound is unchecked.
#ifndef MCA_GATE_BUDGET_H
#define MCA_GATE_BUDGET_H

#include "gate/run.h"
#include "gate/score.h"

typedef struct McaBudgetVerdict {
  McaOutcome outcome;
  const char *text; // NULL for MCA_OUTCOME_UNCHANGED
  double excess;    // as a fraction of the budget
} McaBudgetVerdict;

// `run` may be NULL. `on_core` goes into the text, as in " on SKX".
McaBudgetVerdict mca_weigh_budget(McaScorer *scorer, const McaPricedRun *run, const McaScore *score,
                                  const char *on_core, McaArena *arena);

#endif
