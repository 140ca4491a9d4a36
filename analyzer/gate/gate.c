#include "gate/gate.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "elf/functions.h"
#include "elf/names.h"
#include "gate/change.h"
#include "gate/judge_run.h"
#include "gate/match.h"
#include "isa/platform.h"
#include "report/wording.h"

typedef struct Gate {
  const McaGateOptions *options;
  McaScorer scorer;
  McaJudge judge;
  McaArena *arena, *scratch;
  McaEntryList before;
  McaBaseline present;
  McaVerdict *verdict;
} Gate;

const McaOutcomeWords mca_outcome_words[MCA_OUTCOME_COUNT] = {
    [MCA_OUTCOME_REGRESSION] = {"regression", "regression", "slower", "Regressions"},
    [MCA_OUTCOME_OVER_BUDGET] = {"over-budget", "budget", "over budget", "Over budget"},
    [MCA_OUTCOME_LOST_FIGURE] = {"lost-figure", "lost-figure", "without a figure",
                                 "Loops without a figure"},
    [MCA_OUTCOME_UNCERTAIN] = {"uncertain", "uncertain", "uncertain", "Depending on the data"},
    [MCA_OUTCOME_IMPROVEMENT] = {"improvement", "improvement", "faster", "Improvements"},
    [MCA_OUTCOME_NEW] = {"new", "new-loop", "new", "New loops"},
    [MCA_OUTCOME_REMOVED] = {"gone", "removed-loop", "gone", "Loops that have gone"},
    [MCA_OUTCOME_UNCHECKED] = {"unchecked", "unchecked", "unchecked", "Unchecked"},
    [MCA_OUTCOME_IGNORED] = {"ignored", "ignored", "ignored", "Ignored"},
    [MCA_OUTCOME_UNCHANGED] = {"unchanged", "change", "fine", "Within their limits"},
};

bool mca_fail_without_marks(const char *const *files, size_t count, McaError *error) {
  return mca_fail(error,
                  "no marked loops in '%s'%s: compile with -fplugin=mca, with -flto give it to "
                  "the link too, and strip only afterwards; or name functions with --function",
                  files[0], count > 1 ? " or the other files" : "");
}

bool mca_parse_threshold(const char *text, double *percent, McaError *error) {
  char number[64];
  size_t length = strlen(text);
  length -= length && text[length - 1] == '%';
  snprintf(number, sizeof number, "%.*s", (int)length, text);
  return (length < sizeof number && mca_parse_number(number, percent) && *percent >= 0) ||
         mca_fail(error, "the threshold is a percentage such as 10 or 2.5, not '%s'", text);
}

static bool fail_at(const Gate *gate, const McaEntry *entry, McaError *error) {
  const char *path = gate->options->baseline->path;
  return entry->region ? mca_fail(error, "%s: %s", path, error->message)
                       : mca_fail(error, "%s:%zu: %s", path, entry->position, error->message);
}

// Whether all of its bytes are instructions, but for a table that ends its hot or its cold part.
static bool is_readable(Gate *gate, const McaSnapshot *snapshot) {
  McaError ignored;
  const McaDecoder *decoder = mca_decoder(gate->scorer.decoders, snapshot->isa, &ignored);
  const McaPlatform *platform = mca_platform(snapshot->isa);
  bool is_in_trailer = false;
  for (size_t i = 0; decoder && i < snapshot->code.count; i++) {
    McaBytes bytes = mca_kept_bytes(snapshot, i);
    McaFlow flow;
    is_in_trailer = (is_in_trailer && i != snapshot->hot_count) ||
                    (platform->starts_trailer && platform->starts_trailer(bytes));
    if (!is_in_trailer && decoder->isa->scan(decoder->state, bytes, &flow) != bytes.size)
      return false;
  }
  return true;
}

// Code that cannot be read must not pass for a loop that never had a figure. Where the present code
// cannot be read either, the decoder lacks an instruction, and the baseline is not at fault.
static bool check_earlier(Gate *gate, const McaEntry *before, const McaEntry *after,
                          McaError *error) {
  const McaCode *code = &before->code;
  McaListing listing;
  if (mca_entry_has_code(before) && mca_entry_has_code(after) && code->isa != after->code.isa) {
    mca_fail(error, "the loop is %s code here and %s code in the build: keep a baseline for each",
             mca_isa(code->isa)->name, mca_isa(after->code.isa)->name);
    return fail_at(gate, before, error);
  }
  if (before->snapshot && !before->region && !is_readable(gate, before->snapshot) &&
      after->snapshot && is_readable(gate, after->snapshot)) {
    mca_fail(error,
             "the loop's code is damaged: the function from line %zu has bytes that are no "
             "instruction",
             before->snapshot->line);
    return fail_at(gate, before, error);
  }
  if (!code->path_count || mca_same_path(before, after))
    return true;
  size_t size = 0;
  for (size_t i = 0; i < code->path_count; i++)
    size += code->path[i].size;
  // A loop past the limit on instructions is recorded too, and is no damage.
  if (before->region || size > MCA_MAX_LOOP_INSTRUCTIONS ||
      mca_decode_code(code, NULL, gate->scorer.decoders, gate->scratch, &listing, error))
    return true;
  mca_fail(error, "the loop's code is damaged: %s", error->message);
  return fail_at(gate, before, error);
}

