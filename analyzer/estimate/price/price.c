#include "estimate/price/price.h"

#include <math.h>

#include "estimate/premises.h"

// Where branches leave a choice, a trace has as many trips as make it about this long.
static const double WANTED_INSTRUCTIONS[] = {
    [MCA_CARE_SUMS] = 1, [MCA_CARE_BOUNDS] = 48, [MCA_CARE_SIMULATED] = 160};
enum { MOST_REPEATS = 8 };
// A member that runs less often than this does not make the figure a lower bound.
static const double RARE = 1e-4;

// One way through a sample, timed.
typedef struct Tally {
  McaCost cost; // of one trip, without its own mispredictions and memory
  McaTripTrace *trace;
  McaTraceTime time, per_trip;
  double overlap; // the share of their own cycles that spliced runs save
} Tally;

double mca_library_cycles(const McaCall *call) {
  return call->library ? call->library->cycles + call->bytes * call->library->cycles_per_byte : 0;
}

static double add_calls(const McaLevel *level, const McaVisit *visit, double weight,
                        McaCost *cost) {
  double in_library = 0;
  for (const McaCall *call = visit->calls.items; call < MCA_END(&visit->calls); call++) {
    if (call->run)
      mca_add_cost(cost, &call->run->price->whole, weight, MCA_PART_CALLS);
    in_library += weight * mca_library_cycles(call);
    if (!call->bytes_are_assumed)
      continue;
    uint64_t address = call->instruction->address;
    cost->least -= weight * call->bytes * call->library->cycles_per_byte;
    mca_add_doubt(cost, MCA_DOUBT_BYTES,
                  (McaDoubt){.stake = weight * mca_library_cycles(call),
                             .address = address,
                             .location = mca_routine_location(level->routine, address),
                             .amount = call->bytes});
  }
  return in_library;
}

static void add_inner_run(const McaRun *inner, double weight, McaCost *cost) {
  if (!mca_run_continues_parent(inner)) {
    mca_add_cost(cost, &inner->price->whole, weight, MCA_PART_INNER_LOOPS);
    return;
  }
  McaCost own = inner->price->whole;
  own.parts[MCA_PART_BRANCHES] += own.parts[MCA_PART_START_AND_END];
  own.parts[MCA_PART_START_AND_END] = 0;
  mca_add_cost(cost, &own, weight, MCA_PART_COUNT);
}

// The cycles of the trace belong to the level's own blocks and to what was spliced in. Where the
// whole takes less than those took alone, the spliced runs have overlapped.
static void add_up(const McaRoute *routes, size_t count, unsigned repeats, Tally *tally) {
  const McaLevel *level = routes->pass->level;
  double trips = (double)(count * repeats), own = 0, missing = 0, spliced = 0, in_library = 0;
  double own_latency = 0;
  for (const McaRoute *route = routes; route < routes + count; route++) {
    for (uint32_t i = 0; i < level->member_count; i++) {
      const McaVisit *visit = &route->pass->visits[i];
      double weight = route->weights[i] / (double)count, drawn = route->drawn[i] / trips;
      if (weight == 0)
        continue;
      spliced += route->spliced[i] / trips;
      if (visit->run)
        add_inner_run(visit->run, weight, &tally->cost);
      if (level->members[i].loop)
        continue;
      double cycles = mca_decoded_block(level->routine, level->members[i].block)->cycles;
      own += drawn * cycles;
      own_latency += drawn * mca_decoded_block(level->routine, level->members[i].block)->latency;
      missing += (weight - drawn) * cycles;
      in_library += add_calls(level, visit, weight, &tally->cost);
    }
  }
  McaTraceTime time = tally->time;
  tally->per_trip = (McaTraceTime){.cycles = time.cycles / trips,
                                   .throughput = time.throughput / trips,
                                   .with_calls = time.with_calls / trips,
                                   .overlapping = time.overlapping / trips,
                                   .overlapping_load = time.overlapping_load};
  // The inner loops have their own prices in L1. Where they were cut short, a load also meets
  // stores that are long done in a real run.
  double traced = tally->per_trip.cycles;
  if (spliced > 0 && (tally->trace->is_cut || time.throughput > time.flow))
    traced =
        fmin(traced, fmax(time.flow / trips, spliced + own + MCA_SHARE_OF_LATENCY * own_latency));
  double busy = (time.throughput + tally->trace->hidden) / trips;
  traced = fmax(traced, fmin(busy, spliced + own));
  double core = fmax(traced - spliced, fmin(own, traced * own / (own + spliced + MCA_NEVER)));
  double saved = mca_save_cycles(&tally->cost, core + spliced - traced);
  tally->overlap = spliced > 0 ? saved / spliced : 0;
  // A chain leaves the ports time for what the trace lacks.
  double slack = fmax(traced - tally->per_trip.throughput, 0);
  tally->trace->hidden += fmin(in_library, slack) * trips;
  missing = copysign(fmax(fabs(missing) - slack, 0), missing);
  mca_add_cycles(&tally->cost, MCA_PART_CORE, fmax(core + missing, core / 2));
  mca_add_cycles(
      &tally->cost, MCA_PART_CALLS,
      fmax(fmax(in_library - slack, 0), tally->per_trip.with_calls - tally->per_trip.cycles));
}

