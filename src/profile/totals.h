#pragma once

#include <vector>

#include "profile/distribution.h"

// The counts and sums of groups, in closed form, because filters on them often ask for a tail that draws would miss.
namespace joinsim::profile {

/// Groups whose number of rows follows one law: that of `trials` chances, or Poisson's if those are unbounded. Only
/// groups with a row exist.
struct GroupSizes {
  double groups = 0;
  double mean = 0;  // before the empty ones are left out
  double trials = kUnbounded;

  /// The mean rows of a group that exists.
  [[nodiscard]] double rows() const;
  /// The chance that a group has a row among some share of all rows, and its inverse.
  [[nodiscard]] double chance_of_any(double share) const;
  [[nodiscard]] double share_for_chance(double chance) const;
};

/// One value for each row of a group.
struct Addend {
  static constexpr std::size_t kCells = 64;

  double low = 0, step = 1;     // of the cells
  std::vector<double> chances;  // of each cell
};

/// NULL adds nothing.
Addend addend_of(const Distribution& values);

/// The sum over each group, or with `averaged` the mean.
Distribution totals(const std::vector<GroupSizes>& sizes, const Addend& addend, const DataType& type,
                    bool averaged = false);

/// The law of the group that a uniform draw lands on. There must be one.
const GroupSizes& drawn_law(const std::vector<GroupSizes>& sizes, double unit);

}  // namespace joinsim::profile
