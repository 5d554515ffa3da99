#include "exec/subqueries.h"

#include <map>

#include "function/faults.h"
#include "plan/subqueries.h"

namespace joinsim::exec {
namespace {

[[noreturn]] void refuse_second_row() {
  fail_evaluation("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery that is used as a value gives more than one row");
}

}  // namespace

NodePtr with_subquery_values(const NodePtr& plan, const std::function<data::Table(const NodePtr&)>& run) {
  std::map<NodePtr, data::Table> results;
  return transform_subqueries(plan, [&](const ExprPtr& expr) {
    const Subquery& subquery = *expr->as<Subquery>();
    if (!results.contains(subquery.logical)) results.emplace(subquery.logical, run(subquery.plan));
    const data::Table& rows = results.at(subquery.logical);
    if (rows.rows > 1) refuse_second_row();
    return literal(rows.rows == 0 ? Value() : rows.columns[subquery.column].at(0), expr->type);
  });
}

void check_single_matches(const Join& join, std::size_t left_rows, std::size_t output_rows) {
  if (join.is_single && output_rows > left_rows) refuse_second_row();
}

}  // namespace joinsim::exec
