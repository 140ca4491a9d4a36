// The edges between uops, as dependencies between instructions.
#include "analysis/graph.h"

const McaDependency *mca_block_dependencies(const McaBlock *block, McaArena *arena, size_t *count) {
  const McaGraph *graph = block->graph;
  McaDependency *dependencies = MCA_NEW(arena, McaDependency, graph->edge_count);
  *count = 0;
  size_t first_of_consumer = 0;
  for (const McaNode *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
    if (*count && dependencies[*count - 1].consumer != node->instruction)
      first_of_consumer = *count;
    bool stores = node->role == MCA_UOP_STORE_ADDRESS || node->role == MCA_UOP_STORE_DATA;
    for (uint32_t i = 0; i < node->edge_count; i++) {
      const McaEdge *edge = &graph->edges[node->first_edge + i];
      McaDependency dependency = {
          graph->nodes[edge->from].instruction,
          node->instruction,
          edge->distance,
          (float)(edge->latency - edge->produced + (stores ? 0 : node->latency)),
          edge->kind,
          edge->reg};
      // Several uops, or several flags, may join the same two instructions.
      bool known = edge->internal;
      for (const McaDependency *other = dependencies + first_of_consumer;
           other < dependencies + *count; other++)
        known |= other->producer == dependency.producer && other->kind == dependency.kind &&
                 other->distance == dependency.distance;
      if (!known)
        dependencies[(*count)++] = dependency;
    }
  }
  return dependencies;
}
