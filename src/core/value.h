#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/calendar.h"
#include "core/types.h"

namespace joinsim {

using Int128 = __int128;

class Nested;

/// One SQL value; its DataType travels beside it. monostate is NULL. int64 holds booleans, integers, dates (days),
/// timestamps and intervals (microseconds) and month intervals. Int128 holds a decimal's unscaled digits, and a string
/// holds binary values too.
using Value = std::variant<std::monostate, std::int64_t, double, Int128, std::string, Nested>;

/// An array's elements, a struct's fields, or a map's keys and values in turn. Copies share them.
class Nested {
 public:
  explicit Nested(std::vector<Value> items);

  [[nodiscard]] const std::vector<Value>& items() const;
  bool operator==(const Nested& other) const;
  bool operator<(const Nested& other) const;

 private:
  struct Items;
  std::shared_ptr<const Items> items_;
};

struct Nested::Items {
  std::vector<Value> list;
};

inline const std::vector<Value>& Nested::items() const { return items_->list; }
inline const std::vector<Value>& items_of(const Value& nested) { return std::get<Nested>(nested).items(); }
/// The type of item number `index` in a value of a nested type.
inline const DataType& item_type(const DataType& nested, std::size_t index) {
  return nested.part(index % nested.fields().size());
}

inline bool is_null(const Value& value) { return std::holds_alternative<std::monostate>(value); }
inline Value truth(bool holds) { return std::int64_t{holds ? 1 : 0}; }
inline bool is_true(const Value& value) { return value == truth(true); }

/// Spark's order of two values of one type: NULL first, -0.0 equal to 0.0, NaN equal to itself and above the rest.
int compare(const Value& a, const Value& b);
inline bool precedes(const Value& a, const Value& b) { return compare(a, b) < 0; }
inline bool same_value(const Value& a, const Value& b) { return compare(a, b) == 0; }

/// Text as Spark casts it to `type`, or nothing if it does not fit.
std::optional<Value> parse_value(std::string_view text, const DataType& type);

/// A value as Spark casts it to a string; NULL is "null".
std::string format_value(const Value& value, const DataType& type);

/// Whether an integer lies in the range of an integer type.
bool fits(Int128 number, const DataType& type);

Int128 power_of_ten(int exponent);

/// `digits` at another scale, rounded half up, or nothing if it overflows `to`.
std::optional<Int128> rescale(Int128 digits, int from_scale, const DataType& to);

/// A value's place on its type's number line: days for a date, seconds for a timestamp. Only for types of a fixed
/// width, and not for NULL.
double to_number(const Value& value, const DataType& type);

/// The inverse of to_number. A string is the number in decimal, zero-padded to `width`.
Value from_number(double number, const DataType& type, int width = 0);

}  // namespace joinsim
