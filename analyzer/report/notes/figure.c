// A loop's first note. Whatever qualifies the figure is a part of this note, so that no limit on
// the number of notes and no filter can separate the two.
#include <math.h>
#include <string.h>

#include "report/notes.h"
#include "report/tally.h"
#include "report/wording.h"

// A range of placements is worth telling when its worst is this many times its best.
static const double WIDE_RANGE = 1.1;

enum { MOST_NAMED = 3 };

// What the note is about, where its location does not say: "loop 'axpy', epilogue: ".
static const char *subject(const McaLoopReport *loop, McaArena *arena) {
  const McaRegion *region = loop->region;
  const char *parts[2];
  size_t count = 0;
  bool straight = region->code.path_count && region->code.shape == MCA_SHAPE_STRAIGHT;
  const char *kind =
      !region->fate && (straight || region->role == MCA_ROLE_REGION) ? "region" : "loop";
  McaRole role = region->facts && !region->fate ? region->facts->role : region->role;
  if (region->name)
    parts[count++] = mca_format(arena, "%s '%s'", kind, region->name);
  else if (!region->location.line && mca_region_address(region) && !region->code.alignment)
    parts[count++] =
        mca_format(arena, "%s at %#llx", kind, (unsigned long long)mca_region_address(region));
  if (!(loop->whole && region->header) && (role == MCA_ROLE_EPILOGUE || role == MCA_ROLE_FALLBACK))
    parts[count++] = mca_role_name(role);
  else if (loop->is_secondary)
    parts[count++] = region->facts && region->facts->part
                         ? mca_format(arena, "part %u", region->facts->part + 1)
                         : "another version";
  if (count == 2)
    return mca_format(arena, "%s, %s: ", parts[0], parts[1]);
  return count ? mca_format(arena, "%s: ", parts[0]) : "";
}

void mca_add_fate_note(McaLoopReport *loop, McaArena *arena) {
  const McaRegion *region = loop->region;
  bool outer = region->role == MCA_ROLE_OUTER;
  const char *fate = region->fate ? region->fate
                     : outer      ? "is an outer loop: see the loops inside it"
                                  : "left no machine loop";
  const char *noun = region->name ? mca_format(arena, "loop '%s'", region->name) : "the loop";
  mca_add_note(&loop->findings, arena, outer ? "outer" : "gone", region->location, "%s %s", noun,
               fate);
}

void mca_add_failure_warning(McaLoopReport *loop, const char *cause, McaArena *arena) {
  mca_add_note(&loop->findings, arena, "not-analyzed", loop->region->location, "%sno figure: %s",
               subject(loop, arena), cause)
      ->severity = MCA_WARNING;
}

static void warn_of_unsupported(McaLoopReport *loop, McaOmissionList omissions, McaArena *arena) {
  McaTally lacking = {.arena = arena};
  for (size_t i = 0; i < omissions.count; i++) {
    const McaOmission *omission = &omissions.items[i];
    if (omission->kind != MCA_OMITS_UNSUPPORTED)
      continue;
    const char *name = mca_format(arena, "'%s'", omission->mnemonic);
    if (omission->extension)
      name = mca_format(arena, "%s (%s)", name, omission->extension);
    mca_tally(&lacking, name, i, 1);
  }
  mca_add_note(&loop->findings, arena, "unsupported", loop->region->location,
               "%sno figure on %s, which does not have %s", subject(loop, arena), loop->core->name,
               mca_tally_text(&lacking, MOST_NAMED))
      ->severity = MCA_WARNING;
}

