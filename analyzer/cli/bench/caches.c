// mca bench --caches: a table that ends in the --cache option for this host.
#include <ctype.h>
#include <jansson.h>

#include "bench/accesses.h"
#include "bench/bandwidth.h"
#include "cli/bench/session.h"

static const char *settings_text(const McaCaches *caches, const McaMeasuredParameter *others,
                                 McaArena *arena) {
  const char *text = "";
  for (size_t i = 1; i <= caches->count; i++) {
    const McaCacheLevel *level = &caches->levels[i];
    char *name = mca_strdup(arena, level->name);
    name[0] = (char)tolower((unsigned char)name[0]);
    text = mca_format(arena, "%s%s%s_bandwidth=%.3g,%s_write_bandwidth=%.3g", text,
                      i > 1 ? "," : "", name, level->bandwidth, name, level->write_bandwidth);
  }
  for (size_t i = 0; i < MCA_ACCESS_PARAMETERS; i++)
    text = mca_format(arena, "%s,%s=%.*f", text, others[i].name, others[i].value < 16,
                      others[i].value);
  return text;
}

static void write_text(FILE *out, const McaCaches *caches, const McaLineCycles *times,
                       const char *settings, McaArena *arena) {
  fprintf(out, "%-8s%12s%20s%20s\n", "level", "data", "cycles/line read", "read and written");
  for (size_t i = 0; i <= caches->count; i++)
    fprintf(out, "%-8s%12s%20.2f%20.2f\n", caches->levels[i].name,
            mca_format_bytes(arena, (double)mca_working_set(caches, i)), times[i].read,
            times[i].update);
  fprintf(out,
          "\nThe model gives these times, and those of scattered accesses, with:\n--cache=%s\n",
          settings);
}

static void write_json(FILE *out, const McaCore *core, const McaCaches *caches,
                       const McaLineCycles *times, const char *settings) {
  json_t *levels = json_array();
  for (size_t i = 0; i <= caches->count; i++)
    json_array_append_new(levels,
                          json_pack("{ss sI sf sf}", "name", caches->levels[i].name, "bytes",
                                    (json_int_t)mca_working_set(caches, i), "read_cycles_per_line",
                                    times[i].read, "update_cycles_per_line", times[i].update));
  json_t *document = json_pack("{si ss so ss}", "version", 1, "arch", core->name, "levels", levels,
                               "settings", settings);
  mca_print_json(out, document, JSON_INDENT(2) | JSON_REAL_PRECISION(4));
}

bool mca_bench_caches(McaBenchSession *session, McaArena *arena, McaError *error) {
  const char *remark;
  const McaCore *core = mca_core_resolve("native", arena, &remark, error);
  if (!core || !mca_bench_start(session, "caches", arena, error))
    return false;
  McaCaches caches = mca_caches(&core->parameters);
  McaLineCycles times[MCA_MAX_LEVELS] = {0};
  McaMeasuredParameter others[MCA_ACCESS_PARAMETERS];
  if (!mca_measure_bandwidths(&session->clock, &caches, times, error) ||
      !mca_measure_accesses(&session->clock, &core->parameters, others, error))
    return false;
  const char *settings = settings_text(&caches, others, arena);
  if (session->options->format == MCA_BENCH_JSON)
    write_json(session->out, core, &caches, times, settings);
  else
    write_text(session->out, &caches, times, settings, arena);
  return true;
}
