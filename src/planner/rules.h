#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/optimizer_note.h"

// What the optimiser's rules share. Each has a header of its own, and returns its argument when it changes nothing.
namespace joinsim::planner {

struct RuleContext {
  const Conf& conf;
  int next_id = 0;
  std::vector<OptimizerNote> notes;
  std::unordered_map<NodePtr, Exprs> constraints;  // those worked out so far

  // For the rules that turn subqueries into joins.
  NodePtr (*optimize_subquery)(NodePtr plan, RuleContext& context) = nullptr;
  int next_join = 0;                    // above the number of every join and subquery
  std::set<NodePtr> joined_subqueries;  // the plans that stand in some join already
  std::size_t copied_nodes = 0;         // for domains

  /// A new column with that name and type.
  Attribute like(Attribute column) {
    column.id = next_id++;
    return column;
  }
};

}  // namespace joinsim::planner
