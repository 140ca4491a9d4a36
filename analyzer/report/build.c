// Decides which loops are analyzed on which cores and how deeply, and has the workers do it.
#include <math.h>

#include <stdlib.h>
#include <string.h>

#include "base/numbering.h"
#include "base/sorted.h"
#include "estimate/run_loops.h"
#include "load/profiled.h"
#include "peers/peers.h"
#include "report/details.h"
#include "report/diagnostics.h"
#include "report/hot.h"
#include "report/loop.h"
#include "report/notes.h"
#include "report/wording.h"

// Advice runs the model many times over, and callees may be most of a program. Past this many
// unmarked loops nobody reads it all, and only small callees are followed.
enum { MOST_ADVISED_LOOPS = 2000 };

enum { LOOPS_IN_A_PART = 4096 };

typedef struct NamedCore {
  const McaCore *core;
  const char *failure;
} NamedCore;

typedef struct Builder {
  const McaReportOptions *options;
  McaReport *report;
  McaArena *arena, *scratch;
  McaNumbering *core_names;
  MCA_LIST(NamedCore) cores; // by the number of their name
  const McaRegionList *regions;
  MCA_LIST(McaLoopTask) tasks; // in the order of their regions
  MCA_LIST(McaFunctionTask) functions;
  size_t *ranks;         // where each task's report goes, once some have been selected
  size_t first_function; // of those that the workers have now
  bool is_brief;
  McaPricedRuns runs;
} Builder;

static NamedCore named_core(Builder *builder, const char *name) {
  size_t number = mca_number_of(builder->core_names, name);
  if (number < builder->cores.count)
    return builder->cores.items[number];
  McaArena *arena = builder->arena;
  McaError error;
  const char *remark = NULL;
  const McaCore *core = mca_core_resolve(name, arena, &remark, &error);
  if (core)
    core = mca_core_with_caches(core, builder->options->cache_settings, arena, &error);
  if (core && remark)
    mca_add_note(&builder->report->findings, arena, "stand-in", (McaLocation){0}, "%s", remark);
  NamedCore named = {core, core ? NULL : mca_strdup(arena, error.message)};
  *MCA_PUSH(builder->scratch, &builder->cores) = named;
  return named;
}

// A bad core among the options is a failure; one that a region brings along costs only its figure.
static bool add_tasks(Builder *builder, const McaRegion *region, McaError *error) {
  const McaReportOptions *options = builder->options;
  const char *const *names = options->core_count ? options->cores : region->cores;
  size_t count = options->core_count ? options->core_count : region->core_count;
  size_t first = builder->tasks.count;
  if (!count)
    MCA_PUSH(builder->scratch, &builder->tasks)->region = region;
  for (size_t i = 0; i < count; i++) {
    NamedCore named = named_core(builder, names[i]);
    if (named.core && mca_region_address(region) && named.core->isa != region->code.isa) {
      mca_fail(error, "%s runs %s code, and %s holds %s code", named.core->name,
               mca_isa(named.core->isa)->name, region->object ? region->object : "the input",
               mca_isa(region->code.isa)->name);
      if (options->core_count)
        return false;
      named = (NamedCore){NULL, mca_strdup(builder->scratch, error->message)};
    }
    bool repeated = false;
    for (size_t other = first; named.core && other < builder->tasks.count; other++) {
      const McaCore *core = builder->tasks.items[other].core;
      repeated |=
          core && strcmp(core->name, named.core->name) == 0 && core->timings == named.core->timings;
    }
    if (!repeated)
      *MCA_PUSH(builder->scratch, &builder->tasks) =
          (McaLoopTask){.region = region, .core = named.core, .no_core = named.failure};
  }
  return true;
}

static bool run_task(void *context, size_t index, McaWorkspace *workspace, McaError *error) {
  const Builder *builder = context;
  return mca_report_function(&builder->functions.items[builder->first_function + index],
                             builder->options, workspace, error);
}

static void show_progress(void *context, size_t done, size_t total) {
  (void)total;
  const Builder *builder = context;
  builder->options->progress(builder->options->progress_context, builder->first_function + done,
                             builder->functions.count);
}

