#include "gate/change.h"

#include <math.h>
#include <string.h>

// The simulator averages over a finite run, so a figure can be off its exact value by this much.
static const double TOLERANCE = 1.002;
// In percent: the least by which a way must grow when it is priced only by its instructions.
static const double WAY_THRESHOLD = 25;
static const double GLARING_THRESHOLD = 50;
// The library's bytes and the loop's elements are both assumed, so they must be far apart.
static const double LIBRARY_THRESHOLD = 200;

typedef struct Pair {
  McaScorer *scorer;
  const McaScore *before, *after;
  double scale, percent;
} Pair;

bool mca_exceeds(double cycles, double reference, double percent) {
  return cycles > reference * (1 + percent / 100) * TOLERANCE;
}

// 1 if it has grown by more than `percent`, -1 if it has shrunk so, and else 0.
static int trend(const Pair *pair, double before, double after, double percent) {
  return mca_exceeds(after, before * pair->scale, percent) -
         mca_exceeds(before * pair->scale, after, percent);
}

// Of an amount for one trip.
static int trend_by_trip(const Pair *pair, double before, double after, double percent) {
  return trend(pair, mca_per_element(pair->before, before), mca_per_element(pair->after, after),
               percent);
}

static McaAdvance step_of(const McaScore *score) {
  McaAdvance step = mca_advance_of(&score->work, score->region, score->elements);
  step.counts_elements = score->estimate.counts_elements;
  return step;
}

double mca_bytes_per_unit(const McaScore *score) { return step_of(score).longest; }

static bool is_near(double one, double other) { return fabs(one / other - 1) < 0.01; }

static bool guesses_counts(const McaScore *score) {
  return score->estimate.cost.doubts[MCA_DOUBT_COUNT].stake > 0;
}

// Runs of different lengths start and end differently, and reach other caches.
static bool have_equal_runs(const Pair *pair) {
  double old = pair->before->estimate.elements_per_run,
         new = pair->after->estimate.elements_per_run;
  return (isnan(old) && isnan(new)) || is_near(old, new * pair->scale);
}

// The part of a figure that can be held against the other side's. Inner loops whose counts are
// guessed are compared on their own.
static double comparable(const Pair *pair, const McaScore *score) {
  const double *parts = score->estimate.cost.parts;
  double cycles = score->cycles;
  if (guesses_counts(pair->before) || guesses_counts(pair->after))
    cycles -= parts[MCA_PART_INNER_LOOPS];
  if (!have_equal_runs(pair))
    cycles -= parts[MCA_PART_MEMORY] + parts[MCA_PART_START_AND_END];
  return cycles;
}

static double without_misses(const Pair *pair, const McaScore *score) {
  return comparable(pair, score) - score->estimate.cost.parts[MCA_PART_BRANCHES];
}

static double chain_of(const McaScore *score) {
  return score->has_path ? score->analysis.bounds[MCA_BOUND_DEPENDENCY].cycles : 0;
}

// The same instructions in another order or other registers are slower only by a longer chain.
static bool is_same_work(const Pair *pair) {
  const McaScore *before = pair->before, *after = pair->after;
  if (!before->work.is_known || !after->work.is_known ||
      before->work.signature != after->work.signature || before->estimate.parts > 1 ||
      after->estimate.parts > 1 ||
      !is_near(mca_per_element(after, 1), mca_per_element(before, 1) * pair->scale))
    return false;
  const double *old = before->estimate.cost.parts, *new = after->estimate.cost.parts;
  double outside = comparable(pair, after) - new[MCA_PART_CORE] - new[MCA_PART_BRANCHES] -
                   (comparable(pair, before) - old[MCA_PART_CORE] - old[MCA_PART_BRANCHES]);
  bool has_other_chain = before->has_path && !before->work.choices &&
                         trend_by_trip(pair, chain_of(before), chain_of(after), pair->percent);
  return !has_other_chain && fabs(outside) <= before->cycles * pair->percent / 100;
}

