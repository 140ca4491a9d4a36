#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/output.h"
#include "base/text.h"

bool mca_option_list(const char *option, const char *text, McaArena *arena, McaNameList *list,
                     McaError *error) {
  char *rest = mca_strdup(arena, text);
  for (char *item; (item = strsep(&rest, ","));) {
    item += strspn(item, " \t");
    size_t length = strlen(item);
    while (length && strchr(" \t", item[length - 1]))
      item[--length] = '\0';
    if (!length)
      return mca_fail(error, "%s has an empty item in '%s'", option, text);
    size_t earlier = 0;
    while (earlier < list->count && strcasecmp(list->items[earlier], item) != 0)
      earlier++;
    if (earlier == list->count)
      *MCA_PUSH(arena, list) = item;
  }
  return true;
}

int mca_option_choice(const char *option, const char *text, const char *const *choices,
                      McaError *error) {
  for (int i = 0; choices[i]; i++)
    if (strcasecmp(choices[i], text) == 0)
      return i;
  mca_fail(error, "unknown value '%s' for %s; the values are", text, option);
  for (int i = 0; choices[i]; i++)
    mca_fail(error, "%s%s %s", error->message, i ? "," : "", choices[i]);
  return -1;
}

bool mca_option_count(const char *option, const char *text, size_t least, size_t most,
                      size_t *count, McaError *error) {
  char *end;
  *count = strtoull(text, &end, 10);
  if (*text < '0' || *text > '9' || *end || *count < least || *count > most)
    return mca_fail(error, "%s takes a whole number from %zu to %zu, not '%s'", option, least, most,
                    text);
  return true;
}

bool mca_option_unsigned(const char *option, const char *text, unsigned most, unsigned *value,
                         McaError *error) {
  size_t count;
  bool valid = mca_option_count(option, text, 1, most, &count, error);
  *value = (unsigned)count;
  return valid;
}

void mca_option_caches(const char *text, McaArena *arena, const char **settings) {
  *settings = *settings ? mca_format(arena, "%s,%s", *settings, text) : text;
}

const McaCore *mca_option_core(const char *name, McaArena *arena, McaError *error) {
  const char *remark;
  const McaCore *core = mca_core_resolve(name, arena, &remark, error);
  if (core && remark)
    mca_print_note(remark, arena);
  return core;
}

bool mca_option_spares(const char *output, const char *input, McaError *error) {
  return !output || !input || !mca_is_same_file(output, input) ||
         mca_fail(error, "the output '%s' is also an input", output);
}

void mca_print_json(FILE *out, json_t *document, size_t flags) {
  json_dumpf(document, out, flags);
  fputc('\n', out);
  json_decref(document);
}

void mca_print_note(const char *text, McaArena *arena) {
  fprintf(stderr, "mca: note: %s\n", mca_printable(arena, text));
}
