// What the lines that a trip asks for cost. Streams are bound by each link's bandwidth, as in the
// execution-cache-memory model; lines that no prefetcher foresees are bound by their latency, over
// the misses that can be in flight; a chased pointer waits out all of it.
#include <math.h>

#include "estimate/price/price.h"

typedef struct Transfers {
  double overlapped; // runs beside the core's own work
  double exposed;    // adds to it
  size_t level;      // that most of it is for
} Transfers;

static Transfers transfers_of(const McaPricer *pricer, const McaDemand *demand) {
  const McaCaches *caches = &pricer->caches;
  const McaParameters *core = &pricer->core->parameters;
  Transfers transfers = {0};
  double in = 0, out = 0, links = 0, waiting = 0, largest = 0;
  for (size_t level = caches->count; level > 0; level--) {
    const McaCacheLevel *source = &caches->levels[level];
    in += (demand->streamed[level] + demand->scattered[level]) * source->line;
    out += demand->written[level] * source->line;
    double link = source->bandwidth > 0 ? mca_with_transfer(caches, 0, level, in, out) : 0;
    double scattered = demand->scattered[level] * source->latency / core->misses_in_flight;
    double chased = demand->chased[level] * fmax((double)source->latency - core->load_latency, 0);
    links = link > 0 ? mca_with_transfer(caches, links, level, in, out) : links;
    waiting += scattered;
    transfers.exposed += chased;
    if (link + scattered + chased > largest) {
      largest = link + scattered + chased;
      transfers.level = level;
    }
  }
  double translating = demand->tlb_misses[0] * core->l2_tlb_latency / core->misses_in_flight +
                       demand->tlb_misses[1] * core->page_walk_latency / core->page_walkers;
  transfers.overlapped = fmax(fmax(links, waiting), fmax(translating, demand->conflict_cycles));
  return transfers;
}

void mca_add_memory(const McaPricer *pricer, const McaSample *sample, McaCost *cost) {
  McaDemand demand = sample->price->demand;
  const McaTouch *table = sample->price->largest_table;
  Transfers sure = transfers_of(pricer, &demand);
  for (size_t level = 0; table && level < MCA_MAX_LEVELS; level++)
    demand.scattered[level] += sample->price->hashed[level];
  Transfers near = table ? transfers_of(pricer, &demand) : sure;
  Transfers far = transfers_of(pricer, &sample->price->if_far);
  // Where a core's transfers do not overlap, L1 cannot serve loads while it takes in a line.
  double serving = pricer->caches.transfers_overlap ? 0 : sample->price->loads / 2;
  cost->transfers += near.overlapped > 0 ? near.overlapped + serving : 0;
  double total = mca_total(cost), wait = fmax(cost->transfers - total, 0) + near.exposed;
  cost->parts[near.level || near.exposed > 0 ? MCA_PART_MEMORY : MCA_PART_INNER_LOOPS] += wait;
  cost->waits[near.level] += wait;
  cost->least = fmax(cost->least, sure.overlapped) + sure.exposed;
  double at_stake = fmin(wait, near.overlapped - sure.overlapped);
  if (at_stake > 0)
    mca_add_doubt(cost, MCA_DOUBT_SPREAD,
                  (McaDoubt){.stake = at_stake,
                             .address = table->instruction,
                             .location = mca_routine_location(sample->passes->level->routine,
                                                              table->instruction)});
  cost->most = fmax(cost->most, cost->transfers) + near.exposed;
  cost->from_memory =
      fmax(fmax(cost->from_memory, far.overlapped > 0 ? far.overlapped + serving : 0) + far.exposed,
           total + wait);
}
