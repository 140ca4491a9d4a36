#include "machine_loops.h"

// clang-format off
#include <rtl.h>
#include <memmodel.h>
#include <emit-rtl.h>
#include <cfgrtl.h>
#include <sreal.h>
// clang-format on

#include "fates.h"
#include "flow_graph.h"
#include "options.h"

namespace mca {
namespace {

// By UID. Null for an instruction of a loop without a tag.
std::unordered_map<int, const LoopCopy *> instruction_tags;
std::unordered_set<const Instance *> outer_instances;

std::vector<rtx_insn *> instructions_of(const std::vector<int> &blocks) {
  std::vector<rtx_insn *> instructions;
  rtx_insn *instruction;
  for (int block : blocks)
    FOR_BB_INSNS(BASIC_BLOCK_FOR_FN(cfun, block), instruction) {
      if (NONDEBUG_INSN_P(instruction))
        instructions.push_back(instruction);
    }
  return instructions;
}

std::vector<location_t> locations_of(const std::vector<int> &blocks) {
  std::vector<location_t> locations;
  for (rtx_insn *instruction : instructions_of(blocks))
    if (is_known(INSN_LOCATION(instruction)))
      locations.push_back(INSN_LOCATION(instruction));
  return locations;
}

const LoopCopy *majority_tag(const std::vector<int> &blocks) {
  std::unordered_map<const LoopCopy *, unsigned> votes;
  const LoopCopy *winner = nullptr;
  for (rtx_insn *instruction : instructions_of(blocks))
    if (auto tag = instruction_tags.find(INSN_UID(instruction)); tag != instruction_tags.end())
      if (unsigned count = ++votes[tag->second]; count > votes[winner])
        winner = tag->second;
  return winner;
}

std::vector<int> own_blocks(const Cycle &cycle) {
  std::vector<int> blocks;
  for (int block : cycle.blocks)
    if (std::none_of(cycle.inner.begin(), cycle.inner.end(),
                     [&](const Cycle &inner) { return inner.contains(block); }))
      blocks.push_back(block);
  return blocks;
}

// Copying a loop's tail into its branches nests cycles that are all ways round the one loop.
bool is_one_loop(const Cycle &cycle, const LoopCopy *copy) {
  return std::all_of(cycle.inner.begin(), cycle.inner.end(), [&](const Cycle &inner) {
    const LoopCopy *other = majority_tag(own_blocks(inner));
    return copy && other && other->instance == copy->instance && other->role == copy->role &&
           other->elements() == copy->elements() && is_one_loop(inner, copy);
  });
}

bool is_cold(const Cycle &cycle) {
  return std::all_of(cycle.blocks.begin(), cycle.blocks.end(), [](int block) {
    return BB_PARTITION(BASIC_BLOCK_FOR_FN(cfun, block)) == BB_COLD_PARTITION;
  });
}

int likelihood(edge branch) {
  if (branch->flags & EDGE_EH)
    return -1;
  // Without estimates, as at -O0, the code as written comes first.
  return branch->probability.initialized_p() ? branch->probability.to_reg_br_prob_base()
                                             : (branch->flags & EDGE_FALLTHRU) != 0;
}

class Finder {
public:
  FunctionRecord record;

  Finder() : graph(last_basic_block_for_fn(cfun)), layout(graph.size()) {
    int place = 0;
    basic_block block;
    FOR_ALL_BB_FN(block, cfun) {
      layout[block->index] = place++;
      std::vector<edge> edges(begin(block->succs), end(block->succs));
      std::stable_sort(edges.begin(), edges.end(),
                       [](edge a, edge b) { return likelihood(a) > likelihood(b); });
      for (edge successor : edges)
        graph[block->index].push_back(successor->dest->index);
    }
  }

  void find() {
    std::vector<Cycle> cycles = find_cycles(graph);
    std::stable_partition(cycles.begin(), cycles.end(), [](const Cycle &c) { return !is_cold(c); });
    for (const Cycle &cycle : cycles)
      visit(cycle, nullptr);
    // Where a loop was versioned, the copy that GCC expects to run comes first.
    std::stable_sort(found.begin(), found.end(),
                     [](const auto &a, const auto &b) { return a.first > b.first; });
    for (auto &[count, loop] : found)
      record.add(std::move(loop));
    account_for_the_rest();
    tree function = current_function_decl;
    if (cycles.empty() &&
        (mark_of(function) || (!options.functions.empty() && options_select(function))))
      add_straight_line();
  }

private:
  FlowGraph graph;
  std::vector<int> layout; // each block's place in memory
  std::vector<std::pair<double, LoopRecord>> found;
  std::unordered_set<const Instance *> answered;

  static double frequency(int block) {
    profile_count count = BASIC_BLOCK_FOR_FN(cfun, block)->count;
    return count.to_sreal_scale(ENTRY_BLOCK_PTR_FOR_FN(cfun)->count).to_double();
  }

  void visit(const Cycle &cycle, const LoopCopy *outer) {
    const LoopCopy *copy = majority_tag(own_blocks(cycle));
    if (is_one_loop(cycle, copy)) {
      add_loop(cycle, outer);
      return;
    }
    if (copy)
      outer_instances.insert(copy->instance);
    for (const Cycle &inner : cycle.inner)
      visit(inner, copy ? copy : outer);
  }

