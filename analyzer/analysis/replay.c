#include "analysis/replay.h"

#include <assert.h>
#include <math.h>

#include "analysis/simulator.h"

struct McaReplay {
  const McaStretch *stretch;
  const McaParameters *core;
  bool mispredicts, misses;
  const McaMiss *next_miss;
  int32_t *retired; // by instruction
  int32_t *arrived; // by instruction: when the lines that it loads are there
  int32_t issued;   // the cycle of the present uop
  int32_t resolved; // when the uops of the present instruction are done
  int32_t store_arrives, last_commit;
  // When each of the buffers for a missing line is free, and each level has sent what it was asked.
  int32_t *miss_buffers;
  unsigned miss_buffer_count;
  double sent[MCA_LINE_SOURCE_COUNT];
  double conflicts_end, walks_end; // likewise
};

static int32_t later(int32_t left, int32_t right) { return left > right ? left : right; }

int mca_line_latency(const McaParameters *core, McaLineSource source) {
  const int latencies[] = {core->load_latency, core->l2_latency, core->l3_latency,
                           core->memory_latency};
  return later(latencies[source], core->load_latency);
}

// Over the one link from `level` to the level inside it.
static double link_cycles(const McaParameters *core, McaLineSource level, bool evicts_dirty) {
  const double reads[] = {0, core->l2_bandwidth, core->l3_bandwidth, core->memory_bandwidth};
  const double writes[] = {0, core->l2_write_bandwidth, core->l3_write_bandwidth,
                           core->memory_write_bandwidth};
  if (reads[level] <= 0)
    return 0;
  double in = MCA_LINE_BYTES / reads[level];
  double out = !evicts_dirty ? 0 : writes[level] > 0 ? MCA_LINE_BYTES / writes[level] : in;
  // Memory has one bus for both directions.
  return core->transfers_overlap && level != MCA_LINE_IN_MEMORY ? fmax(in, out) : in + out;
}

double mca_line_transfer_cycles(const McaParameters *core, McaLineSource source,
                                bool evicts_dirty) {
  double cycles = 0;
  for (McaLineSource level = MCA_LINE_IN_L2; level <= source; level++) {
    double link = link_cycles(core, level, evicts_dirty);
    cycles = core->transfers_overlap ? fmax(cycles, link) : cycles + link;
  }
  return cycles;
}

// The cycle from which a load of the line takes no longer than one from L1.
static int32_t fetch(McaReplay *replay, const McaMiss *miss, int32_t asked) {
  const McaParameters *core = replay->core;
  int wait = mca_line_latency(core, miss->source) - core->load_latency;
  int32_t *buffer = replay->miss_buffers, arrival = asked;
  if (!miss->is_prefetched) {
    for (unsigned i = 1; i < replay->miss_buffer_count; i++)
      buffer = replay->miss_buffers[i] < *buffer ? &replay->miss_buffers[i] : buffer;
    arrival = later(asked, *buffer) + wait;
  }
  // No line is sent before its instruction is in the core, or for a prefetcher, a latency earlier.
  double earliest = replay->issued - (miss->is_prefetched ? wait : 0);
  for (McaLineSource level = MCA_LINE_IN_L2; level <= miss->source; level++) {
    double *sent = &replay->sent[core->transfers_overlap ? level : 0];
    *sent = fmax(*sent, earliest) + link_cycles(core, level, miss->evicts_dirty);
    arrival = later(arrival, (int32_t)*sent);
  }
  if (miss->conflict_cycles > 0) {
    replay->conflicts_end = fmax(replay->conflicts_end, replay->issued) + miss->conflict_cycles;
    arrival = later(arrival, (int32_t)replay->conflicts_end);
  }
  if (!miss->is_prefetched)
    *buffer = arrival + core->load_latency;
  return arrival;
}

