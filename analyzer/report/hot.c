#include "report/hot.h"

#include <math.h>
#include <string.h>

#include "base/sorted.h"
#include "elf/names.h"
#include "estimate/run_loops.h"
#include "load/debug_info.h"
#include "load/profiled.h"
#include "report/wording.h"

static const double LEAST_ROW = 0.01, LEAST_SAVING = 0.01;
enum { MOST_ROWS = 20, FEWEST_ROWS = 5, MOST_ADVICE = 5, PRECISE_SAMPLES = 100, LONGEST_NAME = 48 };

// A row, and the code that it is about.
typedef struct Candidate {
  McaHotRow row;
  const McaBinary *binary;
  const McaFunction *function;
  size_t order;
} Candidate;

typedef struct Ranker {
  McaReport *report;
  const McaReportOptions *options;
  const McaPricedRun *run;
  McaArena *arena;
  McaDecoders decoders;
  MCA_LIST(Candidate) candidates;
} Ranker;

static const McaLoopRun *run_of(const McaLoopReport *loop) {
  static const McaLoopRun none;
  return loop->whole ? &loop->whole->run : &none;
}

// All reports of one source loop, on every core, stay together.
typedef struct Group {
  size_t first, count;
  double share, own_share;
} Group;

static int by_share(const void *left, const void *right) {
  const Group *a = left, *b = right;
  return a->share != b->share ? MCA_ORDER(b->share, a->share) : MCA_ORDER(a->first, b->first);
}

static int by_own_share(const void *left, const void *right) {
  const Group *a = left, *b = right;
  return a->own_share != b->own_share ? MCA_ORDER(b->own_share, a->own_share) : by_share(a, b);
}

static bool is_same_loop(const McaRegion *one, const McaRegion *other) {
  return one == other ||
         (one->instance && one->instance == other->instance && mca_share_function(one, other));
}

// The top is chosen without the inner loops, or it would be all loops around the same hot one.
static void sort_loops(McaReport *report, size_t top, McaArena *arena) {
  const McaLoopReport *loops = report->loops.items;
  MCA_LIST(Group) groups = {0};
  for (size_t i = 0; i < report->loops.count; i++) {
    if (!i || !is_same_loop(loops[i].region, loops[i - 1].region))
      *MCA_PUSH(arena, &groups) = (Group){.first = i};
    Group *group = &groups.items[groups.count - 1];
    group->count++;
    group->share = fmax(group->share, run_of(&loops[i])->share);
    group->own_share = fmax(group->own_share, run_of(&loops[i])->own_share);
  }
  MCA_SORT(&groups, by_own_share);
  groups.count = top && top < groups.count ? top : groups.count;
  MCA_SORT(&groups, by_share);
  memset(&report->loops, 0, sizeof report->loops);
  for (size_t i = 0; i < groups.count; i++)
    for (size_t j = 0; j < groups.items[i].count; j++)
      *MCA_PUSH(arena, &report->loops) = loops[groups.items[i].first + j];
}

static McaPlace start_of(const McaBinary *binary, const McaFunction *function) {
  return mca_place(binary->run.binary, function->code.address);
}

static McaRunCost cost_of(const McaPricedRun *run, McaPlace start, size_t size) {
  return mca_own_cost(run->costs, start, start + size);
}

static McaFunctionReport *find_function(McaReport *report, size_t count, const McaBinary *binary,
                                        uint64_t entry, const McaCore *core) {
  for (McaFunctionReport *known = report->functions.items; count--; known++)
    if (known->region->binary == binary && known->region->entry == entry &&
        (!core || known->core == core))
      return known;
  return NULL;
}

static void add_function(Ranker *ranker, size_t reported, const McaPricedRun *run,
                         const McaBinary *binary, const McaFunction *function) {
  McaArena *arena = ranker->arena;
  McaPlace start = start_of(binary, function);
  McaRunCost own = cost_of(run, start, function->code.size);
  McaFunctionReport *entry =
      find_function(ranker->report, reported, binary, function->code.address, run->core);
  if (!entry) {
    if ((own.instructions <= 0 && own.samples <= 0) ||
        !mca_function_matches(binary->program, function, ranker->options->function, arena))
      return;
    McaRegion region = {.object = binary->program->image->name,
                        .symbol = mca_function_symbol(binary->program, function, arena),
                        .binary = binary,
                        .entry = function->code.address};
    region.function = mca_demangle(arena, region.symbol);
    entry = MCA_PUSH(arena, &ranker->report->functions);
    *entry = (McaFunctionReport){.region = mca_copy(arena, &region, sizeof region),
                                 .core = run->core,
                                 .call = mca_call_in_run(run, start)};
  }
  entry->is_profiled = true;
  entry->share = mca_share_of_run(run, own);
  entry->calls = run->core ? (double)mca_call_count(run->calls, start) : NAN;
}

