#include "profile/key_dependence.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "profile/image.h"
#include "profile/measured_keys.h"

namespace joinsim::profile {
namespace {

bool is_composite_parent(const scenario::Table& parent, const scenario::Scenario& scenario) {
  return std::ranges::any_of(scenario.tables, [&](const scenario::Table& table) {
    return std::ranges::any_of(table.references, [&](const auto& reference) {
      return reference.columns.size() > 1 && same_name(reference.table, parent.name);
    });
  });
}

}  // namespace

double reference_boost(const Slice& child, const Slice& parent, const KeyPairs& keys, int child_side) {
  const scenario::Table* table = child.of(keys[0].columns[child_side]).table;
  if (table == nullptr || table->is_measured()) return 1;
  for (const auto& reference : table->references) {
    double combinations = 1, parent_rows = 0;
    std::size_t covered = 0;
    for (const auto& key : keys) {
      const Column& own = child.of(key.columns[child_side]);
      const Column& other = parent.of(key.columns[1 - child_side]);
      if (own.table != table || other.table == nullptr || !same_name(other.table->name, reference.table) ||
          std::ranges::none_of(reference.columns,
                               [&](const std::string& name) { return same_name(name, own.described->name); })) {
        continue;
      }
      parent_rows = other.table->rows;
      combinations *= other.described->pattern == scenario::Pattern::Sequence
                          ? std::ceil(parent_rows / other.described->repeat)
                          : other.described->distinct;
      ++covered;
    }
    if (covered > 1 && covered == reference.columns.size())
      return reference.match * std::max(1.0, combinations / parent_rows);
  }
  return 1;
}

double residual_boost(const Slice& left, const Slice& right, const KeyPairs& keys, const Exprs& residual) {
  double boost = 1;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Column& a = left.of(keys[i].columns[0]);
    const Column& b = right.of(keys[i].columns[1]);
    const auto is_tested = [&](const Slice& slice, const Column& key) {
      return std::ranges::any_of(referenced(conjunction(residual)), [&](const Attribute& read) {
        return slice.columns.contains(read.id) && slice.of(read).variable == key.derived_from;
      });
    };
    if (!is_tested(left, a) || !is_tested(right, b)) continue;
    const double chance =
        paired(converted(*a.values, keys[i].type), left.rows, converted(*b.values, keys[i].type), 1, false).tidy();
    if (chance > 0) boost /= chance * a.copies * b.copies;
  }
  return boost;
}

double self_match_boost(const Slice& left, const Slice& right, const KeyPairs& keys) {
  const Column& key = left.of(keys[0].columns[0]);
  const scenario::Column* described = key.described;
  const bool is_self = keys.size() == 1 && described != nullptr && described == right.of(keys[0].columns[1]).described;
  if (is_self && described->measurement) return measured_self_boost(*described, key.table->rows);
  if (!is_self || described->pattern != scenario::Pattern::Drawn || described->zipf > 0 || !described->values.empty())
    return 1;
  const auto is_unique = [](const Column& column) {
    return !column.values->ranges.empty() && column.values->ranges[0].occupancy.cap <= 1;
  };
  return is_unique(key) || is_unique(right.of(keys[0].columns[1])) ? 1 : 1 + described->distinct / key.table->rows;
}

Pairing pairing_with(const Slice& slice, int side, const KeyPairs& keys, const scenario::Scenario& scenario) {
  for (std::size_t i = 0; i < keys.size() && keys.size() > 1; ++i) {
    const Column& column = slice.of(keys[i].columns[side]);
    if (column.is_exhaustive) return Pairing::OneOfEach;
    if (column.table != nullptr && is_composite_parent(*column.table, scenario)) return Pairing::ByReference;
  }
  return Pairing::ByChance;
}

}  // namespace joinsim::profile
