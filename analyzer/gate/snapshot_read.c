#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "gate/baseline_words.h"
#include "gate/snapshot_text.h"
#include "load/records/sections.h"

typedef struct Section {
  McaSnapshot *snapshot;
  McaNumbering *instances; // each one's number is that of its name, plus 1
} Section;

// A use of a name that may be defined further on.
typedef struct Use {
  const char *name;
  McaSnapshot *snapshot;
  size_t index; // of the instruction, or of the loop
  size_t jump;  // from 1; or 0 for the instruction's own link
} Use;

typedef MCA_LIST(Use) UseList;

struct McaSnapshotReader {
  McaArena *arena;
  McaError *error;
  McaNumbering *names;
  MCA_LIST(Section) sections; // by the number of their names
  UseList calls;

  // The section that is being read.
  McaSnapshot *snapshot;
  McaArena *scratch;
  McaNumbering *instances, *loops, *labels;
  MCA_LIST(uint32_t) label_places;
  UseList jumps, nestings;
  McaKeptInstruction next; // what the lines since the last instruction have said of the next one
  bool has_isa, is_cold;
};

McaSnapshotReader *mca_snapshot_reader(McaArena *arena, McaError *error) {
  McaSnapshotReader *reader = MCA_NEW(arena, McaSnapshotReader, 1);
  *reader = (McaSnapshotReader){arena, error, mca_numbering_new(arena),
                                .scratch = mca_arena_child(arena)};
  return reader;
}

static bool is(const char *word, const char *key) { return strcasecmp(word, key) == 0; }

// Hex digits are in names of labels and loops, and their case does not matter.
static const char *folded(McaSnapshotReader *reader, const char *name) {
  char *copy = mca_strdup(reader->scratch, name);
  for (char *at = copy; *at; at++)
    *at = (char)(*at >= 'A' && *at <= 'F' ? *at - 'A' + 'a' : *at);
  return copy;
}

static bool find(McaSnapshotReader *reader, const McaNumbering *names, const char *kind,
                 const char *name, uint32_t *from_one) {
  size_t number = mca_find_number(names, name, strlen(name));
  *from_one = (uint32_t)(number + 1);
  return number != SIZE_MAX || mca_fail(reader->error, "there is no %s '%.40s'", kind, name);
}

static bool define(McaSnapshotReader *reader, McaNumbering *names, const char *name) {
  size_t known = mca_numbering_count(names);
  return mca_number_of(names, name) == known ||
         mca_fail(reader->error, "'%.40s' is defined a second time", name);
}

static bool refuse(McaSnapshotReader *reader, const char *key) {
  return mca_fail(reader->error, "unknown word '%.40s'", key);
}

typedef bool ReadField(McaSnapshotReader *reader, const char *key, const char *value);

// Words of the form KEY=VALUE.
static bool read_fields(McaSnapshotReader *reader, char *text, ReadField *read) {
  while (*text && *text != '#') {
    char *key = mca_next_word(&text), *value = strchr(key, '=');
    if (!value)
      return refuse(reader, key);
    *value++ = '\0';
    if (*key != '+' && !read(reader, key, value))
      return false;
  }
  return true;
}

static bool function_field(McaSnapshotReader *reader, const char *key, const char *value) {
  McaSnapshot *snapshot = reader->snapshot;
  if (is(key, "page-offset"))
    return mca_read_count(value, MCA_SNAPSHOT_PAGE - 1, &snapshot->page_offset, reader->error);
  if (!is(key, "isa"))
    return refuse(reader, key);
  return reader->has_isa = mca_read_isa(value, &snapshot->isa, reader->error);
}

static bool run_field(McaSnapshotReader *reader, const char *key, const char *value) {
  McaSnapshot *snapshot = reader->snapshot;
  if (is(key, "excerpts"))
    return (snapshot->is_thin = is(value, "few")) || refuse(reader, value);
  if (is(key, "instructions"))
    return mca_read_cycles(value, &snapshot->instructions, reader->error);
  if (!is(key, "own") && !is(key, "whole"))
    return refuse(reader, key);
  return mca_read_cycles(value, is(key, "own") ? &snapshot->own_cycles : &snapshot->whole_cycles,
                         reader->error);
}