static int functions_by_share(const void *left, const void *right) {
  const McaFunctionReport *a = left, *b = right;
  if (a->share != b->share)
    return MCA_ORDER(b->share, a->share);
  if (a->region->entry != b->region->entry)
    return MCA_ORDER(a->region->entry, b->region->entry);
  int order = strcmp(a->region->object, b->region->object);
  return order || !a->core || !b->core ? order : strcmp(a->core->name, b->core->name);
}

static void add_functions(Ranker *ranker, McaPricedRuns runs) {
  const McaProfiled *profiled = ranker->options->profiled;
  size_t reported = ranker->report->functions.count;
  for (size_t i = 0; i < profiled->profile->binaries.count; i++) {
    const McaBinary *binary = profiled->binaries[i];
    for (size_t j = 0; binary && j < binary->program->functions.count; j++)
      for (size_t k = 0; k < runs.count; k++)
        add_function(ranker, reported, runs.items[k], binary, &binary->program->functions.items[j]);
  }
  MCA_SORT(&ranker->report->functions, functions_by_share);
}

// Templates make names of several lines, whose parameters say least.
static const char *short_name(const char *name, McaArena *arena) {
  if (!name || strlen(name) <= LONGEST_NAME)
    return name ? name : "?";
  char *kept = mca_strdup(arena, name), *out = kept;
  int depth = 0;
  for (const char *next = name; *next && (depth || *next != '(' || next == name); next++) {
    depth += *next == '<';
    if (!depth)
      *out++ = *next;
    depth -= depth && *next == '>';
  }
  *out = '\0';
  const char *blank = strrchr(kept, ' ');
  return blank && blank[1] && !strstr(kept, "operator") ? blank + 1 : kept;
}

static McaHotRow *add_row(Ranker *ranker, McaHotKind kind, double share, const McaBinary *binary,
                          uint64_t entry) {
  Candidate *candidate = MCA_PUSH(ranker->arena, &ranker->candidates);
  *candidate = (Candidate){
      {.kind = kind, .share = share, .runs = NAN, .trips = NAN, .predicted = NAN, .measured = NAN},
      binary,
      binary ? mca_function_at(binary->program, entry) : NULL,
      ranker->candidates.count};
  return &candidate->row;
}

static bool is_on_first_core(const Ranker *ranker, const McaLoopReport *loop) {
  const McaLoopReport *before = loop > ranker->report->loops.items ? loop - 1 : NULL;
  return run_of(loop)->is_profiled && !(before && before->region == loop->region);
}

static void add_loop_row(Ranker *ranker, const McaLoopReport *loop) {
  const McaLoopRun *run = run_of(loop);
  McaHotRow *row =
      add_row(ranker, MCA_HOT_LOOP, run->own_share, loop->region->binary, loop->region->entry);
  McaRegion titled = *loop->region;
  titled.function =
      short_name(titled.source_function && titled.inline_depth ? titled.source_function
                                                               : mca_function_name(&titled),
                 ranker->arena);
  titled.role = MCA_ROLE_MAIN;
  row->title = mca_loop_title(&titled, ranker->arena);
  if (!titled.location.line)
    row->title = mca_format(ranker->arena, "%s in %s", row->title, basename(titled.object));
  row->loop = loop;
  row->unit = mca_headline_unit(loop);
  row->runs = run->is_counted ? run->entries : NAN;
  row->trips = loop->whole->elements_per_run;
  row->predicted = mca_headline(loop);
  row->measured = run->measured;
  row->is_rough = run->samples < PRECISE_SAMPLES;
  row->from_code = !run->is_replayed;
  memcpy(row->parts, loop->whole->cost.parts, sizeof row->parts);
}

