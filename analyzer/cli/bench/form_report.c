#include "cli/bench/form_report.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "bench/ports.h"

static unsigned named_operand_count(const char *form) {
  const char *operands = strchr(form, ' ');
  if (!operands || operands[1] == '/')
    return 0;
  unsigned count = 1;
  for (; *operands; operands++)
    count += *operands == ',';
  return count;
}

// Its position, or what it is where the form's name does not show it.
static const char *operand_name(const McaInstruction *form, McaRegisterUse use, McaArena *arena) {
  if (use.file == MCA_FILE_FLAGS)
    return "flags";
  if (use.role == MCA_USE_ADDRESS)
    return "address";
  if (use.operand < named_operand_count(form->form))
    return mca_format(arena, "%u", use.operand);
  McaError unused;
  return use.file == MCA_FILE_MASK ? "mask"
                                   : mca_isa(mca_bench_host(&unused)->isa)->register_name(use.reg);
}

static bool any_latency_differs(const McaFormResult *result) {
  for (size_t i = 0; i < result->latency_count; i++)
    if (mca_latency_differs(&result->latencies[i]))
      return true;
  return false;
}

static bool differs(const McaFormResult *result) {
  return any_latency_differs(result) || mca_cpi_differs(result->cpi) || result->ports.differs;
}

// NULL if the model has no timing.
static const char *model_ports(const McaCore *core, const char *form, McaArena *arena) {
  const McaTiming *timing = core ? mca_core_timing(core, form) : NULL;
  if (!timing)
    return NULL;
  const char *field = strstr(mca_timing_text(core, timing, arena), "compute=");
  if (!field)
    return "none";
  field = strchr(field, '=') + 1;
  return mca_strndup(arena, field, strcspn(field, " "));
}

// A sweep meets thousands of forms that the host lacks, which are only counted.
static bool is_listed(const McaFormReport *report, const McaFormResult *result) {
  return !result->absent || report->session->options->mnemonics.count;
}

static const char *cell(double value, McaArena *arena) {
  return isfinite(value) ? mca_format(arena, "%.2f", value) : "-";
}

static const char *paths_text(const McaFormResult *result, McaArena *arena) {
  const char *text = "";
  for (const McaPathLatency *latency = result->latencies;
       latency < result->latencies + result->latency_count; latency++) {
    text = mca_format(arena, "%s  %s>%s:%s%.1f", text,
                      operand_name(result->form, latency->path.from, arena),
                      operand_name(result->form, latency->path.to, arena),
                      latency->at_most       ? "<="
                      : latency->approximate ? "~"
                                             : "",
                      latency->cycles.measured);
    if (mca_latency_differs(latency))
      text = mca_format(arena, "%s*(%.1f)", text, latency->cycles.model);
  }
  return text;
}

static void write_row(const McaFormReport *report, const McaFormResult *result, int width,
                      McaArena *arena) {
  FILE *out = report->session->out;
  if (result->skipped) {
    fprintf(out, "%-*s  skipped: %s\n", width, result->form->form,
            mca_printable(arena, result->skipped));
    return;
  }
  McaFigure latency = mca_longest_latency(result);
  const char *ports =
      result->ports.known ? mca_port_usage_text(report->core, &result->ports, arena) : "-";
  const char *in_model = model_ports(report->core, result->form->form, arena);
  if (result->ports.differs)
    ports = mca_format(arena, "%s*(%s)", ports, in_model ? in_model : "-");
  const char *paths = paths_text(result, arena);
  fprintf(out, "%-*s %7s %6s%c %6s%c %6s%c %5s  %-*s%s\n", width, result->form->form,
          cell(latency.measured, arena), cell(latency.model, arena),
          any_latency_differs(result) ? '*' : ' ', cell(result->cpi.measured, arena),
          result->helpers ? '+' : ' ', cell(result->cpi.model, arena),
          mca_cpi_differs(result->cpi) ? '*' : ' ', cell(1 / result->cpi.measured, arena),
          *paths ? 12 : 0, ports, paths);
}

void mca_write_form_table(const McaFormReport *report, McaArena *arena) {
  const McaBenchSession *session = report->session;
  FILE *out = session->out;
  int width = (int)strlen("form");
  size_t timed = 0, different = 0, absent = 0;
  for (const McaFormResult *result = report->results; result < report->results + report->count;
       result++) {
    if (is_listed(report, result) && (int)strlen(result->form->form) > width)
      width = (int)strlen(result->form->form);
    timed += !result->skipped;
    different += !result->skipped && differs(result);
    absent += result->absent;
  }
  fprintf(out, "processor: %s\nclock:     %s\nmodel:     %s\n\n", session->processor,
          mca_clock_name(&session->clock),
          report->core ? mca_printable(arena, report->core->name) : "none");
  fprintf(out, "%-*s latency  model     CPI   model    IPC  ports         latency by operand\n",
          width, "form");
  for (size_t i = 0; i < report->count; i++)
    if (is_listed(report, &report->results[i]))
      write_row(report, &report->results[i], width, arena);
  fprintf(
      out,
      "\n%zu timed, %zu of them unlike the model; %zu skipped; %zu not on this host\n"
      "*(model) differs   + includes helpers   ~ between register files   <= bound by throughput\n",
      timed, different, report->count - timed - absent, absent);
  if (mca_clock_throttles(&session->clock))
    fputs("The chip throttled busy code at times, so a CPI below 1 may be too high.\n", out);
}

static json_t *number(double value) {
  return isfinite(value) ? json_real(round(value * 1000) / 1000) : json_null();
}

static json_t *json_form(const McaFormReport *report, const McaFormResult *result,
                         McaArena *arena) {
  json_t *paths = json_array();
  for (const McaPathLatency *latency = result->latencies;
       latency < result->latencies + result->latency_count; latency++)
    json_array_append_new(
        paths, json_pack("{ss ss so so sb sb sb}", "from",
                         operand_name(result->form, latency->path.from, arena), "to",
                         operand_name(result->form, latency->path.to, arena), "cycles",
                         number(latency->cycles.measured), "model", number(latency->cycles.model),
                         "approximate", latency->approximate, "at_most", latency->at_most,
                         "differs", mca_latency_differs(latency)));
  McaFigure latency = mca_longest_latency(result);
  return json_pack(
      "{ss so so so ss? so sb s{so so ss?} sb}", "form", result->form->form, "latency",
      number(latency.measured), "cpi", number(result->cpi.measured), "ipc",
      number(1 / result->cpi.measured), "ports",
      result->ports.known ? mca_port_usage_text(report->core, &result->ports, arena) : NULL,
      "latencies", paths, "helpers", result->helpers, "model", "latency", number(latency.model),
      "cpi", number(result->cpi.model), "ports",
      model_ports(report->core, result->form->form, arena), "differs", differs(result));
}

void mca_write_form_json(const McaFormReport *report, McaArena *arena) {
  json_t *forms = json_array(), *skipped = json_array();
  for (const McaFormResult *result = report->results; result < report->results + report->count;
       result++) {
    if (!result->skipped)
      json_array_append_new(forms, json_form(report, result, arena));
    else if (is_listed(report, result))
      json_array_append_new(
          skipped, json_pack("{ss ss}", "form", result->form->form, "reason", result->skipped));
  }
  const McaBenchSession *session = report->session;
  json_t *root = json_pack("{si ss ss ss? so so}", "version", 1, "processor", session->processor,
                           "clock", mca_clock_name(&session->clock), "arch",
                           report->core ? mca_printable(arena, report->core->name) : NULL, "forms",
                           forms, "skipped", skipped);
  mca_print_json(session->out, root, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
}