// A function's regions are next to each other.
static void group_tasks(Builder *builder) {
  const McaRegion *first = builder->regions->items, *end = MCA_END(builder->regions);
  builder->functions.count = 0;
  McaFunctionTask *function = NULL;
  for (size_t i = 0; i < builder->tasks.count; i++) {
    const McaRegion *start = builder->tasks.items[i].region, *after = start + 1;
    if (!function || start >= function->regions + function->region_count) {
      while (start > first && mca_share_function(start - 1, start))
        start--;
      while (after < end && mca_share_function(after, start))
        after++;
      function = MCA_PUSH(builder->scratch, &builder->functions);
      *function = (McaFunctionTask){.regions = start,
                                    .region_count = (size_t)(after - start),
                                    .tasks = &builder->tasks.items[i],
                                    .runs = builder->runs,
                                    .is_brief = builder->is_brief && !start->marked};
    }
    function->task_count++;
  }
}

// Gives the report the loops of whole functions from `first_function` on, until it has `wanted`.
// Sets `*end` to the function after them.
static bool run_functions(Builder *builder, size_t wanted, McaArena *arena, size_t *end,
                          McaError *error) {
  McaFunctionTask *functions = builder->functions.items;
  McaReport *report = builder->report;
  size_t count = 0;
  for (*end = builder->first_function; *end < builder->functions.count && count < wanted; ++*end)
    count += functions[*end].task_count;
  McaLoopReport *loops = report->loops.items = MCA_NEW(arena, McaLoopReport, count);
  report->loops.count = report->loops.capacity = count;
  for (size_t i = builder->first_function; i < *end; loops += functions[i++].task_count)
    functions[i].loops = loops;
  McaJobs jobs = {.count = *end - builder->first_function,
                  .run = run_task,
                  .context = builder,
                  .threads = builder->options->threads,
                  .progress = builder->options->progress ? show_progress : NULL,
                  .progress_context = builder};
  return mca_run_jobs(&jobs, arena, error);
}

static bool run_tasks(Builder *builder, bool in_parts, McaArena *arena, McaError *error) {
  group_tasks(builder);
  builder->first_function = 0;
  for (size_t end;; builder->first_function = end) {
    McaArena *own = mca_arena_child(arena);
    if (!run_functions(builder, in_parts ? LOOPS_IN_A_PART : SIZE_MAX, own, &end, error))
      return false;
    if (end == builder->functions.count)
      return true;
    builder->options->take_part(builder->options->part_context,
                                &(McaReport){.loops = builder->report->loops});
    mca_arena_free(own);
  }
}

// A ranking needs all loops at once, and so does showing the copies of a source line as one.
static bool goes_in_parts(const Builder *builder) {
  const McaReportOptions *options = builder->options;
  for (size_t i = 0; i < builder->regions->count; i++)
    if (builder->regions->items[i].location.line || builder->regions->items[i].function_facts)
      return false;
  return options->take_part && !builder->ranks && !options->profiled && !options->function;
}

// The reports of one region, on all its cores.
typedef struct Row {
  size_t first, count;
  double cycles; // the most on any of them
} Row;

static int slowest_first(const void *left, const void *right) {
  const Row *a = left, *b = right;
  return a->cycles != b->cycles ? MCA_ORDER(b->cycles, a->cycles) : MCA_ORDER(a->first, b->first);
}

static int in_order(const void *left, const void *right) {
  return MCA_ORDER(((const Row *)left)->first, ((const Row *)right)->first);
}

static bool passes_filter(const McaLoopReport *loop, const McaReportOptions *options) {
  return !isnan(mca_headline(loop)) && (options->verbose || !loop->is_secondary) &&
         (!options->bottlenecks ||
          (loop->has_figure && options->bottlenecks >> loop->bottleneck & 1));
}

// The rows that pass the filter, slowest first if they are to be ranked.
static size_t list_rows(const McaReport *report, const McaReportOptions *options, bool *passes,
                        Row *rows) {
  size_t count = 0;
  for (size_t first = 0, end = 0; first < report->loops.count; first = end) {
    const McaLoopReport *loops = report->loops.items;
    Row row = {.first = first};
    for (; end < report->loops.count && loops[end].region == loops[first].region; end++) {
      passes[row.first + row.count++] = passes_filter(&loops[end], options);
      row.cycles = passes[end] ? fmax(row.cycles, mca_headline(&loops[end]) + 1) : row.cycles;
    }
    if (row.cycles > 0)
      rows[count++] = row;
  }
  if (options->top)
    qsort(rows, count, sizeof *rows, slowest_first);
  return options->top && options->top < count ? options->top : count;
}

