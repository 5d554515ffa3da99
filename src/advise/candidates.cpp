#include "advise/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "advise/plan_facts.h"
#include "core/text.h"
#include "plan/join_keys.h"
#include "plan/print.h"
#include "prepare/hint_text.h"
#include "prepare/rewrite.h"
#include "rephrase/rephrase.h"

namespace joinsim::advise {
namespace {

Moves values_of(const Setting& setting, std::initializer_list<const char*> values, Purpose purpose) {
  Moves dial;
  for (const char* value : values) dial.emplace_back(moves::Set{&setting, value, purpose});
  return dial;
}

Bytes largest_shuffle(const sim::Prediction& prediction) {
  Bytes largest;
  for (const auto& [node, size] : prediction.sizes)
    largest = std::max(largest, size.is_shuffled ? size.bytes : Bytes());
  return largest;
}

double rows_in(const std::vector<std::string>& tables, const scenario::Scenario& scenario) {
  double most = 0;
  for (const std::string& name : tables) {
    if (const scenario::Table* table = scenario.find(name)) most = std::max(most, table->rows);
  }
  return most;
}

bool could_matter(const rephrase::Offer& offer, const Trial& trial) {
  constexpr double kWorthSparing = 0.1;  // of the job
  const sim::Prediction& prediction = trial.prediction;
  const auto some_scan = [&](const auto& test) {
    return std::ranges::any_of(prediction.stages, [&](const sim::StageResult& stage) {
      const auto reads = [&](const std::string& table) { return std::ranges::count(stage.tables, table) > 0; };
      return stage.input_bytes.value > 0 && std::ranges::any_of(offer.tables, reads) &&
             stage.end - stage.start > prediction.seconds * kWorthSparing && test(stage);
    });
  };
  if (offer.recipe.way == rephrase::Way::RepartitionInput)
    return some_scan([&](const sim::StageResult& stage) { return busy_slots(stage) < 0.6 * slots_of(trial); });
  if (offer.recipe.way == rephrase::Way::MapLookups) {
    // Spark searches a map entry by entry, which is not simulated. At a probe for each entry, it must stay negligible.
    const Seconds searching = prediction.time[sim::Activity::Join] * rows_in(offer.tables, trial.prepared.scenario);
    return searching / slots_of(trial) < prediction.seconds * kWorthSparing / 2;
  }
  if (offer.recipe.way == rephrase::Way::FilterByKeys) {
    const scenario::Scenario& scenario = trial.prepared.scenario;
    return rows_in(offer.by_tables, scenario) < rows_in(offer.tables, scenario) &&
           (!trial.succeeds() || some_scan([](const sim::StageResult& stage) { return stage.shuffle_write > MiB; }));
  }
  return keeps_rows({offer.recipe}) || std::ranges::any_of(joins_of(prediction.final_plan), [&](const auto& entry) {
           const auto lossy = lossy_cast(*entry.second->template as<Join>());
           return lossy && mends({offer.recipe}, *lossy);
         });
}

}  // namespace

double slots_of(const Trial& trial) {
  return std::max(1, trial.prediction.peak_executors) * trial.prepared.scenario.conf.slots_per_executor();
}

double skew_of(const sim::Prediction& prediction, const NodePtr& join, Side side) {
  const sim::StageResult* shuffle = shuffle_into(prediction, join, side);
  if (shuffle == nullptr || shuffle->partition_sizes.size() < 2) return 1;
  const Bytes largest = std::ranges::max(shuffle->partition_sizes);
  const Bytes others =
      std::accumulate(shuffle->partition_sizes.begin(), shuffle->partition_sizes.end(), Bytes()) - largest;
  return largest / std::max(others / static_cast<double>(shuffle->partition_sizes.size() - 1), MiB);
}

bool averages_block_sizes(const Conf& conf) {
  return conf.get(spark::kShufflePartitions) > conf.get(spark::kPartitionsToHighlyCompress);
}

Move partitions_move(double partitions) {
  return moves::Set{&spark::kShufflePartitions, fmt::format("{:.0f}", partitions), Purpose::FitPartitions};
}

Move hint_move(const Trial& trial, const NodePtr& join, Strategy strategy, Side side) {
  const int number = join->as<Join>()->number;
  if (trial.prepared.scenario.is_plan) {
    return moves::HintJoin{number,
                           strategy,
                           side,
                           table_names(join->child(side)),
                           "",
                           std::to_string(number),
                           table_names(join->child(opposite(side))),
                           true};
  }
  const auto& sites = trial.prepared.analysis.joins;
  const auto target = [&](Side of) {
    return sites.contains(number) ? prepare::hint_target(sites.at(number), of) : std::string();
  };
  const std::string right = target(Side::Right);
  return moves::HintJoin{
      number,
      strategy,
      side,
      table_names(join->child(side)),
      target(side),
      right.empty() ? std::to_string(number) : right + " " + joined(table_names(join->child(Side::Right)), " ")};
}

Moves partition_moves(const Trial& trial) {
  constexpr double kMost = 200'000;
  const Bytes largest = largest_shuffle(trial.prediction);
  if (largest.value == 0) return {};
  const double slots = slots_of(trial);
  const double most = std::clamp(largest / (MiB * 16), 4 * slots, kMost);
  // The writer changes above 200 partitions, and the statistics above 2,000.
  std::set<double> counts{200};
  if (most > 2000) counts.insert(2000);
  // Less than one wave saves little, and costs much if there are more rows than was thought.
  for (double waves = 1; waves * slots <= most; waves *= 2) {
    for (const double count : {waves * slots, waves >= 2 ? 1.5 * waves * slots : 0}) {
      if (count > 0 && count <= most) counts.insert(std::round(count));
    }
  }
  Moves moves;
  for (const double count : counts) moves.push_back(partitions_move(count));
  return moves;
}

Moves join_hint_moves(const Trial& trial, const NodePtr& join) {
  const Join& op = *join->as<Join>();
  const auto size = [&](Side side) { return trial.prediction.sizes.at(join->child(side).get()).bytes; };
  Moves moves;
  if (op.null_aware || !trial.prepared.analysis.joins.contains(op.number)) return moves;
  for (const Side side : {Side::Left, Side::Right}) {
    const bool is_smaller = size(side) <= size(opposite(side)) * 2;
    const bool may_broadcast = op.left_keys.empty() || can_broadcast_side(op.type, side);
    if (may_broadcast && size(side) < GiB * 8 && (is_smaller || size(side) < MiB * 100))
      moves.push_back(hint_move(trial, join, Strategy::Broadcast, side));
    if (!op.left_keys.empty() && can_hash_side(op.type, side) &&
        (is_smaller || !can_hash_side(op.type, opposite(side))))
      moves.push_back(hint_move(trial, join, Strategy::ShuffleHash, side));
  }
  moves.push_back(hint_move(trial, join, op.left_keys.empty() ? Strategy::NestedLoop : Strategy::Merge, Side::Right));
  return moves;
}

std::vector<moves::LetAqeSplit> skew_setting_moves(const Conf& conf) {
  std::vector<Edit> enabling;
  for (const Key<bool>* key : {&spark::kAdaptiveEnabled, &spark::kSkewJoinEnabled}) {
    if (!conf.get(*key)) enabling.emplace_back(key->name(), "true");
  }
  std::vector<moves::LetAqeSplit> dial;
  const auto add = [&](SplitBarrier lifts, std::vector<Edit> settings) {
    settings.insert(settings.begin(), enabling.begin(), enabling.end());
    if (!settings.empty()) dial.push_back({lifts, std::move(settings)});
  };
  add(SplitBarrier::HandlingOff, {});
  add(SplitBarrier::NeedsShuffle, {{spark::kForceOptimizeSkewedJoin.name(), "true"}});
  if (averages_block_sizes(conf)) add(SplitBarrier::SizesAveraged, {{spark::kAccurateBlockSkewedFactor.name(), "5"}});
  for (const char* size : {"64m", "16m", "4m"}) {
    add(SplitBarrier::UnderThreshold,
        {{spark::kSkewedPartitionThreshold.name(), size}, {spark::kAdvisoryPartitionSize.name(), size}});
  }
  return dial;
}

Moves skew_rewrite_moves(int join, double slots) {
  Moves dial{moves::RewriteJoin{join, rewrite::SpreadNulls{}}, moves::RewriteJoin{join, rewrite::SplitOffNulls{}},
             moves::RewriteJoin{join, rewrite::BroadcastHotKeys{}}};
  for (int ways = 4; ways <= std::clamp(slots * 16, 16.0, 4096.0); ways *= 4) {
    dial.emplace_back(moves::RewriteJoin{join, rewrite::Salt{ways, true}});
    if (ways <= 64) dial.emplace_back(moves::RewriteJoin{join, rewrite::Salt{ways, false}});
  }
  return dial;
}

Moves bin_moves(int join) {
  Moves dial;
  for (double width = 1; width <= 1e9; width *= 10) dial.emplace_back(moves::RewriteJoin{join, rewrite::Bins{width}});
  return dial;
}

Moves order_moves(const Trial& base, const std::string& query) {
  Moves dial;
  if (base.prepared.scenario.is_plan) return dial;
  for (auto& order : prepare::other_join_orders(query, base.prepared.scenario))
    dial.emplace_back(moves::ReorderJoins{std::move(order)});
  return dial;
}

std::vector<Moves> setting_dials(const Trial& trial) {
  using enum Purpose;
  std::vector<Moves> dials{values_of(spark::kBroadcastThreshold, {"-1", "10m", "64m", "256m", "1g"}, ChooseBroadcasts)};
  if (!trial.prepared.scenario.cluster.stragglers.empty())
    dials.push_back(values_of(spark::kSpeculation, {"true"}, CopySlowTasks));
  if (largest_shuffle(trial.prediction).value == 0) return dials;
  dials.push_back(values_of(spark::kPreferSortMergeJoin, {"false"}, SkipSorts));
  dials.push_back(values_of(spark::kAdaptiveEnabled, {"true"}, Adapt));
  if (trial.prediction.spill_bytes.value > 0 || !trial.succeeds())
    dials.push_back(values_of(spark::kMemoryFraction, {"0.7", "0.8"}, ShareHeapWithTasks));
  if (!trial.prediction.adaptive) return dials;
  dials.push_back(values_of(spark::kAdaptiveBroadcastThreshold, {"64m", "256m", "1g"}, BroadcastOnceMeasured));
  dials.push_back(values_of(spark::kAdvisoryPartitionSize, {"8m", "16m", "32m", "128m", "256m"}, SizeMergedPartitions));
  dials.push_back(values_of(spark::kMaxLocalHashMapSize, {"64m", "256m"}, HashSmallPartitions));
  return dials;
}

std::vector<moves::Rephrase> rephrase_moves(const Trial& trial) {
  const scenario::Scenario& scenario = trial.prepared.scenario;
  std::vector<moves::Rephrase> all;
  if (scenario.is_plan || trial.is_application() || !scenario.rewrites.empty()) return all;
  for (const auto& offer :
       rephrase::offers(trial.prepared.written_query, scenario, static_cast<int>(slots_of(trial)))) {
    if (could_matter(offer, trial)) all.push_back({offer.recipe});
  }
  return all;
}

bool mends(const moves::Rephrase& move, const symptom::LossyKeyCast& cast) {
  return !keeps_rows(move) &&
         std::set{to_plain_string(cast.left), to_plain_string(cast.right)} == std::set{move.recipe.of, move.recipe.by};
}

bool keeps_rows(const moves::Rephrase& move) { return move.recipe.way != rephrase::Way::MendKeyCast; }

std::optional<moves::RaiseLimit> limit_move(const Trial& trial) {
  const sim::Margin* tightest = nullptr;
  for (const auto& margin : trial.prediction.margins) {
    if (!margin.is_fatal() || (!trial.succeeds() && margin.beyond() != trial.prediction.outcome)) continue;
    if (tightest == nullptr || margin.used / margin.limit > tightest->used / tightest->limit) tightest = &margin;
  }
  if (tightest == nullptr || tightest->safe_value.empty() || (!trial.succeeds() && tightest->used < tightest->limit))
    return std::nullopt;
  return moves::RaiseLimit{*tightest};
}

}  // namespace joinsim::advise
