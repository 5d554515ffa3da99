#include "planner/infer_filters.h"

#include <algorithm>

#include "planner/calls.h"
#include "planner/restate.h"

namespace joinsim::planner {
namespace {

constexpr std::size_t kMostConstraints = 200;  // Equalities among many columns would otherwise multiply without end.

void add_constraint(Exprs& constraints, const ExprPtr& expr) {
  if (!contains_expr(constraints, expr)) constraints.push_back(expr);
}

bool is_column_or_field(const ExprPtr& expr) {
  return expr->calls(Op::Field) ? is_column_or_field(expr->args[0]) : expr->is<Attribute>();
}

void add_not_null(const ExprPtr& expr, Exprs& constraints) {
  if (is_column_or_field(expr)) return add_constraint(constraints, predicate(Op::IsNotNull, {expr}));
  if (!is_null_intolerant(*expr)) return;
  for (const auto& arg : expr->args) add_not_null(arg, constraints);
}

bool is_column_or_cast(const ExprPtr& expr) { return without_cast(expr)->is<Attribute>(); }

/// Adds what equalities between columns imply, and then that null-intolerant operands are not NULL.
Exprs with_inferences(Exprs constraints) {
  const Exprs given = constraints;
  for (const auto& equality : given) {
    if (!equality->calls(Op::Equal) || !std::ranges::all_of(equality->args, is_column_or_cast)) continue;
    for (const int from : {0, 1}) {
      if (!equality->args[from]->is<Attribute>()) continue;
      const std::vector<NamedExpr> replacement{{equality->args[1 - from], equality->args[from]->column()}};
      for (const auto& other : given) {
        if (other == equality || other->calls(Op::IsNotNull) || constraints.size() >= kMostConstraints) continue;
        const ExprPtr copy = substitute(other, replacement);
        if (copy != other && !(copy->calls(Op::Equal) && same_expr(copy->args[0], copy->args[1])))
          add_constraint(constraints, copy);
      }
    }
  }
  for (const auto& constraint : given)
    add_not_null(constraint->calls(Op::IsNotNull) ? constraint->args[0] : constraint, constraints);
  return constraints;
}

Exprs reading_only(Exprs constraints, const Attributes& output) {
  const IdSet ids = ids_of(output);
  std::erase_if(constraints, [&](const ExprPtr& expr) {
    return !reads_only(expr, ids) || !expr->summary.reads_columns || !is_deterministic(expr);
  });
  return constraints;
}

/// Whatever the columns that it reads hold.
bool is_never_null(const ExprPtr& expr) {
  if (expr->is<Literal>()) return !is_null(expr->value());
  if (expr->calls(Op::Coalesce)) return std::ranges::any_of(expr->args, is_never_null);
  if (!expr->calls(Op::Case))
    return is_rank(*expr) || expr->calls(Op::Count, Op::Ntile, Op::IsNull, Op::IsNotNull, Op::NullSafeEqual, Op::Hash);
  for (std::size_t i = 1; i < expr->args.size(); i += 2) {
    if (!is_never_null(expr->args[i])) return false;
  }
  return is_never_null(expr->args.back());
}

Exprs with_never_null(Exprs known, const std::vector<NamedExpr>& items) {
  for (const NamedExpr& item : items) {
    if (is_never_null(item.expr)) known.push_back(predicate(Op::IsNotNull, {column(item.as)}));
  }
  return known;
}

Exprs never_null_in(const Values& values) {
  Exprs known;
  for (std::size_t i = 0; i < values.output.size(); ++i) {
    if (std::ranges::none_of(*values.rows, [&](const std::vector<Value>& row) { return is_null(row[i]); }))
      known.push_back(predicate(Op::IsNotNull, {column(values.output[i])}));
  }
  return known;
}

/// What holds for rows of either kind: what both share, and for each column that one's or the other's holds.
Exprs holding_for_either(const Exprs& a, const Exprs& b, const Attributes& output) {
  Exprs common;
  std::ranges::copy_if(a, std::back_inserter(common), [&](const ExprPtr& known) { return contains_expr(b, known); });
  const auto besides_common = [&](Exprs known, const Attribute& own) {
    const IdSet alone{own.id};
    std::erase_if(known, [&](const ExprPtr& test) { return !reads_only(test, alone) || contains_expr(common, test); });
    return conjunction(known);
  };
  for (const Attribute& own : output) {
    const ExprPtr first = besides_common(a, own), second = first ? besides_common(b, own) : nullptr;
    if (second) common.push_back(predicate(Op::Or, {first, second}));
  }
  return common;
}

class Constraints {
 public:
  explicit Constraints(RuleContext& context) : known_(context.constraints) {}

  const Exprs& of(const NodePtr& node) {
    if (const auto found = known_.find(node); found != known_.end()) return found->second;
    return known_[node] = reading_only(derive(node), node->output);
  }

  /// What holds for a pair of rows that the join matches.
  Exprs of_matches(const NodePtr& join) {
    Exprs all = conjuncts(join->as<Join>()->condition);
    for (const auto& child : join->children) {
      const Exprs& more = of(child);
      all.insert(all.end(), more.begin(), more.end());
    }
    return with_inferences(std::move(all));
  }

