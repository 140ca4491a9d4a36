#include "analysis/dump.h"

#include <assert.h>
#include <inttypes.h>

#include "analysis/graph.h"
#include "base/growing_text.h"

typedef struct Dump {
  const McaBlock *block;
  McaArena *arena;
  McaText text;
} Dump;

static __attribute__((format(printf, 2, 3))) void put(Dump *dump, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  mca_append(dump->arena, &dump->text, mca_vformat(dump->arena, format, arguments), SIZE_MAX);
  va_end(arguments);
}

static void put_step(Dump *dump, size_t index) {
  // In the order of McaTreatment's bits.
  static const char *const treatments[] = {"fused",      "micro-fused", "unlaminated", "eliminated",
                                           "stack-sync", "taken",       "untimed",     "paired"};
  const McaStep *step = &dump->block->steps[index];
  put(dump, "i%zu %s: slots %u", index, dump->block->listing.instructions[index].form, step->slots);
  for (unsigned bit = 0; bit < MCA_COUNT(treatments); bit++) {
    if (step->treatment >> bit & 1)
      put(dump, ", %s", treatments[bit]);
  }
  put(dump, "\n");
}

static void put_reference(Dump *dump, const McaReference *reference) {
  put(dump, "  %s %u bytes at base%u%+" PRId64,
      !reference->stores ? "reads"
      : reference->loads ? "updates"
                         : "writes",
      reference->size, reference->base, reference->offset);
  if (reference->kind == MCA_STRIDE_CONSTANT)
    put(dump, ", stride %" PRId64 "\n", reference->stride);
  else
    put(dump, ", %s\n", reference->kind == MCA_STRIDE_RUN_TIME ? "run-time stride" : "indirect");
}

static void put_edge(Dump *dump, const McaEdge *edge) {
  static const char *const kinds[] = {[MCA_THROUGH_REGISTER] = "register",
                                      [MCA_THROUGH_ADDRESS] = "address",
                                      [MCA_THROUGH_FLAGS] = "flags",
                                      [MCA_THROUGH_MERGE] = "merge",
                                      [MCA_THROUGH_FALSE] = "false",
                                      [MCA_THROUGH_MEMORY] = "memory",
                                      [MCA_THROUGH_FAILED_FORWARD] = "failed-forward"};
  put(dump, "    after n%u%+d, distance %u, %s", edge->from, edge->latency, edge->distance,
      edge->internal ? "internal" : kinds[edge->kind]);
  if (edge->reg)
    put(dump, " %s", dump->block->listing.isa->register_name(edge->reg));
  put(dump, "\n");
}

static void put_node(Dump *dump, uint32_t index) {
  static const char *const roles[] = {[MCA_UOP_COMPUTE] = "compute",
                                      [MCA_UOP_LOAD] = "load",
                                      [MCA_UOP_STORE_ADDRESS] = "store-address",
                                      [MCA_UOP_STORE_DATA] = "store-data"};
  const McaCore *core = dump->block->core;
  const McaGraph *graph = dump->block->graph;
  const McaNode *node = &graph->nodes[index];
  put(dump, "  n%u %s: slot %u, latency %u", index, roles[node->role], node->slot, node->latency);
  if (node->ports)
    put(dump, ", %s for %g", mca_port_keys_text(core, node->ports, dump->arena), node->cycles);
  if (node->divider)
    put(dump, ", %s for %g", mca_port_keys_text(core, node->divider, dump->arena),
        node->divider_cycles);
  if (node->pacer)
    put(dump, ", pacer %u for %g", node->pacer, node->pace);
  put(dump, "\n");
  for (uint32_t i = 0; i < node->edge_count; i++)
    put_edge(dump, &graph->edges[node->first_edge + i]);
}

const char *mca_dump_analysis(const McaAnalysis *analysis, McaArena *arena) {
  static const char *const overlap_kinds[] = {[MCA_OVERLAP_UPDATE] = "update",
                                              [MCA_OVERLAP_DISTANCE] = "run-time distance",
                                              [MCA_OVERLAP_POINTERS] = "two pointers"};
  assert(analysis->has_figure);
  const McaBlock *block = &analysis->block;
  Dump dump = {.block = block, .arena = arena};
  for (size_t i = 0, next = 0; i < block->listing.count; i++) {
    put_step(&dump, i);
    for (; next < block->reference_count && block->references[next].instruction == i; next++)
      put_reference(&dump, &block->references[next]);
    for (uint32_t n = block->graph->first_node[i]; n < block->graph->first_node[i + 1]; n++)
      put_node(&dump, n);
  }
  for (size_t i = 0; i < analysis->overlap_count; i++) {
    const McaOverlap *overlap = &analysis->overlaps[i];
    put(&dump, "i%u may read i%u, distance %u: %s\n", overlap->load, overlap->store,
        overlap->distance, overlap_kinds[overlap->kind]);
  }
  for (McaBottleneck bound = 0; bound < MCA_BOUND_COUNT; bound++)
    put(&dump, "%s%s %.2f", bound ? ", " : "bounds: ", mca_bottleneck_name(bound),
        analysis->bounds[bound].cycles);
  put(&dump, "\n");
  return mca_finish_text(arena, &dump.text);
}
