#include "profile/signature.h"

#include <boost/container_hash/hash.hpp>

#include "core/overloaded.h"

namespace joinsim::profile {
namespace {

using Figures = std::vector<double>;

template <typename... Settings>
Figures figures(Settings... settings) {
  return {static_cast<double>(settings)...};
}

std::uint32_t hash_of(const Values& values) {
  std::size_t hash = 0;
  for (const std::vector<Value>& row : *values.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      boost::hash_combine(hash, is_null(row[i]) ? "" : format_value(row[i], values.output[i].type));
  }
  return static_cast<std::uint32_t>(hash);
}

/// What the operator holds besides its expressions and its output.
Figures settings_of(const Operator& op) {
  return match<Figures>(
      op,
      [](const Scan& scan) {
        const auto name = static_cast<std::uint32_t>(std::hash<std::string>()(scan.table->name));
        return figures(name, scan.all_columns.size(), scan.all_columns.empty() ? 0 : scan.all_columns[0].id);
      },
      [](const Join& join) {
        return figures(join.type, join.number, join.build.has_value(), join.build.value_or(Side::Left), join.null_aware,
                       join.left_keys.size());
      },
      [](const Aggregate& aggregate) { return figures(aggregate.mode, aggregate.number, aggregate.keys.size()); },
      [](const Limit& limit) { return figures(limit.rows, limit.offset); },
      [](const Values& values) { return figures(values.rows->size(), hash_of(values)); },
      [](const Sequence& range) { return figures(range.start, range.end, range.step); },
      [](const Generate& generate) { return figures(generate.outer); },
      [](const Window& window) { return figures(window.partition_by.size(), window.order_by.size()); },
      [](const GroupLimit& limit) { return figures(limit.rows, limit.partition_by.size()); },
      [](const Opaque& opaque) { return figures(opaque.number); },
      [](const OneOf<Filter, Project, Expand, Sort, Union, PythonEval, Coalesce, Write, Empty, Hint, Exchange,
                     Broadcast, QueryStage, ShuffleRead, Planned> auto&) { return Figures(); });
}

}  // namespace

Signature signature_of(const Node& node, double parts, const std::set<int>& ignored,
                       const std::function<SignaturePtr(const NodePtr&)>& of) {
  Signature signature{settings_of(node.op)};
  signature.figures.insert(signature.figures.end(), {static_cast<double>(node.op.index()), parts});
  for (const Attribute& column : node.output) signature.figures.push_back(column.id);
  for (const NodePtr& child : node.children) signature.inputs.push_back(of(child));
  if (const auto* scan = node.as<Scan>()) {
    if (scan->made_by) signature.inputs.push_back(of(scan->made_by));
    if (scan->found && !ignored.contains(kTouchedFiles)) {
      signature.inputs.push_back(of(scan->found));
      signature.expressions.push_back(scan->found_by);
    }
  }
  for (const ExprPtr& expr : expressions_of(node)) {
    for (const ExprPtr& part : expr && expr->calls(Op::And) && has_subquery(expr) ? conjuncts(expr) : Exprs{expr}) {
      const RuntimeFilter* filter = part ? part->as<RuntimeFilter>() : nullptr;
      if (filter == nullptr) {
        signature.expressions.push_back(part);
      } else if (!ignored.contains(filter->join_number)) {
        signature.figures.insert(signature.figures.end(),
                                 {-1.0 - filter->join_number, static_cast<double>(filter->method)});
        signature.expressions.insert(signature.expressions.end(), part->args.begin(), part->args.end());
        signature.inputs.push_back(of(filter->source));
      }
    }
  }
  signature.hash = boost::hash_range(signature.figures.begin(), signature.figures.end());
  for (const ExprPtr& expr : signature.expressions) boost::hash_combine(signature.hash, expr ? expr->summary.hash : 0);
  for (const SignaturePtr& input : signature.inputs) boost::hash_combine(signature.hash, input->hash);
  return signature;
}

}  // namespace joinsim::profile
