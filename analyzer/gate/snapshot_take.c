// From a function in a binary to its snapshot.
//
// The instructions are copied in the order of the flow graph's blocks, without their padding. Then
// each address in them is replaced by a link, which says what the address means. Last come the
// facts about loops and blocks: the compiler's if there is a record, and else those that the flow
// graph shows. Callees are taken afterwards, when all functions with loops are known, so that each
// function has one snapshot however many call it.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/sorted.h"
#include "elf/callees.h"
#include "estimate/estimate.h"
#include "estimate/library.h"
#include "flow/flow_graph.h"
#include "gate/snapshot.h"

// An instruction where it was.
typedef struct Origin {
  uint64_t address;
  uint64_t offset; // as mca_offset_in, which puts the cold part last
  McaFlow flow;
  uint64_t data;
  bool is_pointer; // it loads the address `data`, and not what is there
} Origin;

typedef struct Taker {
  McaCamera *camera;
  McaSnapshot *snapshot;
  const McaProgram *program;
  const McaDecoder *decoder;
  McaFlowGraph *graph;
  McaArena *scratch;
  MCA_LIST(Origin) origins; // as the snapshot's code
  uint32_t *loop_numbers;   // without facts: each machine loop's among the snapshot's, or 0
} Taker;

bool mca_has_function(const McaRegion *region) {
  return region->binary && region->entry && (region->function_facts || region->header);
}

static void add_block(Taker *taker, uint32_t block) {
  McaSnapshot *snapshot = taker->snapshot;
  const McaFlowGraph *graph = taker->graph;
  size_t without_padding = snapshot->code.count;
  for (McaBytes rest = mca_block_bytes(graph, block); rest.size;) {
    McaBytes start = rest;
    McaInstruction instruction;
    Origin origin = {.address = start.address, .offset = mca_offset_in(graph, start.address)};
    bool is_decoded = mca_next_instruction(taker->decoder, &rest, &instruction);
    if (is_decoded) {
      origin.flow = instruction.flow;
      origin.data = mca_data_address(&instruction);
      origin.is_pointer = !instruction.access_count;
    } else {
      rest = mca_bytes_after(
          rest, rest.size < MCA_MAX_INSTRUCTION_BYTES ? rest.size : MCA_MAX_INSTRUCTION_BYTES);
    }
    McaKeptInstruction *kept = MCA_PUSH(taker->camera->arena, &snapshot->code);
    kept->taken = -1;
    kept->code.length = (uint8_t)(start.size - rest.size);
    memcpy(kept->code.bytes, start.data, kept->code.length);
    *MCA_PUSH(taker->scratch, &taker->origins) = origin;
    if (!is_decoded || instruction.operation != MCA_OP_NOP)
      without_padding = snapshot->code.count;
  }
  if (mca_can_move_instructions(taker->decoder->isa) && without_padding)
    snapshot->code.count = taker->origins.count = without_padding;
}

// Padding stands for what follows it. The count of instructions for an address outside.
static uint32_t number_at(const Taker *taker, uint64_t address) {
  size_t offset = mca_offset_in(taker->graph, address);
  return !offset ? 0
                 : (uint32_t)MCA_FIRST_ABOVE(taker->origins.items, taker->origins.count, offset,
                                             offset - 1);
}

static void link_call(Taker *taker, McaKeptInstruction *kept, uint64_t target, bool may_stop) {
  const McaFunction *callee = mca_callee(taker->program, target);
  const char *name = mca_callee_name(taker->program, target);
  bool stops = may_stop && !mca_call_returns(taker->program, taker->decoder, target);
  kept->link = stops ? MCA_LINK_STOP : MCA_LINK_CALL;
  kept->name = name && *name ? name : "?";
  if (callee && !stops && !mca_library_function(taker->program, target))
    kept->function = callee;
}

static const McaElfSymbol *object_at(const McaImage *image, uint64_t address) {
  const McaElfSymbol *found = NULL;
  for (size_t i = 0; i < image->symbol_count; i++) {
    const McaElfSymbol *symbol = &image->symbols[i];
    bool holds = address - symbol->address < (symbol->size ? symbol->size : !symbol->defined);
    if (holds && *symbol->name && (!found || strcmp(symbol->name, found->name) < 0))
      found = symbol;
  }
  return found;
}

