#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "exec/relation.h"

// The states and the results of aggregates, for groups and for the frames of windows alike.
namespace joinsim::exec {

/// Keeps what rounding loses (Neumaier's summation), so that the order of the rows, and with it the join algorithm,
/// all but never shows in the sum.
struct FloatingSum {
  double rounded = 0, lost = 0;
  std::int64_t count = 0;

  void add(double number) {
    const double sum = rounded + number;
    const double part = sum - rounded;
    lost += (rounded - (sum - part)) + (number - part);
    rounded = sum;
  }
  void add(const FloatingSum& more) { add(more.rounded), lost += more.lost, count += more.count; }
  [[nodiscard]] double value() const { return std::isfinite(rounded) ? rounded + lost : rounded; }
};

struct ExactSum {
  Int128 digits = 0;
  std::int64_t count = 0;
  bool overflowed = false;

  void add(const ExactSum& more) {
    if (__builtin_add_overflow(digits, more.digits, &digits) || more.overflowed) overflowed = true;
    count += more.count;
  }
};

/// Calls `use` with the values of a column of integers, decimals or intervals.
template <typename Use>
decltype(auto) with_digits(const Column& column, Use use) {
  switch (data::width_of(column.type)) {
    case 1: return use(column.as<const Flag>());
    case 4: return use(column.as<const std::int32_t>());
    case 8: return use(column.as<const std::int64_t>());
    default: return use(column.as<const Int128>());
  }
}

/// The results of a call of sum or avg.
Column totals_of(const Expr& call, std::span<const FloatingSum> sums);
Column totals_of(const Expr& call, std::span<const ExactSum> sums, bool ansi);

Column column_of_values(const DataType& type, std::size_t count, const std::function<Value(std::size_t)>& value_of);

/// Marks the rows that an aggregate skips for a NULL argument. It is null if there are none.
data::Buffer rows_with_nulls(const Expr& call, const std::vector<Column>& args);

/// Hands the values in these rows to the evaluator of the aggregate's entry.
Value evaluated_on(std::span<const Row> rows, const Expr& call, const std::vector<Column>& args, bool ansi);

}  // namespace joinsim::exec
