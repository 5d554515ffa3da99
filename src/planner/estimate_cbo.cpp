#include <algorithm>
#include <cmath>

#include "plan/join_keys.h"
#include "planner/estimate.h"
#include "planner/row_bounds.h"

// The cost-based optimiser's estimates: FilterEstimation, JoinEstimation and their kin.
namespace joinsim::planner {
namespace {

using Columns = std::map<int, ColumnStatistics>;

/// No column has the id of a computed value.
int id_of(const ExprPtr& expr) { return expr->is<Attribute>() ? expr->column().id : 0; }

Estimate with_rows(Magnitude rows, Columns columns, const Node& node) {
  const IdSet output = ids_of(node.output);
  std::erase_if(columns, [&](const auto& entry) { return rows == 0 || !output.contains(entry.first); });
  return {size_of_rows(rows, node.output, columns), rows, false, std::move(columns)};
}

void thin_columns(Columns& columns, Magnitude before, Magnitude after) {
  if (after >= before) return;
  for (auto& entry : columns) {
    ColumnStatistics& statistics = entry.second;
    const auto kept = static_cast<double>(after / before);
    if (statistics.distinct > 1) statistics.distinct = std::ceil(statistics.distinct * kept);
    statistics.nulls = std::ceil(statistics.nulls * kept);
  }
}

class FilterEstimation {
 public:
  FilterEstimation(const Estimate& input, bool over_leaf)
      : columns(input.columns), rows_(static_cast<double>(*input.rows)), over_leaf_(over_leaf) {}

  /// Nothing for a condition that Spark cannot judge. With `narrow`, the columns' statistics follow the condition.
  std::optional<double> selectivity(const ExprPtr& condition, bool narrow) {
    const Exprs& args = condition->args;
    if (condition->calls(Op::And)) {
      const double first = selectivity(args[0], narrow).value_or(1);
      return first * selectivity(args[1], narrow).value_or(1);
    }
    if (condition->calls(Op::Or)) {
      const double a = selectivity(args[0], false).value_or(1);
      const double b = selectivity(args[1], false).value_or(1);
      return a + b - a * b;
    }
    if (condition->calls(Op::Not)) {
      const auto inner = selectivity(args[0], false);
      return inner ? std::optional(1 - *inner) : std::nullopt;
    }
    if (is_comparison(condition->op()) && args[0]->is<Literal>() && !args[1]->is<Literal>()) {
      return selectivity(predicate(mirrored(condition->op()), {args[1], args[0]}), narrow);
    }
    const auto known = args.empty() || !args[0]->is<Attribute>() ? columns.end() : columns.find(args[0]->column().id);
    const auto is_constant = [](const ExprPtr& arg) { return arg->is<Literal>() && !is_null(arg->value()); };
    if (known == columns.end() || !std::all_of(args.begin() + 1, args.end(), is_constant)) return std::nullopt;
    ColumnStatistics statistics = known->second;
    const auto share = of_column(*condition, statistics);
    if (narrow) known->second = statistics;
    return share;
  }

  Columns columns;

 private:
  std::optional<double> of_column(const Expr& test, ColumnStatistics& statistics) const {
    if (test.calls(Op::IsNull, Op::IsNotNull)) {
      if (!over_leaf_) return std::nullopt;
      const double nulls = rows_ > 0 ? std::min(statistics.nulls / rows_, 1.0) : 0;
      if (test.calls(Op::IsNotNull)) statistics.nulls = 0;
      return test.calls(Op::IsNull) ? nulls : 1 - nulls;
    }
    if (test.calls(Op::In, Op::InSet, Op::Equal, Op::NullSafeEqual)) return of_values(test, statistics);
    if (!is_comparison(test.op()) || !statistics.min || !statistics.max) return std::nullopt;
    return of_range(test.op(), to_number(test.args[1]->value(), test.args[1]->type), *statistics.min, *statistics.max,
                    statistics.distinct);
  }

  static double of_values(const Expr& test, ColumnStatistics& statistics) {
    std::vector<double> inside;
    for (const Value& listed : listed_values(test)) {
      const double value = statistics.min ? to_number(listed, test.args[0]->type) : 0;
      if (value >= statistics.min.value_or(0) && value <= statistics.max.value_or(0)) inside.push_back(value);
    }
    if (inside.empty() || statistics.distinct == 0) return 0;
    const double before = statistics.distinct;
    statistics.distinct = std::min(before, static_cast<double>(inside.size()));
    statistics.nulls = 0;
    if (statistics.min) {
      statistics.min = std::ranges::min(inside);
      statistics.max = std::ranges::max(inside);
    }
    return statistics.distinct / before;
  }

  static double of_range(Op op, double bound, double& min, double& max, double& distinct) {
    const bool below = op == Op::Less || op == Op::LessOrEqual;
    const bool inclusive = op == Op::LessOrEqual || op == Op::GreaterOrEqual;
    const double from_near_end = below ? bound - min : max - bound;
    const double width = max - min;
    if (inclusive ? from_near_end < 0 : from_near_end <= 0) return 0;
    if (inclusive ? from_near_end >= width : from_near_end > width) return 1;
    double share = from_near_end / width;
    if (from_near_end == 0) share = 1 / distinct;
    if (from_near_end == width) share = 1 - 1 / distinct;
    (below ? max : min) = bound;
    distinct = std::ceil(distinct * share);
    return share;
  }

