#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace joinsim {

/// The numeric kinds stand in Spark's order of widening.
enum class Kind : std::uint8_t {
  Null,
  Boolean,
  Byte,
  Short,
  Int,
  Long,
  Decimal,
  Float,
  Double,
  String,
  Date,
  Timestamp,
  Interval,
  MonthInterval
};

struct DataType {
  static constexpr int kMaxPrecision = 38;
  static constexpr int kLongPrecision = 18;  // The most digits that Spark keeps in a long.

  Kind kind = Kind::Long;
  int precision = 0;  // Decimal only
  int scale = 0;

  bool operator==(const DataType&) const = default;
  [[nodiscard]] bool is_integer() const { return kind >= Kind::Byte && kind <= Kind::Long; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::Float || kind == Kind::Double; }
  [[nodiscard]] bool is_numeric() const { return kind >= Kind::Byte && kind <= Kind::Double; }
  [[nodiscard]] bool is_temporal() const { return kind == Kind::Date || kind == Kind::Timestamp; }
  [[nodiscard]] bool is_string() const { return kind == Kind::String; }
  [[nodiscard]] bool is_wide_decimal() const { return kind == Kind::Decimal && precision > kLongPrecision; }
};

inline constexpr DataType kBoolean{Kind::Boolean};
inline constexpr DataType kInt{Kind::Int};
inline constexpr DataType kLong{Kind::Long};
inline constexpr DataType kDouble{Kind::Double};
inline constexpr DataType kString{Kind::String};
inline constexpr DataType kDate{Kind::Date};
inline constexpr DataType kTimestamp{Kind::Timestamp};

/// Any of Spark's spellings: "bigint", "long", "varchar(20)", "decimal(10, 2)".
std::optional<DataType> parse_type(std::string_view text);
std::string to_string(DataType type);

/// The width that Spark's planner believes a value has (DataType.defaultSize).
int default_size(DataType type);

}  // namespace joinsim
