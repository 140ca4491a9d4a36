// mca bench [MNEMONIC...]: chooses the forms and the model, and times one form after another.
#include <stdlib.h>
#include <string.h>

#include "bench/layer.h"
#include "bench/ports.h"
#include "cli/bench/form_report.h"

typedef MCA_LIST(const McaInstruction *) Selection;

// Of one form's encodings, the older stays first.
static int by_form(const void *left_example, const void *right_example) {
  const McaInstruction *left = *(const McaInstruction *const *)left_example;
  const McaInstruction *right = *(const McaInstruction *const *)right_example;
  int order = strverscmp(left->form, right->form);
  return order ? order : left < right ? -1 : 1;
}

static bool unknown_name(const char *name, const McaInstruction *examples, size_t count,
                         McaArena *arena, McaError *error) {
  const char *shorter = mca_strndup(arena, name, *name ? strlen(name) - 1 : 0);
  for (size_t i = 0; i < count && strchr("bwlq", name[strlen(shorter)]); i++)
    if (mca_form_is_named(examples[i].form, shorter))
      return mca_fail(error, "no instruction is called '%s'; without its size suffix it is '%s'",
                      name, shorter);
  return mca_fail(error,
                  "no instruction is called '%s'; mnemonics are the vendor's, with conditions "
                  "spelled as in 'cmovz' and 'setnbe'",
                  name);
}

static bool select_forms(const McaNameList *names, const McaInstruction *examples, size_t count,
                         McaArena *arena, Selection *selection, McaError *error) {
  bool *chosen = MCA_NEW(arena, bool, count);
  for (size_t n = 0; n < names->count; n++) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
      bool named = mca_form_is_named(examples[i].form, names->items[n]);
      chosen[i] |= named;
      found |= named;
    }
    if (!found)
      return unknown_name(names->items[n], examples, count, arena, error);
  }
  for (size_t i = 0; i < count; i++)
    if (chosen[i] || !names->count)
      *MCA_PUSH(arena, selection) = &examples[i];
  qsort(selection->items, selection->count, sizeof *selection->items, by_form);
  return true;
}

// A host that no model describes is still timed, unless the model is what was asked for.
static bool choose_model(const McaBenchOptions *options, McaBench *bench, McaArena *arena,
                         McaError *error) {
  const char *remark = NULL;
  McaError why_none;
  const McaCore *core =
      mca_core_resolve(options->arch ? options->arch : "native", arena, &remark, &why_none);
  if (core && core->isa != bench->lab.host->isa) {
    mca_fail(&why_none, "%s has no timings for this host's instruction set", core->name);
    core = NULL;
  }
  if (!core && (options->arch || options->format >= MCA_BENCH_CORE))
    return mca_fail(error, "%s%s", why_none.message,
                    options->arch ? "" : "; --arch must name the host's nearest relative");
  if (!options->quiet && (remark || !core))
    mca_print_note(core ? remark : why_none.message, arena);
  bench->core = core;
  return true;
}

// A form that the host lacks in one encoding gets its chance in the next.
static size_t measure_all(McaBenchSession *session, McaBench *bench, const Selection *selection,
                          McaArena *arena, McaFormResult *results) {
  size_t count = 0;
  for (size_t i = 0; i < selection->count && !bench->failed; i++) {
    const McaInstruction *form = selection->items[i];
    if (count && strcmp(results[count - 1].form->form, form->form) == 0) {
      if (!results[count - 1].absent)
        continue;
      count--;
    }
    McaFormResult *result = &results[count++];
    mca_arena_reset(bench->lab.arena);
    mca_measure_form(bench, form, arena, result);
    // A sweep has no time for the ports of memory forms, which are those of their register forms.
    if (session->options->mnemonics.count || !form->access_count)
      mca_measure_ports(bench, result);
    mca_bench_progress(session, i + 1, selection->count, "forms");
    if (result->noisy)
      break;
  }
  mca_progress_clear(&session->progress);
  return count;
}

bool mca_bench_forms(McaBenchSession *session, McaArena *arena, McaError *error) {
  const McaBenchOptions *options = session->options;
  McaDecoders decoders = {.arena = arena};
  McaBench bench = {.lab = {.host = mca_bench_host(error), .arena = mca_arena_child(arena)},
                    .clock = &session->clock,
                    .strict = options->format >= MCA_BENCH_CORE && !options->clock.allows_noise,
                    .hurries = !options->mnemonics.count || options->clock.allows_noise,
                    .idle_wait = options->mnemonics.count ? options->clock.patience / 3 : 0};
  if (!bench.lab.host ||
      !(bench.lab.decoder = mca_decoder(&decoders, bench.lab.host->isa, error)) ||
      !choose_model(options, &bench, arena, error))
    return false;
  size_t example_count;
  const McaInstruction *examples =
      bench.lab.host->generator->examples(bench.lab.decoder, arena, &example_count);
  Selection selection = {0};
  if (!select_forms(&options->mnemonics, examples, example_count, arena, &selection, error) ||
      !mca_bench_start(session, "forms", arena, error))
    return false;
  bench.journal = session->journal;
  const char *noise = bench.core && !options->skips_ports
                          ? mca_choose_blockers(&bench, examples, example_count)
                          : NULL;
  if (noise)
    return mca_fail(error, "%s; %s", noise, mca_bench_noise_advice(options));

  McaFormResult *results = MCA_NEW(arena, McaFormResult, selection.count);
  size_t count = measure_all(session, &bench, &selection, arena, results);
  if (bench.failed)
    return mca_fail(error, "%s", bench.error.message);
  if (count && results[count - 1].noisy)
    return mca_fail(error, "%s; %s", results[count - 1].skipped, mca_bench_noise_advice(options));
  bench.may_throttle =
      !bench.strict ||
      !mca_clock_watch(&session->clock, mca_seconds_now() + options->clock.patience) ||
      mca_clock_throttles(&session->clock);
  McaFormReport report = {session, bench.core, results, count};
  if (options->format == MCA_BENCH_TEXT)
    mca_write_form_table(&report, arena);
  else if (options->format == MCA_BENCH_JSON)
    mca_write_form_json(&report, arena);
  else
    return mca_write_layer(session->out, &bench, results, count, session->processor,
                           options->format == MCA_BENCH_CORE, arena, error);
  return true;
}
