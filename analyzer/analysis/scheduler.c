#include "analysis/scheduler.h"

#include <string.h>

#define FOR_EACH_PORT(port, ports)                                                                 \
  for (McaPorts rest_ = (ports), port; rest_ && (port = __builtin_ctz(rest_), true);               \
       rest_ &= rest_ - 1)

static void *enlarged(const McaScheduler *scheduler, const void *items, size_t spans,
                      size_t bytes_per_span) {
  void *larger = mca_alloc(scheduler->arena, spans, bytes_per_span);
  size_t kept = (size_t)scheduler->capacity / MCA_SPAN_CYCLES * bytes_per_span;
  return kept ? memcpy(larger, items, kept) : larger;
}

void mca_scheduler_grow(McaScheduler *scheduler, int32_t cycle) {
  size_t spans = 2 * ((size_t)cycle / MCA_SPAN_CYCLES + 1);
  scheduler->busy = enlarged(scheduler, scheduler->busy, spans, sizeof(McaPortSpan));
  if (scheduler->shares_buses) {
    scheduler->quick = enlarged(scheduler, scheduler->quick, spans, sizeof(McaPortSpan));
    scheduler->landing = enlarged(scheduler, scheduler->landing, spans, sizeof(McaPortSpan));
  }
  scheduler->started =
      enlarged(scheduler, scheduler->started, spans, MCA_SPAN_CYCLES * sizeof(McaPorts));
  scheduler->leaving =
      enlarged(scheduler, scheduler->leaving, spans, MCA_SPAN_CYCLES * sizeof(McaCountPair));
  scheduler->capacity = (int32_t)(spans * MCA_SPAN_CYCLES);
}

void mca_scheduler_start(McaScheduler *scheduler, const McaBlock *block, McaArena *arena) {
  const McaParameters *core = &block->core->parameters;
  *scheduler = (McaScheduler){.core = core,
                              .arena = arena,
                              .ranks.of[MCA_MAX_PORTS] = UINT16_MAX,
                              .vector_ports = core->vector_scheduler ? core->vector_ports : 0};
  for (unsigned port = 0; port < MCA_MAX_PORTS; port++)
    scheduler->ranks.of[port] = (uint16_t)(MCA_MAX_PORTS - 1 - port);
  McaPorts used = 1;
  for (size_t i = 0; i < block->graph->node_count; i++) {
    const McaNode *node = &block->graph->nodes[i];
    used |= node->ports | node->move_ports;
    scheduler->shares_buses |= node->result_ports != 0;
  }
  scheduler->vector_count = (MCA_MAX_PORTS - 1 - __builtin_clz(used)) / MCA_COUNT_LANES + 1;
  mca_scheduler_grow(scheduler, 0);
  for (size_t i = 0; !core->assigns_ports_at_issue && i < block->uop_count; i++) {
    const McaUop *uop = &block->uops[i];
    FOR_EACH_PORT(port, uop->ports) {
      scheduler->demand[port] += uop->cycles / (float)__builtin_popcount(uop->ports);
    }
  }
}

static McaPortRule rule_for(const McaParameters *core, McaPorts ports, unsigned count) {
  if (!count)
    return MCA_PORT_NONE;
  if (core->takes_ports_in_turn)
    return MCA_PORT_IN_TURN;
  if (count == 1)
    return MCA_PORT_ONLY;
  if (!core->assigns_ports_at_issue)
    return MCA_PORT_SOONEST;
  if (!(ports & ~core->alternating_ports))
    return MCA_PORT_ALTERNATING;
  // Room to spare, since an empty scheduler takes a slot of any size.
  bool ranks_fit = core->scheduler + core->vector_scheduler < UINT16_MAX >> (MCA_RANK_BITS + 1);
  return count > MCA_LISTED_PORTS || core->spreads_equal_uops || !ranks_fit ? MCA_PORT_LEAST_LOADED
                                                                            : MCA_PORT_BEST_TWO;
}

void mca_scheduler_request(const McaScheduler *scheduler, const McaNode *node, McaPorts ports,
                           McaRequest *request) {
  request->node = node;
  request->ports = ports;
  request->is_plain = !node->divider && node->cycles <= 1 && !scheduler->shares_buses;
  unsigned count = 0;
  McaPorts rest = ports;
  for (unsigned i = 0; i < MCA_LISTED_PORTS; i++, rest &= rest - 1) {
    request->listed[i] = (uint8_t)__builtin_ctzll(rest | (uint64_t)1 << MCA_MAX_PORTS);
    count += rest != 0;
  }
  request->rule = (uint8_t)rule_for(scheduler->core, ports, count + (rest != 0));
}

static unsigned waiting_for(const McaScheduler *scheduler, unsigned port) {
  return scheduler->counters.of[port];
}

static unsigned least_loaded(const McaScheduler *scheduler, McaPorts ports) {
  unsigned best = __builtin_ctz(ports);
  FOR_EACH_PORT(port, ports & (ports - 1)) {
    best = waiting_for(scheduler, port) <= waiting_for(scheduler, best) ? port : best;
  }
  return best;
}

// How many ports the uop passes over: its turn among the uops of this cycle with the same ports.
static unsigned turn_among_equals(McaScheduler *scheduler, McaPorts ports, unsigned limit) {
  unsigned turn = 0, candidates = 0;
  for (unsigned i = 0; i < scheduler->set_count; i++)
    turn += scheduler->sets_in_cycle[i] == ports;
  if (scheduler->set_count < MCA_COUNT(scheduler->sets_in_cycle))
    scheduler->sets_in_cycle[scheduler->set_count++] = ports;
  FOR_EACH_PORT(port, turn ? ports : 0) { candidates += waiting_for(scheduler, port) < limit; }
  return candidates ? turn % candidates : 0;
}

