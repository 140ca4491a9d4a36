// Draws the trace of a sample, and has the core model time it.
#include <math.h>
#include <string.h>

#include "elf/functions.h"
#include "estimate/price/price.h"

// A trace is no longer than this, unless its own blocks are.
enum { LONGEST_TRACE = 3000, LONGEST_ROUGH_TRACE = 300 };
// Of a cycle whose count is a guess, a start is enough.
enum { GUESSED_TRIPS = 2 };

typedef struct Drawer {
  McaPricer *pricer;
  McaArena *arena;
  McaTripTrace *trace;
  size_t *cursors; // by member: the next trip to splice in from its own trace
  const McaFlowBlock *before;
} Drawer;

static void add_piece(Drawer *drawer, McaPiece piece) {
  if (!piece.bytes.size)
    return;
  *MCA_PUSH(drawer->arena, &drawer->trace->pieces) = piece;
  drawer->trace->instructions += piece.instructions;
}

static void add_handovers(Drawer *drawer, McaHandovers handovers) {
  for (size_t i = 0; i < handovers.count; i++)
    *MCA_PUSH(drawer->arena, &drawer->trace->handovers) = handovers.items[i];
}

// Returns the cycles that the core model gave the spliced code where it came from.
static double splice(Drawer *drawer, const McaRun *run, size_t trips, size_t *cursor) {
  const McaTripTrace *inner = run->price->trace;
  size_t before = drawer->trace->instructions, first_trip = *cursor;
  // How work of unknown size overlaps with its neighbours is lost in the doubt about that size.
  if (!inner || !inner->instructions || run->price->has_unknown_size ||
      (run->price->is_rough && before + inner->instructions > LONGEST_ROUGH_TRACE)) {
    drawer->trace->is_cut |= run->level->loop;
    return 0;
  }
  for (size_t i = 0; i < trips; i++) {
    size_t trip = *cursor % inner->trip_ends.count, length = 0;
    size_t first = trip ? inner->trip_ends.items[trip - 1] : 0, end = inner->trip_ends.items[trip];
    for (size_t j = first; j < end; j++)
      length += inner->pieces.items[j].instructions;
    if (drawer->trace->instructions + length > LONGEST_TRACE)
      break;
    for (size_t j = first; j < end; j++)
      add_piece(drawer, inner->pieces.items[j]);
    ++*cursor;
  }
  if (!first_trip)
    add_handovers(drawer, inner->handovers);
  drawer->trace->is_cut |=
      inner->is_cut || (double)(*cursor - first_trip) < round(run->rounds + run->last);
  double share = (double)(drawer->trace->instructions - before) / (double)inner->instructions;
  drawer->trace->spliced += share * run->price->time.cycles;
  drawer->trace->hidden += share * inner->hidden;
  return share * run->price->time.cycles;
}

// What follows a run cannot overlap with more of it than the reorder buffer holds. Half as much
// again lets the core reach the loop's steady pace.
static size_t trips_to_splice(const McaPricer *pricer, const McaRun *run) {
  const McaTripTrace *inner = run->price->trace;
  double trips = round(run->rounds + run->last);
  if (!inner || !inner->instructions)
    return 0;
  if (run->origin >= MCA_COUNT_ASSUMED)
    return (size_t)fmin(trips, GUESSED_TRIPS);
  double length = (double)inner->instructions / (double)inner->trip_ends.count;
  return (size_t)fmin(trips, ceil(1.5 * pricer->core->parameters.reorder_buffer / length));
}

static void add_block(Drawer *drawer, McaRoute *route, uint32_t index) {
  McaRoutine *routine = route->pass->level->routine;
  uint32_t number = route->pass->level->members[index].block;
  const McaFlowBlock *block = &routine->graph->blocks[number];
  const McaDecodedBlock *decoded = mca_decoded_block(routine, number);
  const McaVisit *visit = &route->pass->visits[index];
  McaPiece rest = {mca_block_bytes(routine->graph, number), decoded->count};
  bool runs = mca_block_runs_after(block, drawer->before ? drawer->before : block);
  drawer->before = block;
  for (size_t i = 0; runs && i < visit->calls.count; i++) {
    const McaCall *call = &visit->calls.items[i];
    if (!call->run)
      continue;
    McaPiece head = rest;
    head.bytes.size = call->instruction->address + call->instruction->length - rest.bytes.address;
    rest.instructions = decoded->count - (uint32_t)(call->instruction - decoded->instructions) - 1;
    head.instructions -= rest.instructions;
    rest.bytes = mca_bytes_after(rest.bytes, head.bytes.size);
    add_piece(drawer, head);
    route->spliced[index] += splice(drawer, call->run, 1, &drawer->cursors[index]);
  }
  if (runs)
    add_piece(drawer, rest);
}