// The end of an array is the start of the next. A loop only compares with an end.
static bool is_only_compared(const Taker *taker, size_t index) {
  enum { FARTHEST = 4096 };
  uint64_t skipped = taker->origins.items[index].offset;
  if (skipped >= taker->graph->code.size)
    return false;
  McaBytes rest = mca_bytes_after(taker->graph->code, skipped);
  McaInstruction instruction;
  if (!mca_next_instruction(taker->decoder, &rest, &instruction) || !instruction.write_count)
    return false;
  McaRegister reg = instruction.writes[0].reg;
  for (int i = 0; i < FARTHEST && mca_next_instruction(taker->decoder, &rest, &instruction); i++)
    for (unsigned j = 0; j < instruction.read_count; j++)
      if (instruction.reads[j].reg == reg)
        return instruction.operation == MCA_OP_COMPARE &&
               instruction.reads[j].role != MCA_USE_ADDRESS;
  return false;
}

static bool has_fixed_addresses(const McaImage *image) {
  GElf_Ehdr header;
  return !image->elf || (gelf_getehdr(image->elf, &header) && header.e_type == ET_EXEC);
}

static void link_data(Taker *taker, size_t index) {
  enum { NEAR = 64 };
  const Origin *origin = &taker->origins.items[index];
  McaKeptInstruction *kept = &taker->snapshot->code.items[index];
  const McaImage *image = taker->program->image;
  const char *import = mca_callee_name(taker->program, origin->data);
  if (origin->flow.indirect && import) {
    link_call(taker, kept, origin->data, false);
    return;
  }
  const McaElfSymbol *symbol = NULL;
  if (origin->is_pointer && is_only_compared(taker, index))
    symbol = object_at(image, origin->data - 1);
  symbol = symbol ? symbol : object_at(image, origin->data);
  bool is_constant = !symbol && mca_image_constants(image, origin->data).size;
  // A pointer may start just before its array.
  if (!symbol && !is_constant && !import)
    symbol = object_at(image, origin->data + NEAR);
  kept->link = MCA_LINK_DATA;
  kept->name = symbol ? symbol->name : is_constant ? "constant" : import ? import : "";
  kept->offset = (int64_t)(symbol ? origin->data - symbol->address : 0);
  // Such code also has addresses as plain numbers, which must go on meaning the same.
  if (!*kept->name || (!is_constant && has_fixed_addresses(image))) {
    kept->name = "";
    kept->offset = (int64_t)origin->data;
  }
}

static void link_instruction(Taker *taker, size_t index) {
  const Origin *origin = &taker->origins.items[index];
  McaKeptInstruction *kept = &taker->snapshot->code.items[index];
  McaFlow flow = origin->flow;
  if ((mca_flow_jumps(flow) || flow.kind == MCA_FLOW_CALL) && !flow.indirect) {
    if (!mca_clear_target(taker->decoder, &kept->code))
      return;
    uint32_t target = number_at(taker, flow.target);
    if (target == taker->origins.count || (flow.kind == MCA_FLOW_CALL && !target)) {
      link_call(taker, kept, flow.target, true);
    } else {
      kept->link = MCA_LINK_LABEL;
      kept->target = target;
    }
  } else if (origin->data && mca_set_data_address(taker->decoder, &kept->code, origin->address,
                                                  origin->address + kept->code.length)) {
    link_data(taker, index);
  }
}

// What the gate wants of a region, besides its code.
static McaRegion description_of(const McaRegion *region) {
  McaRegion kept = *region;
  kept.code = (McaCode){.isa = region->code.isa};
  kept.binary = NULL;
  kept.header = kept.entry = 0;
  kept.body_count = 0;
  kept.marked = true;
  return kept;
}

static uint32_t instance_number(const Taker *taker, uint32_t instance) {
  const McaFunctionFacts *facts = taker->graph->facts;
  const McaLoopFacts *loop = mca_instance_facts(facts, instance);
  return loop ? taker->snapshot->instance_numbers[loop - facts->loops] : 0;
}

