#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "rephrase/rules.h"

// The rules that share out what one task, or a few, would do.
namespace joinsim::rephrase {
namespace {

bool sees_whole_partition(const ast::Expression* call) {
  const ast::WindowSpec& window = *call->clauses->window;
  return is_simple_total(*call) && window.base.empty() && window.order_by.empty() && !window.frame;
}

bool collects_set(const ast::Expression& call) {
  return called(call) == "collect_set" && call.args.size() == 1 && !call.clauses;
}

bool sizes_set(const ast::Expression& call) {
  const std::string name = called(call);
  return (name == "size" || name == "cardinality" || name == "array_size") && call.args.size() == 1 &&
         collects_set(call.args[0]);
}

/// The hint of a SELECT, with one more. That may take the place of all that deal out its rows.
TextEdit with_hint(const Statement& statement, const ast::Select& select, const std::string& added, bool deals_rows) {
  std::vector<std::string> hints{added};
  for (const ast::Expression& hint : select.hints) {
    if (!deals_rows || sql::strategy_of_hint(hint)) hints.push_back(statement.text(hint.span));
  }
  return {select.hint_span, fmt::format(" /*+ {} */", joined(hints, ", "))};
}

}  // namespace

void join_window_totals(const Block& block, Drafts& drafts) {
  const Statement& statement = block.statement();
  const ast::Select& select = block.select();
  const Written calls = block.results_where(is_window_call);
  if (calls.empty() || !std::ranges::all_of(calls, sees_whole_partition) || block.is_grouped() || select.qualify ||
      block.has_subquery() || !statement.is_repeatable(select.from))
    return;
  const auto text_of = [&](const ast::Expression& expression) { return statement.text(expression.span); };
  const auto keys_of = [&](const ast::Expression* call) {
    return joined(call->clauses->window->partition_by, ", ", text_of);
  };
  std::vector<std::string> list, tests, added;
  for (const ast::Expression& key : calls[0]->clauses->window->partition_by) {
    // GROUP BY would take a number for a position.
    if (key.form == ast::Expression::Form::Literal) return;
    added.push_back(fmt::format("_key{}", added.size() + 1));
    list.push_back(text_of(key) + " AS " + added.back());
    const bool is_name = key.form == ast::Expression::Form::Name;
    tests.push_back(fmt::format("{} <=> _totals.{}", is_name ? text_of(key) : "(" + text_of(key) + ")", added.back()));
  }
  Edits edits;
  for (const ast::Expression* call : calls) {
    if (keys_of(call) != keys_of(calls[0])) return;
    added.push_back(fmt::format("_total{}", edits.size() + 1));
    list.push_back(
        fmt::format("{}({}) AS {}", called(*call), call->args.empty() ? "*" : text_of(call->args[0]), added.back()));
    edits.push_back(statement.replacing(*call, "_totals." + added.back()));
  }
  block.keep_names(edits);
  std::ranges::move(block.hiding(added, nullptr), std::back_inserter(edits));
  const ast::Span rows{select.from.span.begin, select.where ? select.where->span.end : select.from.span.end};
  const std::string totals = fmt::format("JOIN (SELECT {} FROM {}", joined(list, ", "), statement.text(rows));
  edits.push_back({{select.from.span.end, select.from.span.end},
                   tests.empty() ? fmt::format(" CROSS {}) _totals", totals)
                                 : fmt::format(" {} GROUP BY {}) _totals ON {}", totals, keys_of(calls[0]),
                                               joined(tests, " AND "))});
  drafts.push_back({{{Way::JoinWindowTotals, keys_of(calls[0])}}, edits});
  // Spark expects the totals to be nearly as large as the rows, and so shuffles both.
  edits.push_back(with_hint(statement, select, "BROADCAST(_totals)", false));
  drafts.push_back({{{Way::JoinWindowTotals, keys_of(calls[0]), "a broadcast"}}, std::move(edits)});
}

void distinct_first(const Block& block, Drafts& drafts) {
  const Statement& statement = block.statement();
  const Written sets = block.results_where(collects_set);
  if (sets.empty()) return;
  const auto value_of = [&](const ast::Expression& set) { return statement.text(set.args[0].span); };
  Edits edits;
  for (const ast::Expression* size : block.results_where(sizes_set))
    edits.push_back(
        statement.replacing(*size, fmt::format("CAST(count(DISTINCT {}) AS int)", value_of(size->args[0]))));
  for (const ast::Expression* set : sets) {
    if (std::ranges::none_of(edits, [&](const TextEdit& edit) { return prepare::contains_span(edit.span, set->span); }))
      edits.push_back(statement.replacing(*set, fmt::format("collect_list(DISTINCT {})", value_of(*set))));
  }
  block.keep_names(edits);
  drafts.push_back({{{Way::DistinctFirst, value_of(*sets[0])}}, std::move(edits)});
}

void repartition_input(const Block& block, int partitions, Drafts& drafts) {
  for (const Source& source : block.sources()) {
    const scenario::Table* table = block.statement().table_at(source);
    if (table == nullptr) continue;
    drafts.push_back({{{.way = Way::RepartitionInput, .of = source.name(), .partitions = partitions}, {table->name}},
                      {block.wrapped(source, fmt::format("/*+ REPARTITION({}) */ *", partitions))}});
  }
}

void rebalance_write(const Statement& statement, Drafts& drafts) {
  const ast::Query& query = statement.analysis().syntax->query;
  const auto* write = statement.analysis().plan->as<Write>();
  // Spark ignores the hint without AQE. Buckets and an order decide for themselves where rows go.
  if (write == nullptr || write->buckets > 0 || !query.ordering.keys.empty() || query.terms.empty() ||
      !statement.scenario().conf.get(spark::kAdaptiveEnabled))
    return;
  const std::string columns =
      joined(write->partition_columns, ", ", [](const Attribute& column) { return quote_name(column.name); });
  const std::string hint = columns.empty() ? "REBALANCE" : "REBALANCE(" + columns + ")";
  const ast::Span terms{query.terms.front().span.begin, query.terms.back().span.end};
  Edits edits;
  if (const auto& select = query.terms[0].select; query.terms.size() == 1 && select && select->is_standard) {
    edits.push_back(with_hint(statement, *select, hint, true));
  } else {
    edits.push_back({terms, fmt::format("SELECT /*+ {} */ * FROM ({}) _rows", hint, statement.text(terms))});
  }
  if (const auto& keys = query.ordering.distribute_by; !keys.empty())
    edits.push_back({{terms.end, keys.back().span.end}, ""});
  drafts.push_back({{{Way::RebalanceWrite, write->table, columns}}, std::move(edits)});
}

}  // namespace joinsim::rephrase
