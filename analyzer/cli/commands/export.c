// mca export: loops as input for llvm-mca, IACA and uiCA.
#include <string.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "peers/export.h"

typedef enum Format { LLVM_MCA, IACA, BY_OUTPUT_NAME } Format;

typedef struct Request {
  McaInputs inputs;
  int format;
  const char *output, *loop;
} Request;

static bool parse_options(int argc, char **argv, McaArena *arena, Request *request,
                          McaError *error) {
  static const char *const formats[] = {[LLVM_MCA] = "llvm-mca", [IACA] = "iaca", NULL};
  const McaOptionRow rows[] = {{"format", .choice = &request->format, .choices = formats},
                               {"output", 'o', .text = &request->output},
                               {"loop", .text = &request->loop},
                               {0}};
  if (!mca_read_options(&argc, argv, (McaOptionTable){rows, .inputs = &request->inputs}, arena,
                        error))
    return false;
  const char *ending = request->output ? strrchr(request->output, '.') : NULL;
  if (request->format == BY_OUTPUT_NAME)
    request->format = ending && strcmp(ending, ".o") == 0 ? IACA : LLVM_MCA;
  if (request->format == IACA && !request->output && isatty(STDOUT_FILENO))
    return mca_fail(error, "an object is not for a terminal; name a file with -o");
  return mca_inputs_finish(&request->inputs, argc, argv, arena, error) &&
         mca_inputs_spare(&request->inputs, request->output, error);
}

// llvm-mca shows it as the region's name, and --loop takes its number.
static const char *title_of(const McaRegion *region, size_t number, McaArena *arena) {
  const char *title =
      mca_format(arena, "%zu %s", number, region->name ? region->name : region->function);
  if (region->location.file)
    title = mca_format(arena, "%s %s:%u", title, region->location.file, region->location.line);
  return region->role == MCA_ROLE_EPILOGUE || region->role == MCA_ROLE_FALLBACK
             ? mca_format(arena, "%s (%s)", title, mca_role_name(region->role))
             : title;
}

typedef struct Choice {
  const McaRegion *region;
  size_t number;
} Choice;

typedef MCA_LIST(Choice) ChoiceList;

// An object holds one loop: without --loop, the only one that is no epilogue or fallback.
static bool choose(const Request *request, const McaRegionList *regions, McaArena *arena,
                   ChoiceList *chosen, McaError *error) {
  McaError listing = {""};
  size_t number = 0;
  for (size_t i = 0; i < regions->count; i++) {
    const McaRegion *region = &regions->items[i];
    if (!region->code.path_count)
      continue;
    number++;
    bool is_wanted = request->loop ? strcmp(request->loop, mca_format(arena, "%zu", number)) == 0 ||
                                         (region->name && strcmp(request->loop, region->name) == 0)
                                   : true;
    bool is_main = region->role == MCA_ROLE_MAIN || region->role == MCA_ROLE_REGION;
    bool is_by_number = request->loop && strspn(request->loop, "0123456789");
    if (is_wanted && (is_main || is_by_number || request->format == LLVM_MCA))
      *MCA_PUSH(arena, chosen) = (Choice){region, number};
    if (strlen(listing.message) + 1 < sizeof listing.message)
      mca_fail(&listing, "%s\n  %s", listing.message, title_of(region, number, arena));
  }
  if (!number)
    return mca_fail(error, "there is no machine code to export");
  if (!chosen->count && request->loop)
    return mca_fail(error, "there is no loop '%s'; the loops are:%s", request->loop,
                    listing.message);
  if (chosen->count != 1 && request->format == IACA)
    return mca_fail(error, "an object holds one loop; choose it with --loop:%s", listing.message);
  return true;
}

static bool export_loop(const Request *request, Choice choice, McaDecoders *decoders, FILE *out,
                        McaArena *arena, McaError *error) {
  const McaCode *code = &choice.region->code;
  const char *title = title_of(choice.region, choice.number, arena);
  McaListing listing;
  McaBytes object;
  const McaDecoder *decoder = mca_decoder(decoders, code->isa, error);
  if (!mca_decode_code(code, NULL, decoders, arena, &listing, error) ||
      (request->format == IACA && !mca_export_object(&listing, decoder, arena, &object, error)))
    return mca_fail(error, "%s: loop %s: %s", choice.region->object, title, error->message);
  if (request->format == IACA)
    fwrite(object.data, 1, object.size, out);
  else
    fputs(mca_export_assembly(&listing, decoder, title, choice.number, arena), out);
  return true;
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {.format = BY_OUTPUT_NAME, .inputs.load.threads = mca_default_threads()};
  McaRegionList regions = {0};
  ChoiceList chosen = {0};
  McaOutput *output;
  if (!parse_options(argc, argv, arena, &request, error) ||
      !(output = mca_output_open(request.output, arena, error)) ||
      !mca_inputs_load(&request.inputs, request.inputs.files, arena, &regions, error) ||
      !choose(&request, &regions, arena, &chosen, error))
    return MCA_EXIT_ERROR;
  McaDecoders decoders = {.arena = arena};
  McaArena *scratch = mca_arena_child(arena);
  for (size_t i = 0; i < chosen.count; i++, mca_arena_reset(scratch))
    if (!export_loop(&request, chosen.items[i], &decoders, mca_output_stream(output), scratch,
                     error))
      return MCA_EXIT_ERROR;
  return mca_output_commit(output, error) ? MCA_EXIT_OK : MCA_EXIT_ERROR;
}

const McaCommand mca_command_export = {
    .name = "export",
    .summary = "a loop as llvm-mca input, or as an object with IACA's markers",
    .help = "Usage: mca export FILE... [OPTION...] [-- GCC FLAGS]\n"
            "Writes the loops that 'mca analyze' would report on, each along its path.\n\n"
            "  --format=llvm-mca    assembly, a region for each loop (the default)\n"
            "  --format=iaca        an object with one loop, for IACA and uiCA (the default for\n"
            "                       an output whose name ends in .o)\n"
            "  --loop=N|NAME        only this loop; regions' names start with their number\n"
            "  -o, --output=FILE    write there, in whole or not at all\n" MCA_INPUT_HELP,
    .run = run,
};
