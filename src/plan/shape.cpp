#include "plan/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim {
namespace {

void add_to_shape(const Node& node, bool with_pruning, Shape& shape) {
  if (const auto* stage = node.as<QueryStage>(); stage != nullptr && stage->reused) return;
  const auto* join = node.as<Join>();
  for (const auto& child : node.children) add_to_shape(*child, with_pruning, shape);
  if (const auto* scan = node.as<Scan>(); scan != nullptr && with_pruning) {
    for (const ExprPtr& part : conjuncts(scan->partition_filter)) {
      const auto* filter = part->as<RuntimeFilter>();
      if (filter != nullptr && filter->source->is<Broadcast>()) add_to_shape(*filter->source->child(), true, shape);
    }
  }
  if (join != nullptr) shape.joins.push_back({*join->algorithm, join->type, join->build, join->skew, join->is_single});
  shape.exchanges += node.is<Exchange>() ? 1 : 0;
  shape.broadcasts += node.is<Broadcast>() ? 1 : 0;
  shape.sorts += node.is<Sort>() ? 1 : 0;
}

}  // namespace

Shape shape_of(const NodePtr& physical) {
  Shape shape;
  add_to_shape(*physical, false, shape);
  return shape;
}

Shape shape_before_aqe(const NodePtr& physical) {
  Shape shape;
  add_to_shape(*physical, true, shape);
  return shape;
}

std::string to_string(const Shape& shape) {
  std::vector<std::pair<std::string, int>> runs;
  for (const auto& join : shape.joins) {
    const std::string name = to_string(join.algorithm) + (join.skew ? "(skew)" : "");
    if (runs.empty() || runs.back().first != name) runs.emplace_back(name, 0);
    ++runs.back().second;
  }
  if (runs.empty()) return "no join";
  return joined(runs, " + ", [](const auto& run) {
    return run.second == 1 ? run.first : fmt::format("{} x {}", run.second, run.first);
  });
}

}  // namespace joinsim
