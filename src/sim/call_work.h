#pragma once

#include <optional>

#include "model/work.h"
#include "plan/expression.h"

// Which calls cost more than a plain operator, and in what way.
namespace joinsim::sim {

/// For one row. An aggregate's is that of adding a value, or a partial result, to its state.
std::optional<model::Cost> cost_of_call(const Expr& call);

}  // namespace joinsim::sim
