#include "planner/convert_to_local_relation.h"

#include <algorithm>

#include "core/error.h"
#include "plan/evaluate.h"

namespace joinsim::planner {
namespace {

using WrittenRows = std::vector<std::vector<Value>>;

WrittenRows rows_through(const Node& node, const Values& input, bool ansi) {
  WrittenRows result;
  const auto* limit = node.as<Limit>();
  for (const std::vector<Value>& row : *input.rows) {
    const auto cell = [&](const Expr& read) {
      return row[std::ranges::find(input.output, read.column()) - input.output.begin()];
    };
    if (const auto* project = node.as<Project>()) {
      result.emplace_back().reserve(project->items.size());
      for (const NamedExpr& item : project->items) result.back().push_back(evaluate(*item.expr, cell, ansi));
    } else if (limit != nullptr ? static_cast<double>(result.size()) < limit->rows
                                : is_true(evaluate(*node.as<Filter>()->condition, cell, ansi))) {
      result.push_back(row);
    }
  }
  return result;
}

}  // namespace

NodePtr convert_to_local_relation(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    const bool applies = node->is<Project, Filter>() || (node->is<Limit>() && node->as<Limit>()->offset == 0);
    const auto* input = applies ? node->child()->as<Values>() : nullptr;
    // Rows of no columns stand for a SELECT with no FROM, which Spark leaves alone.
    if (input == nullptr || input->output.empty() || node->output.empty() ||
        !std::ranges::all_of(expressions_of(*node), is_evaluable))
      return node;
    try {
      WrittenRows rows = rows_through(*node, *input, context.conf.get(spark::kAnsiEnabled));
      if (rows.empty()) return make_node(Empty{node->output});
      return make_node(Values{node->output, std::make_shared<const WrittenRows>(std::move(rows))});
    } catch (const InputError&) {
      return node;
    }
  });
}

}  // namespace joinsim::planner
