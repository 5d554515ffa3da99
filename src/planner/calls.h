#pragma once

#include <algorithm>

#include "plan/node.h"

// What several rules ask about the calls of aggregates and windows.
namespace joinsim::planner {

inline bool is_distinct(const Expr& call) { return call.as<Call>()->distinct; }

inline bool is_rank(const Expr& call) { return call.calls(Op::RowNumber, Op::Rank, Op::DenseRank); }

/// The same aggregate function with no DISTINCT, of these arguments.
inline ExprPtr over_all_rows(const Expr& call, Exprs args) {
  Call plain = *call.as<Call>();
  plain.distinct = false;
  return make_expr(std::move(plain), call.type, std::move(args));
}

/// Whether it only drops repeated rows.
inline bool only_groups(const Aggregate& aggregate) { return !aggregate.keys.empty() && aggregate.aggregates.empty(); }

/// Whether the node is an aggregate that gives the same however often a row repeats.
inline bool ignores_duplicates(const Node& node) {
  const auto* aggregate = node.as<Aggregate>();
  return aggregate != nullptr && std::ranges::all_of(aggregate->aggregates, [](const NamedExpr& item) {
           return is_distinct(*item.expr) || item.expr->function()->ignores_duplicates;
         });
}

}  // namespace joinsim::planner