static void compare_on(Gate *gate, const McaEntry *before, const McaEntry *after,
                       const McaCore *core, bool *outdated) {
  McaComparison comparison = mca_judge(&gate->judge, before, after, core, outdated);
  *MCA_PUSH(gate->arena, &gate->verdict->comparisons) = comparison;
  mca_arena_reset(gate->scratch);
  mca_scorer_tidy(&gate->scorer);
}

static bool compare(Gate *gate, const McaEntry *before, const McaEntry *after, McaError *error) {
  const McaGateOptions *options = gate->options;
  if (before && !check_earlier(gate, before, after, error))
    return false;
  McaCoreList cores;
  if (!mca_cores_of(&gate->scorer, after, before, &cores, error))
    return before && !after->core_count ? fail_at(gate, before, error) : false;
  bool outdated = false;
  for (size_t i = 0; i < cores.count || i == 0; i++)
    compare_on(gate, before, after, cores.count ? cores.items[i] : NULL, &outdated);
  if (!outdated || options->core_count)
    return true;

  // The build now targets a lesser core. Both sides still run on the baseline's.
  McaCoreList earlier;
  if (!mca_cores_of(&gate->scorer, before, NULL, &earlier, error))
    return fail_at(gate, before, error);
  for (size_t i = 0; i < earlier.count; i++) {
    bool done = false;
    for (size_t j = 0; j < cores.count; j++)
      done |= cores.items[j] == earlier.items[i];
    if (!done)
      compare_on(gate, before, after, earlier.items[i], &outdated);
  }
  return true;
}

static void group_by_outcome(McaVerdict *verdict, McaArena *arena) {
  size_t count = verdict->comparisons.count;
  const McaComparison *mixed =
      mca_copy(arena, verdict->comparisons.items, count * sizeof(McaComparison));
  McaComparison *next = verdict->comparisons.items;
  for (McaOutcome outcome = 0; outcome < MCA_OUTCOME_COUNT; outcome++) {
    for (size_t i = 0; i < count; i++) {
      if (mixed[i].outcome == outcome) {
        *next++ = mixed[i];
        verdict->counts[outcome]++;
        verdict->failed |= mixed[i].fails;
      }
    }
  }
}

static McaEntryPointers loops_of_host(const McaEntryList *entries, const char *host,
                                      McaArena *arena) {
  McaEntryPointers found = {0};
  for (size_t i = 0; i < entries->count; i++)
    if (entries->items[i].snapshot && strcmp(entries->items[i].host, host) == 0)
      *MCA_PUSH(arena, &found) = &entries->items[i];
  return found;
}

static void look_for_lost_way(Gate *gate, const McaEntry *gone) {
  McaEntryPointers earlier = loops_of_host(&gate->before, gone->host, gate->scratch);
  McaComparison *first = gate->verdict->comparisons.items;
  McaComparison *end = MCA_END(&gate->verdict->comparisons);
  // A loop that was fused into another has been counted with that.
  for (const McaComparison *other = first; other < end; other++)
    if (other->has_company && other->earlier->snapshot == gone->snapshot)
      return;
  // The function's other loops show where its work is now.
  const char *host = gone->host;
  for (const McaComparison *other = first; other < end; other++) {
    if (!other->later || !other->earlier || other->earlier->snapshot != gone->snapshot)
      continue;
    host = other->later->host;
    if (strcmp(host, gone->host) == 0)
      break;
  }
  McaEntryPointers present = loops_of_host(&gate->present.entries, host, gate->scratch);
  for (const McaComparison *any = first; present.count && any < end; any++) {
    if (any->later != present.items[0] || !any->loop.core)
      continue;
    McaScore score = mca_score(&gate->scorer, gone, any->loop.core, MCA_WEIGHTS_KEPT);
    McaLostWay lost = mca_find_lost_way(&gate->scorer, &score, earlier, present);
    for (McaComparison *heir = first; lost.successor && heir < end; heir++)
      if (heir->later && (heir->later == lost.successor || heir->earlier == lost.successor) &&
          heir->loop.core == any->loop.core && !heir->fails &&
          mca_exceeds(lost.after, lost.before, heir->threshold))
        mca_judge_lost_way(&gate->judge, gone, lost, heir);
  }
  mca_arena_reset(gate->scratch);
  mca_scorer_tidy(&gate->scorer);
}

