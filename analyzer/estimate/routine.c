#include "estimate/routine.h"

#include <assert.h>
#include <math.h>

#include "elf/callees.h"
#include "estimate/library.h"

McaRoutines *mca_routines(const McaBinary *binary, const McaCore *core, const McaDecoder *decoder,
                          size_t callee_bytes, McaArena *arena) {
  McaRoutines *routines = MCA_NEW(arena, McaRoutines, 1);
  *routines = (McaRoutines){.binary = binary,
                            .core = core,
                            .decoder = decoder,
                            .convention = mca_convention(decoder->isa),
                            .arena = arena,
                            .callee_bytes = callee_bytes,
                            .addresses = mca_numbering_new(arena)};
  return routines;
}

McaRoutine *mca_routine(McaRoutines *routines, const McaFunction *function,
                        const McaFunctionFacts *facts) {
  McaArena *arena = routines->arena;
  size_t number =
      mca_number_of_bytes(routines->addresses, &function->code.address, sizeof(uint64_t));
  if (number < routines->known.count)
    return routines->known.items[number];
  McaFlowSource source = {.program = routines->binary->program,
                          .facts = facts,
                          .run = routines->binary->run,
                          .decoder = routines->decoder,
                          .code = function->code};
  McaFlowGraph *graph = mca_flow_graph(&source, arena);
  McaRoutine *routine = *MCA_PUSH(arena, &routines->known) = MCA_NEW(arena, McaRoutine, 1);
  *routine = (McaRoutine){.routines = routines,
                          .graph = graph,
                          .blocks = MCA_NEW(arena, McaDecodedBlock, graph->block_count),
                          .levels = MCA_NEW(arena, McaLevel *, graph->loops.count),
                          .block_members = MCA_NEW(arena, uint32_t, graph->block_count),
                          .loop_members = MCA_NEW(arena, uint32_t, graph->loops.count)};
  for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
    McaBlockList members = graph->loops.items[loop].members;
    for (uint32_t i = 0; i < members.count; i++) {
      uint32_t own = graph->blocks[members.items[i]].loop;
      *(own == loop ? &routine->block_members[members.items[i]] : &routine->loop_members[own]) = i;
    }
  }
  return routine;
}

// Its slots at the renamer, or the time on its own ports where those are slower.
static double added_cycles(const McaCore *core, const McaTiming *timing) {
  double cycles = (timing && timing->slots ? timing->slots : 1.0) / core->parameters.issue_width;
  for (unsigned i = 0; timing && i < timing->use_count; i++) {
    const McaPortUse *use = &timing->uses[i];
    float work = use->cycles * (float)use->count;
    double busy = work > 1 ? work / (double)__builtin_popcount(use->ports | !use->ports) : 0;
    cycles = busy > 1 ? fmax(cycles, busy) : cycles;
  }
  return timing ? fmax(cycles, timing->min_cycles) : cycles;
}

// Instructions are large, so it pays to count them first. One that fails to decode takes room too.
static size_t most_instructions(const McaDecoder *decoder, McaBytes code) {
  if (decoder->isa->instruction_alignment > 1)
    return code.size / decoder->isa->instruction_alignment + 1;
  size_t count = 0;
  McaFlow flow;
  for (size_t offset = 0, length = 1; offset < code.size && length; offset += length, count++)
    length = decoder->isa->scan(decoder->state, mca_bytes_after(code, offset), &flow);
  return count;
}

const McaDecodedBlock *mca_decoded_block(McaRoutine *routine, uint32_t block) {
  McaDecodedBlock *decoded = &routine->blocks[block];
  if (decoded->is_decoded)
    return decoded;
  const McaRoutines *routines = routine->routines;
  const McaDecoder *decoder = routines->decoder;
  int scalable_bits = routines->core->parameters.scalable_vector_bits;
  McaBytes code = mca_block_bytes(routine->graph, block);
  McaInstruction *instructions =
      mca_alloc_unset(routines->arena, most_instructions(decoder, code), sizeof *instructions);
  for (size_t offset = 0; offset < code.size; decoded->count++) {
    McaInstruction *instruction = &instructions[decoded->count];
    if (!decoder->isa->decode(decoder->state, mca_bytes_after(code, offset),
                              scalable_bits ? (unsigned)scalable_bits : MCA_LEAST_SCALABLE_BITS,
                              instruction))
      break;
    const McaTiming *timing = mca_core_timing(routines->core, instruction->form);
    decoded->cycles += added_cycles(routines->core, timing);
    decoded->latency += timing ? timing->latency : 0;
    decoded->has_caveats |= !timing || (instruction->traits & MCA_TRAIT_SERIALIZING);
    offset += instruction->length;
  }
  decoded->instructions = instructions;
  decoded->is_decoded = true;
  return decoded;
}

uint32_t mca_member_holding(const McaLevel *level, uint32_t block) {
  const McaFlowGraph *graph = level->routine->graph;
  uint32_t inner = graph->blocks[block].loop;
  if (inner == level->loop)
    return level->routine->block_members[block];
  while (graph->loops.items[inner].parent != level->loop)
    inner = graph->loops.items[inner].parent;
  return level->routine->loop_members[inner];
}

