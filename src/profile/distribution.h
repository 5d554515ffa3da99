#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/value.h"

namespace joinsim::profile {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// A range of no more values than this becomes points.
inline constexpr double kListedRange = 16;

/// A continuous column is a grid this fine.
inline constexpr double kContinuum = 0x1p44;

/// How rows fall on equally likely values. Only a share `coverage` of the values can occur, and each of those at most
/// `cap` times: 1 for a unique key, unbounded for independent draws. A filter on another column changes neither.
struct Occupancy {
  double coverage = 1;
  double cap = kUnbounded;
  double clump = 1;  // rows that come and go together: see measure/baskets.h
  double blur = 1;   // the part of `coverage` that a measured table's sample could still resolve into single values

  /// The chance that a value occurs at all, when there are `mean` rows for each value.
  [[nodiscard]] double presence(double mean) const;
  /// After a test that keeps this share of the rows in each clump.
  [[nodiscard]] Occupancy thinned(double kept) const;
};

/// One value and its share of the rows. It replaces whatever a range says of that value, so a share of 0 is a hole.
struct Point {
  Value value;
  double share = 0;
  Occupancy occupancy;
  double number = kNotANumber;  // its place on the number line, if it has one; Distribution::tidy fills it in
};

/// The values first + k * step, for k below `count`, each with the share `each`.
struct Range {
  double first = 0, step = 1, count = 0;
  double each = 0;
  Occupancy occupancy;
  double share = 0;  // of all its values that no point replaces; Distribution::tidy fills it in

  [[nodiscard]] double at(double index) const { return first + index * step; }
  [[nodiscard]] double last() const { return at(count - 1); }
  [[nodiscard]] bool holds(double number) const;
  /// How many of its values lie below `number`, or at it too.
  [[nodiscard]] double count_below(double number, bool inclusive = false) const;
  [[nodiscard]] Range part(double from_index, double to_index) const;
};

struct Distribution;
using DistributionPtr = std::shared_ptr<const Distribution>;

/// The value that each number of a range stands for, where that is not the number itself.
using Spelling = std::function<Value(double number)>;

/// What arrays, maps or structs hold.
struct Contents {
  double length = 1;                   // the mean number of entries; a struct has one
  std::vector<DistributionPtr> parts;  // one for each part of the type
};

/// One column's values: NULLs, heavy values with their exact shares, and evenly filled ranges.
struct Distribution {
  DataType type;
  int width = 0;             // a string in a range is its number, zero-padded to this
  bool is_text = false;      // or else it is random hexadecimal digits
  bool is_stand_in = false;  // that text has only the size of the true values, which were too many to keep
  std::shared_ptr<const Spelling> spelling;
  std::shared_ptr<const Contents> contents;
  double spacing = 0;  // between the keys that exist at all, where those were measured to be sparser than the steps
  double nulls = 0;
  std::vector<Point> points;  // in order of value
  std::vector<Range> ranges;

  /// Orders and merges the parts, and scales their shares to a total of 1. Returns the total before.
  double tidy();

  /// The same kind of values, with no rows.
  [[nodiscard]] Distribution blank() const { return {type, width, is_text, is_stand_in, spelling, contents, spacing}; }
  /// Makes the numbers of ranges stand for what they do in `other`.
  void spell_like(const Distribution& other);
  [[nodiscard]] Value value_at(double number) const;
  [[nodiscard]] double number_of(const Value& value) const;
  [[nodiscard]] const Point* find_point(const Value& value) const;
  /// That value as a point, whether it is listed, lies in a range, or is absent. `likely` is where it may lie.
  [[nodiscard]] Point point_for(const Value& value, double likely = kNotANumber) const;

  /// The expected number of different values, NULL aside, among `rows` rows.
  [[nodiscard]] double distinct(double rows) const;
  /// How many rows come together with one value.
  [[nodiscard]] double clump() const;
  /// The share of rows below `number`, or at it too.
  [[nodiscard]] double share_below(double number, bool inclusive = false) const;
  [[nodiscard]] std::optional<std::pair<double, double>> bounds() const;
  /// On the number line; NULL counts as 0.
  [[nodiscard]] double mean() const;
  /// The value that a uniform draw `unit` lands on; NULLs come first, and then the points.
  [[nodiscard]] Value quantile(double unit) const;
  /// The same for what is left of `unit` past the points. Only every gap-th value of a range occurs.
  [[nodiscard]] Value quantile_of_ranges(double unit, double gap = 1) const;
  /// The mean bytes of a string or a nested value, rounded up to a multiple of `unit`; NULL counts as 0.
  [[nodiscard]] double mean_length(int unit) const;
};

inline DistributionPtr share(Distribution values) { return std::make_shared<const Distribution>(std::move(values)); }

Distribution constant(const Value& value, const DataType& type);
Distribution uniform(const DataType& type, double first, double step, double count, Occupancy occupancy = {});

Distribution random_text(const DataType& type, int width);

/// The values of several sets of rows together. Each comes with its number of rows.
Distribution mixture(const std::vector<std::pair<const Distribution*, double>>& parts);

/// After each of `rows` rows is repeated `times` times, by partners that come `clump` at a time.
Distribution repeated(Distribution values, double rows, double times, double clump = 1);

/// After a share `kept` of the rows in each clump are kept.
Distribution with_thinner_clumps(Distribution values, double kept);

/// Cuts each range wherever a range of `other` begins or ends, and lists the values that `other` lists.
Distribution aligned_with(const Distribution& values, const Distribution& other);

}  // namespace joinsim::profile
