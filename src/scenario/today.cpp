#include "scenario/today.h"

#include <algorithm>

#include "core/text.h"
#include "scenario/columns.h"
#include "scenario/guess.h"

namespace joinsim::scenario {
namespace {

/// Nothing for a column that holds neither dates, timestamps, nor text that spells them.
std::optional<std::int64_t> last_day_of(const Column& column) {
  std::optional<std::int64_t> last;
  const auto note = [&](const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr) {
      last = std::max(last, text->size() >= std::string_view("2024-01-31").size() ? parse_date(*text) : std::nullopt);
    } else if (column.type.is_temporal() && !is_null(value)) {
      const auto time = std::get<std::int64_t>(value);
      last = std::max<std::optional<std::int64_t>>(
          last, column.type == kDate ? time : day_of(column.type.zone().to_local(time)));
    }
  };
  for (const auto& listed : column.values) note(listed.first);
  if (column.type.is_temporal() && column.pattern_share() > 0)
    note(from_number(column.max - (column.pattern == Pattern::Continuous ? 1 : 0), column.type));
  return last;
}

}  // namespace

void assume_today(Scenario& scenario, const QueryUsage& usage) {
  const std::string query = lower(scenario.query);
  guess::Today today;
  for (const bool needs_comparison : {true, false}) {
    for (const Table& table : scenario.tables) {
      for (const Column& column : table.columns) {
        const ColumnName name{table.name, column.name};
        const bool counts =
            needs_comparison ? std::ranges::count(usage.compared_with_clock, name) > 0 : mentions(query, column.name);
        const auto last = counts ? last_day_of(column) : std::nullopt;
        if (last && (!today.last_in || *last > today.day)) today = {*last, name};
      }
    }
    if (today.last_in) break;
  }
  if (!today.last_in) today.day = static_cast<std::int64_t>(plain_column("", kDate).max) - 1;
  scenario.today = today.day;
  scenario.assumptions.push_back({"today", today});
}

}  // namespace joinsim::scenario