static McaWay way_to(const McaLevel *level, uint32_t from, uint32_t target, double share) {
  const McaFlowGraph *graph = level->routine->graph;
  McaWay way = {.kind = MCA_WAY_ONWARD, .from = from, .target = target, .share = share};
  if (!mca_loop_holds(graph, level->loop, target))
    way.kind = MCA_WAY_EXIT;
  else if (level->loop != MCA_NO_LOOP && target == graph->loops.items[level->loop].header)
    way.kind = MCA_WAY_ROUND;
  else
    way.to = mca_member_holding(level, target);
  return way;
}

static void list_ways(McaLevel *level, McaMember *members) {
  McaRoutine *routine = level->routine;
  McaArena *arena = routine->routines->arena;
  MCA_LIST(McaWay) ways = {0};
  for (uint32_t i = 0; i < level->member_count; i++) {
    const McaFlowBlock *block = &routine->graph->blocks[members[i].block];
    const McaLevel *inner = members[i].loop ? mca_level(routine, members[i].loop) : NULL;
    members[i].first_way = (uint32_t)ways.count;
    for (size_t j = 0; inner && j < inner->exits.count; j++)
      *MCA_PUSH(arena, &ways) = way_to(level, i, inner->ways[inner->exits.items[j]].target, 0);
    for (uint32_t j = 0; !inner && j < block->successor_count; j++)
      *MCA_PUSH(arena, &ways) = way_to(level, i, block->successors[j], block->shares[j]);
    if (!inner && !block->successor_count && block->ending != MCA_FLOW_STOP)
      *MCA_PUSH(arena, &ways) =
          (McaWay){.kind = MCA_WAY_ROUND, .from = i, .target = MCA_NO_BLOCK, .share = 1};
    members[i].way_count = (uint32_t)ways.count - members[i].first_way;
  }
  level->ways = ways.items;
  level->way_count = (uint32_t)ways.count;
  for (uint32_t i = 0; i < level->way_count; i++) {
    McaWay *way = &level->ways[i];
    assert(way->kind != MCA_WAY_ONWARD || way->to > way->from);
    if (way->kind == MCA_WAY_EXIT) {
      way->to = (uint32_t)level->exits.count;
      *MCA_PUSH(arena, &level->exits) = i;
    }
  }
}

McaLevel *mca_level(McaRoutine *routine, uint32_t loop) {
  if (routine->levels[loop])
    return routine->levels[loop];
  const McaFlowGraph *graph = routine->graph;
  McaArena *arena = routine->routines->arena;
  const McaFlowLoop *own = &graph->loops.items[loop];
  McaMember *members = MCA_NEW(arena, McaMember, own->members.count);
  McaLevel *level = routine->levels[loop] = MCA_NEW(arena, McaLevel, 1);
  *level = (McaLevel){.routine = routine,
                      .loop = loop,
                      .members = members,
                      .member_count = (uint32_t)own->members.count,
                      .has_inner = own->last_inside > loop};
  for (uint32_t i = 0; i < level->member_count; i++) {
    uint32_t block = own->members.items[i], holder = graph->blocks[block].loop;
    members[i] = (McaMember){.block = block, .loop = holder == loop ? MCA_NO_LOOP : holder};
    if (block == own->header)
      level->top = level->header = i;
    else if (loop && !level->has_inner &&
             mca_block_is_before(graph, block, members[level->top].block))
      level->top = i;
  }
  list_ways(level, members);
  mca_find_bypasses(level);
  return level;
}

static void add_sets(McaRegisterSet *set, const McaRegisterSet *other) {
  for (size_t i = 0; i < MCA_COUNT(set->words); i++)
    set->words[i] |= other->words[i];
}

static void summarize_block(McaLevel *level, const McaDecodedBlock *block) {
  const McaConvention *convention = &level->routine->routines->convention;
  const McaFlowGraph *graph = level->routine->graph;
  level->instruction_count += block->count;
  for (const McaInstruction *at = block->instructions; at < block->instructions + block->count;
       at++) {
    level->has_vectors |= at->vector_bits || (at->traits & MCA_TRAIT_FLOAT);
    level->has_floats |= (at->traits & MCA_TRAIT_FLOAT) && at->operation != MCA_OP_MOVE;
    for (unsigned i = 0; i < at->read_count; i++)
      mca_set_add(&level->read, at->reads[i].reg);
    if (!mca_is_call(level->routine, at)) {
      for (unsigned i = 0; i < at->write_count; i++)
        mca_set_add(&level->written, at->writes[i].reg);
      continue;
    }
    const McaFunction *callee = mca_callee(graph->program, mca_call_target(at));
    level->has_recursion |= callee && callee->code.address == graph->code.address;
    for (unsigned i = 0; i < MCA_INTEGER_ARGUMENTS; i++)
      mca_set_add(&level->read, convention->arguments[i]);
    McaRegisterSet results = mca_call_results(level->routine->routines, at);
    add_sets(&level->written, &results);
  }
}

