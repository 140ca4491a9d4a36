#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "gate/baseline.h"

static const char blanks[] = " \t";

typedef struct Parser {
  McaLineReader lines;
  size_t bytes_read;
  McaArena *arena;
  McaError *error;

  // The loop that is being read.
  McaEntry entry;
  unsigned seen; // a bit for each key
  bool has_isa, has_no_code;
  MCA_LIST(McaBytes) path;
  MCA_LIST(uint8_t) run; // the last one's bytes
  MCA_LIST(McaEntryFact) facts;
} Parser;

static char *next_word(char **text) {
  char *word = *text;
  *text += strcspn(word, blanks);
  if (**text)
    *(*text)++ = '\0';
  *text += strspn(*text, blanks);
  return word;
}

// Decimal, or hex after 0x.
static bool parse_unsigned(Parser *parser, const char *text, uint64_t most, uint64_t *value) {
  char *end;
  errno = 0;
  *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  return (*text >= '0' && *text <= '9' && !*end && !errno && *value <= most) ||
         mca_fail(parser->error, "'%.40s' is not a number from 0 to %ju", text, (uintmax_t)most);
}

static bool parse_count(Parser *parser, const char *text, uint32_t *count) {
  uint64_t value;
  bool parsed = parse_unsigned(parser, text, UINT32_MAX, &value);
  *count = (uint32_t)value;
  return parsed;
}

static bool parse_text(Parser *parser, const char *text, const char **value) {
  char *out = mca_alloc(parser->arena, strlen(text) + 1, 1);
  *value = out;
  while (*text) {
    if (*text != '\\') {
      *out++ = *text++;
      continue;
    }
    bool escapes = (text[1] == 'x' || text[1] == 'X') &&
                   strspn(text + 2, "0123456789abcdefABCDEF") >= 2 &&
                   strncmp(text + 2, "00", 2) != 0;
    if (!escapes)
      return mca_fail(parser->error, "a backslash must start \\x01 to \\xff");
    *out++ = (char)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
    text += 4;
  }
  return true;
}

static bool read_file(Parser *parser, char *text) {
  return parse_text(parser, text, &parser->entry.file);
}

static bool read_name(Parser *parser, char *text) {
  return parse_text(parser, text, &parser->entry.name);
}

static bool read_host(Parser *parser, char *text) {
  return parse_text(parser, text, &parser->entry.host);
}

static bool read_order(Parser *parser, char *text) {
  return parse_count(parser, text, &parser->entry.order);
}

static bool read_vector_factor(Parser *parser, char *text) {
  return parse_count(parser, text, &parser->entry.vector_factor);
}

static bool read_elements(Parser *parser, char *text) {
  const char *count = next_word(&text);
  parser->entry.elements_scale = *text;
  if (*text && strcasecmp(text, "scalable") != 0)
    return mca_fail(parser->error, "only 'scalable' may follow the number of elements");
  return parse_count(parser, count, &parser->entry.elements);
}

static bool read_isa(Parser *parser, char *text) {
  const McaIsa *isa = mca_isa_named(text);
  if (!isa)
    return mca_fail(parser->error, "unknown instruction set '%.40s'", text);
  parser->entry.code.isa = isa->id;
  parser->has_isa = true;
  return true;
}

static bool read_shape(Parser *parser, char *text) {
  bool straight = strcasecmp(text, "straight") == 0;
  parser->entry.code.shape = straight ? MCA_SHAPE_STRAIGHT : MCA_SHAPE_LOOP;
  return straight || strcasecmp(text, "loop") == 0 ||
         mca_fail(parser->error, "the shape is 'loop' or 'straight', not '%.40s'", text);
}

static bool read_cores(Parser *parser, char *text) {
  MCA_LIST(const char *) cores = {0};
  while (*text) {
    if (cores.count == MCA_MAX_BASELINE_CORES)
      return mca_fail(parser->error, "more than the limit of %d cores", MCA_MAX_BASELINE_CORES);
    const char *name = next_word(&text);
    // A baseline may come from someone else's branch, so it names no file to read.
    if (strpbrk(name, "/.") || strcasecmp(name, "native") == 0)
      return mca_fail(parser->error, "'%.40s' is not the name of a core", name);
    *MCA_PUSH(parser->arena, &cores) = mca_strdup(parser->arena, name);
  }
  parser->entry.cores = cores.items;
  parser->entry.core_count = cores.count;
  return true;
}

