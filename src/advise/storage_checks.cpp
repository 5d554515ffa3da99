#include "advise/storage_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "advise/candidates.h"
#include "advise/gain.h"
#include "advise/plan_facts.h"
#include "core/text.h"
#include "profile/file_layout.h"
#include "rephrase/merge_bounds.h"
#include "rephrase/syntax.h"
#include "sim/row_changes.h"

namespace joinsim::advise {
namespace {

using scenario::Scenario;
using scenario::Table;

Scenario as_written(const Trial& trial) {
  Scenario scenario = trial.prepared.scenario;
  scenario.query = trial.prepared.written_query;
  return scenario;
}

/// Those of every statement, also where the job fails before it.
std::vector<sim::ChangeResult> changes_of(const Trial& trial) {
  if (trial.succeeds()) return trial.prediction.changes;
  profile::Profiler profiler(trial.prepared.scenario, trial.profiles);
  std::vector<sim::ChangeResult> changes;
  for (const prepare::ScriptStep& step : trial.prepared.steps) {
    const auto* write = step.optimized->as<Write>();
    if (write != nullptr && write->change && (changes.empty() || changes.back().change != write->change))
      changes.push_back(sim::reach_of(write->change, profiler));
  }
  return changes;
}

/// Nothing unless it succeeds, and is faster by more than the model may err.
std::optional<Trial> if_faster(Scenario changed, const Trial& before, Evaluator& evaluator) {
  auto after = evaluator.attempt(std::move(changed), sim::Batching::LongStages);
  if (!after || !after->succeeds()) return std::nullopt;
  const Seconds doubted = doubted_time(before.prediction, after->prediction, evaluator.context().model);
  if (before.succeeds() && !(doubted < before.prediction.seconds * 0.9)) return std::nullopt;
  return after;
}

std::optional<Fix> merging_on_read(const Trial& trial, const Table& table, Evaluator& evaluator) {
  Scenario changed = as_written(trial);
  changed.find(table.name)->merges_on_read = true;
  const auto after = if_faster(std::move(changed), trial, evaluator);
  if (!after) return std::nullopt;
  return Fix{{moves::MergeOnRead{table.name, table.format}}, after->prediction.seconds};
}

/// Those that a change's ON or WHERE names, and by which the files are not yet told apart.
std::set<std::string> columns_to_cluster(const Trial& trial, const Table& table) {
  std::set<std::string> names;
  for (const sql::ChangeSite& site : trial.prepared.analysis.changes) {
    if (site.table != table.name || !site.syntax->condition) continue;
    rephrase::for_each_written(*site.syntax->condition, [&](const sql::ast::Expression& part) {
      const auto* column = part.form == sql::ast::Expression::Form::Name ? table.find(part.path.back()) : nullptr;
      if (column != nullptr && !column->type.is_nested() && !profile::is_in_file_order(table, *column) &&
          std::ranges::count(table.partitioned_by, column->name) == 0)
        names.insert(column->name);
    });
  }
  return names;
}

/// The time of a sorted copy of the table, which is the work that either format does to cluster it.
std::optional<Seconds> time_to_cluster(const Trial& trial, const Table& table, const std::string& column,
                                       Evaluator& evaluator) {
  Scenario copying = trial.prepared.scenario;
  copying.rewrites.clear();
  copying.strategy.clear();
  std::vector<std::string> order = table.partitioned_by;
  order.push_back(column);
  copying.query =
      fmt::format("CREATE TABLE {} USING parquet AS SELECT * FROM {} ORDER BY {}", quote_name(table.name + "_sorted"),
                  quote_name(table.name), joined(order, ", ", quote_name));
  const auto copy = evaluator.attempt(std::move(copying), sim::Batching::LongStages);
  return copy && copy->succeeds() ? std::optional(copy->prediction.seconds) : std::nullopt;
}

std::optional<Fix> clustering(const Trial& trial, const Table& table, Evaluator& evaluator) {
  std::optional<Fix> best;
  for (const std::string& column : columns_to_cluster(trial, table)) {
    Scenario changed = as_written(trial);
    changed.find(table.name)->clustered_by = {column};
    const auto after = if_faster(std::move(changed), trial, evaluator);
    if (!after || (best && *best->seconds_after <= after->prediction.seconds)) continue;
    const Seconds time = after->prediction.seconds;
    best = Fix{{moves::ClusterTable{table.name, table.format, column}}, time};
    if (const auto sorting = trial.succeeds() ? time_to_cluster(trial, table, column, evaluator) : std::nullopt)
      best->runs_to_pay_off = std::ceil(*sorting / (trial.prediction.seconds - time));
  }
  return best;
}

/// A condition that loses matches would be fast too.
bool changes_as_many_rows(const Trial& before, const Trial& after) {
  return std::ranges::equal(changes_of(before), changes_of(after),
                            [](const sim::ChangeResult& a, const sim::ChangeResult& b) {
                              return std::abs(a.changed_rows - b.changed_rows) <= 0.01 * a.changed_rows;
                            });
}

std::optional<Fix> bounding(const Trial& trial, const rephrase::OpenMerge& merge, Evaluator& evaluator) {
  std::optional<Fix> best;
  for (const rephrase::MergeBound& bound : merge.bounds) {
    Scenario changed = as_written(trial);
    changed.query = bound.query;
    const auto after = if_faster(std::move(changed), trial, evaluator);
    if (!after || (!bound.is_implied && !changes_as_many_rows(trial, *after)) ||
        (best && *best->seconds_after <= after->prediction.seconds))
      continue;
    best = Fix{.moves = {moves::BoundMerge{merge.table, bound.column, bound.is_implied}},
               .seconds_after = after->prediction.seconds,
               .query = bound.query};
  }
  return best;
}

/// A unique number deals the rows out evenly.
std::optional<Fix> dividing(const Trial& trial, const Table& table, Evaluator& evaluator) {
  // A guess at what a database serves side by side without slowing each.
  constexpr double kMostConnections = 8;
  const auto key = std::ranges::find_if(table.columns, [](const scenario::Column& column) {
    return column.pattern == scenario::Pattern::Sequence && !column.type.is_bytes() && !column.unnamed;
  });
  const double connections = std::min(slots_of(trial), kMostConnections);
  if ((table.clustered_by.empty() && key == table.columns.end()) || connections <= table.files) return std::nullopt;
  const std::string column = table.clustered_by.empty() ? key->name : table.clustered_by[0];
  Scenario changed = as_written(trial);
  changed.find(table.name)->clustered_by = {column};
  changed.find(table.name)->files = connections;
  const auto after = if_faster(std::move(changed), trial, evaluator);
  if (!after) return std::nullopt;
  return Fix{{moves::DivideSource{table.name, column, static_cast<int>(connections)}}, after->prediction.seconds};
}

void check_changes(const Trial& trial, std::vector<Suspicion>& found) {
  constexpr double kFarMore = 10;
  constexpr Bytes kNotable = GiB;
  if (trial.prepared.analysis.changes.empty()) return;
  const std::vector<sim::ChangeResult> changes = changes_of(trial);
  std::set<std::string> seen;
  for (const sql::ChangeSite& site : trial.prepared.analysis.changes) {
    if (!seen.insert(site.table).second) continue;
    const Table& table = *trial.prepared.scenario.find(site.table);
    for (const sim::ChangeResult& change : changes) {
      const double touched_rows = table.rows * change.touched_files / std::max(change.table_files, 1.0);
      if (change.change->table != table.name || touched_rows <= kFarMore * change.changed_rows) continue;
      found.push_back({.finding = {symptom::ScatteredRows{table.name, change.changed_rows, change.touched_files,
                                                          change.table_files}},
                       .table_fix = [&](Evaluator& evaluator) { return clustering(trial, table, evaluator); }});
      if (change.change->method != RowChange::Method::RewriteFiles) break;
      found.push_back({.finding = {symptom::RewritesFiles{table.name, change.changed_rows, change.touched_files,
                                                          change.touched_bytes}},
                       .stands_alone = change.touched_bytes > kNotable,
                       .table_fix = [&](Evaluator& evaluator) { return merging_on_read(trial, table, evaluator); }});
      break;
    }
  }
  for (const rephrase::OpenMerge& merge :
       rephrase::open_merges(trial.prepared.written_query, trial.prepared.scenario)) {
    const Table& table = *trial.prepared.scenario.find(merge.table);
    found.push_back({.finding = {symptom::SearchesWholeTable{table.name, merge.column}},
                     .stands_alone = !table.partitioned_by.empty() && table.size > kNotable,
                     .table_fix = [&trial, merge](Evaluator& evaluator) { return bounding(trial, merge, evaluator); }});
  }
}

bool has_few_connections(const Trial& trial, const Table& table) {
  return table.is_jdbc() && table.files < slots_of(trial);
}

void check_connections(const Trial& trial, std::vector<Suspicion>& found) {
  for (const Table& table : trial.prepared.scenario.tables) {
    if (!has_few_connections(trial, table)) continue;
    const auto is_long_wait = [&](const sim::StageResult& stage) {
      return std::ranges::count(stage.tables, table.name) > 0 && waits_for_connections(trial, stage) &&
             stage.end - stage.start > std::max(Seconds(1), trial.prediction.seconds / 4);
    };
    found.push_back({.finding = {symptom::FewConnections{table.name, table.files, slots_of(trial)}},
                     .stands_alone = std::ranges::any_of(trial.prediction.stages, is_long_wait),
                     .table_fix = [&](Evaluator& evaluator) { return dividing(trial, table, evaluator); }});
  }
}

std::optional<int> join_of_partitioned_tables(const Trial& trial) {
  for (const auto& entry : joins_of(trial.prediction.final_plan)) {
    const auto shuffles_partitions = [&](Side side) {
      const Scan* scan = lone_scan(entry.second->child(side));
      return scan != nullptr && scan->table->format == "iceberg" &&
             (!scan->table->partition_columns.empty() || scan->table->buckets > 0) &&
             shuffle_into(trial.prediction, entry.second, side) != nullptr;
    };
    if (shuffles_partitions(Side::Left) && shuffles_partitions(Side::Right)) return entry.first;
  }
  return std::nullopt;
}

}  // namespace

bool waits_for_connections(const Trial& trial, const sim::StageResult& stage) {
  return stage.shuffle_read.value == 0 && stage.tasks < slots_of(trial) &&
         std::ranges::any_of(stage.tables, [&](const std::string& name) {
           const Table* table = trial.prepared.scenario.find(name);
           return table != nullptr && has_few_connections(trial, *table);
         });
}

Moves partition_join_moves(const Trial& trial) {
  if (!join_of_partitioned_tables(trial)) return {};
  const Conf& conf = trial.prepared.scenario.conf;
  moves::JoinPartitions move;
  for (const Key<bool>* key : {&spark::kV2BucketingEnabled, &spark::kV2PushPartValues, &spark::kPreserveDataGrouping}) {
    if (!conf.get(*key)) move.settings.emplace_back(key->name(), "true");
  }
  Moves dial;
  if (!move.settings.empty()) dial.emplace_back(move);
  if (conf.get(spark::kRequireAllClusterKeysForCoPartition)) {
    move.settings.emplace_back(spark::kRequireAllClusterKeysForCoPartition.name(), "false");
    dial.emplace_back(move);
  }
  return dial;
}

std::vector<Suspicion> storage_suspicions(const Trial& trial) {
  std::vector<Suspicion> found;
  if (trial.prepared.scenario.is_plan || trial.is_application()) return found;
  check_changes(trial, found);
  check_connections(trial, found);
  if (const auto join = join_of_partitioned_tables(trial))
    found.push_back({{symptom::ShufflesPartitions{*join}}, partition_join_moves(trial)});
  return found;
}

}  // namespace joinsim::advise