static void keep_recorded_loops(Taker *taker, const McaRegion *regions, size_t count,
                                uint32_t *instances) {
  McaSnapshot *snapshot = taker->snapshot;
  const McaFunctionFacts *facts = taker->graph->facts;
  snapshot->instance_numbers = MCA_NEW(taker->camera->arena, uint32_t, facts->loop_count);
  for (size_t i = 0; i < facts->loop_count; i++) {
    snapshot->instance_count += !i || facts->loops[i].instance != facts->loops[i - 1].instance;
    snapshot->instance_numbers[i] = snapshot->instance_count;
  }
  for (size_t i = 0; i < facts->loop_count; i++) {
    McaKeptLoop *loop = MCA_PUSH(taker->camera->arena, &snapshot->loops);
    loop->facts = facts->loops[i];
    loop->facts.instance = snapshot->instance_numbers[i];
    if (loop->facts.outer_instance)
      loop->facts.outer_instance = instance_number(taker, loop->facts.outer_instance);
  }
  for (size_t i = 0; i < count; i++) {
    size_t number = (size_t)(regions[i].facts - facts->loops);
    snapshot->loops.items[number].region = description_of(&regions[i]);
    instances[i] = snapshot->instance_numbers[number];
  }
}

// For code without facts, or with those of the first format of records.
static void keep_found_loops(Taker *taker, const McaRegion *regions, size_t count,
                             uint32_t *instances) {
  McaSnapshot *snapshot = taker->snapshot;
  const McaFlowGraph *graph = taker->graph;
  for (size_t i = 0; i < count; i++) {
    const McaRegion *region = &regions[i];
    if (!region->header)
      continue;
    bool is_copy =
        i && region->instance && region->instance == regions[i - 1].instance && instances[i - 1];
    instances[i] = is_copy ? instances[i - 1] : ++snapshot->instance_count;
    *MCA_PUSH(taker->camera->arena, &snapshot->loops) = (McaKeptLoop){
        .facts = {.role = region->role == MCA_ROLE_OUTER ? MCA_ROLE_MAIN : region->role,
                  .instance = instances[i],
                  .work = 1,
                  .elements = region->elements,
                  .elements_scale = region->elements_scale,
                  .trips = region->trips,
                  .location = region->location},
        .region = description_of(region)};
    taker->loop_numbers[graph->blocks[mca_block_at(graph, region->header)].loop] =
        (uint32_t)snapshot->loops.count;
  }
  McaKeptLoop *loops = snapshot->loops.items;
  for (size_t i = 1; i < graph->loops.count; i++) {
    uint32_t own = taker->loop_numbers[i],
             outer = taker->loop_numbers[graph->loops.items[i].parent];
    if (own && outer)
      loops[own - 1].facts.outer_instance = loops[outer - 1].facts.instance;
  }
}

static void keep_jumps(Taker *taker, McaKeptInstruction *kept, const McaFlowBlock *block,
                       const McaBlockFacts *facts) {
  McaArena *arena = taker->camera->arena;
  const McaFlowBlock *blocks = taker->graph->blocks;
  for (size_t i = 0; facts && i < facts->jump_count; i++)
    if (number_at(taker, facts->jumps[i].target) < taker->origins.count)
      *MCA_PUSH(arena, &kept->jumps) =
          (McaKeptJump){number_at(taker, facts->jumps[i].target), facts->jumps[i].share};
  if (!block->is_hub && block->successor_count == 1 && blocks[*block->successors].is_hub)
    block = &blocks[*block->successors];
  for (uint32_t i = 0; !facts && i < block->successor_count; i++)
    if (number_at(taker, blocks[block->successors[i]].address) < taker->origins.count)
      *MCA_PUSH(arena, &kept->jumps) =
          (McaKeptJump){number_at(taker, blocks[block->successors[i]].address),
                        round(1e4 / block->successor_count) / 1e4};
}

// Two digits tell the usual blocks from the others, and seldom change with an edit elsewhere.
static double roughly(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.1e", value);
  return strtod(text, NULL);
}

static void keep_recorded_facts(Taker *taker) {
  const McaFunctionFacts *facts = taker->graph->facts;
  const McaBlockFacts *current = NULL;
  McaKeptInstruction *first = NULL;
  for (size_t i = 0; i < taker->origins.count; i++) {
    McaKeptInstruction *kept = &taker->snapshot->code.items[i];
    const Origin *origin = &taker->origins.items[i];
    const McaBlockFacts *block = mca_block_facts(facts, origin->address);
    if (!block)
      continue;
    if (block != current) {
      first = kept;
      first->starts_block = true;
      first->loop = block->loop ? (uint32_t)(block->loop - facts->loops) + 1 : 0;
    }
    current = block;
    uint32_t flow_block = mca_block_at(taker->graph, origin->address);
    const McaFlowBlock *own = &taker->graph->blocks[flow_block];
    bool is_last = own->address + own->size == block->address + block->size;
    if (origin->flow.kind == MCA_FLOW_BRANCH && is_last)
      kept->taken = block->taken;
    if (origin->flow.kind == MCA_FLOW_JUMP && origin->flow.indirect)
      keep_jumps(taker, kept, own, block);
    kept->source = mca_line_at(facts->lines, facts->line_count, origin->address);
    uint32_t instance = kept->source ? kept->source->instance : 0;
    if (!instance ||
        (block->loop && mca_instance_is_within(facts, block->loop->instance, instance)))
      continue;
    kept->instance = instance_number(taker, instance);
    const McaLoopFacts *loop = mca_instance_facts(facts, instance);
    if (loop && loop->role == MCA_ROLE_GONE)
      first->frequency = roughly(block->frequency);
  }
}

