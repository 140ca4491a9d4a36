#include "load/recorded.h"

#include <string.h>

#include "base/numbering.h"
#include "base/sorted.h"
#include "base/text.h"
#include "flow/flow_graph.h"
#include "load/unmarked.h"

typedef MCA_LIST(McaBytes) RunList;

static void give_up(McaRegion *region, McaFate fate, McaArena *arena) {
  region->role = MCA_ROLE_GONE;
  region->fate_kind = fate;
  region->fate = mca_fate_text(fate, NULL, arena);
  region->elements = region->vector_factor = 0;
}

static bool holds_other_loops(const McaFlowGraph *graph, uint32_t loop) {
  for (uint32_t inner = loop + 1; inner <= graph->loops.items[loop].last_inside; inner++)
    if (!mca_loop_continues_parent(graph, inner))
      return true;
  return false;
}

static void set_loop(McaFlowGraph *graph, uint32_t loop, McaRegion *region, McaArena *arena) {
  region->header = graph->blocks[graph->loops.items[loop].header].address;
  if (holds_other_loops(graph, loop)) {
    region->role = MCA_ROLE_OUTER;
    return;
  }
  McaBlockList path = mca_loop_path(graph, loop);
  region->code = mca_path_code(graph, path, MCA_SHAPE_LOOP, arena);
  mca_read_prelude(graph, &region->code, arena);
  region->path_choice = mca_path_has_choice(graph, path, loop) ? MCA_PATH_LIKELY : MCA_PATH_ONLY;
}

static bool leaves_function(const McaFlowBlock *block) {
  return !block->successor_count && block->ending != MCA_FLOW_STOP;
}

static McaPassage toward_return(const McaFlowGraph *graph, uint32_t block, const void *unused) {
  (void)unused;
  return leaves_function(&graph->blocks[block]) ? MCA_GOAL : MCA_OPEN;
}

// A function's body is analyzed as if it repeated, which its return would not let it.
static void drop_return(const McaDecoder *decoder, McaCode *code) {
  McaBytes *last = (McaBytes *)&code->path[code->path_count - 1], rest = *last;
  McaFlow flow;
  for (size_t length; rest.size && (length = decoder->isa->scan(decoder->state, rest, &flow));
       rest = mca_bytes_after(rest, length))
    if (flow.kind == MCA_FLOW_RETURN && (rest.size < last->size || code->path_count > 1))
      last->size -= rest.size;
  code->path_count -= !last->size;
}

static void set_body(McaFlowGraph *graph, McaRegion *region, McaArena *arena) {
  McaBlockList path = {0};
  uint32_t last = graph->entry;
  if (!leaves_function(&graph->blocks[last]))
    path = mca_likeliest_path(graph, last, toward_return, NULL);
  const McaFlowBlock *before = path.count ? &graph->blocks[path.items[path.count - 1]] : NULL;
  double likeliest = 0;
  for (uint32_t i = 0; before && i < before->successor_count; i++) {
    if (leaves_function(&graph->blocks[before->successors[i]]) && before->shares[i] > likeliest) {
      likeliest = before->shares[i];
      last = before->successors[i];
    }
  }
  *MCA_PUSH(graph->arena, &path) = last;
  region->code = mca_path_code(graph, path, MCA_SHAPE_STRAIGHT, arena);
  region->path_choice =
      mca_path_has_choice(graph, path, MCA_NO_LOOP) ? MCA_PATH_LIKELY : MCA_PATH_ONLY;
  if (region->code.path_count)
    drop_return(graph->decoder, &region->code);
  else
    give_up(region, MCA_FATE_EMPTY, arena);
}

