#include <inttypes.h>
#include <string.h>

#include "base/sorted.h"
#include "flow/flow_graph.h"
#include "gate/baseline_words.h"
#include "gate/snapshot_text.h"

typedef struct Section {
  McaSnapshot *snapshot;
  const char *name; // its symbol, and a number if that is not the first of the symbol
  bool is_written;  // false if another section stands for it
  const char **instance_names;
} Section;

struct McaSnapshotWriter {
  McaDecoders *decoders;
  McaArena *arena;
  McaNumbering *snapshots;
  MCA_LIST(Section) sections; // by the number of their snapshots
  MCA_LIST(Section *) sorted;
};

static Section *section_of(McaSnapshotWriter *writer, McaSnapshot *snapshot) {
  size_t number = mca_number_of_bytes(writer->snapshots, &snapshot, sizeof snapshot);
  if (number == writer->sections.count)
    MCA_PUSH(writer->arena, &writer->sections)->snapshot = snapshot;
  return &writer->sections.items[number];
}

static int by_content(const void *left, const void *right) {
  const Section *a = *(Section *const *)left, *b = *(Section *const *)right;
  int order = mca_compare_snapshots(a->snapshot, b->snapshot);
  return order ? order : MCA_ORDER(a, b);
}

// A callee that is in several files is written once. Those with loops to compare come first among
// their like, and are all written.
static void name_sections(McaSnapshotWriter *writer, size_t compared_count) {
  for (size_t i = 0; i < writer->sections.count; i++)
    *MCA_PUSH(writer->arena, &writer->sorted) = &writer->sections.items[i];
  MCA_SORT(&writer->sorted, by_content);
  const Section *last = NULL;
  for (size_t i = 0, copies = 0; i < writer->sorted.count; i++) {
    Section *section = writer->sorted.items[i];
    bool has_namesake = last && strcmp(last->snapshot->symbol, section->snapshot->symbol) == 0;
    if (has_namesake && section >= writer->sections.items + compared_count &&
        mca_same_snapshot(last->snapshot, section->snapshot, writer->arena)) {
      section->name = last->name;
      continue;
    }
    copies = has_namesake ? copies + 1 : 1;
    section->name = mca_escaped_name(section->snapshot->symbol, true, writer->arena);
    if (copies > 1)
      section->name = mca_format(writer->arena, "%s,%zu", section->name, copies);
    section->is_written = true;
    last = section;
  }
}

McaSnapshotWriter *mca_snapshot_writer(const McaEntryList *entries, McaDecoders *decoders,
                                       McaArena *arena) {
  McaSnapshotWriter *writer = MCA_NEW(arena, McaSnapshotWriter, 1);
  *writer = (McaSnapshotWriter){decoders, arena, .snapshots = mca_numbering_new(arena)};
  for (size_t i = 0; i < entries->count; i++)
    if (entries->items[i].snapshot)
      section_of(writer, entries->items[i].snapshot);
  size_t compared_count = writer->sections.count;
  for (size_t i = 0; i < writer->sections.count; i++) {
    const McaSnapshot *caller = writer->sections.items[i].snapshot;
    for (size_t j = 0; j < caller->code.count; j++)
      if (caller->code.items[j].callee)
        section_of(writer, caller->code.items[j].callee);
  }
  name_sections(writer, compared_count);
  return writer;
}

static bool decode(McaSnapshotWriter *writer, const McaSnapshot *snapshot, size_t index,
                   McaInstruction *instruction) {
  McaError ignored;
  const McaDecoder *decoder = mca_decoder(writer->decoders, snapshot->isa, &ignored);
  McaBytes bytes = mca_kept_bytes(snapshot, index);
  return decoder && mca_next_instruction(decoder, &bytes, instruction) && !bytes.size;
}

// A new name among `used`, for what starts at instruction `first`.
static const char *name_at(McaSnapshotWriter *writer, const McaSnapshot *snapshot, size_t first,
                           McaNumbering *used, McaArena *arena) {
  enum { TELLING_INSTRUCTIONS = 4 };
  uint32_t hash = 0;
  McaInstruction instruction;
  for (size_t i = first; i < first + TELLING_INSTRUCTIONS && i < snapshot->code.count; i++)
    if (decode(writer, snapshot, i, &instruction))
      hash = hash * 31 + mca_hash_bytes(instruction.form, strlen(instruction.form));
  const char *stem = mca_format(arena, "%04x", (hash ^ hash >> 16) & 0xffff), *name = stem;
  for (size_t known = mca_numbering_count(used), copy = 2; mca_number_of(used, name) < known;)
    name = mca_format(arena, "%s-%zu", stem, copy++);
  return name;
}

