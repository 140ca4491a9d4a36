// The figures behind llvm-mca's views.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "peers/llvm.h"

static void add_resource(McaLlvmReport *report, const char *name) {
  McaLlvmResource *added = &report->resources[report->resource_count];
  McaLlvmResource *before = report->resource_count++ ? added - 1 : NULL;
  *added = (McaLlvmResource){name, before ? before->number + 1 : 0, -1};
  if (before && strcmp(before->name, name) == 0) {
    before->unit += before->unit < 0;
    *added = (McaLlvmResource){name, before->number, before->unit + 1};
  }
}

// Where a core's ports are "NAME.0" and "NAME.1", they are units of one resource.
static unsigned resource_of(McaLlvmReport *report, unsigned port) {
  const char *name = report->core->port_names[port];
  size_t length = strcspn(name, ".");
  long unit = name[length] ? strtol(name + length + 1, NULL, 10) : -1;
  for (unsigned i = 0; i < report->resource_count; i++) {
    const McaLlvmResource *resource = &report->resources[i];
    if (strcmp(resource->name, name) == 0 || (strncmp(resource->name, name, length) == 0 &&
                                              !resource->name[length] && resource->unit == unit))
      return i;
  }
  add_resource(report, name);
  return report->resource_count - 1;
}

static void list_resources(McaLlvmReport *report, McaArena *arena) {
  const McaCore *core = report->core;
  char *names = mca_strdup(arena, core->llvm_resources ? core->llvm_resources : ""), *rest;
  for (char *name = strtok_r(names, " ", &rest); name && report->resource_count < MCA_MAX_PORTS;
       name = strtok_r(NULL, " ", &rest))
    add_resource(report, name);
  bool has_llvm_model = report->resource_count;
  for (unsigned port = 0; !has_llvm_model && port < core->port_count; port++)
    resource_of(report, port);
}

static void describe_by_timing(McaLlvmReport *report, const McaTiming *timing,
                               McaLlvmInstruction *row) {
  const McaParameters *parameters = &report->core->parameters;
  row->throughput = mca_timing_cycles(timing, parameters->issue_width);
  for (const McaPortUse *use = timing->uses; use < timing->uses + timing->use_count; use++) {
    row->uops += use->role == MCA_UOP_DIVIDER ? 0 : use->count;
    double width = __builtin_popcount(use->ports);
    for (unsigned port = 0; report->options.tables && port < report->core->port_count; port++)
      if (use->ports >> port & 1)
        row->pressure[resource_of(report, port)] += (float)(use->cycles * use->count / width);
  }
  row->uops = row->uops > timing->slots ? row->uops : timing->slots;
}

// A timing that we have neither corrected nor measured is shown as LLVM has it.
static void describe(McaLlvmReport *report, const McaBlock *block, size_t index,
                     McaLlvmInstruction *row) {
  const McaInstruction *instruction = row->decoded = &block->listing.instructions[index];
  const McaTiming *timing = mca_core_timing(report->core, instruction->form);
  const McaLlvmRow *imported = mca_core_llvm_row(report->core, instruction->form);
  // LLVM counts a cycle for a store or a branch too, which have no result in our model.
  row->latency = block->steps[index].latency;
  if (!row->latency && block->steps[index].uop_count)
    row->latency = 1;
  row->has_side_effects =
      imported ? imported->has_side_effects : (instruction->traits & MCA_TRAIT_SERIALIZING) != 0;
  if (imported && timing && timing->layer == MCA_LAYER_IMPORTED) {
    row->uops = imported->uops;
    row->latency = imported->latency;
    row->throughput = imported->throughput;
    if (report->options.tables)
      memcpy(row->pressure, imported->pressure, sizeof imported->pressure);
  } else if (timing) {
    describe_by_timing(report, timing, row);
  }
  if (instruction->has_given_latency)
    row->latency = instruction->given_latency;
  row->may_load = imported && imported->may_load;
  row->may_store = imported && imported->may_store;
  for (size_t i = 0; !imported && i < instruction->access_count; i++) {
    row->may_load |= instruction->accesses[i].loads;
    row->may_store |= instruction->accesses[i].stores;
  }
}

static uint32_t at_least(uint32_t value, uint32_t least) { return value > least ? value : least; }

// In llvm-mca's timeline each stage has a cycle of its own, and retirement stays in order.
static void list_events(McaLlvmRegion *region, McaArena *arena) {
  size_t count = region->trace.iterations * region->count;
  uint32_t origin = region->trace.rows[0].issued, last_retired = 0;
  region->events = MCA_NEW(arena, McaLlvmEvent, count);
  for (size_t i = 0; i < count; i++) {
    const McaTraceRow *row = &region->trace.rows[i];
    McaLlvmEvent *event = &region->events[i];
    event->dispatched = at_least(row->issued, origin) - origin;
    event->issued = at_least(row->started, row->issued + 1) - origin;
    event->ready = at_least(row->ready, row->issued) - origin;
    event->ready = event->ready < event->issued ? event->ready : event->issued;
    event->executed = at_least(row->finished, origin + event->issued + 1) - origin;
    event->retired = at_least(row->retired, origin + event->executed + 1) - origin;
    last_retired = event->retired = at_least(event->retired, last_retired);
  }
  region->total_cycles = last_retired + 1;
}

