// The outcome and the findings for one loop on one core.
//
// Other files weigh the evidence: change.h the two versions of the loop, together.h the loops that
// have come or gone beside it, and budget.h its budget. This one decides which of them applies, and
// words the result. A loop may get several conclusions, of which the gravest is its outcome. Those
// against the baseline can be taken back when there is better evidence, such as a profile; those
// about its budget stand.
#ifndef MCA_GATE_JUDGE_H
#define MCA_GATE_JUDGE_H

#include "gate/gate.h"
#include "gate/together.h"

typedef struct McaJudge {
  const McaGateOptions *options;
  McaScorer *scorer;
  McaArena *arena;
  McaEntryPointers removed, added; // the loops that only one side has
  const McaVerdict *verdict;       // with the comparisons so far
  const McaPricedRun *run;         // of the present build, if it has a profile
} McaJudge;

// `before` is NULL for a loop that the baseline lacks. Sets `*is_outdated` when the earlier code
// does not run on the core.
McaComparison mca_judge(const McaJudge *judge, const McaEntry *before, const McaEntry *after,
                        const McaCore *core, bool *is_outdated);
// For an entry of the baseline that the build lacks. `is_missed` if it must not just go.
McaComparison mca_judge_removed(const McaJudge *judge, const McaEntry *entry, bool is_missed);
// Adds to the comparison of the loop that has taken over from `gone`.
void mca_judge_lost_way(const McaJudge *judge, const McaEntry *gone, McaLostWay lost,
                        McaComparison *comparison);

// Records the outcome, unless a graver one stands, with its finding. `worth` ranks annotations.
void mca_conclude(const McaJudge *judge, McaComparison *comparison, McaOutcome outcome,
                  double worth, const char *text);
// Takes back what was concluded of the loop against the baseline. Its budget still holds.
void mca_acquit(const McaJudge *judge, McaComparison *comparison);

#endif
