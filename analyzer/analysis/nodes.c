// The uops of each instruction, with the ports that they can use in this loop.
#include <assert.h>

#include "analysis/graph.h"
#include "base/numbering.h"

typedef struct Maker {
  McaBlock *block;
  const McaParameters *core;
  McaPorts closed;          // to vector uops
  McaNumbering *slow_forms; // NULL if there are none
  size_t capacity;          // of the graph, in nodes
} Maker;

static bool has_use(const McaRegisterUse *uses, unsigned count, bool of_address) {
  for (unsigned i = 0; i < count; i++) {
    if ((uses[i].role == MCA_USE_ADDRESS) == of_address && uses[i].role != MCA_USE_STORED)
      return true;
  }
  return false;
}

bool mca_writes_back(const McaBlock *block, size_t index) {
  const McaInstruction *instruction = &block->listing.instructions[index];
  bool by_stack_engine =
      (instruction->traits & MCA_TRAIT_STACK) && block->core->parameters.stack_engine;
  return instruction->access_count && !by_stack_engine &&
         has_use(instruction->writes, instruction->write_count, true);
}

McaNodeRanges mca_node_ranges(const McaBlock *block, size_t index) {
  const McaGraph *graph = block->graph;
  uint32_t at = graph->first_node[index] + ((block->steps[index].treatment & MCA_STACK_SYNC) != 0);
  McaNodeRanges ranges = {.loads = at,
                          .end = graph->first_node[index + 1] - mca_writes_back(block, index)};
  while (at < ranges.end && graph->nodes[at].role == MCA_UOP_LOAD)
    at++;
  ranges.computes = at;
  while (at < ranges.end && graph->nodes[at].role == MCA_UOP_COMPUTE)
    at++;
  ranges.stores = at;
  return ranges;
}

static bool touches_vectors(const McaInstruction *instruction, unsigned least_bits) {
  for (unsigned i = 0; i < instruction->write_count; i++) {
    if (instruction->writes[i].file == MCA_FILE_VECTOR && instruction->writes[i].bits >= least_bits)
      return true;
  }
  for (unsigned i = 0; i < instruction->read_count; i++) {
    if (instruction->reads[i].file == MCA_FILE_VECTOR && instruction->reads[i].bits >= least_bits)
      return true;
  }
  return false;
}

unsigned mca_load_latency(const McaBlock *block, size_t index) {
  const McaParameters *core = &block->core->parameters;
  const McaInstruction *instruction = &block->listing.instructions[index];
  const McaTiming *timing = block->steps[index].timing;
  // A timing cannot say this: its 0 stands for the core's usual latency.
  if (instruction->has_given_latency && !instruction->given_latency)
    return 0;
  if (timing && timing->load_latency)
    return timing->load_latency;
  if (!touches_vectors(instruction, 0))
    return (unsigned)(core->load_latency + (instruction->accesses[0].address.scale > 1
                                                ? core->scaled_index_penalty
                                                : 0));
  unsigned bits = instruction->accesses[0].size * 8U;
  if (instruction->vector_bits > bits)
    bits = instruction->vector_bits;
  if (bits > 256)
    return (unsigned)core->vector_load_latency_512;
  return (unsigned)(bits > 128 ? core->vector_load_latency_256 : core->vector_load_latency);
}

static McaPorts narrowed(McaPorts ports, McaPorts allowed) {
  return ports & allowed ? ports & allowed : ports;
}

static McaPorts first_compute_ports(const McaTiming *timing) {
  for (unsigned i = 0; i < timing->use_count; i++) {
    if (timing->uses[i].role == MCA_UOP_COMPUTE)
      return timing->uses[i].ports;
  }
  return 0;
}

