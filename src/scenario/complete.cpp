#include "scenario/complete.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/file_size.h"
#include "scenario/guess.h"
#include "scenario/identifiers.h"
#include "scenario/keys.h"
#include "scenario/limits.h"
#include "scenario/merge_sources.h"
#include "scenario/scale.h"
#include "scenario/today.h"

namespace joinsim::scenario {
namespace {

constexpr int kUsualUnnamedColumns = 8;
constexpr int kMostAssumedColumns = 100;
constexpr double kErrorOfSizes = 0.25;

std::string key_in(const Table& table, std::string_view key) { return fmt::format("tables.{}.{}", table.name, key); }

void add_undescribed_columns(Scenario& scenario, const QueryUsage& usage) {
  for (const auto& [name, type] : usage.undescribed) {
    Table* table = scenario.find(name.table);
    if (table == nullptr || table->find(name.column) != nullptr) continue;
    if (table->is_measured()) fail_no_column(*table, name.column, "query");
    table->columns.insert(std::ranges::find_if(table->columns, &Column::unnamed), plain_column(name.column, type));
  }
}

Bytes row_bytes(const Table& table) {
  Bytes total;
  for (const Column& column : table.columns) total += bytes_on_disk(table, column);
  return total;
}

/// Every bucket of every partition has a file.
double fewest_files(const Table& table) {
  double files = table.buckets ? table.buckets->count : 1;
  for (const std::string& name : table.partitioned_by) {
    const Column& column = *table.find(name);
    const double listed = static_cast<double>(column.values.size()) + (column.nulls > 0 ? 1 : 0);
    files *= column.pattern_share() > 0 ? std::max(column.distinct, listed) : listed;
  }
  return table.partitioned_by.empty() ? files : std::clamp(table.rows, 1.0, files);
}

/// One step towards rows, size and files that agree: each depends a little on the others.
void fit_amounts(Table& table) {
  const double fewest = fewest_files(table);
  if (table.files_given || table.is_jdbc()) {
    table.files = std::max(table.files, fewest);
  } else {
    table.files = fewest * std::max(1.0, std::ceil(table.size / kUsualFileSize / fewest));
  }
  const Bytes overhead = file_overhead(table) * table.files, row = std::max(row_bytes(table), Bytes(0.01));
  if (!table.size_given) table.size = Bytes(std::round((row * table.rows + overhead).value));
  if (!table.rows_given) table.rows = std::ceil(std::max(table.size - overhead, table.size / 10) / row);
}

void assume_unnamed_columns(Scenario& scenario, Table& table, bool keeps_usual_count) {
  double count = kUsualUnnamedColumns, width = kUsualWidth;
  const bool fixed_by_size = table.rows_given && table.size_given;
  if (fixed_by_size) {
    const Column sample{.type = kString, .pattern = Pattern::RandomText, .width = kUsualWidth};
    const Bytes spare =
        (table.size - file_overhead(table) * table.files) / std::max(table.rows, 1.0) - row_bytes(table);
    // Our sizes of the described columns are not exact, so a small remainder is no sign of further ones.
    const bool is_accounted_for = spare < row_bytes(table) * kErrorOfSizes;
    const double fitting = is_accounted_for ? 0 : spare / bytes_on_disk(table, sample);
    count = std::min<double>(std::round(fitting), kMostAssumedColumns);
    width = std::min<double>(std::round(kUsualWidth * std::max(fitting / kMostAssumedColumns, 1.0)), kMaxWidth);
    if (keeps_usual_count) {
      count = kUsualUnnamedColumns;
      width = std::clamp<double>(std::round(kUsualWidth * fitting / count), 1, kMaxWidth);
    }
  }
  if (table.columns.empty()) count = std::max(count, 1.0);
  if (count == 0) return;
  add_unnamed_columns(table, static_cast<int>(count), static_cast<int>(width));
  scenario.assumptions.push_back({key_in(table, "more_columns"), guess::MoreColumns{table.name, count, width}});
}

void record_amounts(Scenario& scenario, const Table& table) {
  const auto assume = [&](std::string_view key, Guess guess) {
    scenario.assumptions.push_back({key_in(table, key), std::move(guess)});
  };
  if (!table.rows_given) assume("rows", guess::Rows{table.name, table.rows});
  if (!table.size_given) assume("size", guess::Size{table.name, table.size});
  if (!table.files_given && table.is_jdbc()) assume("files", guess::OneConnection{table.name});
  if (!table.files_given && table.files > 1) assume("files", guess::Files{table.name, table.files});
}

void forget_unread_tables(Scenario& scenario) {
  const std::vector<Table*> read = reachable_tables(scenario);
  for (const Table& table : scenario.tables) {
    if (std::ranges::count(read, &table) > 0) continue;
    const std::string prefix = key_in(table, "");
    std::erase_if(scenario.assumptions, [&](const Assumption& assumed) { return assumed.key.starts_with(prefix); });
  }
}

void check_range(const Table& table, const Column& column) {
  const DataType type = column.type;
  for (Column part : column.parts) {
    part.name = column.name;
    if (type.kind != Kind::Map) check_range(table, part);
  }
  if (column.pattern_share() == 0 || type.is_nested()) return;
  const double limit = type_limit(type);
  const bool end_excluded = column.pattern == Pattern::Continuous || type.kind == Kind::Long;
  if (column.min >= -limit && (end_excluded ? column.max <= limit : column.max < limit)) return;
  throw InputError(
      key_of(table, column),
      fmt::format("its values run from {:.15g} to {:.15g}, beyond type {}", column.min, column.max, to_string(type)),
      "Use a wider type, or fewer values");
}

void check_table(const Table& table) {
  if (!(table.rows <= kMaxRows && table.size <= kMaxTableSize && table.files <= kMaxFiles)) {
    throw InputError("tables." + table.name, fmt::format("a table may have at most {:g} rows, {} and {:g} files",
                                                         kMaxRows, format_size(kMaxTableSize), kMaxFiles));
  }
  if (table.partitioned_by.size() >= table.columns.size() && !table.partitioned_by.empty()) {
    throw InputError(key_in(table, "partitioned_by"), "Spark cannot partition by every column", "Add another column");
  }
  for (const Column& column : table.columns) {
    if (column.null_rows > 0 || !column.value_rows.empty()) check_shares(column, key_of(table, column));
    check_range(table, column);
  }
}

}  // namespace

std::vector<Table*> reachable_tables(Scenario& scenario) {
  const std::string query = lower(scenario.query);
  std::vector<Table*> reached;
  const auto reach = [&](Table* table) {
    if (std::ranges::count(reached, table) == 0) reached.push_back(table);
  };
  for (Table& table : scenario.tables) {
    if (mentions(query, table.name.substr(table.name.rfind('.') + 1))) reach(&table);
  }
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Reference& reference : reached[i]->references) reach(scenario.find(reference.table));
  }
  return reached;
}

