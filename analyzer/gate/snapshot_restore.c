// From a snapshot to a program that the estimate can read: the function, its callees, and made-up
// places for all that they name.
#include <string.h>

#include "elf/functions.h"
#include "flow/flow_graph.h"
#include "gate/snapshot.h"
#include "load/recorded.h"

// Within reach of a call on every ISA, and clear of where programs at fixed addresses have data.
enum {
  IMPORTS_ADDRESS = 0x3ff00000,
  CODE_ADDRESS = 0x40000000,
  DATA_ADDRESS = 0x48000000,
  IMPORT_BYTES = 16,
  MOST_IMPORTS = (CODE_ADDRESS - IMPORTS_ADDRESS) / IMPORT_BYTES,
  DATA_SPACING = 0x1000000,
  DATA_PLACES = 48,
  DATA_STAGGER = 0x11140, // so that arrays are not a multiple of the page size apart
};

// Under even weights, a branch that can end its loop does so this often.
static const double EVEN_EXIT = 0.1;

typedef struct Placed {
  McaSnapshot *snapshot;
  McaEncoded *code;
  uint64_t *starts, *ends; // by instruction
  McaFunctionFacts facts;
  McaBlockFacts *blocks;
} Placed;

typedef struct Restorer {
  const McaDecoder *decoder;
  McaArena *arena;
  McaNumbering *snapshots, *imports, *data;
  MCA_LIST(Placed) functions; // by the number of their snapshots
  McaProgram *program;
} Restorer;

static Placed *placed_of(Restorer *restorer, McaSnapshot *snapshot) {
  size_t number = mca_number_of_bytes(restorer->snapshots, &snapshot, sizeof snapshot);
  if (number < restorer->functions.count)
    return &restorer->functions.items[number];
  Placed *placed = MCA_PUSH(restorer->arena, &restorer->functions);
  size_t count = snapshot->code.count;
  *placed = (Placed){.snapshot = snapshot,
                     .code = MCA_NEW(restorer->arena, McaEncoded, count),
                     .starts = MCA_NEW(restorer->arena, uint64_t, count),
                     .ends = MCA_NEW(restorer->arena, uint64_t, count)};
  for (size_t i = 0; i < count; i++)
    placed->code[i] = snapshot->code.items[i].code;
  return placed;
}

static uint64_t next_page(uint64_t address) {
  return (address / MCA_SNAPSHOT_PAGE + 1) * MCA_SNAPSHOT_PAGE;
}

// Returns the end.
static uint64_t lay_out(Restorer *restorer) {
  uint64_t address = CODE_ADDRESS;
  for (size_t i = 0; i < restorer->functions.count; i++) {
    Placed *placed = &restorer->functions.items[i];
    address = next_page(address) + placed->snapshot->page_offset;
    for (size_t j = 0; j < placed->snapshot->code.count; j++) {
      placed->starts[j] = j == placed->snapshot->hot_count ? next_page(address) : address;
      address = placed->ends[j] = placed->starts[j] + placed->code[j].length;
    }
  }
  return address;
}

static uint64_t import_of(Restorer *restorer, const McaKeptInstruction *call) {
  const char *key =
      mca_format(restorer->arena, "%d %p %s", call->link, (void *)call->callee, call->name);
  size_t number = mca_number_of(restorer->imports, key);
  uint64_t address = IMPORTS_ADDRESS + number % MOST_IMPORTS * IMPORT_BYTES;
  McaProgram *program = restorer->program;
  if (number == program->imports.count && number < MOST_IMPORTS) {
    *MCA_PUSH(restorer->arena, &program->imports) = (McaImport){address, call->name, 0};
    if (call->link == MCA_LINK_STOP)
      MCA_PUSH(restorer->arena, &program->dead_ends)->address = address;
  }
  if (call->callee)
    program->imports.items[number % MOST_IMPORTS].definition =
        placed_of(restorer, call->callee)->starts[0];
  return address;
}

static uint64_t data_of(Restorer *restorer, const McaKeptInstruction *kept) {
  if (!*kept->name)
    return (uint64_t)kept->offset;
  uint64_t number = mca_number_of(restorer->data, kept->name);
  return DATA_ADDRESS + number % DATA_PLACES * DATA_SPACING + number * DATA_STAGGER % DATA_SPACING +
         (uint64_t)kept->offset;
}

