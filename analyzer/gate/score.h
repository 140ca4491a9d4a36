// An entry's figures on one core.
//
// The gate has no model of its own. It restores the entry's snapshot as a small program and asks
// the estimate, as a report does. Restoring is the dear part and serves all loops of a function, so
// the scorer keeps the last few functions. A score points into those, and lasts until
// mca_scorer_tidy.
#ifndef MCA_GATE_SCORE_H
#define MCA_GATE_SCORE_H

#include "estimate/work.h"
#include "gate/entry.h"

typedef struct McaKnownCore {
  const char *name;
  const McaCore *core;
} McaKnownCore;

// A snapshot that has been restored, or an entry's bare path.
typedef struct McaScoredCode {
  const McaSnapshot *snapshot;
  McaWeights weights;
  McaRegionList regions;
  McaEstimator *estimator; // NULL if `failure` says why
  const char *failure;
} McaScoredCode;

typedef struct McaScorer {
  McaArena *arena;
  McaDecoders *decoders;
  MCA_LIST(McaKnownCore) known; // so that a core file is read once
  McaArena *scores;             // holds the rest, and all that a score points to
  MCA_LIST(McaScoredCode) restored;
} McaScorer;

McaScorer mca_scorer(McaArena *arena);
// May end the life of all scores so far, to bound the memory that they take.
void mca_scorer_tidy(McaScorer *scorer);

typedef MCA_LIST(const McaCore *) McaCoreList;

// Those that `entry` names; else those of `other`, which may be NULL; else the oldest default that
// runs both. None when neither has code.
bool mca_cores_of(McaScorer *scorer, const McaEntry *entry, const McaEntry *other,
                  McaCoreList *cores, McaError *error);
// The core for pricing a run of these loops: the first that one names, or else the latest default.
const McaCore *mca_core_of_run(McaScorer *scorer, const McaEntryList *entries, McaError *error);

typedef struct McaScore {
  const McaEntry *entry;
  const McaCore *core;
  const char *missing; // why there is no figure, as the end of "the loop ..."; else NULL
  // These need a figure. The region's code is at made-up addresses.
  const McaRegion *region;
  McaEstimator *estimator;
  McaEstimate estimate;
  McaWork work;
  double cycles;     // per element, or per iteration if those are unknown; NAN if `missing`
  uint32_t elements; // per iteration of the machine loop; 0 if unknown
  bool lower_bound;
  bool has_path; // an outer loop has none, and so no analysis
  McaAnalysis analysis;
} McaScore;

// `core` may be NULL for an entry without code.
McaScore mca_score(McaScorer *scorer, const McaEntry *entry, const McaCore *core,
                   McaWeights weights);
// Of the entry's path alone, even if it has a snapshot.
McaScore mca_score_path(McaScorer *scorer, const McaEntry *entry, const McaCore *core);

// An amount for one iteration of the machine loop, in the unit of the score's figure.
static inline double mca_per_element(const McaScore *score, double amount) {
  return amount / (score->elements ? score->elements : 1);
}

// "element" or "iteration"
const char *mca_score_unit(const McaScore *score);
// "4.00 cycles/element", "at least 9.00 cycles/iteration".
const char *mca_score_text(const McaScore *score, McaArena *arena);

#endif
