#include <float.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "gate/baseline.h"
#include "gate/baseline_words.h"
#include "gate/snapshot_text.h"

typedef struct Parser {
  McaLineReader lines;
  size_t bytes_read;
  McaArena *arena;
  McaError *error;
  McaBaseline *baseline;
  McaSnapshotReader *snapshots;
  MCA_LIST(char *) references; // to each entry's instance; or NULL
  bool is_in_function;

  // The loop that is being read.
  McaEntry entry;
  char *reference;
  unsigned seen; // a bit for each key
  bool has_isa, has_no_code;
  MCA_LIST(McaBytes) path;
  MCA_LIST(uint8_t) run; // the last one's bytes
  MCA_LIST(McaEntryFact) facts;
} Parser;

static bool parse_text(Parser *parser, const char *text, const char **value) {
  return mca_read_name(text, value, parser->arena, parser->error);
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
  return mca_read_count(text, UINT32_MAX, &parser->entry.order, parser->error);
}

static bool read_vector_factor(Parser *parser, char *text) {
  return mca_read_count(text, UINT32_MAX, &parser->entry.vector_factor, parser->error);
}

static bool read_elements(Parser *parser, char *text) {
  const char *count = mca_next_word(&text);
  parser->entry.elements_scale = *text;
  if (*text && strcasecmp(text, "scalable") != 0)
    return mca_fail(parser->error, "only 'scalable' may follow the number of elements");
  return mca_read_count(count, UINT32_MAX, &parser->entry.elements, parser->error);
}

static bool read_isa(Parser *parser, char *text) {
  return parser->has_isa = mca_read_isa(text, &parser->entry.code.isa, parser->error);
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
    const char *name = mca_next_word(&text);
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
  const char *name = mca_next_word(&text), *origin_text = mca_next_word(&text);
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
  uint32_t origin;
  int64_t offset;
  if (!mca_read_count(origin_text, UINT16_MAX, &origin, parser->error) ||
      !mca_read_offset(text, &offset, parser->error))
    return false;
  *MCA_PUSH(parser->arena, &parser->facts) =
      (McaEntryFact){(McaRegister)reg, (uint16_t)origin, offset};
  return true;
}

