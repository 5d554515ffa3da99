#include "advise/table_work.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "advise/candidates.h"
#include "advise/plan_facts.h"
#include "core/text.h"

namespace joinsim::advise {
namespace {

/// The names of the table's columns that the keys are, or none if some key is computed.
std::vector<std::string> stored_keys(const Scan& scan, const Exprs& keys) {
  std::vector<std::string> names;
  for (const auto& key : keys) {
    const Attribute* column = as_column(key);
    if (column == nullptr) return {};
    const auto stored = std::ranges::find(scan.all_columns, *column);
    if (stored == scan.all_columns.end()) return {};
    names.push_back(stored->name);
  }
  return names;
}

/// A copy of the table in files of about the size that one task reads.
std::string compacting_copy(const scenario::Table& table, const Conf& conf) {
  const std::string columns = joined(table.partitioned_by, ", ", quote_name);
  const std::string hint =
      columns.empty() ? fmt::format("REPARTITION({:.0f})", std::ceil(table.size / conf.get(spark::kMaxPartitionBytes)))
                      : fmt::format("REBALANCE({})", columns);
  return fmt::format("CREATE TABLE {} USING {}{} AS SELECT /*+ {} */ * FROM {}", quote_name(table.name + "_compact"),
                     table.file_format(), columns.empty() ? "" : " PARTITIONED BY (" + columns + ")", hint,
                     quote_name(table.name));
}

}  // namespace

std::optional<Fix> bucketing_for(const scenario::Document& document, const Trial& trial, const NodePtr& join,
                                 Evaluator& evaluator) {
  // The write that makes the buckets needs every column, and a plan shows only those that it reads.
  if (trial.prepared.scenario.is_plan) return std::nullopt;
  const Join& op = *join->as<Join>();
  const double slots = slots_of(trial);
  const Bytes input = trial.prediction.sizes.at(join->children[0].get()).bytes +
                      trial.prediction.sizes.at(join->children[1].get()).bytes;
  const double buckets = std::min(slots * std::ceil(input / (MiB * 256) / slots), 100'000.0);
  auto json = document.json();
  moves::Bucket move{op.number, {}, buckets};
  for (const Side side : {Side::Left, Side::Right}) {
    const Scan* scan = shuffle_into(trial.prediction, join, side) != nullptr ? lone_scan(join->child(side)) : nullptr;
    const auto keys = scan != nullptr ? stored_keys(*scan, side == Side::Left ? op.left_keys : op.right_keys)
                                      : std::vector<std::string>();
    // Only a plain table of files that the scenario describes can be stored in buckets.
    const scenario::Table* table = keys.empty() ? nullptr : trial.prepared.scenario.find(scan->table->name);
    if (table == nullptr || table->is_made || table->is_lake() || table->is_jdbc()) continue;
    if (!scan->table->in_catalog || !scan->table->partition_columns.empty() || scan->table->is_values) continue;
    const std::string& name = scan->table->name;
    json["tables"][name]["buckets"] = {{"count", std::llround(buckets)}, {"by", keys}};
    json["tables"][name]["files"] = buckets;
    move.tables.push_back({name, keys});
  }
  const auto after =
      move.tables.empty() ? std::nullopt : evaluator.attempt(scenario::Document(std::move(json), document.directory()));
  if (!after || !after->succeeds() || !(after->prediction.seconds < trial.prediction.seconds * 0.9))
    return std::nullopt;
  Seconds writing;
  for (const auto& statement : effect_of(move).statements) {
    // The completed scenario keeps the columns that only the query named.
    scenario::Scenario rewriting = trial.prepared.scenario;
    rewriting.query = statement;
    writing += evaluator.simulate_complete(std::move(rewriting)).prediction.seconds;
  }
  const Seconds time = after->prediction.seconds;
  return Fix{{std::move(move)}, time, std::ceil(writing / (trial.prediction.seconds - time))};
}

bool has_small_files(const scenario::Table& table) {
  constexpr double kManyFiles = 200;
  return table.files >= kManyFiles && table.size / table.files < MiB * 8;
}

std::optional<Fix> compaction_for(const scenario::Document& document, const Trial& trial, const scenario::Table& table,
                                  Evaluator& evaluator) {
  if (trial.prepared.scenario.is_plan || !has_small_files(table) || table.buckets) return std::nullopt;
  scenario::Scenario copying = trial.prepared.scenario;
  const std::string copy = copying.query = compacting_copy(table, copying.conf);
  copying.rewrites.clear();
  copying.strategy.clear();
  const auto write = evaluator.attempt(std::move(copying), sim::Batching::LongStages);
  if (!write || !write->succeeds() || write->prediction.written_files > table.files / 2) return std::nullopt;
  const double files = std::max(1.0, std::round(write->prediction.written_files));
  auto json = document.json();
  json["tables"][table.name]["files"] = files;
  const auto after = evaluator.attempt(scenario::Document(std::move(json), document.directory()));
  if (!after || !after->succeeds() || !(after->prediction.seconds < trial.prediction.seconds * 0.9))
    return std::nullopt;
  // These two formats compact a table in place, which is the same work.
  const std::string statement = table.format == "delta" ? "OPTIMIZE " + quote_name(table.name)
                                : table.format == "iceberg"
                                    ? fmt::format("CALL system.rewrite_data_files({})", quote_string(table.name))
                                    : copy;
  const Seconds time = after->prediction.seconds;
  return Fix{{moves::CompactFiles{table.name, files, statement}},
             time,
             std::ceil(write->prediction.seconds / (trial.prediction.seconds - time))};
}

std::optional<Fix> statistics_for(const scenario::Document& document, const scenario::Table& table,
                                  Evaluator& evaluator) {
  const bool is_sizeless = table.catalog && !table.partitioned_by.empty();
  if (document.json().contains("observed") || (table.stats ? table.stats->unknown : !is_sizeless)) return std::nullopt;
  auto json = document.json();
  json["tables"][table.name]["stats"] = {{"size", std::round(table.size.value)}};
  const auto after = evaluator.attempt(scenario::Document(std::move(json), document.directory()));
  if (!after || !after->succeeds()) return std::nullopt;
  return Fix{{moves::RefreshStatistics{table.name}}, after->prediction.seconds};
}

}  // namespace joinsim::advise
