#include "flow/flow_graph.h"
#include "elf/functions.h"

#include <string.h>

#include "base/numbering.h"
#include "base/sorted.h"

// An instruction that is more than a step to the next one.
typedef struct Transfer {
  uint64_t address, end;
  McaFlow flow;
} Transfer;

typedef struct Link {
  uint32_t from, to;
} Link;

// A way from the jump that ends at `from` to `to`, kept by address while blocks are still split.
typedef struct Case {
  uint64_t from, to;
} Case;

// The indirect jumps that share one set of targets, by the addresses at which they end.
typedef struct Dispatch {
  McaAddressList jumps, targets;
  uint64_t hub; // the address of the last of them, if there are several
} Dispatch;

typedef struct Builder {
  McaFlowGraph *graph;
  const McaSpan *spans;
  size_t span_count;
  MCA_LIST(Transfer) transfers;
  MCA_LIST(Case) cases;
  MCA_LIST(Link) links;
  McaNumbering *target_sets;
  MCA_LIST(Dispatch) dispatches; // by the number of their targets
  bool may_loop;
} Builder;

static bool is_in(McaBytes code, uint64_t address) { return address - code.address < code.size; }

size_t mca_offset_in(const McaFlowGraph *graph, uint64_t address) {
  if (is_in(graph->code, address))
    return address - graph->code.address;
  return is_in(graph->cold_code, address)
             ? graph->code.size + 1 + (address - graph->cold_code.address)
             : SIZE_MAX;
}

static bool stays_inside(const McaFlowGraph *graph, McaFlow flow) {
  return mca_flow_jumps(flow) && !flow.indirect && mca_offset_in(graph, flow.target) != SIZE_MAX;
}

// Where instructions vary in length, nothing tells where the one after an unknown one starts, and
// decoding from the wrong byte makes up branches. Only a branch's target is sure to start one.
static size_t bytes_to_skip(const Builder *builder, McaBytes rest) {
  size_t alignment = builder->graph->decoder->isa->instruction_alignment, skipped = rest.size;
  for (size_t i = 0; alignment == 1 && i < builder->transfers.count; i++) {
    McaFlow flow = builder->transfers.items[i].flow;
    if (mca_flow_jumps(flow) && flow.target > rest.address && flow.target - rest.address < skipped)
      skipped = flow.target - rest.address;
  }
  return alignment > 1 && alignment < skipped ? alignment : skipped;
}

static void sweep(Builder *builder, McaBytes part) {
  McaFlowGraph *graph = builder->graph;
  const McaSpan *span = builder->spans;
  for (size_t offset = 0, spans_left = builder->span_count; offset < part.size;) {
    uint64_t address = part.address + offset;
    if (spans_left && span->address <= address) {
      offset += span->end > address ? span->end - address : 0;
      span++;
      spans_left--;
      continue;
    }
    McaFlow flow;
    size_t length =
        graph->decoder->isa->scan(graph->decoder->state, mca_bytes_after(part, offset), &flow);
    if (!length && !graph->bad_bytes.size)
      graph->bad_bytes = mca_bytes_after(part, offset);
    offset += length ? length : bytes_to_skip(builder, mca_bytes_after(part, offset));
    if (!length || flow.kind == MCA_FLOW_NEXT)
      continue;
    *MCA_PUSH(graph->arena, &builder->transfers) = (Transfer){address, address + length, flow};
    builder->may_loop |=
        stays_inside(graph, flow) ? flow.target <= address : mca_flow_jumps(flow) && flow.indirect;
  }
}

static bool jumps_into_middle(const McaDecoder *decoder, McaBytes rest, McaBytes code) {
  McaFlow flow;
  for (size_t length; rest.size && (length = decoder->isa->scan(decoder->state, rest, &flow));
       rest = mca_bytes_after(rest, length))
    if (mca_flow_jumps(flow) && flow.target != code.address && is_in(code, flow.target))
      return true;
  return false;
}

// GCC names the part f.cold. Without symbols it is told from a function in tail position by a jump
// to its middle, or by its own jump back to ours.
static McaBytes find_cold_part(const Builder *builder) {
  const McaFlowGraph *graph = builder->graph;
  for (size_t i = 0; i < builder->transfers.count; i++) {
    McaFlow flow = builder->transfers.items[i].flow;
    if (!mca_flow_jumps(flow) || flow.indirect || is_in(graph->code, flow.target))
      continue;
    const McaFunction *other = mca_function_at(graph->program, flow.target);
    if (!other || other->is_gap)
      continue;
    // The linker puts cold parts first, which tells the two apart once they are stripped.
    if (other->name_count ? strstr(other->names[0]->name, ".cold") != NULL
                          : other->code.address < graph->code.address &&
                                (flow.target != other->code.address ||
                                 (flow.kind == MCA_FLOW_BRANCH &&
                                  jumps_into_middle(graph->decoder, other->code, graph->code))))
      return other->code;
  }
  return (McaBytes){0};
}

