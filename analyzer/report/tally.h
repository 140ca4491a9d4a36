// Counts things by their label, for phrases such as "8 x vaddss and 2 loads".
#ifndef MCA_REPORT_TALLY_H
#define MCA_REPORT_TALLY_H

#include "base/numbering.h"

typedef struct McaTallyEntry {
  const char *label;
  size_t count;
  double weight; // of them all
  size_t first;  // the `item` that first had this label
} McaTallyEntry;

// `McaTally tally = {.arena = arena}` is an empty one.
typedef struct McaTally {
  McaArena *arena;
  McaNumbering *numbering;
  MCA_LIST(McaTallyEntry) entries;
} McaTally;

void mca_tally(McaTally *tally, const char *label, size_t item, double weight);
// Heaviest first, and among equals the first item. Nothing may be added afterwards.
void mca_tally_sort(McaTally *tally);

// The labels alone, as mca_list_text joins them.
const char *mca_tally_text(const McaTally *tally, size_t most);

#endif
