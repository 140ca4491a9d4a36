#include "gate/judge.h"

#include <math.h>
#include <string.h>

#include "gate/baseline.h"
#include "gate/budget.h"
#include "gate/change.h"
#include "gate/explain.h"
#include "gate/format_1.h"
#include "report/wording.h"

typedef struct Case {
  const McaJudge *judge;
  const McaEntry *earlier;
  const char *on_core; // " on SKX"
  McaComparison *comparison;
  McaArena *arena;
} Case;

static bool is_failure(const McaJudge *judge, McaOutcome outcome) {
  bool is_open = outcome == MCA_OUTCOME_UNCERTAIN || outcome == MCA_OUTCOME_UNCHECKED;
  return outcome <= MCA_OUTCOME_LOST_FIGURE || (is_open && judge->options->is_strict);
}

void mca_conclude(const McaJudge *judge, McaComparison *comparison, McaOutcome outcome,
                  double worth, const char *text) {
  bool fails = is_failure(judge, outcome);
  comparison->fails |= fails;
  if (outcome < comparison->outcome)
    comparison->outcome = outcome;
  *MCA_PUSH(judge->arena, &comparison->loop.findings) = (McaFinding){
      .severity = fails ? judge->options->severity : MCA_NOTE,
      .rule = mca_outcome_words[outcome].rule,
      .location = comparison->loop.region->location,
      .text = text,
      .worth = isfinite(worth) ? fabs(worth) : 0,
  };
}

void mca_acquit(const McaJudge *judge, McaComparison *comparison) {
  comparison->outcome = comparison->budget_outcome;
  comparison->fails = is_failure(judge, comparison->outcome);
  comparison->loop.findings = comparison->own_findings;
}

// Each conclusion ends with the loop that it was held against, in the words that --accept takes.
static void conclude(const Case *at, McaOutcome outcome, double worth, const char *text) {
  const char *name =
      at->earlier ? mca_entry_label(at->earlier, at->arena) : at->comparison->loop.region->name;
  mca_conclude(at->judge, at->comparison, outcome, worth,
               name && *name ? mca_format(at->arena, "%s [%s]", text, name) : text);
}

__attribute__((format(printf, 2, 3))) static void explain(const Case *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const McaRegion *region = at->comparison->loop.region;
  mca_add_note(&at->comparison->loop.findings, at->arena, "change", region->location, "%s",
               mca_vformat(at->arena, format, arguments))
      ->explains_warning = at->comparison->fails;
  va_end(arguments);
}

static const char *change_text(const Case *at, const McaScore *before, const McaScore *after,
                               const char *heading) {
  double percent = mca_change_of(at->comparison);
  return mca_format(at->arena, "%s%s: %s%s cycles/%s, was %s%s (%+.*f%%)", heading, at->on_core,
                    after->lower_bound ? "at least " : "",
                    mca_figure_text(at->comparison->after, at->arena), mca_score_unit(after),
                    before->lower_bound ? "at least " : "",
                    mca_figure_text(at->comparison->before, at->arena),
                    percent != 0 && fabs(percent) < 1, isfinite(percent) ? percent : 0);
}

static const struct {
  McaOutcome outcome;
  const char *heading, *reason;
} verdicts[] = {
    [MCA_CHANGE_FASTER] = {MCA_OUTCOME_IMPROVEMENT, "improvement", NULL},
    [MCA_CHANGE_SLOWER] = {MCA_OUTCOME_REGRESSION, "throughput regression", NULL},
    [MCA_CHANGE_SLOWER_WAY] = {MCA_OUTCOME_REGRESSION, "throughput regression on one path", NULL},
    [MCA_CHANGE_NEW_BRANCH] = {MCA_OUTCOME_REGRESSION, "throughput regression",
                               "a select has become a branch on loaded data"},
    [MCA_CHANGE_LOST_LIBRARY] = {MCA_OUTCOME_REGRESSION, "throughput regression",
                                 "an inner loop has taken the place of memcpy or memset"},
    [MCA_CHANGE_NEW_HIDDEN] = {MCA_OUTCOME_REGRESSION, "likely throughput regression", NULL},
    [MCA_CHANGE_BY_WAY] = {MCA_OUTCOME_UNCERTAIN, "uncertain",
                           "it depends on which way the branches go; a profile can tell"},
    [MCA_CHANGE_BY_COUNT] = {MCA_OUTCOME_UNCERTAIN, "uncertain",
                             "it depends on how long the inner loops run; trips() or a profile "
                             "can tell"},
    [MCA_CHANGE_BY_UNIT] = {MCA_OUTCOME_UNCERTAIN, "uncertain",
                            "an element has another size, and by the byte the verdict differs; "
                            "elements() can tell"},
    [MCA_CHANGE_BY_USE] = {MCA_OUTCOME_UNCERTAIN, "uncertain",
                           "it depends on how much the loop runs; a mark or a profile can tell"},
    [MCA_CHANGE_LOST_HIDDEN] = {MCA_OUTCOME_UNCHECKED, "unchecked",
                                "the baseline's figure leaves out a call or a lock that has gone"},
    [MCA_CHANGE_UNTIMED] = {MCA_OUTCOME_UNCHECKED, "unchecked", "a new instruction has no timing"},
};

