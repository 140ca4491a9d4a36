#include "bench/revise.h"

#include <math.h>

static uint8_t end_of(McaRegisterUse use) {
  return use.role == MCA_USE_ADDRESS  ? MCA_OPERAND_MEMORY
         : use.file == MCA_FILE_FLAGS ? MCA_OPERAND_FLAGS
                                      : use.operand;
}

static bool is_end(uint8_t selector, McaRegisterUse use) {
  return selector == MCA_OPERAND_ANY || selector == end_of(use) ||
         (selector == MCA_OPERAND_INDEX && use.is_index) ||
         (selector == MCA_OPERAND_MASK && use.file == MCA_FILE_MASK) ||
         (selector == MCA_OPERAND_ACCUMULATOR && use.role == MCA_USE_ACCUMULATOR);
}

static unsigned table_latency(const McaTiming *timing, McaPath path) {
  for (unsigned i = timing->rule_count; i--;)
    if (is_end(timing->rules[i].from, path.from) && is_end(timing->rules[i].to, path.to))
      return timing->rules[i].cycles;
  return timing->latency;
}

// The model's figure holds more than the table's, such as a load or a bypass, so the table moves by
// the difference. A chain that was limited by throughput can only lower it.
static unsigned revised_latency(const McaTiming *timing, const McaPathLatency *latency) {
  unsigned old = table_latency(timing, latency->path);
  McaFigure cycles = latency->cycles;
  if (isnan(cycles.model))
    return latency->path.from.role == MCA_USE_ADDRESS ? old : (unsigned)lround(cycles.measured);
  if (!mca_latency_differs(latency) || mca_is_doubtful(latency) ||
      (latency->at_most && cycles.measured > cycles.model))
    return old;
  // A model that is limited by its own throughput says nothing of its table.
  double revised = latency->path.from.role != MCA_USE_ADDRESS && cycles.model > old + 2.5
                       ? cycles.measured
                       : old + cycles.measured - cycles.model;
  // Half cycles occur, and noise only adds: they go down.
  return (unsigned)fmin(UINT16_MAX, fmax(0, revised + 0.3));
}

// The rule for a form's only result holds for its flags too.
static void set_rule(McaTiming *timing, McaPath path, bool only_result, unsigned cycles) {
  McaLatencyRule rule = {end_of(path.from), only_result ? MCA_OPERAND_ANY : end_of(path.to),
                         (uint16_t)cycles};
  unsigned kept = 0;
  for (unsigned i = 0; i < timing->rule_count; i++)
    if (timing->rules[i].from != rule.from || (timing->rules[i].to != rule.to && !only_result))
      timing->rules[kept++] = timing->rules[i];
  timing->rule_count = (uint8_t)kept;
  if (table_latency(timing, path) != cycles && kept < MCA_MAX_LATENCY_RULES)
    timing->rules[timing->rule_count++] = rule;
}

// The longest becomes the form's latency, which also serves the paths that were not timed.
static bool revise_latencies(const McaFormResult *result, McaTiming *timing) {
  unsigned revised[MCA_MAX_PATHS], longest = 0;
  bool changes = false, only_result = true;
  for (size_t i = 0; i < result->latency_count; i++) {
    revised[i] = revised_latency(timing, &result->latencies[i]);
    changes |= revised[i] != table_latency(timing, result->latencies[i].path);
    only_result &= result->latencies[i].path.to.operand == result->latencies[0].path.to.operand;
    longest = revised[i] > longest ? revised[i] : longest;
  }
  if (!changes)
    return false;
  timing->latency = (uint16_t)longest;
  for (size_t i = 0; i < result->latency_count; i++)
    set_rule(timing, result->latencies[i].path, only_result, revised[i]);
  return true;
}

static void replace_ports(const McaPortUsage *usage, McaTiming *timing) {
  unsigned kept = 0;
  for (unsigned i = 0; i < timing->use_count; i++)
    if (timing->uses[i].role != MCA_UOP_COMPUTE || !(timing->uses[i].ports & usage->searched))
      timing->uses[kept++] = timing->uses[i];
  for (unsigned i = 0; i < usage->use_count && kept < MCA_MAX_PORT_USES; i++)
    timing->uses[kept++] = (McaPortUse){.ports = usage->uses[i].ports,
                                        .cycles = 1,
                                        .count = (uint16_t)usage->uses[i].count,
                                        .role = MCA_UOP_COMPUTE};
  timing->use_count = (uint8_t)kept;
}

