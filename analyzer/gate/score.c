#include "gate/score.h"

#include <math.h>
#include <string.h>

#include "report/wording.h"

McaScorer mca_scorer(McaArena *arena) {
  McaDecoders *decoders = MCA_NEW(arena, McaDecoders, 1);
  decoders->arena = arena;
  return (McaScorer){.arena = arena, .decoders = decoders, .scores = mca_arena_child(arena)};
}

void mca_scorer_tidy(McaScorer *scorer) {
  // Both sides of a function under both weights, and a few that its loops have moved to.
  enum { MOST_KEPT = 12 };
  if (scorer->restored.count && scorer->restored.count < MOST_KEPT)
    return;
  mca_arena_reset(scorer->scores);
  memset(&scorer->restored, 0, sizeof scorer->restored);
}

static const McaCore *resolve(McaScorer *scorer, const char *name, McaError *error) {
  for (size_t i = 0; i < scorer->known.count; i++) {
    if (strcmp(scorer->known.items[i].name, name) == 0)
      return scorer->known.items[i].core;
  }
  const char *remark;
  const McaCore *core = mca_core_resolve(name, scorer->arena, &remark, error);
  if (core)
    *MCA_PUSH(scorer->arena, &scorer->known) = (McaKnownCore){name, core};
  return core;
}

static const McaCore *default_core(McaScorer *scorer, const McaEntry *entries[2]) {
  McaArena *scratch = mca_arena_child(scorer->arena);
  MCA_LIST(McaInstruction) all = {0};
  const McaCode *code = NULL;
  for (size_t i = 0; i < 2; i++) {
    if (!entries[i] || !mca_entry_has_code(entries[i]))
      continue;
    code = &entries[i]->code;
    McaInstructionList nest = mca_nest_instructions(entries[i], scorer->decoders, scratch);
    for (size_t j = 0; j < nest.count; j++)
      *MCA_PUSH(scratch, &all) = nest.items[j];
  }
  const McaCore *core = code ? mca_core_default(code->isa, all.items, all.count) : NULL;
  mca_arena_free(scratch);
  return core;
}

bool mca_cores_of(McaScorer *scorer, const McaEntry *entry, const McaEntry *other,
                  McaCoreList *cores, McaError *error) {
  *cores = (McaCoreList){0};
  const McaEntry *naming = entry->core_count || !other ? entry : other;
  for (size_t i = 0; i < naming->core_count; i++) {
    const McaCore *core = resolve(scorer, naming->cores[i], error);
    if (!core)
      return false;
    if (mca_entry_has_code(naming) && core->isa != naming->code.isa)
      return mca_fail(error, "%s cannot run the %s code of '%s'", core->name,
                      mca_isa(naming->code.isa)->name, naming->function);
    size_t seen = 0;
    while (seen < cores->count && cores->items[seen] != core)
      seen++;
    if (seen == cores->count)
      *MCA_PUSH(scorer->arena, cores) = core;
  }
  const McaCore *usual =
      cores->count ? NULL : default_core(scorer, (const McaEntry *[]){entry, other});
  if (usual)
    *MCA_PUSH(scorer->arena, cores) = usual;
  return true;
}

const McaCore *mca_core_of_run(McaScorer *scorer, const McaEntryList *entries, McaError *error) {
  const McaCore *latest = mca_core_default(MCA_ISA_X86, NULL, 0);
  for (size_t i = 0; i < entries->count; i++) {
    McaCoreList cores;
    if (!mca_cores_of(scorer, &entries->items[i], NULL, &cores, error))
      return NULL;
    if (entries->items[i].core_count)
      return cores.items[0];
    latest = cores.count && cores.items[0]->year > latest->year ? cores.items[0] : latest;
  }
  return latest;
}

static const char *why_no_code(const McaRegion *region) {
  if (region && region->fate)
    return region->fate;
  if (region && region->role == MCA_ROLE_OUTER)
    return "holds another loop";
  if (region && (region->role == MCA_ROLE_EPILOGUE || region->role == MCA_ROLE_FALLBACK))
    return "has no main copy left";
  return "left no code";
}

static McaEstimator *estimator_of(McaScorer *scorer, const McaRegion *regions, size_t count) {
  McaEstimateOptions options = {.anywhere = true};
  for (size_t i = 0; i < count; i++)
    options.wants_call |= regions[i].facts && regions[i].facts->role == MCA_ROLE_REGION;
  return mca_estimator(regions, count, options, scorer->decoders, scorer->scores);
}

