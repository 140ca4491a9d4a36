#include "analysis/simulator.h"

#include <assert.h>

// A cycle before every other, even with a latency added, and when it is added to itself.
enum { LONG_AGO = INT32_MIN / 4 };

static int32_t later(int32_t left, int32_t right) { return left > right ? left : right; }

// An array with room for `count` cycles, before which lie `before` zeros.
static int32_t *new_history(size_t before, size_t count, McaArena *arena) {
  int32_t *history = mca_alloc_unset(arena, before + count, sizeof *history);
  memset(history, 0, before * sizeof *history);
  return history + before;
}

static McaBuffer new_buffer(int entries, size_t most_uses, McaArena *arena) {
  size_t size = (size_t)later(entries, 1);
  return (McaBuffer){new_history(size, most_uses, arena) - size, size};
}

static void occupy_until(McaBuffer *buffer, int32_t cycle) {
  buffer->oldest++ [buffer->size] = cycle;
}

static McaResults register_file(const McaSimulator *simulator, const McaSlot *slot) {
  const McaInstruction *instruction = &simulator->block->listing.instructions[slot->instruction];
  if (!slot->is_first || !instruction->write_count ||
      instruction->writes[0].role == MCA_USE_ADDRESS ||
      (simulator->block->steps[slot->instruction].treatment & MCA_ELIMINATED))
    return MCA_NO_RESULT;
  if (instruction->writes[0].file == MCA_FILE_VECTOR && simulator->core->vector_results > 0)
    return MCA_VECTOR_RESULT;
  return instruction->writes[0].file == MCA_FILE_INTEGER && simulator->core->integer_results > 0
             ? MCA_INTEGER_RESULT
             : MCA_NO_RESULT;
}

// `is_moved` is by register.
static bool overwrites_any(const McaInstruction *instruction, const bool *is_moved) {
  bool overwrites = false;
  for (unsigned i = 0; i < instruction->write_count; i++)
    overwrites |= is_moved[instruction->writes[i].reg];
  return overwrites;
}

static void describe_slot(const McaSimulator *simulator, McaSlot *slot) {
  const McaParameters *core = simulator->core;
  const McaStep *step = &simulator->block->steps[slot->instruction];
  int needed[2] = {0, 0};
  for (const McaTask *task = slot->first; task < slot->end; task++) {
    const McaNode *node = task->request.node;
    needed[(node->ports & simulator->scheduler.vector_ports) != 0] += node->ports != 0;
    slot->loads |= node->role == MCA_UOP_LOAD;
    slot->stores |= node->role == MCA_UOP_STORE_ADDRESS;
    slot->limited += (node->ports & core->limited_ports) != 0;
    slot->claims |= node->ports & (node->ports - 1) ? 0 : node->ports;
    slot->overwrites &= !node->move_ports;
  }
  slot->results = (uint8_t)register_file(simulator, slot);
  slot->has_limits = slot->limited || slot->results || slot->loads || slot->stores;
  slot->has_queue = core->port_queue && (slot->claims & ~simulator->scheduler.vector_ports);
  slot->has_more_steps = slot->has_queue || slot->limited || core->takes_ports_in_turn;
  // An empty scheduler takes anything, so that no core file can stop the clock.
  slot->most_waiting = mca_count_pair((unsigned)later(core->scheduler - needed[0], 0),
                                      (unsigned)later(core->vector_scheduler - needed[1], 0));
  // The two halves of an unlaminated uop were one entry of the queue, and issue together.
  int width = slot->is_first && (step->treatment & MCA_UNLAMINATED) ? core->unlamination_room : 1;
  slot->width = (uint8_t)(width < core->issue_width ? width : core->issue_width);
}

static void list_slots(McaSimulator *simulator, const McaTask *task, McaArena *arena) {
  const McaBlock *block = simulator->block;
  const McaGraph *graph = block->graph;
  bool is_moved[MCA_REGISTER_COUNT] = {0};
  for (size_t i = 0; graph->has_moves && i < graph->node_count; i++) {
    const McaInstruction *move = &block->listing.instructions[graph->nodes[i].instruction];
    if (graph->nodes[i].move_ports)
      is_moved[move->reads[0].reg] = is_moved[move->writes[0].reg] = true;
  }
  McaSlot *slot = simulator->slots = MCA_NEW(arena, McaSlot, block->slots);
  for (uint32_t i = 0; i < block->listing.count; i++) {
    const McaTask *end = task + (graph->first_node[i + 1] - graph->first_node[i]);
    for (unsigned position = 0; position < block->steps[i].slots; position++, slot++) {
      slot->first = task;
      slot->instruction = i;
      slot->is_first = position == 0;
      slot->is_delivered = slot->is_first && simulator->front_end_limits;
      slot->overwrites = graph->has_moves && position + 1 == block->steps[i].slots &&
                         overwrites_any(&block->listing.instructions[i], is_moved);
      while (task < end && task->request.node->slot == position)
        task++;
      slot->end = task;
      describe_slot(simulator, slot);
    }
  }
}

