#include "advise/slow_stages.h"

#include <algorithm>

#include "advise/candidates.h"
#include "advise/plan_facts.h"

namespace joinsim::advise {
namespace {

using symptom::SlowStage;

/// The operators that a stage runs itself, in the order in which rows pass them.
void add_operators(const NodePtr& node, std::vector<NodePtr>& operators) {
  if (node->is<QueryStage>()) return;
  for (const NodePtr& child : node->children) {
    if (!child->is<Exchange, Broadcast>()) add_operators(child, operators);
  }
  operators.push_back(node);
}

SlowStage::Need need_among(const std::vector<NodePtr>& operators) {
  using enum SlowStage::Need;
  for (const NodePtr& node : operators) {
    const auto* join = node->as<joinsim::Join>();
    const auto* aggregate = node->as<joinsim::Aggregate>();
    const auto* sort = node->as<joinsim::Sort>();
    if (node->is<joinsim::Window, GroupLimit>()) return Window;
    if (aggregate != nullptr && aggregate->mode != joinsim::Aggregate::Mode::Partial) return Aggregate;
    if (join != nullptr && !join->left_keys.empty() && join->algorithm != JoinAlgorithm::BroadcastHash) return Join;
    if (sort != nullptr && sort->global) return Sort;
    if (node->is<joinsim::Write>()) return Write;
  }
  return Other;
}

/// The stage that writes the most of what this one reads, or null.
const sim::StageResult* main_shuffle(const sim::Prediction& prediction, const sim::StageResult& stage) {
  const sim::StageResult* largest = nullptr;
  for (const sim::StageResult& parent : prediction.stages) {
    if (std::ranges::count(stage.parents, parent.id) > 0 && parent.root && parent.root->is<Exchange>() &&
        (largest == nullptr || parent.shuffle_write > largest->shuffle_write))
      largest = &parent;
  }
  return largest;
}

/// Whether a few of its partitions hold so much that the slots cannot all be at work.
bool is_lopsided(const sim::StageResult& shuffle, double slots) {
  if (shuffle.root->as<Exchange>()->partitioning.scheme == Partitioning::Scheme::Single) return true;
  const std::vector<Bytes>& sizes = shuffle.partition_sizes;
  return !sizes.empty() &&
         shuffle.shuffle_write < std::ranges::max(sizes) * 0.6 * std::min(slots, static_cast<double>(sizes.size()));
}

std::optional<SlowStage::WeakKeys> weak_keys(const std::vector<NodePtr>& operators) {
  for (const NodePtr& node : operators) {
    const auto* join = node->as<Join>();
    if (join != nullptr && join->condition && !join->left_keys.empty()) return {{join->number, join->condition}};
  }
  return std::nullopt;
}

SlowStage::Cause cause_of(const Trial& trial, const sim::StageResult& stage) {
  constexpr double kSkewed = 4, kFarMore = 5;
  if (stage.driver_time > stage.end - stage.start) return SlowStage::DriverBuilds{stage.driver_time};
  std::vector<NodePtr> operators;
  if (stage.root) add_operators(stage.root, operators);
  const double slots = slots_of(trial);
  const sim::StageResult* shuffle = main_shuffle(trial.prediction, stage);
  const bool leaves_slots_idle = busy_slots(stage) < 0.6 * slots;
  const sim::TimeByActivity& time = stage.time;
  const Seconds matching = time[sim::Activity::Join] + time[sim::Activity::Compute];
  if (const auto weak = weak_keys(operators); weak && matching > (time.total() - matching) * kFarMore) return *weak;
  if (leaves_slots_idle && shuffle != nullptr && is_lopsided(*shuffle, slots)) {
    return SlowStage::HeavyKeys{need_among(operators),
                                shuffle->root->as<Exchange>()->partitioning.keys,
                                shuffle->heaviest_key_is_null,
                                busy_slots(stage),
                                slots,
                                stage.longest_task};
  }
  if (leaves_slots_idle && stage.tasks < slots) {
    std::vector<std::string> tables;
    for (const NodePtr& node : operators) {
      if (const auto* scan = node->as<Scan>()) tables.push_back(scan->table->name);
    }
    return SlowStage::FewTasks{std::move(tables), stage.tasks, slots};
  }
  if (leaves_slots_idle && stage.longest_task > stage.median_task * kSkewed)
    return SlowStage::SlowTasks{stage.longest_task, stage.median_task};
  return SlowStage::Busy{time.longest(), time[time.longest()] / std::max(time.total(), Seconds(1e-9)),
                         std::max(stage.input_rows, stage.output_rows)};
}

}  // namespace

std::vector<SlowStage> slow_stages(const Trial& trial) {
  constexpr double kDominant = 0.5, kNotable = 0.25;
  // Some stage leads in every job. It is worth naming only once somebody waits for it.
  constexpr Seconds kLongIfIdle{1}, kLongIfBusy{60};
  const sim::Prediction& prediction = trial.prediction;
  std::vector<SlowStage> found;
  if (!trial.succeeds()) return found;
  for (const sim::StageResult& stage : prediction.stages) {
    // It may have spent the rest of its span waiting for slots that another stage held.
    const Seconds needs = std::max(stage.longest_task, stage.time.total() / slots_of(trial));
    const Seconds takes = (needs * 2 < stage.end - stage.start ? needs : stage.end - stage.start) + stage.driver_time;
    const double share = std::min(1.0, takes / prediction.seconds);
    if (takes < kLongIfIdle || share < kNotable) continue;
    SlowStage::Cause cause = cause_of(trial, stage);
    if (!std::holds_alternative<SlowStage::Busy>(cause) || (share >= kDominant && takes >= kLongIfBusy))
      found.push_back({stage.id, stage.name, share, std::move(cause)});
  }
  return found;
}

}  // namespace joinsim::advise
