#include "profile/determinants.h"

#include <algorithm>

#include "core/text.h"
#include "profile/group.h"

namespace joinsim::profile {
namespace {

bool is_table_key(const Column& column) {
  if (column.described == nullptr) return false;
  if (column.described->measurement) return is_unique(*column.described, column.table->rows / column.table->growth);
  return column.described->pattern == scenario::Pattern::Sequence && column.described->repeat == 1 &&
         column.described->values.empty();
}

/// A table with several keys takes the first, which is the likeliest to be the one that it is joined on.
const Column* key_of_source(const Slice& slice, int source) {
  const auto found = std::ranges::find_if(
      slice.columns, [&](const auto& entry) { return entry.second.source == source && is_table_key(entry.second); });
  return found == slice.columns.end() ? nullptr : &found->second;
}

}  // namespace

const Column* determinant_of(const Slice& slice, const Column& column) {
  if (column.derived_from != 0) return slice.find_variable(column.derived_from);
  for (const auto& [id, equal] : slice.columns) {
    if (equal.variable != column.variable || equal.described == nullptr) continue;
    const Column* key = key_of_source(slice, equal.source);
    if (key != nullptr && key->variable != column.variable) return key;
  }
  return nullptr;
}

bool fills_files(const Slice& slice, const Column& column) {
  return std::ranges::any_of(slice.columns, [&](const auto& entry) {
    const Column& equal = entry.second;
    return equal.variable == column.variable && equal.described != nullptr &&
           std::ranges::any_of(equal.table->partitioned_by,
                               [&](const std::string& name) { return same_name(name, equal.described->name); });
  });
}

double run_length(const Relation& rows, const Attributes& keys) {
  if (rows.slices.empty() || keys.empty()) return 1;
  const Slice& slice = *std::ranges::max_element(rows.slices, {}, &Slice::rows);
  const auto of_column = [&](const Column& column) {
    const bool is_grouped = column.is_ordered || fills_files(slice, column);
    return is_grouped ? slice.rows / std::max(1.0, column.values->distinct(slice.rows)) : column.values->clump();
  };
  double shortest = kUnbounded;
  for (const Attribute& key : keys) {
    const Column* determinant = determinant_of(slice, slice.of(key));
    shortest =
        std::min(shortest, std::max(of_column(slice.of(key)), determinant != nullptr ? of_column(*determinant) : 1));
  }
  return std::max(1.0, shortest);
}

double tasks_of_one_group(const Relation& rows, const Attributes& keys, double tasks) {
  if (rows.slices.empty()) return tasks;
  const Slice& slice = *std::ranges::max_element(rows.slices, {}, &Slice::rows);
  double fewest = tasks;
  for (const Attribute& key : keys) {
    const Column* root = &slice.of(key);
    if (!fills_files(slice, *root)) root = determinant_of(slice, *root);
    if (root == nullptr || !fills_files(slice, *root)) continue;
    const double partitions = std::max(1.0, root->values->distinct(slice.rows));
    const double own = partitions / std::max(1.0, slice.of(key).values->distinct(slice.rows));
    fewest = std::min(fewest, partitions > tasks ? different_among(own, tasks) : own * tasks / partitions);
  }
  return fewest;
}

}  // namespace joinsim::profile
