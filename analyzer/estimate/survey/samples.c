// Which trips of a loop are looked at. The first one shows what the others can differ in:
// - in nothing, or only from some trip on: one pass stands for each stretch;
// - in a pattern, as with `i % 4`: trips are walked in turn until it repeats;
// - in the counts of inner loops, as in a triangle: a few trips are spread over the run.
#include <math.h>

#include "estimate/survey/surveyor.h"

enum {
  MOST_STRETCHES = 8,
  LONGEST_WINDOW = 64,
  LONGEST_NESTED_WINDOW = 24,
  WINDOW_INSTRUCTIONS = 3000,
  LEARNED_TRIPS = 1000
};

typedef struct Sampler {
  McaSurveyor *surveyor;
  const McaLoopProbe *probe;
  const McaCount *count;
  const McaState *entry;
  McaRun *run;
  McaRunning *running;
  double trips;
  McaState *carried; // at the end of the trip before `carried_to`
  double carried_to;
  uint64_t signature; // of the latest pass
  bool has_ended;     // the values have led the latest pass out of the loop
} Sampler;

static McaValue counter_value(Sampler *sampler, const McaVariable *variable, McaValue counter) {
  McaSurveyor *surveyor = sampler->surveyor;
  McaValues *values = &surveyor->machine.values;
  McaNature step = mca_nature(values, variable->step);
  if (step.has_number) {
    mca_note_count(surveyor, step);
    return mca_add_values(values, variable->initial, counter, step.number);
  }
  step.loops |= mca_depth_bit(surveyor->depth);
  McaSymbolInfo strided = {
      .nature = step, .kind = MCA_SYMBOL_STRIDED, .depth = (uint8_t)surveyor->depth};
  return mca_add_values(values, variable->initial, mca_new_symbol(values, strided), 1);
}

// Whether `value` comes from `symbol` by way of an address, as the next link of a list does.
static bool is_reached_through(const McaValues *values, McaValue value, McaSymbol symbol,
                               bool has_loaded, int *steps) {
  const McaSum *sum = mca_sum_of(values, value);
  for (unsigned i = 0; i < mca_term_count(sum) && --*steps > 0; i++) {
    const McaSymbolInfo *term = mca_symbol_info(values, sum->terms.symbols[i]);
    if ((has_loaded && sum->terms.symbols[i] == symbol) ||
        is_reached_through(values, term->loaded_from, symbol, true, steps) ||
        is_reached_through(values, term->derivation.left, symbol, has_loaded, steps) ||
        is_reached_through(values, term->derivation.right, symbol, has_loaded, steps))
      return true;
  }
  return false;
}

// It has a number only while the trips are walked in turn from the first.
static McaValue carried_value(Sampler *sampler, const McaVariable *variable, double trip) {
  McaValues *values = &sampler->surveyor->machine.values;
  const McaValue *before = trip == 0 ? &variable->initial
                           : sampler->carried && sampler->carried_to == trip
                               ? mca_variable_in(sampler->carried, variable)
                               : NULL;
  McaNature next = mca_nature(values, variable->next);
  McaNature known = mca_nature(values, before ? *before : variable->initial);
  McaNature nature = mca_join_natures(known, next);
  nature.loads = nature.operations = 0;
  nature.loops |= mca_depth_bit(sampler->surveyor->depth);
  nature.is_carried = true;
  nature.has_number = before && known.has_number && !next.from_data;
  nature.number = known.number;
  // A cursor that the data moves on is added to, and a link is replaced.
  int steps = 32;
  bool is_loaded =
      !variable->is_added_to && next.from_data &&
      is_reached_through(values, variable->next,
                         mca_sum_of(values, variable->header)->terms.symbols[0], false, &steps);
  return mca_new_symbol(values, (McaSymbolInfo){.nature = nature, .is_loaded = is_loaded});
}