static void stop_at_dead_ends(Builder *builder) {
  const McaFlowGraph *graph = builder->graph;
  for (size_t i = 0; i < builder->transfers.count; i++) {
    McaFlow *flow = &builder->transfers.items[i].flow;
    if (flow->kind == MCA_FLOW_CALL && !flow->indirect && !is_in(graph->code, flow->target) &&
        !mca_call_returns(graph->program, graph->decoder, flow->target))
      flow->kind = MCA_FLOW_STOP;
  }
}

// `starts` is true at the part's end.
static void add_blocks(McaFlowGraph *graph, McaBytes part, const bool *starts) {
  for (size_t offset = 0, size = part.size; size; offset += size) {
    const bool *next = memchr(starts + offset + 1, true, part.size - offset);
    size = next ? (size_t)(next - starts) - offset : 0;
    graph->blocks[graph->block_count++] =
        (McaFlowBlock){.address = part.address + offset,
                       .size = (uint32_t)size,
                       .is_cold = part.address != graph->code.address};
  }
}

static void split_blocks(Builder *builder) {
  McaFlowGraph *graph = builder->graph;
  McaBytes hot = graph->code, cold = graph->cold_code;
  McaArena *scratch = mca_arena_child(graph->arena);
  size_t size = hot.size + 1 + (cold.size ? cold.size + 1 : 0);
  bool *starts = MCA_NEW(scratch, bool, size + 1), *cold_starts = starts + hot.size + 1;
  starts[0] = starts[hot.size] = cold_starts[0] = cold_starts[cold.size] = true;
  for (size_t i = 0; i < builder->span_count; i++)
    starts[builder->spans[i].address - hot.address] = starts[builder->spans[i].end - hot.address] =
        true;
  for (size_t i = 0; i < builder->cases.count; i++)
    starts[mca_offset_in(graph, builder->cases.items[i].to)] = true;
  for (size_t i = 0; i < builder->transfers.count; i++) {
    const Transfer *transfer = &builder->transfers.items[i];
    starts[mca_offset_in(graph, transfer->end - 1) + 1] |= transfer->flow.kind != MCA_FLOW_CALL;
    if (stays_inside(graph, transfer->flow))
      starts[mca_offset_in(graph, transfer->flow.target)] = true;
  }
  size_t count = 0;
  for (const bool *at = starts; (at = memchr(at, true, size - (size_t)(at - starts))); at++)
    count++;
  graph->blocks = mca_alloc_unset(graph->arena, count, sizeof *graph->blocks);
  graph->block_count = 0;
  if (cold.address < hot.address)
    add_blocks(graph, cold, cold_starts);
  graph->entry = graph->block_count;
  add_blocks(graph, hot, starts);
  if (cold.address > hot.address)
    add_blocks(graph, cold, cold_starts);
  mca_arena_free(scratch);
  for (size_t i = 0; i < builder->dispatches.count; i++)
    if (builder->dispatches.items[i].hub)
      graph->blocks[mca_block_at(graph, builder->dispatches.items[i].hub)].is_hub = true;
  for (size_t i = 0; i < builder->span_count; i++)
    if (builder->spans[i].end > builder->spans[i].address)
      graph->blocks[mca_block_at(graph, builder->spans[i].address)].is_marker = true;
}

static void add_link(Builder *builder, uint32_t from, uint32_t to) {
  *MCA_PUSH(builder->graph->arena, &builder->links) = (Link){from, to};
  builder->graph->blocks[from].successor_count++;
  builder->graph->blocks[to].predecessor_count++;
}

// The address of the block's first instruction that is no NOP, or else its end.
static uint64_t after_padding(const McaFlowGraph *graph, uint32_t block) {
  McaBytes rest = mca_block_bytes(graph, block);
  McaInstruction instruction;
  for (uint64_t address = rest.address;; address = rest.address)
    if (!mca_next_instruction(graph->decoder, &rest, &instruction) ||
        instruction.operation != MCA_OP_NOP)
      return address;
}

