#include "rephrase/statement.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "plan/subqueries.h"
#include "prepare/catalog.h"

namespace joinsim::rephrase {

Attributes result_columns(const sql::Analysis& analysis) {
  return (analysis.plan->is<Write>() ? analysis.plan->child() : analysis.plan)->output;
}

Statement::Statement(const std::string& query, const scenario::Scenario& scenario)
    : query_(query), scenario_(scenario), analysis_(prepare::analyze(query, scenario)) {
  add_common_tables(analysis_.syntax->views, false);
  add_query(analysis_.syntax->query, false);
}

void Statement::add_common_tables(const std::vector<ast::CommonTable>& tables, bool is_in_expression) {
  for (const ast::CommonTable& table : tables) {
    common_tables_.push_back(&table);
    // A recursive one may name itself only once.
    add_query(*table.query, is_in_expression || table.is_recursive);
  }
}

void Statement::add_query(const ast::Query& query, bool is_in_expression) {
  add_common_tables(query.with, is_in_expression);
  if (query.limit || query.offset) unrepeatable_.push_back(query.span);
  for (const ast::Term& term : query.terms) {
    if (term.query) add_query(*term.query, is_in_expression);
    if (!term.select) continue;
    const ast::Select& select = *term.select;
    add_relation(select.from, is_in_expression);
    for (const ast::SelectItem& item : select.items) add_expression(item.expression);
    for (const auto* condition : {&select.where, &select.having, &select.qualify}) {
      if (*condition) add_expression(**condition);
    }
    if (!is_in_expression) blocks_.emplace_back(*this, select, query.terms.size() == 1 ? &query.ordering : nullptr);
  }
}

void Statement::add_relation(const ast::Relation& relation, bool is_in_expression) {
  if (relation.query) add_query(*relation.query, is_in_expression || relation.is_lateral);
  if (relation.sample) unrepeatable_.push_back(relation.span);
  for (const ast::Relation& input : relation.inputs) add_relation(input, is_in_expression);
}

void Statement::add_expression(const ast::Expression& expression) {
  for_each_written(expression, [&](const ast::Expression& part) {
    if (part.query) add_query(*part.query, true);
    if (is_window_call(part) || (is_aggregate_call(part) && !is_simple_total(part) && called(part) != "count"))
      unrepeatable_.push_back(part.span);
  });
}

bool Statement::is_deterministic() const {
  bool holds = true;
  const auto check = [&](const NodePtr& node) {
    holds = holds && std::ranges::all_of(expressions_of(*node), joinsim::is_deterministic);
  };
  for_each_node_with_subqueries(analysis_.plan, check);
  for (const NodePtr& plan : analysis_.earlier_plans) for_each_node_with_subqueries(plan, check);
  return holds;
}

bool Statement::is_outermost(const ast::Select& select) const {
  const auto& terms = analysis_.syntax->query.terms;
  return !terms.empty() && terms[0].select && &*terms[0].select == &select;
}

bool Statement::is_repeatable(const ast::Relation& relation) const {
  const bool may_read_common = !(relation.form == ast::Relation::Form::Table && table_at({&relation}) != nullptr);
  return std::ranges::none_of(unrepeatable_, [&](ast::Span span) {
    const auto holds_it = [&](const ast::CommonTable* table) {
      return prepare::contains_span(table->query->span, span) &&
             !prepare::contains_span(table->query->span, relation.span);
    };
    return prepare::contains_span(relation.span, span) ||
           (may_read_common && std::ranges::any_of(common_tables_, holds_it));
  });
}

const scenario::Table* Statement::table_at(const Source& source) const {
  const std::vector<std::string>& path = source.syntax->path;
  const auto shadows = [&](const ast::CommonTable* table) { return same_name(table->name, path[0]); };
  if (path.empty() || (path.size() == 1 && std::ranges::any_of(common_tables_, shadows))) return nullptr;
  const scenario::Table* table = scenario_.find(joined(path, "."));
  return table != nullptr ? table : scenario_.find(path.back());
}

std::vector<std::string> Statement::tables_behind(const Source& source) const {
  if (const scenario::Table* table = table_at(source)) return {table->name};
  std::set<std::string> names;
  for (const Attribute& column : source.output) {
    if (const auto origin = analysis_.origins.find(column.id); origin != analysis_.origins.end())
      names.insert(origin->second.table);
  }
  return {names.begin(), names.end()};
}

std::string Statement::text(ast::Span span, Edits edits) const {
  return prepare::edited(query_, span, std::move(edits));
}

std::string Statement::where_clause(const Written& tests) const {
  const auto show = [&](const ast::Expression* test) {
    return is_operation(*test, Op::Or) && tests.size() > 1 ? "(" + text(test->span) + ")" : text(test->span);
  };
  return tests.empty() ? "" : " WHERE " + joined(tests, " AND ", show);
}

TextEdit Statement::replacing(const ast::Expression& expression, const std::string& replacement) const {
  return {expression.span, query_[expression.span.begin] == '(' ? "(" + replacement + ")" : replacement};
}

}  // namespace joinsim::rephrase
