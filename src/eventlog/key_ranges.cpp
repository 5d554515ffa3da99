#include "eventlog/key_ranges.h"

#include <algorithm>
#include <cmath>

#include "core/murmur3.h"

namespace joinsim::eventlog {
namespace {

constexpr double kSameCount = 0.02;  // counts that differ by less than this share are taken for equal

/// Moves the hot spots to the column, and returns the share of the side's rows that are NULL.
double take_hot_spots(KeySide& side, int partitions) {
  SourceColumn* column = side.key.origin;
  if (column == nullptr || side.key.is_grouped) return 0;
  if (column->is_unique || !column->hot_spots.empty()) return side.may_be_null ? column->nulls : 0;
  const int null_partition = murmur3::partition_of(murmur3::kSeed, partitions);
  for (const HotSpot& spot : side.hot_spots) {
    const bool holds_null = spot.first_partition <= null_partition && null_partition <= spot.last_partition;
    if (holds_null && side.may_be_null && column->nulls == 0) {
      column->nulls = spot.share;
    } else {
      column->hot_spots.push_back(spot);
    }
  }
  column->partitions = partitions;
  return side.may_be_null ? column->nulls : 0;
}

/// The pairs of rows that matched. Where the output hides it, every key of the larger side is taken to match once.
double matched_pairs(JoinType type, double left, double right, double all_left, std::optional<double> output) {
  const double every_key = std::max(left, right);
  if (!output) return every_key;
  switch (type) {
    case JoinType::Inner:
    case JoinType::LeftSemi: return *output;
    case JoinType::LeftAnti: return all_left - *output;
    case JoinType::LeftOuter: return *output > all_left * (1 + kSameCount) ? *output - (all_left - left) : left;
    case JoinType::RightOuter: return std::max(*output, right);
    case JoinType::FullOuter: return *output > all_left + right ? *output : every_key;
    case JoinType::Existence: break;
  }
  return left;
}

/// A hot key with more rows than there were matches is one that the other side lacks. Returns the share of such rows.
double mark_unmatched_spots(const KeySide& side, double pairs) {
  if (side.key.origin == nullptr || side.hot_spots.empty()) return 0;
  double unmatched = 0;
  for (HotSpot& spot : side.key.origin->hot_spots) {
    const double rows = spot.share * side.rows.value_or(0);
    spot.matches = pairs >= rows * (1 - kSameCount);
    if (spot.matches) pairs -= rows;
    if (!spot.matches) unmatched += spot.share;
  }
  return unmatched;
}

/// How many values the key would have if it were unique.
double capacity_of(const KeySide& side) {
  const SourceColumn* column = side.key.origin;
  if (column == nullptr || side.key.is_grouped) return side.rows.value_or(1);
  return column->source->rows.value_or(side.rows.value_or(1));
}

}  // namespace

void pair_keys(SourceColumn* left, SourceColumn* right, std::optional<double> distinct) {
  const auto is_text = [](const SourceColumn* column) { return column != nullptr && column->type.is_string(); };
  const bool are_text = is_text(left) && is_text(right);
  for (const auto& [column, other] : {std::pair(left, right), std::pair(right, left)}) {
    if (column == nullptr) continue;
    if (!are_text && !column->is_key && !column->plain_type().is_integer()) column->type = kLong;
    column->is_key = column->is_computed_on = true;
    if (are_text) column->equals.push_back(other);
    if (!column->distinct) column->distinct = distinct;
  }
}

void fit_key_ranges(std::array<KeySide, 2> sides, JoinType type, std::optional<double> output_rows, int partitions) {
  pair_keys(sides[0].key.origin, sides[1].key.origin);
  const std::array capacity{std::max(capacity_of(sides[0]), 1.0), std::max(capacity_of(sides[1]), 1.0)};
  std::array<double, 2> rows{};
  for (const int side : {0, 1})
    rows[side] = sides[side].rows.value_or(capacity[side]) * (1 - take_hot_spots(sides[side], partitions));

  // With keys drawn evenly from one range, left x right / range pairs match.
  const double pairs = matched_pairs(type, rows[0], rows[1], sides[0].rows.value_or(capacity[0]), output_rows);
  for (const int side : {0, 1}) rows[side] *= 1 - mark_unmatched_spots(sides[side], pairs);
  // With nothing measured, the side that is built is the likelier one to be unique.
  const bool goes_by_build = !output_rows && sides[0].is_built != sides[1].is_built;
  const int likelier = (goes_by_build ? sides[0].is_built : capacity[0] < capacity[1]) ? 0 : 1;
  const bool is_measured = output_rows && rows[0] > 0 && rows[1] > 0;
  const double range =
      std::clamp(is_measured ? rows[0] * rows[1] / std::max(pairs, 0.5) : capacity[likelier], 1.0, 1e15);
  const auto fills_range = [&](int side) { return std::abs(range / capacity[side] - 1) < kSameCount; };
  const int parent = !fills_range(likelier) && fills_range(1 - likelier) ? 1 - likelier : likelier;

  for (const int side : {0, 1}) {
    SourceColumn* column = sides[side].key.origin;
    if (column == nullptr || column->distinct) continue;
    column->is_unique = side == parent && column->hot_spots.empty() && range > capacity[side] * (1 - kSameCount);
    column->distinct = column->is_unique ? capacity[side] : fills_range(parent) ? capacity[parent] : std::round(range);
  }
}

}  // namespace joinsim::eventlog