static McaPass walk_trip(Sampler *sampler, double trip) {
  McaSurveyor *surveyor = sampler->surveyor;
  McaValues *values = &surveyor->machine.values;
  McaSymbolInfo info = {.nature = {.number = (int64_t)trip,
                                   .has_number = true,
                                   .loops = mca_depth_bit(surveyor->depth)},
                        .kind = MCA_SYMBOL_COUNTER,
                        .depth = (uint8_t)surveyor->depth};
  McaValue counter = mca_new_symbol(values, info);
  sampler->running->counter = (McaSymbol)values->symbols.count - 1;
  McaState *state = mca_copy_state(surveyor, sampler->entry);
  state->test = (McaTest){0};
  for (size_t i = 0; i < sampler->probe->variables.count; i++) {
    const McaVariable *variable = &sampler->probe->variables.items[i];
    *mca_variable_in(state, variable) = variable->is_counter
                                            ? counter_value(sampler, variable, counter)
                                            : carried_value(sampler, variable, trip);
  }
  McaPass pass;
  McaWalk walk = {.level = sampler->run->level,
                  .pass = &pass,
                  .counting = sampler->count->counting,
                  .goes_round =
                      sampler->run->origin < MCA_COUNT_ASSUMED && sampler->run->rounds >= 1};
  mca_walk(surveyor, &walk, state);
  mca_release_state(surveyor, sampler->carried);
  sampler->carried = walk.round_state;
  sampler->carried_to = trip + 1;
  sampler->signature = walk.signature;
  sampler->has_ended = !walk.round_state;
  return pass;
}

static McaSample *add_sample(Sampler *sampler, double first, double count, const McaPass *passes,
                             size_t pass_count) {
  McaArena *arena = sampler->surveyor->arena;
  McaSample *sample = MCA_PUSH(arena, &sampler->run->samples);
  *sample = (McaSample){.first = first,
                        .count = count,
                        .passes = mca_copy(arena, passes, pass_count * sizeof *passes),
                        .pass_count = pass_count};
  return sample;
}

// Each is taken a different way off the middle of its stratum, so that together they meet all the
// remainders that a vector loop leaves. The offsets cancel.
static void spread_samples(Sampler *sampler, double first) {
  static const int offsets[] = {0, 1, -2, 3, -3, 2, -1, 0};
  McaSurveyor *surveyor = sampler->surveyor;
  unsigned spread_outside = 0;
  for (unsigned depth = 1; depth < surveyor->depth; depth++)
    spread_outside += surveyor->running[depth].sets_counts;
  double trips = sampler->trips - first;
  int strata = (int)fmin(ceil(trips), surveyor->work < 0   ? 1
                                      : spread_outside > 1 ? 2
                                      : spread_outside     ? 4
                                                           : 8);
  for (int i = 0; i < strata; i++) {
    double start = floor(trips * i / strata),
           end = i + 1 < strata ? floor(trips * (i + 1) / strata) : trips;
    double middle = floor((start + end - i % 2) / 2) + (strata == 8 ? offsets[i] : 0);
    double trip = first + fmax(start, fmin(middle, ceil(end) - 1));
    McaPass pass = walk_trip(sampler, trip);
    pass.handovers = mca_handovers(surveyor, &pass, (int64_t)trip);
    add_sample(sampler, first + start, end - start, &pass, 1);
  }
}

// The shortest period of the window's last three quarters; 0 if it has none.
static size_t period_of(const uint64_t *signatures, size_t count) {
  for (size_t period = 1; period <= count / 2; period++) {
    size_t i = count / 4 < period ? period : count / 4 + period;
    while (i < count && signatures[i] == signatures[i - period])
      i++;
    if (i >= count)
      return period;
  }
  return 0;
}

