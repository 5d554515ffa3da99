#include "rephrase/merge_bounds.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/print.h"
#include "prepare/script.h"
#include "profile/file_layout.h"
#include "rephrase/statement.h"

namespace joinsim::rephrase {
namespace {

/// Partition columns come first.
std::vector<std::string> columns_that_skip_files(const scenario::Table& table) {
  std::vector<std::string> names = table.partitioned_by;
  for (const scenario::Column& column : table.columns) {
    const bool is_ordered =
        std::ranges::count(table.clustered_by, column.name) > 0 || profile::is_in_file_order(table, column);
    if (is_ordered && !column.unnamed && std::ranges::count(names, column.name) == 0) names.push_back(column.name);
  }
  return names;
}

NodePtr join_numbered(int number, const sql::Analysis& analysis) {
  NodePtr found;
  const auto look = [&](const NodePtr& node) {
    if (node->is<Join>() && node->as<Join>()->number == number) found = node;
  };
  for_each_node(analysis.plan, look);
  for (const NodePtr& plan : analysis.earlier_plans) for_each_node(plan, look);
  return found;
}

/// The source's column that ON equates with this one.
const Attribute* equated_with(const Attribute& own, const Exprs& on, const Attributes& of_source) {
  for (const ExprPtr& part : on) {
    for (std::size_t side = 0; side < 2 && part->calls(Op::Equal); ++side) {
      const Attribute* other = as_column(part->args[1 - side]);
      if (same_expr(part->args[side], column(own)) && other != nullptr && std::ranges::count(of_source, *other) > 0)
        return other;
    }
  }
  return nullptr;
}

/// What follows the column's name. Empty if the values have no order that a file's bounds could use.
std::string test_for(const profile::Distribution& values) {
  constexpr std::size_t kMostListed = 10;
  const auto written = [&](const Value& value) { return to_sql(literal(value, values.type)); };
  std::vector<Value> listed;
  for (const profile::Point& point : values.points) {
    if (point.share > 0) listed.push_back(point.value);
  }
  if (values.is_text || values.is_stand_in || (listed.empty() && values.ranges.empty())) return "";
  if (values.ranges.empty()) {
    return listed.size() <= kMostListed
               ? fmt::format("IN ({})", joined(listed, ", ", written))
               : fmt::format("BETWEEN {} AND {}", written(listed.front()), written(listed.back()));
  }
  const auto bounds = values.bounds();
  if (!bounds || values.spelling) return "";
  return fmt::format("BETWEEN {} AND {}", written(values.value_at(bounds->first)),
                     written(values.value_at(bounds->second)));
}

std::optional<OpenMerge> open_merge(const Statement& statement, const sql::ChangeSite& site) {
  const ast::Change& change = *site.syntax;
  // Rows with no match in the source may lie in any file.
  if (!change.source || change.acts(ast::Action::When::NotMatchedBySource)) return std::nullopt;
  const std::vector<std::string> names = columns_that_skip_files(*statement.scenario().find(site.table));
  const NodePtr join = join_numbered(change.join_number, statement.analysis());
  if (names.empty() || !join) return std::nullopt;
  const Attributes &of_table = join->child(Side::Left)->output, &of_source = join->child(Side::Right)->output;
  const Exprs on = conjuncts(statement.analysis().joins.at(change.join_number).condition);
  OpenMerge merge{site.table, names[0]};
  for (const std::string& name : names) {
    const auto own = std::ranges::find(of_table, name, &Attribute::name);
    if (own == of_table.end()) continue;
    if (std::ranges::any_of(on, [&](const ExprPtr& part) { return referenced(part) == Attributes{*own}; }))
      return std::nullopt;
    const Attribute* equated = equated_with(*own, on, of_source);
    const auto namesake = std::ranges::find_if(
        of_source, [&](const Attribute& other) { return same_name(other.name, name) && other.type == own->type; });
    if (equated == nullptr && namesake == of_source.end()) continue;
    const profile::Distribution values =
        prepare::values_in(join->child(Side::Right), equated != nullptr ? *equated : *namesake, statement.analysis(),
                           statement.scenario());
    const std::string test = equated == nullptr && values.nulls > 0 ? "" : test_for(values);
    if (test.empty()) continue;
    const ast::Span span = change.condition->span;
    const std::string kept =
        is_operation(*change.condition, Op::Or) ? "(" + statement.text(span) + ")" : statement.text(span);
    const std::string bounded =
        fmt::format("{} AND {}.{} {}", kept, quote_name(change.target.name()), quote_name(name), test);
    merge.bounds.push_back({name, statement.with({{span, bounded}}), equated != nullptr});
  }
  return merge;
}

}  // namespace

std::vector<OpenMerge> open_merges(const std::string& query, const scenario::Scenario& scenario) {
  const Statement statement(query, scenario);
  std::vector<OpenMerge> merges;
  for (const sql::ChangeSite& site : statement.analysis().changes) {
    if (auto merge = open_merge(statement, site)) merges.push_back(std::move(*merge));
  }
  return merges;
}

}  // namespace joinsim::rephrase