static const char **instance_names(McaSnapshotWriter *writer, Section *section) {
  if (section->instance_names)
    return section->instance_names;
  const McaSnapshot *snapshot = section->snapshot;
  McaArena *scratch = mca_arena_child(writer->arena);
  const uint32_t *instances = mca_snapshot_instances(snapshot, true, scratch);
  size_t *firsts = MCA_NEW(scratch, size_t, snapshot->instance_count + 1);
  for (size_t i = snapshot->code.count; i-- > 0;)
    firsts[instances[i]] = i;
  McaNumbering *used = mca_numbering_new(scratch);
  const char **names = MCA_NEW(writer->arena, const char *, snapshot->instance_count + 1);
  for (uint32_t i = 1; i <= snapshot->instance_count; i++)
    names[i] = name_at(writer, snapshot, firsts[i], used, writer->arena);
  mca_arena_free(scratch);
  return section->instance_names = names;
}

const char *mca_instance_reference(McaSnapshotWriter *writer, const McaEntry *entry) {
  Section *section = section_of(writer, entry->snapshot);
  return mca_format(writer->arena, "%s %s", section->name,
                    instance_names(writer, section)[entry->instance]);
}

static void write_count(FILE *out, const char *key, uint64_t count) {
  if (count)
    fprintf(out, " %s=%" PRIu64, key, count);
}

// Returns the name of each machine loop: that of its instance, and its place among the copies.
static const char **write_loops(FILE *out, const McaSnapshot *snapshot, const char **instances,
                                McaArena *arena) {
  const char **names = MCA_NEW(arena, const char *, snapshot->loops.count);
  for (size_t i = 0, copy = 0; i < snapshot->loops.count; i++) {
    const McaLoopFacts *facts = &snapshot->loops.items[i].facts;
    copy = i && facts->instance == snapshot->loops.items[i - 1].facts.instance ? copy + 1 : 1;
    names[i] = mca_format(arena, "%s.%zu", instances[facts->instance], copy);
    fprintf(out, "  copy %s role=%s", names[i], mca_role_name(facts->role));
    if (facts->outer_instance)
      fprintf(out, " inside=%s", instances[facts->outer_instance]);
    write_count(out, "part", facts->part);
    write_count(out, "work", facts->work > 1 ? facts->work : 0);
    write_count(out, facts->elements_scale ? "scalable-elements" : "elements", facts->elements);
    write_count(out, facts->trips_are_given ? "given-trips" : "trips", facts->trips);
    if (facts->data)
      fprintf(out, " data=%s", mca_data_level_name(facts->data));
    if (facts->role == MCA_ROLE_GONE)
      write_count(out, "fate", snapshot->loops.items[i].region.fate_kind);
    fputc('\n', out);
  }
  return names;
}

static const char **name_labels(McaSnapshotWriter *writer, const McaSnapshot *snapshot,
                                McaArena *arena) {
  const char **labels = MCA_NEW(arena, const char *, snapshot->code.count);
  for (size_t i = 0; i < snapshot->code.count; i++) {
    const McaKeptInstruction *kept = &snapshot->code.items[i];
    if (kept->link == MCA_LINK_LABEL)
      labels[kept->target] = "";
    for (size_t j = 0; j < kept->jumps.count; j++)
      labels[kept->jumps.items[j].target] = "";
  }
  McaNumbering *used = mca_numbering_new(arena);
  for (size_t i = 0; i < snapshot->code.count; i++)
    if (labels[i])
      labels[i] = name_at(writer, snapshot, i, used, arena);
  return labels;
}

