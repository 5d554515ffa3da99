#include "planner/infer_filters.h"

#include <algorithm>
#include <map>

#include "planner/restate.h"

namespace joinsim::planner {
namespace {

void add_constraint(Exprs& constraints, const ExprPtr& expr) {
  if (!contains_expr(constraints, expr)) constraints.push_back(expr);
}

void add_not_null(const ExprPtr& expr, Exprs& constraints) {
  if (expr->is<Attribute>()) add_constraint(constraints, predicate(Op::IsNotNull, {expr}));
  if (!is_null_intolerant(*expr)) return;
  for (const auto& arg : expr->args) add_not_null(arg, constraints);
}

bool is_column_or_cast(const ExprPtr& expr) { return without_cast(expr)->is<Attribute>(); }

/// Adds what equalities between columns imply, and then that null-intolerant operands are not NULL.
Exprs with_inferences(Exprs constraints) {
  constexpr std::size_t kMostConstraints = 200;  // Equalities among many columns would otherwise multiply without end.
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
    return !reads_only(expr, ids) || !expr->summary.reads_columns || !is_deterministic(expr) || has_subquery(expr);
  });
  return constraints;
}

class Constraints {
 public:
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
        [&](const Project& project) { return with_aliases(of(node->child()), project); },
        [&](const OneOf<Aggregate, Sort, Limit, Generate, Window, GroupLimit, PythonEval, Coalesce, Write, Opaque, Hint,
                        Exchange, Broadcast, QueryStage, ShuffleRead> auto&) { return of(node->child()); },
        [&](const Union&) { return of_union(*node); },
        [](const OneOf<Scan, Empty, Planned, Values, Sequence, Expand, DistinctCopies> auto&) { return Exprs(); });
  }

  Exprs of_join(const NodePtr& node, JoinType type) {
    if (type == JoinType::FullOuter) return {};
    if (type == JoinType::Inner || type == JoinType::LeftSemi) return of_matches(node);
    return of(node->child(type == JoinType::RightOuter ? Side::Right : Side::Left));
  }

  /// What holds for every input.
  Exprs of_union(const Node& all) {
    std::vector<NamedExpr> renames;
    for (std::size_t i = 0; i < all.output.size(); ++i)
      renames.push_back({column(all.output[i]), all.child()->output[i]});
    Exprs common;
    for (const ExprPtr& known : of(all.child())) {
      const ExprPtr above = substitute(known, renames);
      const auto holds = [&](const NodePtr& input) {
        return contains_expr(of(input), for_union_input(above, all, input));
      };
      if (std::ranges::all_of(all.children, holds)) common.push_back(above);
    }
    return common;
  }

  /// What is known of an expression is known of the column that holds it.
  static Exprs with_aliases(const Exprs& known, const Project& project) {
    Exprs all = known;
    for (const auto& item : project.items) {
      if (item.is_pass_through()) continue;
      const ExprPtr alias = column(item.as);
      for (const auto& constraint : known) {
        add_constraint(
            all, transform(constraint, [&](const ExprPtr& part) { return same_expr(part, item.expr) ? alias : part; }));
      }
    }
    return all;
  }

  std::map<NodePtr, Exprs> known_;
};

NodePtr with_missing(const Exprs& wanted, const NodePtr& node, Constraints& constraints) {
  Exprs missing = reading_only(wanted, node->output);
  std::erase_if(missing, [&](const ExprPtr& expr) { return contains_expr(constraints.of(node), expr); });
  return filtered(missing, node);
}

}  // namespace

Exprs constraints_of(const NodePtr& node) { return Constraints().of(node); }

NodePtr infer_filters(const NodePtr& plan, RuleContext& /*context*/) {
  Constraints constraints;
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
    const auto* join = node->as<Join>();
    if (join == nullptr || join->type == JoinType::Existence) return node;
    const Exprs matched = constraints.of_matches(node);
    return map_children(node, [&](const NodePtr& child) {
      return preserves(join->type, child == node->child() ? Side::Left : Side::Right)
                 ? child
                 : with_missing(matched, child, constraints);
    });
  });
}

}  // namespace joinsim::planner