static bool read_role(McaSnapshotReader *reader, const char *text, McaRole *role) {
  for (*role = MCA_ROLE_MAIN; *role <= MCA_ROLE_GONE; ++*role)
    if (is(text, mca_role_name(*role)))
      return true;
  return refuse(reader, text);
}

static bool copy_field(McaSnapshotReader *reader, const char *key, const char *value) {
  McaSnapshot *snapshot = reader->snapshot;
  McaKeptLoop *loop = &snapshot->loops.items[snapshot->loops.count - 1];
  McaLoopFacts *facts = &loop->facts;
  facts->elements_scale |= is(key, "scalable-elements");
  facts->trips_are_given |= is(key, "given-trips");
  if (is(key, "role"))
    return read_role(reader, value, &facts->role);
  if (is(key, "part"))
    return mca_read_count(value, MCA_MAX_ELEMENTS, &facts->part, reader->error);
  if (is(key, "work"))
    return mca_read_count(value, MCA_MAX_ELEMENTS, &facts->work, reader->error) &&
           (facts->work || mca_fail(reader->error, "'work' is at least 1"));
  if (is(key, "elements") || is(key, "scalable-elements"))
    return mca_read_count(value, MCA_MAX_ELEMENTS, &facts->elements, reader->error);
  if (is(key, "trips") || is(key, "given-trips"))
    return mca_read_unsigned(value, UINT64_MAX, &facts->trips, reader->error);
  if (is(key, "data"))
    return mca_parse_data_level(value, &facts->data, reader->error);
  if (is(key, "inside")) {
    *MCA_PUSH(reader->scratch, &reader->nestings) =
        (Use){folded(reader, value), snapshot, snapshot->loops.count - 1, 0};
    return true;
  }
  uint32_t fate = 0;
  if (!(is(key, "fate") ? mca_read_count(value, UINT8_MAX, &fate, reader->error)
                        : refuse(reader, key)))
    return false;
  loop->region.fate_kind = (McaFate)fate;
  return true;
}

static bool read_copy(McaSnapshotReader *reader, char *text) {
  McaSnapshot *snapshot = reader->snapshot;
  const char *name = folded(reader, mca_next_word(&text));
  if (!define(reader, reader->loops, name))
    return false;
  uint32_t instance =
      1 + (uint32_t)mca_number_of_bytes(reader->instances, name, strcspn(name, "."));
  if (instance < snapshot->instance_count || snapshot->code.count)
    return mca_fail(reader->error, "the copies of a loop must stand together, before the code");
  snapshot->instance_count = instance;
  McaKeptLoop *loop = MCA_PUSH(reader->arena, &snapshot->loops);
  loop->facts = (McaLoopFacts){.instance = instance, .work = 1};
  if (!read_fields(reader, text, copy_field))
    return false;
  if (loop->facts.role == MCA_ROLE_GONE)
    loop->region.fate = mca_fate_text(loop->region.fate_kind, NULL, reader->arena);
  return true;
}

static bool block_field(McaSnapshotReader *reader, const char *key, const char *value) {
  if (is(key, "in"))
    return find(reader, reader->loops, "copy", folded(reader, value), &reader->next.loop);
  if (is(key, "frequency"))
    return mca_read_cycles(value, &reader->next.frequency, reader->error);
  if (!is(key, "name"))
    return refuse(reader, key);
  *MCA_PUSH(reader->scratch, &reader->label_places) = (uint32_t)reader->snapshot->code.count;
  return define(reader, reader->labels, folded(reader, value));
}

static McaKeptInstruction *last_instruction(const McaSnapshotReader *reader) {
  return &reader->snapshot->code.items[reader->snapshot->code.count - 1];
}