// Keeps the tasks that the filter and the ranking choose, which takes a first run for the figures.
static bool select_tasks(Builder *builder, McaError *error) {
  McaArena *arena = mca_arena_child(builder->scratch);
  if (!run_tasks(builder, false, arena, error))
    return false;
  bool *passes = MCA_NEW(arena, bool, builder->tasks.count);
  Row *rows = MCA_NEW(arena, Row, builder->tasks.count);
  size_t count = list_rows(builder->report, builder->options, passes, rows), kept = 0;
  if (!count && builder->tasks.count)
    mca_add_note(&builder->report->findings, builder->arena, "filter", (McaLocation){0},
                 "no loop has a figure that matches");
  size_t *ranks = MCA_NEW(arena, size_t, builder->tasks.count), rank = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t task = rows[i].first; task < rows[i].first + rows[i].count; task++)
      ranks[task] = passes[task] ? rank++ : 0;
  qsort(rows, count, sizeof *rows, in_order);
  builder->ranks = MCA_NEW(builder->scratch, size_t, rank);
  for (size_t i = 0; i < count; i++) {
    for (size_t task = rows[i].first; task < rows[i].first + rows[i].count; task++) {
      if (!passes[task])
        continue;
      builder->ranks[kept] = ranks[task];
      builder->tasks.items[kept++] = builder->tasks.items[task];
    }
  }
  builder->tasks.count = kept;
  mca_arena_free(arena);
  return true;
}

static bool is_secondary(const McaRegion *region) {
  return region->role == MCA_ROLE_EPILOGUE || region->role == MCA_ROLE_FALLBACK;
}

static void set_depths(Builder *builder) {
  const McaReportOptions *options = builder->options;
  size_t count = builder->tasks.count, unmarked = 0;
  for (size_t i = 0; i < count; i++)
    unmarked += !builder->tasks.items[i].region->marked;
  bool too_many = unmarked > MOST_ADVISED_LOOPS && !options->verbose;
  for (size_t i = 0; i < count; i++) {
    McaLoopTask *task = &builder->tasks.items[i];
    bool advised = !options->no_advice && (task->region->marked || !too_many) &&
                   (options->verbose || !is_secondary(task->region));
    task->depth = advised ? MCA_DEPTH_ADVICE : MCA_DEPTH_LIMIT;
    task->details =
        options->details && (builder->ranks ? builder->ranks[i] : i) < MCA_MAX_DETAILED_LOOPS;
  }
  McaFindingList *findings = &builder->report->findings;
  if (builder->is_brief)
    mca_add_note(findings, builder->arena, "abridged", (McaLocation){0},
                 "among so many loops only callees of up to %d bytes were followed; choose fewer "
                 "with --function",
                 MCA_BRIEF_CALLEE_BYTES);
  if (too_many && !options->no_advice)
    mca_add_note(findings, builder->arena, "abridged", (McaLocation){0},
                 "no advice was sought for %zu loops; choose fewer with --top or --function",
                 unmarked);
  if (options->details && count > MCA_MAX_DETAILED_LOOPS)
    mca_add_note(findings, builder->arena, "abridged", (McaLocation){0},
                 "only the first %d of %zu loops are shown in detail; choose them with --top or "
                 "--function",
                 MCA_MAX_DETAILED_LOOPS, count);
}

static void put_in_rank(Builder *builder) {
  McaReport *report = builder->report;
  const McaLoopReport *by_task =
      mca_copy(builder->scratch, report->loops.items, report->loops.count * sizeof *by_task);
  for (size_t i = 0; i < report->loops.count; i++)
    report->loops.items[builder->ranks[i]] = by_task[i];
}

