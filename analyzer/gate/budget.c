#include "gate/budget.h"

#include <assert.h>
#include <math.h>

#include "gate/change.h"
#include "report/wording.h"

// NAN unless the run has enough of the loop.
static double cycles_in_run(McaScorer *scorer, const McaPricedRun *run, const McaScore *score) {
  const McaRegion *region = score->entry->region;
  if (!run || !region->binary)
    return NAN;
  McaEstimateOptions options = {.runs = {&run, 1, 1}};
  McaEstimate estimate = mca_estimate_loop(
      mca_estimator(region, 1, options, scorer->decoders, scorer->scores), region, score->core);
  return estimate.run.is_replayed ? mca_total(&estimate.cost) : NAN;
}

McaBudgetVerdict mca_weigh_budget(McaScorer *scorer, const McaPricedRun *run, const McaScore *score,
                                  const char *on_core, McaArena *arena) {
  const McaRegion *region = score->entry->region;
  double budget = region->budget;
  assert(budget > 0);
  // The first format of records has no code for an outer loop, whose inner loops have its budget.
  if (score->missing && region->role == MCA_ROLE_OUTER && !region->header)
    return (McaBudgetVerdict){.outcome = MCA_OUTCOME_UNCHANGED};
  // A manual region has no elements: its budget is for one pass.
  bool has_unit =
      score->estimate.counts_elements || (region->role == MCA_ROLE_REGION && !region->fate);
  if (score->missing || !has_unit)
    return (McaBudgetVerdict){
        MCA_OUTCOME_LOST_FIGURE,
        .text = mca_format(
            arena, "the budget of %g cannot be checked%s: the loop %s", budget, on_core,
            score->missing ? score->missing : "does an unknown number of elements an iteration")};
  double in_run = cycles_in_run(scorer, run, score);
  bool has_run = !isnan(in_run);
  double cycles = has_run ? in_run : score->estimate.cost.least, excess = cycles / budget - 1;
  if (mca_exceeds(cycles, budget, 0)) {
    bool is_least = !has_run && (score->lower_bound || mca_exceeds(score->cycles, cycles, 1));
    return (McaBudgetVerdict){
        MCA_OUTCOME_OVER_BUDGET,
        mca_format(arena, "over budget%s: %s%s cycles/%s%s, the budget is %g (%+.0f%%)", on_core,
                   is_least ? "at least " : "", mca_figure_text(cycles, arena),
                   mca_score_unit(score), has_run ? " in the run" : "", budget, 100 * excess),
        excess};
  }
  if (!has_run && score->lower_bound)
    return (McaBudgetVerdict){
        MCA_OUTCOME_UNCHECKED,
        .text = mca_format(arena, "the budget of %g may not hold%s: %s is a lower bound", budget,
                           on_core, mca_figure_text(score->cycles, arena))};
  if (!has_run && mca_exceeds(score->cycles, budget, 0))
    return (McaBudgetVerdict){
        MCA_OUTCOME_UNCERTAIN,
        .text = mca_format(arena, "the budget of %g holds%s only on some data: %s, and %s at best",
                           budget, on_core, mca_score_text(score, arena),
                           mca_figure_text(cycles, arena))};
  return (McaBudgetVerdict){.outcome = MCA_OUTCOME_UNCHANGED};
}
