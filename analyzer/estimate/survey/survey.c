// The run of a loop from its entry to its exits, and the survey as a whole.
#include <assert.h>
#include <math.h>

#include "elf/functions.h"
#include "estimate/survey/surveyor.h"

enum { WORK_PER_BYTE = 12, MOST_ROUNDS_OF_SIZES = 5 };

// What a value of the probe is once the loop has ended. `rounds` is a symbol for its count.
static McaValue value_at_exit(McaSurveyor *surveyor, const McaLoopProbe *probe,
                              const McaCount *count, McaValue rounds, McaValue value) {
  McaValues *values = &surveyor->machine.values;
  uint32_t own = mca_depth_bit(surveyor->depth);
  McaNature nature = mca_nature(values, value);
  McaValue start, step_value;
  if (!(nature.loops & own))
    return value;
  if (mca_split_value(surveyor, probe, value, &start, &step_value)) {
    McaNature step = mca_nature(values, step_value);
    if (step.has_number && count && count->is_exact && step.number % count->step == 0)
      return mca_add_values(values, start, count->span, step.number / count->step);
    if (step.has_number)
      return mca_add_values(values, start, rounds, step.number);
    nature = mca_join_natures(mca_nature(values, start), step);
  } else {
    // What the loop started from is not told apart any more.
    nature.loops |= surveyor->machine.loops;
  }
  nature = mca_join_natures(nature, mca_nature(values, rounds));
  nature.loops &= ~own;
  nature.loads = nature.operations = 0;
  return mca_unknown(values, nature);
}

static void leave_loop(McaSurveyor *surveyor, const McaLoopProbe *probe, const McaCount *count,
                       McaState *state) {
  McaValues *values = &surveyor->machine.values;
  McaSymbolInfo info = {.nature = {.from_data = true, .loops = surveyor->machine.loops}};
  if (count)
    info.nature = mca_nature(values, count->span);
  info.nature.loops &= ~mca_depth_bit(surveyor->depth);
  info.nature.has_number = count && count->has_rounds;
  info.nature.number = count ? count->rounds : 0;
  McaValue rounds = info.nature.has_number && !info.nature.loops && !info.nature.is_supposed
                        ? mca_constant(values, count->rounds)
                        : mca_new_symbol(values, info);
  for (size_t i = 0; i < probe->variables.count; i++) {
    McaRegister reg = probe->variables.items[i].reg;
    state->registers[reg] = value_at_exit(surveyor, probe, count, rounds, state->registers[reg]);
  }
  for (uint32_t i = 0; i < state->slot_count; i++)
    state->slots[i].value = value_at_exit(surveyor, probe, count, rounds, state->slots[i].value);
  state->test = (McaTest){0};
}

// Far past the budget, a probe takes an inner loop to change all that it writes, and looks no
// further. Otherwise a deep nest would cost the square of its depth.
static void skip_loop(McaSurveyor *surveyor, McaLevel *level, McaState *entry, double *exit_shares,
                      McaState **exit_states) {
  for (unsigned reg = 0; (reg = mca_set_next(&level->written, reg));)
    if (reg != surveyor->machine.isa->stack_pointer)
      entry->registers[reg] = mca_new_data(&surveyor->machine);
  entry->slot_count = 0;
  entry->test = (McaTest){0};
  for (size_t i = 0; i < level->exits.count; i++) {
    exit_shares[i] = 1 / (double)level->exits.count;
    exit_states[i] = mca_copy_state(surveyor, entry);
  }
  mca_release_state(surveyor, entry);
}

// A count that is not the loop's own is of all the ways round, and the inner cycles take their
// part.
static void count_inner_trips(McaRun *run, bool has_own_count) {
  run->trips_per_round = 1;
  for (size_t i = 0; run->level->has_inner && i < run->samples.count; i++) {
    const McaSample *sample = &run->samples.items[i];
    for (uint32_t j = 0; j < run->level->member_count; j++) {
      const McaVisit *visit = &sample->passes->visits[j];
      const McaRun *inner = visit->run;
      if (!inner || !mca_run_continues_parent(inner))
        continue;
      // A cycle shares its first trip with the loop around it. An inlined recursion does not.
      double trips = inner->level->has_recursion
                         ? (inner->rounds + inner->last) * inner->trips_per_round
                         : (inner->rounds + 1) * inner->trips_per_round - 1;
      run->trips_per_round += mca_sample_share(run, sample) * visit->weight * trips;
    }
  }
  if (!has_own_count && run->origin != MCA_COUNT_GUESSED && run->trips_per_round > 1)
    run->rounds = fmax((run->rounds + 1) / run->trips_per_round - 1, 0);
}