static const char *link_text(McaSnapshotWriter *writer, const McaKeptInstruction *kept,
                             const char **labels, McaArena *arena) {
  if (kept->link == MCA_LINK_NONE)
    return "";
  if (kept->link == MCA_LINK_LABEL)
    return mca_format(arena, " to=%s", labels[kept->target]);
  if (kept->callee)
    return mca_format(arena, " call=%s", section_of(writer, kept->callee)->name);
  const char *key = kept->link == MCA_LINK_CALL   ? "import"
                    : kept->link == MCA_LINK_STOP ? "stop"
                                                  : "data";
  return mca_format(arena, " %s=%s%s", key, mca_escaped_name(kept->name, true, arena),
                    kept->offset ? mca_format(arena, " offset=%" PRId64, kept->offset) : "");
}

static void write_instruction(McaSnapshotWriter *writer, FILE *out, Section *section, size_t index,
                              const char **labels, McaArena *arena) {
  enum { COMMENT_COLUMN = 32 };
  const McaSnapshot *snapshot = section->snapshot;
  const McaKeptInstruction *kept = &snapshot->code.items[index];
  int width = fprintf(out, "    code ");
  for (size_t i = 0; i < kept->code.length; i++)
    width += fprintf(out, "%02x", kept->code.bytes[i]);
  width += fprintf(out, "%s", link_text(writer, kept, labels, arena));
  if (kept->taken >= 0)
    width += fprintf(out, " taken=%.4g", kept->taken);
  if (kept->test)
    width += fprintf(out, " test=%" PRIu32, kept->test);
  if (kept->instance)
    width += fprintf(out, " of=%s", instance_names(writer, section)[kept->instance]);
  McaInstruction instruction;
  if (decode(writer, snapshot, index, &instruction)) {
    const McaDecoder *decoder = &writer->decoders->opened[snapshot->isa];
    const char *text = decoder->isa->print(decoder->state, &instruction, MCA_SYNTAX_GNU, arena);
    // The target that it would show is made up.
    bool has_target = kept->link != MCA_LINK_NONE && kept->link != MCA_LINK_DATA;
    fprintf(out, "%*s # %.*s", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 0, "",
            (int)strcspn(text, has_target ? " \t" : ""), text);
  }
  fputc('\n', out);
  for (size_t i = 0; i < kept->jumps.count; i++) {
    McaKeptJump jump = kept->jumps.items[i];
    fprintf(out, "    case %s%s\n", labels[jump.target],
            jump.share >= 0 ? mca_format(arena, " taken=%.4g", jump.share) : "");
  }
}

static void write_section(McaSnapshotWriter *writer, FILE *out, Section *section, McaArena *arena) {
  const McaSnapshot *snapshot = section->snapshot;
  fprintf(out, "\nfunction %s isa=%s", section->name, mca_isa(snapshot->isa)->name);
  write_count(out, "page-offset", snapshot->page_offset);
  fputc('\n', out);
  if (snapshot->whole_cycles > 0)
    fprintf(out, "  ran own=%.4g whole=%.4g instructions=%.4g%s\n", snapshot->own_cycles,
            snapshot->whole_cycles, snapshot->instructions,
            snapshot->is_thin ? " excerpts=few" : "");
  const char **loops = write_loops(out, snapshot, instance_names(writer, section), arena);
  const char **labels = name_labels(writer, snapshot, arena);
  for (size_t i = 0; i < snapshot->code.count; i++) {
    const McaKeptInstruction *kept = &snapshot->code.items[i];
    if (i == snapshot->hot_count)
      fputs("  cold\n", out);
    if (kept->starts_block || labels[i]) {
      fputs(kept->starts_block ? "  block" : "  label", out);
      if (labels[i])
        fprintf(out, " name=%s", labels[i]);
      if (kept->loop)
        fprintf(out, " in=%s", loops[kept->loop - 1]);
      if (kept->frequency > 0)
        fprintf(out, " frequency=%.2g", kept->frequency);
      fputc('\n', out);
    }
    write_instruction(writer, out, section, i, labels, arena);
  }
}

void mca_write_snapshots(McaSnapshotWriter *writer, FILE *out) {
  McaArena *scratch = mca_arena_child(writer->arena);
  for (size_t i = 0; i < writer->sorted.count; i++, mca_arena_reset(scratch))
    if (writer->sorted.items[i]->is_written)
      write_section(writer, out, writer->sorted.items[i], scratch);
  mca_arena_free(scratch);
}