// As if the ports and the renamer were full, or else most latencies overlapped.
static McaTraceTime rough_time(const McaRoute *routes, size_t count, const McaTripTrace *trace) {
  const McaLevel *level = routes->pass->level;
  double cycles = 0, latency = 0;
  for (const McaRoute *route = routes; route < routes + count; route++) {
    for (uint32_t i = 0; i < level->member_count; i++) {
      if (route->drawn[i] == 0 || level->members[i].loop)
        continue;
      const McaDecodedBlock *block = mca_decoded_block(level->routine, level->members[i].block);
      cycles += route->drawn[i] * block->cycles;
      latency += route->drawn[i] * block->latency;
    }
  }
  return (McaTraceTime){.cycles = fmax(cycles, MCA_SHARE_OF_LATENCY * latency) + trace->spliced,
                        .throughput = cycles + trace->spliced,
                        .flow = cycles + trace->spliced,
                        .slots = (double)trace->instructions};
}

static Tally tally_of(McaPricer *pricer, McaRun *run, McaRoute *routes, size_t count,
                      unsigned repeats, McaCare care, McaArena *arena) {
  Tally tally = {.trace = mca_draw_trace(pricer, routes, count, repeats, arena)};
  McaError error;
  if (care == MCA_CARE_SUMS)
    tally.time = rough_time(routes, count, tally.trace);
  else if (!mca_time_trace(pricer, tally.trace, run->level->loop && !run->level->has_inner, care,
                           &tally.time, &error))
    run->price->failure = mca_strdup(pricer->arena, error.message);
  add_up(routes, count, repeats, &tally);
  return tally;
}

static McaRoute expected_route(const McaPass *pass, McaArena *arena) {
  double *weights = MCA_NEW(arena, double, pass->level->member_count);
  for (uint32_t i = 0; i < pass->level->member_count; i++)
    weights[i] = pass->visits[i].weight;
  return (McaRoute){.pass = pass, .shares = pass->shares, .weights = weights};
}

