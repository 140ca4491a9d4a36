#include "bench/ports.h"

#include <math.h>
#include <string.h>

// Beyond this it is microcode or a divider, which hides behind any blocker.
enum { SLOWEST_CPI = 4 };
// A scheduler's poor choices only ever add time, so a count is rounded down, but for this.
static const double uop_noise = 0.2;

static unsigned port_count(McaPorts ports) { return (unsigned)__builtin_popcount(ports); }

static McaPorts single_uop_ports(const McaTiming *timing) {
  return timing && timing->use_count == 1 && timing->uses[0].count == 1 &&
                 timing->uses[0].cycles == 1 && timing->uses[0].role == MCA_UOP_COMPUTE
             ? timing->uses[0].ports
             : 0;
}

static bool runs_at_full_rate(McaBench *bench, McaFormResult *result, McaPorts ports) {
  McaExperiment stream;
  double expected = 1.0 / port_count(ports);
  return mca_design_stream(&bench->lab, result->form, false, &stream) &&
         fabs(mca_run_experiment(bench, &stream, "stream", expected, result) / expected - 1) < 0.08;
}

const char *mca_choose_blockers(McaBench *bench, const McaInstruction *examples, size_t count) {
  for (const char *const *name = bench->lab.host->generator->blockers; *name; name++) {
    const McaInstruction *form = examples;
    while (form < examples + count && strcmp(form->form, *name) != 0)
      form++;
    McaPorts ports = single_uop_ports(mca_core_timing(bench->core, *name));
    // Blockers that fill the whole issue width leave no room to tell anything.
    bool useful = ports && form < examples + count && bench->blocker_count < MCA_MAX_BLOCKERS &&
                  (int)port_count(ports) < bench->core->parameters.issue_width;
    for (size_t i = 0; i < bench->blocker_count; i++)
      useful &= bench->blockers[i].ports != ports;
    McaFormResult result = {.form = form};
    useful = useful && runs_at_full_rate(bench, &result, ports);
    if (result.noisy)
      return result.skipped;
    if (!useful)
      continue;
    size_t place = bench->blocker_count++;
    for (; place > 0 && port_count(bench->blockers[place - 1].ports) > port_count(ports); place--)
      bench->blockers[place] = bench->blockers[place - 1];
    bench->blockers[place] = (McaBlocker){form, ports};
  }
  return NULL;
}

// Where the vector units have a scheduler of their own, a form is looked for on one side only. A
// move between the two holds up the integer ports in ways that are no uops.
static McaPorts ports_to_search(const McaCore *core, const McaInstruction *form) {
  McaPorts vector_ports = core->parameters.vector_ports;
  for (unsigned i = 0; vector_ports && i < form->read_count + form->write_count; i++) {
    const McaRegisterUse *use =
        i < form->read_count ? &form->reads[i] : &form->writes[i - form->read_count];
    if (use->file == MCA_FILE_VECTOR || use->file == MCA_FILE_MASK)
      return vector_ports;
  }
  return ~vector_ports;
}

// The model's uops that cannot leave `ports`.
static double confined_in_model(const McaTiming *timing, McaPorts ports) {
  double uops = 0;
  for (unsigned i = 0; timing && i < timing->use_count; i++)
    if (timing->uses[i].role == MCA_UOP_COMPUTE && !(timing->uses[i].ports & ~ports))
      uops += timing->uses[i].count * (double)timing->uses[i].cycles;
  return uops;
}

// There must be so many blockers that the form's own limits stay out of sight.
static double confined_on_host(McaBench *bench, McaFormResult *result, const McaBlocker *blocker,
                               double expected) {
  unsigned width = port_count(blocker->ports);
  double longest = fmax(0, mca_longest_latency(result).measured);
  unsigned cycles = (unsigned)ceil(fmax(fmax(2, 2 * result->cpi.measured), longest / 3));
  McaExperiment blocked;
  if (!mca_design_blocked(&bench->lab, result->form, blocker->form, cycles * width, &blocked))
    return NAN;
  const char *name =
      mca_format(bench->lab.arena, "among %u %s", cycles * width, blocker->form->form);
  McaFormResult attempt = *result;
  double measured = mca_run_experiment(bench, &blocked, name, cycles + expected / width, &attempt);
  result->noisy = attempt.noisy;
  result->skipped = attempt.noisy ? attempt.skipped : NULL;
  return (measured - cycles) * width;
}

// Ports that allow far more than was measured, or less, are not the whole story.
static bool explains(const McaPortUsage *usage, const McaFormResult *result) {
  double bound = 0;
  for (unsigned i = 0; i < usage->use_count; i++) {
    unsigned confined = 0;
    for (unsigned j = 0; j < usage->use_count; j++)
      confined += usage->uses[j].ports & ~usage->uses[i].ports ? 0 : usage->uses[j].count;
    bound = fmax(bound, (double)confined / port_count(usage->uses[i].ports));
  }
  return bound <= result->cpi.measured * 1.08 &&
         (result->form->access_count || result->cpi.measured <= fmax(0.26, bound * 1.35));
}

void mca_measure_ports(McaBench *bench, McaFormResult *result) {
  if (result->skipped || result->helpers || result->cpi.measured > SLOWEST_CPI ||
      !bench->blocker_count)
    return;
  const McaTiming *timing = mca_core_timing(bench->core, result->form->form);
  McaPortUsage usage = {.known = true, .searched = ports_to_search(bench->core, result->form)};
  for (const McaBlocker *blocker = bench->blockers;
       blocker < bench->blockers + bench->blocker_count; blocker++) {
    if (blocker->ports & ~usage.searched)
      continue;
    double expected = confined_in_model(timing, blocker->ports);
    double confined = confined_on_host(bench, result, blocker, expected);
    if (isnan(confined))
      return;
    double whole = fmax(0, floor(confined + uop_noise));
    usage.differs |= whole != expected;
    for (unsigned i = 0; i < usage.use_count; i++)
      whole -= usage.uses[i].ports & ~blocker->ports ? 0 : usage.uses[i].count;
    if (whole < 0)
      return;
    if (whole > 0) {
      usage.uses[usage.use_count].ports = blocker->ports;
      usage.uses[usage.use_count++].count = (unsigned)whole;
    }
  }
  // Whether the renamer eliminates a move is not a matter of its ports.
  usage.differs &= usage.use_count || !(result->form->traits & MCA_TRAIT_COPY);
  if (explains(&usage, result))
    result->ports = usage;
}

const char *mca_port_usage_text(const McaCore *core, const McaPortUsage *usage, McaArena *arena) {
  const char *text = "";
  for (unsigned i = 0; i < usage->use_count; i++) {
    unsigned count = usage->uses[i].count;
    text = mca_format(arena, "%s%s%s%s", text, i ? "+" : "",
                      count > 1 ? mca_format(arena, "%u*", count) : "",
                      mca_port_keys_text(core, usage->uses[i].ports, arena));
  }
  return *text ? text : "none";
}
