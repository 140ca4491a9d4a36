// How a build was compiled. A check says when that has changed, since it may explain everything.
#ifndef MCA_GATE_SETTING_H
#define MCA_GATE_SETTING_H

#include "report/report.h"

typedef MCA_LIST(const char *) McaTextList;

// Each list is sorted, and has each text once.
typedef struct McaSetting {
  McaTextList compilers, flags;
  McaTextList idle_patterns; // the plugin's `function=` globs that matched in no file
} McaSetting;

// From the plugin's notes in the regions' files; without those, the compiler from `.comment`.
McaSetting mca_setting_of(const McaRegionList *regions, McaArena *arena);
// Appends a note for each difference. With `is_partial`, the present build may be only some files.
void mca_compare_settings(const McaSetting *before, const McaSetting *after, bool is_partial,
                          McaArena *arena, McaFindingList *findings);

// Also drops the repeats.
void mca_sort_texts(McaTextList *list);

#endif
