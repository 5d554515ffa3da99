#include "measure/measure_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "data/stored_table.h"
#include "measure/measured_table.h"
#include "measure/relate.h"
#include "measure/resize.h"
#include "scenario/columns.h"
#include "scenario/identifiers.h"

namespace joinsim::measure {
namespace {

/// The columns that the query reads, and those that tie its tables to others or lay out their files.
std::vector<std::size_t> places_to_measure(const scenario::Scenario& scenario, const scenario::Table& table,
                                           const scenario::QueryUsage& usage) {
  std::set<std::string> wanted(table.partitioned_by.begin(), table.partitioned_by.end());
  if (table.buckets) wanted.insert(table.buckets->by.begin(), table.buckets->by.end());
  for (const scenario::ColumnName& name : usage.read) {
    if (name.table == table.name) wanted.insert(name.column);
  }
  bool wants_all = usage.reads_all;
  for (const scenario::Table& child : scenario.tables) {
    for (const scenario::Reference& reference : child.references) {
      if (reference.table != table.name || (child.is_measured() && !child.measured)) continue;
      wanted.insert(reference.table_columns.begin(), reference.table_columns.end());
      wants_all |= !child.is_measured();  // Its key here may not be named yet.
    }
  }
  const bool wants_ids = table.growth != 1 && std::ranges::any_of(wanted, sounds_like_name);
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < table.measured->outline().columns.size(); ++place) {
    const auto is_this = [&](const std::string& name) { return same_name(name, table.columns[place].name); };
    if (wants_all || (wants_ids && scenario::sounds_like_id(table.columns[place].name)) ||
        std::ranges::any_of(wanted, is_this))
      places.push_back(place);
  }
  return places;
}

/// `nulls` and `values` in the scenario replace the measured shares, and the other rows share what is left.
scenario::Column overlaid(scenario::Column measured, const scenario::Column& given, const scenario::Table& table) {
  measured.grows = given.grows;
  measured.type = given.type;
  if (given.length_given) measured.length = given.length;
  if (given.width > 0 && given.described) measured.width = given.width;
  if (!given.nulls_given && given.values.empty()) return measured;
  scenario::Column own = given;
  resolve_row_shares(table, own);
  if (!given.nulls_given) own.nulls = std::min(measured.nulls, std::max(0.0, own.pattern_share()));
  check_shares(own, key_of(table, given));
  double others = measured.pattern_share();
  std::erase_if(measured.values, [&](const auto& listed) {
    return std::ranges::any_of(own.values, [&](const auto& stated) { return same_value(stated.first, listed.first); });
  });
  for (const auto& listed : measured.values) others += listed.second;
  for (auto& listed : measured.values) listed.second *= others > 0 ? own.pattern_share() / others : 0;
  measured.values.insert(measured.values.begin(), own.values.begin(), own.values.end());
  measured.nulls = own.nulls;
  return measured;
}

/// Whether the scenario says where all of its rows lie, so that nothing measured is left to use.
bool is_restated(const scenario::Table& table, const scenario::Column& column) {
  const bool has_own_pattern = column.pattern_given && column.pattern != scenario::Pattern::RandomText;
  return !table.data && column.described && has_own_pattern && !column.type.is_nested();
}

void measure_columns(const scenario::Scenario& scenario, scenario::Table& table, const scenario::QueryUsage& usage) {
  const std::vector<std::size_t> places = places_to_measure(scenario, table, usage);
  for (const scenario::ColumnName& name : usage.read) {
    const auto place =
        table.stored && name.table == table.name ? table.stored->layout().find(name.column) : std::nullopt;
    if (place && !table.stored->layout().columns[*place].refusal.empty())
      throw InputError("tables." + table.name, table.stored->layout().columns[*place].refusal);
  }
  std::vector<scenario::Column> measured = table.measured->columns(places);
  for (std::size_t i = 0; i < places.size(); ++i) {
    scenario::Column& column = table.columns[places[i]];
    if (table.data) {
      column = std::move(measured[i]);
    } else if (!is_restated(table, column)) {
      column = overlaid(std::move(measured[i]), column, table);
    }
  }
  for (scenario::Column& column : table.columns) {
    if (column.measurement || column.type.is_nested()) continue;
    resolve_row_shares(table, column);
    measure_range(column, table.rows);
  }
}

scenario::Column with_given(const scenario::Table& table, const scenario::Column& found) {
  const scenario::Column* given = table.find(found.name);
  if (given == nullptr || !given->is_listed) return found;
  scenario::Column column = *given;
  column.name = found.name;
  column.stored_bytes = found.stored_bytes;
  if (is_restated(table, column) || column.type == found.type) return column;
  const bool widens = column.type.is_integer() && found.type.is_integer();
  if ((column.type_given && !widens) || (!column.values.empty() && !widens)) {
    throw InputError(key_of(table, column), "it was measured as " + to_string(found.type),
                     fmt::format(R"(Write "type": "{}", or describe all of its values)", to_string(found.type)));
  }
  if (!column.type_given) column.type = found.type;
  return column;
}

}  // namespace

void take_outline(scenario::Table& table) {
  const scenario::Table& outline = table.measured->outline();
  fit_amounts(table);
  if (table.path) table.format = outline.format;
  if (table.path && table.partitioned_by.empty()) table.partitioned_by = outline.partitioned_by;
  std::vector<scenario::Column> columns;
  columns.reserve(outline.columns.size());
  for (const scenario::Column& found : outline.columns) columns.push_back(with_given(table, found));
  for (const scenario::Column& column : table.columns) {
    if (table.measurements && outline.find(column.name) == nullptr) columns.push_back(column);
  }
  table.columns = std::move(columns);
  for (std::string& name : table.partitioned_by) {
    if (table.find(name) == nullptr) fail_no_column(table, name, fmt::format("tables.{}.partitioned_by", table.name));
    name = table.find(name)->name;
  }
}

void measure_tables(scenario::Scenario& scenario, const scenario::QueryUsage& usage) {
  for (scenario::Table& table : scenario.tables) {
    if (table.measured) measure_columns(scenario, table, usage);
  }
  measure_joins(scenario, usage);
  resize_tables(scenario);
}

}  // namespace joinsim::measure