// Makes the uops of a role take no more than `cpi`: by shorter stays first, and then fewer uops.
static void shrink(McaTiming *timing, McaUopRole role, double cpi) {
  double factor = cpi / mca_timing_port_cycles(timing, 1U << role);
  for (McaPortUse *use = timing->uses; use < timing->uses + timing->use_count && factor < 0.95;
       use++) {
    if (use->role != role)
      continue;
    double total = use->count * (double)use->cycles * factor;
    use->count = (uint16_t)fmax(1, fmin(use->count, floor(total + 0.1)));
    use->cycles = (float)fmax(1, floor(total / use->count * 4 + 0.3) / 4);
  }
}

static double rounded_cpi(double cpi) {
  double step = cpi < 1 ? 1.0 / 12 : cpi < 8 ? 0.25 : 1;
  return round(cpi / step) * step;
}

static void revise_throughput(const McaCore *core, double cpi, McaTiming *timing) {
  int width = core->parameters.issue_width;
  timing->slots = (uint16_t)fmax(1, fmin(timing->slots, floor(cpi * width * 1.05)));
  shrink(timing, MCA_UOP_COMPUTE, cpi);
  double bound = (double)timing->slots / width;
  for (McaPortUse *use = timing->uses; use < timing->uses + timing->use_count; use++)
    if (use->role == MCA_UOP_DIVIDER)
      use->cycles = (float)fmax(1, cpi / use->count);
  for (McaUopRole role = MCA_UOP_COMPUTE; role <= MCA_UOP_DIVIDER; role++)
    bound = fmax(bound, mca_timing_port_cycles(timing, 1U << role));
  timing->min_cycles = cpi > bound * 1.08 ? (float)cpi : 0;
}

// A stream through a register that all its instances share is a chain.
static bool is_bound_by_latency(const McaFormResult *result) {
  for (size_t i = 0; i < result->latency_count; i++) {
    McaPath path = result->latencies[i].path;
    if (path.from.reg == path.to.reg && path.to.stacked)
      return true;
  }
  return false;
}

static bool moves_one_uop(const McaPortUsage *usage, const McaTiming *timing) {
  double in_model = 0;
  for (const McaPortUse *use = timing->uses; use < timing->uses + timing->use_count; use++)
    if (use->role == MCA_UOP_COMPUTE && use->ports & usage->searched)
      in_model += use->count * (double)use->cycles;
  return in_model == 1 && usage->use_count == 1 && usage->uses[0].count == 1;
}

static void borrow_uops(const McaTiming *lender, McaTiming *timing) {
  for (unsigned i = 0; lender && i < lender->use_count && timing->use_count < MCA_MAX_PORT_USES;
       i++)
    timing->uses[timing->use_count++] = lender->uses[i];
}

static McaTiming first_guess(const McaBench *bench, const McaInstruction *form) {
  const McaGenerator *generator = bench->lab.host->generator;
  McaTiming timing = {.slots = 1, .latency = 1};
  for (unsigned i = 0; i < form->access_count; i++) {
    if (form->accesses[i].loads)
      borrow_uops(mca_core_timing(bench->core, generator->plain_load), &timing);
    if (form->accesses[i].stores)
      borrow_uops(mca_core_timing(bench->core, generator->plain_store), &timing);
  }
  return timing;
}

// Helpers and throttling both make a stream slower, by up to so much.
static bool contradicts_throughput(const McaBench *bench, const McaFormResult *result) {
  McaFigure cpi = result->cpi;
  double doubt = result->helpers && cpi.measured < 2          ? INFINITY
                 : bench->may_throttle && cpi.measured < 0.95 ? 1.8
                                                              : 1;
  return !is_bound_by_latency(result) &&
         (isnan(cpi.model) ||
          (mca_cpi_differs(cpi) && (cpi.measured < cpi.model || cpi.measured > cpi.model * doubt)));
}

bool mca_revise_timing(const McaBench *bench, const McaFormResult *result, McaTiming *timing) {
  const McaTiming *known = mca_core_timing(bench->core, result->form->form);
  *timing = known ? *known : first_guess(bench, result->form);
  bool changes = revise_latencies(result, timing) || !known;
  bool wrong_throughput = contradicts_throughput(bench, result);
  // Time alone counts uops less surely than it places one, so it takes a wrong throughput as well
  // to change several.
  const McaPortUsage *ports = &result->ports;
  if (ports->known &&
      (!known || (ports->differs && (wrong_throughput || moves_one_uop(ports, timing))))) {
    replace_ports(ports, timing);
    changes = true;
  }
  if (wrong_throughput)
    revise_throughput(bench->core, rounded_cpi(result->cpi.measured), timing);
  return changes || wrong_throughput;
}
