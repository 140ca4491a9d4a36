#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "gate/baseline.h"
#include "gate/baseline_words.h"
#include "gate/score.h"
#include "gate/snapshot_text.h"

enum { HEX_COLUMNS = 20, UNDECODED_BYTES_PER_LINE = 16 };

typedef struct Writer {
  FILE *out;
  McaScorer scorer;
  McaArena *scratch; // for one loop
  McaSnapshotWriter *snapshots;
} Writer;

static void write_text(Writer *writer, const char *key, const char *text) {
  fprintf(writer->out, "%s%s%s\n", key, *text ? " " : "",
          mca_escaped_name(text, false, writer->scratch));
}

static void write_texts(Writer *writer, const char *key, McaTextList texts) {
  for (size_t i = 0; i < texts.count; i++)
    write_text(writer, key, texts.items[i]);
}

static int by_function(const void *left, const void *right) {
  const McaEntry *a = left, *b = right;
  int order = strcmp(a->function, b->function);
  return order ? order : strcmp(basename(a->file), basename(b->file));
}

// Keeps of each path the file's name, and only as many folders as tell it from another file with a
// function of the same name. What is left is the same in every checkout and build folder.
static McaEntryList shorten_paths(const McaEntryList *entries, McaArena *arena) {
  size_t count = entries->count;
  McaEntry *whole = mca_copy(arena, entries->items, count * sizeof(McaEntry));
  qsort(whole, count, sizeof(McaEntry), by_function);
  McaEntryList shortened = {0};
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && by_function(&whole[first], &whole[end]) == 0)
      end++;
    for (size_t i = first; i < end; i++) {
      const char *file = whole[i].file;
      size_t shared = 0;
      for (size_t j = first; j < end; j++) {
        size_t common =
            strcmp(file, whole[j].file) ? mca_shared_components(file, whole[j].file) : 0;
        shared = common > shared ? common : shared;
      }
      const char *start = file + strlen(file);
      while (start > file && (start[-1] != '/' || shared-- > 0))
        start--;
      McaEntry *entry = MCA_PUSH(arena, &shortened);
      *entry = whole[i];
      entry->file = start;
    }
  }
  mca_sort_entries(&shortened, arena);
  return shortened;
}

// For whoever reviews the change. Nothing reads these back.
static bool write_figures(Writer *writer, const McaEntry *entry, McaError *error) {
  McaCoreList cores;
  if (!mca_cores_of(&writer->scorer, entry, NULL, &cores, error))
    return false;
  for (size_t i = 0; i < cores.count; i++) {
    McaScore score = mca_score(&writer->scorer, entry, cores.items[i], MCA_WEIGHTS_KEPT);
    const char *core = mca_printable(writer->scratch, cores.items[i]->name);
    if (score.missing)
      fprintf(writer->out, "  # no figure on %s\n", core);
    else
      fprintf(writer->out, "  # %s on %s\n", mca_score_text(&score, writer->scratch), core);
  }
  // A core file's path would not hold in another checkout. `native` is a built-in core's copy.
  const char *prefix = "  cores";
  for (size_t i = 0; entry->core_count && i < cores.count && i < MCA_MAX_BASELINE_CORES; i++) {
    for (size_t j = 0; j < mca_builtin_core_count(); j++) {
      if (mca_builtin_core(j)->timings == cores.items[i]->timings) {
        fprintf(writer->out, "%s %s", prefix, cores.items[i]->name);
        prefix = "";
      }
    }
  }
  fputs(*prefix ? "" : "\n", writer->out);
  return true;
}

static void write_run(Writer *writer, const McaDecoder *decoder, McaBytes run) {
  fprintf(writer->out, "  at 0x%" PRIx64 "\n", run.address);
  while (run.size) {
    McaInstruction instruction;
    bool decoded = decoder && decoder->isa->decode(decoder->state, run, 0, &instruction);
    size_t length = decoded ? instruction.length : UNDECODED_BYTES_PER_LINE;
    length = length < run.size ? length : run.size;
    fputs("  code ", writer->out);
    for (size_t i = 0; i < length; i++)
      fprintf(writer->out, "%02x", run.data[i]);
    if (decoded) {
      const char *text =
          decoder->isa->print(decoder->state, &instruction, MCA_SYNTAX_GNU, writer->scratch);
      int padding = HEX_COLUMNS - 2 * (int)length;
      fprintf(writer->out, "%*s # %s", padding > 0 ? padding : 0, "", text);
    }
    fputc('\n', writer->out);
    run = mca_bytes_after(run, length);
  }
}