static unsigned repeats_for(const McaSample *sample, McaCare care) {
  const McaLevel *level = sample->passes->level;
  double length = 1;
  bool is_split = false;
  for (const McaPass *pass = sample->passes; pass < sample->passes + sample->pass_count; pass++) {
    for (uint32_t i = 0; i < level->way_count; i++)
      is_split |= pass->shares[i] > 0.5 / MOST_REPEATS && pass->shares[i] < 1 - 0.5 / MOST_REPEATS;
    for (uint32_t i = 0; i < level->member_count; i++) {
      const McaRun *inner = pass->visits[i].run;
      if (inner && inner->price->trace)
        length += pass->visits[i].weight * (double)inner->price->trace->instructions;
      else if (pass->visits[i].weight > 0 && !level->members[i].loop)
        length += pass->visits[i].weight * level->routine->blocks[level->members[i].block].count;
    }
  }
  return is_split ? (unsigned)fmin(ceil(WANTED_INSTRUCTIONS[care] / length), MOST_REPEATS) : 1;
}

// Replaces the range of `cost`, which is that of the expected way, by that of all ways.
static void widen_range(McaPricer *pricer, McaRun *run, const McaSample *sample, McaCare care,
                        McaCost *cost) {
  const McaMember *choice = NULL;
  bool has_unknown_counts = false;
  for (size_t i = 0; !choice && i < sample->pass_count; i++) {
    choice = mca_weightiest_choice(&sample->passes[i]);
    has_unknown_counts |= sample->passes[i].has_unknown_counts;
  }
  if (!choice && !has_unknown_counts)
    return;
  McaArena *scratch = mca_arena_child(pricer->arena);
  McaRoute *routes = MCA_NEW(scratch, McaRoute, sample->pass_count);
  McaCost ends[2] = {*cost, *cost};
  if (run->price->is_rough || run->level->routine != pricer->studied ||
      (run->level->has_inner && has_unknown_counts))
    care = MCA_CARE_SUMS;
  for (int is_dearest = 0; is_dearest <= (choice != NULL); is_dearest++) {
    for (size_t i = 0; i < sample->pass_count; i++)
      routes[i] = mca_extreme_route(&sample->passes[i], is_dearest, scratch);
    Tally tally = tally_of(pricer, run, routes, sample->pass_count, 1, care, scratch);
    ends[is_dearest] = tally.cost;
  }
  mca_arena_free(scratch);
  cost->least = fmin(cost->least, fmin(ends[0].least, ends[1].least));
  cost->most = fmax(cost->most, fmax(ends[0].most, ends[1].most));
  uint64_t address = choice ? mca_member_end(run->level, choice) : 0;
  if (choice)
    mca_add_doubt(cost, MCA_DOUBT_PATH,
                  (McaDoubt){.stake = fabs(mca_total(&ends[1]) - mca_total(&ends[0])),
                             .address = address,
                             .location = mca_routine_location(run->level->routine, address)});
}

// Whether its inner cycles are only further ways round the loop itself.
static bool continues_in_all(const McaPass *pass) {
  for (uint32_t i = 0; i < pass->level->member_count; i++)
    if (pass->visits[i].run && !mca_run_continues_parent(pass->visits[i].run))
      return false;
  return true;
}

// The last few percent are lost on a path that is a guess. Short integer operations seldom wait for
// each other, so their bounds are within a percent of the simulator. Among loops of unknown length
// or in a callee, not even the bounds matter.
static McaCare care_for(const McaPricer *pricer, const McaPass *pass) {
  const McaLevel *level = pass->level;
  if (!pass->has_unknown_counts && !mca_weightiest_choice(pass))
    return MCA_CARE_SIMULATED;
  if (level->routine != pricer->studied
          ? level->has_inner || !level->loop
          : level->has_inner && pass->has_unknown_counts && !continues_in_all(pass))
    return MCA_CARE_SUMS;
  return level->has_floats || !level->loop || (level->has_inner && !continues_in_all(pass))
             ? MCA_CARE_SIMULATED
             : MCA_CARE_BOUNDS;
}