// Appends the instructions of `block` that came from the source loop `instance`, and returns their
// size. `runs` may be NULL.
static size_t add_remains(const McaFlowGraph *graph, uint32_t block, uint32_t instance,
                          RunList *runs, McaArena *arena) {
  const McaFunctionFacts *facts = graph->facts;
  McaBytes bytes = mca_block_bytes(graph, block);
  const McaSourceLine *line = mca_line_at(facts->lines, facts->line_count, bytes.address);
  size_t total = 0;
  for (uint64_t start = bytes.address, end; line && start < bytes.address + bytes.size;
       start = end, line++) {
    end = bytes.address + bytes.size;
    if (line + 1 < facts->lines + facts->line_count && line[1].address < end)
      end = line[1].address;
    if (end == start || !mca_instance_is_within(facts, line->instance, instance))
      continue;
    total += end - start;
    McaBytes *last = runs && runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && last->address + last->size == start)
      last->size += end - start;
    else if (runs)
      *MCA_PUSH(arena, runs) = (McaBytes){start, bytes.data + (start - bytes.address), end - start};
  }
  return total;
}

static double frequency_of(const McaFlowGraph *graph, uint32_t block) {
  const McaBlockFacts *facts = mca_block_facts(graph->facts, graph->blocks[block].address);
  return facts ? facts->frequency : 0;
}

// The elements that the straight code does each time it runs; 0 if unknown. The loops around it
// may have been unrolled too, up to the machine loop that holds it.
static uint32_t elements_of_remains(const McaFlowGraph *graph, uint32_t loop,
                                    const McaLoopFacts *own) {
  const McaLoopFacts *holder = graph->loops.items[loop].facts, *outer = own;
  double elements = (double)own->trips * (holder ? (double)holder->elements / holder->work : 1);
  for (size_t steps = 0; steps < graph->facts->loop_count; steps++) {
    outer = mca_instance_facts(graph->facts, outer->outer_instance);
    if (!outer || outer->role != MCA_ROLE_GONE)
      break;
    elements *= (double)outer->trips / outer->work;
  }
  return elements <= MCA_MAX_ELEMENTS ? (uint32_t)elements : 0;
}

// What is left of a loop that was unrolled or became a call: its instructions in the blocks that
// usually run, in the copy of the code around it that runs most.
static void set_remains(McaFlowGraph *graph, McaRegion *region, McaArena *arena) {
  uint32_t heaviest = MCA_NO_BLOCK;
  double most = -1;
  for (uint32_t i = 0; i < graph->block_count; i++) {
    const McaLoopFacts *holder = graph->loops.items[graph->blocks[i].loop].facts;
    size_t size = add_remains(graph, i, region->instance, NULL, arena);
    if (size && (double)size * frequency_of(graph, i) > most &&
        !(holder && mca_instance_is_within(graph->facts, holder->instance, region->instance))) {
      most = (double)size * frequency_of(graph, i);
      heaviest = i;
    }
  }
  if (heaviest == MCA_NO_BLOCK)
    return;
  uint32_t loop = graph->blocks[heaviest].loop;
  McaBlockList members = graph->loops.items[loop].members;
  RunList runs = {0};
  for (size_t i = 0; i < members.count; i++) {
    uint32_t block = members.items[i];
    bool is_usual = frequency_of(graph, block) > frequency_of(graph, heaviest) / 2;
    if (graph->blocks[block].loop == loop &&
        add_remains(graph, block, region->instance, is_usual || block == heaviest ? &runs : NULL,
                    arena) &&
        block != heaviest)
      region->path_choice = MCA_PATH_LIKELY;
  }
  region->role = MCA_ROLE_REGION;
  region->elements = elements_of_remains(graph, loop, region->facts);
  region->code.shape = MCA_SHAPE_STRAIGHT;
  region->code.path = runs.items;
  region->code.path_count = runs.count;
  region->code.alignment = mca_image_alignment(graph->program->image, runs.items[0].address);
}

// A record is for one machine loop, unless a late pass or the assembler has reshaped it.
static void add_machine_loops(McaFlowGraph *graph, const uint32_t *next_alike, uint32_t loop,
                              McaRegion region, McaArena *arena, McaRegionList *regions) {
  if (!loop) {
    give_up(&region, MCA_FATE_REARRANGED, arena);
    *MCA_PUSH(arena, regions) = region;
  }
  for (; loop; loop = next_alike[loop]) {
    McaRegion *added = MCA_PUSH(arena, regions);
    *added = region;
    set_loop(graph, loop, added, arena);
  }
}