// REGISTER ORIGIN OFFSET
static bool read_fact(Parser *parser, char *text) {
  if (!parser->has_isa)
    return mca_fail(parser->error, "'isa' must come before 'entry'");
  const McaIsa *isa = mca_isa(parser->entry.code.isa);
  const char *name = next_word(&text), *origin_text = next_word(&text);
  unsigned reg = 1;
  while (reg < MCA_REGISTER_COUNT && (!isa->register_name((McaRegister)reg) ||
                                      strcasecmp(isa->register_name((McaRegister)reg), name) != 0))
    reg++;
  if (reg == MCA_REGISTER_COUNT)
    return mca_fail(parser->error, "%s has no register '%.40s'", isa->name, name);
  for (size_t i = 0; i < parser->facts.count; i++) {
    if (parser->facts.items[i].reg == reg)
      return mca_fail(parser->error, "a second 'entry' for %s in one loop", name);
  }
  uint64_t origin, offset;
  bool negative = *text == '-';
  if (!parse_unsigned(parser, origin_text, UINT16_MAX, &origin) ||
      !parse_unsigned(parser, text + negative, UINT64_MAX, &offset))
    return false;
  *MCA_PUSH(parser->arena, &parser->facts) =
      (McaEntryFact){(McaRegister)reg, (uint16_t)origin, (int64_t)(negative ? -offset : offset)};
  return true;
}

static bool read_address(Parser *parser, char *text) {
  memset(&parser->run, 0, sizeof parser->run);
  return parse_unsigned(parser, text, UINT64_MAX, &MCA_PUSH(parser->arena, &parser->path)->address);
}

static bool read_code(Parser *parser, char *text) {
  if (!parser->path.count)
    return mca_fail(parser->error, "'at' must come before 'code'");
  text[strcspn(text, "#")] = '\0';
  uint8_t *bytes;
  size_t size;
  if (!mca_parse_hex(text, parser->arena, &bytes, &size, parser->error))
    return false;
  for (size_t i = 0; i < size; i++)
    *MCA_PUSH(parser->arena, &parser->run) = bytes[i];
  McaBytes *run = &parser->path.items[parser->path.count - 1];
  run->data = parser->run.items;
  run->size = parser->run.count;
  return size || mca_fail(parser->error, "'code' needs hex digits");
}

static const struct {
  const char *key;
  bool (*read)(Parser *parser, char *text);
  bool repeats;
} keys[] = {
    {"file", read_file, false},         {"order", read_order, false},
    {"name", read_name, false},         {"in", read_host, false},
    {"isa", read_isa, false},           {"cores", read_cores, false},
    {"elements", read_elements, false}, {"vector-factor", read_vector_factor, false},
    {"shape", read_shape, false},       {"entry", read_fact, true},
    {"at", read_address, true},         {"code", read_code, true},
};

static bool read_property(Parser *parser, const char *key, char *text) {
  if (parser->entry.position && strcasecmp(key, "no-code") == 0 && !*text) {
    parser->has_no_code = true;
    return true;
  }
  for (unsigned i = 0; i < MCA_COUNT(keys); i++) {
    if (strcasecmp(key, keys[i].key) != 0)
      continue;
    if (!parser->entry.position)
      return mca_fail(parser->error, "'%s' before the first 'loop'", key);
    if (!*text)
      return mca_fail(parser->error, "'%s' needs a value", key);
    if (parser->seen & 1U << i && !keys[i].repeats)
      return mca_fail(parser->error, "a second '%s' in one loop; is a 'loop' line missing?", key);
    parser->seen |= 1U << i;
    return keys[i].read(parser, text);
  }
  return mca_fail(parser->error, "unknown word '%.40s'", key);
}