// Fetches those lines of the instruction that are for its store, or for its load.
static int32_t fetch_all(McaReplay *replay, uint32_t instruction, bool for_store, int32_t asked) {
  const McaMiss *end = replay->stretch->misses + replay->stretch->miss_count;
  while (replay->next_miss < end && replay->next_miss->instruction < instruction)
    replay->next_miss++;
  int32_t arrival = asked;
  for (const McaMiss *miss = replay->next_miss; miss < end && miss->instruction == instruction;
       miss++) {
    if (miss->for_store == for_store)
      arrival = later(arrival, fetch(replay, miss, asked));
  }
  return arrival;
}

int32_t mca_replay_access(McaSimulator *simulator, const McaNode *node, int32_t start) {
  McaReplay *replay = simulator->replay;
  const McaGraph *graph = simulator->block->graph;
  bool is_last_of_role = node + 1 == &graph->nodes[graph->first_node[node->instruction + 1]] ||
                         node[1].role != node->role;
  if (!replay->misses || !is_last_of_role)
    return start;
  const McaIncidents *incidents = &replay->stretch->incidents[node->instruction];
  int32_t asked = start + incidents->translation_cycles;
  replay->issued = simulator->scheduler.now;
  if (incidents->walks_tables && node->role != MCA_UOP_STORE_DATA) {
    replay->walks_end = fmax(replay->walks_end, replay->issued) +
                        incidents->translation_cycles / fmax(replay->core->page_walkers, 1);
    asked = later(asked, (int32_t)replay->walks_end);
  }
  if (node->role == MCA_UOP_STORE_ADDRESS)
    replay->store_arrives = fetch_all(replay, node->instruction, true, asked);
  if (node->role != MCA_UOP_LOAD)
    return start;
  int32_t arrival = fetch_all(replay, node->instruction, false, asked);
  if (incidents->follows && incidents->follows <= node->instruction)
    arrival = later(arrival, replay->arrived[node->instruction - incidents->follows]);
  return replay->arrived[node->instruction] = arrival;
}

// The penalty is measured with a branch that starts as soon as it can, so it includes that branch's
// own way from the renamer to its result.
static void refetch(McaSimulator *simulator, int32_t resolved) {
  const McaParameters *core = simulator->core;
  int32_t restart =
      resolved + (int32_t)lround(core->misprediction_penalty) - later(core->dispatch_delay, 1) - 1;
  if (restart <= simulator->scheduler.now)
    return;
  mca_scheduler_advance(&simulator->scheduler, restart);
  simulator->issued_in_cycle = 0;
  // The queue before the renamer is empty again, and no line is open ahead.
  simulator->front.cycle = simulator->front.opened = restart;
  simulator->front.room = 0;
}

void mca_replay_slot(McaSimulator *simulator, const McaSlot *slot, int32_t done) {
  McaReplay *replay = simulator->replay;
  const McaBlock *block = simulator->block;
  // Stores reach the cache in order, and keep their place in the buffer until they have.
  if (slot->stores) {
    int32_t *entry = &simulator->stores.oldest[simulator->stores.size - 1];
    *entry = replay->last_commit = later(*entry, later(replay->store_arrives, replay->last_commit));
  }
  replay->resolved = slot->is_first ? done : later(replay->resolved, done);
  if (slot + 1 < simulator->slots + block->slots && !slot[1].is_first)
    return;
  uint32_t last =
      slot->instruction + !!(block->steps[slot->instruction].treatment & MCA_FUSED_WITH_BRANCH);
  replay->retired[slot->instruction] = replay->retired[last] = simulator->retire_cycle;
  if (replay->mispredicts && replay->stretch->incidents[last].is_mispredicted)
    refetch(simulator, replay->resolved);
  if (replay->mispredicts && replay->stretch->incidents[last].is_predicted_late)
    simulator->front.cycle += replay->core->late_prediction_cycles;
  if (replay->misses && last + 1 < block->listing.count &&
      replay->stretch->incidents[last + 1].code_source)
    simulator->front.cycle +=
        mca_line_latency(replay->core, replay->stretch->incidents[last + 1].code_source);
}