static McaWait wait_for(const McaGraph *graph, const McaNode *node, unsigned index) {
  const McaEdge *edge = &graph->edges[node->first_edge + index];
  size_t back = edge->distance * graph->node_count + (size_t)(node - graph->nodes) - edge->from;
  return (McaWait){-(int32_t)back, edge->latency};
}

// Also makes the history of starts reach back far enough for their edges. What the first iterations
// take from before the loop is there at once.
static const McaTask *list_tasks(McaSimulator *simulator, McaArena *arena) {
  const McaGraph *graph = simulator->block->graph;
  McaTask *tasks = mca_alloc_unset(arena, graph->node_count, sizeof *tasks);
  int32_t farthest = 1;
  for (size_t i = 0; i < graph->node_count; i++) {
    const McaNode *node = &graph->nodes[i];
    tasks[i] = (McaTask){.waits = {{-1, LONG_AGO}, {-1, LONG_AGO}},
                         .delay = node->ports ? later(simulator->core->dispatch_delay, 1) : 1,
                         .latency = node->latency};
    mca_scheduler_request(&simulator->scheduler, node, node->ports | node->move_ports,
                          &tasks[i].request);
    tasks[i].is_plain = tasks[i].request.is_plain && node->ports &&
                        node->edge_count <= MCA_INLINE_WAITS && !node->pacer;
    for (unsigned n = 0; n < node->edge_count; n++) {
      McaWait wait = wait_for(graph, node, n);
      farthest = later(farthest, -wait.offset);
      if (n < MCA_INLINE_WAITS)
        tasks[i].waits[n] = wait;
    }
  }
  simulator->starts =
      new_history((size_t)farthest, simulator->most_iterations * graph->node_count, arena);
  for (int32_t offset = -farthest; offset < 0; offset++)
    simulator->starts[offset] = LONG_AGO;
  return tasks;
}

void mca_simulator_start(McaSimulator *simulator, const McaLayout *layout, bool front_end_limits,
                         uint32_t most_iterations, McaArena *arena) {
  const McaBlock *block = layout->block;
  const McaParameters *core = &block->core->parameters;
  size_t slots = (size_t)most_iterations * block->slots;
  *simulator = (McaSimulator){
      .block = block,
      .core = core,
      .layout = layout,
      .front_end_limits = front_end_limits && !layout->unrolling,
      .most_iterations = most_iterations,
      .queue = new_buffer(core->uop_queue, slots, arena),
      .issue_width = core->issue_width,
      .reorder_buffer = later(core->reorder_buffer, 1),
      .results[MCA_INTEGER_RESULT] =
          new_buffer(core->integer_results, core->integer_results > 0 ? slots : 0, arena),
      .results[MCA_VECTOR_RESULT] =
          new_buffer(core->vector_results, core->vector_results > 0 ? slots : 0, arena),
      .loads = new_buffer(core->load_buffer, slots, arena),
      .stores = new_buffer(core->store_buffer, slots, arena),
      .pacers = MCA_NEW(arena, double, block->graph->pacer_count),
      .retire_width = core->retire_width ? core->retire_width : core->issue_width,
  };
  simulator->retired =
      new_history((size_t)(simulator->reorder_buffer + simulator->retire_width), slots, arena);
  mca_front_end_start(&simulator->front, layout);
  mca_moves_start(&simulator->moves, (unsigned)core->move_slots);
  mca_scheduler_start(&simulator->scheduler, block, arena);
  list_slots(simulator, list_tasks(simulator, arena), arena);
}

// From here on, `is_watched` says whether there may be a recorder or a replay. It is a constant, so
// that each function is compiled once for either case.
#define SPECIALIZED static inline __attribute__((always_inline))

SPECIALIZED void wait_until(McaSimulator *simulator, int32_t cycle, McaStall stall,
                            bool is_watched) {
  if (cycle <= simulator->scheduler.now)
    return;
  if (is_watched && simulator->recorder)
    mca_record_stall(simulator, cycle, stall);
  mca_scheduler_advance(&simulator->scheduler, cycle);
  simulator->issued_in_cycle = simulator->limited_in_cycle = 0;
}

static int32_t take_turn(McaSimulator *simulator, const McaNode *node) {
  double *next = &simulator->pacers[node->pacer];
  double turn = *next > simulator->scheduler.now ? *next : simulator->scheduler.now;
  *next = turn + node->pace;
  return (int32_t)turn;
}

