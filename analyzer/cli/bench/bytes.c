// mca bench --bytes: times each row of a CSV file.
#include "bench/bytes.h"

#include <errno.h>
#include <string.h>

#include "cli/bench/session.h"
#include "input/code_rows.h"

static const char *input_name(const char *path) { return strcmp(path, "-") ? path : "<stdin>"; }

typedef struct Input {
  MCA_LIST(McaCodeRow) rows;
  bool named;
} Input;

static bool read_rows(const char *path, McaArena *arena, Input *input, McaError *error) {
  FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
  if (!file)
    return mca_fail(error, "cannot open %s: %s", path, strerror(errno));
  if (file != stdin)
    mca_close_with(arena, file);
  McaRowReader reader = {.lines = {.file = file, .name = input_name(path), .arena = arena}};
  for (McaCodeRow row; mca_read_code_row(&reader, arena, &row, error);)
    *MCA_PUSH(arena, &input->rows) = row;
  input->named = reader.name;
  return !reader.lines.failed;
}

// {"cycles", "spread", "caveat"} or {"skipped"}, with "throttled" or "noisy" if another try may do
// better. NULL when the host would not run it.
static json_t *time_row(McaBenchSession *session, const McaCodeRow *row, McaArena *arena,
                        McaError *error) {
  if (row->fault)
    return mca_skipped_result(mca_printable(arena, row->fault), false);
  McaTimedBytes timed;
  McaVisitOutcome visit =
      mca_time_bytes(row->code, session->options->shape, &session->clock, arena, &timed, error);
  if (visit == MCA_VISIT_REFUSED)
    return NULL;
  if (visit == MCA_VISIT_CLEAN && timed.time.throttled)
    return json_pack("{sf sf ss sb}", "cycles", timed.time.cycles, "spread", timed.time.spread,
                     "caveat",
                     mca_format(arena, "it may be faster: the chip kept throttling busy code%s%s",
                                timed.caveat ? "; and " : "", mca_or_empty(timed.caveat)),
                     "throttled", true);
  if (visit == MCA_VISIT_CLEAN)
    return json_pack("{sf sf ss*}", "cycles", timed.time.cycles, "spread", timed.time.spread,
                     "caveat", timed.caveat);
  return mca_skipped_result(error->message, visit == MCA_VISIT_NOISY);
}

// From the journal, or else timed. NULL when the run cannot go on.
static const json_t *result_of(McaBenchSession *session, const McaCodeRow *row, McaArena *arena,
                               McaError *error) {
  const char *key = mca_format(arena, "%s,%u", row->hex, (unsigned)row->code.address);
  json_t *result = row->fault ? NULL : mca_journal_find(session->journal, key);
  if (result)
    return result;
  McaError reason;
  result = mca_json_with(arena, time_row(session, row, arena, &reason));
  if (!result) {
    *error = reason;
    return NULL;
  }
  if (json_object_get(result, "noisy")) {
    mca_fail(error, "%s; %s", reason.message, mca_bench_noise_advice(session->options));
    return NULL;
  }
  if (row->fault || json_object_get(result, "throttled"))
    return result;
  return mca_journal_add(session->journal, key, json_incref(result), error) ? result : NULL;
}

// Quotes it if need be.
static void write_csv_field(FILE *out, const char *field) {
  if (!strpbrk(field, ",;\"")) {
    fputs(field, out);
    return;
  }
  fputc('"', out);
  for (; *field; field++) {
    if (*field == '"')
      fputc('"', out);
    fputc(*field, out);
  }
  fputc('"', out);
}

static void write_csv_row(FILE *out, const McaCodeRow *row, bool named, const json_t *cycles,
                          McaArena *arena) {
  if (named) {
    write_csv_field(out, mca_printable(arena, row->name));
    fputc(',', out);
  }
  write_csv_field(out, mca_printable(arena, row->hex));
  fprintf(out, ",%u,", (unsigned)row->code.address);
  if (json_is_number(cycles))
    fprintf(out, "%.3f\n", json_number_value(cycles));
  else
    fputs("nan\n", out);
}

static json_t *json_row(const McaCodeRow *row, bool named, const json_t *result, McaArena *arena) {
  return json_pack(
      "{ss? ss si sO? sO? sO? sO?}", "name", named ? mca_printable(arena, row->name) : NULL, "hex",
      mca_printable(arena, row->hex), "offset", (int)row->code.address, "cycles",
      json_object_get(result, "cycles"), "spread", json_object_get(result, "spread"), "caveat",
      json_object_get(result, "caveat"), "skipped", json_object_get(result, "skipped"));
}

static void print_remark(McaBenchSession *session, const McaCodeRow *row, const json_t *result,
                         McaArena *arena) {
  const char *skipped = json_string_value(json_object_get(result, "skipped"));
  const char *caveat = json_string_value(json_object_get(result, "caveat"));
  if (!skipped && !caveat)
    return;
  mca_progress_clear(&session->progress);
  fprintf(stderr, "%s:%zu: %s: %s\n",
          mca_printable(arena, input_name(session->options->bytes_path)), row->line,
          row->fault ? "error"
          : skipped  ? "skipped"
                     : "note",
          mca_printable(arena, skipped ? skipped : caveat));
}

bool mca_bench_bytes(McaBenchSession *session, McaArena *arena, McaError *error) {
  const McaBenchOptions *options = session->options;
  bool as_json = options->format == MCA_BENCH_JSON;
  Input input = {0};
  if (!read_rows(options->bytes_path, arena, &input, error) ||
      !mca_bench_start(session, options->shape == MCA_SHAPE_LOOP ? "loops" : "unrolled code", arena,
                       error))
    return false;
  const char *clock = mca_clock_name(&session->clock);
  json_t *report = json_pack("{si ss ss s[]}", "version", 1, "processor", session->processor,
                             "clock", clock, "rows");
  mca_json_with(arena, report);
  if (!as_json && !options->quiet)
    fprintf(stderr, "mca: timing on %s with %s\n", session->processor, clock);
  if (!as_json)
    fprintf(session->out, "%shex,offset,reference\n", input.named ? "name," : "");

  McaArena *scratch = mca_arena_child(arena);
  // Row by row, so that an interrupt cuts none in two, and nothing is timed that nobody can read.
  for (size_t i = 0; i < input.rows.count && fflush(session->out) == 0 && !ferror(session->out);
       i++) {
    mca_arena_reset(scratch);
    const McaCodeRow *row = &input.rows.items[i];
    const json_t *result = result_of(session, row, scratch, error);
    if (!result) {
      mca_progress_clear(&session->progress);
      return false;
    }
    session->has_faulty_rows |= row->fault != NULL;
    print_remark(session, row, result, scratch);
    if (as_json) {
      json_array_append_new(json_object_get(report, "rows"),
                            json_row(row, input.named, result, scratch));
    } else {
      mca_progress_clear(&session->progress);
      write_csv_row(session->out, row, input.named, json_object_get(result, "cycles"), scratch);
    }
    mca_bench_progress(session, i + 1, input.rows.count, "rows");
  }
  mca_progress_clear(&session->progress);
  if (as_json)
    mca_print_json(session->out, json_incref(report), JSON_INDENT(1) | JSON_REAL_PRECISION(5));
  return true;
}