// The index of the instruction's first load or store; `first` has each one's first reference.
static bool find_reference(const McaBlock *block, const uint32_t *first, uint32_t instruction,
                           bool stores, uint32_t *index) {
  for (*index = first[instruction]; *index < first[instruction + 1]; ++*index) {
    if (stores ? block->references[*index].stores : block->references[*index].loads)
      return true;
  }
  return false;
}

// A renamer can only pair a load with a store if the registers of its address have stayed the same,
// or have moved by constants.
static bool has_new_address(const McaListing *listing, uint32_t storer, uint32_t loader) {
  const McaLinear *address = &listing->instructions[loader].accesses[0].address;
  for (const McaInstruction *between = &listing->instructions[storer];
       between < &listing->instructions[loader]; between++) {
    for (unsigned i = 0; i < between->write_count; i++) {
      McaRegister reg = between->writes[i].reg;
      bool steps = between->update_count && between->updates[0].target == reg &&
                   between->updates[0].value.base == reg && !between->updates[0].value.index;
      if ((reg == address->base || reg == address->index) && reg != listing->isa->stack_pointer &&
          !steps)
        return true;
    }
  }
  return false;
}

// The run shows which stores feed which loads, so nothing is inferred from the addresses.
static void add_feeds(McaBlock *block, const McaIncidents *incidents, McaArena *arena) {
  size_t count = block->listing.count;
  uint32_t *first = MCA_NEW(arena, uint32_t, count + 1);
  uint32_t *stores_before = MCA_NEW(arena, uint32_t, count + 1);
  for (uint32_t i = 0, index; i < count; i++) {
    first[i + 1] = first[i] + block->listing.instructions[i].access_count;
    stores_before[i + 1] = stores_before[i] + find_reference(block, first, i, true, &index);
    McaForward forward = {.exact = incidents[i].feed_is_exact, .fails = incidents[i].feed_fails};
    uint32_t storer = i - incidents[i].fed_by;
    forward.is_guess = storer < i && has_new_address(&block->listing, storer, i);
    if (storer < i && find_reference(block, first, storer, true, &forward.store) &&
        find_reference(block, first, i, false, &forward.load) &&
        stores_before[i] - stores_before[storer] <= (unsigned)block->core->parameters.store_buffer)
      *MCA_PUSH(arena, &block->graph->forwards) = forward;
  }
}

static void charge_splits(McaBlock *block, const McaIncidents *incidents) {
  const McaParameters *core = &block->core->parameters;
  for (size_t i = 0; i < block->listing.count; i++) {
    if (!incidents[i].is_split)
      continue;
    McaNodeRanges ranges = mca_node_ranges(block, i);
    if (ranges.loads < ranges.computes)
      block->graph->nodes[ranges.loads].cycles += (float)core->split_load_cycles;
    if (ranges.stores < ranges.end && core->split_store_cycles > 0) {
      block->graph->nodes[ranges.end - 1].pacer = MCA_PACER_STORE_COMMIT;
      block->graph->nodes[ranges.end - 1].pace = (float)core->split_store_cycles;
    }
  }
}

// A load that straddles two lines, and is the first to reach one of them, keeps all load ports
// waiting while that line comes in.
static void charge_split_misses(McaBlock *block, const McaStretch *stretch) {
  const McaParameters *core = &block->core->parameters;
  for (size_t i = 0; i < stretch->miss_count && core->transfers_overlap; i++) {
    uint32_t instruction = stretch->misses[i].instruction;
    McaNodeRanges ranges = mca_node_ranges(block, instruction);
    if (!stretch->incidents[instruction].is_split || stretch->misses[i].for_store ||
        ranges.loads == ranges.computes)
      continue;
    McaNode *load = &block->graph->nodes[ranges.loads];
    load->cycles +=
        (float)(link_cycles(core, MCA_LINE_IN_L2, false) * __builtin_popcount(load->ports));
  }
}

