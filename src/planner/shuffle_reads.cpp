#include "planner/shuffle_reads.h"

namespace joinsim::planner {

NodePtr reading(const NodePtr& stage, std::vector<ReadSpec> specs, ShuffleRead kind) {
  kind.specs = std::make_shared<const std::vector<ReadSpec>>(std::move(specs));
  return make_node(std::move(kind), {stage});
}

NodePtr transform_above_stages(const NodePtr& plan, const Rule& rule) {
  if (plan->is<QueryStage>()) return rule(plan);
  return rule(map_children(plan, [&](const NodePtr& child) { return transform_above_stages(child, rule); }));
}

}  // namespace joinsim::planner
