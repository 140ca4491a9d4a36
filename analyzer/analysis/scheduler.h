// The execution ports over time.
//
// Ports serve the oldest ready uop, so a uop never waits for a younger one. The simulator can
// therefore place uops in program order, each in the first cycle that the older ones left free,
// and needs no search for ready uops in every cycle.
//
// Most of an analysis is spent here, on runs too short for the host to learn their branches. So the
// common steps are inline and nearly free of branches: a port's cycles are the bits of a word, and
// the ports' counts are the lanes of a vector. The rarer steps are in scheduler.c.
#ifndef MCA_ANALYSIS_SCHEDULER_H
#define MCA_ANALYSIS_SCHEDULER_H

#include "analysis/graph.h"

enum { MCA_SPAN_CYCLES = 64, MCA_COUNT_LANES = 8, MCA_LISTED_PORTS = 4, MCA_RANK_BITS = 5 };

// A bit for each of MCA_SPAN_CYCLES cycles, by port.
typedef struct McaPortSpan {
  uint64_t ports[MCA_MAX_PORTS];
} McaPortSpan;

typedef uint16_t McaCountLanes __attribute__((vector_size(MCA_COUNT_LANES * sizeof(uint16_t))));

// How many uops wait for each port. One more, which is always full, pads a list of ports.
typedef union McaPortCounts {
  McaCountLanes vectors[MCA_MAX_PORTS / MCA_COUNT_LANES];
  uint16_t of[MCA_MAX_PORTS + 1];
} McaPortCounts;

// A count for the main scheduler in the lower half, and one for the vector scheduler in the upper.
typedef uint64_t McaCountPair;

static inline McaCountPair mca_count_pair(unsigned main, unsigned vector) {
  return main | (uint64_t)vector << 32;
}

typedef enum McaPortRule {
  MCA_PORT_NONE,
  MCA_PORT_ONLY,
  MCA_PORT_ALTERNATING,
  MCA_PORT_BEST_TWO, // as the next one, for a few ports and by the uop's position alone
  MCA_PORT_LEAST_LOADED,
  MCA_PORT_IN_TURN,
  MCA_PORT_SOONEST,
} McaPortRule;

// What the scheduler works out once about a uop.
typedef struct McaRequest {
  const McaNode *node;
  McaPorts ports;
  uint8_t listed[MCA_LISTED_PORTS]; // the first of them
  uint8_t rule;                     // McaPortRule
  bool is_plain;                    // it needs its port for one cycle, and nothing else
} McaRequest;

typedef struct McaPlacement {
  int32_t cycle;
  McaPorts port;
} McaPlacement;

typedef struct McaScheduler {
  const McaParameters *core;
  McaArena *arena;
  McaPorts vector_ports; // those with a scheduler of their own
  unsigned vector_count; // of those in McaPortCounts, which have the ports that this block uses
  bool shares_buses;     // some uop has `result_ports`
  McaPortSpan *busy;
  // A port has one bus for results. Those of slower uops that land on it keep out a uop of one
  // cycle. These are kept only with `shares_buses`.
  McaPortSpan *quick, *landing;
  McaPorts *started; // by cycle
  int32_t capacity;  // in cycles
  int32_t now;       // the cycle in which uops are being issued
  McaCountPair waiting;
  McaCountPair *leaving; // by cycle
  // Those of this cycle, which are not yet in `started` and `leaving`. A store to an address that
  // was only just worked out would hold up the host's next loads.
  struct {
    McaPlacement placement;
    McaCountPair one;
  } latest[16];
  size_t latest_count;
  McaPortCounts assigned;
  McaPortCounts counters; // the same as the renamer sees it: from the start of the cycle
  McaPortCounts ranks;    // those, each followed by MCA_RANK_BITS that put a higher port first
  McaPorts last_choice[MCA_UOP_DIVIDER];
  float owed[MCA_MAX_PORTS];           // fractions of a cycle that a port has yet to be held for
  float demand[MCA_MAX_PORTS];         // how sought-after a port is
  uint32_t turns[MCA_MAX_PORTS], turn; // when each port was last given a uop
  McaPorts claimed;                    // by later uops of this cycle that can go nowhere else
  McaPorts sets_in_cycle[16];
  unsigned set_count;
} McaScheduler;

