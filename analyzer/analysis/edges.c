// Renames the registers of one iteration, which connects each uop to those that it waits for.
#include <assert.h>

#include "analysis/crossings.h"
#include "analysis/latency.h"

typedef enum Source {
  FROM_ENTRY, // what `reg` held when the iteration began; 0 is the register's own
  FROM_NOTHING,
  FROM_NODE,
  FROM_STORE, // `node` is the instruction, which may come later
} Source;

typedef struct Value {
  uint32_t node;
  uint16_t latency;
  McaRegister reg;
  uint8_t source : 2;
  bool is_folded : 1; // the renamer has added a constant to it
} Value;

// What is still to be added to an edge once its producer is known.
typedef struct Pending {
  Value value;
  uint16_t grouped_slack; // applies within a forwarding group only
  bool chases_pointer;
} Pending;

typedef struct Renamer {
  McaBlock *block;
  McaGraph *graph;
  const McaParameters *core;
  Value registers[MCA_REGISTER_COUNT];
  bool holds_vectors[MCA_REGISTER_COUNT];
  Pending *pending; // by edge
  size_t edge_capacity, next_forward;
  uint32_t last_target; // of an edge
  // Of the instruction at hand.
  size_t index;
  const McaInstruction *instruction;
  const McaTiming *timing;
  McaLatencies latencies;
} Renamer;

static Value value_in(const Renamer *renamer, McaRegister reg) {
  Value value = renamer->registers[reg];
  if (value.source == FROM_ENTRY && !value.reg)
    value.reg = reg;
  return value;
}

static Value result_of(uint32_t node, unsigned latency) {
  return (Value){.node = node, .latency = (uint16_t)latency, .source = FROM_NODE};
}

// Edges must be added in the order of the nodes that they lead to.
static Pending *add_edge(Renamer *renamer, uint32_t to, Value value, McaEdge edge) {
  McaGraph *graph = renamer->graph;
  assert(to >= renamer->last_target && graph->edge_count < renamer->edge_capacity);
  renamer->last_target = to;
  graph->nodes[to].edge_count++;
  graph->edges[graph->edge_count] = edge;
  renamer->pending[graph->edge_count] = (Pending){.value = value};
  return &renamer->pending[graph->edge_count++];
}

static void add_inner_edge(Renamer *renamer, uint32_t to, Value value, int slack) {
  add_edge(renamer, to, value, (McaEdge){.latency = -slack, .internal = true});
}

static McaDependencyKind kind_of(const McaRegisterUse *read) {
  if (read->role == MCA_USE_ADDRESS)
    return MCA_THROUGH_ADDRESS;
  if (read->role == MCA_USE_MERGED)
    return MCA_THROUGH_MERGE;
  return read->file == MCA_FILE_FLAGS ? MCA_THROUGH_FLAGS : MCA_THROUGH_REGISTER;
}

enum {
  ADDRESSES = 1 << MCA_USE_ADDRESS,
  STORED = 1 << MCA_USE_STORED,
  INPUTS = 1 << MCA_USE_VALUE | 1 << MCA_USE_ACCUMULATOR | 1 << MCA_USE_MERGED,
};

static bool is_short_address(const McaInstruction *instruction) {
  const McaLinear *address = &instruction->accesses[0].address;
  return !address->index && address->offset >= 0 && address->offset < 2048;
}

// A register that the loop only ever gives scalars is taken to have come in as one too, unless
// the code before the loop shows otherwise.
static bool is_skipped(const Renamer *renamer, const McaRegisterUse *read) {
  const McaInstruction *instruction = renamer->instruction;
  if (instruction->traits & MCA_TRAIT_BORROW_IDIOM)
    return renamer->core->knows_borrow_idiom && read->file != MCA_FILE_FLAGS;
  return renamer->core->skips_zero_merges && read->role == MCA_USE_MERGED &&
         read->file == MCA_FILE_VECTOR && !renamer->holds_vectors[read->reg];
}

