// How often a loop goes round. The best source is taken: its exit test where the values settle
// that, then GCC's count or the user's, then an assumption, and last the odds of its exits.
#include <math.h>

#include "estimate/survey/surveyor.h"

static const double MOST_ROUNDS = 1e15;
// GCC takes a loop to go round about eight times. It says fewer only where it knows a bound.
static const double USUAL_GUESS = 6;

uint32_t mca_level_elements(const McaLevel *level) {
  const McaLoopFacts *facts = mca_level_facts(level);
  if (!facts)
    return 0;
  uint32_t elements =
      mca_core_elements(level->routine->routines->core, facts->elements, facts->elements_scale);
  uint64_t threaded = (uint64_t)level->test_copies * facts->work;
  return elements && threaded > elements && threaded % elements == 0 ? (uint32_t)threaded
                                                                     : elements;
}

// Turns `condition` of start + trip * step into the first trip in which it holds.
static bool solve(McaSurveyor *surveyor, const McaLoopProbe *probe, McaExitTest exit,
                  McaCount *count) {
  McaValues *values = &surveyor->machine.values;
  McaCondition condition = exit.condition;
  bool is_unsigned = condition >= MCA_IF_BELOW && condition <= MCA_IF_NOT_ABOVE;
  McaValue start, step_value;
  if (!exit.test.bits || !condition || condition == MCA_IF_UNEQUAL ||
      (is_unsigned && exit.test.is_signed_only) ||
      !mca_split_value(surveyor, probe, mca_add_values(values, exit.test.left, exit.test.right, -1),
                       &start, &step_value))
    return false;
  McaNature step = mca_nature(values, step_value);
  if (!step.has_number) {
    *count = (McaCount){.is_found = true, .span = start};
    return true;
  }
  int sign = step.number > 0 ? 1 : -1;
  if (!step.number || step.number == INT64_MIN ||
      !mca_condition_holds(condition, 1 + sign, 1, 64) != (condition == MCA_IF_EQUAL))
    return false;
  *count = (McaCount){.is_found = true, .step = step.number * sign};
  count->is_exact = condition == MCA_IF_EQUAL || count->step == 1;
  // Rounded up, and one further where being equal does not end it.
  int64_t slack =
      condition == MCA_IF_EQUAL ? 0 : count->step - mca_condition_holds(condition, 0, 0, 64);
  McaSum span =
      *mca_sum_of(values, mca_add_values(values, mca_constant(values, slack), start, -sign));
  span.offset = mca_sign_extend(span.offset, exit.test.bits);
  count->span = mca_value(values, span);
  McaNature nature = mca_nature(values, count->span);
  if (!nature.has_number)
    return true;
  count->has_rounds = true;
  count->rounds = nature.number > 0 ? nature.number / count->step : 0;
  // Where a trip holds several copies of the test, the counter steps over the bound at the others.
  count->is_found =
      condition != MCA_IF_EQUAL || (nature.number >= 0 && nature.number % count->step == 0);
  return true;
}

// Jump threading can put several trips of the source loop into one. Each keeps its test of the
// counter: they come from one place in the source, and lie evenly along the counter's step.
static void count_copies(McaSurveyor *surveyor, McaLevel *level, const McaCount *counts,
                         const bool *counting, uint32_t ending) {
  enum { MOST_COPIES = 64 };
  McaValues *values = &surveyor->machine.values;
  int64_t step = counts[ending].step, distances[MOST_COPIES];
  McaLocation places[2];
  unsigned copies = 0;
  for (uint32_t i = 0; step > 1 && i < level->exits.count && copies < MOST_COPIES; i++) {
    for (int j = 0; j < 2; j++) {
      uint32_t member = level->ways[level->exits.items[j ? i : ending]].from;
      const McaFlowBlock *block = &level->routine->graph->blocks[level->members[member].block];
      places[j] = mca_routine_location(level->routine, block->address + block->size - 1);
    }
    if (!counting[i] || counts[i].step != step || !places[0].line ||
        places[0].line != places[1].line || places[0].column != places[1].column)
      continue;
    const McaSum *apart =
        mca_sum_of(values, mca_add_values(values, counts[i].span, counts[ending].span, -1));
    int64_t distance = (apart->offset % step + step) % step;
    bool is_new = mca_sum_is_constant(apart);
    for (unsigned j = 0; j < copies; j++)
      is_new &= distances[j] != distance;
    if (is_new)
      distances[copies++] = distance;
  }
  bool is_even = copies > 1 && step % copies == 0;
  for (unsigned i = 0; is_even && i < copies; i++)
    is_even = distances[i] % (step / copies) == 0;
  if (is_even)
    level->test_copies = copies;
}