static void lower(McaBlock *block, const McaIncidents *incidents, McaArena *arena) {
  mca_plan_steps(block, arena);
  block->graph = MCA_NEW(arena, McaGraph, 1);
  mca_find_references(block, arena);
  // The stretch does not repeat, so nothing in it has a stride. And the run shows which accesses
  // are split, so none may be guessed to be, which a known address is not.
  for (size_t i = 0; i < block->reference_count; i++) {
    block->references[i].stride = 0;
    block->references[i].absolute = true;
  }
  add_feeds(block, incidents, arena);
  mca_make_nodes(block, arena);
  mca_charge_cache(block, arena);
  charge_splits(block, incidents);
  mca_connect_nodes(block, arena);
}

// The cycle in which each instruction retires.
static const int32_t *run(const McaLayout *layout, McaReplay replay, McaArena *arena) {
  replay.next_miss = replay.stretch->misses;
  replay.retired = MCA_NEW(arena, int32_t, replay.stretch->listing.count);
  replay.arrived = MCA_NEW(arena, int32_t, replay.stretch->listing.count);
  replay.miss_buffer_count = (unsigned)fmin(fmax(replay.core->misses_in_flight, 1), 1000);
  replay.miss_buffers = MCA_NEW(arena, int32_t, replay.miss_buffer_count);
  McaSimulator simulator;
  mca_simulator_start(&simulator, layout, true, 1, arena);
  simulator.replay = &replay;
  mca_simulator_run_iteration(&simulator);
  return replay.retired;
}

const McaReplayedCycles *mca_replay(const McaStretch *stretch, const McaCore *core,
                                    McaArena *arena) {
  size_t count = stretch->listing.count;
  assert(count > 0 && stretch->listing.shape == MCA_SHAPE_LOOP);
  McaBlock block = {.core = core, .listing = stretch->listing};
  lower(&block, stretch->incidents, arena);
  McaLayout layout = mca_layout_new(&block, arena);
  mca_layout_place(&layout, stretch->listing.instructions[0].address % MCA_LINE_BYTES);
  layout.unrolling = 0;

  bool is_decoded = false;
  for (size_t i = 0; i < count && core->parameters.decoders; i++) {
    is_decoded |= stretch->incidents[i].is_decoded;
    if (is_decoded)
      layout.supplies[i] = MCA_FROM_DECODERS;
    is_decoded &= block.listing.instructions[i].flow.kind == MCA_FLOW_NEXT;
  }

  bool mispredicts = false, misses = stretch->miss_count > 0;
  for (size_t i = 0; i < count; i++) {
    mispredicts |= stretch->incidents[i].is_mispredicted || stretch->incidents[i].is_predicted_late;
    misses |= stretch->incidents[i].translation_cycles || stretch->incidents[i].code_source;
  }
  McaReplay replay = {.stretch = stretch, .core = &core->parameters};
  const int32_t *ideal = run(&layout, replay, arena);
  replay.mispredicts = true;
  const int32_t *steered = mispredicts ? run(&layout, replay, arena) : ideal;
  replay.misses = true;
  charge_split_misses(&block, stretch);
  const int32_t *whole = misses ? run(&layout, replay, arena) : steered;

  McaReplayedCycles *cycles = MCA_NEW(arena, McaReplayedCycles, count);
  for (size_t i = 1, culprit = 0; i < count; i++) {
    int32_t in_core = ideal[i] - ideal[i - 1], with_branches = steered[i] - steered[i - 1];
    cycles[i] = (McaReplayedCycles){.core = in_core,
                                    .branches = with_branches - in_core,
                                    .memory = whole[i] - whole[i - 1] - with_branches,
                                    .is_untimed = block.steps[i].treatment & MCA_UNTIMED};
    cycles[culprit].caused += cycles[i].branches;
    culprit = stretch->incidents[i].is_mispredicted ? i : culprit;
  }
  return cycles;
}
