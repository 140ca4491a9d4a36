// A function is judged with its callees, so that work may move among its loops, into a helper or
// into the library. Its loops only say where the difference lies.
#include "gate/judge_run.h"

#include <math.h>

#include "gate/change.h"
#include "report/wording.h"

// A function that changes by less than this share of what all marked functions took is cold. Its
// cycles also rest on too few of the profile's excerpts.
static const double NOTABLE_SHARE = 0.03;
static const double BEYOND_CHANCE = 50; // in percent

// All the code of one symbol, with its clones.
typedef struct Host {
  const char *name;
  double cycles[2]; // before and after, with callees
  double instructions[2];
  McaSnapshot *code[2];
  bool is_on[2], is_ignored;
  bool is_thin;     // a profile has too little of it to price its own instructions
  double threshold; // the largest that one of its loops allows
  McaComparison *most_moved;
  int trend;
} Host;

typedef struct Runs {
  const McaJudge *judge;
  const char *core;
  McaNumbering *names, *snapshots;
  MCA_LIST(Host) hosts;
  double marked, marked_now; // the cycles of the two runs in the marked functions themselves
  double growth;             // of the whole run
} Runs;

static Host *host_of(Runs *runs, const McaEntry *entry) {
  size_t number = mca_number_of(runs->names, entry->host);
  if (number == runs->hosts.count)
    MCA_PUSH(runs->judge->arena, &runs->hosts)->name = entry->host;
  return &runs->hosts.items[number];
}

static void add_side(Runs *runs, const McaEntryList *entries, int side) {
  for (size_t i = 0; i < entries->count; i++) {
    McaSnapshot *snapshot = entries->items[i].snapshot;
    Host *host = host_of(runs, &entries->items[i]);
    size_t known = mca_numbering_count(runs->snapshots);
    if (!snapshot || mca_number_of_bytes(runs->snapshots, &snapshot, sizeof snapshot) < known)
      continue;
    host->is_on[side] = true;
    host->is_thin |= snapshot->is_thin;
    host->instructions[side] += snapshot->instructions;
    if (!host->code[side] || snapshot->whole_cycles > host->code[side]->whole_cycles)
      host->code[side] = snapshot;
    host->cycles[side] += snapshot->whole_cycles;
    *(side ? &runs->marked_now : &runs->marked) += snapshot->own_cycles;
  }
}

static const char *cycles_text(double before, double after, McaArena *arena) {
  return mca_format(arena, "%.3g cycles in the run, was %.3g%s", after, before,
                    before > 0 ? mca_format(arena, " (%+.0f%%)", 100 * (after / before - 1)) : "");
}

static int trend_of(double before, double after, double percent, double least) {
  return fabs(after - before) < least
             ? 0
             : mca_exceeds(after, before, percent) - mca_exceeds(before, after, percent);
}

static double movement_of(const McaComparison *comparison) {
  return comparison->run_after - comparison->run_before;
}

// Only what the run has left out keeps a word from the code alone.
static void set_aside(const Runs *runs, McaComparison *comparison) {
  McaOutcome outcome = comparison->outcome;
  bool has_run = comparison->run_before > 0 || comparison->run_after > 0;
  if (outcome == MCA_OUTCOME_NEW || outcome >= MCA_OUTCOME_IGNORED ||
      outcome == MCA_OUTCOME_LOST_FIGURE || !comparison->later->snapshot)
    return;
  bool had_doubt = outcome != comparison->budget_outcome && outcome != MCA_OUTCOME_IMPROVEMENT;
  mca_acquit(runs->judge, comparison);
  if (!has_run && had_doubt && comparison->later->region->header)
    mca_conclude(runs->judge, comparison, MCA_OUTCOME_UNCHECKED, 0,
                 "unchecked: the loop has changed, and neither run reaches it");
}

static void tell_function(const Runs *runs, const Host *host) {
  McaArena *arena = runs->judge->arena;
  bool is_slower = host->trend > 0;
  mca_conclude(runs->judge, host->most_moved,
               is_slower ? MCA_OUTCOME_REGRESSION : MCA_OUTCOME_IMPROVEMENT,
               (host->cycles[1] - host->cycles[0]) / runs->marked,
               mca_format(arena, "%s on %s: the function takes %s [%s]",
                          is_slower ? "throughput regression" : "improvement", runs->core,
                          cycles_text(host->cycles[0], host->cycles[1], arena), host->name));
}

static void doubt_function(const Runs *runs, const Host *host) {
  McaArena *arena = runs->judge->arena;
  mca_conclude(runs->judge, host->most_moved, MCA_OUTCOME_UNCERTAIN,
               (host->cycles[1] - host->cycles[0]) / runs->marked,
               mca_format(arena,
                          "uncertain on %s: the function takes %s, with no more instructions; "
                          "that is its data, or chance in the profile's excerpts [%s]",
                          runs->core, cycles_text(host->cycles[0], host->cycles[1], arena),
                          host->name));
}

