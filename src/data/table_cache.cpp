#include "data/table_cache.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"
#include "data/measure.h"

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
    table.measured = measured(table);
    table.rows = static_cast<double>(table.measured->rows.rows);
    table.size = table.measured->size;
    table.files = 1;
    table.columns = table.measured->columns;
    if (table.path) table.format = "csv";
  }
}

std::shared_ptr<const Measured> TableCache::measured(const scenario::Table& table) {
  const FileStatus file = table.path ? table.path->status() : FileStatus();
  const std::string key = fmt::format("{}\n{}\n{}", table.path.has_value(), file.identity, declaration_of(table));
  const std::string version = fmt::format("{} {}", file.size, file.version);
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[key];
  if (entry.version != version) {
    entry = {};  // The old rows make room for the new.
    entry = {version, std::make_shared<const Measured>(table)};
  }
  entry.was_used = true;
  return entry.table;
}

void TableCache::forget_unused() {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.was_used; });
  for (auto& [key, entry] : entries_) entry.was_used = false;
}

}  // namespace joinsim::data
