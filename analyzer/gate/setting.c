#include "gate/setting.h"

#include <string.h>

#include "base/sorted.h"
#include "elf/functions.h"
#include "load/records/sections.h"
#include "report/wording.h"

static int by_text(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool has_text(const McaTextList *list, const char *text) {
  return list->count && bsearch(&text, list->items, list->count, sizeof text, by_text);
}

void mca_sort_texts(McaTextList *list) {
  MCA_SORT(list, by_text);
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (!kept || strcmp(list->items[i], list->items[kept - 1]) != 0)
      list->items[kept++] = list->items[i];
  list->count = kept;
}

// Adds what follows `key` in each string of the sections that starts with it.
static void add_strings(McaImage *image, const char *section, const char *key, McaTextList *list,
                        McaArena *arena) {
  McaBytes rest;
  for (size_t i = 0; mca_image_section(image, section, i, &rest); i++) {
    while (rest.size) {
      size_t length = strnlen((const char *)rest.data, rest.size), skipped = strlen(key);
      if (length > skipped && memcmp(rest.data, key, skipped) == 0)
        *MCA_PUSH(arena, list) =
            mca_strndup(arena, (const char *)rest.data + skipped, length - skipped);
      rest = mca_bytes_after(rest, length + (length < rest.size));
    }
  }
  mca_sort_texts(list);
}

McaSetting mca_setting_of(const McaRegionList *regions, McaArena *arena) {
  McaSetting setting = {0};
  McaTextList patterns = {0}, matched = {0};
  const McaBinary *previous = NULL;
  for (size_t i = 0; i < regions->count; i++) {
    const McaBinary *binary = regions->items[i].binary;
    if (!binary || binary == previous)
      continue;
    previous = binary;
    McaImage *image = binary->program->image;
    add_strings(image, MCA_BUILD_SECTION, "compiler ", &setting.compilers, arena);
    add_strings(image, MCA_BUILD_SECTION, "flag ", &setting.flags, arena);
    add_strings(image, MCA_BUILD_SECTION, "pattern ", &patterns, arena);
    add_strings(image, MCA_BUILD_SECTION, "matched ", &matched, arena);
    if (!regions->items[i].marked)
      add_strings(image, ".comment", "", &setting.compilers, arena);
  }
  for (size_t i = 0; i < patterns.count; i++)
    if (!has_text(&matched, patterns.items[i]))
      *MCA_PUSH(arena, &setting.idle_patterns) = patterns.items[i];
  return setting;
}

// NULL if `other` has them all.
static const char *texts_not_in(const McaTextList *list, const McaTextList *other,
                                McaArena *arena) {
  enum { MOST_NAMED = 8 };
  McaTextList missing = {0};
  for (size_t i = 0; i < list->count; i++)
    if (!has_text(other, list->items[i]))
      *MCA_PUSH(arena, &missing) = list->items[i];
  return missing.count ? mca_list_text(missing.items, missing.count, MOST_NAMED, arena) : NULL;
}

void mca_compare_settings(const McaSetting *before, const McaSetting *after, bool is_partial,
                          McaArena *arena, McaFindingList *findings) {
  if (!before->compilers.count || !after->compilers.count)
    return;
  const char *compiler = texts_not_in(&after->compilers, &before->compilers, arena);
  if (compiler)
    mca_add_note(findings, arena, "setting", (McaLocation){0},
                 "this build is from %s, and the baseline from %s", compiler,
                 texts_not_in(&before->compilers, &(McaTextList){0}, arena));
  const char *added = texts_not_in(&after->flags, &before->flags, arena);
  const char *dropped = is_partial ? NULL : texts_not_in(&before->flags, &after->flags, arena);
  if (added || dropped)
    mca_add_note(findings, arena, "setting", (McaLocation){0},
                 "the flags are not the baseline's: %s%s%s%s%s", added ? "now with " : "",
                 added ? added : "", added && dropped ? ", and " : "",
                 dropped ? "no longer with " : "", dropped ? dropped : "");
}
