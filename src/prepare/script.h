#pragma once

#include <functional>

#include "planner/optimize.h"
#include "prepare/prepare.h"
#include "profile/distribution.h"

// A query of several statements, or one that Spark runs as several queries.
namespace joinsim::prepare {

/// Checks a script's settings, and moves those that stand before its first query into the scenario's own.
void take_first_settings(scenario::Scenario& scenario);

using Optimizer = std::function<planner::Optimized(const NodePtr& analyzed, const Conf& conf)>;

/// Optimises each step, with what Spark has learned from those before it. The scenario gains the tables that they make.
std::vector<ScriptStep> prepare_steps(scenario::Scenario& scenario, const sql::Analysis& analysis,
                                      const Optimizer& optimize);

/// The values of one column of a part of an analysed plan.
profile::Distribution values_in(const NodePtr& analyzed, const Attribute& column, const sql::Analysis& analysis,
                                const scenario::Scenario& scenario);

}  // namespace joinsim::prepare