static void tell_change(const Case *at, const McaScore *before, const McaScore *after,
                        McaChange change) {
  McaOutcome outcome = verdicts[change.kind].outcome;
  conclude(at, outcome, mca_change_of(at->comparison) / 100,
           change_text(at, before, after, verdicts[change.kind].heading));
  if (change.scale != 1)
    explain(at, "compared by bytes: an %s steps over %g, and was %g", mca_score_unit(after),
            mca_bytes_per_unit(after), mca_bytes_per_unit(before));
  if (verdicts[change.kind].reason)
    explain(at, "%s", verdicts[change.kind].reason);
  if (change.kind == MCA_CHANGE_SLOWER_WAY)
    explain(
        at, "the instructions of its dearest path take %s cycles/%s, and took %s",
        mca_figure_text(mca_per_element(after, after->work.dearest), at->arena),
        mca_score_unit(after),
        mca_figure_text(mca_per_element(before, before->work.dearest) * change.scale, at->arena));
  else if (outcome == MCA_OUTCOME_REGRESSION)
    mca_explain_change(before, after, change.scale, at->arena, &at->comparison->loop.findings);
}

// Whether another loop on this core has already had such an outcome for the same new loops.
static bool is_company_told(const Case *at, McaCompany company, McaOutcome outcome) {
  const McaVerdict *verdict = at->judge->verdict;
  for (const McaComparison *other = verdict->comparisons.items;
       other < MCA_END(&verdict->comparisons); other++)
    if (other->new_company == company.first && other->loop.core == at->comparison->loop.core &&
        other->outcome <= outcome)
      return true;
  return false;
}

// Whether a loop that is slower with its company is so on any data. A new loop may be a rare
// clean-up, unless it goes over the same array or has a mark. Of the loops that `all` sweeps up,
// only a plain second pass after a plain loop of unknown length is sure to matter.
static bool is_surely_slower(const McaScore *before, const McaScore *after, McaCompany gone,
                             McaCompany added) {
  if (!after->entry->is_swept)
    return added.is_second_pass || (after->entry->has_mark && added.first->has_mark);
  return added.is_second_pass && added.is_kernel && mca_is_kernel(after) && !gone.count &&
         isnan(after->estimate.elements_per_run) && !before->work.choices;
}

// Returns false if the loops that have come or gone beside it do not bear on the verdict.
static bool tell_together(const Case *at, const McaScore *before, const McaScore *after,
                          McaChange change) {
  McaCompany gone = mca_find_company(at->judge->scorer, before, at->judge->removed);
  McaCompany added = mca_find_company(at->judge->scorer, after, at->judge->added);
  McaComparison *comparison = at->comparison;
  double was = (before->cycles + gone.cycles) * change.scale, now = after->cycles + added.cycles;
  bool is_slower = mca_exceeds(now, was, comparison->threshold);
  bool is_fused = gone.count && mca_is_slower(change.kind) && !is_slower;
  bool is_split = added.count && change.kind == MCA_CHANGE_FASTER;
  bool has_new_pass = added.is_second_pass && is_slower && change.kind <= MCA_CHANGE_FASTER;
  if (!is_fused && !is_split && !has_new_pass)
    return false;
  McaChangeKind kind = mca_exceeds(was, now, comparison->threshold)   ? MCA_CHANGE_FASTER
                       : !is_slower                                   ? MCA_CHANGE_NONE
                       : is_surely_slower(before, after, gone, added) ? MCA_CHANGE_SLOWER
                                                                      : MCA_CHANGE_BY_USE;
  // A new pass runs in turn with every loop over its array, and is still one change.
  if (change.kind == MCA_CHANGE_NONE && is_company_told(at, added, verdicts[kind].outcome))
    return false;
  comparison->has_company = true;
  comparison->new_company = added.first;
  comparison->before = was;
  comparison->after = now;
  if (kind == MCA_CHANGE_NONE)
    return true;
  conclude(at, verdicts[kind].outcome, now / was - 1,
           change_text(at, before, after, verdicts[kind].heading));
  if (added.count)
    explain(at, "this takes in the new loop at line %u%s", added.first->region->location.line,
            added.count > 1 ? mca_format(at->arena, " and %zu more", added.count - 1) : "");
  if (gone.count)
    explain(at, "the earlier figure takes in the baseline's %s%s",
            mca_entry_title(gone.first, at->arena),
            gone.count > 1 ? mca_format(at->arena, " and %zu more", gone.count - 1) : "");
  return true;
}