static inline int32_t end_of_wait(const McaSimulator *simulator, McaWait wait) {
  return simulator->starts[wait.offset] + wait.latency;
}

static inline int32_t ready_at(const McaSimulator *simulator, const McaTask *task) {
  return later(
      simulator->scheduler.now + task->delay,
      later(end_of_wait(simulator, task->waits[0]), end_of_wait(simulator, task->waits[1])));
}

static inline void sign(McaSimulator *simulator, McaPlacement placement) {
  uint32_t waited = (uint32_t)(placement.cycle - simulator->scheduler.now);
  simulator->signature =
      (simulator->signature + ((uint64_t)placement.port << 32 | waited)) * 0x9e3779b97f4a7c15U;
}

// These two return the cycle in which the node starts.
static int32_t start_any(McaSimulator *simulator, const McaTask *task) {
  const McaBlock *block = simulator->block;
  const McaNode *node = task->request.node;
  int32_t now = simulator->scheduler.now, ready = ready_at(simulator, task);
  for (unsigned i = MCA_INLINE_WAITS; i < node->edge_count; i++)
    ready = later(ready, end_of_wait(simulator, wait_for(block->graph, node, i)));
  bool move_executes =
      node->move_ports &&
      !mca_moves_eliminate(&simulator->moves, &block->listing.instructions[node->instruction], now);
  if (move_executes)
    ready = later(ready, now + simulator->core->dispatch_delay);
  McaPlacement placement = {node->pacer ? later(ready, take_turn(simulator, node)) : ready, 0};
  if (node->ports || move_executes)
    placement = mca_scheduler_place(&simulator->scheduler, &task->request,
                                    (unsigned)simulator->issued_in_cycle, placement.cycle);
  sign(simulator, placement);
  if (simulator->recorder)
    mca_record_uop(simulator, node, ready, placement);
  if (simulator->replay && node->role != MCA_UOP_COMPUTE)
    placement.cycle = mca_replay_access(simulator, node, placement.cycle);
  // The edges from a move count on its taking no time.
  return placement.cycle + move_executes;
}

SPECIALIZED int32_t start_plain(McaSimulator *simulator, const McaTask *task) {
  McaPlacement placement =
      mca_scheduler_place_plain(&simulator->scheduler, &task->request,
                                (unsigned)simulator->issued_in_cycle, ready_at(simulator, task));
  sign(simulator, placement);
  return placement.cycle;
}

// The first cycle in which the renamer can have the instruction.
SPECIALIZED int32_t deliver(McaSimulator *simulator, size_t index) {
  const McaStep *step = &simulator->block->steps[index];
  int64_t delivered = mca_front_end_deliver(&simulator->front, index, *simulator->queue.oldest);
  if (step->treatment & (MCA_FUSED_WITH_BRANCH | MCA_FUSED_WITH_NEXT))
    mca_front_end_deliver(&simulator->front, index + 1, 0);
  // Deliveries count from 1. A long instruction arrives as fast as it issues.
  if (step->slots > 1)
    delivered -= (step->slots - 1) / simulator->core->issue_width;
  return (int32_t)delivered - 1;
}

static inline bool fills_scheduler(const McaSimulator *simulator, const McaSlot *slot) {
  return (slot->most_waiting - simulator->scheduler.waiting) & mca_count_pair(1U << 31, 1U << 31);
}

// That of a port which the slot cannot do without.
static bool fills_queue(const McaSimulator *simulator, const McaSlot *slot) {
  const McaScheduler *scheduler = &simulator->scheduler;
  return slot->has_queue &&
         scheduler->assigned.of[__builtin_ctz(slot->claims & ~scheduler->vector_ports)] >=
             simulator->core->port_queue;
}

// What the slots after this one, which will issue in the same cycle, cannot do without.
static McaPorts claims_after(const McaSimulator *simulator, const McaSlot *slot) {
  McaPorts claims = 0;
  for (int i = simulator->issued_in_cycle + 1; i < simulator->core->issue_width; i++) {
    slot = slot + 1 < simulator->slots + simulator->block->slots ? slot + 1 : simulator->slots;
    claims |= slot->claims;
  }
  return claims;
}

// The last steps of issuing, which only some cores have.
static void finish_issue(McaSimulator *simulator, const McaSlot *slot) {
  while (fills_queue(simulator, slot))
    wait_until(simulator, simulator->scheduler.now + 1, MCA_STALL_SCHEDULER, true);
  simulator->limited_in_cycle += slot->limited;
  if (simulator->core->takes_ports_in_turn)
    simulator->scheduler.claimed = claims_after(simulator, slot);
}

// Puts `*until` off to `cycle`. Only a recorder needs to hear of each cause in its turn.
SPECIALIZED void put_off(McaSimulator *simulator, int32_t *until, int32_t cycle, McaStall stall,
                         bool is_watched) {
  if (is_watched)
    wait_until(simulator, cycle, stall, true);
  else
    *until = later(*until, cycle);
}

