#include "planner/rewrite_subqueries.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "plan/subqueries.h"
#include "planner/copy_plan.h"
#include "planner/decorrelate.h"
#include "planner/row_bounds.h"
#include "planner/simplify_expressions.h"

namespace joinsim::planner {
namespace {

bool is_subquery_of_kind(const Expr& expr, Subquery::Kind kind) {
  return expr.is<Subquery>() && expr.as<Subquery>()->kind == kind;
}
bool is_predicate_subquery(const Expr& expr) {
  return is_subquery_of_kind(expr, Subquery::Kind::Exists) || is_subquery_of_kind(expr, Subquery::Kind::In);
}
bool is_correlated_scalar(const Expr& expr) { return is_subquery_of_kind(expr, Subquery::Kind::Scalar); }

using PartTest = bool (*)(const Expr&);

bool holds_part(const ExprPtr& expr, PartTest test) { return has_subquery(expr) && contains(expr, test); }
bool holds_part(const Node& node, PartTest test) {
  return std::ranges::any_of(expressions_of(node), [&](const ExprPtr& expr) { return holds_part(expr, test); });
}

/// The subquery's plan, ready to be decorrelated. A filter that holds it may have been copied to several places.
NodePtr own_plan_of(const Subquery& subquery, RuleContext& context) {
  const NodePtr plan = rewrite_lateral_joins(subquery.plan, context);
  return context.joined_subqueries.insert(subquery.plan).second ? plan : with_new_ids(plan, context.next_id);
}

OuterRows outer_rows_of(const Expr& expr, const NodePtr& input) {
  const Subquery& subquery = *expr.as<Subquery>();
  OuterRows outer{input, {}, subquery.number};
  const std::size_t first = expr.args.size() - subquery.parameters.size();
  for (std::size_t i = first; i < expr.args.size(); ++i)
    outer.arguments.push_back({expr.args[i], subquery.parameters[i - first]});
  return outer;
}

/// The right side of the subquery's join, with the columns `wanted` and those that the conditions read.
Decorrelated right_side_for(const NodePtr& inner, Attributes wanted, const OuterRows& outer, EmptyTotals totals,
                            RuleContext& context) {
  Decorrelated right = decorrelate(simplify_expressions(inner, context), outer, totals, context);
  IdSet missing = ids_of(referenced(right.conditions));
  for (const Attribute& attribute : wanted) missing.erase(attribute.id);
  for (const Attribute& attribute : right.plan->output) {
    if (missing.erase(attribute.id) > 0) wanted.push_back(attribute);
  }
  right.plan = without_top_sort(context.optimize_subquery(projected(wanted, right.plan), context));
  return right;
}

/// Rewrites the expressions of `node`. `rewrite` may join more to the input that an expression reads.
NodePtr with_joined_inputs(const NodePtr& node, PartTest test,
                           const std::function<ExprPtr(const ExprPtr&, bool is_negated, NodePtr& input)>& rewrite) {
  std::vector<NodePtr> inputs = node->children;
  const std::function<ExprPtr(const ExprPtr&, bool)> visit = [&](const ExprPtr& expr, bool is_negated) {
    if (!has_subquery(expr)) return expr;
    ExprPtr result = map_args(expr, [&](const ExprPtr& arg) { return visit(arg, expr->calls(Op::Not)); });
    if (!test(*result)) return result;
    const auto input =
        std::ranges::find_if(inputs, [&](const NodePtr& side) { return reads_only(result, ids_of(side->output)); });
    if (input == inputs.end()) {
      throw InputError("query",
                       fmt::format("Spark refuses a subquery in the condition of join {} that reads both sides",
                                   node->as<Join>()->number),
                       "Move it to WHERE");
    }
    return rewrite(result, is_negated, *input);
  };
  const NodePtr rewritten = map_expressions(node, [&](const ExprPtr& expr) { return visit(expr, false); });
  return projected(node->output, with_children(rewritten, std::move(inputs)));
}

/// For NOT IN, a comparison with NULL counts as a match.
NodePtr predicate_join(const NodePtr& left, const Expr& test, JoinType type, bool is_negated, RuleContext& context) {
  const Subquery& subquery = *test.as<Subquery>();
  const NodePtr inner = own_plan_of(subquery, context);
  const Attributes compared = subquery.kind == Subquery::Kind::In ? inner->output : Attributes();
  const Decorrelated right = right_side_for(inner, compared, outer_rows_of(test, left), EmptyTotals::Restored, context);
  Exprs conditions;
  for (std::size_t i = 0; i < compared.size(); ++i) {
    const ExprPtr equal = predicate(Op::Equal, {test.args[i], column(compared[i])});
    conditions.push_back(is_negated ? predicate(Op::Or, {equal, predicate(Op::IsNull, {equal})}) : equal);
  }
  conditions.insert(conditions.end(), right.conditions.begin(), right.conditions.end());
  Join join{.type = type, .condition = conjunction(conditions), .number = subquery.number, .right_hint = subquery.hint};
  if (type == JoinType::Existence) join.exists = {context.next_id++, "exists", kBoolean};
  context.notes.emplace_back(note::SubqueryJoined{join.number, type});
  return make_node(std::move(join), {left, right.plan});
}

NodePtr with_existence_joins(const NodePtr& node, RuleContext& context) {
  return with_joined_inputs(node, is_predicate_subquery, [&](const ExprPtr& test, bool is_negated, NodePtr& input) {
    input = predicate_join(input, *test, JoinType::Existence, is_negated, context);
    return column(input->as<Join>()->exists);
  });
}

NodePtr with_semi_joins(const NodePtr& filter, RuleContext& context) {
  Exprs plain, with_subquery;
  for (const auto& part : conjuncts(filter->as<Filter>()->condition))
    (holds_part(part, is_predicate_subquery) ? with_subquery : plain).push_back(part);
  NodePtr result = filtered(plain, filter->child());
  for (const auto& part : with_subquery) {
    const bool is_negated = part->calls(Op::Not);
    const Expr& test = is_negated ? *part->args[0] : *part;
    if (is_predicate_subquery(test) && std::ranges::none_of(test.args, has_subquery)) {
      result = predicate_join(result, test, is_negated ? JoinType::LeftAnti : JoinType::LeftSemi, is_negated, context);
    } else {
      result = with_existence_joins(filtered({part}, result), context);
    }
  }
  return result;
}

bool is_total(const Node& node) { return node.is<Aggregate>() && node.as<Aggregate>()->keys.empty(); }

/// The columns that the plan's filters set equal to something that does not vary within one run of the subquery.
void add_fixed_columns(const Node& node, IdSet& fixed) {
  if (const auto* filter = node.as<Filter>()) {
    for (const ExprPtr& part : conjuncts(filter->condition)) {
      if (fixes_what_it_reads(part) && is_deterministic(part)) add_references(part, fixed);
    }
  }
  const auto* join = node.as<Join>();
  if (join == nullptr && !node.is<Filter, Project, Aggregate, Sort, Limit, Window, Exchange>()) return;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    if (join == nullptr || !preserves(join->type, i == 0 ? Side::Right : Side::Left))
      add_fixed_columns(*node.children[i], fixed);
  }
}

/// Whether Spark can tell that the subquery gives one row at most.
bool gives_one_row(const NodePtr& node) {
  if (most_rows(node) <= 1) return true;
  if (node->is<Project, Filter, Sort, Limit>()) return gives_one_row(node->child());
  const auto* aggregate = node->as<Aggregate>();
  if (aggregate == nullptr || aggregate->aggregates.empty()) return false;
  IdSet fixed;
  add_fixed_columns(*node, fixed);
  return std::ranges::includes(fixed, ids_of(aggregate->keys));
}

/// For a subquery that is just an aggregate with no keys, its value on no rows. Null for any other.
ExprPtr total_of_no_rows(const NodePtr& inner, RuleContext& context) {
  const auto* project = inner->as<Project>();
  if (project == nullptr || !is_total(*inner->child())) return nullptr;
  const ExprPtr& item = project->items[0].expr;
  const bool has_inner_total = any_node(inner->child()->child(), [](const Node& node) {
    return is_total(node) && !outer_references(node.child()).empty();
  });
  if (has_inner_total || reads_outer(item) || has_subquery(item)) return nullptr;
  const ExprPtr value = substitute(item, results_of_no_rows(*inner->child()->as<Aggregate>()));
  const NodePtr folded = simplify_expressions(make_node(Project{{{value, project->items[0].as}}}, {inner}), context);
  return folded->as<Project>()->items[0].expr;
}

/// Joins the subquery to `input`, and returns its value there.
ExprPtr scalar_join(const Expr& expr, NodePtr& input, RuleContext& context) {
  const Subquery& subquery = *expr.as<Subquery>();
  const NodePtr inner = own_plan_of(subquery, context);
  const ExprPtr unmatched = total_of_no_rows(inner, context);
  Decorrelated right = right_side_for(inner, inner->output, outer_rows_of(expr, input),
                                      unmatched ? EmptyTotals::LeftToCaller : EmptyTotals::Restored, context);
  const Join join{.type = JoinType::LeftOuter,
                  .condition = conjunction(right.conditions),
                  .number = subquery.number,
                  .right_hint = subquery.hint,
                  .is_single = !gives_one_row(inner)};
  if (join.is_single && context.conf.version() == SparkVersion::V3_5) {
    throw InputError(
        "query", fmt::format("Spark 3.5 refuses the subquery of join {}, which could give several rows", join.number),
        "Have it aggregate them, as with max()");
  }
  const ExprPtr own = column(inner->output[0]);
  const Attribute marker{context.next_id++, "alwaysTrue", kBoolean};
  ExprPtr value = unmatched ? unless_padded(marker, own, unmatched) : own;
  if (value != own) {
    Project marked{pass_through(right.plan->output)};
    marked.items.push_back({literal(truth(true), kBoolean), marker});
    right.plan = make_node(std::move(marked), {right.plan});
  }
  context.notes.emplace_back(note::ScalarSubqueryJoined{join.number, join.is_single});
  Project widened{pass_through(input->output)};
  widened.items.push_back({value, value == own ? own->column() : context.like(own->column())});
  input = make_node(std::move(widened), {make_node(join, {input, right.plan})});
  return column(input->output.back());
}

NodePtr with_scalar_joins(const NodePtr& node, RuleContext& context) {
  std::vector<std::pair<ExprPtr, ExprPtr>> joined;  // BETWEEN, for one, names its subquery twice
  return with_joined_inputs(node, is_correlated_scalar, [&](const ExprPtr& expr, bool, NodePtr& input) {
    const auto known = std::ranges::find_if(joined, [&](const auto& entry) { return same_expr(entry.first, expr); });
    return known != joined.end() ? known->second : joined.emplace_back(expr, scalar_join(*expr, input, context)).second;
  });
}

/// A subquery of projections and generators alone, run on `left` in place of its one row. Null for any other.
NodePtr stacked_on(const NodePtr& left, const NodePtr& node) {
  if (is_one_row_relation(*node)) return left;
  const NodePtr input = node->is<Project, Generate>() ? stacked_on(left, node->child()) : nullptr;
  if (!input) return nullptr;
  const std::vector<NamedExpr> outer = pass_through(left->output);
  NodePtr result =
      map_expressions(with_children(node, {input}), [&](const ExprPtr& expr) { return substitute_outer(expr, outer); });
  if (!result->is<Project>()) return result;
  Project widened = *result->as<Project>();
  widened.items.insert(widened.items.begin(), outer.begin(), outer.end());
  return with_operator(result, std::move(widened));
}

NodePtr without_lateral(const NodePtr& node, RuleContext& context) {
  Join join = *node->as<Join>();
  const NodePtr &left = node->child(), &inner = node->child(Side::Right);
  if (NodePtr stacked = join.condition ? nullptr : stacked_on(left, inner)) return projected(node->output, stacked);
  const Decorrelated right = right_side_for(inner, inner->output, {left, pass_through(left->output), join.number},
                                            EmptyTotals::Restored, context);
  Exprs conditions = conjuncts(join.condition);
  conditions.insert(conditions.end(), right.conditions.begin(), right.conditions.end());
  join.condition = conjunction(conditions);
  join.is_lateral = false;
  context.notes.emplace_back(note::LateralJoined{join.number});
  return projected(node->output, make_node(std::move(join), {left, right.plan}));
}

}  // namespace

NodePtr rewrite_subqueries(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (!holds_part(*node, is_predicate_subquery)) return node;
    return node->is<Filter>() ? with_semi_joins(node, context) : with_existence_joins(node, context);
  });
}

NodePtr rewrite_scalar_subqueries(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    return holds_part(*node, is_correlated_scalar) ? with_scalar_joins(node, context) : node;
  });
}

NodePtr rewrite_lateral_joins(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    return node->is<Join>() && node->as<Join>()->is_lateral ? without_lateral(node, context) : node;
  });
}

NodePtr without_top_sort(const NodePtr& plan) {
  if (plan->is<Sort>()) return plan->child();
  return plan->is<Project>() ? map_children(plan, without_top_sort) : plan;
}

}  // namespace joinsim::planner
