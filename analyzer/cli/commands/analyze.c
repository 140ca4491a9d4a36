// mca analyze: the report on an object, archive, program, assembly file or source file.
#include "base/output.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "report/render.h"

enum { MAX_THREADS = 1024, MAX_TIMELINE_ITERATIONS = 1000 };

typedef enum Format { TEXT, JSON, SARIF, HTML, DOT } Format;

typedef struct Request {
  McaInputs inputs;
  McaReportOptions report;
  McaRenderOptions render;
  Format format;
  const char *output;
  McaNameList older; // the build to compare with
  bool side_by_side;
} Request;

// Where the text goes while the rest is still being analyzed.
typedef struct Writer {
  const Request *request;
  FILE *out;
  McaProgress progress;
  const char *default_core; // that a loop was put on; NULL if none was
  McaArena *arena;
} Writer;

static bool add_bottlenecks(const char *text, McaArena *arena, unsigned *set, McaError *error) {
  const char *names[MCA_BOUND_COUNT + 1] = {NULL};
  for (McaBottleneck bound = 0; bound < MCA_BOUND_COUNT; bound++)
    names[bound] = mca_bottleneck_name(bound);
  McaNameList chosen = {0};
  if (!mca_option_list("--bottleneck", text, arena, &chosen, error))
    return false;
  for (size_t i = 0; i < chosen.count; i++) {
    int bound = mca_option_choice("--bottleneck", chosen.items[i], names, error);
    if (bound < 0)
      return false;
    *set |= 1U << bound;
  }
  return true;
}

static bool take_option(Request *request, int option, McaArena *arena, McaError *error) {
  static const char *const formats[] = {"text", "json", "sarif", "html", "dot", NULL};
  static const char *const syntaxes[] = {
      [MCA_SYNTAX_GNU] = "att", [MCA_SYNTAX_VENDOR] = "intel", NULL};
  McaReportOptions *report = &request->report;
  int choice;
  switch (option) {
  case 'f':
    request->format = choice = mca_option_choice("--format", optarg, formats, error);
    return choice >= 0;
  case 'y':
    report->syntax = choice = mca_option_choice("--syntax", optarg, syntaxes, error);
    return choice >= 0;
  case 'o':
    request->output = optarg;
    return true;
  case 'v':
  case 'q':
    request->render.verbosity = option == 'v' ? MCA_SHOW_ALL : MCA_SHOW_WARNINGS;
    return true;
  case 'w':
    return mca_parse_views(optarg, &request->render.views, error);
  case 'i':
    return mca_option_unsigned("--iterations", optarg, MAX_TIMELINE_ITERATIONS,
                               &report->timeline_iterations, error);
  case 'j':
    return mca_option_unsigned("--jobs", optarg, MAX_THREADS, &report->threads, error);
  case 's':
    request->side_by_side = true;
    return true;
  case 'c':
    *MCA_PUSH(arena, &request->older) = optarg;
    return true;
  case 't':
    return mca_option_count("--top", optarg, 1, UINT32_MAX, &report->top, error);
  case 'n':
    return mca_option_count("--trips", optarg, 1, INT64_MAX, &report->trips, error);
  case 'd':
    return mca_parse_data_level(optarg, &report->data, error);
  case 'b':
    return add_bottlenecks(optarg, arena, &report->bottlenecks, error);
  case 'r':
    request->inputs.profile = optarg;
    return true;
  case 'k':
    report->backend = optarg;
    return true;
  case 'm':
    mca_option_caches(optarg, arena, &report->cache_settings);
    return true;
  default:
    return mca_inputs_option(&request->inputs, option, arena, error);
  }
}

static bool check_combination(const Request *request, McaError *error) {
  const char *table = request->older.count    ? "--compare"
                      : request->side_by_side ? "--side-by-side"
                      : request->render.views ? "--view"
                                              : NULL;
  if (table && request->format != TEXT)
    return mca_fail(error, "%s needs --format=text", table);
  if (request->older.count && request->inputs.profile)
    return mca_fail(error, "a profile is of one build, so it does not go with --compare");
  if (request->side_by_side && (request->older.count || request->render.views))
    return mca_fail(error, "--side-by-side goes with neither --compare nor --view");
  for (size_t i = 0; i < request->older.count; i++)
    if (!mca_option_spares(request->output, request->older.items[i], error))
      return false;
  return mca_inputs_spare(&request->inputs, request->output, error);
}