static McaScoredCode restored(McaScorer *scorer, McaSnapshot *snapshot, McaWeights weights) {
  for (size_t i = 0; i < scorer->restored.count; i++)
    if (scorer->restored.items[i].snapshot == snapshot &&
        scorer->restored.items[i].weights == weights)
      return scorer->restored.items[i];
  McaScoredCode code = {.snapshot = snapshot, .weights = weights};
  McaError error;
  if (!mca_restore_snapshot(snapshot, weights, scorer->decoders, scorer->scores, &code.regions,
                            &error))
    code.failure = mca_strdup(scorer->scores, error.message);
  else
    code.estimator = estimator_of(scorer, code.regions.items, code.regions.count);
  return *MCA_PUSH(scorer->scores, &scorer->restored) = code;
}

static void estimate(McaScorer *scorer, McaScore *score) {
  const McaRegion *region = score->region;
  McaError error;
  score->elements = mca_region_elements(score->estimator, region, score->core);
  if (region->code.path_count && !mca_analyze_region(score->estimator, region, score->core,
                                                     scorer->scores, &score->analysis, &error)) {
    score->missing = mca_format(scorer->scores, "cannot be analyzed: %s", error.message);
    return;
  }
  score->has_path = region->code.path_count && score->analysis.has_figure;
  const McaEstimate *whole = &score->estimate;
  score->estimate = mca_estimate_loop(score->estimator, region, score->core);
  if (whole->failure)
    score->missing = mca_format(scorer->scores, "cannot be analyzed: %s", whole->failure);
  for (size_t i = 0; !score->missing && i < whole->omissions.count; i++)
    if (whole->omissions.items[i].kind == MCA_OMITS_UNSUPPORTED)
      score->missing = mca_format(scorer->scores, "uses '%s', which this core lacks",
                                  whole->omissions.items[i].mnemonic);
  if (score->missing)
    return;
  score->cycles = mca_total(&whole->cost);
  score->lower_bound = whole->omissions.count;
  score->work = mca_loop_work(score->estimator, region, score->core, scorer->scores);
}

McaScore mca_score_path(McaScorer *scorer, const McaEntry *entry, const McaCore *core) {
  McaScore score = {.entry = entry, .core = core, .cycles = NAN};
  if (!entry->code.path_count || !core) {
    score.missing = why_no_code(entry->region);
    return score;
  }
  McaRegion region = {.marked = true,
                      .role = MCA_ROLE_REGION,
                      .elements = entry->elements,
                      .elements_scale = entry->elements_scale,
                      .code = entry->code};
  // The path has been moved as a whole.
  if (entry->region) {
    McaSourceLine *lines =
        mca_copy(scorer->scores, entry->region->lines, entry->region->line_count * sizeof *lines);
    for (size_t i = 0; i < entry->region->line_count; i++)
      lines[i].address += entry->code.path->address - entry->region->code.path->address;
    region.lines = lines;
    region.line_count = entry->region->line_count;
  }
  score.region = mca_copy(scorer->scores, &region, sizeof region);
  score.estimator = estimator_of(scorer, score.region, 1);
  estimate(scorer, &score);
  return score;
}

McaScore mca_score(McaScorer *scorer, const McaEntry *entry, const McaCore *core,
                   McaWeights weights) {
  if (!entry->snapshot || !core)
    return mca_score_path(scorer, entry, core);
  McaScore score = {.entry = entry, .core = core, .cycles = NAN};
  McaScoredCode code = restored(scorer, entry->snapshot, weights);
  score.estimator = code.estimator;
  for (size_t i = 0; code.estimator && !score.region && i < code.regions.count; i++)
    if (code.regions.items[i].instance == entry->instance)
      score.region = mca_leading_region(code.estimator, &code.regions.items[i]);
  if (code.failure)
    score.missing = mca_format(scorer->scores, "cannot be analyzed: %s", code.failure);
  else if (!score.region || !(score.region->code.path_count || score.region->header))
    score.missing = why_no_code(score.region);
  else
    estimate(scorer, &score);
  return score;
}

const char *mca_score_unit(const McaScore *score) {
  return score->estimate.counts_elements ? "element" : "iteration";
}

const char *mca_score_text(const McaScore *score, McaArena *arena) {
  return mca_format(arena, "%s%s cycles/%s", score->lower_bound ? "at least " : "",
                    mca_figure_text(score->cycles, arena), mca_score_unit(score));
}