static Tally price_sample(McaPricer *pricer, McaRun *run, McaSample *sample) {
  const McaLevel *level = run->level;
  McaRoute *routes = MCA_NEW(pricer->arena, McaRoute, sample->pass_count);
  for (size_t i = 0; i < sample->pass_count; i++)
    routes[i] = expected_route(&sample->passes[i], pricer->arena);
  McaCare care = care_for(pricer, sample->passes);
  run->price->is_rough |= care == MCA_CARE_SUMS;
  Tally tally = tally_of(pricer, run, routes, sample->pass_count, repeats_for(sample, care), care,
                         pricer->arena);
  sample->price->savings = MCA_NEW(pricer->arena, double, level->member_count);
  for (uint32_t i = 0; i < level->member_count; i++)
    if (routes->drawn[i] > 0)
      sample->price->savings[i] = tally.overlap * routes->spliced[i] / routes->drawn[i];

  // A branch misses most when it goes both ways alike, so that adds to the expected way's worst,
  // and not to the dearest way's.
  McaCost *cost = &sample->price->cost, misses = {0};
  *cost = tally.cost;
  widen_range(pricer, run, sample, care, cost);
  mca_add_mispredictions(pricer, sample, &misses);
  double most = fmax(cost->most, tally.cost.most + misses.most);
  mca_add_cost(cost, &misses, 1, MCA_PART_COUNT);
  cost->most = most;
  double by_overlap = tally.per_trip.overlapping - tally.per_trip.cycles;
  if (by_overlap > 0) {
    uint64_t address = tally.per_trip.overlapping_load;
    cost->most = fmax(most, tally.cost.most + by_overlap);
    mca_add_doubt(cost, MCA_DOUBT_OVERLAP,
                  (McaDoubt){.stake = by_overlap,
                             .address = address,
                             .location = mca_routine_location(level->routine, address)});
  }
  mca_add_alignment(pricer, run, sample, cost);
  mca_add_memory(pricer, sample, cost);
  mca_doubt_sample(sample, cost);
  cost->least = fmax(fmin(cost->least, mca_total(cost)), 0);
  cost->most = fmax(cost->most, mca_total(cost));
  return tally;
}

static void omit(McaPricer *pricer, McaRun *run, McaOmissionKind kind,
                 const McaInstruction *instruction) {
  McaOmission omission = mca_omission(kind, instruction);
  omission.location = mca_routine_location(run->level->routine, instruction->address);
  mca_add_omission(&run->price->omissions, omission, pricer->arena);
}

static void note_caveats(McaPricer *pricer, McaRun *run, uint32_t number, bool is_rare) {
  const McaDecodedBlock *block = mca_decoded_block(run->level->routine, number);
  for (uint32_t i = 0; block->has_caveats && i < block->count; i++) {
    const McaInstruction *instruction = &block->instructions[i];
    bool is_timed = mca_core_timing(pricer->core, instruction->form);
    if (!is_timed && !mca_core_has_extension(pricer->core, instruction->extension))
      omit(pricer, run, MCA_OMITS_UNSUPPORTED, instruction);
    else if (is_rare || instruction->flow.kind == MCA_FLOW_CALL || mca_library_repeat(instruction))
      continue;
    else if (!is_timed || (instruction->traits & MCA_TRAIT_SERIALIZING))
      omit(pricer, run, is_timed ? MCA_OMITS_VARIABLE_COST : MCA_OMITS_UNTIMED, instruction);
  }
}

static void price_run(McaPricer *pricer, McaRun *run);

static void price_inside(McaPricer *pricer, McaRun *run, McaRun *inner, bool is_rare) {
  price_run(pricer, inner);
  const McaRunPrice *price = inner->price;
  if (price->failure && !is_rare)
    run->price->failure = price->failure;
  for (size_t i = 0; i < price->omissions.count; i++) {
    McaOmission omission = price->omissions.items[i];
    // A function may choose its code by the processor, so what a callee holds need not run.
    if (omission.kind == MCA_OMITS_UNSUPPORTED && !inner->level->loop)
      omission.kind = MCA_OMITS_UNTIMED;
    if (!is_rare)
      mca_add_omission(&run->price->omissions, omission, pricer->arena);
  }
}