static bool parse_options(int argc, char **argv, McaArena *arena, Request *request,
                          McaError *error) {
  static const struct option options[] = {MCA_INPUT_OPTIONS,
                                          {"format", required_argument, NULL, 'f'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"view", required_argument, NULL, 'w'},
                                          {"iterations", required_argument, NULL, 'i'},
                                          {"syntax", required_argument, NULL, 'y'},
                                          {"side-by-side", no_argument, NULL, 's'},
                                          {"compare", required_argument, NULL, 'c'},
                                          {"top", required_argument, NULL, 't'},
                                          {"bottleneck", required_argument, NULL, 'b'},
                                          {"backend", required_argument, NULL, 'k'},
                                          {"cache", required_argument, NULL, 'm'},
                                          {"trips", required_argument, NULL, 'n'},
                                          {"data", required_argument, NULL, 'd'},
                                          {"profile", required_argument, NULL, 'r'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {0}};
  McaReportOptions *report = &request->report;
  report->threads = mca_default_threads();
  mca_inputs_take_flags(&request->inputs, &argc, argv);
  for (int option; (option = getopt_long(argc, argv, "o:j:p:vq", options, NULL)) != -1;)
    if (!take_option(request, option, arena, error))
      return false;
  if (!mca_inputs_finish(&request->inputs, argc, argv, arena, error))
    return false;
  request->inputs.load.threads = report->threads;
  report->profiled = request->inputs.load.profiled;
  report->function = request->inputs.load.function;
  report->cores = request->inputs.cores.items;
  report->core_count = request->inputs.cores.count;
  report->verbose = request->render.verbosity == MCA_SHOW_ALL;
  report->sources = request->format == HTML;
  report->details = request->render.views || request->format == HTML || request->format == DOT ||
                    (request->older.count && report->verbose);
  report->steps = request->older.count;
  report->no_advice = request->side_by_side || request->older.count || request->format == DOT ||
                      (request->format == TEXT && request->render.verbosity == MCA_SHOW_WARNINGS);
  return check_combination(request, error);
}

static bool is_plain_text(const Request *request) {
  return request->format == TEXT && !request->older.count && !request->side_by_side;
}

static void write_text(void *context, const McaReport *part) {
  Writer *writer = context;
  mca_progress_clear(&writer->progress);
  mca_render_text(writer->out, part, writer->request->render, writer->arena);
  for (const McaLoopReport *loop = part->loops.items; loop < MCA_END(&part->loops); loop++)
    if (!writer->default_core && loop->core && !loop->region->core_count)
      writer->default_core = mca_strdup(writer->arena, loop->core->name);
}

static bool build_report(Writer *writer, McaNameList files, McaReport *report, McaError *error) {
  McaArena *arena = writer->arena;
  McaProgress *progress = &writer->progress;
  McaInputs inputs = writer->request->inputs;
  McaReportOptions options = writer->request->report;
  *progress = mca_progress_start(false);
  inputs.load.progress = options.progress = mca_progress_update;
  inputs.load.progress_context = options.progress_context = progress;
  options.take_part = is_plain_text(writer->request) ? write_text : NULL;
  options.part_context = writer;
  progress->activity = "finding loops";
  progress->unit = "functions";
  McaRegionList *regions = MCA_NEW(arena, McaRegionList, 1);
  bool built = mca_inputs_load(&inputs, files, arena, regions, error);
  progress->activity = "analyzing";
  built = built && mca_report_build(regions, &options, arena, report, error);
  mca_progress_clear(progress);
  if (built && !regions->count && !options.profiled)
    mca_print_note(mca_format(arena, "there is no machine code in %s",
                              files.count == 1 ? files.items[0] : "these files"),
                   arena);
  return built;
}

static void finish_text(Writer *writer, const McaReport *report) {
  const Request *request = writer->request;
  write_text(writer, report);
  if (writer->default_core && !request->inputs.cores.count && !request->inputs.profile &&
      request->render.verbosity != MCA_SHOW_WARNINGS)
    fprintf(writer->out,
            "mca: %s is a default; name your core with --arch, or this one with --arch=native\n",
            writer->default_core);
}

static void render(Writer *writer, const McaReport *older, const McaReport *report) {
  const Request *request = writer->request;
  FILE *out = writer->out;
  McaArena *arena = writer->arena;
  if (report->hot && request->format == TEXT && !request->side_by_side &&
      request->render.verbosity != MCA_SHOW_WARNINGS) {
    mca_render_hot(out, report, arena);
    fputc('\n', out);
  }
  if (request->older.count)
    mca_render_builds(out, older, report, arena);
  else if (request->side_by_side)
    mca_render_cores(out, report, arena);
  else if (request->format == TEXT)
    finish_text(writer, report);
  else if (request->format == JSON)
    mca_render_json(out, report, arena);
  else if (request->format == SARIF)
    mca_render_sarif(out, report, request->report.verbose, arena);
  else if (request->format == HTML)
    mca_render_html(out, report, arena);
  else
    mca_render_graphviz(out, report, arena);
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  McaOpenedList opened = {0};
  Request request = {.inputs.load.opened = &opened};
  McaReport older = {0}, report = {0};
  McaOutput *output;
  if (!parse_options(argc, argv, arena, &request, error) ||
      !(output = mca_output_open(request.output, arena, error)))
    return MCA_EXIT_ERROR;
  Writer writer = {.request = &request, .out = mca_output_stream(output), .arena = arena};
  if ((request.older.count && !build_report(&writer, request.older, &older, error)) ||
      !build_report(&writer, request.inputs.files, &report, error))
    return MCA_EXIT_ERROR;
  render(&writer, &older, &report);
  if (request.render.verbosity != MCA_SHOW_WARNINGS) {
    mca_inputs_note_level(&request.inputs, arena);
    mca_inputs_note_lost_tables(&request.inputs, arena);
  }
  return mca_output_commit(output, error) ? MCA_EXIT_OK : MCA_EXIT_ERROR;
}

const McaCommand mca_command_analyze = {
    .name = "analyze",
    .summary = "report on the loops of an object, program, assembly or source file",
    .help =
        "Usage: mca analyze FILE... [OPTION...] [-- GCC FLAGS]\n"
        "Reports on an object, archive, executable, shared library, assembly or source file:\n"
        "its marks if it has any, else every loop, else all its code as a straight\n"
        "line. '-' is standard input.\n\n"
        "Input:\n" MCA_INPUT_HELP "\nModel:\n"
        "  --backend=PROGRAM    take the figures from llvm-mca or iaca\n"
        "  --cache=SETTINGS     other caches than the core's, as in L2=1M:16,line=64\n"
        "  --profile=FILE       take counts from 'mca profile', or shares from a perf.data, and\n"
        "                       rank by them; without a FILE..., all binaries that ran\n"
        "  --trips=N            the trip count of loops that have none of their own\n"
        "  --data=LEVEL         where data of unknown size is: L1, L2, L3 or memory\n"
        "  -j, --jobs=N         threads; the default is one for each processor\n"
        "\nOutput:\n"
        "  --format=FORMAT      text, json, sarif, html, or dot for Graphviz\n"
        "  -o, --output=FILE    write there, in whole or not at all\n"
        "  -v, --verbose        all notes, all copies of a loop, and its instructions\n"
        "  -q, --quiet          warnings only\n"
        "  --top=N              only the N loops with the most cycles, those first\n"
        "  --bottleneck=LIST    only loops limited by frontend, issue, ports, divider,\n"
        "                       dependency or memory\n"
        "  --view=LIST          tables: bounds, instructions, pressure, timeline, scheduler, all\n"
        "  --iterations=N       the length of the timeline\n"
        "  --syntax=att|intel   for x86 instructions\n"
        "  --side-by-side       a row for each loop and a column for each core\n"
        "  --compare=FILE       an older build beside this one; may be repeated\n",
    .run = run,
};