// Each way is owed its share of the visits, and the one that is owed most is taken. NULL if none
// stays in the level.
static const McaWay *choose_way(const McaRoute *route, const McaMember *member, double *owed) {
  uint32_t best = UINT32_MAX;
  for (uint32_t i = member->first_way; i < member->first_way + member->way_count; i++) {
    owed[i] += route->shares[i];
    best = route->shares[i] > 0 && (best == UINT32_MAX || owed[i] > owed[best]) ? i : best;
  }
  if (best == UINT32_MAX)
    return NULL;
  owed[best] -= 1;
  return &route->pass->level->ways[best];
}

static void draw_trip(Drawer *drawer, McaRoute *route, double *owed) {
  const McaPass *pass = route->pass;
  const McaLevel *level = pass->level;
  McaTripTrace *trace = drawer->trace;
  for (uint32_t index = level->header;;) {
    const McaRun *inner = pass->visits[index].run;
    if (index == level->top && !trace->trip_ends.count) {
      trace->top = trace->pieces.count;
      trace->facts = pass->at_top;
    }
    route->drawn[index]++;
    if (inner)
      route->spliced[index] +=
          splice(drawer, inner, trips_to_splice(drawer->pricer, inner), &drawer->cursors[index]);
    else if (!level->members[index].loop)
      add_block(drawer, route, index);
    const McaWay *way = choose_way(route, &level->members[index], owed);
    if (!way || way->kind != MCA_WAY_ONWARD)
      break;
    index = way->to;
  }
  *MCA_PUSH(drawer->arena, &trace->trip_ends) = trace->pieces.count;
}

McaTripTrace *mca_draw_trace(McaPricer *pricer, McaRoute *routes, size_t count, unsigned repeats,
                             McaArena *arena) {
  const McaLevel *level = routes->pass->level;
  Drawer drawer = {.pricer = pricer,
                   .arena = arena,
                   .trace = MCA_NEW(arena, McaTripTrace, 1),
                   .cursors = MCA_NEW(arena, size_t, level->member_count)};
  double *owed = MCA_NEW(arena, double, level->way_count);
  drawer.trace->facts = routes->pass->at_header;
  for (size_t i = 0; i < count; i++) {
    add_handovers(&drawer, routes[i].pass->handovers);
    routes[i].drawn = MCA_NEW(arena, double, level->member_count);
    routes[i].spliced = MCA_NEW(arena, double, level->member_count);
  }
  for (size_t i = 0; i < count * repeats; i++)
    draw_trip(&drawer, &routes[i % count], owed);
  return drawer.trace;
}

// What the analysis reads of `code`, as bytes.
static size_t number_of_code(McaPricer *pricer, const McaCode *code, McaAnalysisOptions options,
                             McaArena *scratch) {
  size_t count = 0, overlaps = options.known_overlap_count;
  uint64_t *key =
      MCA_NEW(scratch, uint64_t, 2 * (code->path_count + code->fact_count + overlaps) + 2);
  key[count++] = (uint64_t)overlaps << 32 | options.skips_simulation;
  for (size_t i = 0; i < overlaps; i++) {
    key[count++] = options.known_overlaps[i].store;
    key[count++] = options.known_overlaps[i].load;
  }
  key[count++] = (uint64_t)code->path_count << 32 | code->alignment << 1 | code->shape;
  for (size_t i = 0; i < code->path_count; i++) {
    key[count++] = code->path[i].address;
    key[count++] = code->path[i].size;
  }
  for (size_t i = 0; i < code->fact_count; i++) {
    key[count++] = (uint64_t)code->facts[i].reg << 16 | code->facts[i].origin;
    key[count++] = (uint64_t)code->facts[i].offset;
  }
  size_t number = mca_number_of_bytes(pricer->timed_codes, key, count * sizeof *key);
  if (number == pricer->times.count)
    (void)MCA_PUSH(pricer->arena, &pricer->times);
  return number;
}

// Makes each call of a mathematical function an operation from its argument to its result. False if
// there is none.
static bool give_library_latencies(const McaPricer *pricer, McaListing *listing, McaArena *arena) {
  const McaRoutines *routines = pricer->routines;
  const McaInstruction *original = listing->instructions;
  for (size_t i = 0; i < listing->count; i++) {
    const McaLibraryFunction *function =
        original[i].flow.kind == MCA_FLOW_CALL
            ? mca_library_function(routines->binary->program, mca_call_target(&original[i]))
            : NULL;
    if (!function || function->kind != MCA_LIBRARY_MATH)
      continue;
    if (listing->instructions == original)
      listing->instructions = mca_copy(arena, original, listing->count * sizeof *original);
    McaInstruction *call = &listing->instructions[i];
    McaRegisterUse number = {
        .reg = routines->convention.float_argument, .file = MCA_FILE_VECTOR, .bits = 64};
    call->reads[0] = call->writes[0] = number;
    call->writes[0].reg = routines->convention.float_result;
    call->read_count = call->write_count = 1;
    call->access_count = call->update_count = 0;
    call->traits = 0;
    call->has_given_latency = true;
    call->given_latency = (uint16_t)function->latency;
  }
  return listing->instructions != original;
}

static double cycles_of(const McaPricer *pricer, const McaAnalysis *analysis, bool is_placed) {
  return pricer->anywhere && !is_placed ? analysis->cycles_anywhere : analysis->cycles;
}

