#include "report/tally.h"

#include "base/sorted.h"
#include "report/wording.h"

void mca_tally(McaTally *tally, const char *label, size_t item, double weight) {
  if (!tally->numbering)
    tally->numbering = mca_numbering_new(tally->arena);
  size_t number = mca_number_of(tally->numbering, label);
  if (number == tally->entries.count)
    *MCA_PUSH(tally->arena, &tally->entries) = (McaTallyEntry){.label = label, .first = item};
  tally->entries.items[number].count++;
  tally->entries.items[number].weight += weight;
}

static int heaviest_first(const void *left, const void *right) {
  const McaTallyEntry *a = left, *b = right;
  if (a->weight != b->weight)
    return a->weight > b->weight ? -1 : 1;
  return MCA_ORDER(a->first, b->first);
}

void mca_tally_sort(McaTally *tally) { MCA_SORT(&tally->entries, heaviest_first); }

const char *mca_tally_text(const McaTally *tally, size_t most) {
  const char **labels = MCA_NEW(tally->arena, const char *, tally->entries.count);
  for (size_t i = 0; i < tally->entries.count; i++)
    labels[i] = tally->entries.items[i].label;
  return mca_list_text(labels, tally->entries.count, most, tally->arena);
}