// All of the function's code that no reported loop has.
static McaSpanList code_outside_loops(const Ranker *ranker, const McaBinary *binary,
                                      const McaFunction *function) {
  McaBytes code = function->code;
  bool *is_taken = MCA_NEW(ranker->arena, bool, code.size + 1);
  for (size_t i = 0; i < ranker->report->loops.count; i++) {
    const McaLoopReport *loop = &ranker->report->loops.items[i];
    McaSpanList own = loop->region->binary == binary ? run_of(loop)->own_code : (McaSpanList){0};
    for (size_t j = 0; j < own.count; j++)
      if (own.items[j].address >= code.address && own.items[j].end <= code.address + code.size)
        memset(is_taken + (own.items[j].address - code.address), true,
               own.items[j].end - own.items[j].address);
  }
  McaSpanList rest = {0};
  for (size_t at = 0; at < code.size; at++) {
    if (!is_taken[at] && (!at || is_taken[at - 1]))
      MCA_PUSH(ranker->arena, &rest)->address = code.address + at;
    if (!is_taken[at])
      rest.items[rest.count - 1].end = code.address + at + 1;
  }
  return rest;
}

static void add_function_row(Ranker *ranker, const McaFunctionReport *entry) {
  const McaBinary *binary = entry->region->binary;
  const McaFunction *function = mca_function_at(binary->program, entry->region->entry);
  McaSpanList code = code_outside_loops(ranker, binary, function);
  McaRunCost cost = {0};
  for (size_t i = 0; i < code.count; i++)
    mca_add_run_cost(&cost,
                     cost_of(ranker->run, mca_place(binary->run.binary, code.items[i].address),
                             code.items[i].end - code.items[i].address),
                     1);
  McaHotRow *row = add_row(ranker, MCA_HOT_FUNCTION, mca_share_of_run(ranker->run, cost), binary,
                           function->code.address);
  const char *name = short_name(mca_function_name(entry->region), ranker->arena);
  if (!function->name_count)
    name = mca_format(ranker->arena, "%s in %s", name, basename(entry->region->object));
  bool has_loops = code.count != 1 || code.items->end - code.items->address != function->code.size;
  row->title = has_loops ? mca_format(ranker->arena, "%s, outside its loops", name) : name;
  row->unit = "call";
  if (!(entry->calls > 0))
    return;
  row->runs = entry->calls;
  row->measured = mca_measured_cycles(ranker->run, cost) / entry->calls;
  row->is_rough = cost.samples < PRECISE_SAMPLES;
  if (!mca_is_replayed(cost))
    return;
  row->predicted = mca_run_cycles(cost) / entry->calls;
  McaCost each = mca_cost_in_parts(cost, 1 / entry->calls);
  memcpy(row->parts, each.parts, sizeof row->parts);
}

static void add_other_rows(Ranker *ranker) {
  const McaProfiled *profiled = ranker->options->profiled;
  const McaProfile *profile = profiled->profile;
  for (uint32_t i = 0; i < profile->binaries.count; i++)
    if (!profiled->binaries[i])
      add_row(ranker, MCA_HOT_BINARY,
              mca_share_of_run(ranker->run, mca_own_cost(ranker->run->costs, mca_place(i, 0),
                                                         mca_place(i + 1, 0))),
              NULL, 0)
          ->title =
          mca_format(ranker->arena, "all of %s", basename(profile->binaries.items[i].path));
  McaRunCost kernel = {
      .time = (double)mca_tallies_sum(mca_all_tallies(profile, MCA_TALLY_KERNEL_TIME))};
  add_row(ranker, MCA_HOT_KERNEL, mca_share_of_run(ranker->run, kernel), NULL, 0)->title =
      "the kernel: system calls and page faults";
}

static int lines_in_order(const void *left, const void *right) {
  const McaLocation *a = &((const McaHotLine *)left)->source.location;
  const McaLocation *b = &((const McaHotLine *)right)->source.location;
  int order = strcmp(a->file, b->file);
  return order ? order : MCA_ORDER(a->line, b->line);
}

