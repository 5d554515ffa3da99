#include "prepare/measured_filters.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "measure/measured_table.h"
#include "measure/real_table.h"
#include "plan/evaluate.h"
#include "plan/print.h"
#include "plan/subqueries.h"

namespace joinsim::prepare {
namespace {

bool lists_all_text(const scenario::Column& column) {
  return column.measurement->histogram.buckets.empty() && std::ranges::none_of(column.values, [](const auto& listed) {
           return scenario::is_hidden_text(std::get<std::string>(listed.first));
         });
}

/// Among the rows whose text is not listed. If a sample has no such row that passes, half of one is taken to.
double passing_share(const scenario::Table& table, const scenario::Column& column, const Expr& test) {
  constexpr std::size_t kEnoughRows = 20'000, kEnoughRare = 50;
  std::set<std::string_view> listed;
  for (const auto& value : column.values) listed.insert(std::get<std::string>(value.first));
  const data::Column rows = measure::measured_rows(*table.stored, column.name);
  const std::size_t stride = rows.size / kEnoughRows + 1;
  std::size_t tried = 0, passed = 0, start = 0;
  for (; start < stride && std::min(passed, tried - passed) < kEnoughRare; ++start) {
    for (std::size_t row = start; row < rows.size; row += stride) {
      if (rows.is_null(row) || listed.contains(rows.as<data::Text>()[row].view())) continue;
      ++tried;
      passed += is_true(evaluate_at(test, rows.at(row))) ? 1 : 0;
    }
  }
  const double margin = rows.size == table.stored->layout().rows() ? 0 : 0.5;
  const auto all = static_cast<double>(std::max<std::size_t>(tried, 1));
  return std::clamp(static_cast<double>(passed), margin, all - margin) / all;
}

}  // namespace

void measure_filters(scenario::Scenario& scenario, const NodePtr& optimized) {
  std::map<int, std::pair<scenario::Table*, scenario::Column*>> columns;  // by attribute id
  for_each_node_with_subqueries(optimized, [&](const NodePtr& node) {
    scenario::Table* table = node->is<Scan>() ? scenario.find(node->as<Scan>()->table->name) : nullptr;
    if (table == nullptr || !table->stored) return;
    for (const Attribute& attribute : node->as<Scan>()->all_columns) {
      scenario::Column* column = table->find(attribute.name);
      if (column != nullptr && column->measurement && column->type.is_string() && !lists_all_text(*column))
        columns[attribute.id] = {table, column};
    }
  });
  if (columns.empty()) return;
  const auto measure_test = [&](const ExprPtr& test) {
    const bool is_plain =
        !test->is<Call>() || (test->calls(Op::IsNull, Op::IsNotNull) && test->args[0]->is<Attribute>());
    const Attributes read = test->type == kBoolean && !is_plain ? referenced(test) : Attributes();
    if (read.size() != 1 || !columns.contains(read[0].id) || !is_evaluable(test)) return test;
    const scenario::Table& table = *columns.at(read[0].id).first;
    scenario::Column& column = *columns.at(read[0].id).second;
    const std::string text = to_plain_string(test);
    column.measurement->tested[scenario::digest_of(text)] =
        table.measured->remembered(fmt::format("{} beside {} listed", text, column.values.size()),
                                   [&] { return std::vector{passing_share(table, column, *test)}; })[0];
    return test;
  };
  for_each_node_with_subqueries(optimized, [&](const NodePtr& node) {
    for (const ExprPtr& expr : expressions_of(*node)) transform(expr, measure_test);
  });
}

}  // namespace joinsim::prepare