static void find_vector_holders(Renamer *renamer) {
  const McaListing *listing = &renamer->block->listing;
  for (size_t i = 0; i < listing->fact_count; i++)
    renamer->holds_vectors[listing->facts[i].reg] |= listing->facts[i].origin == MCA_ORIGIN_PACKED;
  for (const McaInstruction *instruction = listing->instructions;
       instruction < listing->instructions + listing->count; instruction++) {
    bool packed = instruction->vector_bits && instruction->operation != MCA_OP_MOVE &&
                  instruction->operation != MCA_OP_LOGIC;
    for (unsigned i = 0; packed && i < instruction->write_count; i++)
      renamer->holds_vectors[instruction->writes[i].reg] = true;
    for (unsigned i = 0; packed && i < instruction->read_count; i++)
      renamer->holds_vectors[instruction->reads[i].reg] = true;
  }
}

static void add_reads(Renamer *renamer, uint32_t to, unsigned roles) {
  const McaInstruction *instruction = renamer->instruction;
  const McaNode *node = &renamer->graph->nodes[to];
  for (unsigned i = 0; i < instruction->read_count; i++) {
    const McaRegisterUse *read = &instruction->reads[i];
    if (!(roles & 1U << read->role) || is_skipped(renamer, read))
      continue;
    bool late = node->role == MCA_UOP_COMPUTE && (INPUTS & 1U << read->role);
    int slack = late ? renamer->latencies.read_slack[i] : 0;
    bool grouped = slack && read->role == MCA_USE_ACCUMULATOR && renamer->timing->forwarding_group;
    int latency = (read->high_byte ? renamer->core->high_byte_latency : 0) - (grouped ? 0 : slack);
    Pending *pending =
        add_edge(renamer, to, value_in(renamer, read->reg),
                 (McaEdge){.latency = latency, .kind = kind_of(read), .reg = read->reg});
    pending->grouped_slack = grouped ? (uint16_t)slack : 0;
    pending->chases_pointer = node->role == MCA_UOP_LOAD && is_short_address(instruction);
  }
}

static void add_forwards(Renamer *renamer, uint32_t to, unsigned load_latency) {
  const McaReference *references = renamer->block->references;
  for (; renamer->next_forward < renamer->graph->forwards.count; renamer->next_forward++) {
    const McaForward *forward = &renamer->graph->forwards.items[renamer->next_forward];
    size_t loader = references[forward->load].instruction;
    if (loader > renamer->index)
      return;
    uint32_t storer = references[forward->store].instruction;
    if (loader < renamer->index || (storer == loader && !forward->distance))
      continue;
    add_edge(
        renamer, to, (Value){.node = storer, .source = FROM_STORE},
        (McaEdge){.latency = mca_forwarding_latency(renamer->block, forward) - (int)load_latency,
                  .distance = (uint16_t)forward->distance,
                  .kind = forward->fails ? MCA_THROUGH_FAILED_FORWARD : MCA_THROUGH_MEMORY});
  }
}

// Compute uops are taken to run one a cycle after each other for as long as the latency lasts; any
// more are beside the point of the result.
static inline Value computed(McaNodeRanges ranges, unsigned load_latency, unsigned latency) {
  if (ranges.computes == ranges.stores)
    return ranges.loads < ranges.computes ? result_of(ranges.computes - 1, load_latency + latency)
                                          : (Value){.source = FROM_NOTHING};
  unsigned depth = ranges.stores - ranges.computes - 1;
  if (depth >= latency)
    depth = latency ? latency - 1 : 0;
  return result_of(ranges.computes + depth, latency - depth);
}

static void connect_computes(Renamer *renamer, McaNodeRanges ranges, unsigned load_latency) {
  const McaInstruction *instruction = renamer->instruction;
  McaNode *nodes = renamer->graph->nodes;
  unsigned longest = renamer->latencies.longest;
  bool loads = ranges.loads < ranges.computes;
  if (loads)
    add_inner_edge(renamer, ranges.computes, result_of(ranges.computes - 1, load_latency),
                   renamer->latencies.load_slack);
  // Without a load uop, as in an instruction that has no timing, the address still comes first.
  add_reads(renamer, ranges.computes, loads || ranges.stores < ranges.end ? INPUTS : ~0U);
  if (renamer->timing && renamer->timing->false_dependency && instruction->write_count) {
    McaRegister reg = instruction->writes[0].reg;
    int slack =
        renamer->latencies.of_write[0] - mca_latency_from_destination(instruction, renamer->timing);
    add_edge(renamer, ranges.computes, value_in(renamer, reg),
             (McaEdge){.latency = slack > 0 ? -slack : 0, .kind = MCA_THROUGH_FALSE, .reg = reg});
  }
  nodes[ranges.computes].latency = (uint16_t)longest;
  for (uint32_t node = ranges.computes + 1; node < ranges.stores; node++) {
    unsigned depth = node - ranges.computes;
    bool on_path = depth < longest;
    add_inner_edge(renamer, node, on_path ? result_of(node - 1, 1) : result_of(ranges.computes, 0),
                   0);
    nodes[node].latency = (uint16_t)(on_path ? longest - depth : 1);
  }
}