static const char *calls_text(const McaRegion *region, McaOmissionList omissions, McaArena *arena) {
  McaTally lines = {.arena = arena};
  size_t calls = 0;
  bool all_here = true;
  for (size_t i = 0; i < omissions.count; i++) {
    if (omissions.items[i].kind != MCA_OMITS_CALL)
      continue;
    calls++;
    McaLocation place = omissions.items[i].location;
    all_here &= place.line && place.file && region->location.file &&
                strcmp(place.file, region->location.file) == 0;
    if (all_here)
      mca_tally(&lines, mca_format(arena, "%u", place.line), i, 1);
  }
  if (!all_here)
    return calls == 1 ? "the time inside a call"
                      : mca_format(arena, "the time inside %s%zu calls",
                                   omissions.count == MCA_MAX_OMISSIONS ? "at least " : "", calls);
  return mca_format(arena, "the call%s at line%s %s", calls > 1 ? "s" : "",
                    lines.entries.count > 1 ? "s" : "", mca_tally_text(&lines, MOST_NAMED));
}

// Another program has timings of its own, but knows no more than we do of calls and locks.
static const char *uncounted_clause(const McaLoopReport *loop, McaOmissionList omissions,
                                    McaArena *arena) {
  McaTally causes = {.arena = arena};
  const char *calls = NULL;
  for (size_t i = 0; i < omissions.count; i++) {
    const McaOmission *omission = &omissions.items[i];
    if (omission->kind == MCA_OMITS_CALL && !calls)
      mca_tally(&causes, calls = calls_text(loop->region, omissions, arena), i, 1);
    else if (omission->kind == MCA_OMITS_VARIABLE_COST)
      mca_tally(&causes, mca_format(arena, "the variable cost of '%s'", omission->mnemonic), i, 1);
    else if (omission->kind == MCA_OMITS_UNTIMED && !loop->backend)
      mca_tally(&causes, mca_format(arena, "'%s' (no timing)", omission->mnemonic), i, 1);
  }
  if (!causes.entries.count)
    return "";
  return mca_format(arena, "; %s %s",
                    loop->backend ? "it cannot know" : "a lower bound that leaves out",
                    mca_tally_text(&causes, MOST_NAMED));
}

// The whole loop has all its paths, except where it is straight code.
static const char *path_clause(const McaLoopReport *loop) {
  const McaRegion *region = loop->region;
  if (loop->whole && !loop->backend &&
      (region->header || (region->facts && !region->fate && !mca_is_plain(loop))))
    return "";
  if (region->path_choice == MCA_PATH_LIKELY)
    return " along GCC's most likely path";
  if (region->path_choice == MCA_PATH_GUESSED)
    return " along a guessed path through its branches";
  return region->code.shape == MCA_SHAPE_STRAIGHT && !region->fate
             ? " as repeated straight-line code"
             : "";
}

static const char *iteration_clause(const McaLoopReport *loop, McaArena *arena) {
  if (!loop->elements || !mca_is_plain(loop))
    return "";
  return mca_format(arena, " (%.2f cycles/iteration, %s)", mca_headline(loop) * loop->elements,
                    mca_count_text(loop->elements, "element", arena));
}

void mca_add_figure_note(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena) {
  McaOmissionList omissions =
      loop->whole ? loop->whole->omissions : mca_path_omissions(analysis, loop->region, arena);
  if (loop->whole && loop->whole->failure) {
    mca_add_failure_warning(loop, loop->whole->failure, arena);
    return;
  }
  if (isnan(mca_headline(loop))) {
    warn_of_unsupported(loop, omissions, arena);
    return;
  }
  const char *source = loop->backend ? mca_format(arena, " by %s", loop->backend) : "";
  const char *placement = "";
  if (analysis && !loop->backend && mca_is_plain(loop) &&
      analysis->worst_cycles > WIDE_RANGE * analysis->cycles)
    placement = mca_format(arena, "; up to %s, depending on where the linker places it",
                           mca_cycles_text(loop, analysis->worst_cycles, arena));
  mca_add_note(&loop->findings, arena, "figure", loop->region->location, "%s%s on %s%s%s%s%s%s%s",
               subject(loop, arena), mca_headline_text(loop, arena), loop->core->name, source,
               iteration_clause(loop, arena), path_clause(loop),
               loop->whole ? mca_whole_clauses(loop, analysis, arena) : "",
               uncounted_clause(loop, omissions, arena), placement);
}
