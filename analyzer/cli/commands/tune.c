// mca tune: which flags would make the loops of a source file faster.
#include "tune/tune.h"

#include "base/output.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "cli/progress.h"
#include "load/load.h"
#include "load/profiled.h"

enum { MAX_THREADS = 1024, MAX_SECONDS = 86400 };

typedef enum Format { TEXT, JSON } Format;

typedef struct Request {
  McaInputs inputs;
  McaTuneOptions tune;
  const char *output, *profile, *program;
  int format;
  bool verbose;
} Request;

// The loops of the program that ran, with their shares. It also settles the core.
static bool read_run(Request *request, McaArena *arena, McaError *error) {
  const McaProfile *profile = mca_profile_read(request->profile, arena, error);
  if (!profile)
    return false;
  McaInputs *inputs = &request->inputs;
  McaLoadOptions load = {.profiled = mca_profiled(profile, arena),
                         .debug_folder = inputs->load.debug_folder,
                         .threads = inputs->load.threads};
  McaReportOptions options = {.cores = inputs->cores.items,
                              .core_count = inputs->cores.count,
                              .profiled = load.profiled,
                              .no_advice = true,
                              .threads = load.threads};
  McaRegionList *regions = MCA_NEW(arena, McaRegionList, 1);
  McaReport *run = MCA_NEW(arena, McaReport, 1);
  if (!mca_load_hot_binaries(&load, arena, regions, error) ||
      !mca_report_build(regions, &options, arena, run, error))
    return false;
  if (!inputs->cores.count && *profile->core)
    *MCA_PUSH(arena, &inputs->cores) = profile->core;
  request->tune.run = run;
  request->tune.program = regions;
  for (size_t i = 0; i < run->loops.count; i++)
    if (mca_is_hot(&run->loops.items[i]))
      return true;
  return mca_fail(error, "%s: no hot loop has a source line; build the program with -g",
                  request->profile);
}

static bool read_program(Request *request, McaArena *arena, McaError *error) {
  McaLoadOptions load = {.function = request->inputs.load.function,
                         .threads = request->inputs.load.threads};
  McaRegionList *regions = MCA_NEW(arena, McaRegionList, 1);
  McaInput program;
  request->tune.program = regions;
  if (!mca_read_input(request->program, arena, &program, error) ||
      (mca_input_is_elf(&program) &&
       !mca_load_input(mca_copy(arena, &program, sizeof program), &load, arena, regions, error)))
    return false;
  if (!mca_input_is_elf(&program) || (regions->count && regions->items->code.alignment))
    return mca_fail(error, "%s: --program needs a linked program or library", request->program);
  return true;
}

static bool parse_options(int argc, char **argv, McaArena *arena, Request *request,
                          McaError *error) {
  static const char *const formats[] = {"text", "json", NULL};
  McaInputs *inputs = &request->inputs;
  const char *data = NULL;
  const McaOptionRow rows[] = {
      {"format", .choice = &request->format, .choices = formats},
      {"output", 'o', .text = &request->output},
      {"verbose", 'v', .flag = &request->verbose},
      {"jobs", 'j', .number = &inputs->load.threads, .most = MAX_THREADS},
      {"timeout", .number = &inputs->load.compile_seconds, .most = MAX_SECONDS},
      {"trips", .count = &request->tune.trips, .most = INT64_MAX},
      {"data", .text = &data},
      {"profile", .text = &request->profile},
      {"program", .text = &request->program},
      {0}};
  inputs->load.threads = mca_default_threads();
  if (!mca_read_options(&argc, argv, (McaOptionTable){rows, .inputs = inputs}, arena, error) ||
      (data && !mca_parse_data_level(data, &request->tune.data, error)))
    return false;
  if (inputs->cores.count > 1)
    return mca_fail(error, "flags are tuned for one core at a time, and --arch names %zu",
                    inputs->cores.count);
  return (!request->profile || read_run(request, arena, error)) &&
         mca_inputs_finish(inputs, argc, argv, arena, error) &&
         (!request->program || read_program(request, arena, error)) &&
         mca_option_spares(request->output, request->program, error) &&
         mca_inputs_spare(inputs, request->output, error) &&
         mca_option_spares(request->output, request->profile, error);
}

static bool tune_files(Request *request, McaArena *arena, McaTuning *tunings, McaError *error) {
  McaInputs *inputs = &request->inputs;
  McaProgress progress = mca_progress_start(true);
  progress.unit = "compiles";
  inputs->load.progress = mca_progress_update;
  inputs->load.progress_context = &progress;
  bool tuned = true, has_code = false;
  for (size_t i = 0; tuned && i < inputs->files.count; i++) {
    const char *path = inputs->files.items[i];
    progress.activity = "tuning";
    tuned = mca_inputs_options_for(inputs, path, arena, &request->tune.load, error) &&
            mca_tune(path, &request->tune, arena, &tunings[i], error);
    has_code |= tunings[i].core != NULL;
  }
  mca_progress_clear(&progress);
  return tuned && (has_code || !inputs->load.function ||
                   mca_inputs_fail_to_match(inputs, inputs->files, arena, error));
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {0};
  McaOutput *output;
  if (!parse_options(argc, argv, arena, &request, error) ||
      !(output = mca_output_open(request.output, arena, error)))
    return MCA_EXIT_ERROR;
  size_t count = request.inputs.files.count;
  McaTuning *tunings = MCA_NEW(arena, McaTuning, count);
  if (!tune_files(&request, arena, tunings, error))
    return MCA_EXIT_ERROR;
  if (request.format == JSON)
    mca_write_tunings_json(mca_output_stream(output), tunings, count, arena);
  for (size_t i = 0; request.format == TEXT && i < count; i++)
    mca_write_tuning(mca_output_stream(output), &tunings[i], request.verbose, arena);
  return mca_output_commit(output, error) ? MCA_EXIT_OK : MCA_EXIT_ERROR;
}

const McaCommand mca_command_tune = {
    .name = "tune",
    .summary = "find the compiler flags that would make a source file's loops faster",
    .help = "Usage: mca tune FILE... [OPTION...] [-- GCC FLAGS]\n"
            "Compiles each source up to 30 times, with other flags after yours, and ranks those\n"
            "that help: for its marked loops if it has any, else for all. Nothing is run.\n\n"
            "Input:\n" MCA_INPUT_HELP "\nModel:\n"
            "  --profile=FILE       only loops with 1% of that run, with its trip counts, and the\n"
            "                       gains for all of it\n"
            "  --program=FILE       your build, linked: start from where its loops have been put\n"
            "  --trips=N            the trip count of loops that have none of their own\n"
            "  --data=LEVEL         where data of unknown size is: L1, L2, L3 or memory\n"
            "  -j, --jobs=N         compiles at once; the default is one for each processor\n"
            "  --timeout=SECONDS    skip a compile after so long; the default is 30 times as long\n"
            "                       as the first took, and at least 20\n"
            "\nOutput:\n"
            "  --format=FORMAT      text or json\n"
            "  -o, --output=FILE    write there, in whole or not at all\n"
            "  -v, --verbose        inner loops too, and all options\n",
    .run = run,
};
