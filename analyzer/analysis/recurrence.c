// The longest recurrence: the cycle of the graph with the most latency per iteration that it spans.
//
// For a trial ratio, an edge weighs its latency less the ratio times its distance. A search for the
// heaviest paths then either settles, so no cycle beats the ratio, or closes a cycle that does,
// whose ratio is the next trial. Integers keep this exact.
#include <stdlib.h>
#include <string.h>

#include "analysis/bounds.h"
#include "base/sorted.h"

// Real loops settle in fewer.
enum { PASSES_IN_PROGRAM_ORDER = 64 };

typedef struct Search {
  const McaGraph *graph;
  int64_t latency, distance; // of the best cycle so far
  const uint32_t *order;     // of the nodes in a pass; NULL for program order
  int64_t *weights;
  const McaEdge **parents;
  uint32_t *visitors;
  const McaEdge **cycle; // its edges, each followed by the one before it in time
  size_t cycle_length;
} Search;

// In program order a pass follows a path for one iteration only, and a value that is handed along
// an array lives for as many as the array is long. Here each node comes after those that it waits
// for in any iteration, as far as cycles allow.
static const uint32_t *producers_first(const McaGraph *graph, McaArena *arena) {
  uint32_t *order = MCA_NEW(arena, uint32_t, graph->node_count);
  uint32_t *stack = MCA_NEW(arena, uint32_t, graph->node_count);
  uint32_t *followed = MCA_NEW(arena, uint32_t, graph->node_count); // edges, by node
  bool *seen = MCA_NEW(arena, bool, graph->node_count);
  size_t count = 0, depth = 0;
  for (uint32_t root = 0; root < graph->node_count; root++) {
    if (!seen[root])
      stack[depth++] = root;
    while (depth) {
      uint32_t node = stack[depth - 1];
      seen[node] = true;
      if (followed[node] == graph->nodes[node].edge_count) {
        order[count++] = stack[--depth];
        continue;
      }
      uint32_t from = graph->edges[graph->nodes[node].first_edge + followed[node]++].from;
      if (!seen[from])
        stack[depth++] = from;
    }
  }
  return order;
}

static bool relax(Search *search) {
  const McaGraph *graph = search->graph;
  bool changed = false;
  for (size_t i = 0; i < graph->node_count; i++) {
    size_t to = search->order ? search->order[i] : i;
    const McaEdge *edge = &graph->edges[graph->nodes[to].first_edge];
    for (const McaEdge *end = edge + graph->nodes[to].edge_count; edge < end; edge++) {
      int64_t weight = search->weights[edge->from] + edge->latency * search->distance -
                       edge->distance * search->latency;
      if (weight > search->weights[to]) {
        search->weights[to] = weight;
        search->parents[to] = edge;
        changed = true;
      }
    }
  }
  return changed;
}

static bool adopt_cycle(Search *search, uint32_t start) {
  int64_t latency = 0, distance = 0;
  uint32_t node = start;
  do {
    latency += search->parents[node]->latency;
    distance += search->parents[node]->distance;
    node = search->parents[node]->from;
  } while (node != start);
  if (latency * search->distance <= search->latency * distance)
    return false;
  search->latency = latency;
  search->distance = distance;
  search->cycle_length = 0;
  do {
    search->cycle[search->cycle_length++] = search->parents[node];
    node = search->parents[node]->from;
  } while (node != start);
  return true;
}

static bool adopt_best_cycle(Search *search) {
  size_t count = search->graph->node_count;
  memset(search->visitors, 0, count * sizeof *search->visitors);
  bool improved = false;
  for (uint32_t start = 0; start < count; start++) {
    uint32_t node = start;
    for (; !search->visitors[node] && search->parents[node]; node = search->parents[node]->from)
      search->visitors[node] = start + 1;
    if (search->visitors[node] == start + 1)
      improved |= adopt_cycle(search, node);
  }
  return improved;
}

static int compare_instructions(const void *left, const void *right) {
  return MCA_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

// Joins the edges within an instruction to the one that leads into it.
static void describe_chain(const Search *search, McaAnalysis *analysis, McaArena *arena) {
  const McaNode *nodes = search->graph->nodes;
  size_t length = search->cycle_length, first = 0;
  const McaEdge *const *cycle = search->cycle;
  // Start with the link into the earliest instruction, which is one from an earlier iteration.
  for (size_t i = 0; i < length; i++) {
    if (cycle[(i + length - 1) % length]->from < cycle[(first + length - 1) % length]->from)
      first = i;
  }
  McaDependency *chain = MCA_NEW(arena, McaDependency, length);
  uint32_t *instructions = MCA_NEW(arena, uint32_t, length);
  size_t count = 0;
  for (size_t step = 0; step < length; step++) {
    size_t at = (first + length - step) % length;
    const McaEdge *edge = cycle[at], *next = cycle[(at + length - 1) % length];
    if (!edge->internal || !count) {
      instructions[count] = nodes[next->from].instruction;
      chain[count] = (McaDependency){.producer = nodes[edge->from].instruction,
                                     .consumer = instructions[count],
                                     .distance = edge->distance,
                                     .kind = edge->kind,
                                     .reg = edge->reg};
      count++;
    }
    chain[count - 1].latency += (float)(edge->latency - edge->produced + next->produced);
  }
  analysis->chain = chain;
  analysis->chain_length = count;

  qsort(instructions, count, sizeof *instructions, compare_instructions);
  size_t distinct = 0;
  for (size_t i = 0; i < count; i++) {
    if (!i || instructions[i] != instructions[i - 1])
      instructions[distinct++] = instructions[i];
  }
  analysis->bounds[MCA_BOUND_DEPENDENCY] =
      (McaBound){(double)search->latency / (double)search->distance, instructions, distinct};
}

void mca_bound_recurrence(McaAnalysis *analysis, McaArena *arena) {
  const McaGraph *graph = analysis->block.graph;
  size_t count = graph->node_count;
  Search search = {.graph = graph,
                   .distance = 1,
                   .weights = MCA_NEW(arena, int64_t, count),
                   .parents = MCA_NEW(arena, const McaEdge *, count),
                   .visitors = MCA_NEW(arena, uint32_t, count),
                   .cycle = MCA_NEW(arena, const McaEdge *, count)};
  for (unsigned pass = 1; relax(&search); pass++) {
    if (pass == PASSES_IN_PROGRAM_ORDER)
      search.order = producers_first(graph, arena);
    if (adopt_best_cycle(&search)) {
      memset(search.weights, 0, count * sizeof *search.weights);
      memset(search.parents, 0, count * sizeof *search.parents);
    }
  }
  if (search.cycle_length)
    describe_chain(&search, analysis, arena);
}