SPECIALIZED void wait_for_room(McaSimulator *simulator, const McaSlot *slot, bool is_watched) {
  McaScheduler *scheduler = &simulator->scheduler;
  int32_t until = 0;
  if (slot->is_delivered)
    put_off(simulator, &until, deliver(simulator, slot->instruction), MCA_STALL_FRONT_END,
            is_watched);
  bool is_full = simulator->issued_in_cycle + slot->width > simulator->issue_width;
  put_off(simulator, &until, scheduler->now + is_full, MCA_STALL_NONE, is_watched);
  if (slot->has_limits && slot->limited && simulator->limited_in_cycle &&
      simulator->limited_in_cycle + slot->limited > simulator->core->limited_uops)
    put_off(simulator, &until, scheduler->now + 1, MCA_STALL_NONE, is_watched);
  put_off(simulator, &until, simulator->retired[-simulator->reorder_buffer],
          MCA_STALL_REORDER_BUFFER, is_watched);
  if (slot->has_limits) {
    if (slot->results)
      put_off(simulator, &until, *simulator->results[slot->results].oldest,
              MCA_STALL_REORDER_BUFFER, is_watched);
    put_off(simulator, &until, *simulator->loads.oldest * slot->loads, MCA_STALL_LOAD_BUFFER,
            is_watched);
    put_off(simulator, &until, *simulator->stores.oldest * slot->stores, MCA_STALL_STORE_BUFFER,
            is_watched);
  }
  wait_until(simulator, until, MCA_STALL_NONE, is_watched);
  while (fills_scheduler(simulator, slot))
    wait_until(simulator, scheduler->now + 1, MCA_STALL_SCHEDULER, is_watched);
  if (slot->has_more_steps)
    finish_issue(simulator, slot);
}

SPECIALIZED void retire(McaSimulator *simulator, const McaSlot *slot, int32_t done) {
  int32_t cycle =
      later(later(done + 1, simulator->retire_cycle), simulator->retired[-simulator->retire_width]);
  simulator->retire_cycle = cycle;
  *simulator->retired++ = cycle + 1;
  if (!slot->has_limits)
    return;
  if (slot->results)
    occupy_until(
        &simulator->results[slot->results],
        cycle + 1 +
            (slot->results == MCA_VECTOR_RESULT ? simulator->core->vector_release_cycles : 0));
  if (slot->loads)
    occupy_until(&simulator->loads, cycle + 1);
  if (slot->stores)
    occupy_until(&simulator->stores, cycle + 2);
}

SPECIALIZED void run_iteration(McaSimulator *simulator, bool is_watched) {
  McaScheduler *scheduler = &simulator->scheduler;
  int32_t began = scheduler->now;
  simulator->signature = (uint64_t)simulator->issued_in_cycle;
  for (const McaSlot *slot = simulator->slots, *end = slot + simulator->block->slots; slot < end;
       slot++) {
    wait_for_room(simulator, slot, is_watched);
    int32_t done = scheduler->now;
    for (const McaTask *task = slot->first; task < slot->end; task++) {
      int32_t start =
          task->is_plain && !is_watched ? start_plain(simulator, task) : start_any(simulator, task);
      *simulator->starts++ = start;
      done = later(done, start + task->latency);
    }
    if (slot->overwrites)
      mca_moves_overwrite(&simulator->moves,
                          &simulator->block->listing.instructions[slot->instruction],
                          scheduler->now);
    simulator->issued_in_cycle++;
    if (simulator->front_end_limits)
      occupy_until(&simulator->queue, scheduler->now);
    retire(simulator, slot, done);
    if (is_watched && simulator->recorder)
      mca_record_slot(simulator, slot, done);
    if (is_watched && simulator->replay)
      mca_replay_slot(simulator, slot, done);
  }
  simulator->iteration++;
  unsigned unrolling = simulator->layout->unrolling;
  if (unrolling && simulator->iteration % unrolling == 0) {
    bool full = simulator->issued_in_cycle >= simulator->core->issue_width;
    wait_until(simulator, scheduler->now + 1, full ? MCA_STALL_NONE : MCA_STALL_FRONT_END,
               is_watched);
  }
  simulator->signature += (uint32_t)(scheduler->now - began);
}

static __attribute__((noinline)) void run_watched_iteration(McaSimulator *simulator) {
  run_iteration(simulator, true);
}

void mca_simulator_run_iteration(McaSimulator *simulator) {
  assert(simulator->iteration < simulator->most_iterations);
  if (simulator->recorder || simulator->replay)
    run_watched_iteration(simulator);
  else
    run_iteration(simulator, false);
}
