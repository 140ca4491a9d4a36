// mca baseline: records the marked loops.
#include <sys/stat.h>

#include "base/output.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "gate/baseline.h"
#include "gate/score.h"
#include "load/profiled.h"

static const char help[] =
    "Usage: mca baseline FILE... -o BASELINE [--arch=CORE[,CORE]] [-- GCC FLAGS]\n"
    "Records the marked loops of objects, archives, executables, libraries or source files,\n"
    "for 'mca check' and -fplugin-arg-mca-baseline to compare with.\n\n"
    "  -o, --output=BASELINE  the file to write, or - for standard output\n"
    "  --arch=CORE[,CORE]     record these cores instead of those chosen at compile time\n"
    "  --profile=PROFILE      also record the predicted cycles of that run\n"
    "  --function=GLOB        only these functions; they need no marks and no plugin\n"
    "  --accept=LOOP          record only the functions that hold these loops, and keep the rest;\n"
    "                         LOOP is a glob for a name, FUNCTION or FUNCTION:N\n"
    "  --ignore=LOOP          checks never fail for these; later recordings keep that\n"
    "  -p BUILD, --compiler=PROGRAM, --plugin=FILE, --no-plugin, --debug-dir=FOLDER\n"
    "                         as in 'mca analyze'\n";

typedef struct Request {
  McaInputs input;
  const char *path;
  McaNameList accepted, ignored;
} Request;

static bool add_run(const McaInputs *input, McaBaseline *baseline, McaArena *arena,
                    McaError *error) {
  McaScorer scorer = mca_scorer(arena);
  const McaCore *core = mca_core_of_run(&scorer, &baseline->entries, error);
  const McaPricedRun *priced;
  // A check finds the core by its name.
  if (core && core->files)
    return mca_fail(error, "a run is recorded for a built-in core, and not for a core file");
  return core && mca_record_run(input->load.profiled->profile, core, mca_default_threads(),
                                &baseline->entries, arena, &baseline->run, &priced, error);
}

// What is ignored outlasts a new recording. A file that cannot be read is simply replaced.
static bool keep_from_earlier(const Request *request, McaBaseline *baseline, McaArena *arena,
                              McaError *error) {
  struct stat file;
  bool is_file = stat(request->path, &file) == 0 && S_ISREG(file.st_mode);
  const McaBaseline *earlier = is_file || request->accepted.count
                                   ? mca_baseline_load(request->path, NULL, arena, error)
                                   : NULL;
  if (!request->accepted.count) {
    baseline->ignored = earlier ? earlier->ignored : baseline->ignored;
    return true;
  }
  if (!earlier)
    return false;
  McaBaseline present = *baseline;
  *baseline = *earlier;
  for (size_t i = 0; i < request->accepted.count; i++)
    if (!mca_baseline_accept(baseline, &present, request->accepted.items[i], arena, error))
      return false;
  return true;
}

static bool record(const Request *request, McaArena *arena, McaError *error) {
  const McaInputs *input = &request->input;
  if (!request->path || !*request->path)
    return mca_fail(error, "say where to write the baseline with -o FILE");
  McaRegionList regions = {0};
  if (!mca_inputs_spare(input, request->path, error) ||
      !mca_inputs_load_gated(input, arena, &regions, error))
    return false;
  if (!regions.count)
    return mca_fail_without_marks(input->files.items, input->files.count, error);
  mca_inputs_note_level(input, arena);
  mca_inputs_note_stand_ins(input, &regions, arena);
  for (size_t i = 0; input->cores.count && i < regions.count; i++) {
    regions.items[i].cores = input->cores.items;
    regions.items[i].core_count = input->cores.count;
  }
  McaBaseline baseline = mca_baseline_of(&regions, arena);
  if ((input->profile && !add_run(input, &baseline, arena, error)) ||
      !keep_from_earlier(request, &baseline, arena, error))
    return false;
  for (size_t i = 0; i < request->ignored.count; i++)
    *MCA_PUSH(arena, &baseline.ignored) = request->ignored.items[i];
  mca_sort_texts(&baseline.ignored);
  McaOutput *output = mca_output_open(request->path, arena, error);
  return output && mca_baseline_write(mca_output_stream(output), &baseline, arena, error) &&
         mca_output_commit(output, error);
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {0};
  const McaOptionRow rows[] = {{"output", 'o', .text = &request.path},
                               {"profile", .text = &request.input.profile},
                               {"accept", .each = &request.accepted},
                               {"ignore", .each = &request.ignored},
                               {0}};
  return mca_read_options(&argc, argv, (McaOptionTable){rows, .inputs = &request.input}, arena,
                          error) &&
                 mca_inputs_finish(&request.input, argc, argv, arena, error) &&
                 record(&request, arena, error)
             ? MCA_EXIT_OK
             : MCA_EXIT_ERROR;
}

const McaCommand mca_command_baseline = {
    .name = "baseline",
    .summary = "record the marked loops, to compare later builds with",
    .help = help,
    .run = run,
};