static const char *state_text(const Case *at, const McaScore *score) {
  return score->missing ? mca_format(at->arena, "no figure, since the loop %s", score->missing)
                        : mca_score_text(score, at->arena);
}

static bool has_loop_of(McaEntryPointers entries, const McaEntry *entry) {
  for (size_t i = 0; i < entries.count; i++)
    if (strcmp(entries.items[i]->host, entry->host) == 0 &&
        strcmp(entries.items[i]->function, entry->function) == 0)
      return true;
  return false;
}

// Where a function has been written anew, which of its loops is which is a guess.
static bool is_sure_match(const Case *at, const McaEntry *after) {
  return strcmp(at->earlier->function, after->function) == 0 &&
         !(has_loop_of(at->judge->removed, at->earlier) && has_loop_of(at->judge->added, after));
}

static void compare_scores(const Case *at, const McaScore *before, const McaScore *after) {
  McaArena *arena = at->arena;
  McaComparison *comparison = at->comparison;
  comparison->after = after->cycles;
  if (before->missing) {
    conclude(at, MCA_OUTCOME_UNCHECKED, 0,
             mca_format(arena, "unchecked%s: %s; in the baseline the loop %s", at->on_core,
                        state_text(at, after), before->missing));
    return;
  }
  comparison->before = before->cycles;
  McaChange change =
      after->missing ? (McaChange){MCA_CHANGE_NO_UNIT, 1}
                     : mca_weigh_change(at->judge->scorer, before, after, comparison->threshold);
  if (change.kind == MCA_CHANGE_NO_UNIT) {
    comparison->after = NAN;
    comparison->per_iteration = !before->estimate.counts_elements;
    // Loops without marks of their own are inlined, folded and removed all the time.
    bool is_lost =
        after->entry->has_mark &&
        (after->missing || (before->elements && !after->elements && !after->region->fate));
    conclude(at, is_lost ? MCA_OUTCOME_LOST_FIGURE : MCA_OUTCOME_UNCHECKED, 0,
             mca_format(arena, "%s%s: was %s, and has no figure now: the loop %s",
                        is_lost ? "possible regression" : "unchecked", at->on_core,
                        mca_score_text(before, arena),
                        after->missing ? after->missing
                                       : "does an unknown share of that work in an iteration"));
    return;
  }
  comparison->before *= change.scale;
  if (tell_together(at, before, after, change) || change.kind == MCA_CHANGE_NONE)
    return;
  if (after->entry->is_swept && mca_is_slower(change.kind) &&
      !mca_is_glaring(before, after, change, is_sure_match(at, after->entry)))
    change.kind = MCA_CHANGE_BY_USE;
  tell_change(at, before, after, change);
}

static void compare_paths(const Case *at, const McaScore *whole, bool *is_outdated) {
  McaPathPair paths = mca_pair_paths(at->judge->scorer, at->earlier, whole);
  *is_outdated |= paths.is_outdated;
  if (paths.is_same)
    at->comparison->before = at->comparison->after;
  else
    compare_scores(at, &paths.before, &paths.after);
  if (paths.has_others && at->comparison->outcome == MCA_OUTCOME_UNCHANGED)
    conclude(
        at, MCA_OUTCOME_UNCHECKED, 0,
        mca_format(at->arena,
                   "unchecked%s: the baseline has only one of the loop's paths; record it again",
                   at->on_core));
}

static bool is_unchanged(const McaEntry *before, const McaEntry *after, McaArena *arena) {
  if (!before->snapshot || !after->snapshot)
    return !before->snapshot && !after->snapshot && mca_same_path(before, after);
  return before->instance == after->instance &&
         before->snapshot->instance_count == after->snapshot->instance_count &&
         mca_same_snapshot(before->snapshot, after->snapshot, arena);
}