static void connect_stores(Renamer *renamer, McaNodeRanges ranges, unsigned load_latency) {
  McaNode *nodes = renamer->graph->nodes;
  bool has_computes = ranges.computes < ranges.stores;
  for (uint32_t node = ranges.stores; node < ranges.end; node++) {
    nodes[node].latency = 1;
    if (nodes[node].role == MCA_UOP_STORE_ADDRESS)
      add_reads(renamer, node, ADDRESSES);
    if (nodes[node].role != MCA_UOP_STORE_DATA && node + 1 < ranges.end)
      continue;
    add_reads(renamer, node, has_computes ? STORED : STORED | INPUTS);
    add_inner_edge(renamer, node, computed(ranges, load_latency, renamer->latencies.of_store), 0);
  }
}

// A shifter cannot take the constant that the renamer folded into an input. That costs time even if
// the input has long been there.
static unsigned unfolding_latency(const Renamer *renamer) {
  const McaInstruction *instruction = renamer->instruction;
  bool is_folded = false;
  for (unsigned i = 0; instruction->operation == MCA_OP_SHIFT && i < instruction->read_count; i++)
    is_folded |= instruction->reads[i].role == MCA_USE_VALUE &&
                 renamer->registers[instruction->reads[i].reg].is_folded;
  return is_folded && instruction->read_count > 1 ? (unsigned)renamer->core->folded_shift_latency
                                                  : 0;
}

static void rename_without_uops(Renamer *renamer) {
  const McaInstruction *instruction = renamer->instruction;
  Value inputs[2] = {{.source = FROM_NOTHING}, {.source = FROM_NOTHING}};
  for (unsigned i = 0; i < instruction->read_count && i < 2; i++)
    inputs[i] = value_in(renamer, instruction->reads[i].reg);
  inputs[0].is_folded |= (instruction->traits & MCA_TRAIT_SMALL_ADDITION) != 0;
  bool swaps = instruction->traits & MCA_TRAIT_EXCHANGE;
  for (unsigned i = 0; i < instruction->write_count; i++)
    renamer->registers[instruction->writes[i].reg] = inputs[swaps && i == 0];
}

static void connect(Renamer *renamer, size_t index) {
  McaStep *step = &renamer->block->steps[index];
  const McaInstruction *instruction = &renamer->block->listing.instructions[index];
  McaNode *nodes = renamer->graph->nodes;
  renamer->index = index;
  renamer->instruction = instruction;
  renamer->timing = step->timing;
  if (!step->slots && !mca_flow_jumps(instruction->flow))
    return; // the result of the one before stands for both
  McaNodeRanges ranges = mca_node_ranges(renamer->block, index);
  if (step->treatment & MCA_STACK_SYNC) {
    McaRegister reg = renamer->block->listing.isa->stack_pointer;
    add_edge(renamer, ranges.loads - 1, value_in(renamer, reg), (McaEdge){.reg = reg});
    renamer->registers[reg] = result_of(ranges.loads - 1, 1);
    nodes[ranges.loads - 1].latency = 1;
  }
  if ((step->treatment & MCA_ELIMINATED) ||
      ((instruction->traits & MCA_TRAIT_EXCHANGE) && instruction->reads[0].stacked)) {
    rename_without_uops(renamer);
    if ((step->treatment & MCA_ELIMINATED) && ranges.computes < ranges.stores) {
      Value *moved = &renamer->registers[instruction->writes[0].reg];
      add_edge(renamer, ranges.computes, *moved, (McaEdge){.reg = instruction->reads[0].reg});
      *moved = result_of(ranges.computes, 0);
    }
    return;
  }

  renamer->latencies = mca_latencies(instruction, step->timing);
  unsigned unfolding = unfolding_latency(renamer);
  renamer->latencies.longest += unfolding;
  renamer->latencies.of_write[0] += unfolding;
  unsigned load_latency =
      ranges.loads < ranges.computes ? mca_load_latency(renamer->block, index) : 0;
  if (step->slots)
    step->latency = (uint16_t)(load_latency + renamer->latencies.longest);
  for (uint32_t node = ranges.loads; node < ranges.computes; node++) {
    nodes[node].latency = step->latency;
    add_reads(renamer, node, ADDRESSES);
    if (node + 1 == ranges.computes)
      add_forwards(renamer, node, load_latency);
  }
  if (ranges.computes < ranges.stores)
    connect_computes(renamer, ranges, load_latency);
  connect_stores(renamer, ranges, load_latency);
  bool writes_back = step->slots && mca_writes_back(renamer->block, index);
  if (writes_back)
    add_reads(renamer, ranges.end, ADDRESSES);

  for (unsigned i = 0; i < instruction->write_count; i++) {
    const McaRegisterUse *write = &instruction->writes[i];
    unsigned latency = renamer->latencies.of_write[i];
    if (write->role != MCA_USE_ADDRESS) {
      renamer->registers[write->reg] = computed(ranges, load_latency, latency);
    } else if (writes_back) {
      renamer->registers[write->reg] = result_of(ranges.end, latency);
      nodes[ranges.end].latency = (uint16_t)latency;
    }
  }
}

