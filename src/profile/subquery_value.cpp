#include "profile/subquery_value.h"

#include <algorithm>

namespace joinsim::profile {
namespace {

bool is_extreme(const Node& node, const Attribute& result) {
  if (!node.is<Project, Aggregate>()) return false;
  const auto& items = node.is<Project>() ? node.as<Project>()->items : node.as<Aggregate>()->aggregates;
  const auto item = std::ranges::find(items, result, &NamedExpr::as);
  if (item == items.end()) return false;
  return item->expr->is<Attribute>() ? is_extreme(*node.child(), item->expr->column())
                                     : item->expr->calls(Op::Min, Op::Max);
}

const ExprPtr& tested_column(const Expr& test) { return test.args[test.args[0]->is<Attribute>() ? 0 : 1]; }

}  // namespace

Value typical_value(const Subquery& subquery, const Relation& rows) {
  constexpr double kNoChance = 1e-3;
  if (rows.rows() < kNoChance) return {};
  const Distribution values = rows.values_of(subquery.plan->output[subquery.column]);
  return values.nulls > 1 - kNoChance ? Value() : values.quantile((1 + values.nulls) / 2);
}

const Subquery* extreme_looked_for(const Expr& test) {
  if (!test.calls(Op::Equal) || !tested_column(test)->is<Attribute>()) return nullptr;
  const auto* subquery = test.args[test.args[0]->is<Attribute>() ? 1 : 0]->as<Subquery>();
  return subquery != nullptr && is_extreme(*subquery->plan, subquery->plan->output[subquery->column]) ? subquery
                                                                                                      : nullptr;
}

ExprPtr test_for_one_row(const Expr& test, const Value& typical, const Relation& input) {
  const ExprPtr& tested = tested_column(test);
  if (is_null(typical) || !tested->type.has_fixed_width() || input.rows() < 1) return nullptr;
  const Distribution values = input.values_of(tested->column());
  const double one_row = 1 / input.rows();
  if (values.point_for(typical).share >= one_row || values.nulls > 1 - one_row) return nullptr;
  const double first = std::min(values.nulls + values.share_below(values.number_of(typical)), 1 - one_row);
  const auto bound = [&](Op op, double unit) {
    return predicate(op, {tested, literal(values.quantile(std::min(unit, 1 - 1e-15)), tested->type)});
  };
  return conjunction({bound(Op::GreaterOrEqual, first), bound(Op::LessOrEqual, first + one_row)});
}

}  // namespace joinsim::profile