static void count_cycles(McaLlvmRegion *region) {
  const McaAnalysis *analysis = &region->analysis;
  size_t pressed = 0;
  for (size_t i = 0; i < region->trace.cycle_count; i++) {
    const McaTraceCycle *cycle = &region->trace.cycles[i];
    region->stalls[cycle->stall]++;
    pressed +=
        cycle->stall > MCA_STALL_FRONT_END || (i && cycle->in_scheduler > cycle[-1].in_scheduler);
  }
  if (analysis->bottleneck == MCA_BOUND_FRONTEND || analysis->bottleneck == MCA_BOUND_ISSUE)
    return;
  bool through_memory = false;
  for (size_t i = 0; i < analysis->chain_length; i++)
    through_memory |= analysis->chain[i].kind >= MCA_THROUGH_MEMORY;
  McaLlvmPressure *pressure = &region->pressure;
  pressure->any = pressed;
  *(analysis->bottleneck != MCA_BOUND_DEPENDENCY ? &pressure->resources
    : through_memory                             ? &pressure->memory
                                                 : &pressure->registers) = pressed;
}

// Past what the simulator traces, each iteration adds the steady state's cycles.
static bool simulate(McaLlvmReport *report, McaLlvmRegion *region, McaArena *arena,
                     McaError *error) {
  const McaAnalysis *analysis = &region->analysis;
  const McaBlock *block = &analysis->block;
  size_t wanted = report->options.iterations;
  double size = fmax(fmax((double)region->count, block->slots), analysis->cycles);
  size_t traced = (size_t)fmax(1, fmin((double)wanted, MCA_MAX_TRACE_ROWS / 4.0 / size));
  if (!mca_trace(analysis, traced, arena, &region->trace, error))
    return false;
  list_events(region, arena);
  count_cycles(region);
  region->total_cycles += (size_t)((double)(wanted - traced) * analysis->cycles + 0.5);
  const double *pressure = mca_block_port_pressure(block, arena);
  unsigned port_count = report->core->port_count;
  for (size_t i = 0; i < region->count; i++) {
    region->total_uops += wanted * region->instructions[i].uops;
    for (unsigned port = 0; port < port_count; port++)
      if (pressure[i * port_count + port] > 0)
        region->instructions[i].pressure[resource_of(report, port)] +=
            (float)pressure[i * port_count + port];
  }
  for (McaBottleneck bound = 0; bound < MCA_BOUND_COUNT; bound++)
    if (bound != MCA_BOUND_DEPENDENCY && bound != MCA_BOUND_FRONTEND)
      region->throughput = fmax(region->throughput, analysis->bounds[bound].cycles);
  return true;
}

McaLlvmRegion *mca_llvm_add_region(McaLlvmReport *report, const McaListing *listing,
                                   McaArena *arena, McaError *error) {
  if (!report->resource_count)
    list_resources(report, arena);
  McaLlvmRegion *region = MCA_PUSH(arena, &report->regions);
  McaAnalysis *analysis = &region->analysis;
  if (!mca_analyze(listing, report->core, (McaAnalysisOptions){0}, arena, analysis, error))
    return NULL;
  if (!analysis->has_figure) {
    mca_fail(error, "found an unsupported instruction: %s does not have '%s'", report->cpu,
             mca_first_unsupported(analysis)->form);
    return NULL;
  }
  region->count = listing->count;
  region->instructions = MCA_NEW(arena, McaLlvmInstruction, region->count);
  for (size_t i = 0; i < region->count; i++)
    describe(report, &analysis->block, i, &region->instructions[i]);
  return report->options.tables || simulate(report, region, arena, error) ? region : NULL;
}

double mca_llvm_total_pressure(const McaLlvmRegion *region, unsigned resource) {
  double total = 0;
  for (size_t i = 0; i < region->count; i++)
    total += region->instructions[i].pressure[resource];
  return total;
}

size_t mca_llvm_timeline_length(const McaLlvmReport *report, const McaLlvmRegion *region) {
  size_t wanted = report->options.timeline_iterations;
  return (wanted < region->trace.iterations ? wanted : region->trace.iterations) * region->count;
}

double mca_llvm_round(double value, int decimals) {
  double scale = decimals == 1 ? 10 : 100;
  return floor(value * scale + 0.5) / scale;
}

bool mca_llvm_is_saturated(const McaLlvmRegion *region, unsigned resource) {
  const McaAnalysis *analysis = &region->analysis;
  return region->pressure.resources && mca_llvm_total_pressure(region, resource) >
                                           0.99 * analysis->bounds[analysis->bottleneck].cycles;
}