// Arrays behind two pointers are taken to lie apart, as everywhere.
static McaTraceTime time_of(const McaPricer *pricer, const McaAnalysis *analysis, bool is_placed,
                            McaArena *arena) {
  McaListing listing = analysis->block.listing;
  McaTraceTime time = {.cycles = cycles_of(pricer, analysis, is_placed),
                       .slots = analysis->block.slots};
  for (McaBottleneck kind = 0; kind < MCA_BOUND_DEPENDENCY; kind++)
    time.flow = fmax(time.flow, fmin(analysis->bounds[kind].cycles, time.cycles));
  time.throughput = fmax(time.flow, fmin(analysis->bounds[MCA_BOUND_MEMORY].cycles, time.cycles));
  for (size_t i = 0; i < analysis->overlap_count; i++)
    if (analysis->overlaps[i].kind != MCA_OVERLAP_POINTERS)
      time.overlapping_load = listing.instructions[analysis->overlaps[i].load].address;
  McaAnalysis other;
  McaError ignored;
  McaAnalysisOptions overlapping = {.bounds_only = true,
                                    .possible_overlaps = true,
                                    .ignored_overlaps = 1U << MCA_OVERLAP_POINTERS};
  if (time.overlapping_load && !is_placed &&
      mca_analyze(&listing, pricer->core, overlapping, arena, &other, &ignored))
    time.overlapping = other.bounds[MCA_BOUND_DEPENDENCY].cycles;
  if (analysis->lower_bound && give_library_latencies(pricer, &listing, arena) &&
      mca_analyze(&listing, pricer->core, (McaAnalysisOptions){.bounds_only = true}, arena, &other,
                  &ignored))
    time.with_calls = other.bounds[MCA_BOUND_DEPENDENCY].cycles;
  return time;
}

static bool analyze(McaPricer *pricer, const McaCode *code, McaAnalysisOptions options,
                    bool is_placed, McaArena *arena, McaAnalysis *analysis, McaError *error) {
  McaListing listing;
  options.anywhere = pricer->anywhere && !is_placed;
  if (!mca_decode_code(code, pricer->core, pricer->decoders, arena, &listing, error) ||
      !mca_analyze(&listing, pricer->core, options, arena, analysis, error))
    return false;
  if (analysis->has_figure && pricer->routines) {
    size_t number = number_of_code(pricer, code, options, arena);
    pricer->times.items[number] = time_of(pricer, analysis, is_placed, arena);
  }
  return true;
}

bool mca_analyze_path(McaPricer *pricer, const McaCode *code, McaArena *arena,
                      McaAnalysis *analysis, McaError *error) {
  return analyze(pricer, code, (McaAnalysisOptions){0}, false, arena, analysis, error);
}

bool mca_time_trace(McaPricer *pricer, const McaTripTrace *trace, bool is_innermost, McaCare care,
                    McaTraceTime *time, McaError *error) {
  const McaBinary *binary = pricer->routines->binary;
  size_t count = trace->pieces.count;
  *time = (McaTraceTime){0};
  if (!count)
    return true;
  McaArena *scratch = mca_arena_child(pricer->arena);
  MCA_LIST(McaBytes) runs = {0};
  for (size_t i = 0; i < count; i++) {
    McaBytes bytes = trace->pieces.items[(trace->top + i) % count].bytes;
    McaBytes *last = runs.count ? &runs.items[runs.count - 1] : NULL;
    if (last && last->address + last->size == bytes.address &&
        last->data + last->size == bytes.data)
      last->size += bytes.size;
    else
      *MCA_PUSH(scratch, &runs) = bytes;
  }
  // An innermost loop is tried at each place that the linker may give it, and so is a trace that
  // has one spliced in, or the two would disagree.
  bool is_movable = is_innermost || trace->spliced > 0;
  McaCode code = {.isa = pricer->core->isa,
                  .path = runs.items,
                  .path_count = runs.count,
                  .facts = trace->facts.items,
                  .fact_count = trace->facts.count,
                  .latencies = binary->latencies,
                  .latency_count = binary->latency_count,
                  .alignment =
                      is_movable ? mca_image_alignment(binary->program->image, runs.items->address)
                                 : 0};
  McaAnalysisOptions options = {.skips_worst_place = true,
                                .known_overlaps = trace->handovers.items,
                                .known_overlap_count = trace->handovers.count};
  // A simulation of the same code serves too, if there has been one.
  size_t number = number_of_code(pricer, &code, options, scratch);
  options.skips_simulation = care < MCA_CARE_SIMULATED;
  if (pricer->times.items[number].cycles == 0 && options.skips_simulation)
    number = number_of_code(pricer, &code, options, scratch);
  McaAnalysis analysis;
  bool is_timed = pricer->times.items[number].cycles > 0 ||
                  analyze(pricer, &code, options, !is_innermost, scratch, &analysis, error);
  *time = pricer->times.items[number];
  mca_arena_free(scratch);
  return is_timed;
}