static bool read_link(McaSnapshotReader *reader, const char *key, const char *value) {
  static const struct {
    const char *key;
    McaLinkKind kind;
  } links[] = {{"to", MCA_LINK_LABEL},
               {"call", MCA_LINK_CALL},
               {"import", MCA_LINK_CALL},
               {"stop", MCA_LINK_STOP},
               {"data", MCA_LINK_DATA}};
  McaKeptInstruction *kept = last_instruction(reader);
  Use use = {.snapshot = reader->snapshot, .index = reader->snapshot->code.count - 1};
  if (kept->link)
    return mca_fail(reader->error, "an instruction has only one target");
  for (size_t i = 0; i < MCA_COUNT(links); i++)
    kept->link = is(key, links[i].key) ? links[i].kind : kept->link;
  if (kept->link == MCA_LINK_LABEL) {
    use.name = folded(reader, value);
    *MCA_PUSH(reader->scratch, &reader->jumps) = use;
    return true;
  }
  if (is(key, "call")) {
    use.name = mca_strdup(reader->arena, value);
    *MCA_PUSH(reader->arena, &reader->calls) = use;
  }
  return kept->link ? mca_read_name(mca_strndup(reader->scratch, value, strcspn(value, ",")),
                                    &kept->name, reader->arena, reader->error)
                    : refuse(reader, key);
}

static bool code_field(McaSnapshotReader *reader, const char *key, const char *value) {
  McaKeptInstruction *kept = last_instruction(reader);
  if (is(key, "taken"))
    return mca_read_amount(value, 1, &kept->taken, reader->error);
  if (is(key, "test"))
    return mca_read_count(value, UINT32_MAX, &kept->test, reader->error);
  if (is(key, "of"))
    return find(reader, reader->instances, "loop", folded(reader, value), &kept->instance);
  return is(key, "offset") ? mca_read_offset(value, &kept->offset, reader->error)
                           : read_link(reader, key, value);
}

static bool read_code(McaSnapshotReader *reader, char *text) {
  McaSnapshot *snapshot = reader->snapshot;
  uint8_t *bytes;
  size_t size;
  if (!mca_parse_hex(mca_next_word(&text), reader->scratch, &bytes, &size, reader->error))
    return false;
  if (!size || size > MCA_MAX_INSTRUCTION_BYTES)
    return mca_fail(reader->error, "'code' needs from 1 to %d bytes", MCA_MAX_INSTRUCTION_BYTES);
  McaKeptInstruction *kept = MCA_PUSH(reader->arena, &snapshot->code);
  *kept = reader->next;
  kept->taken = -1;
  kept->code.length = (uint8_t)size;
  memcpy(kept->code.bytes, bytes, size);
  reader->next = (McaKeptInstruction){0};
  snapshot->hot_count += !reader->is_cold;
  return read_fields(reader, text, code_field);
}

static bool case_field(McaSnapshotReader *reader, const char *key, const char *value) {
  McaKeptInstruction *kept = last_instruction(reader);
  return is(key, "taken")
             ? mca_read_amount(value, 1, &kept->jumps.items[kept->jumps.count - 1].share,
                               reader->error)
             : refuse(reader, key);
}

static bool read_case(McaSnapshotReader *reader, char *text) {
  if (!reader->snapshot->code.count)
    return mca_fail(reader->error, "'code' must come before 'case'");
  McaKeptInstruction *kept = last_instruction(reader);
  MCA_PUSH(reader->arena, &kept->jumps)->share = -1;
  Use use = {folded(reader, mca_next_word(&text)), reader->snapshot,
             reader->snapshot->code.count - 1, kept->jumps.count};
  *MCA_PUSH(reader->scratch, &reader->jumps) = use;
  return read_fields(reader, text, case_field);
}

bool mca_read_snapshot_line(McaSnapshotReader *reader, const char *key, char *text) {
  reader->next.starts_block |= is(key, "block");
  if (is(key, "code"))
    return read_code(reader, text);
  if (is(key, "block") || is(key, "label"))
    return read_fields(reader, text, block_field);
  if (is(key, "case"))
    return read_case(reader, text);
  if (is(key, "copy"))
    return read_copy(reader, text);
  if (is(key, "ran"))
    return read_fields(reader, text, run_field);
  reader->is_cold |= is(key, "cold");
  return (is(key, "cold") && !*text) || refuse(reader, key);
}

