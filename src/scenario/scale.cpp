#include "scenario/scale.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "scenario/keys.h"

namespace joinsim::scenario {
namespace {

using KeyGroup = std::vector<Key>;

double scaled_count(double count, double factor) { return count == 0 ? 0 : std::max(1.0, std::round(count * factor)); }

/// Columns that joins equate, directly or through others.
std::vector<KeyGroup> group_keys(const std::vector<KeyPair>& pairs) {
  std::vector<KeyGroup> groups;
  for (const auto& [left, right] : pairs) {
    KeyGroup merged;
    for (const Key& key : {left, right}) {
      const auto holds_key = [&](const KeyGroup& group) { return std::ranges::find(group, key) != group.end(); };
      if (const auto old = std::ranges::find_if(groups, holds_key); old != groups.end()) {
        merged.insert(merged.end(), old->begin(), old->end());
        groups.erase(old);
      } else if (!holds_key(merged)) {
        merged.push_back(key);
      }
    }
    groups.push_back(std::move(merged));
  }
  return groups;
}

/// The column whose table decides the range: the most nearly unique one, or else any if all are scaled alike.
const Key* range_owner(const KeyGroup& group) {
  const Key* owner = nullptr;
  for (const Key& key : group) {
    if (key.column->pattern != Pattern::Sequence && !key.table->is_measured()) continue;
    if (owner == nullptr || key.column->repeat < owner->column->repeat) owner = &key;
  }
  const auto alike = [&](const Key& key) { return key.table->scale == group.front().table->scale; };
  return owner == nullptr && std::ranges::all_of(group, alike) ? &group.front() : owner;
}

/// Hot values that a shrinking range would leave behind move inside it, so that they still match.
void keep_hot_values_inside(Column& column, double origin, double step, double count_before, double count_after) {
  std::set<double> taken;
  std::vector<std::pair<Value*, double>> outside;
  for (auto& [value, share] : column.values) {
    const auto number = column.type.is_string() ? parse_value(std::get<std::string>(value), kLong) : value;
    if (!number) continue;
    const double rank = (to_number(*number, column.type) - origin) / step;
    if (rank >= count_after && rank < count_before) outside.emplace_back(&value, rank);
    taken.insert(rank);
  }
  for (auto& [value, old_rank] : outside) {
    double rank = std::floor(old_rank * count_after / count_before);
    while (!taken.insert(rank).second) ++rank;
    *value = from_number(origin + rank * step, column.type, column.width);
  }
}

void scale_group(const KeyGroup& group) {
  const Key* owner = range_owner(group);
  if (owner == nullptr || owner->table->scale == 1) return;
  const double factor = owner->table->scale, origin = owner->column->min, step = owner->column->step;
  for (const auto& [table, column] : group) {
    const bool drawn = column->pattern == Pattern::Drawn;
    if (table->is_measured() || !column->pattern_given || !(drawn || column->pattern == Pattern::Sequence)) continue;
    // Dates count days and timestamps seconds, so one's range says nothing of the other's.
    if ((column->type == kDate) != (owner->column->type == kDate)) continue;
    const double offset = std::round((column->min - origin) / step), before = column->distinct;
    const double shift = std::trunc(offset * factor) - offset;
    column->min += shift * step;
    if (!drawn) continue;
    column->distinct = column->type.kind == Kind::Boolean ? before : scaled_count(before, factor);
    keep_hot_values_inside(*column, origin, step, offset + before, offset + shift + column->distinct);
  }
}

}  // namespace

void scale_table(Table& table, double factor) {
  table.rows = scaled_count(table.rows, factor);
  table.size = Bytes(scaled_count(table.size.value, factor));
  table.files = scaled_count(table.files, factor);
  if (table.read_time) table.read_time = *table.read_time * factor;
  table.scale *= factor;
}

void scale_tables(Scenario& scenario, double factor) {
  if (!std::isfinite(factor) || factor <= 0) throw InputError("scale", "it must be above 0", "Try 0.001 or 10");
  for (Table& table : scenario.tables) {
    if (!table.has_real_rows()) scale_table(table, factor);
  }
}

bool drop_stated_sizes(Scenario& scenario) {
  bool has_dropped = false;
  for (Table& table : scenario.tables) {
    if (!table.has_real_rows()) continue;
    has_dropped |= table.rows_given || table.size_given || table.scale != 1;
    table.rows_given = table.size_given = table.files_given = false;
    table.scale = 1;
  }
  return has_dropped;
}

void scale_key_ranges(Scenario& scenario, const QueryUsage& usage) {
  if (std::ranges::all_of(scenario.tables, [](const Table& table) { return table.scale == 1; })) return;
  for (const KeyGroup& group : group_keys(join_key_pairs(scenario, usage))) scale_group(group);
}

}  // namespace joinsim::scenario