void mca_level_summarize(McaLevel *level) {
  if (level->is_summarized)
    return;
  level->is_summarized = true;
  for (uint32_t i = 0; i < level->member_count; i++) {
    const McaMember *member = &level->members[i];
    if (!member->loop) {
      summarize_block(level, mca_decoded_block(level->routine, member->block));
      continue;
    }
    McaLevel *inner = mca_level(level->routine, member->loop);
    mca_level_summarize(inner);
    add_sets(&level->read, &inner->read);
    add_sets(&level->written, &inner->written);
    level->instruction_count += inner->instruction_count;
    level->has_recursion |= inner->has_recursion;
  }
  if (!level->loop || level->has_inner || !level->has_vectors)
    return;
  McaFlowGraph *graph = level->routine->graph;
  McaBytes *header = MCA_NEW(graph->arena, McaBytes, 1);
  header->address = graph->blocks[level->members[level->header].block].address;
  level->prelude = (McaCode){.shape = MCA_SHAPE_LOOP, .path = header, .path_count = 1};
  mca_read_prelude(graph, &level->prelude, graph->arena);
}

bool mca_is_call(const McaRoutine *routine, const McaInstruction *instruction) {
  McaFlow flow = instruction->flow;
  const McaFlowGraph *graph = routine->graph;
  if (flow.kind != MCA_FLOW_JUMP)
    return flow.kind == MCA_FLOW_CALL;
  return !graph->blocks[mca_block_at(graph, instruction->address)].successor_count;
}

uint64_t mca_call_target(const McaInstruction *call) {
  for (unsigned i = 0; call->flow.indirect && i < call->access_count; i++) {
    const McaAccess *slot = &call->accesses[i];
    if (slot->loads && !slot->address.base && !slot->address.index)
      return (uint64_t)slot->address.offset;
  }
  return call->flow.indirect ? 0 : call->flow.target;
}

// Where instructions have one length, data after the last return hides nothing. POWER's functions
// end in a table for debuggers.
static bool may_run_bad_bytes(const McaFlowGraph *graph) {
  if (!graph->bad_bytes.size || graph->decoder->isa->instruction_alignment == 1)
    return graph->bad_bytes.size;
  for (uint32_t i = mca_block_at(graph, graph->bad_bytes.address); i < graph->block_count; i++)
    if (graph->blocks[i].postorder <= graph->blocks[graph->entry].postorder)
      return true;
  return false;
}

McaRoutine *mca_routine_called(McaRoutines *routines, const McaInstruction *call) {
  const McaBinary *binary = routines->binary;
  const McaFunction *function = mca_callee(binary->program, mca_call_target(call));
  if (!function || mca_library_function(binary->program, mca_call_target(call)))
    return NULL;
  if (mca_find_number(routines->addresses, &function->code.address, sizeof(uint64_t)) == SIZE_MAX) {
    if (function->code.size > routines->callee_bytes)
      return NULL;
    routines->callee_bytes -= function->code.size;
  }
  McaRoutine *callee = mca_routine(routines, function, mca_function_facts(binary, function));
  return may_run_bad_bytes(callee->graph) ? NULL : callee;
}

// Whatever else the callee changes, its caller does not read.
McaRegisterSet mca_call_results(McaRoutines *routines, const McaInstruction *call) {
  McaRegisterSet results = {0};
  for (unsigned i = 0; i < MCA_RESULT_REGISTERS; i++)
    mca_set_add(&results, routines->convention.results[i]);
  mca_set_add(&results, routines->convention.float_result);
  McaRoutine *callee = call ? mca_routine_called(routines, call) : NULL;
  // GCC keeps values across a call in the registers that it knows a leaf to leave alone.
  bool is_leaf = callee;
  for (uint32_t i = 0; is_leaf && i < callee->graph->block_count; i++) {
    const McaFlowBlock *block = &callee->graph->blocks[i];
    is_leaf = !block->calls && (block->ending != MCA_FLOW_JUMP || block->successor_count);
  }
  if (!is_leaf)
    return results;
  McaLevel *body = mca_level(callee, MCA_NO_LOOP);
  mca_level_summarize(body);
  for (size_t i = 0; i < MCA_COUNT(results.words); i++)
    results.words[i] &= body->written.words[i];
  return results;
}

bool mca_is_moved_out(const McaRoutine *routine, uint64_t address, const McaLoopFacts *loop) {
  const McaFlowGraph *graph = routine->graph;
  for (uint32_t at = graph->blocks[mca_block_at(graph, address)].loop; at;
       at = graph->loops.items[at].parent)
    if (graph->loops.items[at].facts && graph->loops.items[at].facts->instance == loop->instance)
      return false;
  return true;
}

McaLocation mca_routine_location(const McaRoutine *routine, uint64_t address) {
  const McaFunctionFacts *facts = routine->graph->facts;
  const McaSourceLine *line = facts ? mca_line_at(facts->lines, facts->line_count, address) : NULL;
  return line ? line->location : (McaLocation){0};
}