static void keep_found_facts(Taker *taker, const McaRegion *regions, size_t count) {
  const McaFlowGraph *graph = taker->graph;
  for (size_t i = 0, current = SIZE_MAX; i < taker->origins.count; i++) {
    McaKeptInstruction *kept = &taker->snapshot->code.items[i];
    const Origin *origin = &taker->origins.items[i];
    uint32_t block = mca_block_at(graph, origin->address);
    kept->starts_block = block != current;
    kept->loop = kept->starts_block ? taker->loop_numbers[graph->blocks[block].loop] : 0;
    current = block;
    if (origin->flow.kind == MCA_FLOW_JUMP && origin->flow.indirect)
      keep_jumps(taker, kept, &graph->blocks[block], NULL);
    for (size_t j = 0; graph->blocks[block].loop && j < count; j++)
      if (regions[j].header ==
          graph->blocks[graph->loops.items[graph->blocks[block].loop].header].address)
        kept->source = mca_region_line(&regions[j], origin->address);
  }
}

// The survey counts the elements of a threaded loop by the exits that come from one place.
static void number_tests(Taker *taker) {
  McaNumbering *places = mca_numbering_new(taker->scratch);
  McaKeptInstruction **firsts = MCA_NEW(taker->scratch, McaKeptInstruction *, taker->origins.count);
  uint32_t *counts = MCA_NEW(taker->scratch, uint32_t, taker->graph->loops.count);
  for (size_t i = 0; i < taker->origins.count; i++) {
    McaKeptInstruction *kept = &taker->snapshot->code.items[i];
    const McaFlowBlock *block =
        &taker->graph->blocks[mca_block_at(taker->graph, taker->origins.items[i].address)];
    bool exits = false;
    for (uint32_t j = 0; j < block->successor_count; j++)
      exits |= !mca_loop_holds(taker->graph, block->loop, block->successors[j]);
    if (!exits || taker->origins.items[i].flow.kind != MCA_FLOW_BRANCH || !kept->source ||
        !kept->source->location.line)
      continue;
    uint32_t key[] = {block->loop, kept->source->location.line, kept->source->location.column};
    McaKeptInstruction **first = &firsts[mca_number_of_bytes(places, key, sizeof key)];
    if (*first)
      kept->test = (*first)->test = (*first)->test ? (*first)->test : ++counts[block->loop];
    else
      *first = kept;
  }
}

// Only calls in loops are followed, unless the function as a whole is compared.
static void forget_calls_outside_loops(Taker *taker) {
  for (size_t i = 0; i < taker->snapshot->loops.count; i++)
    if (taker->snapshot->loops.items[i].facts.role == MCA_ROLE_REGION)
      return;
  for (size_t i = 0; i < taker->origins.count; i++) {
    McaKeptInstruction *kept = &taker->snapshot->code.items[i];
    uint32_t block = mca_block_at(taker->graph, taker->origins.items[i].address);
    if (kept->link == MCA_LINK_CALL)
      kept->is_followed = taker->graph->blocks[block].loop || kept->instance;
  }
}

