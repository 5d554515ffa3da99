#include "advise/table_work.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "advise/moves.h"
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

}  // namespace

std::optional<Change> bucketing_for(const scenario::Document& document, const Trial& trial, const NodePtr& join,
                                    Evaluator& evaluator) {
  const Join& op = *join->as<Join>();
  const double slots = slots_of(trial);
  const Bytes input = trial.prediction.sizes.at(join->children[0].get()).bytes +
                      trial.prediction.sizes.at(join->children[1].get()).bytes;
  const double buckets = std::min(slots * std::ceil(input / (MiB * 256) / slots), 100'000.0);
  auto json = document.json();
  Change change{.kind = Change::Kind::Table, .reason = "Tables that are stored in like buckets join with no shuffle"};
  std::vector<std::string> tables, statements;
  for (const Side side : {Side::Left, Side::Right}) {
    const Scan* scan = shuffle_into(trial.prediction, join, side) != nullptr ? lone_scan(join->child(side)) : nullptr;
    const auto keys = scan != nullptr ? stored_keys(*scan, side == Side::Left ? op.left_keys : op.right_keys)
                                      : std::vector<std::string>();
    if (keys.empty() || !scan->table->in_catalog || !scan->table->partition_columns.empty() || scan->table->is_values)
      continue;
    const std::string& name = tables.emplace_back(scan->table->name);
    json["tables"][name]["buckets"] = {{"count", std::llround(buckets)}, {"by", keys}};
    json["tables"][name]["files"] = buckets;
    statements.push_back(
        fmt::format("CREATE TABLE {0} USING parquet CLUSTERED BY ({2}) INTO {3:.0f} BUCKETS AS SELECT /*+ "
                    "REPARTITION({3:.0f}, {2}) */ * FROM {1}",
                    quote_name(name + "_bucketed"), quote_name(name), joined(keys, ", ", quote_name), buckets));
  }
  const auto after =
      tables.empty() ? std::nullopt : evaluator.attempt(scenario::Document(std::move(json), document.directory()));
  if (!after || !after->succeeds() || !(after->prediction.seconds < trial.prediction.seconds * 0.9))
    return std::nullopt;
  change.title = fmt::format("Bucket {} on the keys of join {}", joined(tables, " and "), op.number);
  change.statement = joined(statements, ";\n");
  change.seconds_without = after->prediction.seconds;
  Seconds writing;
  for (const auto& statement : statements) {
    // The completed scenario keeps the columns that only the query named.
    scenario::Scenario rewriting = trial.prepared.scenario;
    rewriting.query = statement;
    writing += evaluator.simulate_complete(std::move(rewriting)).prediction.seconds;
  }
  change.runs_to_pay_off = std::ceil(writing / (trial.prediction.seconds - after->prediction.seconds));
  return change;
}

std::optional<Change> statistics_for(const scenario::Document& document, const scenario::Table& table,
                                     Evaluator& evaluator) {
  const bool is_sizeless = table.catalog && !table.partitioned_by.empty();
  if (table.stats ? table.stats->unknown : !is_sizeless) return std::nullopt;
  auto json = document.json();
  json["tables"][table.name]["stats"] = {{"size", std::round(table.size.value)}};
  const auto after = evaluator.attempt(scenario::Document(std::move(json), document.directory()));
  if (!after) return std::nullopt;
  return Change{.kind = Change::Kind::Table,
                .title = "Refresh the statistics of " + table.name,
                .reason = "Spark plans with the stored size, however stale",
                .statement = fmt::format("ANALYZE TABLE {} COMPUTE STATISTICS", quote_name(table.name)),
                .outcome_without = after->prediction.outcome,
                .seconds_without = after->prediction.seconds};
}

}  // namespace joinsim::advise