static bool finish_loop(Parser *parser, McaEntryList *entries) {
  McaEntry entry = parser->entry;
  if (!entry.position)
    return true;
  bool whole = parser->has_no_code ? !parser->path.count : parser->path.count && parser->has_isa;
  for (size_t i = 0; i < parser->path.count; i++)
    whole = whole && parser->path.items[i].size;
  if (!whole)
    return mca_fail(parser->error,
                    "the loop from line %zu needs either 'isa', 'at' and 'code', or 'no-code'",
                    entry.position);
  if (entries->count == MCA_MAX_BASELINE_LOOPS)
    return mca_fail(parser->error, "more than the limit of %d loops", MCA_MAX_BASELINE_LOOPS);
  entry.host = entry.host ? entry.host : entry.function;
  entry.code.path = parser->path.items;
  entry.code.path_count = parser->path.count;
  entry.code.facts = parser->facts.items;
  entry.code.fact_count = parser->facts.count;
  *MCA_PUSH(parser->arena, entries) = entry;
  return true;
}

static bool start_loop(Parser *parser, const char *function) {
  *parser = (Parser){.lines = parser->lines,
                     .bytes_read = parser->bytes_read,
                     .arena = parser->arena,
                     .error = parser->error,
                     .entry = {.file = "", .position = parser->lines.number}};
  return parse_text(parser, function, &parser->entry.function);
}

static bool read_heading(Parser *parser, char *line) {
  const char *tool = next_word(&line), *kind = next_word(&line);
  uint64_t version;
  if (strcasecmp(mca_format(parser->arena, "%s %s", tool, kind), MCA_BASELINE_HEADING) != 0 ||
      !parse_unsigned(parser, line, UINT32_MAX, &version) || !version)
    return mca_fail(parser->error, "not a baseline: one starts with '%s %d'", MCA_BASELINE_HEADING,
                    MCA_BASELINE_VERSION);
  return version <= MCA_BASELINE_VERSION ||
         mca_fail(parser->error,
                  "format version %ju is newer than this gcc-mca, which reads up to %d; upgrade it",
                  (uintmax_t)version, MCA_BASELINE_VERSION);
}

static bool is_conflict_marker(const char *line) {
  return strchr("<=>|", *line) && strspn(line, (char[]){*line, '\0'}) >= 7;
}

typedef enum Stage { BEFORE_HEADING, AMONG_LOOPS, AFTER_END } Stage;

static bool read_line(Parser *parser, char *line, Stage *stage, McaEntryList *entries) {
  parser->bytes_read += strlen(line) + 1;
  if (parser->bytes_read > (size_t)MCA_MAX_BASELINE_MIB << 20)
    return mca_fail(parser->error, "larger than the limit of %d MiB", MCA_MAX_BASELINE_MIB);
  if (!*line || *line == '#')
    return true;
  if (is_conflict_marker(line))
    return mca_fail(
        parser->error,
        "a merge conflict; resolve it, or record the baseline again with 'mca baseline'");
  if (*stage == AFTER_END)
    return mca_fail(parser->error, "text after 'end'");
  if (*stage == BEFORE_HEADING) {
    *stage = AMONG_LOOPS;
    return read_heading(parser, line);
  }
  const char *key = next_word(&line);
  if (strcasecmp(key, "loop") == 0)
    return finish_loop(parser, entries) && start_loop(parser, line);
  if (strcasecmp(key, "end") != 0 || *line)
    return read_property(parser, key, line);
  *stage = AFTER_END;
  return finish_loop(parser, entries);
}

const McaBaseline *mca_baseline_read(FILE *file, const char *path, McaArena *arena,
                                     McaError *error) {
  McaBaseline *baseline = MCA_NEW(arena, McaBaseline, 1);
  baseline->path = mca_strdup(arena, path);
  Parser parser = {.lines = {.file = file, .name = path, .arena = arena, .is_exact = true},
                   .arena = arena,
                   .error = error};
  Stage stage = BEFORE_HEADING;
  for (char *line; (line = mca_read_line(&parser.lines, error));) {
    if (!read_line(&parser, line, &stage, &baseline->entries)) {
      mca_fail(error, "%s:%zu: %s%s", path, parser.lines.number, error->message,
               feof(file) && stage == AMONG_LOOPS ? " (the file is cut short here)" : "");
      return NULL;
    }
  }
  if (parser.lines.failed)
    return NULL;
  if (stage != AFTER_END) {
    mca_fail(error, "%s:%zu: %s", path, parser.lines.number ? parser.lines.number : 1,
             stage == AMONG_LOOPS ? "the file is cut short: its last line should be 'end'"
                                  : "the baseline is empty; record one with 'mca baseline'");
    return NULL;
  }
  mca_sort_entries(&baseline->entries);
  return baseline;
}