// Shares the row out among its source lines, and reads those and the few between them.
static void add_lines(Ranker *ranker, Candidate *candidate) {
  McaArena *arena = ranker->arena;
  McaHotRow *row = &candidate->row;
  McaSpanList code = row->loop ? run_of(row->loop)->own_code
                               : code_outside_loops(ranker, candidate->binary, candidate->function);
  McaRegion whole = {
      .code = {.shape = MCA_SHAPE_STRAIGHT, .path = &candidate->function->code, .path_count = 1}};
  mca_add_debug_info(candidate->binary->program->image, &whole, 1, &ranker->decoders, arena);
  const McaRegion *known = !whole.line_count && row->loop ? row->loop->region : &whole;
  MCA_LIST(McaHotLine) parts = {0};
  for (size_t i = 0; i < code.count; i++) {
    McaSpan rest = code.items[i];
    for (const McaSourceLine *line = mca_region_line(known, rest.address);
         line && rest.address < rest.end; line++) {
      bool is_last = line + 1 == known->lines + known->line_count || line[1].address > rest.end;
      uint64_t end = is_last ? rest.end : line[1].address;
      McaRunCost cost = cost_of(ranker->run, mca_place(candidate->binary->run.binary, rest.address),
                                end - rest.address);
      if (line->location.file && (cost.instructions > 0 || cost.samples > 0))
        *MCA_PUSH(arena, &parts) =
            (McaHotLine){{line->location, NULL, true, false}, mca_share_of_run(ranker->run, cost)};
      rest.address = end;
    }
  }
  MCA_SORT(&parts, lines_in_order);
  McaSourceText *wanted = MCA_NEW(arena, McaSourceText, parts.count);
  for (size_t i = 0; i < parts.count; i++)
    wanted[i] = parts.items[i].source;
  McaSourceList texts = mca_read_source_lines(wanted, parts.count, arena);
  for (size_t i = 0, next = 0; i < texts.count; i++) {
    McaHotLine *line = MCA_PUSH(arena, &row->lines);
    line->source = texts.items[i];
    for (int order; next < parts.count && (order = lines_in_order(&parts.items[next], line)) <= 0;
         next++)
      line->share += order ? 0 : parts.items[next].share;
  }
}

static int rows_by_share(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  return a->row.share != b->row.share ? MCA_ORDER(b->row.share, a->row.share)
                                      : MCA_ORDER(a->order, b->order);
}

static void choose_rows(Ranker *ranker, McaHotList *hot) {
  const McaReport *report = ranker->report;
  for (size_t i = 0; i < report->loops.count; i++)
    if (is_on_first_core(ranker, &report->loops.items[i]))
      add_loop_row(ranker, &report->loops.items[i]);
  size_t most = ranker->options->top ? ranker->options->top : MOST_ROWS;
  for (size_t i = 0, added = 0; i < report->functions.count && added < 4 * MOST_ROWS; i++) {
    const McaFunctionReport *entry = &report->functions.items[i];
    if (entry->is_profiled && entry->share > 0 &&
        (!ranker->run->core || entry->core == ranker->run->core)) {
      add_function_row(ranker, entry);
      added++;
    }
  }
  add_other_rows(ranker);
  MCA_SORT(&ranker->candidates, rows_by_share);
  hot->other_share = 1;
  for (size_t i = 0; i < ranker->candidates.count && i < most; i++) {
    Candidate *candidate = &ranker->candidates.items[i];
    if (candidate->row.share <
        (i < FEWEST_ROWS || ranker->options->top ? LEAST_ROW / 10 : LEAST_ROW))
      break;
    if (ranker->options->sources && candidate->function)
      add_lines(ranker, candidate);
    *MCA_PUSH(ranker->arena, &hot->rows) = candidate->row;
    hot->other_share -= candidate->row.share;
  }
}

static int by_saving(const void *left, const void *right) {
  const McaHotAdvice *a = left, *b = right;
  if (a->saving != b->saving)
    return MCA_ORDER(b->saving, a->saving);
  return a->loop != b->loop ? MCA_ORDER(a->loop, b->loop)
                            : strcmp(a->finding.text, b->finding.text);
}

static void choose_advice(const Ranker *ranker, McaHotList *hot) {
  double user_share = isfinite(hot->kernel_share) ? 1 - hot->kernel_share : 1;
  for (size_t i = 0; i < hot->rows.count; i++) {
    const McaHotRow *row = &hot->rows.items[i];
    for (size_t j = 0; row->loop && j < row->loop->findings.count; j++) {
      const McaFinding *finding = &row->loop->findings.items[j];
      // Without counts, what it saves of the loop's figure it saves of the loop's share.
      const McaLoopRun *run = run_of(row->loop);
      double saving = run->is_replayed
                          ? user_share * finding->worth * run->elements / hot->predicted_cycles
                          : run->share * finding->worth / row->predicted;
      if (strncmp(finding->rule, "advice-", strlen("advice-")) == 0 && saving >= LEAST_SAVING)
        *MCA_PUSH(ranker->arena, &hot->advice) = (McaHotAdvice){*finding, row->loop, saving};
    }
  }
  MCA_SORT(&hot->advice, by_saving);
  hot->advice.count = hot->advice.count < MOST_ADVICE ? hot->advice.count : MOST_ADVICE;
}

