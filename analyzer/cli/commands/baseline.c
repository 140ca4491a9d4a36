// mca baseline: records the marked loops.
#include <getopt.h>

#include "base/output.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "gate/baseline.h"

static const char help[] =
    "Usage: mca baseline FILE... -o BASELINE [--arch=CORE[,CORE]] [-- GCC FLAGS]\n"
    "Records the marked loops of objects, archives, executables, libraries or source files,\n"
    "for 'mca check' and -fplugin-arg-mca-baseline to compare with.\n\n"
    "  -o, --output=BASELINE  the file to write, or - for standard output\n"
    "  --arch=CORE[,CORE]     record these cores instead of those chosen at compile time\n"
    "  --compiler=PROGRAM, --plugin=FILE\n"
    "                         for source files, as in 'mca analyze'\n";

static bool record(const McaInputs *input, const char *path, McaArena *arena, McaError *error) {
  if (!path || !*path)
    return mca_fail(error, "say where to write the baseline with -o FILE");
  McaRegionList regions = {0};
  if (!mca_inputs_spare(input, path, error) ||
      !mca_inputs_load(input, input->files, arena, &regions, error))
    return false;
  if (!regions.count)
    return mca_fail_without_marks(input->files.items, input->files.count, error);
  mca_inputs_note_stand_ins(input, &regions, arena);
  for (size_t i = 0; input->cores.count && i < regions.count; i++) {
    regions.items[i].cores = input->cores.items;
    regions.items[i].core_count = input->cores.count;
  }
  McaEntryList entries = mca_gate_entries(&regions, arena);
  McaOutput *output = mca_output_open(path, arena, error);
  return output && mca_baseline_write(mca_output_stream(output), &entries, arena, error) &&
         mca_output_commit(output, error);
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"arch", required_argument, NULL, 'A'},
                                          {"compiler", required_argument, NULL, 'C'},
                                          {"plugin", required_argument, NULL, 'P'},
                                          {0}};
  const char *path = NULL;
  McaInputs input = {.load.marked_only = true};
  mca_inputs_take_flags(&input, &argc, argv);
  for (int option; (option = getopt_long(argc, argv, "o:", options, NULL)) != -1;) {
    if (option == 'o')
      path = optarg;
    else if (!mca_inputs_option(&input, option, arena, error))
      return MCA_EXIT_ERROR;
  }
  return mca_inputs_finish(&input, argc, argv, arena, error) && record(&input, path, arena, error)
             ? MCA_EXIT_OK
             : MCA_EXIT_ERROR;
}

const McaCommand mca_command_baseline = {
    .name = "baseline",
    .summary = "record the marked loops, to compare later builds with",
    .help = help,
    .run = run,
};
