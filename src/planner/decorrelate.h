#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// What a subquery is run for: each row of `plan`, on which each of its parameters has a value.
struct OuterRows {
  NodePtr plan;
  std::vector<NamedExpr> arguments;
  int join_number = 0;
};

/// A plan that reads nothing of the outer query. An outer row's result is the rows for which `conditions` hold.
struct Decorrelated {
  NodePtr plan;
  Exprs conditions;
};

/// An aggregate with no keys gives a row even for an outer row that matches nothing, and a join would lose that row:
/// the COUNT bug. A left join from the domain brings it back, unless the caller does.
enum class EmptyTotals { Restored, LeftToCaller };

/// Lifts a subquery's conditions on outer columns out of it. Spark's DecorrelateInnerQuery, which
/// PullupCorrelatedPredicates calls.
///
///     Aggregate max(y)                 =>  Aggregate [b.k], max(y)     on b.k = a.k
///     +- Filter b.k = outer(a.k)           +- b
///        +- b
///
/// A condition that cannot rise, as `<` cannot through an aggregate, reads a domain: the outer columns' distinct
/// values, joined in beneath it.
///
///     Aggregate max(y)                 =>  Aggregate [k'], max(y)      on k' <=> a.k
///     +- Filter b.k < outer(a.k)           +- Filter b.k < k'
///        +- b                                 +- Join
///                                                :- Aggregate [a.k AS k']
///                                                :  +- a
///                                                +- b
///
/// The result has the columns of `inner` under their own ids, and those that its conditions read.
Decorrelated decorrelate(const NodePtr& inner, const OuterRows& outer, EmptyTotals totals, RuleContext& context);

/// What each aggregate gives for no rows, as a constant.
std::vector<NamedExpr> results_of_no_rows(const Aggregate& aggregate);

/// Whether Spark can move the condition above an aggregate, by grouping on the one inner column that it fixes.
bool fixes_what_it_reads(const ExprPtr& condition);

/// The plan of a SELECT with no FROM.
bool is_one_row_relation(const Node& node);

/// `value`, or `otherwise` where a left join has padded the column `marker`.
ExprPtr unless_padded(const Attribute& marker, const ExprPtr& value, const ExprPtr& otherwise);

}  // namespace joinsim::planner
