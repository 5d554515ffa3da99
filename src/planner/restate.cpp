#include "planner/restate.h"

#include <algorithm>

namespace joinsim::planner {

ExprPtr restated_beneath(const ExprPtr& condition, const Project& project) {
  const bool is_stable = std::ranges::all_of(project.items, is_deterministic, &NamedExpr::expr);
  return is_stable ? substitute_if_compact(condition, project.items) : nullptr;
}

bool lists_results(const Node& node) { return node.is<Project>() && node.child()->is<Aggregate>(); }

ExprPtr implied_on(const ExprPtr& condition, const IdSet& ids) {
  if (!condition->calls(Op::And, Op::Or))
    return reads_only(condition, ids) && is_deterministic(condition) ? condition : nullptr;
  Exprs parts{implied_on(condition->args[0], ids), implied_on(condition->args[1], ids)};
  if (std::erase(parts, nullptr) > 0) return condition->calls(Op::And) ? conjunction(parts) : nullptr;
  return with_args(condition, std::move(parts));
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
      [&](const Expand& expand) {
        Attributes kept = expand.output;
        const IdSet input = ids_of(node.child()->output);
        std::erase_if(kept, [&](const Attribute& own) { return !input.contains(own.id); });
        return kept;
      },
      [&](const OneOf<Sort, Exchange, Coalesce, Generate> auto&) { return node.child()->output; },
      [](const OneOf<Scan, Filter, Project, Join, Values, Sequence, Limit, Union, GroupLimit, PythonEval, Write, Opaque,
                     Empty, Hint, Broadcast, QueryStage, ShuffleRead, Planned> auto&) { return Attributes(); });
}

std::vector<NamedExpr> union_input_columns(const Node& all, const NodePtr& input) {
  std::vector<NamedExpr> definitions;
  definitions.reserve(all.output.size());
  for (std::size_t i = 0; i < all.output.size(); ++i) definitions.push_back({column(input->output[i]), all.output[i]});
  return definitions;
}

NodePtr with_union_inputs(const NodePtr& all, std::vector<NodePtr> inputs) {
  if (inputs.empty()) return make_node(Empty{all->output});
  if (inputs.size() > 1) return with_children(all, std::move(inputs));
  Project renamed{union_input_columns(*all, inputs[0])};
  return make_node(std::move(renamed), std::move(inputs));
}

ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input) {
  return substitute(expr, union_input_columns(all, input));
}

}  // namespace joinsim::planner
