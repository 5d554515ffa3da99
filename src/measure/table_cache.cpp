#include "measure/table_cache.h"

#include <fmt/format.h>

#include "core/text.h"
#include "measure/measure_tables.h"
#include "measure/real_table.h"
#include "measure/saved_tables.h"
#include "store/open_table.h"

namespace joinsim::measure {
namespace {

/// The listed columns, and the rows that are given.
std::string declaration_of(const scenario::Table& table) {
  if (table.measurements) return table.name + '\n' + table.zone.name();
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
  for (scenario::Table* table : scenario::reachable_tables(scenario)) {
    if (!table->is_measured()) continue;
    Entry& entry = entry_of(*table);
    table->stored = entry.stored;
    table->measured = entry.measured;
    // A part of a file is of no use to the next query, and its rows can make room as soon as this one is done.
    if (entry.is_part) entry = {};
    take_outline(*table);
  }
}

TableCache::Entry& TableCache::entry_of(const scenario::Table& table) {
  const std::optional<Location>& source = table.measurements ? table.measurements : table.path;
  Entry& entry = entries_[fmt::format("{} {}\n{}\n{}", table.path.has_value(), table.data.has_value(),
                                      source ? source->status().identity : "", declaration_of(table))];
  if (entry.was_used) return entry;
  if (const std::string version = source ? store::version_of(*source) : "given"; entry.version != version) {
    entry = {};  // The old rows make room for the new.
    const auto stored = table.measurements ? nullptr : store::open_table(table);
    entry = {version, stored, stored ? measure_rows(stored) : open_saved(*source, table.name, table.zone)};
    entry.is_part = table.path && stored->layout().format == "csv" && !table.extent.is_whole();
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
