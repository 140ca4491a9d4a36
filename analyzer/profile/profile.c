#include "profile/profile.h"

#include "base/sorted.h"

static int compare_tallies(const void *left, const void *right) {
  const McaRunTally *one = left, *other = right;
  if (one->kind != other->kind)
    return MCA_ORDER(one->kind, other->kind);
  if (one->place != other->place)
    return MCA_ORDER(one->place, other->place);
  if (one->other != other->other)
    return MCA_ORDER(one->other, other->other);
  return MCA_ORDER(one->detail, other->detail);
}

static int compare_levels(const void *left, const void *right) {
  return MCA_ORDER(((const McaExecutionLevel *)left)->place,
                   ((const McaExecutionLevel *)right)->place);
}

void mca_tally_time(McaProfile *profile, McaPlace place, bool in_kernel, uint64_t samples,
                    uint64_t time, McaArena *arena) {
  *MCA_PUSH(arena, &profile->tallies) = (McaRunTally){
      .kind = in_kernel ? MCA_TALLY_KERNEL_TIME : MCA_TALLY_TIME, .place = place, .count = time};
  if (!in_kernel)
    *MCA_PUSH(arena, &profile->tallies) =
        (McaRunTally){.kind = MCA_TALLY_SAMPLES, .place = place, .count = samples};
}

void mca_profile_merge_tallies(McaProfile *profile) {
  MCA_SORT(&profile->tallies, compare_tallies);
  McaRunTally *tallies = profile->tallies.items;
  size_t count = 0;
  for (size_t i = 0; i < profile->tallies.count; i++) {
    if (count && compare_tallies(&tallies[count - 1], &tallies[i]) == 0)
      tallies[count - 1].count += tallies[i].count;
    else
      tallies[count++] = tallies[i];
  }
  profile->tallies.count = count;
}

void mca_profile_settle(McaProfile *profile, McaArena *arena) {
  mca_profile_merge_tallies(profile);
  // Each piece raises the count at its start and lowers it at its end; sums of those are the
  // levels.
  profile->levels.count = 0;
  McaTallies executed = mca_all_tallies(profile, MCA_TALLY_EXECUTED);
  for (const McaRunTally *tally = executed.items; tally != mca_tallies_end(executed); tally++) {
    *MCA_PUSH(arena, &profile->levels) = (McaExecutionLevel){tally->place, tally->count};
    *MCA_PUSH(arena, &profile->levels) =
        (McaExecutionLevel){tally->place + tally->other, -tally->count};
  }
  MCA_SORT(&profile->levels, compare_levels);
  McaExecutionLevel *levels = profile->levels.items;
  size_t count = 0;
  uint64_t sum = 0;
  for (size_t i = 0; i < profile->levels.count; i++) {
    sum += levels[i].count;
    count += !count || levels[count - 1].place != levels[i].place;
    levels[count - 1] = (McaExecutionLevel){levels[i].place, sum};
  }
  profile->levels.count = count;
  enum { ENOUGH_SAMPLES = 50 };
  profile->ranks_by_time =
      !profile->has_counts ||
      mca_tallies_sum(mca_all_tallies(profile, MCA_TALLY_SAMPLES)) >= ENOUGH_SAMPLES;
}

uint64_t mca_executions(const McaProfile *profile, McaPlace place) {
  size_t after = MCA_FIRST_ABOVE(profile->levels.items, profile->levels.count, place, place);
  return after ? profile->levels.items[after - 1].count : 0;
}

double mca_executed_bytes(const McaProfile *profile, McaPlace start, McaPlace end) {
  const McaExecutionLevel *levels = profile->levels.items;
  size_t after = MCA_FIRST_ABOVE(levels, profile->levels.count, place, start);
  double bytes = 0;
  for (size_t i = after ? after : 1; i < profile->levels.count && levels[i - 1].place < end; i++) {
    McaPlace from = levels[i - 1].place > start ? levels[i - 1].place : start;
    McaPlace to = levels[i].place < end ? levels[i].place : end;
    bytes += (double)levels[i - 1].count * (double)(to - from);
  }
  return bytes;
}

static size_t first_from(const McaProfile *profile, McaTallyKind kind, McaPlace place) {
  const McaRunTally key = {.kind = kind, .place = place};
  size_t low = 0, high = profile->tallies.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_tallies(&profile->tallies.items[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

McaTallies mca_tallies_in(const McaProfile *profile, McaTallyKind kind, McaPlace start,
                          McaPlace end) {
  size_t first = first_from(profile, kind, start), last = first_from(profile, kind, end);
  return first < last ? (McaTallies){profile->tallies.items + first, last - first}
                      : (McaTallies){0};
}

uint64_t mca_tallies_sum(McaTallies tallies) {
  uint64_t sum = 0;
  for (size_t i = 0; i < tallies.count; i++)
    sum += tallies.items[i].count;
  return sum;
}
