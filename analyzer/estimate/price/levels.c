// From the distance between two uses of a line to the level that still has it.
#include <math.h>

#include "estimate/price/areas.h"

// From 0 at `low` times the capacity to 1 at `high` times.
static double share_missed(double used, double capacity, double low, double high) {
  return fmin(fmax((used / capacity - low) / (high - low), 0), 1);
}

// L1 keeps the latest lines exactly. The pages of the others fall on their sets unevenly.
static double share_lost(const McaReuseFinder *finder, size_t level, double lines) {
  static const double sure[] = {0.9, 0.65}, hopeless[] = {1.1, 1.5};
  double bytes = lines * finder->line, size = (double)finder->pricer->caches.levels[level].size;
  return level < MCA_COUNT(sure)
             ? share_missed(bytes, size, sure[level], hopeless[level])
             : mca_share_missing(bytes, mca_usable_l3(&finder->pricer->core->parameters));
}

static void demand_from(McaDemand *demand, const McaAreaAccess *access, size_t level,
                        double lines) {
  (access->is_scattered ? demand->scattered : demand->streamed)[level] += lines;
  demand->written[level] += access->dirties ? lines : 0;
}

// Misses in a few sets of L1 wait for each other, less so the more sets there are. Its replacement
// keeps some of the lines that are only read, until there are several times too many.
static double conflict_cycles(const McaReuseFinder *finder, const McaArea *area,
                              const McaAreaAccess *access, double beyond_l2) {
  enum { MOST_SETS = 8, HOPELESS = 6 };
  const McaParameters *core = &finder->pricer->core->parameters;
  double excess = area->crowded[0] * finder->line / (double)finder->pricer->caches.levels->size;
  if (excess <= 1 || area->sets > MOST_SETS)
    return 0;
  double load =
      core->conflict_load_cycles * fmin(excess / HOPELESS, 1) * (1 + beyond_l2 / area->sets);
  return (access->loads * load + access->dirties * core->conflict_store_cycles) / sqrt(area->sets);
}

size_t mca_level_of_data(const McaCaches *caches, McaDataLevel data) {
  size_t level = data - MCA_DATA_L1;
  return data == MCA_DATA_MEMORY || level > caches->count ? caches->count : level;
}

void mca_serve_reuse(const McaReuseFinder *finder, const McaArea *area, double share,
                     double page_share, McaDistance distance, bool is_first_touch) {
  const McaCaches *caches = &finder->pricer->caches;
  const McaParameters *core = &finder->pricer->core->parameters;
  double reaches[MCA_MAX_LEVELS + 1] = {1};
  // Mostly L1 has it all.
  for (size_t i = 0; i < caches->count && reaches[i] > 0; i++) {
    const McaCacheLevel *cache = &caches->levels[i];
    double capacity = (double)cache->size / finder->line;
    double missed = share_lost(finder, i, distance.lines);
    double evicted = i ? share_lost(finder, i, area->crowded[1]) : area->crowded[0] > capacity;
    reaches[i + 1] = fmin(reaches[i], fmax(missed, evicted));
  }
  double first = share_missed(distance.pages, core->l1_tlb_entries, 0.9, 1.1);
  double second = share_missed(distance.pages, core->l2_tlb_entries, 0.75, 1.5);
  for (McaAreaAccess *access = area->accesses; access; access = access->next) {
    double lines = access->fresh * share;
    McaDemand *demands[] = {&access->price->demand, &access->price->if_far};
    bool is_placed = access->data && (distance.is_unknown || is_first_touch);
    access->fresh -= lines;
    if (caches->count && lines > 0)
      access->conflict_cycles =
          fmax(access->conflict_cycles, conflict_cycles(finder, area, access, reaches[2]));
    for (int is_far = 0; is_far < 2; is_far++) {
      if (is_placed || distance.is_unknown || access->bypasses_caches) {
        size_t level = is_placed ? mca_level_of_data(caches, access->data) : is_far * caches->count;
        // A few rows of a stencil are taken to fit in L2.
        level = access->is_another_row && level > 1 ? 1 : level;
        demand_from(demands[is_far], access, access->bypasses_caches ? caches->count : level,
                    lines);
        continue;
      }
      for (size_t level = 1; level <= caches->count && reaches[level] > 0; level++)
        demand_from(demands[is_far], access, level, lines * (reaches[level] - reaches[level + 1]));
      demands[is_far]->conflict_cycles += lines * access->conflict_cycles;
    }
    double pages = access->page_steps * page_share;
    access->page_steps -= pages;
    for (int is_far = 0; !distance.is_unknown && is_far < 2; is_far++) {
      demands[is_far]->tlb_misses[0] += pages * fmax(first - second, 0);
      demands[is_far]->tlb_misses[1] += pages * second;
    }
  }
}