void mca_scheduler_start(McaScheduler *scheduler, const McaBlock *block, McaArena *arena);
// Sets `request` for the node on one of `ports`, of which there may be none.
void mca_scheduler_request(const McaScheduler *scheduler, const McaNode *node, McaPorts ports,
                           McaRequest *request);

// Gives the uop, which is issued at `position` in this cycle, a port and a cycle from `ready` on.
McaPlacement mca_scheduler_place(McaScheduler *scheduler, const McaRequest *request,
                                 unsigned position, int32_t ready);

// For the functions below.
void mca_scheduler_grow(McaScheduler *scheduler, int32_t cycle);
unsigned mca_scheduler_choose(McaScheduler *scheduler, const McaRequest *request, unsigned position,
                              int32_t ready);

static inline void mca_scheduler_reserve(McaScheduler *scheduler, int32_t cycle) {
  if (__builtin_expect(cycle >= scheduler->capacity, 0))
    mca_scheduler_grow(scheduler, cycle);
}

static inline uint64_t *mca_port_word(McaPortSpan *spans, unsigned port, int32_t cycle) {
  return &spans[(uint32_t)cycle / MCA_SPAN_CYCLES].ports[port];
}

static inline uint64_t mca_cycle_bit(int32_t cycle) {
  return (uint64_t)1 << (uint32_t)cycle % MCA_SPAN_CYCLES;
}

// Moves `cycle` on to the first in which the port is free, and returns the word that has it.
static inline uint64_t *mca_find_free_cycle(McaScheduler *scheduler, unsigned port,
                                            int32_t *cycle) {
  for (;; *cycle = (*cycle | (MCA_SPAN_CYCLES - 1)) + 1) {
    mca_scheduler_reserve(scheduler, *cycle);
    uint64_t *busy = mca_port_word(scheduler->busy, port, *cycle);
    uint64_t free_cycles = ~*busy >> (uint32_t)*cycle % MCA_SPAN_CYCLES;
    if (__builtin_expect(free_cycles != 0, 1)) {
      *cycle += __builtin_ctzll(free_cycles);
      return busy;
    }
  }
}

static inline McaCountPair mca_one_for(const McaScheduler *scheduler, McaPorts port) {
  return scheduler->vector_ports & port ? mca_count_pair(0, 1) : mca_count_pair(1, 0);
}

static inline void mca_enter_latest(McaScheduler *scheduler) {
  McaPorts *started = scheduler->started;
  McaCountPair *leaving = scheduler->leaving;
  for (size_t i = scheduler->latest_count; i--;) {
    McaPlacement uop = scheduler->latest[i].placement;
    started[uop.cycle] |= uop.port;
    leaving[uop.cycle] += scheduler->latest[i].one;
  }
  scheduler->latest_count = 0;
}

// Minus one in the lane of each of the lowest ports that is in the set.
static inline McaCountLanes mca_lanes_of(McaPorts ports) {
  const McaCountLanes bits = {1, 2, 4, 8, 16, 32, 64, 128};
  return (McaCountLanes)((bits & (uint16_t)ports) == bits);
}

static inline __attribute__((always_inline)) void mca_scheduler_advance(McaScheduler *scheduler,
                                                                        int32_t cycle) {
  mca_scheduler_reserve(scheduler, cycle);
  const McaCountLanes ties = {31, 30, 29, 28, 27, 26, 25, 24};
  mca_enter_latest(scheduler);
  int32_t now = scheduler->now;
  do {
    McaPorts started = scheduler->started[++now];
    scheduler->waiting -= scheduler->leaving[now];
    McaCountLanes counts = scheduler->assigned.vectors[0] += mca_lanes_of(started);
    scheduler->counters.vectors[0] = counts;
    scheduler->ranks.vectors[0] = counts << MCA_RANK_BITS | ties;
    for (unsigned i = 1; __builtin_expect(i < scheduler->vector_count, 0); i++) {
      counts = scheduler->assigned.vectors[i] += mca_lanes_of(started >> i * MCA_COUNT_LANES);
      scheduler->counters.vectors[i] = counts;
      scheduler->ranks.vectors[i] =
          counts << MCA_RANK_BITS | (ties - (uint16_t)(i * MCA_COUNT_LANES));
    }
  } while (now < cycle);
  scheduler->now = now;
  scheduler->set_count = 0;
}

