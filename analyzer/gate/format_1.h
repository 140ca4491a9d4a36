// A baseline of format 1 has only one path of each loop, which an earlier plugin chose, and whose
// elements it counted by other rules. So it is held against one path of the present loop, and a
// difference that comes only from another choice or another count is no change.
#ifndef MCA_GATE_FORMAT_1_H
#define MCA_GATE_FORMAT_1_H

#include "gate/score.h"

typedef struct McaPathPair {
  McaScore before, after;
  bool is_same;     // the loop still has the earlier path
  bool has_others;  // it has paths that the baseline says nothing of
  bool is_outdated; // the earlier path does not run on the core
} McaPathPair;

// `whole` is the present loop's score.
McaPathPair mca_pair_paths(McaScorer *scorer, const McaEntry *earlier, const McaScore *whole);

#endif