static McaChangeKind weigh_ways(const Pair *pair) {
  const McaScore *before = pair->before, *after = pair->after;
  const McaWork *old = &before->work, *new = &after->work;
  McaScore even_before = mca_score(pair->scorer, before->entry, before->core, MCA_WEIGHTS_EVEN);
  McaScore even_after = mca_score(pair->scorer, after->entry, after->core, MCA_WEIGHTS_EVEN);
  if (even_before.missing || even_after.missing)
    return MCA_CHANGE_BY_WAY;
  double percent = pair->percent, by_way = fmax(percent, WAY_THRESHOLD);
  int expected = trend(pair, comparable(pair, before), comparable(pair, after), percent);
  int even = trend(pair, comparable(pair, &even_before), comparable(pair, &even_after), percent);
  int core = trend(pair, without_misses(pair, before), without_misses(pair, after), percent);
  int even_core =
      trend(pair, without_misses(pair, &even_before), without_misses(pair, &even_after), percent);
  int least = trend(pair, before->estimate.cost.least, after->estimate.cost.least, percent);
  int cheapest = trend_by_trip(pair, old->cheapest, new->cheapest, percent);
  int dearest = trend_by_trip(pair, old->dearest, new->dearest, by_way);
  bool has_same_ways = trend_by_trip(pair, old->choices, new->choices, 0) == 0;

  if (even > 0 && expected >= 0 && trend_by_trip(pair, old->selects, new->selects, 0) < 0 &&
      trend_by_trip(pair, old->data_branches, new->data_branches, 0) > 0 &&
      (!old->has_calls == !new->has_calls))
    return MCA_CHANGE_NEW_BRANCH;
  if (core > 0 && even_core > 0 && expected >= 0 && even >= 0 &&
      (least > 0 || (has_same_ways && least == 0 && cheapest >= 0)))
    return expected > 0 ? MCA_CHANGE_SLOWER : MCA_CHANGE_SLOWER_WAY;
  if (dearest > 0 && has_same_ways && cheapest >= 0 && least >= 0 && even_core >= 0)
    return MCA_CHANGE_SLOWER_WAY;
  if (expected < 0 && even < 0 && core <= 0 && least <= 0 && dearest <= 0 &&
      (least < 0 || has_same_ways))
    return MCA_CHANGE_FASTER;
  bool has_moved =
      even || even_core || dearest || (least && cheapest) || (expected && !has_same_ways);
  return has_moved ? MCA_CHANGE_BY_WAY : MCA_CHANGE_NONE;
}

// A loop that has gained or lost inner loops of unknown length.
static McaChangeKind weigh_nests(const Pair *pair) {
  const McaScore *before = pair->before, *after = pair->after;
  const McaCost *old = &before->estimate.cost, *new = &after->estimate.cost;
  if (!guesses_counts(before) && trend(pair, old->most, new->least, pair->percent) > 0)
    return MCA_CHANGE_SLOWER;
  if (!guesses_counts(after) && trend(pair, old->least, new->most, pair->percent) < 0)
    return MCA_CHANGE_FASTER;
  if (before->work.has_library_copy && !after->work.has_library_copy && !after->work.has_calls &&
      after->work.inner_loops > before->work.inner_loops &&
      trend(pair, before->cycles, after->cycles, LIBRARY_THRESHOLD) > 0)
    return MCA_CHANGE_LOST_LIBRARY;
  // The old work is all still there, and each trip has a loop on top.
  if (!guesses_counts(before) && after->entry->has_mark &&
      after->work.choices <= before->work.choices + 1 &&
      trend(pair, before->cycles, after->cycles, pair->percent) > 0 &&
      trend(pair, comparable(pair, before), comparable(pair, after), pair->percent) >= 0)
    return MCA_CHANGE_SLOWER;
  return MCA_CHANGE_BY_COUNT;
}

static McaChangeKind weigh_figures(const Pair *pair) {
  const McaScore *before = pair->before, *after = pair->after;
  if (is_same_work(pair))
    return MCA_CHANGE_NONE;
  bool guesses = guesses_counts(before) || guesses_counts(after);
  if (guesses && (guesses_counts(before) != guesses_counts(after) ||
                  before->work.inner_loops != after->work.inner_loops))
    return weigh_nests(pair);
  double old = comparable(pair, before), new = comparable(pair, after);
  int direction = trend(pair, old, new, pair->percent);
  McaChangeKind kind = direction > 0   ? MCA_CHANGE_SLOWER
                       : direction < 0 ? MCA_CHANGE_FASTER
                                       : MCA_CHANGE_NONE;
  if (before->work.choices || after->work.choices)
    kind = weigh_ways(pair);
  // Beside long inner loops, a change in the loop's own code may not show.
  double inner = before->cycles - old;
  bool divides_more =
      trend_by_trip(pair, before->work.fewest_divisions, after->work.fewest_divisions, 0) > 0;
  if (guesses && kind != MCA_CHANGE_NONE && !divides_more &&
      !trend(pair, old + inner, new + inner * pair->scale, pair->percent))
    return MCA_CHANGE_BY_COUNT;
  return kind;
}

static double count_omissions(const McaScore *score, McaOmissionKind kind) {
  double count = 0;
  for (size_t i = 0; i < score->estimate.omissions.count; i++)
    count += score->estimate.omissions.items[i].kind == kind;
  return count;
}

// Calls of unknown code, locks and the like in a trip: on every way, or on any.
static double hidden_of(const McaScore *score, bool on_every_way) {
  double listed =
      count_omissions(score, MCA_OMITS_CALL) + count_omissions(score, MCA_OMITS_VARIABLE_COST);
  if (!score->work.is_known)
    return listed;
  return on_every_way ? score->work.fewest_hidden : fmax(score->work.hidden, listed > 0);
}

