// mca tiles: block sizes for a matrix multiplication.
#include <getopt.h>
#include <jansson.h>

#include "analysis/memory/tiles.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/option_table.h"

typedef enum Format { FORMAT_TEXT, FORMAT_JSON, FORMAT_HEADER } Format;

static const char *const format_names[] = {"text", "json", "header", NULL};
static const char *const type_names[] = {"double", "float", NULL};
static const unsigned type_bytes[] = {8, 4};

typedef struct Request {
  const char *arch, *cache_settings, *output;
  int format, type;
} Request;

static bool parse(int argc, char **argv, McaArena *arena, Request *request, McaError *error) {
  const McaOptionRow rows[] = {{"arch", .text = &request->arch},
                               {"type", .choice = &request->type, .choices = type_names},
                               {"format", .choice = &request->format, .choices = format_names},
                               {"cache", .cache_settings = &request->cache_settings},
                               {"output", 'o', .text = &request->output},
                               {0}};
  if (!mca_read_options(&argc, argv, (McaOptionTable){.rows = rows}, arena, error))
    return false;
  if (optind < argc)
    return mca_fail(error, "unexpected argument '%s'", mca_printable(arena, argv[optind]));
  return request->arch ||
         mca_fail(error, "name a core with --arch, or the host with --arch=native");
}

static void write_text(FILE *out, const McaCore *core, int type, McaTiles tiles, McaArena *arena) {
  McaCaches caches = mca_caches(&core->parameters);
  fprintf(out, "%s, %s: %u lanes, %g FMA per cycle, latency %d\n", mca_printable(arena, core->name),
          type_names[type], tiles.lanes, core->parameters.fma_per_cycle,
          core->parameters.fma_latency);
  fprintf(out, "mr %u\nnr %-6u an mr x nr block of C takes %u of %d registers\n", tiles.mr,
          tiles.nr, tiles.mr / tiles.lanes * tiles.nr, core->parameters.vector_registers);
  const struct {
    const char *name, *piece;
    unsigned value, width;
  } rows[] = {{"kc", "a kc x nr sliver of B", tiles.kc, tiles.nr},
              {"mc", "an mc x kc block of A", tiles.mc, tiles.mc},
              {"nc", "a kc x nc panel of B", tiles.nc, tiles.nc}};
  for (size_t i = 0; i < MCA_COUNT(rows); i++) {
    const McaCacheLevel *level = &caches.levels[i];
    fprintf(out, "%s %-6u %s takes %s of %s", rows[i].name, rows[i].value, rows[i].piece,
            mca_format_bytes(arena, (double)tiles.kc * rows[i].width * type_bytes[type]),
            level->name);
    if (level->size)
      fprintf(out, " (%s, %u-way)", mca_format_bytes(arena, (double)level->size), level->ways);
    fputc('\n', out);
  }
}

static void write_json(FILE *out, const McaCore *core, int type, McaTiles tiles, McaArena *arena) {
  json_t *document =
      json_pack("{si ss ss si si si si si si}", "version", 1, "arch",
                mca_printable(arena, core->name), "type", type_names[type], "lanes", tiles.lanes,
                "mr", tiles.mr, "nr", tiles.nr, "kc", tiles.kc, "mc", tiles.mc, "nc", tiles.nc);
  mca_print_json(out, document, JSON_INDENT(2));
}

static void write_header(FILE *out, int type, McaTiles tiles) {
  fprintf(out,
          "/* Blocking for matrix multiplication, from mca tiles. */\n"
          "#ifndef MCA_TILES_H\n#define MCA_TILES_H\n\n"
          "#define MCA_TILE_TYPE %s\n#define MCA_TILE_LANES %u\n"
          "#define MCA_TILE_MR %u\n#define MCA_TILE_NR %u\n"
          "#define MCA_TILE_KC %u\n#define MCA_TILE_MC %u\n#define MCA_TILE_NC %u\n\n#endif\n",
          type_names[type], tiles.lanes, tiles.mr, tiles.nr, tiles.kc, tiles.mc, tiles.nc);
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {0};
  if (!parse(argc, argv, arena, &request, error) ||
      !mca_option_spares(request.output, request.arch, error))
    return MCA_EXIT_ERROR;
  const char *remark;
  const McaCore *core = mca_core_resolve_geometry(request.arch, arena, &remark, error);
  if (core)
    core = mca_core_with_caches(core, request.cache_settings, arena, error);
  McaTiles tiles;
  if (!core || !mca_tiles(&core->parameters, type_bytes[request.type], &tiles, error))
    return MCA_EXIT_ERROR;
  McaOutput *output = mca_output_open(request.output, arena, error);
  if (!output)
    return MCA_EXIT_ERROR;
  if (remark)
    mca_print_note(remark, arena);

  FILE *out = mca_output_stream(output);
  if (request.format == FORMAT_JSON)
    write_json(out, core, request.type, tiles, arena);
  else if (request.format == FORMAT_HEADER)
    write_header(out, request.type, tiles);
  else
    write_text(out, core, request.type, tiles, arena);
  return mca_output_commit(output, error) ? MCA_EXIT_OK : MCA_EXIT_ERROR;
}

const McaCommand mca_command_tiles = {
    .name = "tiles",
    .summary = "block a matrix multiplication for a core's registers and caches",
    .help = "Usage: mca tiles --arch=CORE [OPTION...]\n"
            "Prints the block sizes mr, nr, kc, mc and nc for C += A * B.\n\n"
            "  --arch=CORE       a name from mca cores, or native\n"
            "  --type=TYPE       double (the default) or float\n"
            "  --cache=SETTINGS  change the core's caches, as in L2=1M:16,L3=8M\n"
            "  --format=FORMAT   text (the default), json, or header for C macros\n"
            "  -o, --output=FILE write to FILE\n",
    .run = run,
};
