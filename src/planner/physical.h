#pragma once

#include "conf/conf.h"
#include "plan/node.h"

namespace joinsim::planner {

class Estimator;

/// Chooses an operator for each logical node, and adds the exchanges and sorts that those need.
NodePtr plan_physical(const NodePtr& logical, const Conf& conf);

/// The same, where the driver applies a limit at the top. AQE plans again this way, whatever consumes the rows.
NodePtr plan_for_driver(const NodePtr& logical, const Conf& conf, Estimator& estimator);

/// EnsureRequirements, with the rules that decide how bucketed tables are read.
NodePtr ensure_requirements(const NodePtr& physical, const Conf& conf);

/// The shuffles that are not yet stages.
int count_exchanges(const NodePtr& physical);

/// Whether every operator gets its rows partitioned as it needs (ValidateRequirements).
bool meets_requirements(const NodePtr& physical, const Conf& conf);

}  // namespace joinsim::planner