// An object lacks the callees in other files, which a linked program has. The figures show whether
// such a callee bears on this loop. The compiler leaves it to the check after the link.
static void doubt_callees(const Case *at, const McaScore *after) {
  McaScorer *scorer = at->judge->scorer;
  if (at->judge->options->unit ||
      mca_same_callees(at->earlier->snapshot, after->entry->snapshot, scorer->scores))
    return;
  McaScore before = mca_score(scorer, at->earlier, after->core, MCA_WEIGHTS_KEPT);
  if (before.cycles != after->cycles ||
      before.estimate.omissions.count != after->estimate.omissions.count)
    conclude(at, MCA_OUTCOME_UNCHECKED, 0,
             mca_format(at->arena,
                        "unchecked%s: the loop is the same, but only one side has the code that "
                        "it calls; record and check the linked program",
                        at->on_core));
}

static void judge_against_baseline(const Case *at, const McaScore *after, bool *is_outdated) {
  const McaEntry *earlier = at->earlier;
  McaScorer *scorer = at->judge->scorer;
  if (!earlier) {
    conclude(at, MCA_OUTCOME_NEW, 0,
             mca_format(at->arena, "new loop, not in the baseline: %s%s", state_text(at, after),
                        after->missing ? "" : at->on_core));
  } else if (after->missing && !mca_entry_has_code(earlier)) {
    conclude(at, MCA_OUTCOME_UNCHECKED, 0,
             mca_format(at->arena, "unchecked: the loop %s", after->missing));
    at->comparison->loop.findings.items->verbose_only = !at->comparison->fails;
  } else if (!after->missing && is_unchanged(earlier, after->entry, scorer->scores)) {
    at->comparison->before = after->cycles;
    doubt_callees(at, after);
  } else if (at->judge->options->baseline->has_only_paths) {
    compare_paths(at, after, is_outdated);
  } else {
    McaScore before = mca_score(scorer, earlier, after->core, MCA_WEIGHTS_KEPT);
    *is_outdated |= mca_entry_has_code(earlier) && before.missing && !after->missing;
    compare_scores(at, &before, after);
  }
}

static void judge_against_budget(const Case *at, const McaScore *after) {
  McaComparison *comparison = at->comparison;
  McaBudgetVerdict budget =
      mca_weigh_budget(at->judge->scorer, at->judge->run, after, at->on_core, at->arena);
  bool is_explained = comparison->outcome == MCA_OUTCOME_REGRESSION;
  comparison->budget_outcome = budget.outcome;
  if (budget.outcome != MCA_OUTCOME_UNCHANGED)
    conclude(at, budget.outcome, budget.excess, budget.text);
  if (budget.outcome == MCA_OUTCOME_OVER_BUDGET && !is_explained)
    mca_explain_change(NULL, after, 1, at->arena, &comparison->loop.findings);
}

// Adds a note if the loop's present address costs more than its threshold.
static void judge_placement(const Case *at, const McaScore *after) {
  const McaLoopReport *loop = &at->comparison->loop;
  McaScorer *scorer = at->judge->scorer;
  McaListing listing;
  McaAnalysis placed;
  McaError error;
  if (!after->has_path || !loop->region->code.path_count ||
      !mca_decode_code(&loop->region->code, loop->core, scorer->decoders, scorer->scores, &listing,
                       &error) ||
      !mca_analyze(&listing, loop->core, (McaAnalysisOptions){.anywhere = true}, scorer->scores,
                   &placed, &error) ||
      !mca_exceeds(placed.cycles, placed.cycles_anywhere, fmax(at->comparison->threshold, 1)))
    return;
  mca_add_note(&at->comparison->loop.findings, at->arena, "placement", loop->region->location,
               "bad placement on %s: %s cycles/%s at this address, %s at the best, which is what "
               "counts here",
               loop->core->name, mca_figure_text(mca_per_element(after, placed.cycles), at->arena),
               mca_score_unit(after),
               mca_figure_text(mca_per_element(after, placed.cycles_anywhere), at->arena));
}

static McaComparison comparison_of(const McaEntry *before, const McaEntry *after,
                                   const McaRegion *region) {
  return (McaComparison){
      .outcome = MCA_OUTCOME_UNCHANGED,
      .earlier = before,
      .later = after,
      .loop = {.region = region, .cycles_per_iteration = NAN, .cycles_per_element = NAN},
      .before = NAN,
      .after = NAN,
      .threshold = NAN,
      .run_before = NAN,
      .run_after = NAN,
      .budget_outcome = MCA_OUTCOME_UNCHANGED,
  };
}