// Of several tests that count, the first to end the loop; with none known, the last in the trip.
static bool is_better(const McaCount *one, const McaCount *best) {
  return !best->is_found ||
         (one->has_rounds ? !best->has_rounds || one->rounds < best->rounds : !best->has_rounds);
}

static McaCount find_count(McaSurveyor *surveyor, const McaLoopProbe *probe, uint32_t *ending) {
  const McaWalk *walk = &probe->walk;
  size_t exits = walk->level->exits.count;
  McaCount best = {0};
  bool *counting = MCA_NEW(surveyor->scratch, bool, exits);
  McaCount *counts = MCA_NEW(surveyor->scratch, McaCount, exits);
  for (uint32_t i = 0; i < exits; i++) {
    counting[i] = walk->hazards[i] > 0 && solve(surveyor, probe, walk->tests[i], &counts[i]);
    // A bounds check is no end that the loop is meant to reach.
    if (counting[i] && counts[i].is_found && walk->hazards[i] > MCA_NEGLIGIBLE &&
        is_better(&counts[i], &best)) {
      best = counts[i];
      *ending = i;
    }
  }
  if (best.is_found && exits > 1)
    count_copies(surveyor, walk->level, counts, counting, *ending);
  for (uint32_t i = 0; !best.is_found && i < exits; i++)
    counting[i] &= walk->hazards[i] <= MCA_NEGLIGIBLE;
  best.counting = counting;
  return best;
}

static double power(double base, double exponent) {
  double result = 1;
  for (uint64_t bits = (uint64_t)exponent; bits; bits >>= 1, base *= base)
    result *= bits & 1 ? base : 1;
  return result;
}

// The trips of a machine loop when its source loop does `elements`.
static double share_of_elements(McaSurveyor *surveyor, const McaLevel *level, double elements,
                                bool is_recorded) {
  const McaLoopFacts *facts = mca_level_facts(level);
  double per_trip = fmax(mca_level_elements(level), 1);
  if (facts && facts->role == MCA_ROLE_EPILOGUE)
    elements = surveyor->left_instance == facts->instance ? surveyor->left_elements : per_trip;
  double trips = floor(elements / per_trip);
  if (facts && is_recorded) {
    surveyor->left_instance = facts->instance;
    surveyor->left_elements = elements - trips * per_trip;
  }
  return trips;
}

static bool agrees(double one, double other) {
  return one <= 2 * other + 1 && other <= 2 * one + 1;
}

// By what is said of the loop, or by its test. False if neither gives a count.
static bool set_stated_count(McaSurveyor *surveyor, const McaCount *count, McaRun *run,
                             bool is_recorded) {
  const McaLoopFacts *facts = mca_level_facts(run->level);
  double stated = mca_run_continues_parent(run)
                      ? 0
                      : (double)(facts && facts->trips ? facts->trips : surveyor->options.trips);
  bool is_given = !facts || !facts->trips || facts->trips_are_given;
  double per_trip = fmax(mca_level_elements(run->level), 1), whole = run->last >= 0.5;
  McaNature nature = mca_nature(&surveyor->machine.values, count->span);
  bool is_main = !facts || facts->role == MCA_ROLE_MAIN;
  if (count->has_rounds && (!nature.is_supposed || !is_main || stated == 0 || nature.loops ||
                            agrees((double)count->rounds + 1, stated / per_trip))) {
    run->rounds = (double)count->rounds;
    run->origin = nature.is_supposed ? MCA_COUNT_GIVEN : MCA_COUNT_KNOWN;
    run->count_varies = nature.loops;
    if (is_recorded)
      mca_note_count(surveyor, nature);
    return true;
  }
  if (stated == 0)
    return false;
  if (is_recorded && is_main && count->step && !nature.has_number)
    surveyor->has_new_sizes |=
        mca_suppose_size(surveyor, count->span, count->step, per_trip, stated - whole * per_trip);
  double trips = share_of_elements(surveyor, run->level, stated, is_recorded);
  run->rounds = fmax(trips - whole, 0);
  run->last = trips > 0 ? run->last : 0;
  run->origin = is_given ? MCA_COUNT_GIVEN : MCA_COUNT_KNOWN;
  return true;
}

// Nothing in it moves by even steps, though its test is understood. A binary search or Euclid's
// algorithm does not walk over an array, and ends far sooner than a loop that does.
static bool closes_in(const McaLoopProbe *probe) {
  bool is_understood = false;
  for (size_t i = 0; i < probe->walk.level->exits.count; i++)
    is_understood |= probe->walk.hazards[i] > MCA_NEGLIGIBLE && probe->walk.tests[i].test.bits;
  for (size_t i = 0; i < probe->variables.count; i++)
    if (probe->variables.items[i].is_counter && probe->variables.items[i].step != MCA_ZERO)
      return false;
  return is_understood;
}

