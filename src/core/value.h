#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/types.h"

namespace joinsim {

using Int128 = __int128;

/// One SQL value; its DataType travels beside it. monostate is NULL. int64 holds booleans, integers, dates (days),
/// timestamps and intervals (microseconds, UTC) and month intervals. Int128 holds a decimal's unscaled digits.
using Value = std::variant<std::monostate, std::int64_t, double, Int128, std::string>;

inline constexpr double kSecondsPerDay = 86'400;
inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

inline bool is_null(const Value& value) { return value.index() == 0; }
inline Value truth(bool holds) { return std::int64_t{holds ? 1 : 0}; }
inline bool is_true(const Value& value) { return value == truth(true); }

/// Spark's order of two values of one type: NULL first, -0.0 equal to 0.0, NaN equal to itself and above the rest.
int compare(const Value& a, const Value& b);

/// Text as Spark casts it to `type`, or nothing if it does not fit.
std::optional<Value> parse_value(std::string_view text, DataType type);

/// A value as Spark casts it to a string; NULL is "null".
std::string format_value(const Value& value, DataType type);

/// Whether an integer lies in the range of an integer type.
bool fits(Int128 number, DataType type);

Int128 power_of_ten(int exponent);

/// `digits` at another scale, rounded half up, or nothing if it overflows `to`.
std::optional<Int128> rescale(Int128 digits, int from_scale, DataType to);

/// A value's place on its type's number line: days for a date, seconds for a timestamp. Not for NULL or strings.
double to_number(const Value& value, DataType type);

/// The inverse of to_number. A string is the number in decimal, zero-padded to `width`.
Value from_number(double number, DataType type, int width = 0);

}  // namespace joinsim
