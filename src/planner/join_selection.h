#pragma once

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/estimate.h"

namespace joinsim::planner {

/// The physical form of a logical join, with the reason for each algorithm that was taken or passed over
/// (JoinSelection).
Join select_join(const NodePtr& logical, Estimator& estimator, const Conf& conf);

/// The partitions of a shuffle before AQE merges any.
int shuffle_partitions(const Conf& conf);

}  // namespace joinsim::planner