static void list_links(Builder *builder) {
  McaFlowGraph *graph = builder->graph;
  builder->links.count = 0;
  uint32_t index = graph->entry;
  for (size_t i = 0; i < builder->transfers.count; i++) {
    McaFlow flow = builder->transfers.items[i].flow;
    uint64_t end = builder->transfers.items[i].end;
    // They come in order, but for the step to the cold part.
    if (end <= graph->blocks[index].address)
      index = 0;
    while (end > graph->blocks[index].address + graph->blocks[index].size)
      index++;
    McaFlowBlock *block = &graph->blocks[index];
    if (flow.kind == MCA_FLOW_CALL) {
      block->callee = block->calls || flow.indirect ? block->callee : flow.target;
      block->calls = true;
      continue;
    }
    block->ending = flow.kind;
    block->indirect = flow.indirect;
    if (stays_inside(graph, flow) && (flow.target != end || flow.kind == MCA_FLOW_JUMP))
      add_link(builder, index, mca_block_at(graph, flow.target));
  }
  for (size_t i = 0; i < builder->cases.count; i++)
    add_link(builder, mca_block_at(graph, builder->cases.items[i].from - 1),
             mca_block_at(graph, builder->cases.items[i].to));
  for (uint32_t i = 0; i < graph->block_count; i++) {
    const McaFlowBlock *block = &graph->blocks[i];
    // Alignment between a jump and the next label is not a way into that label.
    if (block->ending == MCA_FLOW_BRANCH ||
        (block->ending == MCA_FLOW_NEXT && block->size &&
         (i == graph->entry || block->predecessor_count || builder->span_count ||
          after_padding(graph, i) < block->address + block->size)))
      add_link(builder, i, i + 1);
  }
}

static void list_cases(Builder *builder) {
  McaArena *arena = builder->graph->arena;
  builder->cases.count = 0;
  for (size_t i = 0; i < builder->dispatches.count; i++) {
    Dispatch *dispatch = &builder->dispatches.items[i];
    uint64_t last = dispatch->jumps.items[dispatch->jumps.count - 1];
    for (size_t j = 0; dispatch->jumps.count > 1 && j < builder->transfers.count; j++)
      if (builder->transfers.items[j].end == last)
        dispatch->hub = builder->transfers.items[j].address;
    for (size_t j = 0; j + 1 < dispatch->jumps.count; j++)
      *MCA_PUSH(arena, &builder->cases) = (Case){dispatch->jumps.items[j], dispatch->hub};
    for (size_t j = 0; j < dispatch->targets.count; j++)
      *MCA_PUSH(arena, &builder->cases) = (Case){last, dispatch->targets.items[j]};
  }
}

static void link_blocks(Builder *builder) {
  McaFlowGraph *graph = builder->graph;
  list_cases(builder);
  split_blocks(builder);
  list_links(builder);
  uint32_t *room = MCA_NEW(graph->arena, uint32_t, 2 * builder->links.count);
  for (McaFlowBlock *block = graph->blocks; block < graph->blocks + graph->block_count; block++) {
    block->successors = room;
    block->predecessors = room + block->successor_count;
    room = block->predecessors + block->predecessor_count;
    block->successor_count = block->predecessor_count = 0;
  }
  for (size_t i = 0; i < builder->links.count; i++) {
    Link link = builder->links.items[i];
    McaFlowBlock *from = &graph->blocks[link.from], *to = &graph->blocks[link.to];
    from->successors[from->successor_count++] = link.to;
    to->predecessors[to->predecessor_count++] = link.from;
  }
}

static bool lacks_targets(const McaFlowBlock *block) {
  return block->ending == MCA_FLOW_JUMP && block->indirect && !block->successor_count;
}

