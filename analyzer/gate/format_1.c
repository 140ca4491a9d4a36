#include "gate/format_1.h"

#include <string.h>

#include "gate/likeness.h"

// Whether the loop still has each instruction of the path that the baseline chose.
static bool holds_path(McaScorer *scorer, const McaEntry *earlier, const McaEntry *later) {
  McaInstructionList old = mca_entry_instructions(earlier, scorer->decoders, scorer->scores);
  McaInstructionList new = mca_nest_instructions(later, scorer->decoders, scorer->scores);
  McaNumbering *forms = mca_numbering_new(scorer->scores);
  for (size_t i = 0; i < new.count; i++)
    mca_number_of(forms, new.items[i].form);
  for (size_t i = 0; i < old.count; i++) {
    const char *form = old.items[i].form;
    if (old.items[i].operation != MCA_OP_NOP && !mca_flow_jumps(old.items[i].flow) &&
        mca_find_number(forms, form, strlen(form)) == SIZE_MAX)
      return false;
  }
  return true;
}

static uint64_t signature_of(McaScorer *scorer, const McaEntry *entry) {
  return mca_sketch(entry, scorer->decoders, scorer->scores).signature;
}

McaPathPair mca_pair_paths(McaScorer *scorer, const McaEntry *earlier, const McaScore *whole) {
  const McaEntry *later = whole->entry;
  McaPathPair pair = {.before = mca_score_path(scorer, earlier, whole->core),
                      .after = mca_score_path(scorer, later, whole->core)};
  pair.has_others =
      later->snapshot && (later->region->path_choice != MCA_PATH_ONLY || pair.after.missing);
  if (pair.before.missing) {
    pair.is_outdated = earlier->code.path_count && !pair.after.missing;
    return pair;
  }
  bool is_recounted = !pair.after.missing && pair.before.elements != pair.after.elements &&
                      signature_of(scorer, earlier) == signature_of(scorer, later);
  pair.is_same = mca_same_path(earlier, later) || is_recounted;
  // A loop that has become straight code or a call has a figure, but no path.
  if (pair.after.missing && !whole->missing && later->region->fate)
    pair.after = *whole;
  else if (pair.has_others && !pair.is_same)
    pair.is_same = holds_path(scorer, earlier, later);
  return pair;
}