static void tell_loop(const Runs *runs, McaComparison *comparison, bool is_culprit) {
  McaArena *arena = runs->judge->arena;
  if (!trend_of(comparison->run_before, comparison->run_after, runs->judge->options->threshold,
                NOTABLE_SHARE * runs->marked))
    return;
  mca_add_note(&comparison->loop.findings, arena, "moved", comparison->loop.region->location,
               "this loop takes %s",
               cycles_text(comparison->run_before, comparison->run_after, arena))
      ->explains_warning = is_culprit;
}

static void tell_total(const Runs *runs, const McaBaseline *before, const McaBaseline *after,
                       McaVerdict *verdict) {
  const McaGateOptions *options = runs->judge->options;
  double excused = 0;
  for (size_t i = 0; i < runs->hosts.count; i++) {
    const Host *host = &runs->hosts.items[i];
    if (host->is_ignored || (host->threshold > options->threshold && host->trend <= 0))
      excused += fmax(host->cycles[1] - host->cycles[0], 0);
  }
  bool is_slower = mca_exceeds(after->run.cycles - excused, before->run.cycles, options->threshold);
  McaFinding *finding = mca_add_note(
      &verdict->findings, runs->judge->arena, is_slower ? "regression" : "moved", (McaLocation){0},
      "%s on %s: the whole program takes %s", is_slower ? "throughput regression" : "in total",
      runs->core, cycles_text(before->run.cycles, after->run.cycles, runs->judge->arena));
  finding->severity = is_slower ? options->severity : MCA_NOTE;
  verdict->failed |= verdict->is_run_slower = is_slower;
  verdict->run_before = before->run.cycles;
  verdict->run_after = after->run.cycles;
}

// Work that leaves one marked function for another is no loss.
static bool has_only_moved(const Runs *runs, const Host *host) {
  double growth = host->cycles[1] - host->cycles[0];
  return runs->marked_now - runs->marked < growth / 2 && runs->growth < growth / 2;
}

// The excerpts are a sample, and the counts are exact. So where the sample is thin, only more
// instructions show that a function is slower. The same code can also be slower by its data, as
// when a table outgrows a cache, but a small change in it may be chance.
static bool may_be_sampling_noise(const Runs *runs, const Host *host) {
  return host->code[0] && host->code[1] &&
         trend_of(host->instructions[0], host->instructions[1], host->threshold / 2, 0) !=
             host->trend &&
         (host->is_thin || (!trend_of(host->cycles[0], host->cycles[1], BEYOND_CHANCE, 0) &&
                            mca_same_snapshot(host->code[0], host->code[1], runs->judge->arena)));
}

void mca_judge_run(const McaJudge *judge, const McaBaseline *before, const McaBaseline *after,
                   McaVerdict *verdict) {
  Runs runs = {judge, after->run.core, mca_numbering_new(judge->arena),
               mca_numbering_new(judge->arena), .growth = after->run.cycles - before->run.cycles};
  add_side(&runs, &before->entries, 0);
  add_side(&runs, &after->entries, 1);
  McaComparison *first = verdict->comparisons.items, *end = MCA_END(&verdict->comparisons);
  for (McaComparison *comparison = first; comparison < end; comparison++) {
    comparison->run_before = comparison->earlier ? comparison->earlier->run_cycles : 0;
    comparison->run_after = comparison->later ? comparison->later->run_cycles : 0;
    if (!comparison->later)
      continue;
    Host *host = host_of(&runs, comparison->later);
    host->threshold = fmax(host->threshold, comparison->threshold);
    host->is_ignored |= comparison->outcome == MCA_OUTCOME_IGNORED;
    double sign = host->cycles[1] > host->cycles[0] ? 1 : -1;
    if (!host->most_moved || sign * movement_of(comparison) > sign * movement_of(host->most_moved))
      host->most_moved = comparison;
  }
  // An ignored loop is in its function's cycles, so those say nothing of its other loops.
  for (McaComparison *comparison = first; comparison < end; comparison++)
    if (comparison->later && !host_of(&runs, comparison->later)->is_ignored)
      set_aside(&runs, comparison);
  for (size_t i = 0; i < runs.hosts.count; i++) {
    Host *host = &runs.hosts.items[i];
    if (!host->most_moved || host->is_ignored)
      continue;
    host->trend =
        trend_of(host->cycles[0], host->cycles[1], host->threshold, NOTABLE_SHARE * runs.marked);
    if (host->trend > 0 ? has_only_moved(&runs, host) : !host->is_on[0] || host->cycles[1] == 0)
      host->trend = 0;
    if (host->trend && may_be_sampling_noise(&runs, host)) {
      if (host->trend > 0)
        doubt_function(&runs, host);
      host->trend = 0;
    }
    if (host->trend)
      tell_function(&runs, host);
  }
  for (McaComparison *comparison = first; comparison < end; comparison++)
    tell_loop(&runs, comparison, comparison->fails);
  tell_total(&runs, before, after, verdict);
}
