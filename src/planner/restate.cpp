#include "planner/restate.h"

#include <algorithm>

namespace joinsim::planner {

ExprPtr restated_beneath(const ExprPtr& condition, const Project& project) {
  const bool is_stable = std::ranges::all_of(project.items, is_deterministic, &NamedExpr::expr);
  return is_stable ? substitute_if_compact(condition, project.items) : nullptr;
}

Attributes transparent_columns(const Node& node) {
  return match<Attributes>(
      node.op, [](const Aggregate& aggregate) { return aggregate.keys; },
      [](const Window& window) {
        Attributes keys;
        for (const auto& key : window.partition_by) {
          if (key->is<Attribute>()) keys.push_back(key->column());
        }
        return keys;
      },
      [&](const OneOf<Sort, Exchange, Coalesce, Generate> auto&) { return node.child()->output; },
      [](const OneOf<Scan, Filter, Project, Join, Values, Sequence, Expand, DistinctCopies, Limit, Union, GroupLimit,
                     PythonEval, Write, Opaque, Empty, Hint, Broadcast, QueryStage, ShuffleRead, Planned> auto&) {
        return Attributes();
      });
}

ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input) {
  std::vector<NamedExpr> definitions;
  for (std::size_t i = 0; i < all.output.size(); ++i) definitions.push_back({column(input->output[i]), all.output[i]});
  return substitute(expr, definitions);
}

}  // namespace joinsim::planner