static void set_figures(McaComparison *comparison, const McaScore *score) {
  McaLoopReport *loop = &comparison->loop;
  comparison->per_iteration = !score->estimate.counts_elements;
  comparison->after = score->cycles;
  loop->has_figure = !score->missing;
  loop->lower_bound = score->lower_bound;
  loop->elements = score->elements;
  loop->cycles_per_iteration = score->cycles / mca_per_element(score, 1);
  loop->cycles_per_element = comparison->per_iteration ? NAN : score->cycles;
  loop->bottleneck = score->analysis.bottleneck;
  loop->flops = score->analysis.flops;
}

McaComparison mca_judge(const McaJudge *judge, const McaEntry *before, const McaEntry *after,
                        const McaCore *core, bool *is_outdated) {
  const McaGateOptions *options = judge->options;
  const McaRegion *region = after->region;
  McaComparison comparison = comparison_of(before, after, region);
  comparison.loop.core = core;
  comparison.threshold = region->threshold > 0 ? region->threshold : options->threshold;
  // Most of a large program is as it was, and scoring it is most of a check's time.
  if (options->omits_figures && before && after->snapshot && !(after->budget > 0) &&
      !after->has_mark && is_unchanged(before, after, judge->scorer->scores) &&
      (options->unit || mca_same_callees(before->snapshot, after->snapshot, judge->scorer->scores)))
    return comparison;
  McaScore score = mca_score(judge->scorer, after, core, MCA_WEIGHTS_KEPT);
  set_figures(&comparison, &score);
  Case at = {judge, before, core ? mca_format(judge->arena, " on %s", core->name) : "", &comparison,
             judge->arena};
  if (options->baseline)
    judge_against_baseline(&at, &score, is_outdated);
  size_t first_own = comparison.loop.findings.count;
  if (region->budget > 0)
    judge_against_budget(&at, &score);
  if (!options->baseline && !(region->budget > 0)) {
    conclude(&at, MCA_OUTCOME_UNCHECKED, 0, "unchecked: there is no baseline, and no budget");
    comparison.loop.findings.items->verbose_only = !comparison.fails;
  }
  // The compiler's own notes tell of placement, as far as it is known there.
  if (!options->unit && after->has_mark)
    judge_placement(&at, &score);
  for (size_t i = first_own; i < comparison.loop.findings.count; i++)
    *MCA_PUSH(judge->arena, &comparison.own_findings) = comparison.loop.findings.items[i];
  return comparison;
}

void mca_judge_lost_way(const McaJudge *judge, const McaEntry *gone, McaLostWay lost,
                        McaComparison *comparison) {
  McaArena *arena = judge->arena;
  Case at = {judge, gone, "", comparison, arena};
  mca_acquit(judge, comparison);
  conclude(&at, MCA_OUTCOME_REGRESSION, lost.after / lost.before - 1,
           mca_format(arena, "throughput regression on %s: %s cycles/%s, was %s (%+.0f%%)",
                      comparison->loop.core->name, mca_figure_text(lost.after, arena),
                      lost.is_per_element ? "element" : "byte", mca_figure_text(lost.before, arena),
                      100 * (lost.after / lost.before - 1)));
  explain(&at, "the baseline's %s was a fast path, and its work now falls to this loop",
          mca_entry_title(gone, arena));
  comparison->before = comparison->after * lost.before / lost.after;
}

McaComparison mca_judge_removed(const McaJudge *judge, const McaEntry *entry, bool is_missed) {
  McaArena *arena = judge->arena;
  McaRegion *region = MCA_NEW(arena, McaRegion, 1);
  *region = (McaRegion){.symbol = entry->host,
                        .function = entry->function,
                        .source_function = entry->function,
                        .location = {.file = *entry->file ? entry->file : NULL},
                        .name = entry->name,
                        .ordinal = entry->order,
                        .marked = true,
                        .role = MCA_ROLE_GONE};
  McaComparison comparison = comparison_of(entry, NULL, region);
  comparison.fails = is_missed;
  bool inlined = strcmp(entry->host, entry->function) != 0;
  mca_conclude(judge, &comparison, MCA_OUTCOME_REMOVED, 0,
               mca_format(arena, "loop gone: the baseline's %s%s is not in this build%s",
                          mca_entry_title(entry, arena),
                          inlined ? mca_format(arena, ", compiled into '%s',", entry->host) : "",
                          !is_missed    ? ""
                          : entry->name ? ", and it had a name"
                                        : ", and it had a budget"));
  if (is_missed)
    comparison.loop.findings.items->severity = judge->options->severity;
  return comparison;
}