// The general case of mca_bind_to_best_two: uops of one cycle spread over the ports that are nearly
// as good as the best.
static unsigned bind(McaScheduler *scheduler, McaPorts ports, unsigned position) {
  unsigned best = least_loaded(scheduler, ports);
  unsigned limit = waiting_for(scheduler, best) + (unsigned)scheduler->core->port_spread;
  unsigned passes = scheduler->core->spreads_equal_uops ? turn_among_equals(scheduler, ports, limit)
                                                        : position % 2;
  for (; passes; passes--) {
    ports &= ~(1U << best);
    unsigned next = least_loaded(scheduler, ports);
    if (waiting_for(scheduler, next) >= limit)
      break;
    best = next;
  }
  return best;
}

// AMD's renamer deals the uops out in turn, and hardly looks at what waits. So one slow unit holds
// up its share of the uops that could have gone elsewhere.
static unsigned deal(McaScheduler *scheduler, McaUopRole role, McaPorts ports) {
  const McaParameters *core = scheduler->core;
  int step = ports & scheduler->vector_ports ? core->vector_queue_step : core->queue_step;
  unsigned best = 0;
  uint64_t best_rank = UINT64_MAX;
  FOR_EACH_PORT(port, ports) {
    uint64_t steps = role == MCA_UOP_COMPUTE && step ? waiting_for(scheduler, port) / step : 0;
    uint64_t rank = (2 * steps + (scheduler->claimed >> port & 1)) << 32 | scheduler->turns[port];
    if (rank < best_rank) {
      best = port;
      best_rank = rank;
    }
  }
  scheduler->turns[best] = ++scheduler->turn;
  return best;
}

static int32_t next_free(McaScheduler *scheduler, unsigned port, int32_t ready) {
  mca_find_free_cycle(scheduler, port, &ready);
  return ready;
}

// Of the ports that are free soonest, the one that other uops need least.
static unsigned soonest_free(McaScheduler *scheduler, McaPorts ports, int32_t ready) {
  unsigned best = 0;
  int32_t best_cycle = INT32_MAX;
  FOR_EACH_PORT(port, ports) {
    int32_t cycle = next_free(scheduler, port, ready);
    if (cycle < best_cycle ||
        (cycle == best_cycle && scheduler->demand[port] < scheduler->demand[best])) {
      best = port;
      best_cycle = cycle;
    }
  }
  return best;
}

unsigned mca_scheduler_choose(McaScheduler *scheduler, const McaRequest *request, unsigned position,
                              int32_t ready) {
  if (request->rule == MCA_PORT_IN_TURN)
    return deal(scheduler, request->node->role, request->ports);
  return request->rule == MCA_PORT_LEAST_LOADED ? bind(scheduler, request->ports, position)
                                                : soonest_free(scheduler, request->ports, ready);
}

// Holds the port from `cycle`, in the cycles that older uops left free.
static void hold(McaScheduler *scheduler, unsigned port, int32_t cycle, float cycles) {
  for (scheduler->owed[port] += cycles; scheduler->owed[port] >= 1; scheduler->owed[port] -= 1) {
    uint64_t *busy = mca_find_free_cycle(scheduler, port, &cycle);
    *busy |= mca_cycle_bit(cycle);
  }
}

static int32_t claim_divider(McaScheduler *scheduler, const McaNode *node, int32_t ready) {
  unsigned divider = soonest_free(scheduler, node->divider, ready);
  int32_t cycle = next_free(scheduler, divider, ready);
  hold(scheduler, divider, cycle, node->divider_cycles);
  return cycle;
}

static bool has_cycle(McaPortSpan *spans, unsigned port, int32_t cycle) {
  return *mca_port_word(spans, port, cycle) & mca_cycle_bit(cycle);
}

static void add_cycle(McaPortSpan *spans, unsigned port, int32_t cycle) {
  *mca_port_word(spans, port, cycle) |= mca_cycle_bit(cycle);
}

// If an older uop has the bus, it is really that one which waits; the port loses a cycle either
// way.
static void land(McaScheduler *scheduler, unsigned port, int32_t cycle) {
  mca_scheduler_reserve(scheduler, cycle);
  if (has_cycle(scheduler->quick, port, cycle)) {
    while (has_cycle(scheduler->quick, port, cycle) || has_cycle(scheduler->landing, port, cycle))
      mca_scheduler_reserve(scheduler, ++cycle);
  }
  add_cycle(scheduler->landing, port, cycle);
}

static int32_t occupy(McaScheduler *scheduler, const McaNode *node, unsigned port, int32_t ready) {
  int32_t cycle = next_free(scheduler, port, ready);
  if (scheduler->shares_buses && !node->result_ports && node->role == MCA_UOP_COMPUTE &&
      node->latency <= 1) {
    while (has_cycle(scheduler->landing, port, cycle))
      cycle = next_free(scheduler, port, cycle + 1);
    add_cycle(scheduler->quick, port, cycle);
  }
  add_cycle(scheduler->busy, port, cycle);
  FOR_EACH_PORT(bus, node->result_ports) {
    land(scheduler, bus, cycle + (node->latency ? node->latency - 1 : 0));
  }
  if (node->cycles > 1)
    hold(scheduler, port, cycle + 1, node->cycles - 1);
  return cycle;
}

McaPlacement mca_scheduler_place(McaScheduler *scheduler, const McaRequest *request,
                                 unsigned position, int32_t ready) {
  if (request->is_plain)
    return mca_scheduler_place_plain(scheduler, request, position, ready);
  if (request->node->divider)
    ready = claim_divider(scheduler, request->node, ready);
  unsigned port = mca_choose_port(scheduler, request, position, ready);
  return mca_scheduler_enqueue(scheduler, port, occupy(scheduler, request->node, port, ready));
}