static McaPorts usable_ports(const Maker *maker, size_t index, const McaPortUse *use) {
  const McaInstruction *instruction = &maker->block->listing.instructions[index];
  const McaStep *step = &maker->block->steps[index];
  McaPorts ports = use->ports;
  if (use->role == MCA_UOP_STORE_ADDRESS && (instruction->traits & MCA_TRAIT_INDEXED))
    return narrowed(ports, ~maker->core->simple_address_ports);
  if (use->role != MCA_UOP_COMPUTE)
    return ports;
  if (step->treatment & MCA_FUSED_WITH_BRANCH) {
    step++;
    McaPorts of_branch = first_compute_ports(step->timing);
    ports = of_branch ? of_branch : ports;
    if (maker->core->fused_result_ports && instruction->writes[0].file == MCA_FILE_INTEGER)
      return maker->core->fused_result_ports;
  }
  if ((step->treatment & MCA_TAKEN) && instruction->flow.kind != MCA_FLOW_CALL)
    return narrowed(ports, maker->core->taken_branch_ports);
  return maker->closed && touches_vectors(instruction, 0) ? narrowed(ports, ~maker->closed) : ports;
}

static McaNode *add_node(Maker *maker, size_t index, McaUopRole role, McaPorts ports,
                         float cycles) {
  McaGraph *graph = maker->block->graph;
  assert(graph->node_count < maker->capacity);
  McaNode *node = &graph->nodes[graph->node_count++];
  *node = (McaNode){
      .instruction = (uint32_t)index, .ports = ports, .cycles = cycles, .role = (uint8_t)role};
  return node;
}

static unsigned add_role(Maker *maker, size_t index, McaUopRole role) {
  const McaTiming *timing = maker->block->steps[index].timing;
  unsigned added = 0;
  for (unsigned i = 0; timing && i < timing->use_count; i++) {
    const McaPortUse *use = &timing->uses[i];
    if (use->role != role)
      continue;
    McaPorts ports = usable_ports(maker, index, use);
    for (unsigned n = 0; n < use->count; n++, added++)
      add_node(maker, index, role, ports, use->cycles);
  }
  return added;
}

// Spreads the uops over the instruction's slots, fusing a store's two halves first, then a load
// with the uop after it.
static void assign_slots(McaNode *nodes, size_t count, unsigned slots) {
  unsigned uops = 0, stores = 0;
  for (size_t i = 0; i < count; i++) {
    uops += nodes[i].ports != 0;
    stores += nodes[i].role == MCA_UOP_STORE_DATA;
  }
  bool fuse_load = uops > slots + stores;
  unsigned slot = 0;
  for (size_t i = 1; i < count; i++) {
    bool joins = !nodes[i].ports || (nodes[i].role == MCA_UOP_STORE_DATA && uops > slots) ||
                 (nodes[i - 1].role == MCA_UOP_LOAD && nodes[i].role != MCA_UOP_LOAD && fuse_load);
    slot += !joins && slot + 1 < slots;
    nodes[i].slot = (uint16_t)slot;
  }
}

static void add_unpipelined_costs(Maker *maker, const McaTiming *timing, McaNode *node) {
  for (unsigned i = 0; i < timing->use_count; i++) {
    if (timing->uses[i].role == MCA_UOP_DIVIDER) {
      node->divider = timing->uses[i].ports;
      node->divider_cycles += timing->uses[i].cycles * (float)timing->uses[i].count;
    }
  }
  node->result_ports = timing->result_ports;
  if (timing->min_cycles > 0) {
    // `timing` may be a copy with a given latency.
    const McaBlock *block = maker->block;
    uintptr_t key = (uintptr_t)mca_core_timing(block->core,
                                               block->listing.instructions[node->instruction].form);
    if (timing->pace_group)
      key = timing->pace_group;
    node->pacer =
        (uint16_t)(MCA_FIRST_FORM_PACER + mca_number_of_bytes(maker->slow_forms, &key, sizeof key));
    node->pace = timing->min_cycles;
  }
}

