#include "measure/table_cache.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"
#include "measure/measure.h"
#include "scenario/columns.h"
#include "scenario/complete.h"
#include "store/open_table.h"

namespace joinsim::measure {
namespace {

/// The listed columns, and the rows that are given.
std::string declaration_of(const scenario::Table& table) {
  std::string text = joined(table.columns, ",", [](const scenario::Column& column) {
    return fmt::format("{} {} {}", quote_name(column.name), to_string(column.type), column.type_given);
  });
  text += table.zone.name();
  if (!table.data) return text;
  for (const auto& row : *table.data) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += is_null(row[i]) ? ",NULL" : ',' + quote_string(format_value(row[i], table.columns[i].type));
  }
  return text;
}

}  // namespace

void TableCache::open(scenario::Scenario& scenario) {
  const std::lock_guard lock(mutex_);
  for (scenario::Table* reached : scenario::reachable_tables(scenario)) {
    scenario::Table& table = *reached;
    if (!table.has_real_rows()) continue;
    Entry& entry = entry_of(table);
    table.stored = entry.stored;
    // A part of a file is of no use to the next query, and its rows can make room as soon as this one is done with
    // them.
    if (entry.is_part) entry = {};
    const Layout& layout = table.stored->layout();
    table.rows = static_cast<double>(layout.rows());
    table.size = layout.size;
    table.files = layout.files;
    table.format = layout.format;
    table.partitioned_by = layout.partitioned_by;
    table.columns.clear();
    for (const StoredColumn& column : layout.columns)
      table.columns.push_back(scenario::plain_column(column.name, column.type));
  }
}

void TableCache::measure(scenario::Scenario& scenario) {
  const std::lock_guard lock(mutex_);
  for (auto& [key, entry] : entries_) {
    for (scenario::Table& table : scenario.tables) {
      if (!table.stored || table.stored != entry.stored) continue;
      if (!entry.measured) entry.measured = std::make_shared<const Measured>(*table.stored);
      table.measured = entry.measured;
      table.columns = table.measured->columns;
    }
  }
}

TableCache::Entry& TableCache::entry_of(const scenario::Table& table) {
  const std::string identity = table.path ? table.path->status().identity : "";
  const std::string key = fmt::format("{}\n{}\n{}", table.path.has_value(), identity, declaration_of(table));
  const std::string version = table.path ? store::version_of(*table.path) : "given";
  Entry& entry = entries_[key];
  if (entry.version != version) {
    entry = {};  // The old rows make room for the new.
    entry = {version, store::open_table(table)};
    entry.is_part = table.path && entry.stored->layout().format == "csv" && !table.extent.is_whole();
  }
  entry.was_used = true;
  return entry;
}

void TableCache::forget_unused() {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.was_used; });
  for (auto& [key, entry] : entries_) entry.was_used = false;
}

}  // namespace joinsim::measure
