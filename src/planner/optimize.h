#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/optimizer_note.h"

namespace joinsim::planner {

/// A hint on both sides of every join, or of one, in place of the query's own.
struct ForcedStrategy {
  Strategy strategy;
  int join = 0;
  IdSet exempt;  // the joins that no hint can reach
};

struct Optimized {
  NodePtr plan;
  std::vector<OptimizerNote> notes;  // a rule that runs again may say the same again
};

/// Spark's logical optimiser, as far as it bears on joins. `next_id` is above every attribute id in the plan.
Optimized optimize(const NodePtr& analyzed, int next_id, const Conf& conf, std::optional<ForcedStrategy> forced = {});

}  // namespace joinsim::planner