// A link that cannot be set leaves the instruction as it is, which is harmless to the analysis.
static void set_link(Restorer *restorer, Placed *placed, size_t index) {
  const McaKeptInstruction *kept = &placed->snapshot->code.items[index];
  const McaDecoder *decoder = restorer->decoder;
  McaEncoded *code = &placed->code[index];
  uint64_t address = placed->starts[index];
  if (kept->link == MCA_LINK_LABEL) {
    mca_set_target(decoder, code, address, placed->starts[kept->target]);
  } else if (kept->link == MCA_LINK_DATA) {
    mca_set_data_address(decoder, code, address, data_of(restorer, kept));
  } else if (kept->link != MCA_LINK_NONE) {
    uint64_t import = import_of(restorer, kept);
    if (!mca_set_target(decoder, code, address,
                        kept->callee ? placed_of(restorer, kept->callee)->starts[0] : import))
      mca_set_data_address(decoder, code, address, import);
  }
}

// As an assembler does: a branch that does not reach grows, which may put others out of reach.
static uint64_t link_all(Restorer *restorer) {
  for (;;) {
    uint64_t end = lay_out(restorer);
    bool has_grown = false;
    for (size_t i = 0; i < restorer->functions.count; i++) {
      Placed *placed = &restorer->functions.items[i];
      for (size_t j = 0; j < placed->snapshot->code.count; j++) {
        set_link(restorer, placed, j);
        has_grown |= placed->starts[j] + placed->code[j].length != placed->ends[j];
      }
    }
    if (!has_grown)
      return end;
  }
}

static void add_part(Restorer *restorer, const Placed *placed, size_t first, size_t end,
                     const char *name, uint8_t *bytes) {
  if (first == end)
    return;
  for (size_t i = first; i < end; i++)
    memcpy(bytes + (placed->starts[i] - CODE_ADDRESS), placed->code[i].bytes,
           placed->code[i].length);
  McaBytes code = {placed->starts[first], bytes + (placed->starts[first] - CODE_ADDRESS),
                   placed->ends[end - 1] - placed->starts[first]};
  McaElfSymbol *symbol = MCA_NEW(restorer->arena, McaElfSymbol, 1);
  *symbol = (McaElfSymbol){name, code.address, code.size, STT_FUNC, STB_LOCAL, true, true};
  McaFunction *function = MCA_PUSH(restorer->arena, &restorer->program->functions);
  function->code = code;
  function->names = mca_copy(restorer->arena, &symbol, sizeof symbol);
  function->name_count = 1;
}

static void add_facts(Placed *placed, McaArena *arena) {
  const McaSnapshot *snapshot = placed->snapshot;
  size_t count = snapshot->code.count;
  McaLoopFacts *loops = MCA_NEW(arena, McaLoopFacts, snapshot->loops.count);
  for (size_t i = 0; i < snapshot->loops.count; i++)
    loops[i] = snapshot->loops.items[i].facts;
  McaSourceLine *lines = MCA_NEW(arena, McaSourceLine, count);
  MCA_LIST(McaBlockFacts) blocks = {0};
  McaBlockFacts *block = NULL;
  for (size_t i = 0; i < count; i++) {
    const McaKeptInstruction *kept = &snapshot->code.items[i];
    if (kept->starts_block)
      *(block = MCA_PUSH(arena, &blocks)) =
          (McaBlockFacts){.address = placed->starts[i],
                          .loop = kept->loop ? &loops[kept->loop - 1] : NULL,
                          .frequency = kept->frequency};
    lines[i] = kept->source ? *kept->source : (McaSourceLine){.location.line = kept->test};
    lines[i].address = placed->starts[i];
    lines[i].instance = kept->instance         ? kept->instance
                        : block && block->loop ? block->loop->instance
                                               : 0;
    if (!block)
      continue;
    block->size = (uint32_t)(placed->ends[i] - block->address);
    block->taken = kept->taken;
    McaJumpFacts *jumps = MCA_NEW(arena, McaJumpFacts, kept->jumps.count);
    for (size_t j = 0; j < kept->jumps.count; j++)
      jumps[j] =
          (McaJumpFacts){placed->starts[kept->jumps.items[j].target], kept->jumps.items[j].share};
    block->jumps = jumps;
    block->jump_count = kept->jumps.count;
    if (kept->taken >= 0 || kept->jumps.count || i + 1 == snapshot->hot_count)
      block = NULL;
  }
  placed->blocks = blocks.items;
  placed->facts =
      (McaFunctionFacts){placed->starts[0],     blocks.items, blocks.count, lines, count, loops,
                         snapshot->loops.count, false};
}

static double even_share(const McaFlowGraph *graph, const McaFlowBlock *block) {
  bool stays[2];
  for (int way = 0; way < 2; way++) {
    if (block->shares[way] < 2 * MCA_NEVER)
      return way;
    stays[way] = mca_loop_holds(graph, block->loop, block->successors[way]);
  }
  return stays[0] == stays[1] ? 0.5 : stays[0] ? 1 - EVEN_EXIT : EVEN_EXIT;
}