static void set_unknown_count(McaSurveyor *surveyor, const McaLoopProbe *probe,
                              const McaCount *count, McaRun *run, double leaving,
                              bool is_recorded) {
  const McaLoopFacts *facts = mca_level_facts(run->level);
  McaNature nature = mca_nature(&surveyor->machine.values, count->span);
  double guess = leaving > 0 ? (1 - leaving) / leaving : INFINITY;
  bool is_as_written =
      mca_level_elements(run->level) <= 1 && (!facts || facts->role == MCA_ROLE_MAIN);
  run->count_varies = nature.loops;
  run->origin = MCA_COUNT_GUESSED;
  run->rounds = guess;
  if (leaving > 0 && is_as_written &&
      (nature.from_data || closes_in(probe) || (facts && guess < USUAL_GUESS)))
    return;
  double trips = share_of_elements(surveyor, run->level, MCA_ASSUMED_ELEMENTS, is_recorded);
  run->origin = MCA_COUNT_ASSUMED;
  run->rounds = fmax(trips - (run->last >= 0.5), 0);
}

// GCC inlines a recursive function into itself, so that its loop lies in up to eight copies of
// itself. Their counts must not be multiplied: a recursion that ends makes, on average, less than
// one call of itself per call. Without facts, only an inner loop with a known count, in a nest of
// two, is taken for a loop of its own.
static bool is_inlined_recursion(const McaRun *run) {
  const McaFlowLoop *loops = run->level->routine->graph->loops.items;
  const McaFlowLoop *loop = &loops[run->level->loop];
  if (!run->level->has_recursion)
    return false;
  for (uint32_t outer = loop->parent; outer != MCA_NO_LOOP; outer = loops[outer].parent)
    if (loop->facts && loops[outer].facts
            ? mca_is_same_place(loop->facts->location, loops[outer].facts->location)
            : run->origin >= MCA_COUNT_ASSUMED || loop->depth > 2)
      return true;
  return false;
}

McaCount mca_count_loop(McaSurveyor *surveyor, const McaLoopProbe *probe, McaRun *run,
                        bool is_recorded, double *exit_shares) {
  const McaWalk *walk = &probe->walk;
  size_t exits = walk->level->exits.count;
  uint32_t ending = 0;
  McaCount count = find_count(surveyor, probe, &ending);
  // The exits that the count does not explain, and how likely a trip is to get past them.
  double others = 0, other_progress = 0, staying = 1;
  bool on_data = false;
  for (uint32_t i = 0; i < exits; i++) {
    double hazard = count.counting[i] ? 0 : walk->hazards[i];
    others += hazard;
    other_progress += hazard * walk->progress[i];
    staying *= hazard > MCA_NEGLIGIBLE ? 1 - fmin(hazard, 1) : 1;
    on_data |= hazard > MCA_NEGLIGIBLE &&
               (walk->tests[i].nature.from_data || !walk->tests[i].nature.loops);
  }
  run->last = count.is_found ? walk->progress[ending] : others > 0 ? other_progress / others : 1;
  run->last += fmin(probe->lead_in / fmax(walk->work, 1), 1);
  bool is_stated = set_stated_count(surveyor, &count, run, is_recorded);
  if (!is_stated && (count.is_found || staying == 1 || !on_data)) {
    set_unknown_count(surveyor, probe, &count, run,
                      count.is_found ? walk->hazards[ending] : 1 - staying, is_recorded);
  } else if (!is_stated) {
    run->origin = MCA_COUNT_GUESSED;
    run->rounds = staying / (1 - staying);
    run->exits_on_data = run->count_varies = true;
  }
  run->rounds = walk->round_state ? fmin(run->rounds, MOST_ROUNDS) : 0;
  double to_the_end = count.is_found;
  if (count.is_found && staying < 1 && run->origin != MCA_COUNT_GIVEN) {
    to_the_end = power(staying, run->rounds + 1);
    run->rounds = staying * (1 - power(staying, run->rounds)) / (1 - staying);
    run->last = to_the_end * run->last + (1 - to_the_end) * other_progress / others;
    run->origin = MCA_COUNT_GUESSED;
    run->exits_on_data = run->count_varies = true;
    count.has_rounds = false;
  }
  if (is_inlined_recursion(run)) {
    run->rounds = fmin(run->rounds, fmax(1 - run->last, 0));
    run->origin = MCA_COUNT_GUESSED;
    count.has_rounds = false;
  }
  // One that never goes round leaves nothing to assume.
  if (!walk->round_state)
    *run = (McaRun){.level = run->level, .depth = run->depth, .last = run->last};
  for (uint32_t i = 0; i < exits; i++)
    exit_shares[i] = count.is_found && i == ending ? to_the_end
                     : count.counting[i] || others == 0
                         ? 0
                         : (1 - to_the_end) * walk->hazards[i] / others;
  return count;
}