McaRun *mca_run_loop(McaSurveyor *surveyor, McaLevel *level, McaState *entry, double lead_in,
                     bool is_recorded, double *exit_shares, McaState **exit_states) {
  mca_level_summarize(level);
  if (!is_recorded && surveyor->work < -surveyor->options.base_work) {
    skip_loop(surveyor, level, entry, exit_shares, exit_states);
    return NULL;
  }
  assert(surveyor->depth < MCA_MAX_LOOP_DEPTH);
  uint32_t outer_loops = surveyor->machine.loops;
  surveyor->running[++surveyor->depth] = (McaRunning){0};
  surveyor->machine.loops |= mca_depth_bit(surveyor->depth);

  McaRun run = {.level = level, .depth = surveyor->depth};
  McaLoopProbe probe = mca_probe(surveyor, level, entry);
  probe.lead_in = lead_in;
  McaCount count = mca_count_loop(surveyor, &probe, &run, is_recorded, exit_shares);
  if (is_recorded) {
    mca_sample_loop(surveyor, &probe, &count, entry, &run);
    count_inner_trips(&run, count.has_rounds);
  }
  for (size_t i = 0; i < level->exits.count; i++) {
    if (exit_shares[i] == 0 || !probe.walk.exit_states[i])
      continue;
    exit_states[i] = probe.walk.exit_states[i];
    probe.walk.exit_states[i] = NULL;
    leave_loop(surveyor, &probe, count.counting[i] ? &count : NULL, exit_states[i]);
  }
  mca_release_walk(surveyor, &probe.walk);
  mca_release_state(surveyor, entry);
  surveyor->machine.loops = outer_loops;
  surveyor->depth--;
  return is_recorded ? mca_copy(surveyor->arena, &run, sizeof run) : NULL;
}

// The code just before the loop shows which of its pointers lie a constant apart.
static void relate_registers(McaSurveyor *surveyor, const McaLevel *level, McaState *state) {
  McaValues *values = &surveyor->machine.values;
  McaFlowGraph *graph = level->routine->graph;
  McaBytes header = {.address = graph->blocks[level->members[level->header].block].address};
  McaCode code = {.shape = MCA_SHAPE_LOOP, .path = &header, .path_count = 1};
  mca_read_prelude(graph, &code, surveyor->arena);
  for (size_t i = 0; i < code.fact_count; i++) {
    const McaEntryFact *fact = &code.facts[i], *first = code.facts;
    while (first->origin != fact->origin)
      first++;
    if (fact->origin && fact->origin < MCA_ORIGIN_PACKED &&
        fact->reg != surveyor->machine.isa->stack_pointer)
      state->registers[fact->reg] = mca_add_values(
          values, state->registers[first->reg],
          mca_constant(values, (int64_t)((uint64_t)fact->offset - (uint64_t)first->offset)), 1);
  }
}

static McaRun *run_once(McaSurveyor *surveyor, McaRoutine *routine, uint32_t loop,
                        const McaState *entry) {
  McaState *state = mca_copy_state(surveyor, entry);
  surveyor->work = surveyor->options.base_work + WORK_PER_BYTE * (int64_t)routine->graph->code.size;
  surveyor->machine.latest_call = surveyor->left_instance = 0;
  surveyor->has_new_sizes = false;
  surveyor->machine.exposed = INT64_MAX;
  if (loop == MCA_NO_LOOP) {
    uint64_t known = surveyor->machine.stored_arguments;
    mca_add_argument_slots(&surveyor->machine, state);
    McaRun *call = mca_run_function(surveyor, routine, state);
    surveyor->has_new_sizes |= surveyor->machine.stored_arguments != known;
    return call;
  }
  McaLevel *level = mca_level(routine, loop);
  relate_registers(surveyor, level, state);
  routine->is_running = true;
  McaRun *run = mca_run_loop(surveyor, level, state, 0, true,
                             MCA_NEW(surveyor->arena, double, level->exits.count),
                             MCA_NEW(surveyor->arena, McaState *, level->exits.count));
  routine->is_running = false;
  return run;
}

McaRun *mca_survey_loop(McaRoutine *routine, uint32_t loop, McaSurveyOptions options) {
  McaRoutines *routines = routine->routines;
  McaState entry;
  McaArena *scratch = mca_arena_child(routines->arena);
  McaSurveyor *surveyor = MCA_NEW(scratch, McaSurveyor, 1);
  surveyor->machine = mca_interpreter(routines->binary->program->image, &entry, scratch);
  surveyor->routines = routines;
  surveyor->options = options;
  surveyor->arena = routines->arena;
  surveyor->scratch = scratch;
  surveyor->bases = mca_numbering_new(scratch);
  mca_number_of_terms(surveyor->bases, &(McaSum){0});
  McaRun *run = run_once(surveyor, routine, loop, &entry);
  for (int round = 1; surveyor->has_new_sizes && round < MOST_ROUNDS_OF_SIZES; round++)
    run = run_once(surveyor, routine, loop, &entry);
  mca_arena_free(scratch);
  return run;
}

McaRun *mca_survey(McaRoutine *routine, McaSurveyOptions options) {
  return mca_survey_loop(routine, MCA_NO_LOOP, options);
}