static void make_even(Restorer *restorer, Placed *placed) {
  McaArena *scratch = mca_arena_child(restorer->arena);
  McaFlowSource source = {.program = restorer->program,
                          .facts = &placed->facts,
                          .decoder = restorer->decoder,
                          .code = mca_function_at(restorer->program, placed->starts[0])->code};
  const McaFlowGraph *graph = mca_flow_graph(&source, scratch);
  for (size_t i = 0; i < placed->facts.block_count; i++) {
    McaBlockFacts *facts = &placed->blocks[i];
    uint64_t last = facts->address + facts->size - 1;
    if (mca_offset_in(graph, last) == SIZE_MAX)
      continue;
    const McaFlowBlock *block = &graph->blocks[mca_block_at(graph, last)];
    if (block->ending == MCA_FLOW_BRANCH && block->successor_count == 2)
      facts->taken = even_share(graph, block);
    McaJumpFacts *jumps =
        mca_copy(restorer->arena, facts->jumps, facts->jump_count * sizeof *jumps);
    for (size_t j = 0; j < facts->jump_count; j++)
      jumps[j].share = jumps[j].share > 0 ? 1 / (double)facts->jump_count : 0;
    facts->jumps = jumps;
  }
  mca_arena_free(scratch);
}

static McaRecordedFunction record_of(const Placed *placed, bool is_compared, McaArena *arena) {
  const McaSnapshot *snapshot = placed->snapshot;
  McaRecordedFunction record = {.facts = placed->facts};
  for (size_t i = 0; is_compared && i < snapshot->loops.count; i++) {
    McaRegion region = snapshot->loops.items[i].region;
    const McaLoopFacts *facts = region.facts = &placed->facts.loops[i];
    region.symbol = snapshot->symbol;
    region.code = (McaCode){.isa = snapshot->isa};
    region.role = facts->role;
    region.instance = facts->instance;
    region.elements = facts->elements;
    region.elements_scale = facts->elements_scale;
    region.trips = facts->trips;
    // The loader tells loops without code apart by their place, which a baseline does not have.
    if (!region.location.line)
      region.location.column = (uint32_t)i;
    if (facts->role != MCA_ROLE_GONE)
      region.fate = NULL;
    if (region.marked)
      *MCA_PUSH(arena, &record.regions) = region;
  }
  return record;
}

bool mca_restore_snapshot(McaSnapshot *snapshot, McaWeights weights, McaDecoders *decoders,
                          McaArena *arena, McaRegionList *regions, McaError *error) {
  Restorer restorer = {.decoder = mca_decoder(decoders, snapshot->isa, error),
                       .arena = arena,
                       .snapshots = mca_numbering_new(arena),
                       .imports = mca_numbering_new(arena),
                       .data = mca_numbering_new(arena),
                       .program = MCA_NEW(arena, McaProgram, 1)};
  if (!restorer.decoder)
    return false;
  placed_of(&restorer, snapshot);
  for (size_t i = 0; i < restorer.functions.count; i++) {
    const McaSnapshot *caller = restorer.functions.items[i].snapshot;
    for (size_t j = 0; j < caller->code.count; j++)
      if (caller->code.items[j].callee)
        placed_of(&restorer, caller->code.items[j].callee);
  }
  size_t size = link_all(&restorer) - CODE_ADDRESS;
  uint8_t *bytes = mca_alloc(arena, size, 1);
  restorer.program->image = mca_image_of_code(
      snapshot->symbol, (McaBytes){CODE_ADDRESS, bytes, size}, snapshot->isa, arena);
  for (size_t i = 0; i < restorer.functions.count; i++) {
    Placed *placed = &restorer.functions.items[i];
    const McaSnapshot *own = placed->snapshot;
    add_part(&restorer, placed, 0, own->hot_count, own->symbol, bytes);
    add_part(&restorer, placed, own->hot_count, own->code.count,
             mca_format(arena, "%s.cold", own->symbol), bytes);
    add_facts(placed, arena);
  }
  McaRecordList records = {0};
  for (size_t i = 0; i < restorer.functions.count; i++) {
    if (weights == MCA_WEIGHTS_EVEN)
      make_even(&restorer, &restorer.functions.items[i]);
    *MCA_PUSH(arena, &records) = record_of(&restorer.functions.items[i], i == 0, arena);
  }
  McaBinary *binary = MCA_NEW(arena, McaBinary, 1);
  binary->program = restorer.program;
  return mca_recorded_regions(binary, records, decoders, arena, regions, error);
}