static inline unsigned mca_lesser(unsigned left, unsigned right) {
  return left < right ? left : right;
}
static inline unsigned mca_greater(unsigned left, unsigned right) {
  return left > right ? left : right;
}

// The renamer binds a uop to a port before it knows when the uop will be ready. It goes by how many
// wait for each port, with a tie to the higher one. Uops of one cycle see the same counts, so every
// other one takes the second port if that is nearly as good (Abel and Reineke, ICS 2022).
static inline unsigned mca_bind_to_best_two(const McaScheduler *scheduler,
                                            const McaRequest *request, unsigned position) {
  const uint16_t *ranks = scheduler->ranks.of;
  unsigned a = ranks[request->listed[0]], b = ranks[request->listed[1]];
  unsigned c = ranks[request->listed[2]], d = ranks[request->listed[3]];
  unsigned left = mca_lesser(a, b), right = mca_lesser(c, d), best = mca_lesser(left, right);
  if (position % 2) {
    unsigned second =
        mca_lesser(mca_greater(left, right), mca_lesser(mca_greater(a, b), mca_greater(c, d)));
    unsigned more = (second >> MCA_RANK_BITS) - (best >> MCA_RANK_BITS);
    best = more < (unsigned)scheduler->core->port_spread ? second : best;
  }
  return ~best % MCA_MAX_PORTS;
}

static inline unsigned mca_alternate(McaScheduler *scheduler, const McaRequest *request) {
  McaPorts *last = &scheduler->last_choice[request->node->role];
  McaPorts later = request->ports & ~(2 * *last - 1);
  unsigned port =
      __builtin_ctzll(later | (uint64_t)request->ports << MCA_MAX_PORTS) % MCA_MAX_PORTS;
  *last = 1U << port;
  return port;
}

static inline __attribute__((always_inline)) unsigned mca_choose_port(McaScheduler *scheduler,
                                                                      const McaRequest *request,
                                                                      unsigned position,
                                                                      int32_t ready) {
  return request->rule == MCA_PORT_BEST_TWO ? mca_bind_to_best_two(scheduler, request, position)
         : request->rule == MCA_PORT_ONLY   ? request->listed[0]
         : request->rule == MCA_PORT_ALTERNATING
             ? mca_alternate(scheduler, request)
             : mca_scheduler_choose(scheduler, request, position, ready);
}

// Counts a uop as waiting for the port until `cycle`.
static inline McaPlacement mca_scheduler_enqueue(McaScheduler *scheduler, unsigned port,
                                                 int32_t cycle) {
  static const McaCountLanes ones[MCA_COUNT_LANES] = {{1},
                                                      {0, 1},
                                                      {0, 0, 1},
                                                      {0, 0, 0, 1},
                                                      {0, 0, 0, 0, 1},
                                                      {0, 0, 0, 0, 0, 1},
                                                      {0, 0, 0, 0, 0, 0, 1},
                                                      {0, 0, 0, 0, 0, 0, 0, 1}};
  if (__builtin_expect(scheduler->latest_count == MCA_COUNT(scheduler->latest), 0))
    mca_enter_latest(scheduler);
  McaPlacement placement = {cycle, 1U << port};
  McaCountPair one = mca_one_for(scheduler, placement.port);
  size_t index = scheduler->latest_count++;
  scheduler->latest[index].placement = placement;
  scheduler->latest[index].one = one;
  scheduler->waiting += one;
  if (__builtin_expect(port < MCA_COUNT_LANES, 1))
    scheduler->assigned.vectors[0] += ones[port];
  else
    scheduler->assigned.vectors[port / MCA_COUNT_LANES] += ones[port % MCA_COUNT_LANES];
  return placement;
}

// As mca_scheduler_place, for a request that is plain.
static inline __attribute__((always_inline)) McaPlacement
mca_scheduler_place_plain(McaScheduler *scheduler, const McaRequest *request, unsigned position,
                          int32_t ready) {
  unsigned port = mca_choose_port(scheduler, request, position, ready);
  uint64_t *busy = mca_find_free_cycle(scheduler, port, &ready);
  *busy |= mca_cycle_bit(ready);
  return mca_scheduler_enqueue(scheduler, port, ready);
}

#endif