// In a trace of several trips, one trip's handover would be taken for all that have the same load.
static bool mostly_hand_over(Sampler *sampler, const McaPass *passes, size_t count, double first) {
  size_t handing = 0;
  for (size_t i = 0; i < count; i++)
    handing += mca_handovers(sampler->surveyor, &passes[i], (int64_t)first + (int64_t)i).count > 0;
  return 2 * handing > count;
}

// Walks on from `pass`, which is trip `first`. Returns the trip up to which the window holds.
static double add_window(Sampler *sampler, double first, McaPass pass) {
  McaRun *run = sampler->run;
  McaPass passes[LONGEST_WINDOW] = {pass};
  uint64_t signatures[LONGEST_WINDOW] = {sampler->signature};
  size_t count = 1, longest = run->level->has_inner ? LONGEST_NESTED_WINDOW : LONGEST_WINDOW;
  while (count < longest && !sampler->has_ended && sampler->surveyor->work > 0 &&
         (run->level->has_inner || count * run->level->instruction_count < WINDOW_INSTRUCTIONS) &&
         first + (double)count < fmin(sampler->trips, sampler->running->next_change)) {
    passes[count] = walk_trip(sampler, first + (double)count);
    signatures[count++] = sampler->signature;
  }
  if (sampler->has_ended && run->origin >= MCA_COUNT_ASSUMED) {
    // As `m *= 2` does, it has come to its end by itself.
    run->rounds = first + (double)count - 1;
    run->origin = MCA_COUNT_KNOWN;
    run->exits_on_data = run->count_varies = false;
    sampler->trips = fmax(mca_run_trips(run), 1);
    count -= count > 1 && first + (double)count > sampler->trips;
  }
  double end = fmin(sampler->trips, fmax(sampler->running->next_change, first + (double)count));
  size_t period = first + (double)count < end ? period_of(signatures, count) : count;
  // A predictor learns a short run by heart, but its start says little of the rest.
  if (end == sampler->trips && end <= LEARNED_TRIPS && run->origin < MCA_COUNT_ASSUMED &&
      !sampler->running->is_stepwise &&
      (!period || mostly_hand_over(sampler, passes, count, first))) {
    spread_samples(sampler, first);
    return end;
  }
  size_t kept = period ? period : count;
  if (!run->level->has_inner) {
    add_sample(sampler, first, end - first, passes + count - kept, kept)->is_erratic = !period;
    return end;
  }
  for (size_t i = 0; i < kept; i++) {
    double share = (end - first) / (double)kept;
    add_sample(sampler, first + (double)i * share, share, &passes[count - kept + i], 1);
  }
  return end;
}

void mca_sample_loop(McaSurveyor *surveyor, const McaLoopProbe *probe, const McaCount *count,
                     const McaState *entry, McaRun *run) {
  McaRunning *running = &surveyor->running[surveyor->depth];
  Sampler sampler = {
      surveyor, probe, count, entry, run, running, .trips = fmax(mca_run_trips(run), 1)};
  // The odds of an exit that the values may yet settle must not cut the walk short.
  if (!count->is_found && !run->exits_on_data && run->origin >= MCA_COUNT_ASSUMED)
    sampler.trips = fmax(sampler.trips, LONGEST_WINDOW + 1);
  running->trips = sampler.trips;
  for (double first = 0; first < sampler.trips;) {
    running->next_change = INFINITY;
    McaPass pass = walk_trip(&sampler, first);
    bool is_spread = running->sets_counts && !running->is_stepwise;
    if (sampler.trips - first > 1 && (is_spread || run->samples.count >= MOST_STRETCHES) &&
        surveyor->work > 0) {
      spread_samples(&sampler, first);
      break;
    }
    if (running->is_irregular || running->is_stepwise) {
      first = add_window(&sampler, first, pass);
      continue;
    }
    double end = surveyor->work > 0 ? fmin(sampler.trips, running->next_change) : sampler.trips;
    add_sample(&sampler, first, end - first, &pass, 1);
    first = end;
  }
  mca_release_state(surveyor, sampler.carried);
}