static bool is_same_source(const McaRegion *one, const McaRegion *other) {
  bool is_same = mca_is_same_place(one->location, other->location) &&
                 one->ordinal == other->ordinal && one->inline_depth == other->inline_depth;
  for (size_t i = 0; is_same && i < one->inline_depth; i++)
    is_same = mca_is_same_place(one->inlined_at[i].location, other->inlined_at[i].location);
  return is_same;
}

// Jump threading can build a loop anew from copies of its blocks, and then remove the old one.
static void drop_replaced(McaRegionList *regions, size_t first) {
  size_t kept = first;
  for (size_t i = first; i < regions->count; i++) {
    bool is_replaced = false;
    for (size_t j = first; regions->items[i].role == MCA_ROLE_GONE && j < regions->count; j++)
      is_replaced |= regions->items[j].role != MCA_ROLE_GONE &&
                     is_same_source(&regions->items[i], &regions->items[j]);
    if (!is_replaced)
      regions->items[kept++] = regions->items[i];
  }
  regions->count = kept;
}

static void add_from_facts(McaFlowGraph *graph, McaRegionList recorded, McaArena *arena,
                           McaRegionList *regions) {
  const McaFunctionFacts *facts = graph->facts;
  uint32_t *first = MCA_NEW(graph->arena, uint32_t, facts->loop_count);
  uint32_t *next_alike = MCA_NEW(graph->arena, uint32_t, graph->loops.count);
  for (uint32_t loop = (uint32_t)graph->loops.count; loop-- > 1;) {
    const McaLoopFacts *own = graph->loops.items[loop].facts;
    if (own && !mca_loop_continues_parent(graph, loop)) {
      next_alike[loop] = first[own - facts->loops];
      first[own - facts->loops] = loop;
    }
  }
  for (size_t i = 0; i < recorded.count; i++) {
    McaRegion region = recorded.items[i];
    region.function_facts = facts;
    region.lines = facts->lines;
    region.line_count = facts->line_count;
    if (region.role != MCA_ROLE_REGION && region.role != MCA_ROLE_GONE) {
      add_machine_loops(graph, next_alike, first[region.facts - facts->loops], region, arena,
                        regions);
      continue;
    }
    if (region.role == MCA_ROLE_REGION)
      set_body(graph, &region, arena);
    else if (mca_fate_leaves_code(region.fate_kind))
      set_remains(graph, &region, arena);
    *MCA_PUSH(arena, regions) = region;
  }
}

// Format 1 has the paths, and the graph says which loops they go round.
static void add_from_paths(McaFlowGraph *graph, McaRegionList recorded, McaArena *arena,
                           McaRegionList *regions) {
  for (size_t i = 0; i < recorded.count; i++) {
    McaRegion *region = MCA_PUSH(arena, regions);
    *region = recorded.items[i];
    McaCode *code = &region->code;
    if (!graph || !code->path_count || code->shape != MCA_SHAPE_LOOP ||
        mca_offset_in(graph, code->path[0].address) == SIZE_MAX)
      continue;
    mca_read_prelude(graph, code, arena);
    uint32_t loop = graph->blocks[mca_block_at(graph, code->path[0].address)].loop;
    if (loop != MCA_NO_LOOP)
      region->header = graph->blocks[graph->loops.items[loop].header].address;
  }
}

static uint64_t address_of(const McaRecordedFunction *record) {
  uint64_t address = record->facts.address;
  for (size_t i = 0; !address && i < record->regions.count; i++)
    address = mca_region_address(&record->regions.items[i]);
  return address;
}

