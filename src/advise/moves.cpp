#include "advise/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "advise/plan_facts.h"
#include "conf/settings.h"
#include "core/text.h"
#include "plan/join_keys.h"
#include "plan/print.h"
#include "prepare/catalog.h"
#include "prepare/hint_text.h"
#include "prepare/rewrite.h"

namespace joinsim::advise {
namespace {

Moves values_of_setting(const std::string& key, std::initializer_list<const char*> values, const std::string& reason) {
  Moves moves;
  for (const char* value : values) moves.push_back(setting_move(key, value, reason));
  return moves;
}

Move rewrite_move(const NodePtr& join, const std::string& json, const std::string& title, const std::string& reason) {
  const int number = join->as<Join>()->number;
  return {fmt::format("rewrite {}", number),
          fmt::format("{} in join {}", title, number),
          reason,
          {{fmt::format("rewrites.{}", number), json}}};
}

Bytes largest_shuffle(const sim::Prediction& prediction) {
  Bytes largest;
  for (const auto& [node, size] : prediction.sizes)
    largest = std::max(largest, size.is_shuffled ? size.bytes : Bytes());
  return largest;
}

}  // namespace

Change Move::as_change() const {
  Change change{
      .kind = hint || !query.empty() ? Change::Kind::Query : Change::Kind::Session, .title = title, .reason = reason};
  for (const auto& edit : edits) {
    if (!edit.first.starts_with("spark.")) {
      change.kind = edit.first.starts_with("rewrites") ? Change::Kind::Query : Change::Kind::Restart;
      continue;
    }
    change.conf.push_back(edit);
    if (find_setting(edit.first)->is_startup_only()) change.kind = Change::Kind::Restart;
  }
  return change;
}

std::string Move::how() const {
  if (edits.empty()) return title;
  const std::string options = joined(edits, " ", [](const Edit& edit) {
    return edit.first.starts_with("spark.") ? fmt::format("--conf {}={}", edit.first, edit.second)
                                            : fmt::format("--set '{}={}'", edit.first, edit.second);
  });
  return edits[0].first.starts_with("spark.") ? options : fmt::format("{}: {}", title, options);
}

scenario::Document applied(const scenario::Document& document, const Trial& base, const Moves& moves) {
  scenario::Document result = document;
  std::string query = base.prepared.written_query;
  for (const auto& move : moves) {
    for (const auto& [key, value] : move.edits) result = result.with(key, value);
    if (!move.query.empty()) query = move.query;
  }
  // A new order numbers the joins anew, so a hint follows the table that it names.
  for (const auto& move : moves) {
    if (!move.hint) continue;
    const sql::Analysis analysis = prepare::analyze(query, base.prepared.scenario);
    const auto names_target = [&](const auto& entry) {
      return prepare::hint_target(entry.second, move.hint->second) == move.hint_target;
    };
    auto site = analysis.joins.find(move.join);
    if (site == analysis.joins.end() || !names_target(*site)) site = std::ranges::find_if(analysis.joins, names_target);
    if (site != analysis.joins.end())
      query = prepare::with_hint(query, site->second, move.hint->first, {move.hint->second});
  }
  if (query == base.prepared.written_query) return result;
  auto json = result.json();
  json.erase("query_file");
  json["query"] = query;
  return scenario::Document(std::move(json), result.directory());
}

scenario::Document with_tables_scaled(const scenario::Document& document, double factor) {
  auto json = document.json();
  for (auto& table : json["tables"]) {
    if (table.contains("data") || table.contains("path")) continue;
    const auto scale = table.value("scale", nlohmann::ordered_json(1));
    table["scale"] =
        factor * (scale.is_number() ? scale.get<double>() : parse_count(scale.get<std::string>()).value_or(1));
  }
  return scenario::Document(std::move(json), document.directory());
}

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

Move setting_move(const std::string& key, const std::string& value, const std::string& reason) {
  return {key, fmt::format("Set {} to {}", key, value), reason, {{key, value}}};
}

Move partitions_move(double partitions) {
  return setting_move(
      "spark.sql.shuffle.partitions", fmt::format("{:.0f}", partitions),
      "Partitions of this size fit a task's memory and fill the slots evenly, without paying for many tiny blocks");
}

Move hint_move(const Trial& trial, const NodePtr& join, Strategy strategy, Side side) {
  const int number = join->as<Join>()->number;
  const std::string tables = tables_text(join->child(side));
  const std::array reasons{fmt::format("Sending {} to every executor spares the other side its shuffle", tables),
                           std::string("A sort-merge join can spill, so it needs no side to fit in memory"),
                           fmt::format("Each partition of {} fits in memory, so neither side needs sorting", tables),
                           std::string("It needs no broadcast")};
  const auto& sites = trial.prepared.analysis.joins;
  const auto target = [&](Side of) {
    return sites.contains(number) ? prepare::hint_target(sites.at(number), of) : std::string();
  };
  return {
      fmt::format("hint {}", target(Side::Right).empty() ? std::to_string(number)
                                                         : target(Side::Right) + " " + tables_text(join->children[1])),
      fmt::format("Hint {} on {}", hint_name(strategy), tables),
      reasons[static_cast<std::size_t>(strategy)],
      {},
      number,
      std::pair(strategy, side),
      target(side)};
}

Moves partition_moves(const Trial& trial) {
  constexpr double kMost = 200'000;
  const Bytes largest = largest_shuffle(trial.prediction);
  if (largest.value == 0) return {};
  const double slots = slots_of(trial);
  const double fewest = std::max(1.0, std::min(slots / 4, largest / MiB)),
               most = std::clamp(largest / (MiB * 16), 4 * slots, kMost);
  // The writer changes above 200 partitions, and the statistics above 2,000.
  std::set<double> counts{200};
  if (most > 2000) counts.insert(2000);
  for (double waves = 1.0 / 1024; waves * slots <= most; waves *= 2) {
    for (const double count : {waves * slots, waves >= 2 ? 1.5 * waves * slots : 0}) {
      if (count >= fewest && count <= most) counts.insert(std::round(count));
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
  if (op.null_aware) return moves;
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

Moves skew_setting_moves(const Trial& trial) {
  const Conf& conf = trial.prepared.scenario.conf;
  std::vector<Edit> enabling;
  for (const char* key : {"spark.sql.adaptive.enabled", "spark.sql.adaptive.skewJoin.enabled"}) {
    if (!conf.flag(key)) enabling.emplace_back(key, "true");
  }
  Moves moves;
  const auto add = [&](std::vector<Edit> edits, const char* cure_for, const char* reason) {
    edits.insert(edits.begin(), enabling.begin(), enabling.end());
    if (!edits.empty())
      moves.push_back({.dial = "skew",
                       .title = "Let AQE split the skewed partition",
                       .reason = reason,
                       .edits = std::move(edits),
                       .cure_for = cure_for});
  };
  add({}, "handling is off", "With AQE's skew handling on, several tasks share the hot partition");
  add({{"spark.sql.adaptive.forceOptimizeSkewedJoin", "true"}}, "forceOptimizeSkewedJoin",
      "A later operator needs the join's partitioning, so AQE splits only if it may add a shuffle");
  if (conf.get(spark::kShufflePartitions) > conf.get(spark::kPartitionsToHighlyCompress)) {
    add({{"spark.shuffle.accurateBlockSkewedFactor", "5"}}, "averages",
        "Above 2,000 partitions Spark averages block sizes, which hides the hot one from AQE");
  }
  for (const char* size : {"64m", "16m", "4m"}) {
    add({{"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", size},
         {"spark.sql.adaptive.advisoryPartitionSizeInBytes", size}},
        "skewedPartitionThresholdInBytes", "The hot partition is too small, once compressed, for the default limits");
  }
  return moves;
}

Move salt_move(const NodePtr& join, int salts, bool hot_keys_only) {
  return rewrite_move(join, fmt::format(R"({{"salt":{},"keys":"{}"}})", salts, hot_keys_only ? "hot" : "all"),
                      fmt::format("Salt {} {} ways", hot_keys_only ? "the hot keys" : "every key", salts),
                      "Several tasks share the rows of one key");
}

Moves skew_rewrite_moves(const NodePtr& join, double slots) {
  Moves moves{rewrite_move(join, R"({"nulls":"spread"})", "Spread the NULL keys",
                           "NULL keys match nothing, so they need not share one task"),
              rewrite_move(join, R"({"nulls":"split"})", "Split off the NULL keys",
                           "NULL keys match nothing, so they can skip the shuffle"),
              rewrite_move(join, R"({"broadcast_hot":true})", "Broadcast the hot keys alone",
                           "Rows with a hot key join where they are read, and skip the shuffle")};
  for (int salts = 4; salts <= std::clamp(slots * 16, 16.0, 4096.0); salts *= 4) {
    moves.push_back(salt_move(join, salts, true));
    if (salts <= 64) moves.push_back(salt_move(join, salts, false));
  }
  return moves;
}

Moves bin_moves(const NodePtr& join) {
  Moves moves;
  for (double width = 1; width <= 1e9; width *= 10) {
    moves.push_back(rewrite_move(join, fmt::format(R"({{"bins":{:.0f}}})", width),
                                 fmt::format("Use bins {} wide", format_count(width)),
                                 "An equality on the bin lets Spark compare only rows that are near each other"));
  }
  return moves;
}

Moves order_moves(const Trial& base, const std::string& query) {
  Moves moves;
  for (auto& order : prepare::other_join_orders(query, base.prepared.scenario)) {
    moves.push_back({.dial = "order",
                     .title = "Change the order of the joins",
                     .reason = "Spark joins in the written order, and this one carries fewer bytes from join to join",
                     .query = std::move(order)});
  }
  return moves;
}

std::vector<Moves> setting_dials(const Trial& trial) {
  const scenario::Scenario& scenario = trial.prepared.scenario;
  const char* threshold = "It decides which sides Spark broadcasts";
  std::vector<Moves> dials{
      values_of_setting("spark.sql.autoBroadcastJoinThreshold", {"-1", "10m", "64m", "256m", "1g"}, threshold)};
  if (!scenario.cluster.stragglers.empty())
    dials.push_back(values_of_setting("spark.speculation", {"true"}, "A copy of a slow task runs on another host"));
  if (largest_shuffle(trial.prediction).value == 0) return dials;
  dials.push_back(
      values_of_setting("spark.sql.join.preferSortMergeJoin", {"false"}, "A shuffled hash join needs no sort"));
  dials.push_back(values_of_setting("spark.sql.adaptive.enabled", {"true"},
                                    "AQE merges small partitions and plans again with measured sizes"));
  if (trial.prediction.spill_bytes.value > 0 || !trial.succeeds()) {
    dials.push_back(
        values_of_setting("spark.memory.fraction", {"0.7", "0.8"}, "Tasks get more of the heap before they spill"));
  }
  if (!trial.prediction.adaptive) return dials;
  dials.push_back(values_of_setting("spark.sql.adaptive.autoBroadcastJoinThreshold", {"64m", "256m", "1g"},
                                    "AQE broadcasts a side once it has measured it"));
  dials.push_back(values_of_setting("spark.sql.adaptive.advisoryPartitionSizeInBytes",
                                    {"8m", "16m", "32m", "128m", "256m"},
                                    "It sets how large AQE makes merged partitions"));
  dials.push_back(values_of_setting("spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", {"64m", "256m"},
                                    "AQE drops the sorts when every partition of one side is small"));
  return dials;
}

std::vector<Moves> resize_dials(const Trial& base) {
  const Conf& conf = base.prepared.scenario.conf;
  if (conf.is_local()) return {};
  const char* count_key =
      conf.get(spark::kDynamicAllocationEnabled) ? "spark.dynamicAllocation.maxExecutors" : "spark.executor.instances";
  std::vector<Moves> dials(3);
  for (const double factor : {0.125, 0.25, 0.5, 0.75, 1.5, 2.0, 4.0}) {
    dials[0].push_back(setting_move(count_key,
                                    fmt::format("{:.0f}", std::ceil(base.prediction.peak_executors * factor)),
                                    "It trades elapsed time against idle cores"));
  }
  dials[1] = values_of_setting("spark.executor.cores", {"1", "2", "4", "8"},
                               "An executor's tasks share its memory, its link and its disk");
  for (const double factor : {2, 4})
    dials[2].push_back(setting_move("spark.executor.memory",
                                    fmt::format("{:.0f}m", conf.executor_heap() / MiB * factor), "Tasks spill less"));
  return dials;
}

std::optional<Move> limit_move(const Trial& trial) {
  const sim::Margin* tightest = nullptr;
  for (const auto& margin : trial.prediction.margins) {
    if (margin.beyond == sim::Outcome::Ok || (!trial.succeeds() && margin.beyond != trial.prediction.outcome)) continue;
    if (tightest == nullptr || margin.used / margin.limit > tightest->used / tightest->limit) tightest = &margin;
  }
  if (tightest == nullptr || tightest->safe_value.empty() || (!trial.succeeds() && tightest->used < tightest->limit))
    return std::nullopt;
  const auto show = [&](double amount) {
    return tightest->is_time ? format_duration(Seconds(amount)) : format_size(Bytes(amount));
  };
  return setting_move(tightest->setting, tightest->safe_value,
                      fmt::format("The {} reaches {}, against a limit of {}", tightest->what, show(tightest->used),
                                  show(tightest->limit)));
}

}  // namespace joinsim::advise
