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

}  // namespace

double Column::pattern_share() const {
  constexpr double kRounding = 1e-9;
  double left = 1 - nulls;
  for (const auto& [value, share] : values) left -= share;
  return std::abs(left) < kRounding ? 0 : left;
}

const Column* Table::find(std::string_view column) const { return item_named(columns, column); }
Column* Table::find(std::string_view column) { return item_named(columns, column); }

const Reference* Table::reference_of(std::string_view column) const {
  for (const Reference& reference : references) {
    if (std::ranges::any_of(reference.columns, [&](const std::string& own) { return same_name(own, column); })) {
      return &reference;
    }
  }
  return nullptr;
}

const Table* Scenario::find(std::string_view table) const { return item_named(tables, table); }
Table* Scenario::find(std::string_view table) { return item_named(tables, table); }

Table entries_of(const Table& table, const Column& column) {
  return {.name = table.name + "." + column.name,
          .rows = std::ceil(table.rows * column.length),
          .files = table.files,
          .format = table.format,
          .columns = column.parts};
}

}  // namespace joinsim::scenario
