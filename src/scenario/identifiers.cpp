#include "scenario/identifiers.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/guess.h"
#include "scenario/limits.h"

namespace joinsim::scenario {
namespace {

/// With this many values for each row, about one row in twenty repeats an earlier one.
constexpr double kValuesPerRow = 10;

/// What a name calls an identifier of: "order" for order_id or o_orderkey, and "" for id. Nothing for other names.
std::optional<std::string> identified_thing(const std::string& column) {
  std::string name = lower(column);
  for (const std::string_view suffix : {"uuid", "id", "key", "_sk", "pk"}) {
    if (!name.ends_with(suffix)) continue;
    name.resize(name.size() - suffix.size());
    std::erase(name, '_');
    return name;
  }
  return std::nullopt;
}

bool is_own_id(const Table& table, const Column& column) {
  constexpr std::size_t kLongestPrefix = 2;  // as in o_orderkey
  const auto thing = identified_thing(column.name);
  if (!thing || thing->empty()) return thing.has_value();
  const std::string name = lower(table.name.substr(table.name.rfind('.') + 1));
  const std::size_t prefix = column.name.find('_') <= kLongestPrefix ? column.name.find('_') : 0;
  // The table's name may have words before its own, as dim_customer has.
  for (std::size_t start = 0; start < name.size(); start = std::min(name.find('_', start), name.size()) + 1) {
    std::string own = name.substr(start);
    std::erase(own, '_');
    for (const std::string& one : {*thing, thing->substr(std::min(prefix, thing->size() - 1))}) {
      if (own == one || own == one + "s" || own == one + "es" || own == one.substr(0, one.size() - 1) + "ies")
        return true;
    }
  }
  return false;
}

bool could_identify(const Table& table, const Column& column) {
  const bool is_partition = std::ranges::find(table.partitioned_by, column.name) != table.partitioned_by.end();
  return !table.is_measured() && !column.pattern_given && column.values.empty() && column.zipf == 0 && !is_partition &&
         (column.type.is_string() || (column.type.is_numeric() && is_discrete(column.type)));
}

bool tells_rows_apart(const Column& column) {
  return column.pattern == Pattern::RandomText || (column.pattern == Pattern::Sequence && column.repeat == 1);
}

void assume_identifier(Scenario& scenario, const Table& table, Column& column, bool has_repeats) {
  const double room = std::floor((type_limit(column.type) - column.min) / column.step);
  set_pattern(column, has_repeats || table.rows > room ? Pattern::Drawn : Pattern::Sequence);
  column.distinct = std::clamp(table.rows * kValuesPerRow, 1.0, std::min(room, kMaxRows));
  column.pattern_given = true;
  if (column.type.is_string() && column.width == 0) column.width = kUsualWidth;
  scenario.assumptions.push_back({key_of(table, column), guess::Identifier{{table.name, column.name}, has_repeats}});
}

/// Of several keys one is enough, and it is the one that sounds most like an id.
void assume_deduplicated(Scenario& scenario, const std::vector<ColumnName>& keys, const QueryUsage& usage) {
  std::vector<std::pair<Table*, Column*>> candidates;
  for (const ColumnName& name : keys) {
    Table* table = scenario.find(name.table);
    Column* column = table != nullptr ? table->find(name.column) : nullptr;
    if (column == nullptr) continue;
    if (tells_rows_apart(*column)) return;
    const bool is_tested =
        std::ranges::count(usage.compared_with, name, [](const auto& entry) { return entry.first; }) > 0;
    if (could_identify(*table, *column) && !is_tested) candidates.emplace_back(table, column);
  }
  const auto best = std::ranges::max_element(candidates, {}, [](const auto& key) {
    return std::pair(is_own_id(*key.first, *key.second), identified_thing(key.second->name).has_value());
  });
  if (best != candidates.end()) assume_identifier(scenario, *best->first, *best->second, true);
}

/// The ids that the query asks for lie among the table's.
void cover_tested_ids(const Table& table, Column& column, const QueryUsage& usage) {
  for (const auto& [name, value] : usage.compared_with) {
    if (name != ColumnName{table.name, column.name} || column.min_given || !column.type.is_numeric()) continue;
    const double id = to_number(value, column.type);
    if (id >= column.min + table.rows * column.step) column.min = std::floor(id - table.rows / 2);
  }
}

}  // namespace

bool sounds_like_id(const std::string& column) {
  const std::string name = lower(column);
  return identified_thing(name) || name.ends_with("number") || name.ends_with("_no");
}

void guess_identifiers(Scenario& scenario, const QueryUsage& usage) {
  for (const auto& keys : usage.deduplicated_by) assume_deduplicated(scenario, keys, usage);
  const std::string query = lower(scenario.query);
  for (Table& table : scenario.tables) {
    for (Column& column : table.columns) {
      if (!could_identify(table, column) || !is_own_id(table, column) || !mentions(query, column.name)) continue;
      assume_identifier(scenario, table, column, false);
      cover_tested_ids(table, column, usage);
    }
  }
}

}  // namespace joinsim::scenario