static void add_instruction(Maker *maker, size_t index) {
  McaGraph *graph = maker->block->graph;
  const McaInstruction *instruction = &maker->block->listing.instructions[index];
  const McaStep *step = &maker->block->steps[index];
  size_t first = graph->node_count;
  if (step->treatment & MCA_STACK_SYNC)
    add_node(maker, index, MCA_UOP_COMPUTE, maker->core->stack_sync_ports, 1);
  if ((step->treatment & MCA_ELIMINATED) && maker->core->move_slots &&
      (instruction->traits & (MCA_TRAIT_COPY | MCA_TRAIT_BYTE_COPY))) {
    McaNode *move = add_node(maker, index, MCA_UOP_COMPUTE, 0, 1);
    move->move_ports = narrowed(first_compute_ports(step->timing),
                                touches_vectors(instruction, 0) ? ~maker->closed : 0);
    move->slot = step->slots - 1;
    graph->has_moves = true;
  }
  if (!step->slots || (step->treatment & MCA_ELIMINATED))
    return;

  bool loads = add_role(maker, index, MCA_UOP_LOAD) > 0;
  McaNode *worker = &graph->nodes[graph->node_count];
  unsigned computes = add_role(maker, index, MCA_UOP_COMPUTE);
  // The uop that updates the base, where there is one, is listed last.
  bool writes_back = mca_writes_back(maker->block, index);
  McaPorts update_ports = 0;
  if (writes_back && computes) {
    update_ports = graph->nodes[--graph->node_count].ports;
    computes--;
  }
  if (!computes && !loads && (step->treatment & MCA_UNLAMINATED) && maker->core->index_ports) {
    add_node(maker, index, MCA_UOP_COMPUTE, maker->core->index_ports, 1);
  } else if (!computes) {
    bool has_result = has_use(instruction->writes, instruction->write_count, false);
    bool combines = !loads || has_use(instruction->reads, instruction->read_count, false);
    bool is_slow = step->timing && step->timing->min_cycles > 0;
    if ((has_result && combines) || is_slow)
      add_node(maker, index, MCA_UOP_COMPUTE, 0, 0);
    else
      worker = NULL;
  }
  if (worker && step->timing)
    add_unpipelined_costs(maker, step->timing, worker);

  add_role(maker, index, MCA_UOP_STORE_ADDRESS);
  add_role(maker, index, MCA_UOP_STORE_DATA);
  if (writes_back)
    add_node(maker, index, MCA_UOP_COMPUTE, update_ports, 1);
  assign_slots(&graph->nodes[first], graph->node_count - first, step->slots);
}

void mca_make_nodes(McaBlock *block, McaArena *arena) {
  const McaListing *listing = &block->listing;
  Maker maker = {.block = block, .core = &block->core->parameters};
  size_t most = 0;
  bool any_slow = false;
  for (size_t i = 0; i < listing->count; i++) {
    const McaTiming *timing = block->steps[i].timing;
    most += 1 + ((block->steps[i].treatment & MCA_STACK_SYNC) != 0) +
            (listing->instructions[i].access_count != 0);
    for (unsigned u = 0; timing && u < timing->use_count; u++)
      most += timing->uses[u].count;
    any_slow |= timing && timing->min_cycles > 0;
    if (maker.core->ports_closed_by_512 && touches_vectors(&listing->instructions[i], 512))
      maker.closed = maker.core->ports_closed_by_512;
  }
  if (any_slow)
    maker.slow_forms = mca_numbering_new(arena);

  McaGraph *graph = block->graph;
  maker.capacity = most;
  graph->nodes = mca_alloc_unset(arena, most, sizeof(McaNode));
  graph->first_node = MCA_NEW(arena, uint32_t, listing->count + 1);
  for (size_t i = 0; i < listing->count; i++) {
    add_instruction(&maker, i);
    graph->first_node[i + 1] = (uint32_t)graph->node_count;
  }
  graph->pacer_count =
      MCA_FIRST_FORM_PACER + (any_slow ? mca_numbering_count(maker.slow_forms) : 0);
}
