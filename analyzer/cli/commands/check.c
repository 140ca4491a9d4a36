// mca check: the gate, after linking.
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "gate/render.h"
#include "load/profiled.h"
#include "report/render.h"

static const char help[] =
    "Usage: mca check FILE... [OPTION...] [-- GCC FLAGS]\n"
    "Compares the marked loops of all the files with a baseline and with their budgets.\n\n"
    "  --baseline=FILE      from 'mca baseline', or an older build's object or executable\n"
    "  --threshold=PERCENT  how much slower a loop may get (default 10)\n"
    "  --arch=CORE[,CORE]   compare on these cores instead of those chosen at compile time\n"
    "  --profile=PROFILE    compare the predicted cycles of that run with the baseline's\n"
    "  --function=GLOB      only these functions; they need no marks and no plugin\n"
    "  --ignore=LOOP        never fail for these: a glob for a name, FUNCTION or FUNCTION:N\n"
    "  --strict             also fail for what is uncertain or unchecked\n"
    "  --format=FORMAT      text, json, sarif, github or markdown\n"
    "  -o, --output=FILE    write there instead of to standard output\n"
    "  -q, --quiet          only the failures\n"
    "  --werror             call failures errors instead of warnings\n"
    "  --no-werror          report failures, and still exit with 0\n"
    "  --post-link=FILE     check FILE as the last step of its link: report on standard error,\n"
    "                       and delete it unless it passes, so that the next build fails again\n"
    "  -p BUILD, --compiler=PROGRAM, --plugin=FILE, --no-plugin, --debug-dir=FOLDER\n"
    "                       as in 'mca analyze'\n\n"
    "Exit status: 0 passed, 1 failed, 2 bad usage, unreadable input or no marked loops.\n";

typedef enum Format { TEXT, JSON, SARIF, GITHUB, MARKDOWN } Format;
static const char *const formats[] = {"text", "json", "sarif", "github", "markdown", NULL};

typedef struct Request {
  const char *baseline, *output, *post_link;
  McaInputs input;
  McaGateOptions gate;
  McaNameList ignored;
  int format;
  bool quiet, never_fails;
} Request;

static bool parse_options(int argc, char **argv, McaArena *arena, Request *request,
                          McaError *error) {
  const char *threshold = NULL;
  bool has_werror = false;
  McaNameList *linked = &request->input.files; // the operands join them later
  const McaOptionRow rows[] = {
      {"baseline", .text = &request->baseline},
      {"threshold", .text = &threshold},
      {"profile", .text = &request->input.profile},
      {"ignore", .each = &request->ignored},
      {"strict", .flag = &request->gate.is_strict},
      {"format", .choice = &request->format, .choices = formats},
      {"output", 'o', .text = &request->output},
      {"quiet", 'q', .flag = &request->quiet},
      {"werror", .flag = &has_werror, .opposite = &request->never_fails},
      {"no-werror", .flag = &request->never_fails, .opposite = &has_werror},
      {"post-link", .each = linked},
      {0}};
  bool is_read = mca_read_options(&argc, argv, (McaOptionTable){rows, .inputs = &request->input},
                                  arena, error);
  request->gate.severity = has_werror ? MCA_ERROR : MCA_WARNING;
  request->post_link = linked->count ? linked->items[linked->count - 1] : NULL;
  return is_read &&
         (!threshold || mca_parse_threshold(threshold, &request->gate.threshold, error)) &&
         mca_inputs_finish(&request->input, argc, argv, arena, error) &&
         mca_inputs_spare(&request->input, request->output, error) &&
         mca_option_spares(request->output, request->baseline, error);
}

static void render(FILE *out, McaVerdict *verdict, const Request *request, McaArena *arena) {
  if (request->format != TEXT && request->format != JSON)
    mca_relate_to_checkout(verdict, arena);
  McaReport report = mca_verdict_report(verdict, arena);
  McaVerbosity verbosity = request->quiet ? MCA_SHOW_WARNINGS : MCA_SHOW_DEFAULT;
  switch ((Format)request->format) {
  case TEXT:
    mca_render_text(out, &report, (McaRenderOptions){.verbosity = verbosity}, arena);
    if (verdict->failed || !(request->quiet || request->post_link))
      fprintf(out, "mca check %s\n", mca_verdict_summary(verdict, arena));
    break;
  case JSON:
    mca_render_verdict_json(out, verdict, arena);
    break;
  case SARIF:
    mca_render_sarif(out, &report, false, arena);
    break;
  case GITHUB:
    mca_render_github(out, &report, verbosity, arena);
    break;
  case MARKDOWN:
    mca_render_verdict_markdown(out, verdict, arena);
    break;
  }
}

static McaExit check(Request *request, McaArena *arena, McaError *error) {
  McaGateOptions *options = &request->gate;
  options->cores = request->input.cores.items;
  options->core_count = request->input.cores.count;
  options->function = request->input.load.function;
  options->ignored = request->ignored.items;
  options->ignored_count = request->ignored.count;
  options->profile = request->input.profile ? request->input.load.profiled->profile : NULL;
  options->omits_figures = request->format != JSON && request->format != MARKDOWN;
  options->threads = mca_default_threads();
  request->input.load.opened = &options->programs;
  McaRegionList regions = {0};
  if (!mca_inputs_load_gated(&request->input, arena, &regions, error))
    return MCA_EXIT_ERROR;
  if (!regions.count) {
    mca_fail_without_marks(request->input.files.items, request->input.files.count, error);
    // Flags for every link reach configure's probes and a project's helper programs too.
    if (!request->never_fails && (!request->post_link || request->baseline))
      return MCA_EXIT_ERROR;
    fprintf(stderr, "mca: warning: %s\n", mca_printable(arena, error->message));
    if (request->format == TEXT)
      return MCA_EXIT_OK;
  }
  if (request->baseline &&
      !(options->baseline = mca_baseline_load(request->baseline, options->function, arena, error)))
    return MCA_EXIT_ERROR;
  // A link follows the compiles, which have said so.
  if (!request->quiet && !request->post_link) {
    mca_inputs_note_level(&request->input, arena);
    mca_inputs_note_stand_ins(&request->input, &regions, arena);
  }
  McaVerdict verdict;
  if (!mca_gate_check(&regions, options, arena, &verdict, error))
    return MCA_EXIT_ERROR;
  McaOutput *output = mca_output_open(request->output, arena, error);
  if (!output)
    return MCA_EXIT_ERROR;
  render(request->post_link && !request->output ? stderr : mca_output_stream(output), &verdict,
         request, arena);
  if (!mca_output_commit(output, error))
    return MCA_EXIT_ERROR;
  return verdict.failed && !request->never_fails ? MCA_EXIT_REGRESSION : MCA_EXIT_OK;
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {.gate.threshold = MCA_DEFAULT_THRESHOLD};
  // Even after a bad option, --post-link must not leave an unchecked file.
  bool usable = parse_options(argc, argv, arena, &request, error);
  struct stat linked;
  if (request.post_link && stat(request.post_link, &linked) == 0 && S_ISCHR(linked.st_mode))
    return MCA_EXIT_OK; // gcc -o /dev/null
  McaExit status = usable ? check(&request, arena, error) : MCA_EXIT_ERROR;
  if (request.post_link && status != MCA_EXIT_OK)
    unlink(request.post_link);
  return status;
}

const McaCommand mca_command_check = {
    .name = "check",
    .summary = "fail if a marked loop has become slower or exceeds its budget",
    .help = help,
    .run = run,
};
