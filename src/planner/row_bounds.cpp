#include "planner/row_bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/join_keys.h"

namespace joinsim::planner {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();

double most_joined_rows(const Node& node, const RowsOfStage& of_stage) {
  const JoinType type = node.as<Join>()->type;
  const double left = type == JoinType::Existence ? kNoBound : most_rows(node.child(Side::Left), of_stage);
  if (std::isinf(left) || is_left_existence(type)) return left;
  const double right = most_rows(node.child(Side::Right), of_stage);
  if (std::isinf(right)) return right;
  return std::max(left * right, (preserves(type, Side::Left) ? left : 0) + (preserves(type, Side::Right) ? right : 0));
}

bool join_is_unique_on(const Node& node, const Exprs& keys) {
  const Join& join = *node.as<Join>();
  if (join.type == JoinType::Existence || join.is_cross) return false;
  if (is_left_existence(join.type)) return is_unique_on(node.child(), keys);
  const auto keeps = [&](Side side) {
    if (preserves(join.type, opposite(side)) || !is_unique_on(node.child(side), keys)) return false;
    const JoinKeys pairs = split_join_keys(node);
    return !pairs.left.empty() && is_unique_on(node.child(opposite(side)), pairs.of(opposite(side)));
  };
  return keeps(Side::Left) || keeps(Side::Right);
}

}  // namespace

double most_rows(const NodePtr& node, const RowsOfStage& of_stage) {
  const auto input = [&] { return most_rows(node->child(), of_stage); };
  return match<double>(
      node->op, [](const Scan& scan) { return scan.table->is_values ? *scan.table->stored_rows : kNoBound; },
      [](const Values& values) { return static_cast<double>(values.rows->size()); },
      [](const Sequence& range) { return range.rows(); }, [](const Empty&) { return 0; },
      [&](const Planned&) { return of_stage ? of_stage(node) : kNoBound; },
      [&](const Join&) { return most_joined_rows(*node, of_stage); },
      [&](const Aggregate& aggregate) { return aggregate.keys.empty() ? 1 : input(); },
      [&](const Expand& expand) { return input() * static_cast<double>(expand.projections.size()); },
      [&](const Limit& limit) {
        if (limit.scope == Limit::Scope::Local) return kNoBound;
        return std::isinf(limit.rows) ? std::max(0.0, input() - limit.offset) : limit.rows;
      },
      [&](const Union&) {
        double total = 0;
        for (std::size_t i = 0; i < node->children.size() && std::isfinite(total); ++i)
          total += most_rows(node->children[i], of_stage);
        return total;
      },
      [&](const OneOf<Filter, Project, Sort, Window, GroupLimit, Coalesce, Exchange, Hint> auto&) { return input(); },
      [](const OneOf<Generate, PythonEval, Write, Opaque, Broadcast, QueryStage, ShuffleRead> auto&) {
        return kNoBound;
      });
}

double most_rows_per_partition(const NodePtr& node, const RowsOfStage& of_stage) {
  if (const auto* limit = node->as<Limit>(); limit != nullptr && limit->scope == Limit::Scope::Local)
    return limit->rows;
  return node->is<Project, Filter>() ? most_rows_per_partition(node->child(), of_stage) : most_rows(node, of_stage);
}

bool is_unique_on(const NodePtr& node, const Exprs& keys) {
  return match<bool>(
      node->op,
      [&](const Aggregate& aggregate) {
        Exprs grouped = columns(aggregate.keys);
        std::erase_if(grouped, [&](const ExprPtr& key) { return !contains_expr(keys, key); });
        return grouped.size() == aggregate.keys.size() || is_unique_on(node->child(), grouped);
      },
      [&](const Project& project) {
        Exprs beneath;
        for (const auto& key : keys) {
          if (ExprPtr restated = substitute_if_compact(key, project.items)) beneath.push_back(std::move(restated));
        }
        return is_unique_on(node->child(), beneath);
      },
      [&](const Join&) { return join_is_unique_on(*node, keys); },
      [&](const Limit&) { return most_rows(node) <= 1 || is_unique_on(node->child(), keys); },
      [&](const OneOf<Filter, Sort, Exchange, Coalesce, Window, GroupLimit> auto&) {
        return is_unique_on(node->child(), keys);
      },
      [](const OneOf<Scan, Values, Sequence, Expand, Union, Generate, PythonEval, Write, Opaque, Empty, Hint, Broadcast,
                     QueryStage, ShuffleRead, Planned> auto&) { return false; });
}

}  // namespace joinsim::planner
