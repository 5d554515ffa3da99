#include "report/costly_node.h"

#include <algorithm>
#include <array>

#include "core/overloaded.h"

namespace joinsim::report {
namespace {

/// Whether an operator of this kind spends its time so.
bool is_behind(const Node& node, sim::Activity activity) {
  using enum sim::Activity;
  switch (activity) {
    case Scan:
    case Storage: return node.is<joinsim::Scan>();
    case Join: return node.is<joinsim::Join>();
    case Sort:
    case Spill: return node.is<joinsim::Sort, joinsim::Aggregate>();
    case Aggregate: return node.is<joinsim::Aggregate>();
    case ShuffleWrite:
    case Disk: return node.is<Exchange>();
    case Broadcast: return node.is<joinsim::Broadcast>();
    case Write: return node.is<joinsim::Write>();
    case Compute: return node.is<PythonEval, Window, Generate>();
    case ShuffleRead:
    case Network:
    case Scheduling: break;
  }
  return false;
}

void add_stage_nodes(const NodePtr& node, std::vector<const Node*>& nodes) {
  if (!nodes.empty() && node->is<QueryStage, Exchange, Broadcast>()) return;
  nodes.push_back(node.get());
  for (const NodePtr& child : node->children) add_stage_nodes(child, nodes);
}

/// Work that is no operator's own, such as fetching a shuffle, goes to the stage's join, or else to its scan.
const Node* operator_of(const sim::StageResult& stage, sim::Activity activity) {
  if (!stage.root) return nullptr;
  std::vector<const Node*> nodes;
  add_stage_nodes(stage.root, nodes);
  const auto fitness = [&](const Node* node) {
    return std::array{is_behind(*node, activity), node->is<Join>(), node->is<Scan>(), !node->is<Project, Exchange>()};
  };
  return *std::ranges::max_element(nodes, {}, fitness);
}

const Node* failed_node(const sim::Prediction& prediction) {
  const int id = std::visit(Overloaded{[](sim::place::OnDriver) { return -1; }, [](auto in) { return in.stage; }},
                            prediction.failure->where);
  const std::vector<std::string> broadcast = std::visit(
      [](const auto& cause) -> std::vector<std::string> {
        if constexpr (requires { cause.tables; }) return cause.tables;
        return {};
      },
      prediction.failure->cause);
  for (const sim::StageResult& stage : prediction.stages) {
    const bool waits_for_it = std::holds_alternative<sim::cause::WaitingForBroadcast>(prediction.failure->cause) &&
                              stage.driver_time.value == 0;
    if (stage.root && stage.root->is<Broadcast>() &&
        (waits_for_it || (!broadcast.empty() && stage.tables == broadcast)))
      return stage.root.get();
    if (stage.id == id)
      return operator_of(stage,
                         prediction.outcome == sim::Outcome::DiskFull ? sim::Activity::Spill : sim::Activity::Join);
  }
  return nullptr;
}

}  // namespace

CostlyNode costly_node(const sim::Prediction& prediction) {
  if (prediction.failure) return {failed_node(prediction), "fails here"};
  if (prediction.stages.empty()) return {};
  const sim::StageResult& longest = *std::ranges::max_element(
      prediction.stages, {}, [](const sim::StageResult& stage) { return stage.end - stage.start + stage.driver_time; });
  const bool waits_for_driver = longest.driver_time > longest.end - longest.start;
  return {operator_of(longest, waits_for_driver ? sim::Activity::Broadcast : longest.time.longest()), "costs most"};
}

}  // namespace joinsim::report
