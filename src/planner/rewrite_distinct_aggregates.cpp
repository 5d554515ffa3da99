#include "planner/rewrite_distinct_aggregates.h"

#include <algorithm>

#include "plan/evaluate.h"
#include "plan/print.h"
#include "planner/calls.h"

namespace joinsim::planner {
namespace {

/// The arguments that vary from row to row, each once.
Exprs varying_arguments(const Expr& call) {
  Exprs found;
  for (const ExprPtr& arg : call.args) {
    if (!arg->is<Literal>() && !contains_expr(found, arg)) found.push_back(arg);
  }
  return found.empty() && !call.args.empty() && is_distinct(call) ? Exprs{call.args[0]} : found;
}

bool same_set(const Exprs& a, const Exprs& b) {
  return std::is_permutation(a.begin(), a.end(), b.begin(), b.end(), same_expr);
}

/// Gives each of the call's varying arguments a column among `held`, and returns the arguments in terms of those.
Exprs held_arguments(const Expr& call, std::vector<NamedExpr>& held, RuleContext& context) {
  const Exprs varying = varying_arguments(call);
  Exprs args = call.args;
  for (ExprPtr& arg : args) {
    if (!contains_expr(varying, arg)) continue;
    auto found = std::ranges::find_if(held, [&](const NamedExpr& item) { return same_expr(item.expr, arg); });
    if (found == held.end()) found = held.insert(found, {arg, context.like({0, default_name(arg), arg->type})});
    arg = column(found->as);
  }
  return args;
}

NodePtr with_distinct_columns(const NodePtr& node, RuleContext& context) {
  std::vector<NamedExpr> held;
  for (const Attribute& read : node->child()->output) held.push_back({column(read), read});
  const NodePtr plain = map_expressions(node, [&](const ExprPtr& call) {
    const bool is_computed = is_distinct(*call) && !std::ranges::all_of(varying_arguments(*call), as_column);
    return is_computed ? with_args(call, held_arguments(*call, held, context)) : call;
  });
  return plain == node ? node : with_children(plain, {make_node(Project{std::move(held)}, node->children)});
}

/// What the call gives for no rows, which an aggregate with no keys has to show.
Value result_for_no_rows(const Expr& call) {
  if (call.calls(Op::Count)) return std::int64_t{0};
  const bool is_never_null = call.type.kind == Kind::Array || call.type.kind == Kind::Long;
  if (!is_never_null || !call.function()->has_evaluator() || call.args.size() > 1) return {};
  return joinsim::apply(call, std::vector<Value>{Nested(std::vector<Value>())}, false);
}

class DistinctRewrite {
 public:
  DistinctRewrite(const NodePtr& node, std::vector<Exprs> sets, RuleContext& context)
      : node_(node),
        original_(*node->as<Aggregate>()),
        sets_(std::move(sets)),
        context_(context),
        gid_(context.like({0, "gid", kInt})) {}

  NodePtr plan() {
    Aggregate upper{.keys = original_.keys, .number = original_.number};
    Project results{pass_through(original_.keys)};
    for (const NamedExpr& item : original_.aggregates) {
      const Value otherwise = is_distinct(*item.expr) || !upper.keys.empty() ? Value() : result_for_no_rows(*item.expr);
      const Attribute result = is_null(otherwise) ? item.as : context_.like(item.as);
      upper.aggregates.push_back(
          {is_distinct(*item.expr) ? over_distinct_copies(*item.expr) : from_lower(item), result});
      results.items.push_back({is_null(otherwise)
                                   ? column(result)
                                   : call(Op::Coalesce, result.type, {column(result), literal(otherwise, result.type)}),
                               item.as});
    }
    lower_.keys = original_.keys;
    for (const NamedExpr& item : distinct_) lower_.keys.push_back(item.as);
    lower_.keys.push_back(gid_);
    const NodePtr grouped = make_node(lower_, {make_node(copies(), node_->children)});
    return make_node(std::move(results), {make_node(std::move(upper), {grouped})});
  }

 private:
  [[nodiscard]] ExprPtr only_in_copy(std::int64_t copy, const ExprPtr& value) const {
    return call(Op::Case, value->type,
                {predicate(Op::Equal, {column(gid_), literal(copy, kInt)}), value, literal({}, value->type)});
  }

  ExprPtr over_distinct_copies(const Expr& distinct) {
    const Exprs own = varying_arguments(distinct);
    const auto set = std::ranges::find_if(sets_, [&](const Exprs& other) { return same_set(own, other); });
    Exprs args = held_arguments(distinct, distinct_, context_);
    // Other copies hold NULL in these columns, unless some other set shares them.
    const auto shares = [&](const Exprs& other) {
      return std::ranges::any_of(own, [&](const ExprPtr& arg) { return contains_expr(other, arg); });
    };
    if (std::ranges::count_if(sets_, shares) > 1) args[0] = only_in_copy(set - sets_.begin() + 1, args[0]);
    return over_all_rows(distinct, std::move(args));
  }

  ExprPtr from_lower(const NamedExpr& item) {
    const Attribute partial = context_.like(item.as);
    lower_.aggregates.push_back({with_args(item.expr, held_arguments(*item.expr, plain_, context_)), partial});
    const Function& first = *find_function("first");
    return make_expr(Call{&first, first.name()}, partial.type,
                     {only_in_copy(0, column(partial)), literal(truth(true), kBoolean)});
  }

  [[nodiscard]] Expand copies() const {
    Expand expand{{}, lower_.keys};
    for (const NamedExpr& item : plain_) expand.output.push_back(item.as);
    for (std::size_t copy = lower_.aggregates.empty() ? 1 : 0; copy <= sets_.size(); ++copy) {
      Exprs& row = expand.projections.emplace_back(columns(original_.keys));
      for (const NamedExpr& item : distinct_)
        row.push_back(copy > 0 && contains_expr(sets_[copy - 1], item.expr) ? item.expr : literal({}, item.as.type));
      row.push_back(literal(static_cast<std::int64_t>(copy), kInt));
      for (const NamedExpr& item : plain_) row.push_back(copy == 0 ? item.expr : literal({}, item.as.type));
    }
    return expand;
  }

  const NodePtr& node_;
  const Aggregate& original_;
  std::vector<Exprs> sets_;  // copy n + 1 holds set n
  RuleContext& context_;
  Attribute gid_;
  std::vector<NamedExpr> distinct_, plain_;  // the arguments of each kind of call
  Aggregate lower_;
};

}  // namespace

NodePtr rewrite_distinct_aggregates(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (!node->is<Aggregate>()) return node;
    std::vector<Exprs> sets;
    for (const NamedExpr& item : node->as<Aggregate>()->aggregates) {
      if (!is_distinct(*item.expr)) continue;
      Exprs own = varying_arguments(*item.expr);
      if (std::ranges::none_of(sets, [&](const Exprs& other) { return same_set(own, other); }))
        sets.push_back(std::move(own));
    }
    if (sets.size() > 1) return DistinctRewrite(node, std::move(sets), context).plan();
    return sets.empty() ? node : with_distinct_columns(node, context);
  });
}

}  // namespace joinsim::planner