static McaSnapshot *take(McaCamera *camera, const McaBinary *binary, const McaFunction *function,
                         const McaFunctionFacts *facts, const McaRegion *regions, size_t count,
                         uint32_t *instances) {
  McaError ignored;
  const McaProgram *program = binary->program;
  const McaDecoder *decoder = mca_decoder(camera->decoders, program->image->isa->id, &ignored);
  if (!decoder)
    return NULL;
  McaSnapshot *snapshot = MCA_NEW(camera->arena, McaSnapshot, 1);
  *snapshot = (McaSnapshot){.symbol = count && regions->symbol && *regions->symbol ? regions->symbol
                                      : function->name_count ? function->names[0]->name
                                                             : "?",
                            .isa = decoder->isa->id,
                            .page_offset = mca_can_move_instructions(decoder->isa)
                                               ? 0
                                               : function->code.address % MCA_SNAPSHOT_PAGE,
                            .binary = binary,
                            .entry = function->code.address};
  Taker taker = {camera, snapshot, program, decoder, .scratch = mca_arena_child(camera->arena)};
  McaFlowSource source = {
      .program = program, .facts = facts, .decoder = decoder, .code = function->code};
  const McaFlowGraph *graph = taker.graph = mca_flow_graph(&source, taker.scratch);
  for (int is_cold = 0; is_cold < 2; is_cold++) {
    snapshot->hot_count = snapshot->code.count;
    for (uint32_t i = 0; i < graph->block_count; i++)
      if (graph->blocks[i].is_cold == is_cold)
        add_block(&taker, i);
  }
  for (size_t i = 0; i < snapshot->code.count; i++) {
    link_instruction(&taker, i);
    snapshot->code.items[i].is_followed = true;
  }
  taker.loop_numbers = MCA_NEW(taker.scratch, uint32_t, graph->loops.count);
  if (facts) {
    keep_recorded_loops(&taker, regions, count, instances);
    keep_recorded_facts(&taker);
  } else {
    keep_found_loops(&taker, regions, count, instances);
    keep_found_facts(&taker, regions, count);
  }
  number_tests(&taker);
  if (count)
    forget_calls_outside_loops(&taker);
  mca_arena_free(taker.scratch);
  *MCA_PUSH(camera->arena, &camera->taken) = snapshot;
  return snapshot;
}

McaSnapshot *mca_take_snapshot(McaCamera *camera, const McaRegion *regions, size_t count,
                               uint32_t *instances) {
  const McaFunction *function = mca_function_at(regions->binary->program, regions->entry);
  return take(camera, regions->binary, function, regions->function_facts, regions, count,
              instances);
}

typedef struct Callees {
  McaNumbering *places;
  MCA_LIST(McaSnapshot *) snapshots; // by the number of their place
} Callees;

static McaSnapshot **slot_of(Callees *callees, const McaBinary *binary, uint64_t entry,
                             McaArena *arena) {
  uint64_t key[] = {(uintptr_t)binary, entry};
  size_t number = mca_number_of_bytes(callees->places, key, sizeof key);
  if (number == callees->snapshots.count)
    *MCA_PUSH(arena, &callees->snapshots) = NULL;
  return &callees->snapshots.items[number];
}

// Nearest first, and as much as the estimate would read.
static void follow_calls(McaCamera *camera, Callees *callees, McaSnapshot *root,
                         McaArena *scratch) {
  McaNumbering *reached = mca_numbering_new(scratch);
  size_t bytes = 0;
  for (size_t next = 0; next <= mca_numbering_count(reached); next++) {
    McaSnapshot *caller = root;
    if (next)
      memcpy(&caller, mca_numbered_key(reached, next - 1), sizeof caller);
    for (size_t i = 0; i < caller->code.count; i++) {
      McaKeptInstruction *call = &caller->code.items[i];
      const McaFunction *function = call->function;
      if (!function || (!next && !call->is_followed))
        continue;
      const McaBinary *binary = caller->binary;
      McaSnapshot **slot = slot_of(callees, binary, function->code.address, camera->arena);
      if (!*slot || mca_find_number(reached, slot, sizeof *slot) == SIZE_MAX) {
        if (bytes + function->code.size > MCA_CALLEE_BYTES)
          continue;
        bytes += function->code.size;
      }
      if (!*slot)
        *slot = take(camera, binary, function, mca_function_facts(binary, function), NULL, 0, NULL);
      call->callee = *slot;
      mca_number_of_bytes(reached, slot, sizeof *slot);
    }
  }
}

void mca_take_callees(McaCamera *camera) {
  Callees callees = {.places = mca_numbering_new(camera->arena)};
  size_t root_count = camera->taken.count;
  for (size_t i = 0; i < root_count; i++)
    *slot_of(&callees, camera->taken.items[i]->binary, camera->taken.items[i]->entry,
             camera->arena) = camera->taken.items[i];
  McaArena *scratch = mca_arena_child(camera->arena);
  for (size_t i = 0; i < root_count; i++, mca_arena_reset(scratch))
    follow_calls(camera, &callees, camera->taken.items[i], scratch);
  mca_arena_free(scratch);
}
