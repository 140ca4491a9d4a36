// The clauses for what a figure takes for granted about the core, where that could move it by a
// quarter.
#include "estimate/premises.h"

#include <math.h>
#include <string.h>

#include "model/parameters.h"
#include "report/notes.h"
#include "report/wording.h"

// Empty unless the figure waits that long for levels whose speed nobody has measured.
static const char *speed_clause(const McaCore *core, const McaCost *cost, bool is_replayed,
                                McaArena *arena) {
  double waits = 0;
  for (size_t level = 1; level < MCA_MAX_LEVELS; level++)
    waits += cost->waits[level];
  // A run's waits are as if nothing overlapped them. A survey's take in those of inner loops.
  double waiting = fmax(cost->parts[MCA_PART_MEMORY], is_replayed ? 0 : waits);
  if (waiting <= MCA_NOTABLE_DOUBT * mca_total(cost))
    return "";
  McaCaches caches = mca_caches(&core->parameters);
  const McaCacheLevel *source = &caches.levels[mca_most_awaited(&caches, cost)];
  const McaParameter *speed = mca_parameter_named(mca_format(arena, "%s_bandwidth", source->name));
  if (!speed || mca_parameter_origin(core, speed, arena).kind != MCA_ESTIMATED)
    return "";
  return mca_format(arena, "; the speed of %s is an estimate for this core", source->name);
}

const char *mca_premise_clauses(const McaLoopReport *loop, const McaCost *cost, McaArena *arena) {
  static const struct {
    McaDoubtKind kind;
    const char *before, *noun;
  } premises[] = {
      {MCA_DOUBT_OPERANDS, "assuming small operands in", "division"},
      {MCA_DOUBT_MICROCODE, "assuming no microcode against Gather Data Sampling, which slows",
       "gather"},
      {MCA_DOUBT_FMA_UNITS, "assuming a model with two 512-bit FMA units", NULL},
      {MCA_DOUBT_PAIRED_PORTS, "too low, as SVE takes pipelines from NEON and scalar work", NULL},
      {MCA_DOUBT_LIBRARY, "the C library is timed as on " MCA_LIBRARY_CORE, NULL}};
  const McaCore *core = loop->core;
  const char *text = speed_clause(core, cost, loop->whole && loop->whole->run.is_replayed, arena);
  for (size_t i = 0; i < MCA_COUNT(premises); i++) {
    McaDoubtKind kind = premises[i].kind;
    if (!mca_is_at_stake(cost, kind) ||
        (kind == MCA_DOUBT_LIBRARY && strcmp(core->name, MCA_LIBRARY_CORE) == 0))
      continue;
    bool is_unsized = kind == MCA_DOUBT_OPERANDS && !core->parameters.times_short_divisions;
    text = mca_format(arena, "%s; %s", text,
                      is_unsized ? "depending on the size of the operands in" : premises[i].before);
    const char *place = mca_line_phrase(loop, cost->doubts[kind].location, arena);
    if (premises[i].noun)
      text = mca_format(arena, "%s %s %s%s", text, *place ? "the" : "a", premises[i].noun, place);
  }
  return text;
}

static bool calls_library(const McaRegion *region, const McaListing *listing) {
  for (size_t i = 0; region->binary && i < listing->count; i++)
    if (listing->instructions[i].flow.kind == MCA_FLOW_CALL &&
        mca_library_function(region->binary->program, mca_call_target(&listing->instructions[i])))
      return true;
  return false;
}

// The survey has left its doubts in the cost. A figure from a run, or of straight code, has only
// its path to show them.
const char *mca_loop_premise_clauses(const McaLoopReport *loop, const McaAnalysis *analysis,
                                     McaArena *arena) {
  const McaEstimate *whole = loop->whole;
  McaCost cost = whole->cost;
  bool is_in_library = whole->has_moved_call;
  if (analysis && (whole->run.is_replayed || !loop->region->header)) {
    const McaListing *listing = &analysis->block.listing;
    mca_doubt_listing(loop->core, listing, mca_in_headline_unit(loop, 1), &cost);
    for (McaDoubt *doubt = cost.doubts; doubt < cost.doubts + MCA_DOUBT_KIND_COUNT; doubt++) {
      const McaSourceLine *line = mca_region_line(loop->region, doubt->address);
      doubt->location = line && !doubt->location.line ? line->location : doubt->location;
    }
    is_in_library |= !whole->run.is_replayed && calls_library(loop->region, listing);
  }
  if (is_in_library)
    cost.doubts[MCA_DOUBT_LIBRARY].stake = cost.parts[MCA_PART_CALLS];
  return mca_premise_clauses(loop, &cost, arena);
}
