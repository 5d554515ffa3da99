#pragma once

#include <array>
#include <optional>

#include "eventlog/sketch.h"

namespace joinsim::eventlog {

/// What the log shows of one side of a join's key.
struct KeySide {
  Field key;
  std::optional<double> rows;
  std::vector<HotSpot> hot_spots;
  bool may_be_null = false, is_built = false;
};

/// Gives the two key columns, where they have none yet, ranges and hot values that yield the measured rows.
void fit_key_ranges(std::array<KeySide, 2> sides, JoinType type, std::optional<double> output_rows, int partitions);

/// Makes the columns comparable. A column with no range is given `distinct` values, if that is given.
void pair_keys(SourceColumn* left, SourceColumn* right, std::optional<double> distinct = std::nullopt);

}  // namespace joinsim::eventlog