static bool read_address(Parser *parser, char *text) {
  memset(&parser->run, 0, sizeof parser->run);
  return mca_read_unsigned(text, UINT64_MAX, &MCA_PUSH(parser->arena, &parser->path)->address,
                           parser->error);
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

static bool read_instance(Parser *parser, char *text) {
  parser->reference = mca_strdup(parser->arena, text);
  return true;
}

static bool read_mark(Parser *parser, char *text) {
  parser->entry.has_mark = strcasecmp(text, "own") == 0;
  return parser->entry.has_mark || strcasecmp(text, "none") == 0 ||
         mca_fail(parser->error, "the mark is 'own' or 'none', not '%.40s'", text);
}

static bool read_budget(Parser *parser, char *text) {
  return mca_read_amount(text, DBL_MAX, &parser->entry.budget, parser->error);
}

static bool read_cycles(Parser *parser, char *text) {
  return mca_read_cycles(text, &parser->entry.run_cycles, parser->error);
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
    {"instance", read_instance, false}, {"mark", read_mark, false},
    {"budget", read_budget, false},     {"ran", read_cycles, false},
};

// CORE RELEASE CYCLES INSTRUCTIONS
static bool read_run(Parser *parser, char *text) {
  McaRecordedRun *run = &parser->baseline->run;
  if (!read_cores(parser, mca_next_word(&text)) || !parser->entry.core_count)
    return mca_fail(parser->error, "'run' needs the name of a core");
  run->core = parser->entry.cores[0];
  run->model = mca_strdup(parser->arena, mca_next_word(&text));
  return mca_read_cycles(mca_next_word(&text), &run->cycles, parser->error) &&
         mca_read_cycles(text, &run->instructions, parser->error);
}

// The list that a line before the first loop adds to; NULL for another kind of line.
static McaTextList *list_for(McaBaseline *baseline, const char *key) {
  return strcasecmp(key, "compiler") == 0 ? &baseline->setting.compilers
         : strcasecmp(key, "flag") == 0   ? &baseline->setting.flags
         : strcasecmp(key, "ignore") == 0 ? &baseline->ignored
                                          : NULL;
}

static bool read_property(Parser *parser, const char *key, char *text) {
  if (!parser->entry.position && strcasecmp(key, "run") == 0)
    return read_run(parser, text);
  McaTextList *list = parser->entry.position ? NULL : list_for(parser->baseline, key);
  if (list)
    return parse_text(parser, text, MCA_PUSH(parser->arena, list));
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
  parser->entry.position = 0;
  bool whole = parser->has_no_code || parser->reference ? !parser->path.count
                                                        : parser->path.count && parser->has_isa;
  for (size_t i = 0; i < parser->path.count; i++)
    whole = whole && parser->path.items[i].size;
  if (!whole)
    return mca_fail(
        parser->error,
        "the loop from line %zu needs 'instance', or 'isa', 'at' and 'code', or 'no-code'",
        entry.position);
  if (entries->count == MCA_MAX_BASELINE_LOOPS)
    return mca_fail(parser->error, "more than the limit of %d loops", MCA_MAX_BASELINE_LOOPS);
  entry.host = entry.host ? entry.host : entry.function;
  entry.code.path = parser->path.items;
  entry.code.path_count = parser->path.count;
  entry.code.facts = parser->facts.items;
  entry.code.fact_count = parser->facts.count;
  *MCA_PUSH(parser->arena, entries) = entry;
  *MCA_PUSH(parser->arena, &parser->references) = parser->reference;
  return true;
}

static bool start_loop(Parser *parser, const char *function) {
  *parser = (Parser){.lines = parser->lines,
                     .bytes_read = parser->bytes_read,
                     .arena = parser->arena,
                     .error = parser->error,
                     .baseline = parser->baseline,
                     .snapshots = parser->snapshots,
                     .references = parser->references,
                     .entry = {.file = "", .has_mark = true, .position = parser->lines.number}};
  return parse_text(parser, function, &parser->entry.function);
}

static bool read_heading(Parser *parser, char *line) {
  const char *tool = mca_next_word(&line), *kind = mca_next_word(&line);
  uint64_t version;
  if (strcasecmp(mca_format(parser->arena, "%s %s", tool, kind), MCA_BASELINE_HEADING) != 0 ||
      !mca_read_unsigned(line, UINT32_MAX, &version, parser->error) || !version)
    return mca_fail(parser->error, "not a baseline: one starts with '%s %d'", MCA_BASELINE_HEADING,
                    MCA_BASELINE_VERSION);
  parser->baseline->has_only_paths = version == 1;
  return version <= MCA_BASELINE_VERSION ||
         mca_fail(parser->error,
                  "format version %ju is newer than this gcc-mca, which reads up to %d; upgrade it",
                  (uintmax_t)version, MCA_BASELINE_VERSION);
}

static bool is_conflict_marker(const char *line) {
  return strchr("<=>|", *line) && strspn(line, (char[]){*line, '\0'}) >= 7;
}

static bool link_entries(Parser *parser, McaEntryList *entries) {
  if (!mca_link_snapshots(parser->snapshots))
    return false;
  for (size_t i = 0; i < entries->count; i++) {
    char *reference = parser->references.items[i];
    if (reference && !mca_resolve_instance(parser->snapshots, reference, &entries->items[i]))
      return mca_fail(parser->error, "in the loop from line %zu: %s", entries->items[i].position,
                      parser->error->message);
  }
  return true;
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
  const char *key = mca_next_word(&line);
  bool is_function = strcasecmp(key, "function") == 0, is_end = !strcasecmp(key, "end") && !*line;
  // A later release may add what an earlier one can do without.
  if (*key == '+')
    return true;
  if (!is_function && !is_end && strcasecmp(key, "loop") != 0)
    return parser->is_in_function ? mca_read_snapshot_line(parser->snapshots, key, line)
                                  : read_property(parser, key, line);
  if (!finish_loop(parser, entries) || !mca_end_snapshot(parser->snapshots))
    return false;
  parser->is_in_function = is_function;
  *stage = is_end ? AFTER_END : *stage;
  return is_function ? mca_start_snapshot(parser->snapshots, line, parser->lines.number)
         : is_end    ? link_entries(parser, entries)
                     : start_loop(parser, line);
}

const McaBaseline *mca_baseline_read(FILE *file, const char *path, McaArena *arena,
                                     McaError *error) {
  McaBaseline *baseline = MCA_NEW(arena, McaBaseline, 1);
  baseline->path = mca_strdup(arena, path);
  Parser parser = {.lines = {.file = file, .name = path, .arena = arena, .is_exact = true},
                   .arena = arena,
                   .error = error,
                   .baseline = baseline,
                   .snapshots = mca_snapshot_reader(arena, error)};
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
  mca_sort_texts(&baseline->setting.compilers);
  mca_sort_texts(&baseline->setting.flags);
  mca_sort_texts(&baseline->ignored);
  mca_sort_entries(&baseline->entries, arena);
  return baseline;
}