  double rows_;
  bool over_leaf_;
};

Estimate filter_estimate(const Node& node, Estimate input) {
  const ExprPtr& condition = node.as<Filter>()->condition;
  FilterEstimation estimation(input, node.child()->is<Scan>());
  const Magnitude rows = std::ceil(*input.rows * estimation.selectivity(condition, true).value_or(1) - 1e-9L);
  Columns thinned = input.columns;
  thin_columns(thinned, *input.rows, rows);
  for (auto& [id, statistics] : estimation.columns) {
    statistics.distinct = std::min(statistics.distinct, thinned.at(id).distinct);
    statistics.nulls = std::min(statistics.nulls, thinned.at(id).nulls);
  }
  return with_rows(std::max<Magnitude>(rows, 0), std::move(estimation.columns), node);
}

/// The rows that the keys' distinct counts imply. Narrows the keys' statistics to what both sides share.
Magnitude matching_rows(const Node& node, const JoinKeys& keys, Magnitude left_rows, Magnitude right_rows,
                        Columns& columns) {
  const bool left_unique = is_unique_on(node.children[0], keys.left);
  const bool right_unique = is_unique_on(node.children[1], keys.right);
  Magnitude rows = left_rows * right_rows;
  if (left_unique) rows = std::min(rows, right_rows);
  if (right_unique) rows = std::min(rows, left_rows);
  for (std::size_t i = 0; i < keys.left.size(); ++i) {
    const auto left = columns.find(id_of(keys.left[i]));
    const auto right = columns.find(id_of(keys.right[i]));
    if (left == columns.end() || right == columns.end()) continue;
    ColumnStatistics& a = left->second;
    const ColumnStatistics& b = right->second;
    const double most = std::max(a.distinct, b.distinct);
    a = {std::min(a.distinct, b.distinct), 0, std::max(a.min, b.min), std::min(a.max, b.max),
         (a.average_length + b.average_length) / 2};
    if (most == 0 || a.min > a.max) return 0;
    right->second = a;
    rows = std::min(rows, std::ceil(left_rows * right_rows / most));
  }
  return rows;
}

Estimate join_estimate(const Node& node, const Estimate& left, const Estimate& right) {
  const JoinType type = node.as<Join>()->type;
  const Magnitude left_rows = *left.rows, right_rows = *right.rows;
  const JoinKeys keys = split_join_keys(node);
  Columns columns = left.columns;
  columns.insert(right.columns.begin(), right.columns.end());
  if (keys.left.empty()) return with_rows(left_rows * right_rows, std::move(columns), node);

  Columns narrowed = columns;
  const Magnitude inner = matching_rows(node, keys, left_rows, right_rows, narrowed);
  const Magnitude rows = (preserves(type, Side::Left) ? std::max(left_rows, inner) : inner) +
                         (preserves(type, Side::Right) ? std::max(right_rows, inner) : inner) - inner;
  if (type != JoinType::Inner) return with_rows(rows, std::move(columns), node);
  Columns thinned = left.columns, thinned_right = right.columns;
  thin_columns(thinned, left_rows, rows);
  thin_columns(thinned_right, right_rows, rows);
  thinned.merge(thinned_right);
  for (const Side side : {Side::Left, Side::Right}) {
    for (const auto& key : keys.of(side)) {
      if (narrowed.contains(id_of(key))) thinned[id_of(key)] = narrowed[id_of(key)];
    }
  }
  return with_rows(rows, std::move(thinned), node);
}

std::optional<Estimate> aggregate_estimate(const Node& node, const Estimate& input) {
  Magnitude groups = 1;
  for (const auto& key : node.as<Aggregate>()->keys) {
    const auto known = input.columns.find(key.id);
    if (known == input.columns.end()) return std::nullopt;
    groups = std::min(groups * (known->second.distinct + (known->second.nulls > 0 ? 1 : 0)), *input.rows);
  }
  return with_rows(groups, input.columns, node);
}

}  // namespace

std::optional<Estimate> estimate_from_rows(const NodePtr& node, Estimator& estimator) {
  if (node->children.empty() || !estimator.of(node->child()).rows) return std::nullopt;
  const Estimate& input = estimator.of(node->child());
  const bool knows_all =
      std::ranges::all_of(node->children, [&](const NodePtr& child) { return estimator.of(child).rows.has_value(); });
  using Result = std::optional<Estimate>;
  return match<Result>(
      node->op, [&](const Filter&) { return filter_estimate(*node, input); },
      [&](const Aggregate&) { return aggregate_estimate(*node, input); },
      [&](const Project& project) {
        Columns columns;
        for (const auto& item : project.items) {
          if (const auto known = input.columns.find(id_of(item.expr)); known != input.columns.end())
            columns[item.as.id] = known->second;
        }
        return with_rows(*input.rows, std::move(columns), *node);
      },
      [&](const Join& join) -> Result {
        if (join.type == JoinType::Existence) return std::nullopt;
        if (is_left_existence(join.type)) return with_rows(*input.rows, input.columns, *node);
        return knows_all ? Result(join_estimate(*node, input, estimator.of(node->children[1]))) : std::nullopt;
      },
      [&](const Union&) -> Result {
        if (!knows_all) return std::nullopt;
        Estimate total{0, 0};
        for (const auto& child : node->children)
          total = {total.size + estimator.of(child).size, *total.rows + *estimator.of(child).rows};
        return total;
      },
      [](const OneOf<Scan, Values, Sequence, Expand, Sort, Limit, Generate, Window, GroupLimit, PythonEval, Coalesce,
                     Write, Opaque, Empty, Hint, Exchange, Broadcast, QueryStage, ShuffleRead, Planned> auto&) {
        return std::nullopt;
      });
}

}  // namespace joinsim::planner
