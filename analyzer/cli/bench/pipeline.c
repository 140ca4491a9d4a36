// mca bench --pipeline: the parameters that a microbenchmark isolates, beside the model's.
#include <jansson.h>

#include "bench/host.h"
#include "cli/bench/session.h"
#include "model/parameters.h"

static bool measure(McaClock *clock, const McaProbe *probe, double *value, McaError *error) {
  McaTime time;
  if (!mca_clock_time(clock, &(McaTimedWork){.run = probe->run, .baseline = probe->baseline}, &time,
                      error))
    return false;
  *value = probe->is_rate ? probe->events / time.cycles : time.cycles / probe->events;
  return true;
}

bool mca_bench_pipeline(McaBenchSession *session, McaArena *arena, McaError *error) {
  const McaBenchOptions *options = session->options;
  const McaCore *core = mca_option_core(options->arch ? options->arch : "native", arena, error);
  if (!core || !mca_bench_start(session, "pipeline", arena, error))
    return false;
  const McaProbes *probes = mca_bench_host(error)->probes;
  bool as_json = options->format == MCA_BENCH_JSON;
  json_t *report =
      mca_json_with(arena, json_pack("{si ss ss s[]}", "version", 1, "processor",
                                     session->processor, "arch", core->name, "parameters"));
  if (!as_json)
    fprintf(session->out, "%-27s%8s%8s  %s\n", "parameter", "measured", core->name, "method");
  for (const McaProbe *probe = probes->items; probe < probes->items + probes->count; probe++) {
    double value;
    if (!measure(&session->clock, probe, &value, error))
      return false;
    double model = mca_parameter_number(&core->parameters, mca_parameter_named(probe->parameter));
    if (as_json)
      json_array_append_new(json_object_get(report, "parameters"),
                            json_pack("{ss sf sf ss}", "name", probe->parameter, "measured", value,
                                      "model", model, "method", probe->method));
    else
      fprintf(session->out, "%-27s%8.2f%8g  %s\n", probe->parameter, value, model, probe->method);
  }
  if (as_json)
    mca_print_json(session->out, json_incref(report), JSON_INDENT(1) | JSON_REAL_PRECISION(4));
  return true;
}
