#pragma once

#include <algorithm>
#include <functional>

#include "plan/expression.h"
#include "profile/distribution.h"

// From drawn values to the distribution that they suggest.
namespace joinsim::profile {

inline constexpr std::size_t kFewDraws = 256, kManyDraws = 4096;

/// How often an expression is worth evaluating. One with thousands of terms gets fewer draws, and takes no longer.
inline std::size_t affordable_draws(const Expr& expr) {
  constexpr double kMostSteps = 200'000, kFewest = 64;
  return static_cast<std::size_t>(std::clamp<double>(kMostSteps / expr.summary.size, kFewest, kManyDraws));
}

/// Drawn values, counted.
class Tally {
 public:
  explicit Tally(std::vector<Value> draws);

  /// A few draws tell a column of many values. One whose values repeat gets many more, to list them and their shares.
  static Tally of(const std::function<Value(std::size_t index, std::size_t count)>& draw,
                  std::size_t most = kManyDraws);

  /// Whether all but a few rows have a value that was drawn.
  [[nodiscard]] bool is_complete() const;
  /// How many different values the repeats among the draws suggest; unbounded if none repeats.
  [[nodiscard]] double distinct() const;

  std::vector<std::pair<Value, double>> counts;  // in order, without NULL
  double draws = 0, nulls = 0;
  bool is_exhaustive = false;  // they are all the values that there are

 private:
  [[nodiscard]] double seen(double times) const;
};

/// Frequent values are listed, and the rest, of which there are at most `most`, fill ranges.
Distribution fitted(const Tally& tally, const DataType& type, double most);

/// Strings of digits as a distribution spells them, padded as these are; nothing for other strings.
std::optional<Distribution> as_padded_numbers(const Tally& tally, const DataType& type);

}  // namespace joinsim::profile
