// What the loops of a function do together. When loops are fused or split, or one is added or
// taken away, no pair of loops tells the story.
#ifndef MCA_GATE_TOGETHER_H
#define MCA_GATE_TOGETHER_H

#include "gate/score.h"

typedef MCA_LIST(const McaEntry *) McaEntryPointers;

// Loops that only one side has, and that run in turn with a loop that both have.
typedef struct McaCompany {
  double cycles; // for a unit of that loop's figure
  size_t count;
  const McaEntry *first;
  bool is_second_pass; // one of them goes over the same array, and runs as often
  bool is_kernel;      // and that one has no calls, inner loops or branches, and uses all it passes
} McaCompany;

// Of `score`'s loop, among the loops without a counterpart in `singles`.
McaCompany mca_find_company(McaScorer *scorer, const McaScore *score, McaEntryPointers singles);

// A loop that has gone was the function's fast way through an array, and what is left is slower.
typedef struct McaLostWay {
  const McaEntry *successor; // that has its work now, on either side; NULL if nothing is lost
  bool is_per_element;
  double before, after; // cycles for a byte, or for an element
  double step;          // the bytes of the successor's widest access
} McaLostWay;

// `earlier` and `present` are all the loops of its function on each side.
McaLostWay mca_find_lost_way(McaScorer *scorer, const McaScore *gone, McaEntryPointers earlier,
                             McaEntryPointers present);

#endif
