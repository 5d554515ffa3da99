#include "exec/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/murmur3.h"
#include "data/parallel.h"
#include "exec/forecast.h"
#include "exec/subqueries.h"
#include "plan/subqueries.h"

namespace joinsim::exec {
namespace {

/// Some seconds of work.
constexpr double kMostNestedLoopPairs = 2e9;

std::vector<double> rows_per_partition(const std::vector<data::Column>& keys, int partitions) {
  std::vector<double> rows(partitions);
  std::mutex mutex;
  data::for_each_morsel(keys[0].size, [&](std::size_t begin, std::size_t end) {
    std::vector<std::int32_t> hashes(end - begin, murmur3::kSeed);
    for (const data::Column& key : keys) {
      for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = murmur3::hash(key.at(begin + i), key.type, hashes[i]);
    }
    const std::lock_guard lock(mutex);
    for (const std::int32_t hash : hashes) ++rows[murmur3::partition_of(hash, partitions)];
  });
  return rows;
}

/// Why strategies may rightly give different rows, if they may: they put a join's rows in different orders.
std::string dependence_on_order(const NodePtr& plan) {
  std::string reason;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    if (!any_node(node, [](const Node& below) { return below.is<Join>(); })) return;
    if (node->is<Limit>()) reason = "LIMIT may pick other rows when a join gives them in another order";
    if (node->is<Window>() && !node->as<Window>()->order_by.empty())
      reason = "a window takes rows that tie in the order in which a join gives them";
    if (!std::ranges::all_of(expressions_of(*node), is_deterministic)) {
      reason = "rand() and monotonically_increasing_id() depend on the order of a join's rows";
    }
  });
  return reason;
}

void pair_nodes(const NodePtr& copy, const NodePtr& original, std::map<NodePtr, NodePtr>& originals) {
  originals[copy] = original;
  for (std::size_t i = 0; i < copy->children.size(); ++i)
    pair_nodes(copy->children[i], original->children[i], originals);
}

}  // namespace

bool Verification::passed() const {
  return std::ranges::none_of(strategies,
                              [](const auto& check) { return check.outcome == StrategyCheck::Outcome::Differs; });
}

Verification verify(const scenario::Scenario& scenario, const NodePtr& plan, const Inputs& inputs, std::uint64_t seed) {
  const bool ansi = scenario.conf.get(spark::kAnsiEnabled);
  const int partitions = scenario.conf.get(spark::kShufflePartitions);
  const Forecast forecast(scenario, plan);
  Verification verification;
  Options options{.seed = seed, .least_thinned_rows = kNeverThinned};
  // The forecast does not get to see the subqueries' true values.
  const NodePtr ready =
      with_subquery_values(plan, [&](const NodePtr& own) { return execute(own, inputs, ansi, {.seed = seed}).table; });
  std::map<NodePtr, NodePtr> planned;
  pair_nodes(ready, plan, planned);
  options.on_join_keys = [&](const NodePtr& executed, const auto& left, const auto& right) {
    const NodePtr& node = planned.at(executed);
    const Join& join = *node->as<Join>();
    JoinCheck& check = verification.joins.emplace_back(JoinCheck{join.number, join.type, forecast.rows(node)});
    if (left.empty()) return;
    for (const Side side : {Side::Left, Side::Right}) {
      check.shuffles.push_back({side, forecast.rows_per_partition(node, side, partitions),
                                rows_per_partition(side == Side::Left ? left : right, partitions)});
    }
  };
  Result expected = execute(ready, inputs, ansi, options);
  const std::uint64_t expected_sum = checksum(std::exchange(expected.table, {}));
  double pairs = 0;
  for (std::size_t i = 0; i < expected.joins.size(); ++i) {
    const JoinRun& run = expected.joins[i];
    verification.joins[i].actual_rows = static_cast<double>(run.output_rows);
    pairs += static_cast<double>(run.left_rows) * static_cast<double>(run.right_rows);
  }
  const std::string excuse = dependence_on_order(plan);
  const bool has_interval_index = std::ranges::count(expected.joins, Algorithm::IntervalIndex, &JoinRun::algorithm) > 0;
  for (const Strategy strategy : {Strategy::Broadcast, Strategy::Merge, Strategy::ShuffleHash, Strategy::NestedLoop}) {
    using Outcome = StrategyCheck::Outcome;
    StrategyCheck& check = verification.strategies.emplace_back(StrategyCheck{strategy});
    if (pairs > kMostNestedLoopPairs && (strategy == Strategy::NestedLoop || has_interval_index)) {
      check.reason =
          fmt::format("a nested loop would test {} pairs; a smaller --scale includes it", format_count(pairs));
      continue;
    }
    const Result result = execute(plan, inputs, ansi, {.strategy = strategy, .seed = seed});
    check = {strategy, Outcome::Agrees, "", result.table.rows, result.time};
    if (checksum(result.table) == expected_sum) continue;
    check.outcome = excuse.empty() ? Outcome::Differs : Outcome::DiffersByChance;
    check.reason = excuse;
  }
  return verification;
}

}  // namespace joinsim::exec
