#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/column.h"

// Counting a column's values, by their words.
namespace joinsim::measure {

/// The rows that hold one value.
struct Tally {
  std::uint64_t word = 0;
  data::Row example = data::kNoRow;
  data::Row rows = 0;
  std::uint16_t parts = 0;  // in how many of kTallyParts equal parts of the column it occurs
  std::uint16_t last_part = 0;
};

inline constexpr std::size_t kTallyParts = 128;

/// The values of up to `draws` rows that are spread evenly over the column, heaviest first.
std::vector<Tally> tally_draws(const data::Column& column, std::size_t draws);

/// What one pass over every row finds.
struct Count {
  std::vector<Tally> listed;  // heaviest first
  std::size_t other_rows = 0;
  std::size_t least_row = 0, greatest_row = 0;  // of the others
  std::vector<Tally> others;                    // each of them with the same chance, by its hash
  double chance = 1;
};

Count count_rows(const data::Column& column, std::span<const Tally> listed);

/// How many values the others have in a table of `times` the rows, of which the column's parts are a sample.
double distinct_others(const Count& count, double times);

}  // namespace joinsim::measure
