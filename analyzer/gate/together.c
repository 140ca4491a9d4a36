#include "gate/together.h"

#include <math.h>
#include <string.h>

#include "gate/change.h"

// A loop that starts this often, for each start of another, is no alternative to it.
static const double USUALLY = 0.6;

typedef enum Traffic { READS = 1, WRITES = 2 } Traffic;

// What a loop does to the arrays that it uses the whole of; 0 if its figure rests on a guess.
static unsigned traffic_of(const McaScore *score) {
  unsigned traffic = 0;
  for (size_t i = 0; !score->missing && i < score->work.walks.count; i++) {
    const McaArrayWalk *walk = &score->work.walks.items[i];
    if (walk->bytes == walk->stride)
      traffic |= (walk->loads ? READS : 0) | (walk->stores ? WRITES : 0);
  }
  return score->estimate.cost.doubts[MCA_DOUBT_COUNT].stake > 0 || score->lower_bound ? 0 : traffic;
}

// The units of `other` that go to one of `score`, by an array that both walk; 0 if there is none.
static double units_by_shared_array(const McaScore *score, const McaScore *other) {
  for (size_t i = 0; i < score->work.walks.count; i++) {
    for (size_t j = 0; j < other->work.walks.count; j++) {
      const McaArrayWalk *one = &score->work.walks.items[i], *two = &other->work.walks.items[j];
      if (one->base == two->base && fabs((double)(one->offset - two->offset)) <= one->stride)
        return mca_per_element(score, one->stride) / mca_per_element(other, two->stride);
    }
  }
  return 0;
}

McaCompany mca_find_company(McaScorer *scorer, const McaScore *score, McaEntryPointers singles) {
  McaCompany company = {0};
  const McaEntry *entry = score->entry;
  for (size_t i = 0; entry->snapshot && i < singles.count; i++) {
    if (singles.items[i]->snapshot != entry->snapshot)
      continue;
    McaScore other = mca_score(scorer, singles.items[i], score->core, MCA_WEIGHTS_KEPT);
    if (other.missing || mca_sequence_of(score->estimator, score->region, other.region, score->core,
                                         scorer->scores) != MCA_SEQUENCE_IN_TURN)
      continue;
    double units = units_by_shared_array(score, &other);
    double lengths = other.estimate.elements_per_run / score->estimate.elements_per_run;
    // Beside a loop of unknown length, one with a fixed count is part of the start.
    bool are_alike =
        isnan(other.estimate.elements_per_run) == isnan(score->estimate.elements_per_run);
    if (!are_alike ||
        (units == 0 && !(score->estimate.counts_elements && other.estimate.counts_elements)))
      continue;
    company.cycles += other.cycles * (!isnan(lengths) ? lengths : units > 0 ? units : 1);
    if (units > 0 && other.work.entries > USUALLY * score->work.entries) {
      company.is_second_pass = true;
      company.is_kernel |= mca_is_kernel(&other) && !other.work.choices && traffic_of(&other);
    }
    company.first = company.count++ ? company.first : other.entry;
  }
  return company;
}

static double widest_access(const McaScore *score) {
  double widest = 0;
  for (size_t i = 0; i < score->work.walks.count; i++)
    widest = fmax(widest, score->work.walks.items[i].access);
  return widest;
}

// Among those that do what `gone` did.
static McaLostWay fastest_of(McaScorer *scorer, const McaScore *gone, McaEntryPointers entries) {
  McaLostWay best = {.after = INFINITY};
  for (size_t i = 0; i < entries.count; i++) {
    McaScore other = mca_score(scorer, entries.items[i], gone->core, MCA_WEIGHTS_KEPT);
    if (traffic_of(&other) != traffic_of(gone))
      continue;
    double rate = other.cycles / mca_bytes_per_unit(&other);
    if (rate < best.after)
      best = (McaLostWay){entries.items[i], .after = rate, .step = widest_access(&other)};
  }
  return best;
}

// A loop that GCC had made a call of the library, or had vectorized, was a special case beside one
// general loop. That one now has its work too.
static McaLostWay general_case_of(McaScorer *scorer, const McaScore *gone,
                                  McaEntryPointers earlier) {
  McaLostWay lost = {.is_per_element = true, .before = gone->cycles};
  bool is_wide = gone->estimate.has_moved_call || (gone->work.has_vectors && gone->elements > 1);
  for (size_t i = 0; is_wide && gone->estimate.counts_elements && i < earlier.count; i++) {
    const McaEntry *entry = earlier.items[i];
    if (entry->snapshot != gone->entry->snapshot ||
        strcmp(entry->function, gone->entry->function) != 0)
      continue;
    McaScore other = mca_score(scorer, entry, gone->core, MCA_WEIGHTS_KEPT);
    if (other.missing || mca_sequence_of(gone->estimator, gone->region, other.region, gone->core,
                                         scorer->scores) != MCA_SEQUENCE_EITHER)
      continue;
    if (lost.successor || !traffic_of(&other) || !other.estimate.counts_elements)
      return (McaLostWay){0};
    lost.successor = entry;
    lost.after = other.cycles;
  }
  return lost;
}

McaLostWay mca_find_lost_way(McaScorer *scorer, const McaScore *gone, McaEntryPointers earlier,
                             McaEntryPointers present) {
  // These loops were never matched, so a small difference between them means nothing.
  static const double LEAST_PERCENT = 40;
  if (gone->missing)
    return (McaLostWay){0};
  McaLostWay general = general_case_of(scorer, gone, earlier);
  if (general.successor && present.count < earlier.count &&
      mca_exceeds(general.after, general.before, LEAST_PERCENT))
    return general;
  if (!traffic_of(gone) || fastest_of(scorer, gone, earlier).successor != gone->entry)
    return (McaLostWay){0};
  McaLostWay lost = fastest_of(scorer, gone, present);
  lost.before = gone->cycles / mca_bytes_per_unit(gone);
  // A fast way takes its data in larger pieces.
  bool is_lost =
      lost.step < widest_access(gone) && mca_exceeds(lost.after, lost.before, LEAST_PERCENT);
  return is_lost ? lost : (McaLostWay){0};
}