static void add_functions(Builder *builder) {
  McaReport *report = builder->report;
  for (size_t i = 0; i < builder->functions.count; i++) {
    const McaFunctionTask *task = &builder->functions.items[i];
    for (size_t j = 0; j < task->functions.count; j++) {
      const McaFunctionReport *function = &task->functions.items[j];
      *MCA_PUSH(builder->arena, &report->functions) = *function;
      // One without loops has the figure of its body already.
      if (!isnan(function->call.cycles) && (task->regions->header || task->regions->fate))
        mca_add_note(
            &report->findings, builder->arena, "call", task->regions->location,
            "a call of '%s' takes %s%.0f cycles on %s%s", mca_function_name(task->regions),
            function->call.is_lower_bound ? "at least " : "", function->call.cycles,
            function->core->name,
            mca_premise_clauses(&(McaLoopReport){.region = task->regions, .core = function->core},
                                &function->call.cost, builder->scratch));
    }
  }
}

// A profile with counts is priced on each core before any loop is looked at.
static bool price_runs(Builder *builder, McaError *error) {
  const McaReportOptions *options = builder->options;
  const McaProfile *profile = options->profiled->profile;
  for (size_t i = 0; i < (profile->has_counts ? options->core_count : 1); i++) {
    const McaCore *core = profile->has_counts ? named_core(builder, options->cores[i]).core : NULL;
    const McaPricedRun *run = mca_price_run(profile, core, options->threads, builder->arena, error);
    if (!run)
      return false;
    *MCA_PUSH(builder->arena, &builder->runs) = run;
  }
  return true;
}

static bool build(Builder *builder, const McaRegionList *regions, McaError *error) {
  const McaReportOptions *options = builder->options;
  if (options->backend && options->bottlenecks)
    return mca_fail(error, "%s names no bottleneck to filter by", options->backend);
  if (options->backend && options->profiled)
    return mca_fail(error, "%s cannot use a profile", options->backend);
  if (options->backend && !mca_peer_check(options->backend, error))
    return false;
  for (size_t i = 0; i < options->core_count; i++) {
    NamedCore named = named_core(builder, options->cores[i]);
    if (!named.core)
      return mca_fail(error, "%s", named.failure);
  }
  if (options->profiled && !price_runs(builder, error))
    return false;
  size_t unmarked = 0;
  const char *warned_of = NULL;
  builder->tasks.items = mca_alloc_unset(builder->scratch, builder->tasks.capacity = regions->count,
                                         sizeof(McaLoopTask));
  for (size_t i = 0; i < regions->count; i++) {
    unmarked += !regions->items[i].marked;
    if (regions->items[i].damaged_lines && regions->items[i].object != warned_of)
      mca_add_note(&builder->report->findings, builder->arena, "debug-info", (McaLocation){0},
                   "no source lines for %s, whose section %s cannot be read",
                   warned_of = regions->items[i].object, regions->items[i].damaged_lines)
          ->severity = MCA_WARNING;
    if (!add_tasks(builder, &regions->items[i], error))
      return false;
  }
  builder->is_brief = unmarked > MOST_ADVISED_LOOPS;
  if (((options->top && !options->profiled) || options->bottlenecks) &&
      !select_tasks(builder, error))
    return false;
  set_depths(builder);
  if (!run_tasks(builder, goes_in_parts(builder), builder->arena, error))
    return false;
  add_functions(builder);
  if (builder->ranks)
    put_in_rank(builder);
  if (options->profiled)
    mca_rank_run(builder->report, options, builder->runs, builder->arena);
  return true;
}

bool mca_report_build(const McaRegionList *regions, const McaReportOptions *options,
                      McaArena *arena, McaReport *report, McaError *error) {
  *report = (McaReport){0};
  // A run is on one core: by default the one that it was timed on.
  McaReportOptions with_core = *options;
  const McaProfile *profile = options->profiled ? options->profiled->profile : NULL;
  if (profile && !options->core_count && (profile->has_counts || *profile->core)) {
    const char *name =
        *profile->core ? profile->core : mca_core_default(MCA_ISA_X86, NULL, 0)->name;
    with_core.cores = mca_copy(arena, &name, sizeof name);
    with_core.core_count = 1;
    options = &with_core;
  }
  Builder builder = {.options = options,
                     .regions = regions,
                     .report = report,
                     .arena = arena,
                     .scratch = mca_arena_child(arena)};
  builder.core_names = mca_numbering_new(builder.scratch);
  bool built = build(&builder, regions, error);
  mca_arena_free(builder.scratch);
  if (!built)
    *report = (McaReport){0};
  return built;
}