static int compare_addresses(const void *left, const void *right) {
  return MCA_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

// True if any of the targets is in the function.
static bool add_jump(Builder *builder, const McaFlowBlock *block, McaAddressList targets) {
  McaFlowGraph *graph = builder->graph;
  McaAddressList own = {0};
  MCA_SORT(&targets, compare_addresses);
  for (size_t i = 0; i < targets.count; i++)
    if (mca_offset_in(graph, targets.items[i]) != SIZE_MAX &&
        (!i || targets.items[i] != targets.items[i - 1]))
      *MCA_PUSH(graph->arena, &own) = targets.items[i];
  if (!own.count)
    return false;
  if (!builder->target_sets)
    builder->target_sets = mca_numbering_new(graph->arena);
  size_t number =
      mca_number_of_bytes(builder->target_sets, own.items, own.count * sizeof *own.items);
  if (number == builder->dispatches.count)
    MCA_PUSH(graph->arena, &builder->dispatches)->targets = own;
  *MCA_PUSH(graph->arena, &builder->dispatches.items[number].jumps) = block->address + block->size;
  return true;
}

// True if there are new ways.
static bool read_jump_tables(Builder *builder) {
  McaFlowGraph *graph = builder->graph;
  bool found = false;
  McaAddressList targets = {0};
  for (uint32_t i = 0; i < graph->block_count; i++) {
    const McaFlowBlock *block = &graph->blocks[i];
    if (!lacks_targets(block))
      continue;
    targets.count = 0;
    const McaBlockFacts *facts = mca_block_facts(graph->facts, block->address + block->size - 1);
    for (size_t j = 0; facts && j < facts->jump_count; j++)
      *MCA_PUSH(graph->arena, &targets) = facts->jumps[j].target;
    if (!facts)
      mca_read_jump_table(graph, i, &targets);
    found |= add_jump(builder, block, targets);
  }
  return found;
}

// A computed goto may take its target from anywhere. Its handlers are the code that nothing else
// leads to, and they give themselves away by ending in such a jump in turn.
static bool find_handlers(Builder *builder) {
  McaFlowGraph *graph = builder->graph;
  McaAddressList orphans = {0};
  size_t dispatching = 0;
  bool found = false;
  for (uint32_t i = 0; !graph->facts && i < graph->block_count; i++) {
    const McaFlowBlock *block = &graph->blocks[i];
    if (i == graph->entry || block->predecessor_count || !block->size || block->is_cold)
      continue;
    uint64_t start = after_padding(graph, i);
    if (start < block->address + block->size)
      *MCA_PUSH(graph->arena, &orphans) = start;
    dispatching += lacks_targets(block) || (block->successor_count == 1 &&
                                            lacks_targets(&graph->blocks[*block->successors]));
  }
  for (uint32_t i = 0; dispatching > 1 && i < graph->block_count; i++)
    if (lacks_targets(&graph->blocks[i]))
      found |= add_jump(builder, &graph->blocks[i], orphans);
  return found;
}

// A cycle that starts inside one of the compiler's blocks is in an `asm`, or is one operation.
static void name_loops(McaFlowGraph *graph) {
  for (size_t i = 1; i < graph->loops.count; i++) {
    const McaFlowBlock *header = &graph->blocks[graph->loops.items[i].header];
    const McaBlockFacts *facts = mca_block_facts(graph->facts, header->address);
    if (facts && (facts->address == header->address || header->is_hub))
      graph->loops.items[i].facts = facts->loop;
  }
}

McaFlowGraph *mca_flow_graph(const McaFlowSource *source, McaArena *arena) {
  // The way to a switch inside another is only known once the outer table has been read.
  enum { TABLE_ROUNDS = 3 };
  McaFlowGraph *graph = MCA_NEW(arena, McaFlowGraph, 1);
  *graph = (McaFlowGraph){.program = source->program,
                          .facts = source->facts,
                          .run = source->run,
                          .decoder = source->decoder,
                          .arena = arena,
                          .code = source->code};
  Builder builder = {.graph = graph, .spans = source->spans, .span_count = source->span_count};
  sweep(&builder, graph->code);
  if (!source->span_count)
    graph->cold_code = find_cold_part(&builder);
  sweep(&builder, graph->cold_code);
  if (source->only_with_loops && !builder.may_loop && !graph->cold_code.size)
    return graph;
  stop_at_dead_ends(&builder);
  link_blocks(&builder);
  for (int round = 0; round < TABLE_ROUNDS && read_jump_tables(&builder); round++)
    link_blocks(&builder);
  if (find_handlers(&builder))
    link_blocks(&builder);
  mca_find_loops(graph, NULL);
  name_loops(graph);
  const uint32_t *headers = mca_find_common_headers(graph);
  if (headers) {
    mca_find_loops(graph, headers);
    name_loops(graph);
  }
  mca_weigh_ways(graph);
  return graph;
}

uint32_t mca_block_at(const McaFlowGraph *graph, uint64_t address) {
  return (uint32_t)MCA_FIRST_ABOVE(graph->blocks, graph->block_count, address, address) - 1;
}

McaBytes mca_block_bytes(const McaFlowGraph *graph, uint32_t block) {
  const McaFlowBlock *own = &graph->blocks[block];
  McaBytes part = own->is_cold ? graph->cold_code : graph->code;
  return (McaBytes){own->address, part.data + (own->address - part.address), own->size};
}

bool mca_next_instruction(const McaDecoder *decoder, McaBytes *rest, McaInstruction *instruction) {
  enum { ANY_VECTOR_BITS = 128 };
  if (!rest->size || !decoder->isa->decode(decoder->state, *rest, ANY_VECTOR_BITS, instruction))
    return false;
  *rest = mca_bytes_after(*rest, instruction->length);
  return true;
}
