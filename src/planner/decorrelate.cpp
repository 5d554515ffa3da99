#include "planner/decorrelate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "function/coercion.h"
#include "plan/evaluate.h"
#include "plan/join_keys.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "planner/copy_plan.h"

namespace joinsim::planner {
namespace {

/// Each domain copies the outer plan with its earlier domains, so the copies can double with each subquery.
constexpr std::size_t kMostCopiedNodes = 5000;

Attributes united_columns(Attributes all, const Attributes& more) {
  for (const Attribute& attribute : more) {
    if (std::ranges::find(all, attribute) == all.end()) all.push_back(attribute);
  }
  return all;
}

template <typename Item>
std::vector<Item> followed_by(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A column, or a cast of one that keeps different values apart.
bool is_column_or_widened(const ExprPtr& expr) {
  if (!expr->calls(Op::Cast)) return expr->is<Attribute>();
  const DataType &from = expr->args[0]->type, &to = expr->type;
  if (!expr->args[0]->is<Attribute>()) return false;
  if (from == kDate) return to.is_temporal() || to.is_string();
  if (!from.is_numeric() || !to.is_numeric()) return from.is_numeric() && to.is_string();
  if (to.is_floating()) return from.is_floating() ? to == kDouble : !is_cast_with_loss(expr);
  const DataType narrow = as_decimal(from), wide = as_decimal(to);
  return !from.is_floating() && wide.scale >= narrow.scale &&
         wide.precision - wide.scale >= narrow.precision - narrow.scale;
}

/// What the operators above ask of a part of the subquery.
struct Demand {
  Attributes outer_columns;  // each must have an inner column that equals it
  bool is_grouped = false;   // rows are taken together above, so only a condition that fixes what it reads may rise
  bool is_united = false;    // beneath a union no condition may rise, since the other inputs do not share it

  [[nodiscard]] Demand with(const Attributes& more) const {
    return {united_columns(outer_columns, more), is_grouped, is_united};
  }
  [[nodiscard]] Demand grouped() const { return {outer_columns, true, is_united}; }
};

/// A part of the subquery, with no reference to the outer query left in it.
struct Lifted {
  NodePtr plan;
  Exprs conditions;                  // over its columns and outer ones
  std::vector<NamedExpr> stand_ins;  // for outer columns, the inner ones that equal them where the conditions hold

  [[nodiscard]] Lifted under(NodePtr parent) const { return {std::move(parent), conditions, stand_ins}; }
  [[nodiscard]] ExprPtr restated(const ExprPtr& expr) const { return substitute_outer(expr, stand_ins); }
};

/// A filter's or an inner join's conditions, by what becomes of them.
struct SortedConditions {
  Exprs rising, staying;
  std::vector<NamedExpr> stand_ins;
  Demand below;

  SortedConditions(const ExprPtr& condition, const Demand& demand) {
    for (const ExprPtr& part : conjuncts(condition)) {
      const bool rises = reads_outer(part) && !demand.is_united && !has_subquery(part) && is_deterministic(part) &&
                         (!demand.is_grouped || fixes_what_it_reads(part));
      (rises ? rising : staying).push_back(part);
      for (std::size_t i = 0; rises && part->calls(Op::Equal, Op::NullSafeEqual) && i < 2; ++i) {
        const auto* outer = part->args[i]->as<OuterReference>();
        if (outer != nullptr && part->args[1 - i]->is<Attribute>() && part->args[1 - i]->type == outer->column.type)
          stand_ins.push_back({part->args[1 - i], outer->column});
      }
    }
    below = demand.with(outer_references(staying));
    for (const NamedExpr& known : stand_ins) std::erase(below.outer_columns, known.as);
  }

  /// Adds what rises to `input`, and returns the rest in terms of its columns.
  Exprs apply_to(Lifted& input) const {
    input.conditions = followed_by(input.conditions, rising);
    input.stand_ins = followed_by(stand_ins, input.stand_ins);
    Exprs kept = staying;
    for (ExprPtr& part : kept) part = input.restated(part);
    return kept;
  }
};

class Decorrelator {
 public:
  Decorrelator(const OuterRows& outer, EmptyTotals totals, RuleContext& context)
      : outer_(outer), totals_(totals), context_(context) {}

  Lifted lift(const NodePtr& node, const Demand& demand) {
    if (outer_references(node).empty()) return with_domain(node, demand.outer_columns);
    return match<Lifted>(
        node->op, [&](const Filter& filter) { return through_filter(node, filter, demand); },
        [&](const Project&) { return through_project(node, demand); },
        [&](const Aggregate&) { return through_aggregate(node, demand); },
        [&](const Window&) { return through_window(node, demand); },
        [&](const Limit&) { return through_limit(node, demand); },
        [&](const Union&) { return through_union(node, demand); },
        [&](const Join& join) {
          if (join.type == JoinType::FullOuter) refuse(*node);
          return join.type == JoinType::Inner ? through_inner_join(node, demand) : through_one_sided_join(node, demand);
        },
        [&](const OneOf<Generate, Sort, Exchange, Coalesce> auto&) { return through(node, demand); },
        [&](const OneOf<Scan, Values, Sequence, Expand, GroupLimit, PythonEval, Write, Opaque, Empty, Hint, Broadcast,
                        QueryStage, ShuffleRead, Planned> auto&) -> Lifted { refuse(*node); });
  }

 private:
  [[noreturn]] void refuse(const Node& node) const {
    throw InputError("query", fmt::format("Spark cannot turn the subquery of join {} into a join through its {}",
                                          outer_.join_number, node_name(node)));
  }

  /// The distinct values that these outer columns have together.
  Lifted domain_of(const Attributes& outer_columns) {
    Project values;
    for (const Attribute& outer : outer_columns)
      values.items.push_back({substitute_outer(outer_reference(outer), outer_.arguments), context_.like(outer)});
    for_each_node(outer_.plan, [&](const NodePtr&) { ++context_.copied_nodes; });
    if (context_.copied_nodes > kMostCopiedNodes) {
      throw InputError(
          "query", fmt::format("its correlated subqueries copy more than the limit of {} operators", kMostCopiedNodes),
          "Correlate them by equalities, or write them as joins");
    }
    const NodePtr copy = with_new_ids(make_node(std::move(values), {outer_.plan}), context_.next_id);
    return standing_for(outer_columns, copy->output, make_node(Aggregate{copy->output}, {copy}));
  }

  static Lifted standing_for(const Attributes& outer_columns, const Attributes& own, NodePtr plan) {
    Lifted result{std::move(plan)};
    for (std::size_t i = 0; i < own.size(); ++i) {
      result.conditions.push_back(predicate(Op::NullSafeEqual, {column(own[i]), outer_reference(outer_columns[i])}));
      result.stand_ins.push_back({column(own[i]), outer_columns[i]});
    }
    return result;
  }

  NodePtr domain_join(Join join, const Lifted& domain, const NodePtr& inner) {
    join.number = context_.next_join++;
    context_.notes.emplace_back(note::DomainJoined{join.number, outer_.join_number});
    return make_node(std::move(join), {domain.plan, inner});
  }

  Lifted with_domain(const NodePtr& node, const Attributes& outer_columns) {
    if (outer_columns.empty()) return {node};
    const Lifted domain = domain_of(outer_columns);
    return is_one_row_relation(*node) ? domain : domain.under(domain_join({}, domain, node));
  }

  /// The node over its lifted input, with its own expressions restated.
  Lifted through(const NodePtr& node, const Demand& demand) {
    const Lifted input = lift(node->child(), demand.with(outer_references(expressions_of(*node))));
    return input.under(
        map_expressions(with_children(node, {input.plan}), [&](const ExprPtr& expr) { return input.restated(expr); }));
  }

  Lifted through_filter(const NodePtr& node, const Filter& filter, const Demand& demand) {
    const SortedConditions sorted(filter.condition, demand);
    Lifted input = lift(node->child(), sorted.below);
    const Exprs kept = sorted.apply_to(input);
    return input.under(filtered(kept, input.plan));
  }

  Lifted through_project(const NodePtr& node, const Demand& demand) {
    const Lifted lifted = through(node, demand);
    Project project = *lifted.plan->as<Project>();
    for (const Attribute& read : referenced(lifted.conditions)) {
      if (std::ranges::find(node->output, read) == node->output.end()) project.items.push_back({column(read), read});
    }
    return lifted.under(with_operator(lifted.plan, std::move(project)));
  }

  Lifted through_aggregate(const NodePtr& node, const Demand& demand) {
    const Lifted lifted = through(node, demand.grouped());
    Aggregate aggregate = *lifted.plan->as<Aggregate>();
    const bool is_total = aggregate.keys.empty();
    aggregate.keys = united_columns(aggregate.keys, referenced(lifted.conditions));
    if (!is_total || totals_ == EmptyTotals::LeftToCaller)
      return lifted.under(with_operator(lifted.plan, std::move(aggregate)));

    const NamedExpr marker{literal(truth(true), kBoolean), {context_.next_id++, "alwaysTrue", kBoolean}};
    Project restored;
    for (const NamedExpr& empty : results_of_no_rows(aggregate)) {
      Attribute& result = aggregate.aggregates[restored.items.size()].as;
      if (!is_null(empty.expr->value())) result = context_.like(result);
      restored.items.push_back({unless_padded(marker.as, column(result), empty.expr), empty.as});
    }
    const NodePtr groups = with_operator(lifted.plan, std::move(aggregate));
    const NodePtr marked = make_node(Project{followed_by(pass_through(groups->output), {marker})}, {groups});
    const Lifted domain = domain_of(outer_references(lifted.conditions));
    restored.items = followed_by(restored.items, pass_through(domain.plan->output));
    const Join join{JoinType::LeftOuter, domain.restated(conjunction(lifted.conditions))};
    return domain.under(make_node(std::move(restored), {domain_join(join, domain, marked)}));
  }

  Lifted through_window(const NodePtr& node, const Demand& demand) {
    const Lifted lifted = through(node, demand.grouped());
    Window window = *lifted.plan->as<Window>();
    for (const ExprPtr& key : columns(referenced(lifted.conditions))) {
      if (!contains_expr(window.partition_by, key)) window.partition_by.push_back(key);
    }
    return lifted.under(with_operator(lifted.plan, std::move(window)));
  }

  /// A limit for each outer row is a filter on row_number().
  Lifted through_limit(const NodePtr& node, const Demand& demand) {
    const NodePtr& child = node->child();
    if (child->is<Project>() && child->child()->is<Sort>())
      return lift(with_children(child, {with_children(node, child->children)}), demand);
    const Lifted input = lift(child, demand.grouped());
    Window window{columns(referenced(input.conditions))};
    if (window.partition_by.empty()) return input.under(with_children(node, {input.plan}));
    const auto* sort = input.plan->as<Sort>();
    if (sort != nullptr) window.order_by = sort->keys;
    const Attribute rank{context_.next_id++, "rn", kInt};
    window.functions = {{call(Op::RowNumber, kInt, {}), rank}};
    const auto compared_with = [&](Op op, double bound) {
      const auto most = static_cast<double>(std::numeric_limits<std::int32_t>::max());
      return predicate(op, {column(rank), literal(static_cast<std::int64_t>(std::min(bound, most)), kInt)});
    };
    const Limit& limit = *node->as<Limit>();
    Exprs bounds;
    if (limit.offset > 0) bounds.push_back(compared_with(Op::Greater, limit.offset));
    if (std::isfinite(limit.rows)) bounds.push_back(compared_with(Op::LessOrEqual, limit.offset + limit.rows));
    const NodePtr ranked = make_node(std::move(window), {sort != nullptr ? input.plan->child() : input.plan});
    return input.under(projected(input.plan->output, filtered(bounds, ranked)));
  }

  Lifted through_union(const NodePtr& node, Demand demand) {
    demand = demand.with(outer_references(node));
    demand.is_united = true;
    std::vector<NodePtr> inputs;
    for (const NodePtr& child : node->children) {
      const Lifted input = lift(child, demand);
      Attributes output = child->output;
      for (const Attribute& outer : demand.outer_columns)
        output.push_back(input.restated(outer_reference(outer))->column());
      inputs.push_back(projected(output, input.plan));
    }
    Attributes added = demand.outer_columns;
    for (Attribute& own : added) own = context_.like(own);
    return standing_for(demand.outer_columns, added,
                        make_node(Union{followed_by(node->output, added)}, std::move(inputs)));
  }

  /// Only the sides that read outer columns get a domain, and two domains must agree.
  Lifted through_inner_join(const NodePtr& node, const Demand& demand) {
    Join join = *node->as<Join>();
    SortedConditions sorted(join.condition, demand.grouped());
    sorted.below.is_grouped = demand.is_grouped;
    const bool lifts_right = !outer_references(node->child(Side::Right)).empty();
    const bool lifts_left = !lifts_right || !outer_references(node->child()).empty();
    const Lifted left = lift(node->child(), lifts_left ? sorted.below : Demand());
    const Lifted right = lift(node->child(Side::Right), lifts_right ? sorted.below : Demand());
    Lifted both{nullptr, followed_by(left.conditions, right.conditions), followed_by(left.stand_ins, right.stand_ins)};
    Exprs kept = sorted.apply_to(both);
    for (const NamedExpr& own : left.stand_ins) {
      const ExprPtr other = right.restated(outer_reference(own.as));
      if (!reads_outer(other)) kept.push_back(predicate(Op::NullSafeEqual, {own.expr, other}));
    }
    join.condition = conjunction(kept);
    return both.under(make_node(std::move(join), {left.plan, right.plan}));
  }

  /// Outer, semi and anti joins. The side whose rows come out stands in for the outer query towards the other.
  Lifted through_one_sided_join(const NodePtr& node, const Demand& demand) {
    Join join = *node->as<Join>();
    const Side side = join.type == JoinType::RightOuter ? Side::Right : Side::Left;
    const Lifted other = lift(node->child(opposite(side)), {});
    const Exprs conditions = followed_by(conjuncts(join.condition), other.conditions);
    const Lifted kept = lift(node->child(side), demand.with(outer_references(conditions)));
    join.condition = kept.restated(conjunction(conditions));
    return kept.under(make_node(
        std::move(join), side == Side::Left ? std::vector{kept.plan, other.plan} : std::vector{other.plan, kept.plan}));
  }

  const OuterRows& outer_;
  EmptyTotals totals_;
  RuleContext& context_;
};

}  // namespace

Decorrelated decorrelate(const NodePtr& inner, const OuterRows& outer, EmptyTotals totals, RuleContext& context) {
  Lifted lifted = Decorrelator(outer, totals, context).lift(inner, {});
  for (ExprPtr& condition : lifted.conditions) condition = substitute_outer(condition, outer.arguments);
  return {std::move(lifted.plan), std::move(lifted.conditions)};
}

std::vector<NamedExpr> results_of_no_rows(const Aggregate& aggregate) {
  std::vector<NamedExpr> results = aggregate.aggregates;
  for (NamedExpr& item : results) {
    const Expr& own = *item.expr;
    Value value;
    if (own.calls(Op::Count)) {
      value = std::int64_t{0};
    } else if (own.function()->has_evaluator()) {
      value = joinsim::apply(own, std::vector<Value>(own.args.size(), Nested(std::vector<Value>())), false);
    }
    item.expr = literal(std::move(value), item.as.type);
  }
  return results;
}

bool fixes_what_it_reads(const ExprPtr& condition) {
  if (!condition->summary.reads_columns) return true;
  const auto fixes = [&](std::size_t i) {
    return is_column_or_widened(condition->args[i]) && !condition->args[1 - i]->summary.reads_columns;
  };
  return condition->calls(Op::Equal, Op::NullSafeEqual) && (fixes(0) || fixes(1));
}

bool is_one_row_relation(const Node& node) {
  return node.is<Values>() && node.output.empty() && node.as<Values>()->rows->size() == 1;
}

ExprPtr unless_padded(const Attribute& marker, const ExprPtr& value, const ExprPtr& otherwise) {
  if (otherwise->is<Literal>() && is_null(otherwise->value())) return value;
  return call(Op::Case, value->type, {predicate(Op::IsNull, {column(marker)}), otherwise, value});
}

}  // namespace joinsim::planner
