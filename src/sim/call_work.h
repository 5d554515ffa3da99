#pragma once

#include <functional>
#include <optional>

#include "model/work.h"
#include "plan/expression.h"

// Which calls cost more than a plain operator, and in what way.
namespace joinsim::sim {

/// For one row. An aggregate's is that of adding a value, or a partial result, to its state.
std::optional<model::Cost> cost_of_call(const Expr& call);

/// Calls `visit` with each part and the share of rows that reach it, since AND, OR and CASE skip what cannot matter.
/// `kept` is the share of rows for which the whole is true, if that is known. A lambda is reached once for each
/// entry of its list.
void for_each_reached(const ExprPtr& expr, std::optional<double> kept,
                      const std::function<double(const ExprPtr& list)>& entries_in,
                      const std::function<void(const Expr&, double share)>& visit);

}  // namespace joinsim::sim
