// mca profile: runs a program, and tells where its cycles go.
#include <getopt.h>
#include <string.h>

#include "base/output.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "cli/progress.h"
#include "load/profiled.h"
#include "profile/collect.h"
#include "profile/listing.h"
#include "report/render.h"

static const char help[] =
    "Usage: mca profile [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "Runs a program twice, for times and for counts, writes a profile, and lists the hot loops on\n"
    "standard error. The output and the exit status are those of the first run. For more, and for\n"
    "other formats, see 'mca analyze --profile'.\n\n"
    "  -o, --output=FILE    the profile (default: mca.profile)\n"
    "  --times-only         run it once, at full speed\n"
    "  --counts-only        run it once, under Valgrind\n"
    "  --ptrace             take the samples with ptrace, even where perf_event_open is allowed\n"
    "  --arch=CORE          predict for this core (default: native)\n"
    "  --top=N              list N loops (default: those with 1% of the run, up to 20)\n"
    "  --list=PROFILE       run nothing, and list what that profile counted\n";

typedef struct Options {
  const char *output, *listed, *core;
  size_t top;
  bool times_only, counts_only, only_traces;
} Options;

static bool parse_options(int argc, char **argv, McaArena *arena, Options *options,
                          McaError *error) {
  const McaOptionRow rows[] = {{"output", 'o', .text = &options->output},
                               {"times-only", .flag = &options->times_only},
                               {"counts-only", .flag = &options->counts_only},
                               {"ptrace", .flag = &options->only_traces},
                               {"arch", .text = &options->core},
                               {"top", .count = &options->top, .most = UINT32_MAX},
                               {"list", .text = &options->listed},
                               {0}};
  if (!mca_read_options(&argc, argv, (McaOptionTable){rows, .stops_at_operand = true}, arena,
                        error))
    return false;
  if (options->times_only && options->counts_only)
    return mca_fail(error, "--times-only and --counts-only exclude each other");
  if (options->listed)
    return optind == argc || mca_fail(error, "--list runs no program");
  if (optind == argc)
    return mca_fail(error, "no program to run, as in 'mca profile -- ./app input'");
  for (int i = optind; i < argc; i++) {
    if (!mca_option_spares(options->output, argv[i], error))
      return false;
  }
  return true;
}

static void show_progress(void *context, double seconds) {
  char line[64];
  snprintf(line, sizeof line, "mca: counting, for %.0f s so far", seconds);
  mca_progress_show(context, line);
}

static bool report(const McaProfile *profile, const Options *options, McaProgress *progress,
                   McaArena *arena, McaError *error) {
  McaLoadOptions load = {.profiled = mca_profiled(profile, arena),
                         .threads = mca_default_threads()};
  McaReportOptions how = {.cores = &options->core,
                          .core_count = options->core != NULL,
                          .profiled = load.profiled,
                          .top = options->top,
                          .threads = load.threads,
                          .progress = mca_progress_update,
                          .progress_context = progress};
  progress->activity = "analyzing";
  progress->unit = "functions";
  McaRegionList regions = {0};
  McaReport built;
  bool is_built = mca_load_hot_binaries(&load, arena, &regions, error) &&
                  mca_report_build(&regions, &how, arena, &built, error);
  mca_progress_clear(progress);
  if (!is_built)
    return false;
  fputs("mca: ", stderr);
  mca_render_hot(stderr, &built, arena);
  for (size_t i = 0; i < built.findings.count; i++)
    if (strcmp(built.findings.items[i].rule, "call") != 0)
      mca_print_note(built.findings.items[i].text, arena);
  return true;
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Options options = {.output = "mca.profile"};
  if (!parse_options(argc, argv, arena, &options, error))
    return MCA_EXIT_ERROR;
  if (options.listed) {
    const McaProfile *profile = mca_profile_read(options.listed, arena, error);
    if (profile)
      mca_profile_list(profile, stdout, arena);
    return profile ? MCA_EXIT_OK : MCA_EXIT_ERROR;
  }
  const char *remark = NULL;
  const McaCore *chosen =
      options.core ? mca_core_resolve(options.core, arena, &remark, error) : NULL;
  if (options.core && !chosen)
    return MCA_EXIT_ERROR;
  if (chosen && chosen->isa != MCA_ISA_X86) {
    mca_fail(error, "a profile is of x86-64 code, which %s does not run", chosen->name);
    return MCA_EXIT_ERROR;
  }
  const McaCore *host = mca_core_resolve("native", arena, &remark, error);
  McaProgress progress = mca_progress_start(false);
  McaCollectOptions collect = {.argv = (const char *const *)argv + optind,
                               .core = host ? host->name : "",
                               .times = !options.counts_only,
                               .only_traces = options.only_traces,
                               .progress = show_progress,
                               .progress_context = &progress};
  if (!options.times_only && !(collect.counter = mca_find_own_file("mca-counter", arena))) {
    mca_fail(error, "this mca was built without Valgrind's package, so it cannot count; "
                    "install that and build again, or use --times-only");
    return MCA_EXIT_ERROR;
  }
  McaOutput *output = mca_output_open(options.output, arena, error);
  if (!output)
    return MCA_EXIT_ERROR;
  if (collect.times && collect.counter)
    mca_print_note("the program runs twice: now for its times, and then for its counts, slowly, "
                   "with the same input and its output hidden",
                   arena);
  int status;
  const McaProfile *profile = mca_collect(&collect, arena, &status, error);
  mca_progress_clear(&progress);
  if (!profile || !mca_profile_write(profile, mca_output_stream(output), arena, error) ||
      !mca_output_commit(output, error))
    return MCA_EXIT_ERROR;
  if (remark && !options.core)
    mca_print_note(remark, arena);
  // The profile is safe, and the exit status is the program's, whatever becomes of the list.
  if (!report(profile, &options, &progress, arena, error))
    mca_print_note(error->message, arena);
  error->message[0] = '\0';
  return (McaExit)status;
}

const McaCommand mca_command_profile = {.name = "profile",
                                        .summary = "run a program, and explain its hot loops",
                                        .help = help,
                                        .run = run};
