#include "advise/plan_facts.h"

#include <algorithm>

#include "plan/join_keys.h"
#include "plan/subqueries.h"

namespace joinsim::advise {
namespace {

bool runs_join(const Node& node, int number) {
  if (const auto* join = node.as<Join>(); join != nullptr && join->number == number) return true;
  return !node.is<QueryStage>() &&
         std::ranges::any_of(node.children, [&](const NodePtr& child) { return runs_join(*child, number); });
}

bool is_in_lead(const sim::Prediction& prediction, const sim::StageResult& stage) {
  return prediction.queries.empty() || prediction.queries[stage.query].leads;
}

}  // namespace

std::map<int, NodePtr> joins_of(const NodePtr& plan) {
  std::map<int, NodePtr> joins;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    if (const auto* join = node->as<Join>()) joins.try_emplace(join->number, node);
  });
  return joins;
}

std::vector<IgnoredHint> ignored_hints(const NodePtr& physical) {
  std::vector<IgnoredHint> hints;
  for (const auto& entry : joins_of(physical))
    std::ranges::copy(entry.second->as<Join>()->ignored_hints, std::back_inserter(hints));
  return hints;
}

const sim::StageResult* stage_of_join(const sim::Prediction& prediction, const NodePtr& join) {
  const auto found = std::ranges::find_if(prediction.stages, [&](const sim::StageResult& stage) {
    return is_in_lead(prediction, stage) && runs_join(*stage.root, join->as<Join>()->number);
  });
  return found == prediction.stages.end() ? nullptr : &*found;
}

const sim::StageResult* shuffle_into(const sim::Prediction& prediction, const NodePtr& join, Side side) {
  NodePtr node = join->child(side);
  while (node->is<Sort, ShuffleRead, QueryStage>()) node = node->child();
  const auto* exchange = node->as<Exchange>();
  const auto found = std::ranges::find_if(prediction.stages, [&](const sim::StageResult& stage) {
    return exchange != nullptr && is_in_lead(prediction, stage) && stage.root->is<Exchange>() &&
           stage.root->as<Exchange>()->label == exchange->label;
  });
  return found == prediction.stages.end() ? nullptr : &*found;
}

double busy_slots(const sim::StageResult& stage) {
  return stage.longest_task.value > 0 ? stage.time.total() / stage.longest_task : stage.tasks;
}

std::optional<symptom::LossyKeyCast> lossy_cast(const Join& join) {
  const auto uncast = [](const ExprPtr& key) { return key->calls(Op::Cast) ? key->args[0] : key; };
  for (std::size_t i = 0; i < join.left_keys.size(); ++i) {
    const ExprPtr &left = join.left_keys[i], &right = join.right_keys[i];
    if (is_cast_with_loss(left) || is_cast_with_loss(right))
      return {{join.number, uncast(left), uncast(right), left->type}};
  }
  return std::nullopt;
}

const Scan* lone_scan(NodePtr side) {
  while (side->is<Sort, ShuffleRead, QueryStage, Exchange, Broadcast, Filter, Project>()) side = side->child();
  return side->as<Scan>();
}

}  // namespace joinsim::advise