static void write_code(Writer *writer, const McaEntry *entry) {
  const McaCode *code = &entry->code;
  const McaIsa *isa = mca_isa(code->isa);
  fprintf(writer->out, "  isa %s\n", isa->name);
  if (entry->elements)
    fprintf(writer->out, "  elements %" PRIu32 "%s\n", entry->elements,
            entry->elements_scale ? " scalable" : "");
  if (code->shape == MCA_SHAPE_STRAIGHT)
    fputs("  shape straight\n", writer->out);
  for (size_t i = 0; i < code->fact_count; i++) {
    McaEntryFact fact = code->facts[i];
    if (fact.reg != MCA_NO_REGISTER && isa->register_name(fact.reg))
      fprintf(writer->out, "  entry %s %u %" PRId64 "\n", isa->register_name(fact.reg), fact.origin,
              fact.offset);
  }
  McaError ignored;
  const McaDecoder *decoder = mca_decoder(writer->scorer.decoders, code->isa, &ignored);
  for (size_t i = 0; i < code->path_count; i++)
    write_run(writer, decoder, code->path[i]);
}

static bool write_entry(Writer *writer, const McaEntry *entry, McaError *error) {
  write_text(writer, "\nloop", entry->function);
  if (*entry->file)
    write_text(writer, "  file", entry->file);
  fprintf(writer->out, "  order %" PRIu32 "\n", entry->order);
  if (entry->name)
    write_text(writer, "  name", entry->name);
  if (strcmp(entry->host, entry->function) != 0)
    write_text(writer, "  in", entry->host);
  if (!entry->has_mark)
    fputs("  mark none\n", writer->out);
  if (entry->budget > 0)
    fprintf(writer->out, "  budget %g\n", entry->budget);
  if (!mca_entry_has_code(entry)) {
    fputs("  no-code\n", writer->out);
    return true;
  }
  if (!write_figures(writer, entry, error))
    return false;
  if (entry->vector_factor)
    fprintf(writer->out, "  vector-factor %" PRIu32 "\n", entry->vector_factor);
  if (entry->run_cycles > 0)
    fprintf(writer->out, "  ran %.4g\n", entry->run_cycles);
  if (entry->snapshot)
    fprintf(writer->out, "  instance %s\n", mca_instance_reference(writer->snapshots, entry));
  else
    write_code(writer, entry);
  return true;
}

bool mca_baseline_write(FILE *out, const McaBaseline *baseline, McaArena *arena, McaError *error) {
  const McaEntryList *entries = &baseline->entries;
  if (entries->count > MCA_MAX_BASELINE_LOOPS)
    return mca_fail(error, "%zu loops are more than a baseline's limit of %d", entries->count,
                    MCA_MAX_BASELINE_LOOPS);
  Writer writer = {out, mca_scorer(arena), mca_arena_child(arena), NULL};
  McaEntryList shortened = shorten_paths(entries, arena);
  fprintf(out,
          "%s %d\n# Written by 'mca baseline'. Checks read the code and ignore the comments.\n",
          MCA_BASELINE_HEADING, MCA_BASELINE_VERSION);
  writer.snapshots = mca_snapshot_writer(&shortened, writer.scorer.decoders, arena);
  write_texts(&writer, "compiler", baseline->setting.compilers);
  write_texts(&writer, "flag", baseline->setting.flags);
  write_texts(&writer, "ignore", baseline->ignored);
  const McaRecordedRun *run = &baseline->run;
  if (run->core)
    fprintf(out, "run %s %s %.6g %.6g\n", run->core, run->model, run->cycles, run->instructions);
  for (size_t i = 0; i < shortened.count; i++) {
    if (!write_entry(&writer, &shortened.items[i], error))
      return false;
    mca_arena_reset(writer.scratch);
    mca_scorer_tidy(&writer.scorer);
  }
  mca_write_snapshots(writer.snapshots, out);
  fputs("\nend\n", out);
  return ftell(out) <= (long)MCA_MAX_BASELINE_MIB << 20 ||
         mca_fail(error, "the baseline would be larger than the limit of %d MiB",
                  MCA_MAX_BASELINE_MIB);
}
