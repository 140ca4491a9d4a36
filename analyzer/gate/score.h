// An entry's figure on one core, wherever its code is placed.
#ifndef MCA_GATE_SCORE_H
#define MCA_GATE_SCORE_H

#include "analysis/analysis.h"
#include "gate/entry.h"

typedef struct McaKnownCore {
  const char *name;
  const McaCore *core;
} McaKnownCore;

typedef struct McaScorer {
  McaArena *arena;
  McaDecoders decoders;
  MCA_LIST(McaKnownCore) known; // so that a core file is read once
} McaScorer;

McaScorer mca_scorer(McaArena *arena);

typedef MCA_LIST(const McaCore *) McaCoreList;

// Those that `entry` names; else those of `other`, which may be NULL; else the oldest default that
// runs both. None when neither has code.
bool mca_cores_of(McaScorer *scorer, const McaEntry *entry, const McaEntry *other,
                  McaCoreList *cores, McaError *error);

typedef struct McaScore {
  const McaEntry *entry;
  const char *missing; // why there is no figure, as the end of "the loop ..."; else NULL
  McaAnalysis analysis;
  uint32_t elements; // per iteration on this core; 0 if unknown
  double cycles;     // per element, or per iteration if those are unknown; NAN if `missing`
} McaScore;

// `core` may be NULL for an entry without code.
McaScore mca_score(McaScorer *scorer, const McaEntry *entry, const McaCore *core, McaArena *arena);

// "4.00 cycles/element", "at least 9.00 cycles/iteration".
const char *mca_score_text(const McaScore *score, McaArena *arena);

#endif
