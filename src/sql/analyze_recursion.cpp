#include <fmt/format.h>

#include <algorithm>

#include "plan/evaluate.h"
#include "sql/analyzer.h"

// WITH RECURSIVE. One that reads no table, such as a series of days, is run here to its end. Any other becomes a union
// of its first few levels, which fails if a further level has rows.
namespace joinsim::sql {
namespace {

using Rows = std::vector<std::vector<Value>>;

bool needs_no_table(const NodePtr& plan) {
  return !any_node(plan, [](const Node& node) {
    return !node.is<Values, Project, Filter, Union>() || !std::ranges::all_of(expressions_of(node), is_evaluable);
  });
}

/// Of a plan that needs no table.
Rows rows_of(const NodePtr& plan, bool ansi) {
  if (const auto* values = plan->as<Values>()) return *values->rows;
  Rows rows;
  for (const NodePtr& child : plan->children) std::ranges::move(rows_of(child, ansi), std::back_inserter(rows));
  const Attributes& input = plan->child()->output;
  const auto value_of = [&](const ExprPtr& expr, const std::vector<Value>& row) {
    const auto cell = [&](const Expr& leaf) { return row[std::ranges::find(input, leaf.column()) - input.begin()]; };
    return evaluate(*expr, cell, ansi);
  };
  if (const auto* filter = plan->as<Filter>())
    std::erase_if(rows, [&](const std::vector<Value>& row) { return !is_true(value_of(filter->condition, row)); });
  if (const auto* project = plan->as<Project>()) {
    for (std::vector<Value>& row : rows) {
      std::vector<Value> next;
      next.reserve(project->items.size());
      for (const NamedExpr& item : project->items) next.push_back(value_of(item.expr, row));
      row = std::move(next);
    }
  }
  return rows;
}

/// Text that doubles at each level would otherwise fill the memory long before the rows do.
std::size_t bytes_in(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  std::size_t bytes = sizeof value + (text != nullptr ? text->size() : 0);
  if (const auto* nested = std::get_if<Nested>(&value)) {
    for (const Value& item : nested->items()) bytes += bytes_in(item);
  }
  return bytes;
}

}  // namespace

/// `reach` ends with the recursive table.
NodePtr Analyzer::recursion(const CommonTables& reach, ast::Span span) {
  const ast::CommonTable& common = (*reach.list)[reach.count - 1];
  const ast::Query& body = *common.query;
  const std::span<const ast::Term> terms = body.terms;
  if (terms.size() < 2 || terms.back().op != ast::SetOperator::Union || terms.back().drops_duplicates ||
      !body.ordering.empty() || body.limit || body.offset)
    fail(body.span, "a recursive query must be its first rows, UNION ALL, and the step that reads it");
  const auto analysed = [&](std::span<const ast::Term> part, std::function<NodePtr()> level_below) {
    const CommonTables own{reach.list, reach.count, reach.outer, reach.enclosing, std::move(level_below)};
    const CommonTables inner{&body.with, body.with.size(), &own};
    return renamed(set_operations(part, {&inner}), common.column_names, span).plan;
  };
  const auto first_level = [&] {
    return analysed(terms.first(terms.size() - 1), [&]() -> NodePtr {
      fail(body.span, fmt::format("only the part after the last UNION ALL can read '{}'", common.name));
    });
  };
  const int read_before = relations_;
  const NodePtr anchor = first_level();
  const auto step = [&](std::function<NodePtr()> level_below) {
    const NodePtr plan = analysed(terms.last(1), std::move(level_below));
    if (plan->output.size() != anchor->output.size())
      fail(terms.back().span,
           fmt::format("this step must give {} columns, as the first rows do", anchor->output.size()));
    with_like_types({anchor, plan}, terms.back().span);
    Project like_anchor;
    for (const Attribute& own : anchor->output) {
      const ExprPtr value = column(plan->output[like_anchor.items.size()]);
      if (!can_cast(value->type, own.type))
        fail(terms.back().span, fmt::format("this step must give '{}' the type {}", own.name, to_string(own.type)));
      like_anchor.items.push_back(named(cast_to(value, own.type), own.name));
    }
    return make_node(std::move(like_anchor), {plan});
  };
  const std::string too_deep = fmt::format("the recursion of {} goes deeper than ", common.name);

  const auto last_rows = std::make_shared<Rows>();
  if (const NodePtr next = needs_no_table(anchor) ? step([&] {
        return make_node(Values{anchor->output, last_rows});
      })
                                                  : nullptr;
      next && needs_no_table(next)) {
    constexpr std::size_t kMostBytes = 16 << 20;
    const auto all = std::make_shared<Rows>();
    std::size_t bytes = 0;
    *last_rows = rows_of(anchor, semantics_.ansi);
    for (int level = 0; level < common.most_levels && !last_rows->empty(); ++level) {
      for (const std::vector<Value>& row : *last_rows) bytes += bytes_in(Nested(all->emplace_back(row)));
      if (bytes > kMostBytes) fail(span, fmt::format("'{}' makes more than the limit of 16 MiB of rows", common.name));
      *last_rows = rows_of(next, semantics_.ansi);
    }
    NodePtr series = make_node(Values{next->output, all});
    if (last_rows->empty()) return series;
    const std::string message = fmt::format("{}its limit of {} levels", too_deep, common.most_levels);
    const NodePtr error = failing_on_rows(make_node(Values{anchor->output, last_rows}), message, span);
    return *unfinished_series_.insert(union_of({series, error}, span)).first;
  }

  // Each level holds all those below it, so their number is bounded by the tables that they read in all.
  constexpr int kMostRelations = 90;
  const std::function<NodePtr(int)> level = [&](int number) {
    return number == 0 ? first_level() : step([&] { return level(number - 1); });
  };
  std::vector<NodePtr> levels{anchor, level(1)};
  while (relations_ - read_before < kMostRelations && std::ssize(levels) <= common.most_levels)
    levels.push_back(level(static_cast<int>(levels.size())));
  const int count = static_cast<int>(levels.size()) - 1;
  levels.back() =
      failing_on_rows(levels.back(), fmt::format("{}the {} levels that joinsim plans", too_deep, count), span);
  result_.warnings.emplace_back(warning::RecursionCut{common.name, count});
  return union_of(std::move(levels), span);
}

/// Spark stops a recursion once it has the rows that a LIMIT right above it asks for.
NodePtr Analyzer::cut_short(const NodePtr& plan, double rows) const {
  if (plan->is<Project>()) return with_children(plan, {cut_short(plan->child(), rows)});
  const auto* series = unfinished_series_.contains(plan) ? plan->child()->as<Values>() : nullptr;
  return series != nullptr && static_cast<double>(series->rows->size()) >= rows
             ? make_node(Values{plan->output, series->rows})
             : plan;
}

/// A plan with the columns of `level` and no rows, which raises an error if `level` has any.
NodePtr Analyzer::failing_on_rows(const NodePtr& level, const std::string& message, ast::Span span) {
  ExprPtr rows = typed(Op::Count, {}, span);
  const NodePtr counted = aggregated(level, {}, {}, {&rows}, span);
  const ExprPtr checked = typed("<refuse_rows>", {rows, literal(message, kString)}, span);
  Project nulls;
  for (const Attribute& own : level->output) nulls.items.push_back(named(literal(Value(), own.type), own.name));
  return make_node(std::move(nulls), {filtered({checked}, counted)});
}

}  // namespace joinsim::sql
