// The clauses of a loop's first note that come from the estimate of the whole loop. A simple loop
// has none.
#include <math.h>
#include <string.h>

#include "report/notes.h"
#include "report/wording.h"

// A part is named from this share of the figure on.
static const double NOTABLE_PART = 0.05;

const char *mca_line_phrase(const McaLoopReport *loop, McaLocation location, McaArena *arena) {
  const char *file = loop->region->location.file;
  if (!location.file || !location.line)
    return "";
  return file && strcmp(file, location.file) == 0
             ? mca_format(arena, " at line %u", location.line)
             : mca_format(arena, " at %s:%u", basename(location.file), location.line);
}

// A footprint counts the partly used lines at each array's ends.
static double to_eight_bits(double number) {
  int exponent;
  double fraction = frexp(number, &exponent);
  return ldexp(round(fraction * 256), exponent - 8);
}

size_t mca_most_awaited(const McaCaches *caches, const McaCost *cost) {
  size_t level = caches->count;
  for (size_t i = 1; i < caches->count; i++)
    level = cost->waits[i] > cost->waits[level] ? i : level;
  return level;
}

static const char *waiting_phrase(const McaLoopReport *loop, McaArena *arena) {
  const McaEstimate *whole = loop->whole;
  McaCaches caches = mca_caches(&loop->core->parameters);
  size_t level = mca_most_awaited(&caches, &whole->cost);
  if (whole->footprint <= (double)caches.levels[0].size)
    return mca_format(arena, "waiting for %s", caches.levels[level].name);
  return mca_format(arena, "waiting for %s (the nest covers %s)", caches.levels[level].name,
                    mca_format_bytes(arena, to_eight_bits(whole->footprint)));
}

static const char *parts_clause(const McaLoopReport *loop, McaArena *arena) {
  static const char *const phrases[MCA_PART_COUNT] = {[MCA_PART_CORE] = "in the core",
                                                      [MCA_PART_BRANCHES] = "in mispredictions",
                                                      [MCA_PART_START_AND_END] =
                                                          "in starting and ending",
                                                      [MCA_PART_CALLS] = "in calls",
                                                      [MCA_PART_INNER_LOOPS] = "in inner loops"};
  const McaCost *cost = &loop->whole->cost;
  const char *text = "";
  size_t count = 0;
  for (McaPart part = 0; part < MCA_PART_COUNT; part++) {
    if (cost->parts[part] <= NOTABLE_PART * mca_total(cost))
      continue;
    count += 1 + (part == MCA_PART_MEMORY);
    text = mca_format(arena, "%s%s %s %s", text, *text ? "," : ":",
                      mca_figure_text(cost->parts[part], arena),
                      phrases[part] ? phrases[part] : waiting_phrase(loop, arena));
  }
  return count > 1 ? text : "";
}

static const char *inner_clause(const McaLoopReport *loop, McaArena *arena) {
  const McaEstimate *whole = loop->whole;
  const McaDoubt *count = &whole->cost.doubts[MCA_DOUBT_COUNT];
  const char *unit = loop->region->marked ? "element" : "iteration";
  if (mca_is_at_stake(&whole->cost, MCA_DOUBT_COUNT)) {
    const char *place = mca_line_phrase(loop, count->location, arena);
    return mca_format(arena, "; assuming %s of %s loop%s",
                      mca_count_text(count->amount, unit, arena), *place ? "the" : "an inner",
                      place);
  }
  if (whole->inner_elements == 0)
    return "";
  const char *place = mca_line_phrase(loop, whole->inner_location, arena);
  return mca_format(arena, "; with %s of %s loop%s",
                    mca_count_text(round(10 * whole->inner_elements) / 10, unit, arena),
                    *place ? "the" : "its inner", place);
}

static const char *range_clause(const McaLoopReport *loop, McaArena *arena) {
  static const struct {
    McaDoubtKind kind;
    const char *before, *noun, *after;
  } causes[] = {{MCA_DOUBT_PATH, "which way", "branch", " goes"},
                {MCA_DOUBT_PREDICTION, "how predictable", "branch", " is"},
                {MCA_DOUBT_OVERLAP, "whether", "load", " reads what was just stored"},
                {MCA_DOUBT_SPREAD, "how widely", "load", " is spread over its table"}};
  const McaEstimate *whole = loop->whole;
  const McaCost *cost = &whole->cost;
  size_t largest = 0;
  for (size_t i = 1; i < MCA_COUNT(causes); i++)
    if (cost->doubts[causes[i].kind].stake > cost->doubts[causes[largest].kind].stake)
      largest = i;
  const McaDoubt *doubt = &cost->doubts[causes[largest].kind];
  const char *range = mca_format(arena, "from %s to %s", mca_figure_text(cost->least, arena),
                                 mca_figure_text(cost->most, arena));
  if (whole->versions > 1 && cost->most - cost->least > NOTABLE_PART * mca_total(cost) &&
      !mca_is_at_stake(cost, causes[largest].kind))
    return mca_format(arena, "; %s by which of the %u versions that GCC made runs", range,
                      whole->versions);
  if (!mca_is_at_stake(cost, causes[largest].kind))
    return "";
  const char *place = mca_line_phrase(loop, doubt->location, arena);
  return mca_format(arena, "; %s by %s %s %s%s%s", range, causes[largest].before,
                    *place ? "the" : "a", causes[largest].noun, place, causes[largest].after);
}

static const char *shape_clause(const McaLoopReport *loop, McaArena *arena) {
  const McaEstimate *whole = loop->whole;
  if (loop->region->fate)
    return mca_format(arena, "; it %s", loop->region->fate);
  if (whole->parts > 1)
    return mca_format(arena, "; GCC split it into %u loops%s", whole->parts,
                      whole->has_moved_call ? " and a call" : "");
  return whole->has_moved_call ? "; GCC made part of it a call of the library" : "";
}

const char *mca_whole_clauses(const McaLoopReport *loop, const McaAnalysis *analysis,
                              McaArena *arena) {
  const McaCost *cost = &loop->whole->cost;
  const McaDoubt *bytes = &cost->doubts[MCA_DOUBT_BYTES];
  const char *size = "", *level = "";
  if (mca_is_at_stake(cost, MCA_DOUBT_BYTES))
    size = mca_format(arena, "; assuming %.0f bytes in the call%s", bytes->amount,
                      mca_line_phrase(loop, bytes->location, arena));
  if (cost->from_memory > (1 + MCA_NOTABLE_DOUBT) * mca_total(cost))
    level = mca_format(arena, "; with the data in L1, and %s from memory",
                       mca_figure_text(cost->from_memory, arena));
  return mca_format(arena, "%s%s%s%s%s%s%s%s", parts_clause(loop, arena), shape_clause(loop, arena),
                    inner_clause(loop, arena), size, range_clause(loop, arena), level,
                    loop->backend ? "" : mca_loop_premise_clauses(loop, analysis, arena),
                    mca_run_clauses(loop, arena));
}
