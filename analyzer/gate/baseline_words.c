#include "gate/baseline_words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

char *mca_next_word(char **text) {
  static const char blanks[] = " \t";
  char *word = *text;
  *text += strcspn(word, blanks);
  if (**text)
    *(*text)++ = '\0';
  *text += strspn(*text, blanks);
  return word;
}

bool mca_read_unsigned(const char *text, uint64_t most, uint64_t *value, McaError *error) {
  char *end;
  errno = 0;
  *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  return (*text >= '0' && *text <= '9' && !*end && !errno && *value <= most) ||
         mca_fail(error, "'%.40s' is not a number from 0 to %ju", text, (uintmax_t)most);
}

bool mca_read_count(const char *text, uint32_t most, uint32_t *value, McaError *error) {
  uint64_t wide;
  bool is_read = mca_read_unsigned(text, most, &wide, error);
  *value = (uint32_t)wide;
  return is_read;
}

bool mca_read_offset(const char *text, int64_t *value, McaError *error) {
  uint64_t size;
  bool is_read = mca_read_unsigned(text + (*text == '-'), UINT64_MAX, &size, error);
  *value = (int64_t)(*text == '-' ? -size : size);
  return is_read;
}

bool mca_read_amount(const char *text, double most, double *value, McaError *error) {
  return (mca_parse_number(text, value) && *value >= 0 && *value <= most) ||
         mca_fail(error, "'%.40s' is not a number from 0 to %g", text, most);
}

bool mca_read_cycles(const char *text, double *value, McaError *error) {
  static const double MOST_CYCLES = 1e30;
  return mca_read_amount(text, MOST_CYCLES, value, error);
}

bool mca_read_isa(const char *text, McaIsaId *id, McaError *error) {
  const McaIsa *isa = mca_isa_named(text);
  if (isa)
    *id = isa->id;
  return isa || mca_fail(error, "unknown instruction set '%.40s'", text);
}

bool mca_read_name(const char *text, const char **name, McaArena *arena, McaError *error) {
  char *out = mca_alloc(arena, strlen(text) + 1, 1);
  *name = out;
  while (*text) {
    if (*text != '\\') {
      *out++ = *text++;
      continue;
    }
    bool escapes = (text[1] == 'x' || text[1] == 'X') &&
                   strspn(text + 2, "0123456789abcdefABCDEF") >= 2 &&
                   strncmp(text + 2, "00", 2) != 0;
    if (!escapes)
      return mca_fail(error, "a backslash must start \\x01 to \\xff");
    *out++ = (char)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
    text += 4;
  }
  return true;
}

// Blanks at either end would be lost with the indentation.
const char *mca_escaped_name(const char *name, bool as_word, McaArena *arena) {
  size_t length = strlen(name);
  char *escaped = mca_alloc(arena, length + 1, 4), *end = escaped;
  for (size_t i = 0; i < length; i++) {
    bool is_blank = name[i] == ' ' || name[i] == '\t';
    if (name[i] == '\\' || (is_blank && (as_word || i == 0 || i == length - 1)) ||
        (as_word && (name[i] == '#' || name[i] == ',')))
      end += sprintf(end, "\\x%02x", name[i]);
    else
      *end++ = name[i];
  }
  return mca_printable(arena, escaped);
}