static bool resolve_names(McaSnapshotReader *reader) {
  McaSnapshot *snapshot = reader->snapshot;
  if (!snapshot->hot_count)
    return mca_fail(reader->error, "it has no code");
  for (size_t i = 0; i < reader->nestings.count; i++) {
    Use use = reader->nestings.items[i];
    if (!find(reader, reader->instances, "loop", use.name,
              &snapshot->loops.items[use.index].facts.outer_instance))
      return false;
  }
  for (size_t i = 0; i < reader->jumps.count; i++) {
    Use use = reader->jumps.items[i];
    uint32_t label;
    if (!find(reader, reader->labels, "label", use.name, &label))
      return false;
    uint32_t place = reader->label_places.items[label - 1];
    if (place == snapshot->code.count)
      return mca_fail(reader->error, "no code follows the label '%.40s'", use.name);
    McaKeptInstruction *kept = &snapshot->code.items[use.index];
    *(use.jump ? &kept->jumps.items[use.jump - 1].target : &kept->target) = place;
  }
  return true;
}

bool mca_end_snapshot(McaSnapshotReader *reader) {
  if (reader->snapshot && !resolve_names(reader))
    return mca_fail(reader->error, "in the function from line %zu: %s", reader->snapshot->line,
                    reader->error->message);
  mca_arena_reset(reader->scratch);
  *reader = (McaSnapshotReader){reader->arena,    reader->error, reader->names,
                                reader->sections, reader->calls, .scratch = reader->scratch};
  return true;
}

bool mca_start_snapshot(McaSnapshotReader *reader, char *text, size_t line) {
  const char *name = mca_next_word(&text);
  if (!mca_end_snapshot(reader) || !define(reader, reader->names, name))
    return false;
  McaSnapshot *snapshot = reader->snapshot = MCA_NEW(reader->arena, McaSnapshot, 1);
  snapshot->line = line;
  reader->instances = mca_numbering_new(reader->arena);
  reader->loops = mca_numbering_new(reader->scratch);
  reader->labels = mca_numbering_new(reader->scratch);
  *MCA_PUSH(reader->arena, &reader->sections) = (Section){snapshot, reader->instances};
  return mca_read_name(mca_strndup(reader->scratch, name, strcspn(name, ",")), &snapshot->symbol,
                       reader->arena, reader->error) &&
         read_fields(reader, text, function_field) &&
         ((reader->has_isa && *snapshot->symbol) ||
          mca_fail(reader->error, "a function needs a name and an 'isa'"));
}

bool mca_link_snapshots(McaSnapshotReader *reader) {
  for (size_t i = 0; i < reader->calls.count; i++) {
    Use use = reader->calls.items[i];
    uint32_t section;
    if (!find(reader, reader->names, "function", use.name, &section))
      return mca_fail(reader->error, "in the function from line %zu: %s", use.snapshot->line,
                      reader->error->message);
    McaSnapshot *callee = reader->sections.items[section - 1].snapshot;
    if (callee->isa != use.snapshot->isa)
      return mca_fail(reader->error, "the function from line %zu calls code of another ISA",
                      use.snapshot->line);
    use.snapshot->code.items[use.index].callee = callee;
  }
  return true;
}

bool mca_resolve_instance(McaSnapshotReader *reader, char *reference, McaEntry *entry) {
  uint32_t number;
  if (!find(reader, reader->names, "function", mca_next_word(&reference), &number))
    return false;
  const Section *section = &reader->sections.items[number - 1];
  if (!find(reader, section->instances, "loop", folded(reader, reference), &entry->instance))
    return false;
  McaSnapshot *snapshot = entry->snapshot = section->snapshot;
  entry->code.isa = snapshot->isa;
  for (size_t i = 0; i < snapshot->loops.count; i++) {
    McaKeptLoop *loop = &snapshot->loops.items[i];
    if (loop->facts.instance != entry->instance)
      continue;
    if (!loop->region.marked || (loop->facts.role == MCA_ROLE_MAIN && !entry->elements)) {
      entry->elements = loop->facts.elements;
      entry->elements_scale = loop->facts.elements_scale;
    }
    loop->region.marked = true;
  }
  return true;
}