// Whether it was compiled from the loop's file, or has the function that held the loop. A static
// function of another source is only a namesake.
static bool was_home_of(const McaImage *image, const McaEntry *gone) {
  bool is_of_header = mca_source_kind(gone->file, &(McaLoadOptions){0}) == MCA_NOT_SOURCE;
  size_t length = strlen(gone->host);
  for (size_t i = 0; i < image->symbol_count; i++) {
    const McaElfSymbol *symbol = &image->symbols[i];
    if (symbol->type == STT_FILE && mca_shared_components(symbol->name, gone->file))
      return true;
    if (symbol->type == STT_FUNC && symbol->defined && strcspn(symbol->name, ".") == length &&
        strncmp(symbol->name, gone->host, length) == 0 &&
        (symbol->binding != STB_LOCAL || is_of_header))
      return true;
  }
  return false;
}

// A check of some objects is not a check of the others.
static bool is_in_sight(const Gate *gate, const McaEntry *gone) {
  for (size_t i = 0; i < gate->options->programs.count; i++)
    if (was_home_of(gate->options->programs.items[i].program->image, gone))
      return true;
  for (size_t i = 0; i < gate->present.entries.count; i++) {
    const McaEntry *entry = &gate->present.entries.items[i];
    const McaBinary *binary = entry->region->binary;
    if ((binary && !binary->program->image->relocatable) ||
        mca_shared_components(entry->file, gone->file))
      return true;
  }
  return gate->options->unit;
}

// Copies of a loop come and go with the inliner.
static bool is_missed(const Gate *gate, const McaEntry *gone, const McaMatching *matching) {
  if (!gone->name && !(gone->budget > 0))
    return false;
  for (size_t i = 0; i < gate->present.entries.count; i++) {
    const McaEntry *kept = matching->earlier[i];
    if (kept && (mca_same_source_loop(kept, gone) ||
                 (gone->name && strcmp(mca_or_empty(kept->name), gone->name) == 0)))
      return false;
  }
  return is_in_sight(gate, gone);
}

static bool compare_all(Gate *gate, size_t region_count, McaError *error) {
  McaEntryList *after = &gate->present.entries;
  McaArena *arena = gate->arena;
  McaMatching matching =
      mca_match(&gate->before, after, gate->options->unit, gate->scorer.decoders, arena);
  const McaEntry **in_order = MCA_NEW(arena, const McaEntry *, region_count);
  for (size_t i = 0; i < after->count; i++) {
    in_order[after->items[i].position] = &after->items[i];
    if (!matching.earlier[i])
      *MCA_PUSH(arena, &gate->judge.added) = &after->items[i];
  }
  for (size_t i = 0; i < gate->before.count; i++)
    if (matching.removed[i])
      *MCA_PUSH(arena, &gate->judge.removed) = &gate->before.items[i];
  for (size_t i = 0; i < region_count; i++) {
    const McaEntry *entry = in_order[i];
    // Without a baseline the compiler needs only the loops that have a budget.
    if (entry && (gate->options->baseline || !gate->options->unit || entry->budget > 0) &&
        !compare(gate, matching.earlier[entry - after->items], entry, error))
      return false;
  }
  for (size_t i = 0; i < gate->judge.removed.count; i++) {
    const McaEntry *gone = gate->judge.removed.items[i];
    if (gone->snapshot)
      look_for_lost_way(gate, gone);
    *MCA_PUSH(arena, &gate->verdict->comparisons) =
        mca_judge_removed(&gate->judge, gone, is_missed(gate, gone, &matching));
  }
  return true;
}

static void ignore(Gate *gate, const char *const *globs, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bool matches_any = false;
    for (size_t j = 0; j < gate->verdict->comparisons.count; j++, mca_arena_reset(gate->scratch)) {
      McaComparison *comparison = &gate->verdict->comparisons.items[j];
      if (!(comparison->earlier &&
            mca_entry_matches(comparison->earlier, globs[i], gate->scratch)) &&
          !(comparison->later && mca_entry_matches(comparison->later, globs[i], gate->scratch)))
        continue;
      matches_any = true;
      comparison->outcome = MCA_OUTCOME_IGNORED;
      comparison->fails = false;
      comparison->loop.findings.count = 0;
    }
    if (!matches_any && !gate->options->unit)
      mca_add_note(&gate->verdict->findings, gate->arena, "idle-pattern", (McaLocation){0},
                   "no loop matches '%s', which is to be ignored", globs[i]);
  }
}

