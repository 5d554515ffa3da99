#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/print.h"
#include "sql/analyzer.h"

// UNION, INTERSECT and EXCEPT. The last two become at once what Spark's optimiser makes of them before any other rule.
namespace joinsim::sql {
namespace {

const char* keyword_of(ast::SetOperator op) {
  return op == ast::SetOperator::Union ? "UNION" : op == ast::SetOperator::Intersect ? "INTERSECT" : "EXCEPT";
}

/// A plan as one Project over some filters of a source.
struct Selection {
  std::vector<NamedExpr> items;
  Exprs conditions;
  NodePtr source;

  explicit Selection(NodePtr plan) : items(pass_through(plan->output)), source(std::move(plan)) {
    if (source->is<Project>()) {
      items = source->as<Project>()->items;
      source = source->child();
    }
    for (; source->is<Filter>(); source = source->child()) conditions.push_back(source->as<Filter>()->condition);
  }

  [[nodiscard]] std::string unfiltered() const { return canonical_string(make_node(Project{items}, {source})); }
};

bool is_repeatable(const NodePtr& plan) {
  const auto varies = [](const Expr& part) { return part.is<Subquery>() || is_random_call(part); };
  return !any_node(plan, [&](const Node& node) {
    return std::ranges::any_of(expressions_of(node), [&](const ExprPtr& expr) { return contains(expr, varies); });
  });
}

/// Where the two sides of EXCEPT differ only in their filters, the right one's over the left's columns, if those hold
/// all that it reads (ReplaceExceptWithFilter). Null otherwise.
ExprPtr condition_of_removal(const NodePtr& left, const NodePtr& right) {
  const Selection removed(right);
  if (removed.conditions.empty() || !is_repeatable(left) || !is_repeatable(right) ||
      Selection(left).unfiltered() != removed.unfiltered())
    return nullptr;
  std::vector<NamedExpr> on_left;
  for (std::size_t i = 0; i < removed.items.size(); ++i) {
    if (const Attribute* read = as_column(removed.items[i].expr)) on_left.push_back({column(left->output[i]), *read});
  }
  const ExprPtr condition = substitute(conjunction(removed.conditions), on_left);
  return reads_only(condition, ids_of(left->output)) ? condition : nullptr;
}

}  // namespace

/// A run of UNIONs is one operator, and its duplicates are dropped once, at the last UNION that asks (CombineUnions).
Scope Analyzer::set_operations(std::span<const ast::Term> terms, const Surroundings& around) {
  std::vector<NodePtr> run;
  Scope first;
  std::size_t deduplicated = 0;
  const auto combined = [&](ast::Span span) {
    if (const auto end = run.begin() + static_cast<std::ptrdiff_t>(std::exchange(deduplicated, 0));
        end != run.begin()) {
      run[0] = distinct(union_of({run.begin(), end}, span));
      run.erase(run.begin() + 1, end);
    }
    return union_of(std::exchange(run, {}), span);
  };
  for (const auto& term : terms) {
    Scope scope = term.select ? select(*term.select, {}, around) : query(*term.query, around);
    if (terms.size() == 1) return scope;
    if (run.empty()) {
      first = scope;
    } else {
      learn_from_set_operation(first, scope);
    }
    if (!run.empty() && scope.plan->output.size() != run[0]->output.size()) {
      fail(term.span,
           fmt::format("this side of the {} has {} columns, and the first has {}", keyword_of(term.op),
                       scope.plan->output.size(), run[0]->output.size()),
           "List the same columns on each side");
    }
    if (term.op == ast::SetOperator::Union) {
      run.push_back(scope.plan);
      if (term.drops_duplicates) deduplicated = run.size();
      continue;
    }
    const auto sides = with_like_types({combined(term.span), scope.plan}, term.span);
    run = {term.drops_duplicates ? compared_sets(sides[0], sides[1], term) : compared_bags(sides[0], sides[1], term)};
  }
  Scope result = scope_of(combined(terms.back().span));
  result.open_tables = std::move(first.open_tables);
  return result;
}

std::vector<NodePtr> Analyzer::with_like_types(std::vector<NodePtr> inputs, ast::Span span) {
  std::vector<DataType> types;
  for (std::size_t i = 0; i < inputs[0]->output.size(); ++i) {
    Exprs values;
    values.reserve(inputs.size());
    for (const auto& input : inputs) values.push_back(column(input->output[i]));
    // A column that nobody described takes its type from the same place on another side.
    for (std::size_t side = 1; side < values.size(); ++side) {
      learn_from_comparison(values[0], values[side]);
      learn_from_comparison(values[side], values[0]);
    }
    types.push_back(typed(Op::Coalesce, values, span)->type);
  }
  for (auto& input : inputs) {
    if (std::ranges::equal(input->output, types, {}, &Attribute::type)) continue;
    Project casts;
    for (std::size_t i = 0; i < types.size(); ++i)
      casts.items.push_back(named(cast_to(column(input->output[i]), types[i]), ""));
    input = make_node(std::move(casts), {input});
  }
  return inputs;
}

NodePtr Analyzer::union_of(std::vector<NodePtr> inputs, ast::Span span) {
  if (inputs.size() == 1) return inputs[0];
  const Attributes first = inputs[0]->output;
  inputs = with_like_types(std::move(inputs), span);
  Union all;
  for (std::size_t i = 0; i < first.size(); ++i) {
    all.output.push_back(new_attribute(first[i].name, inputs[0]->output[i].type));
    if (const TableColumn* origin = origin_of(column(first[i]))) result_.origins[all.output.back().id] = *origin;
  }
  return make_node(std::move(all), std::move(inputs));
}

NodePtr Analyzer::distinct(const NodePtr& input) {
  Aggregate aggregate{.number = ++aggregates_};
  IdSet seen;
  std::ranges::copy_if(input->output, std::back_inserter(aggregate.keys),
                       [&](const Attribute& attribute) { return seen.insert(attribute.id).second; });
  return projected(input->output, make_node(std::move(aggregate), {input}));
}

/// ReplaceIntersectWithSemiJoin and ReplaceExceptWithAntiJoin. Spark has placed its hints by then, so none reaches this
/// join: those of the left side rise past it, and those of the right are lost.
NodePtr Analyzer::compared_sets(const NodePtr& left, const NodePtr& right, const ast::Term& term) {
  const bool intersects = term.op == ast::SetOperator::Intersect;
  if (const ExprPtr removed = intersects ? nullptr : condition_of_removal(left, right)) {
    const ExprPtr is_removed = typed(Op::Coalesce, {removed, literal(truth(false), kBoolean)}, term.span);
    return distinct(filtered({predicate(Op::Not, {is_removed})}, left));
  }
  Exprs conditions;
  for (std::size_t i = 0; i < left->output.size(); ++i)
    conditions.push_back(typed(Op::NullSafeEqual, {column(left->output[i]), column(right->output[i])}, term.span));
  const Join join{.type = intersects ? JoinType::LeftSemi : JoinType::LeftAnti,
                  .condition = conjunction(conditions),
                  .number = term.join_number};
  result_.joins[join.number] = {join.number};
  std::optional<Strategy> risen, lost;
  const NodePtr result = distinct(make_node(
      join, {without_hints(hints_moved_to_joins(left), risen), without_hints(hints_moved_to_joins(right), lost)}));
  if (lost) result_.warnings.emplace_back(warning::HintWithoutJoin{});
  return risen ? make_node(Hint{*risen}, {result}) : result;
}

/// RewriteIntersectAll and RewriteExceptAll: count each row on both sides, and repeat it as often as it is left.
NodePtr Analyzer::compared_bags(const NodePtr& left, const NodePtr& right, const ast::Term& term) {
  const bool intersects = term.op == ast::SetOperator::Intersect;
  const ExprPtr one = literal(std::int64_t{1}, kLong);
  const ExprPtr present = literal(truth(true), kBoolean), absent = literal(Value(), kBoolean);
  const auto marked = [&](const NodePtr& side, const Exprs& marks) {
    Project project;
    for (const ExprPtr& mark : marks) project.items.push_back(named(mark, "vcol"));
    for (const Attribute& own : side->output) project.items.push_back(named(column(own), ""));
    return make_node(std::move(project), {side});
  };
  const NodePtr both =
      union_of({marked(left, intersects ? Exprs{present, absent} : Exprs{one}),
                marked(right, intersects ? Exprs{absent, present} : Exprs{literal(std::int64_t{-1}, kLong)})},
               term.span);
  const std::ptrdiff_t marks = intersects ? 2 : 1;
  Aggregate counts{.keys = {both->output.begin() + marks, both->output.end()}, .number = ++aggregates_};
  Exprs totals, conditions;
  for (const Attribute& mark : std::span(both->output).first(marks)) {
    counts.aggregates.push_back(named(typed(intersects ? Op::Count : Op::Sum, {column(mark)}, term.span), ""));
    totals.push_back(column(counts.aggregates.back().as));
    conditions.push_back(predicate(Op::GreaterOrEqual, {totals.back(), one}));
  }
  const ExprPtr copies = intersects ? typed("least", totals, term.span) : totals[0];
  const Generate repeat{typed("explode", {typed(Op::Sequence, {one, copies}, term.span)}, term.span),
                        {new_attribute("copy", kLong)}};
  return projected(counts.keys, make_node(repeat, {filtered(conditions, make_node(counts, {both}))}));
}

}  // namespace joinsim::sql
