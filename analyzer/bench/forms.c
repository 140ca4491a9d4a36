#include "bench/forms.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "bench/sandbox.h"

enum { ABSENT_TO_KNOW = 4 }; // forms of an extension, of which none ran

bool mca_form_is_named(const char *form, const char *name) {
  size_t length = strlen(name);
  return strncasecmp(form, name, length) == 0 && (!form[length] || form[length] == ' ');
}

bool mca_cpi_differs(McaFigure cpi) {
  return fabs(cpi.measured - cpi.model) > 0.1 * fmin(cpi.measured, cpi.model) + 0.02;
}

bool mca_is_doubtful(const McaPathLatency *latency) {
  return latency->approximate && latency->path.from.role == MCA_USE_ADDRESS;
}

bool mca_latency_differs(const McaPathLatency *latency) {
  McaFigure cycles = latency->cycles;
  return fabs(cycles.measured - cycles.model) >
         (mca_is_doubtful(latency) ? 2 : 0) + fmax(0.7, 0.08 * cycles.measured);
}

McaFigure mca_longest_latency(const McaFormResult *result) {
  McaFigure longest = {NAN, NAN};
  for (size_t i = 0; i < result->latency_count; i++) {
    const McaPathLatency *latency = &result->latencies[i];
    if (latency->path.from.role == MCA_USE_ADDRESS)
      continue;
    longest.measured = fmax(longest.measured, latency->cycles.measured);
    longest.model = fmax(longest.model, latency->cycles.model);
  }
  return longest;
}

// Resets cut chains, but take slots and ports of their own: the faster stream counts.
static void measure_cpi(McaBench *bench, McaFormResult *result) {
  unsigned plain_helpers = 0;
  for (int resets = 0; resets < 2 && !result->absent; resets++) {
    McaExperiment stream;
    if (!mca_design_stream(&bench->lab, result->form, resets, &stream) ||
        (resets && stream.helpers == plain_helpers))
      continue;
    plain_helpers = stream.helpers;
    double model = mca_model_experiment(bench, &stream);
    double cycles = mca_run_experiment(bench, &stream, resets ? "reset" : "stream", model, result);
    result->absent = result->skipped && strcmp(result->skipped, mca_illegal_instruction) == 0;
    if (isnan(cycles) || cycles > result->cpi.measured * 0.95)
      continue;
    result->cpi = (McaFigure){cycles, model};
    result->resets = resets;
    result->helpers = stream.helpers;
  }
}

// What the helpers add to each link of a chain.
static double helper_cycles(McaBench *bench, const McaExperiment *chain, McaFormResult *result) {
  double cycles = chain->helper_cycles;
  for (unsigned i = 0; i < chain->crossing_count; i++) {
    McaExperiment trip;
    if (!mca_design_round_trip(&bench->lab, result->form, chain->crossings[i], &trip))
      return NAN;
    // Under the helper's name, so that it is timed once for all forms.
    McaFormResult helper = {.form = trip.round.instructions.items, .noisy = result->noisy};
    cycles += mca_run_experiment(bench, &trip, "round trip", NAN, &helper) / 2;
    if (helper.noisy && !result->noisy) {
      result->noisy = true;
      result->skipped = helper.skipped;
    }
  }
  return cycles;
}

static void measure_latency(McaBench *bench, McaPath path, McaFormResult *result) {
  McaExperiment chain;
  if (!mca_design_chain(&bench->lab, result->form, path, &chain))
    return;
  const char *name =
      mca_format(bench->lab.arena, "%s%u to %u", path.from.file == MCA_FILE_FLAGS ? "flags " : "",
                 path.from.operand, path.to.operand);
  if (chain.crossing_count && path.from.role == MCA_USE_ADDRESS)
    chain.tolerance = 0.2;
  double model = mca_model_experiment(bench, &chain);
  double link = mca_run_experiment(bench, &chain, name, model, result);
  double helpers = helper_cycles(bench, &chain, result);
  if (isnan(link - helpers))
    return;
  result->latencies[result->latency_count++] = (McaPathLatency){
      .path = path,
      .cycles = {fmax(0, link - helpers), model < helpers ? 0 : model - helpers},
      .helper_cycles = helpers,
      .approximate = chain.crossing_count,
      .at_most = link < result->cpi.measured * 1.1 && link > 1.1 && !path.to.stacked,
  };
}

static McaExtensionTally *tally_of(McaBench *bench, const char *extension, McaArena *arena) {
  for (size_t i = 0; i < bench->extensions.count; i++)
    if (strcmp(bench->extensions.items[i].name, extension) == 0)
      return &bench->extensions.items[i];
  McaExtensionTally *tally = MCA_PUSH(arena, &bench->extensions);
  tally->name = extension;
  return tally;
}

void mca_measure_form(McaBench *bench, const McaInstruction *form, McaArena *arena,
                      McaFormResult *result) {
  *result = (McaFormResult){
      .form = form, .cpi = {NAN, NAN}, .skipped = bench->lab.host->generator->why_untimed(form)};
  if (result->skipped)
    return;
  // Thousands of forms would each cost a process only to fault.
  McaExtensionTally *tally = tally_of(bench, form->extension, arena);
  result->absent = tally->absent >= ABSENT_TO_KNOW && !tally->present;
  if (result->absent) {
    result->skipped = mca_illegal_instruction;
    return;
  }
  measure_cpi(bench, result);
  tally->absent += result->absent;
  tally->present |= !isnan(result->cpi.measured);
  McaPath paths[MCA_MAX_PATHS];
  size_t path_count = isnan(result->cpi.measured) ? 0 : mca_form_paths(form, paths);
  for (size_t i = 0; i < path_count; i++)
    measure_latency(bench, paths[i], result);
  if (isnan(result->cpi.measured) || result->noisy)
    result->skipped =
        mca_strdup(arena, result->skipped ? result->skipped : "no test of it could be written");
  else
    result->skipped = NULL;
}

void mca_model_form(const McaBench *bench, McaFormResult *result) {
  McaExperiment experiment;
  if (mca_design_stream(&bench->lab, result->form, result->resets, &experiment))
    result->cpi.model = mca_model_experiment(bench, &experiment);
  for (McaPathLatency *latency = result->latencies;
       latency < result->latencies + result->latency_count; latency++) {
    if (!mca_design_chain(&bench->lab, result->form, latency->path, &experiment))
      continue;
    double model = mca_model_experiment(bench, &experiment);
    latency->cycles.model = model < latency->helper_cycles ? 0 : model - latency->helper_cycles;
  }
}