// A profile does not count threads, but it shows the calls that start them.
static bool ran_thread_starter(const McaProfile *profile, uint32_t binary, const char *name,
                               uint64_t address) {
  static const char *const starters[] = {"pthread_create", "thrd_create", "GOMP_parallel",
                                         "__kmpc_fork_call", "_ZNSt6thread15_M_start_thread"};
  for (size_t i = 0; i < MCA_COUNT(starters); i++)
    if (strncmp(name, starters[i], strlen(starters[i])) == 0)
      return mca_executions(profile, mca_place(binary, address));
  return false;
}

static bool started_threads(const McaProfiled *profiled) {
  const McaProfile *profile = profiled->profile;
  for (uint32_t binary = 0; binary < profile->binaries.count; binary++) {
    if (!profiled->binaries[binary])
      continue;
    const McaProgram *program = profiled->binaries[binary]->program;
    for (const McaImport *at = program->imports.items; at < MCA_END(&program->imports); at++)
      if (ran_thread_starter(profile, binary, at->name, at->address))
        return true;
    for (const McaFunction *at = program->functions.items; at < MCA_END(&program->functions); at++)
      for (uint32_t i = 0; i < at->name_count; i++)
        if (ran_thread_starter(profile, binary, at->names[i]->name, at->code.address))
          return true;
  }
  return false;
}

void mca_rank_run(McaReport *report, const McaReportOptions *options, McaPricedRuns runs,
                  McaArena *arena) {
  const McaProfiled *profiled = options->profiled;
  const McaProfile *profile = profiled->profile;
  Ranker ranker = {report, options, runs.items[0], arena, .decoders.arena = arena};
  sort_loops(report, 0, arena);
  add_functions(&ranker, runs);
  McaRunCost all = mca_own_cost(ranker.run->costs, 0, UINT64_MAX);
  double kernel_time = (double)mca_tallies_sum(mca_all_tallies(profile, MCA_TALLY_KERNEL_TIME));
  McaHotList *hot = MCA_NEW(arena, McaHotList, 1);
  *hot = (McaHotList){.command = profile->command,
                      .core = ranker.run->core,
                      .seconds = profile->kilohertz ? (all.time + kernel_time) / 1e9 : NAN,
                      .predicted_cycles = ranker.run->core ? mca_run_cycles(all) : NAN,
                      .measured_cycles = mca_measured_cycles(ranker.run, all),
                      .kernel_share = profile->ranks_by_time && ranker.run->whole > 0
                                          ? kernel_time / ranker.run->whole
                                          : NAN,
                      .ranks_by_time = profile->ranks_by_time};
  choose_rows(&ranker, hot);
  choose_advice(&ranker, hot);
  report->hot = hot;
  // The rows keep the reports that they point to, whether those stay in the top or not.
  if (options->top)
    sort_loops(report, options->top, arena);
  if (profile->has_counts && profile->ranks_by_time && !profile->runs_differ &&
      mca_has_strayed(all))
    mca_add_note(
        &report->findings, arena, "profile", (McaLocation){0},
        "%.0f%% of the time was in code that the counted run never reached, as when threads "
        "spin or a library chooses its code by the processor",
        100 * all.stray_time / ranker.run->whole);
  if (profile->has_counts && started_threads(profiled))
    mca_add_note(&report->findings, arena, "profile", (McaLocation){0},
                 "the program starts threads: the predictions leave out their waiting for each "
                 "other, at locks and for shared cache lines");
  for (size_t i = 0; i < profile->remarks.count + profiled->remarks.count; i++)
    mca_add_note(&report->findings, arena, "profile", (McaLocation){0}, "%s",
                 i < profile->remarks.count ? profile->remarks.items[i]
                                            : profiled->remarks.items[i - profile->remarks.count]);
}
