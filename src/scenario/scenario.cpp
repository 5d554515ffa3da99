#include "scenario/scenario.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace joinsim::scenario {
namespace {

template <typename Items>
auto* item_named(Items& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const auto& item) { return same_name(item.name, name); });
  return found == items.end() ? nullptr : &*found;
}

template <typename Columns>
auto part_at_path(Columns& columns, std::string_view path) -> decltype(columns.data()) {
  if (auto* own = item_named(columns, path)) return own;
  const std::size_t dot = path.find('.');
  auto* outer = dot != std::string_view::npos ? item_named(columns, path.substr(0, dot)) : nullptr;
  return outer != nullptr ? part_at_path(outer->parts, path.substr(dot + 1)) : nullptr;
}

}  // namespace

double Column::pattern_share() const {
  constexpr double kRounding = 1e-9;
  double left = 1 - nulls;
  for (const auto& [value, share] : values) left -= share;
  return std::abs(left) < kRounding ? 0 : left;
}

const Column* Table::find(std::string_view column) const { return item_named(columns, column); }
Column* Table::find(std::string_view column) { return item_named(columns, column); }

const Column* Table::find_part(std::string_view path) const { return part_at_path(columns, path); }
Column* Table::find_part(std::string_view path) { return part_at_path(columns, path); }

const Reference* Table::reference_of(std::string_view column) const {
  for (const Reference& reference : references) {
    if (std::ranges::any_of(reference.columns, [&](const std::string& own) { return same_name(own, column); })) {
      return &reference;
    }
  }
  return nullptr;
}

bool Scenario::runs_python() const {
  return std::ranges::any_of(functions, [](const auto& function) { return function.second.python; });
}

const Table* Scenario::find(std::string_view table) const { return item_named(tables, table); }
Table* Scenario::find(std::string_view table) { return item_named(tables, table); }

Column narrowed_to(Column column, const DataType& type) {
  std::erase_if(column.parts, [&](const Column& part) { return !type.position_of(part.name); });
  for (Column& part : column.parts) part = narrowed_to(part, type.part(*type.position_of(part.name)));
  column.type = type;
  return column;
}

Table entries_of(const Table& table, const Column& column) {
  return {.name = table.name + "." + column.name,
          .rows = std::ceil(table.rows * column.length),
          .files = table.files,
          .format = table.format,
          .columns = column.parts};
}

}  // namespace joinsim::scenario
