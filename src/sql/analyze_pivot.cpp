#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/evaluate.h"
#include "plan/print.h"
#include "sql/analyzer.h"

// PIVOT and UNPIVOT (ResolvePivot and ResolveUnpivot). Both keep each column of their input that they do not name.
namespace joinsim::sql {
namespace {

Attributes unread_columns(const NodePtr& input, const Exprs& read) {
  IdSet seen = ids_of(referenced(read));
  Attributes others;
  std::ranges::copy_if(input->output, std::back_inserter(others),
                       [&](const Attribute& attribute) { return seen.insert(attribute.id).second; });
  return others;
}

Scope turned(const NodePtr& plan, const Scope& input) {
  Scope result = scope_after(plan, input);
  result.open_tables = input.open_tables;
  return result;
}

}  // namespace

Exprs Analyzer::row_of(const ast::Expression& syntax, std::size_t width, const Clause& clause) {
  const bool is_row = width > 1 && syntax.form == ast::Expression::Form::Tuple;
  Exprs row = resolve_all(is_row ? std::span(syntax.args) : std::span(&syntax, 1), clause);
  if (row.size() != width)
    fail(syntax.span, fmt::format("{} needs {} values here, in parentheses", clause.name, width));
  return row;
}

/// Aggregates of numbers are first computed for each value of the pivot's columns, and a second aggregate then puts
/// them side by side. With any other type, one aggregate computes each over the rows that have its value.
Scope Analyzer::pivot(const ast::Relation& syntax, Block& block) {
  constexpr std::size_t kMostColumns = 10'000;  // spark.sql.pivotMaxValues
  const ast::Pivot& pivot = *syntax.pivot;
  if (pivot.values.size() * pivot.aggregates.size() > kMostColumns)
    fail(syntax.span, fmt::format("PIVOT makes more than the limit of {} columns", kMostColumns));
  const Scope input = visible(relation(syntax.inputs[0], block));
  Block own{block.syntax, block.common_tables};
  const Clause clause{"PIVOT", input, own};
  const Exprs written_keys = resolve_all(pivot.columns, clause);
  Exprs keys = written_keys, measures, read = keys;
  std::vector<std::string> suffixes;
  for (const ast::SelectItem& item : pivot.aggregates) {
    read.push_back(measures.emplace_back(resolve(item.expression, {"PIVOT", input, own, true})));
    const ExprPtr outside = replace_parts(measures.back(), [](const ExprPtr& part) {
      return part->calls_kind(FunctionKind::Aggregate) ? literal(Value(), part->type) : nullptr;
    });
    if (!has_aggregate(measures.back()) || outside->summary.reads_columns)
      fail(item.expression.span, "PIVOT needs an aggregate here, with no column outside it");
    const std::string name = item.aliases.empty() ? default_name(measures.back()) : item.aliases[0];
    suffixes.push_back(pivot.aggregates.size() > 1 ? "_" + name : "");
  }
  const Attributes groups = unread_columns(input.plan, read);
  const bool has_two_steps = std::ranges::all_of(
      measures, [](const ExprPtr& measure) { return measure->type.is_numeric() || measure->type == kBoolean; });
  NodePtr plan = input.plan;
  std::vector<ExprPtr*> uses;
  if (has_two_steps) {
    Exprs finer = columns(groups);
    finer.insert(finer.end(), keys.begin(), keys.end());
    for (ExprPtr& key : keys) uses.push_back(&key);
    for (ExprPtr& measure : measures) uses.push_back(&measure);
    plan = aggregated(plan, finer, {}, uses, syntax.span);
  }

  Project result{pass_through(groups)};
  for (const ast::SelectItem& item : pivot.values) {
    const ast::Span span = item.expression.span;
    const Exprs values = row_of(item.expression, keys.size(), clause);
    Exprs tests;
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      learn_from_comparison(written_keys[i], values[i]);
      const auto value = constant_value(values[i], true);
      if (!value || !can_cast(values[i]->type, keys[i]->type))
        fail(span, fmt::format("PIVOT needs a constant of type {} here", to_string(keys[i]->type)));
      texts.push_back(format_value(*value, values[i]->type));
      tests.push_back(typed(Op::NullSafeEqual, {keys[i], cast_to(values[i], keys[i]->type)}, span));
    }
    const ExprPtr matches = conjunction(tests);
    const std::string label = texts.size() == 1 ? texts[0] : fmt::format("{{{}}}", joined(texts, ", "));
    const auto over_matches = [&](ExprPtr part) -> ExprPtr {
      if (!part->calls_kind(FunctionKind::Aggregate)) return nullptr;
      if (part->calls_named("first") || part->calls_named("last"))
        part = with_args(part, {part->args[0], literal(truth(true), kBoolean)});
      return only_where(part, matches, span);
    };
    for (std::size_t i = 0; i < measures.size(); ++i) {
      const ExprPtr measure = has_two_steps ? typed(Op::Max, {measures[i]}, span) : measures[i];
      result.items.push_back(
          named(replace_parts(measure, over_matches), (item.aliases.empty() ? label : item.aliases[0]) + suffixes[i]));
    }
  }
  uses.clear();
  for (NamedExpr& item : result.items) uses.push_back(&item.expr);
  plan = aggregated(plan, columns(groups), {}, uses, syntax.span);
  return turned(make_node(std::move(result), {plan}), input);
}

Scope Analyzer::unpivot(const ast::Relation& syntax, Block& block) {
  const ast::Unpivot& unpivot = *syntax.unpivot;
  const Scope input = visible(relation(syntax.inputs[0], block));
  Block own{block.syntax, block.common_tables};
  std::vector<Exprs> rows;
  Exprs read;
  for (const ast::SelectItem& item : unpivot.columns) {
    rows.push_back(row_of(item.expression, unpivot.value_names.size(), {"UNPIVOT", input, own}));
    read.insert(read.end(), rows.back().begin(), rows.back().end());
  }
  Expand expand{.output = unread_columns(input.plan, read)};
  const Exprs kept = columns(expand.output);
  expand.output.push_back(new_attribute(unpivot.label_name, kString));
  Attributes values;
  for (const std::string& value_name : unpivot.value_names) {
    Exprs choices;
    choices.reserve(rows.size());
    for (const Exprs& row : rows) choices.push_back(row[values.size()]);
    values.push_back(
        expand.output.emplace_back(new_attribute(value_name, typed(Op::Coalesce, choices, syntax.span)->type)));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::vector<std::string>& aliases = unpivot.columns[i].aliases;
    const auto name_of = [&](const ExprPtr& value) { return named(value, "").as.name; };
    Exprs& projection = expand.projections.emplace_back(kept);
    projection.push_back(literal(aliases.empty() ? joined(rows[i], "_", name_of) : aliases[0], kString));
    for (std::size_t v = 0; v < values.size(); ++v) projection.push_back(cast_to(rows[i][v], values[v].type));
  }
  Exprs has_value;
  for (const Attribute& value : values) has_value.push_back(predicate(Op::IsNotNull, {column(value)}));
  const NodePtr plan = make_node(std::move(expand), {input.plan});
  return turned(unpivot.keeps_nulls ? plan : filtered({disjunction(has_value)}, plan), input);
}

}  // namespace joinsim::sql