 private:
  Exprs derive(const NodePtr& node) {
    return match<Exprs>(
        node->op, [&](const Join& join) { return of_join(node, join.type); },
        [&](const Filter& filter) {
          Exprs all = of(node->child());
          for (const auto& part : conjuncts(filter.condition)) add_constraint(all, part);
          return with_inferences(std::move(all));
        },
        [&](const Project& project) {
          return with_never_null(with_aliases(of(node->child()), project), project.items);
        },
        [&](const Aggregate& aggregate) { return with_never_null(of(node->child()), aggregate.aggregates); },
        [&](const Window& window) { return with_never_null(of(node->child()), window.functions); },
        [&](const OneOf<Sort, Limit, Generate, GroupLimit, PythonEval, Coalesce, Write, Opaque, Hint, Exchange,
                        Broadcast, QueryStage, ShuffleRead> auto&) { return of(node->child()); },
        [&](const Union&) { return of_union(*node); }, [](const Values& values) { return never_null_in(values); },
        [](const Sequence& range) { return Exprs{predicate(Op::IsNotNull, {column(range.id)})}; },
        [](const OneOf<Scan, Empty, Planned, Expand> auto&) { return Exprs(); });
  }

  Exprs of_join(const NodePtr& node, JoinType type) {
    if (type == JoinType::FullOuter) return {};
    if (type == JoinType::Inner || type == JoinType::LeftSemi) return of_matches(node);
    return of(node->child(type == JoinType::RightOuter ? Side::Right : Side::Left));
  }

  Exprs of_union(const Node& all) {
    Exprs common;
    for (const NodePtr& input : all.children) {
      std::vector<NamedExpr> renames;
      renames.reserve(all.output.size());
      for (std::size_t i = 0; i < all.output.size(); ++i) renames.push_back({column(all.output[i]), input->output[i]});
      Exprs own = of(input);
      for (ExprPtr& known : own) known = substitute(known, renames);
      common = &input == all.children.data() ? std::move(own) : holding_for_either(common, own, all.output);
      std::erase_if(common, [](const ExprPtr& known) { return known->summary.size > kMostConstraints; });
    }
    return common;
  }

  /// What is known of an expression is known of the column that holds it.
  static Exprs with_aliases(Exprs all, const Project& project) {
    for (const auto& item : project.items) {
      if (item.is_pass_through()) continue;
      const ExprPtr alias = column(item.as);
      if (item.expr->is<Literal>()) {
        all.push_back(predicate(Op::NullSafeEqual, {alias, item.expr}));
        continue;
      }
      for (std::size_t i = 0, known = all.size(); i < known && all.size() < kMostConstraints; ++i) {
        const ExprPtr copy =
            transform(all[i], [&](const ExprPtr& part) { return same_expr(part, item.expr) ? alias : part; });
        if (copy != all[i]) add_constraint(all, copy);
      }
    }
    return all;
  }

  std::unordered_map<NodePtr, Exprs>& known_;
};

NodePtr with_missing(const Exprs& wanted, const NodePtr& node, Constraints& constraints) {
  Exprs missing = reading_only(wanted, node->output);
  std::erase_if(missing, [&](const ExprPtr& expr) { return contains_expr(constraints.of(node), expr); });
  return filtered(missing, node);
}

/// InferFiltersFromGenerate.
Exprs needed_for_rows(const Generate& generate) {
  const Exprs& args = generate.generator->args;
  const std::string_view name = generate.generator->function()->name();
  if (generate.outer || !(name.ends_with("explode") || name == "inline") || !args[0]->is<Attribute>()) return {};
  return {predicate(Op::Greater, {call(Op::Size, kInt, args), literal(std::int64_t{0}, kInt)}),
          predicate(Op::IsNotNull, args)};
}

}  // namespace

Exprs constraints_of(const NodePtr& node, RuleContext& context) { return Constraints(context).of(node); }

NodePtr infer_filters(const NodePtr& plan, RuleContext& context) {
  Constraints constraints(context);
  return transform_down(plan, [&](const NodePtr& node) {
    if (const auto* filter = node->as<Filter>()) {
      const Exprs own = conjuncts(filter->condition);
      Exprs all = constraints.of(node);
      std::erase_if(all, [&](const ExprPtr& expr) {
        return contains_expr(own, expr) || contains_expr(constraints.of(node->child()), expr);
      });
      if (all.empty()) return node;
      all.insert(all.end(), own.begin(), own.end());
      return filtered(all, node->child());
    }
    if (const auto* generate = node->as<Generate>())
      return with_children(node, {with_missing(needed_for_rows(*generate), node->child(), constraints)});
    const auto* join = node->as<Join>();
    if (join == nullptr || join->type == JoinType::Existence || join->type == JoinType::FullOuter || join->is_single)
      return node;
    const Exprs matched = constraints.of_matches(node);
    return map_children(node, [&](const NodePtr& child) {
      return preserves(join->type, child == node->child() ? Side::Left : Side::Right)
                 ? child
                 : with_missing(matched, child, constraints);
    });
  });
}

}  // namespace joinsim::planner