// What it costs or saves that `edge` joins these two instructions in particular.
static int pairing_latency(const Renamer *renamer, const Pending *pending, const McaEdge *edge,
                           const McaNode *to) {
  const McaBlock *block = renamer->block;
  const McaNode *from = &renamer->graph->nodes[edge->from];
  const McaTiming *timing = block->steps[from->instruction].timing;
  if (pending->grouped_slack && timing &&
      timing->forwarding_group == block->steps[to->instruction].timing->forwarding_group)
    return -pending->grouped_slack;
  if (pending->chases_pointer && from->role == MCA_UOP_LOAD)
    return -renamer->core->pointer_chase_saving;
  return edge->kind == MCA_THROUGH_REGISTER ? mca_bypass_latency(block, from, to) : 0;
}

// Follows a value back through earlier iterations to the node that gives it; false if none does.
static bool resolve(const Renamer *renamer, const Pending *pending, const McaNode *to,
                    McaEdge *edge) {
  Value value = pending->value;
  if (value.source == FROM_STORE) {
    McaNodeRanges ranges = mca_node_ranges(renamer->block, value.node);
    edge->from = ranges.end - 1;
    return ranges.stores < ranges.end;
  }
  for (; value.source == FROM_ENTRY; edge->distance++) {
    value = renamer->registers[value.reg];
    if ((value.source == FROM_ENTRY && !value.reg) || edge->distance == MCA_MAX_DISTANCE)
      return false;
  }
  if (value.source != FROM_NODE)
    return false;
  edge->from = value.node;
  edge->produced = value.latency;
  edge->latency += value.latency;
  if (!edge->internal)
    edge->latency += pairing_latency(renamer, pending, edge, to);
  return true;
}

void mca_connect_nodes(McaBlock *block, McaArena *arena) {
  McaGraph *graph = block->graph;
  size_t most = graph->forwards.count;
  for (size_t i = 0; i < graph->node_count; i++)
    most += block->listing.instructions[graph->nodes[i].instruction].read_count + 2U;
  graph->edges = mca_alloc_unset(arena, most, sizeof(McaEdge));
  Renamer renamer = {.block = block,
                     .graph = graph,
                     .core = &block->core->parameters,
                     .pending = mca_alloc_unset(arena, most, sizeof(Pending)),
                     .edge_capacity = most};
  if (renamer.core->skips_zero_merges)
    find_vector_holders(&renamer);
  for (size_t i = 0; i < block->listing.count; i++)
    connect(&renamer, i);

  size_t next = 0, kept = 0;
  for (McaNode *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
    node->first_edge = (uint32_t)kept;
    for (size_t end = next + node->edge_count; next < end; next++) {
      McaEdge edge = graph->edges[next];
      if (resolve(&renamer, &renamer.pending[next], node, &edge))
        graph->edges[kept++] = edge;
    }
    node->edge_count = (uint32_t)(kept - node->first_edge);
    int delay = renamer.core->multiplier_bypass_latency ? mca_product_latency(block, node) : 0;
    for (size_t i = node->first_edge; delay && i < kept; i++)
      graph->edges[i].latency += delay;
  }
  graph->edge_count = kept;
  mca_charge_retirement(block, arena);
}
