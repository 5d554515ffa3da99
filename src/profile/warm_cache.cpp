#include "profile/warm_cache.h"

#include <algorithm>

#include "core/parallel.h"
#include "profile/profiler.h"

namespace joinsim::profile {
namespace {

bool holds_a_join(const NodePtr& node) {
  return any_node(node, [](const Node& own) { return own.is<Join>(); });
}

/// Adds the highest nodes beneath which joins form a single chain. True if `node` could be part of one.
bool add_branches(const NodePtr& node, std::vector<NodePtr>& branches) {
  std::vector<NodePtr> chains;
  bool is_chain = true;
  for (const NodePtr& child : node->children) {
    if (!add_branches(child, branches)) {
      is_chain = false;
    } else if (holds_a_join(child)) {
      chains.push_back(child);
    }
  }
  if (is_chain && chains.size() <= 1) return true;
  branches.insert(branches.end(), chains.begin(), chains.end());
  return false;
}

}  // namespace

void warm_cache(const NodePtr& plan, const std::shared_ptr<ProfileCache>& cache) {
  std::vector<NodePtr> branches;
  add_branches(plan, branches);
  parallel_for(branches.size(), [&](std::size_t i) {
    // The rows of a partial step depend on its tasks, which only the simulation knows.
    NodePtr top = branches[i];
    const auto is_partial = [](const Node& node) {
      return node.is<Aggregate>() && node.as<Aggregate>()->mode != Aggregate::Mode::Final;
    };
    while (top->is<Exchange, Broadcast>() || is_partial(*top)) top = top->child();
    Profiler(cache->scenario(), cache).of(top);
  });
}

}  // namespace joinsim::profile
