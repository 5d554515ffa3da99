#include "data/table_cache.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"
#include "data/measure.h"
#include "data/open_table.h"

namespace joinsim::data {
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

void TableCache::measure(scenario::Scenario& scenario) {
  for (scenario::Table& table : scenario.tables) {
    if (!table.has_real_rows()) continue;
    const Entry entry = entry_of(table);
    const Layout& layout = entry.stored->layout();
    table.stored = entry.stored;
    table.measured = entry.measured;
    table.rows = static_cast<double>(layout.rows());
    table.size = layout.size;
    table.files = layout.files;
    table.format = layout.format;
    table.partitioned_by = layout.partitioned_by;
    table.columns = table.measured->columns;
  }
}

TableCache::Entry TableCache::entry_of(const scenario::Table& table) {
  const std::string identity = table.path ? table.path->status().identity : "";
  const std::string key = fmt::format("{}\n{}\n{}", table.path.has_value(), identity, declaration_of(table));
  const std::string version = table.path ? version_of(*table.path) : "given";
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[key];
  if (entry.version != version) {
    entry = {};  // The old rows make room for the new.
    const auto stored = open_table(table);
    entry = {version, stored, std::make_shared<const Measured>(*stored)};
  }
  entry.was_used = true;
  return entry;
}

void TableCache::forget_unused() {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.was_used; });
  for (auto& [key, entry] : entries_) entry.was_used = false;
}

}  // namespace joinsim::data