void complete(Scenario& scenario, const QueryUsage& usage) {
  // What is assumed about the data matters more than the hardware, so it is listed first.
  const std::vector<Assumption> earlier = std::exchange(scenario.assumptions, {});
  std::vector<Table*> described;
  for (Table& table : scenario.tables) {
    if (!table.is_measured()) described.push_back(&table);
  }
  const auto fit = [&](const std::vector<KeyPair>& followers) {
    for (Table* table : described) fit_amounts(*table);
    fit_ranges(scenario, followers);
  };

  add_undescribed_columns(scenario, usage);
  MergeSources sources(scenario, usage);
  resolve_references(scenario, usage);
  scale_key_ranges(scenario, usage);
  fit_ranges(scenario, {});
  for (Table* table : described) {
    if (sources.copies_columns(*table)) continue;
    if (!table->more_columns_given && (table->columns.empty() || !usage.fully_named.contains(table->name)))
      assume_unnamed_columns(scenario, *table, usage.matched_whole.contains(table->name));
  }
  sources.copy_unnamed_columns();
  std::vector<double> files_given;
  files_given.reserve(described.size());
  for (const Table* table : described) files_given.push_back(table->files);
  fit({});
  const std::vector<KeyPair> followers = assume_join_keys(scenario, usage);
  guess_identifiers(scenario, usage);
  for (Table* table : described) guess_open_columns(scenario, *table, usage);
  for (int pass = 0; pass < 3; ++pass) {
    for (std::size_t i = 0; i < described.size(); ++i) described[i]->files = files_given[i];
    sources.follow_targets();
    fit(followers);
  }
  for (Table* table : described) {
    for (Column& column : table->columns) resolve_row_shares(*table, column);
    check_table(*table);
    record_amounts(scenario, *table);
  }
  forget_unread_tables(scenario);
  if (usage.reads_clock && !scenario.today) assume_today(scenario, usage);
  scenario.assumptions.insert(scenario.assumptions.end(), earlier.begin(), earlier.end());
}

}  // namespace joinsim::scenario