static bool add_function(const McaBinary *binary, const McaRecordedFunction *record,
                         McaDecoders *decoders, McaArena *arena, McaRegionList *regions,
                         McaError *error) {
  const McaFunction *function = mca_function_at(binary->program, address_of(record));
  size_t first = regions->count;
  if (!function || !record->regions.count) {
    add_from_paths(NULL, record->regions, arena, regions);
    for (size_t i = first; i < regions->count; i++)
      if (regions->items[i].facts && regions->items[i].role != MCA_ROLE_GONE)
        give_up(&regions->items[i], MCA_FATE_REARRANGED, arena);
    return true;
  }
  McaFlowSource source = {.program = binary->program,
                          .run = binary->run,
                          .facts = record->facts.address ? &record->facts : NULL,
                          .decoder = mca_decoder(decoders, binary->program->image->isa->id, error),
                          .code = function->code};
  if (!source.decoder)
    return false;
  McaArena *scratch = mca_arena_child(arena);
  McaFlowGraph *graph = mca_flow_graph(&source, scratch);
  (source.facts ? add_from_facts : add_from_paths)(graph, record->regions, arena, regions);
  for (size_t i = first; i < regions->count; i++) {
    McaRegion *region = &regions->items[i];
    region->binary = binary;
    region->entry = function->code.address;
    // Bytes that are no instruction hide the rest of their loop.
    if (region->fate_kind == MCA_FATE_REARRANGED && graph->bad_bytes.size) {
      region->role = region->facts->role;
      region->fate = NULL;
      region->code = mca_unreadable_code(graph, arena);
    }
  }
  drop_replaced(regions, first);
  mca_arena_free(scratch);
  return true;
}

// A loop is the same when its source and its code are. One without code is told by its function.
static const char *identity(const McaRegion *region, McaArena *arena) {
  const McaLocation *call = region->inline_depth
                                ? &region->inlined_at[region->inline_depth - 1].location
                                : &region->location;
  uint64_t address = mca_region_address(region);
  return mca_format(arena, "%.999s:%u:%u %u %d %u:%u %llx %.999s %.999s",
                    mca_or_empty(region->location.file), region->location.line,
                    region->location.column, region->ordinal, region->role, call->line,
                    call->column, (unsigned long long)address, address ? "" : region->symbol,
                    mca_or_empty(region->source_function));
}

// A header's lost loop is recorded by every file that includes it, and folding repeats records.
static void drop_duplicates(McaRegionList *regions, size_t first, McaArena *arena) {
  McaArena *scratch = mca_arena_child(arena);
  McaNumbering *seen = mca_numbering_new(scratch);
  size_t kept = first;
  for (size_t i = first; i < regions->count; i++)
    if (mca_number_of(seen, identity(&regions->items[i], scratch)) == kept - first)
      regions->items[kept++] = regions->items[i];
  regions->count = kept;
  mca_arena_free(scratch);
}

static int by_address(const void *left, const void *right) {
  const McaRecordedFunction *a = *(McaRecordedFunction *const *)left;
  const McaRecordedFunction *b = *(McaRecordedFunction *const *)right;
  return a->facts.address != b->facts.address ? MCA_ORDER(a->facts.address, b->facts.address)
                                              : MCA_ORDER(a, b);
}

bool mca_recorded_regions(McaBinary *binary, McaRecordList records, McaDecoders *decoders,
                          McaArena *arena, McaRegionList *regions, McaError *error) {
  size_t first = regions->count;
  MCA_LIST(McaRecordedFunction *) with_facts = {0};
  for (size_t i = 0; i < records.count; i++) {
    if (!add_function(binary, &records.items[i], decoders, arena, regions, error))
      return false;
    if (records.items[i].facts.address)
      *MCA_PUSH(arena, &with_facts) = &records.items[i];
  }
  MCA_SORT(&with_facts, by_address);
  for (size_t i = 0; i < with_facts.count; i++)
    *MCA_PUSH(arena, &binary->functions) = with_facts.items[i]->facts;
  if (regions->count > first)
    drop_duplicates(regions, first, arena);
  return true;
}