static void price_members(McaPricer *pricer, McaRun *run, McaPass *pass) {
  for (uint32_t i = 0; i < run->level->member_count; i++) {
    const McaVisit *visit = &pass->visits[i];
    bool is_rare = visit->weight < RARE;
    if (visit->run) {
      price_inside(pricer, run, visit->run, is_rare);
    } else if (visit->weight > 0 && !run->level->members[i].loop) {
      note_caveats(pricer, run, run->level->members[i].block, is_rare);
    }
    for (size_t j = 0; j < visit->calls.count; j++) {
      const McaCall *call = &visit->calls.items[j];
      if (call->run)
        price_inside(pricer, run, call->run, is_rare);
      else if (!call->library && !is_rare)
        omit(pricer, run, MCA_OMITS_CALL, call->instruction);
    }
  }
}

static void price_whole(const McaPricer *pricer, McaRun *run) {
  McaRunPrice *price = run->price;
  McaCost *whole = &price->whole;
  mca_add_cost(whole, &price->round, run->rounds + run->last, MCA_PART_COUNT);
  double exit = mca_exit_cycles(pricer, run);
  mca_add_cycles(whole, MCA_PART_START_AND_END, exit);
  if (run->origin < MCA_COUNT_ASSUMED)
    return;
  whole->least = price->round.least * run->last;
  if (mca_run_continues_parent(run))
    return;
  const McaLevel *level = run->level;
  const McaLoopFacts *facts = mca_level_facts(level);
  double elements = mca_run_trips(run) * fmax(mca_level_elements(level), 1) * run->trips_per_round;
  mca_add_doubt(
      whole, MCA_DOUBT_COUNT,
      (McaDoubt){
          .stake = mca_total(whole),
          .address = level->routine->graph->blocks[level->members[level->header].block].address,
          .location = facts ? facts->location : (McaLocation){0},
          .amount = run->origin == MCA_COUNT_ASSUMED ? MCA_ASSUMED_ELEMENTS : round(elements)});
}

static void price_run(McaPricer *pricer, McaRun *run) {
  McaRunPrice *price = run->price;
  if (price->is_priced)
    return;
  price->is_priced = true;
  double covered = 0;
  for (McaSample *sample = run->samples.items; sample < MCA_END(&run->samples); sample++) {
    for (size_t i = 0; i < sample->pass_count; i++)
      price_members(pricer, run, &sample->passes[i]);
    Tally tally = price_sample(pricer, run, sample);
    double share = mca_sample_share(run, sample);
    mca_add_cost(&price->round, &sample->price->cost, share, MCA_PART_COUNT);
    if (covered < 0.5) {
      price->trace = tally.trace;
      price->time = tally.time;
    }
    covered += share;
  }
  price_whole(pricer, run);
}

// A short run overlaps with the next, and a call of the library may be all that is left of a loop.
static bool bears_on_loops(const McaPass *pass) {
  for (uint32_t i = 0; i < pass->level->member_count; i++) {
    const McaVisit *visit = &pass->visits[i];
    if (visit->run && visit->run->origin < MCA_COUNT_ASSUMED)
      return true;
    for (size_t j = 0; pass->level->routine->graph->facts && j < visit->calls.count; j++)
      if (visit->calls.items[j].bytes > 0)
        return true;
  }
  return false;
}

void mca_price(McaPricer *pricer, McaRun *run, bool is_wanted) {
  mca_find_reuse(pricer, run);
  McaSample *sample = run->samples.items;
  if (is_wanted || run->level->loop || bears_on_loops(sample->passes)) {
    price_run(pricer, run);
    return;
  }
  sample->price->savings = MCA_NEW(pricer->arena, double, run->level->member_count);
  for (uint32_t i = 0; i < run->level->member_count; i++)
    if (sample->passes->visits[i].run)
      price_run(pricer, sample->passes->visits[i].run);
}
