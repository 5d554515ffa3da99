#pragma once

#include "data/csv_records.h"

namespace joinsim::data {

/// The points and commas in a column of numbers. "1.200" is a fraction or twelve hundred, and only the others can tell.
class DecimalMarks {
 public:
  void see(const Field& field, Dialect dialect);
  /// Whether see() need be called for a number with this many digits after a point.
  [[nodiscard]] bool may_learn_from_point(std::size_t digits) const {
    return (!point_.is_decimal && digits > 0) || (point_.doubtful.empty() && digits == 3);
  }
  /// Those of a later part of the column.
  void add(const DecimalMarks& later);

  [[nodiscard]] bool has_decimal_comma() const { return comma_.is_decimal; }
  /// Whether they mean the same whatever else is in the file, as long as it has no other marks than such.
  [[nodiscard]] bool are_plain() const {
    return !comma_.is_decimal && comma_.doubtful.empty() && !has_only_doubtful_points();
  }
  /// Whether check() rests on `suggests_commas`.
  [[nodiscard]] bool has_only_doubtful_points() const { return !point_.is_decimal && !point_.doubtful.empty(); }

  /// Throws a CsvFault for a number whose mark may well group thousands. `suggests_commas` is whether the rest of the
  /// file leads one to expect decimal commas.
  void check(const std::string& column, bool suggests_commas) const;

 private:
  struct Mark {
    std::string_view doubtful;  // the first number in which it could group thousands
    bool is_decimal = false;    // in some number it cannot
  };

  Mark point_, comma_;
};

}  // namespace joinsim::data
