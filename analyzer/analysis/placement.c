// The figure at each address that the code may end up at. Only the front end cares, so the loop is
// simulated once for all the places where that keeps up, and once for each slower rate.
#include <assert.h>

#include "analysis/bounds.h"
#include "analysis/simulator.h"
#include "base/numbering.h"

typedef struct Place {
  unsigned offset;
  double front_end;
  McaFrontEndCause cause;
} Place;

typedef struct Timer {
  McaLayout layout;
  McaArena *arena;
  double back_end;
  bool has_phases, skips_simulation;
  struct {
    double front_end, cycles;
    unsigned unrolling, offset;
  } known[3]; // the best place, the worst, and the best anywhere
  size_t known_count;
  McaNumbering *kinds; // of place
  uint8_t *kind;       // room for the key of one
  Place *firsts;       // by kind
} Timer;

// Unless its uop cache goes by lines, the front end sees no more of a place than which instructions
// it must decode, and how those fall into the predecoder's blocks.
static size_t number_of_kind(Timer *timer) {
  const McaLayout *layout = &timer->layout;
  const McaParameters *core = &layout->block->core->parameters;
  size_t count = layout->block->listing.count;
  unsigned period = core->uop_cache_line_per_cycle || !core->predecode_bytes ? MCA_LINE_BYTES
                    : layout->any_decoded ? (unsigned)core->predecode_bytes
                                          : 1;
  memcpy(timer->kind, layout->supplies, count);
  timer->kind[count] = (uint8_t)(layout->addresses[0] % period);
  return mca_number_of_bytes(timer->kinds, timer->kind, count + 1);
}

static Place place_at(Timer *timer, unsigned offset) {
  mca_layout_place(&timer->layout, offset);
  size_t known = mca_numbering_count(timer->kinds), kind = number_of_kind(timer);
  Place *first = &timer->firsts[kind];
  if (kind == known)
    first->front_end = mca_front_end_bound(&timer->layout, &first->cause);
  return (Place){offset, first->front_end, first->cause};
}

static double cycles_at(Timer *timer, Place place) {
  if (timer->layout.addresses[0] != place.offset)
    mca_layout_place(&timer->layout, place.offset);
  if (timer->skips_simulation)
    return place.front_end > timer->back_end ? place.front_end : timer->back_end;
  bool limits = place.front_end >= timer->back_end || timer->has_phases;
  double front_end = limits ? place.front_end : 0;
  for (size_t i = 0; i < timer->known_count; i++) {
    if (timer->known[i].front_end == front_end &&
        timer->known[i].unrolling == timer->layout.unrolling &&
        (!timer->has_phases || timer->known[i].offset == place.offset))
      return timer->known[i].cycles;
  }
  double cycles =
      mca_simulate(&timer->layout, limits,
                   front_end > timer->back_end ? front_end : timer->back_end, timer->arena);
  assert(timer->known_count < MCA_COUNT(timer->known));
  assert(cycles >= timer->back_end);
  timer->known[timer->known_count].front_end = front_end;
  timer->known[timer->known_count].offset = place.offset;
  timer->known[timer->known_count].unrolling = timer->layout.unrolling;
  return timer->known[timer->known_count++].cycles = cycles;
}

static unsigned least_step(const McaListing *listing, unsigned alignment) {
  unsigned least = listing->isa->instruction_alignment;
  return alignment > least ? alignment : least;
}

// The first of the best places, so that the result does not depend on where the code is now.
static Place best_anywhere(Timer *timer) {
  Place best = place_at(timer, 0);
  unsigned step = least_step(&timer->layout.block->listing, 1);
  for (unsigned offset = step; offset < MCA_LINE_BYTES && best.front_end >= timer->back_end;
       offset += step) {
    Place place = place_at(timer, offset);
    best = place.front_end < best.front_end ? place : best;
  }
  return best;
}

// In a long trace the front end may hold up one part and the back end another, and the queue
// between them is too short to even that out.
static bool has_phases(const McaBlock *block) {
  unsigned taken = 0;
  for (size_t i = 0; i < block->listing.count; i++)
    taken += (block->steps[i].treatment & MCA_TAKEN) != 0;
  return taken > 2 && block->slots > (unsigned)block->core->parameters.uop_queue;
}

void mca_place_and_time(McaAnalysis *analysis, double back_end, McaAnalysisOptions options,
                        McaArena *arena) {
  const McaListing *listing = &analysis->block.listing;
  Timer timer = {.layout = mca_layout_new(&analysis->block, arena),
                 .arena = arena,
                 .kinds = mca_numbering_new(arena),
                 .kind = mca_alloc_unset(arena, listing->count + 1, 1),
                 .firsts = mca_alloc_unset(arena, MCA_LINE_BYTES, sizeof(Place)),
                 .back_end = back_end,
                 .skips_simulation = options.skips_simulation,
                 .has_phases = has_phases(&analysis->block)};
  unsigned offset = listing->instructions[0].address % MCA_LINE_BYTES;
  Place best = place_at(&timer, offset), worst = best;
  unsigned step = listing->alignment ? least_step(listing, listing->alignment) : MCA_LINE_BYTES;
  for (unsigned shift = step; shift < MCA_LINE_BYTES; shift += step) {
    Place place = place_at(&timer, (offset + shift) % MCA_LINE_BYTES);
    best = place.front_end < best.front_end ? place : best;
    worst = place.front_end > worst.front_end ? place : worst;
  }

  if (options.anywhere) {
    Place anywhere = best_anywhere(&timer);
    analysis->cycles_anywhere = cycles_at(&timer, anywhere);
    analysis->best_offset = anywhere.offset;
  }
  analysis->worst_cycles = options.skips_worst_place ? 0 : cycles_at(&timer, worst);
  analysis->cycles = cycles_at(&timer, best);
  if (analysis->worst_cycles < analysis->cycles)
    analysis->worst_cycles = analysis->cycles;
  analysis->offset = best.offset;
  analysis->front_end_cause = best.cause;
  analysis->bounds[MCA_BOUND_FRONTEND].cycles = best.front_end;
  // The blame needs the layout at the best place, which is why that was timed last.
  assert(timer.layout.addresses[0] == best.offset);
  mca_front_end_blame(&timer.layout, best.cause, arena, &analysis->bounds[MCA_BOUND_FRONTEND]);
}
