#include "gate/score.h"

#include <math.h>
#include <string.h>

#include "report/wording.h"

McaScorer mca_scorer(McaArena *arena) {
  return (McaScorer){.arena = arena, .decoders = {.arena = arena}};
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
    McaListing listing;
    McaError error;
    if (!entries[i] || !entries[i]->code.path_count)
      continue;
    code = &entries[i]->code;
    if (mca_decode_code(code, NULL, &scorer->decoders, scratch, &listing, &error)) {
      for (size_t j = 0; j < listing.count; j++)
        *MCA_PUSH(scratch, &all) = listing.instructions[j];
    }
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
    if (naming->code.path_count && core->isa != naming->code.isa)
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

static const char *why_no_code(const McaRegion *region) {
  if (region && region->fate)
    return region->fate;
  if (region && region->role == MCA_ROLE_OUTER)
    return "holds another loop";
  if (region && (region->role == MCA_ROLE_EPILOGUE || region->role == MCA_ROLE_FALLBACK))
    return "has no main copy left";
  return "left no code";
}

McaScore mca_score(McaScorer *scorer, const McaEntry *entry, const McaCore *core, McaArena *arena) {
  McaScore score = {.entry = entry, .cycles = NAN};
  McaListing listing;
  McaError error;
  if (!entry->code.path_count || !core) {
    score.missing = why_no_code(entry->region);
    return score;
  }
  score.elements = mca_core_elements(core, entry->elements, entry->elements_scale);
  if (!mca_decode_code(&entry->code, core, &scorer->decoders, arena, &listing, &error) ||
      !mca_analyze(&listing, core, (McaAnalysisOptions){.anywhere = true}, arena, &score.analysis,
                   &error))
    score.missing = mca_format(arena, "cannot be analyzed: %s", error.message);
  else if (!score.analysis.has_figure)
    score.missing = mca_format(arena, "uses '%s', which this core lacks",
                               mca_first_unsupported(&score.analysis)->form);
  else
    score.cycles = score.analysis.cycles_anywhere / (score.elements ? score.elements : 1);
  return score;
}

const char *mca_score_text(const McaScore *score, McaArena *arena) {
  return mca_format(arena, "%s%s cycles/%s", score->analysis.lower_bound ? "at least " : "",
                    mca_figure_text(score->cycles, arena),
                    score->elements ? "element" : "iteration");
}