bool mca_is_kernel(const McaScore *score) {
  return !score->work.inner_loops && !score->work.has_calls && !score->lower_bound;
}

// A loop of a few elements becomes a handful of instructions, in registers that it shares with the
// rest of its function. An edit anywhere there can make the allocator reload a pointer before it,
// which costs a cycle or so each run, and that alone may be half of so small a figure. A percentage
// cannot tell this from a real change, so the growth of a whole run has a floor in cycles.
static bool is_within_a_reload(const McaScore *before, const McaScore *after) {
  static const double RELOAD_CYCLES = 2;
  double elements = before->estimate.elements_per_run;
  return elements == after->estimate.elements_per_run &&
         (after->cycles - before->cycles) * elements < RELOAD_CYCLES;
}

bool mca_is_glaring(const McaScore *before, const McaScore *after, McaChange change,
                    bool is_sure_match) {
  Pair pair = {.before = before, .after = after, .scale = change.scale};
  bool are_kernels = mca_is_kernel(before) && mca_is_kernel(after);
  bool is_much = trend(&pair, before->cycles, after->cycles, GLARING_THRESHOLD) > 0;
  if (is_within_a_reload(before, after))
    return false;
  // Scalar code in the place of intrinsics is another function, and still the same work.
  if (change.kind == MCA_CHANGE_LOST_LIBRARY ||
      (are_kernels && is_much && before->work.has_vectors && !after->work.has_vectors &&
       strcmp(before->entry->function, after->entry->function) != 0))
    return true;
  if (!is_sure_match)
    return false;
  if (trend_by_trip(&pair, before->work.fewest_divisions, after->work.fewest_divisions, 0) > 0)
    return true;
  if (!are_kernels)
    return false;
  if (before->work.has_vectors && after->elements < before->elements)
    return true;
  // A branch that is added, and little else, is most often a test for an error.
  bool has_new_test =
      after->work.choices > before->work.choices && after->work.selects >= before->work.selects &&
      trend_by_trip(&pair, before->work.cheapest, after->work.cheapest, GLARING_THRESHOLD) <= 0;
  return !has_new_test && (is_much || change.kind == MCA_CHANGE_NEW_BRANCH);
}

bool mca_is_slower(McaChangeKind kind) {
  return kind >= MCA_CHANGE_SLOWER && kind <= MCA_CHANGE_NEW_HIDDEN;
}

static McaChangeKind weigh(const Pair *pair) {
  const McaScore *before = pair->before, *after = pair->after;
  McaChangeKind kind = weigh_figures(pair);
  int hidden =
      trend_by_trip(pair, hidden_of(before, false), hidden_of(after, false), pair->percent);
  // What such a loop hid is a copy that GCC did in line, as a repeated string instruction.
  if (kind == MCA_CHANGE_LOST_LIBRARY && !count_omissions(before, MCA_OMITS_CALL))
    return kind;
  // A lower bound cannot convict: the call that went may have cost more than its inlined body.
  if (mca_is_slower(kind))
    return hidden < 0 ? MCA_CHANGE_LOST_HIDDEN : kind;
  // Nor can it clear.
  if (trend_by_trip(pair, hidden_of(before, true), hidden_of(after, true), pair->percent) > 0 &&
      hidden > 0 && (kind != MCA_CHANGE_FASTER || after->entry->has_mark))
    return MCA_CHANGE_NEW_HIDDEN;
  if (hidden > 0)
    return MCA_CHANGE_BY_WAY;
  return count_omissions(after, MCA_OMITS_UNTIMED) && !count_omissions(before, MCA_OMITS_UNTIMED)
             ? MCA_CHANGE_UNTIMED
             : kind;
}

McaChange mca_weigh_change(McaScorer *scorer, const McaScore *before, const McaScore *after,
                           double percent) {
  enum { WIDEST_SCALAR = 8 };
  McaAdvance old = step_of(before), new = step_of(after);
  Pair pair = {scorer, before, after, mca_scale_of_work(old, new), percent};
  if (pair.scale == 0)
    return (McaChange){MCA_CHANGE_NO_UNIT, 1};
  McaChange change = {weigh(&pair), pair.scale};
  // Twice the bytes may as well be a wider type as a longer step.
  bool may_be_type = old.counts_elements && new.counts_elements &&
                     (is_near(pair.scale, 2) || is_near(pair.scale, 0.5)) &&
                     fmax(old.longest, new.longest) <= WIDEST_SCALAR;
  pair.scale = 1;
  return may_be_type && mca_is_slower(weigh(&pair)) != mca_is_slower(change.kind)
             ? (McaChange){MCA_CHANGE_BY_UNIT, 1}
             : change;
}
