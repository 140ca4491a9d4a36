// Records some functions again, and leaves the rest of a baseline as it is.
#include <math.h>
#include <string.h>

#include "gate/baseline.h"

// A name takes a loop to another function, so a function is known by its symbol on both sides.
static void add_hosts(const McaEntryList *entries, const char *glob, McaNumbering *hosts,
                      McaArena *arena) {
  for (size_t i = 0; i < entries->count; i++)
    if (mca_entry_matches(&entries->items[i], glob, arena))
      mca_number_of(hosts, entries->items[i].host);
}

static void add_entries(const McaEntryList *from, const McaNumbering *hosts, bool of_hosts,
                        McaEntryList *to, McaArena *arena) {
  for (size_t i = 0; i < from->count; i++) {
    const char *host = from->items[i].host;
    if ((mca_find_number(hosts, host, strlen(host)) != SIZE_MAX) == of_hosts)
      *MCA_PUSH(arena, to) = from->items[i];
  }
}

static double whole_cycles_of(const McaEntryList *entries, McaArena *arena) {
  McaNumbering *seen = mca_numbering_new(arena);
  double cycles = 0;
  for (size_t i = 0; i < entries->count; i++) {
    const McaSnapshot *snapshot = entries->items[i].snapshot;
    size_t known = mca_numbering_count(seen);
    if (snapshot && mca_number_of_bytes(seen, &snapshot, sizeof snapshot) == known)
      cycles += snapshot->whole_cycles;
  }
  return cycles;
}

bool mca_baseline_accept(McaBaseline *baseline, const McaBaseline *present, const char *glob,
                         McaArena *arena, McaError *error) {
  if (baseline->has_only_paths)
    return mca_fail(error, "'%s' is in format 1; record all of it again, without --accept",
                    baseline->path);
  if (!baseline->run.core != !present->run.core)
    return mca_fail(error, "'%s' was recorded %s a profile, so accept a loop %s one",
                    baseline->path, baseline->run.core ? "with" : "without",
                    baseline->run.core ? "with" : "without");
  if (baseline->run.core && (strcmp(baseline->run.core, present->run.core) != 0 ||
                             strcmp(baseline->run.model, present->run.model) != 0))
    return mca_fail(
        error,
        "the run in '%s' was predicted for %s by gcc-mca %s, and this one for %s by %s; "
        "record all of it again, without --accept",
        baseline->path, baseline->run.core, baseline->run.model, present->run.core,
        present->run.model);
  McaNumbering *hosts = mca_numbering_new(arena);
  add_hosts(&baseline->entries, glob, hosts, arena);
  add_hosts(&present->entries, glob, hosts, arena);
  if (!mca_numbering_count(hosts))
    return mca_fail(error, "--accept: no loop matches '%s'", glob);
  McaEntryList entries = {0}, replaced = {0};
  add_entries(&baseline->entries, hosts, true, &replaced, arena);
  add_entries(&present->entries, hosts, true, &entries, arena);
  // The run's total takes in the cost that is accepted, and no other.
  double accepted = whole_cycles_of(&entries, arena) - whole_cycles_of(&replaced, arena);
  baseline->run.cycles = fmin(baseline->run.cycles + fmax(accepted, 0),
                              fmax(baseline->run.cycles, present->run.cycles));
  add_entries(&baseline->entries, hosts, false, &entries, arena);
  mca_sort_entries(&entries, arena);
  baseline->entries = entries;
  return true;
}