static void add_warning(Gate *gate, const char *rule, const char *text) {
  mca_add_note(&gate->verdict->findings, gate->arena, rule, (McaLocation){0}, "%s", text)
      ->severity = gate->options->is_strict ? gate->options->severity : MCA_WARNING;
  gate->verdict->failed |= gate->options->is_strict;
}

// On the baseline's core, whichever the loops are compared on.
static bool price_run(Gate *gate, McaError *error) {
  const McaGateOptions *options = gate->options;
  const McaRecordedRun *earlier = options->baseline ? &options->baseline->run : NULL;
  if (earlier && !earlier->core)
    return mca_fail(error, "'%s' has no run to compare the profile with; record it with --profile",
                    options->baseline->path);
  const char *remark;
  const McaCore *core = earlier ? mca_core_resolve(earlier->core, gate->arena, &remark, error)
                                : mca_core_of_run(&gate->scorer, &gate->present.entries, error);
  return core && mca_record_run(options->profile, core, options->threads, &gate->present.entries,
                                gate->arena, &gate->present.run, &gate->judge.run, error);
}

static void compare_builds(Gate *gate) {
  const McaGateOptions *options = gate->options;
  const McaBaseline *baseline = options->baseline;
  McaVerdict *verdict = gate->verdict;
  mca_compare_settings(&baseline->setting, &gate->present.setting, options->unit, gate->arena,
                       &verdict->findings);
  if (!options->profile)
    return;
  if (strcmp(baseline->run.model, gate->present.run.model) == 0)
    mca_judge_run(&gate->judge, baseline, &gate->present, verdict);
  else
    add_warning(gate, "unchecked",
                mca_format(gate->arena,
                           "the runs are not compared: the baseline's was predicted by gcc-mca %s, "
                           "and this is %s; record it again",
                           baseline->run.model, gate->present.run.model));
}

static McaEntryList chosen_entries(const McaGateOptions *options, McaArena *arena) {
  McaEntryList chosen = {0};
  for (size_t i = 0; options->baseline && i < options->baseline->entries.count; i++) {
    const McaEntry *entry = &options->baseline->entries.items[i];
    if (!options->function || mca_name_matches(options->function, entry->function, arena) ||
        mca_name_matches(options->function, entry->host, arena))
      *MCA_PUSH(arena, &chosen) = *entry;
  }
  return chosen;
}

static bool has_budgets(const McaRegionList *regions) {
  for (size_t i = 0; i < regions->count; i++)
    if (regions->items[i].budget > 0)
      return true;
  return false;
}

bool mca_gate_check(const McaRegionList *regions, const McaGateOptions *options, McaArena *arena,
                    McaVerdict *verdict, McaError *error) {
  const McaBaseline *baseline = options->baseline;
  *verdict = (McaVerdict){.run_before = NAN, .run_after = NAN};
  if (options->unit && !baseline && !has_budgets(regions))
    return true;
  Gate gate = {
      .options = options,
      .scorer = mca_scorer(arena),
      .judge = {.options = options, .scorer = &gate.scorer, .arena = arena, .verdict = verdict},
      .arena = arena,
      .scratch = mca_arena_child(arena),
      .before = chosen_entries(options, arena),
      .present = {.entries = mca_gate_entries(regions, baseline && baseline->has_only_paths, arena),
                  .setting = mca_setting_of(regions, arena)},
      .verdict = verdict};
  for (size_t i = 0; options->core_count && i < gate.present.entries.count; i++) {
    gate.present.entries.items[i].cores = options->cores;
    gate.present.entries.items[i].core_count = options->core_count;
  }
  if ((options->profile && !price_run(&gate, error)) || !compare_all(&gate, regions->count, error))
    return false;
  ignore(&gate, options->ignored, options->ignored_count);
  if (baseline) {
    ignore(&gate, baseline->ignored.items, baseline->ignored.count);
    compare_builds(&gate);
  }
  McaTextList idle = gate.present.setting.idle_patterns;
  for (size_t i = 0; !options->unit && i < idle.count; i++)
    add_warning(&gate, "idle-pattern",
                mca_format(arena, "the plugin's function=%s matches no function in these files",
                           idle.items[i]));
  group_by_outcome(verdict, gate.scratch);
  mca_arena_free(gate.scratch);
  return true;
}