  static LoopCopy identify_path(const std::vector<int> &path, const LoopCopy *outer) {
    const LoopCopy *tag = majority_tag(path);
    std::vector<location_t> locations = locations_of(path);
    SourceLoop *source = loop_around_all(locations);
    // GCC may never have told a loop from the one whose header it shares.
    if (tag && source && !source->was_tagged && source->is_within(tag->instance->source)) {
      outer_instances.insert(tag->instance);
      return identify(source, locations, tag);
    }
    if (tag)
      return *tag;
    bool is_one_statement = std::all_of(locations.begin(), locations.end(), [&](location_t at) {
      return caret_of(at) == caret_of(locations[0]);
    });
    if (source && !is_one_statement)
      return identify(source, locations, outer);
    LoopCopy copy = identify_unwritten(locations, outer);
    if (is_one_statement) // a block copy, an atomic operation, a stack probe
      copy.unrolling = copy.vector_factor = 0;
    return copy;
  }

  void add_loop(const Cycle &cycle, const LoopCopy *outer) {
    int hottest = *std::max_element(cycle.blocks.begin(), cycle.blocks.end(), [&](int a, int b) {
      return std::make_pair(frequency(a), -layout[a]) < std::make_pair(frequency(b), -layout[b]);
    });
    std::vector<int> path = likely_path(graph, hottest, hottest, &cycle);
    // The block that comes first in memory is the target of a branch back.
    std::rotate(path.begin(),
                std::min_element(path.begin(), path.end(),
                                 [&](int a, int b) { return layout[a] < layout[b]; }),
                path.end());
    LoopCopy copy = identify_path(path, outer);
    if (!is_reported(copy))
      return;
    // Shrink-wrapping copies a loop to where its rare path has gone.
    if (copy.role == MCA_ROLE_MAIN && !answered.insert(copy.instance).second && is_cold(cycle))
      copy.role = MCA_ROLE_FALLBACK;
    found.push_back({frequency(hottest),
                     {copy, nullptr, choice_of(path, &cycle), runs_of(path), cycle.blocks}});
  }

  void add_straight_line() {
    std::vector<int> path = likely_path(graph, ENTRY_BLOCK, EXIT_BLOCK, nullptr);
    if (path.size() < 2)
      return;
    path.erase(path.begin());
    tree function = current_function_decl;
    select_loop_in(function);
    Instance instance;
    instance.source =
        invent_loop(position_of(DECL_SOURCE_LOCATION(function)), function, nullptr, {});
    instance.source_function = name_of(function);
    record.add({{new_instance(instance), MCA_ROLE_REGION},
                nullptr,
                choice_of(path, nullptr),
                runs_of(path)});
  }

  McaPathChoice choice_of(const std::vector<int> &path, const Cycle *within) const {
    for (int block : path)
      if (std::count_if(graph[block].begin(), graph[block].end(),
                        [&](int next) { return !within || within->contains(next); }) > 1)
        return MCA_PATH_LIKELY;
    return MCA_PATH_ONLY;
  }

  static std::vector<RunRecord> runs_of(const std::vector<int> &path) {
    std::vector<RunRecord> runs;
    basic_block previous = nullptr;
    for (int index : path) {
      basic_block block = BASIC_BLOCK_FOR_FN(cfun, index);
      int note = INSN_UID(bb_note(block));
      edge fall = previous ? find_fallthru_edge(previous->succs) : nullptr;
      if (fall && fall->dest == block)
        runs.back().last_block = note;
      else
        runs.push_back({note, note, 0, 0, {}});
      previous = block;
    }
    return runs;
  }

  void account_for_the_rest() {
    Census &census = census_of(current_function_decl);
    for (const LoopCopy *copy : census.alive) {
      if (copy->role != MCA_ROLE_MAIN || !answered.insert(copy->instance).second)
        continue;
      if (!outer_instances.count(copy->instance))
        record.add_gone(*copy, "was merged with other code after the loop optimizers");
      else if (copy->instance->source->has_mark)
        record.add({{copy->instance, MCA_ROLE_OUTER}, nullptr, MCA_PATH_ONLY, {}});
      copy->instance->source->was_recorded = true;
    }
    for (const LostLoop &lost : census.lost)
      if (!answered.count(lost.copy.instance))
        record.add_gone(lost.copy, lost.fate);
    census.alive.clear();
    census.lost.clear();
  }
};

} // namespace

void tag_instructions() {
  if (!current_loops)
    return;
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    class loop *loop = block->loop_father;
    if (!loop || !loop_outer(loop))
      continue;
    const LoopCopy *copy = copy_of(loop);
    if (copy && loop->inner)
      outer_instances.insert(copy->instance);
    for (rtx_insn *instruction : instructions_of({block->index}))
      instruction_tags[INSN_UID(instruction)] = copy;
  }
}

FunctionRecord find_machine_loops() {
  Finder finder;
  finder.find();
  instruction_tags.clear();
  outer_instances.clear();
  return std::move(finder.record);
}

} // namespace mca
