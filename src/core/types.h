#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time_zone.h"

namespace joinsim {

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
  Interval,  // of days and times
  MonthInterval,
  Binary,
  Array,
  Map,
  Struct
};

enum class TimeUnit : std::uint8_t { Year, Month, Day, Hour, Minute, Second };

struct StructField;

struct DataType {
  static constexpr int kMaxPrecision = 38;
  static constexpr int kLongPrecision = 18;  // The most digits that Spark keeps in a long.
  static constexpr int kMaxNesting = 32;

  /// What few types need, apart so that the others are quick to copy.
  struct Detail;

  Kind kind = Kind::Long;
  int precision = 0;  // Decimal only
  int scale = 0;
  TimeUnit first_unit = TimeUnit::Day, last_unit = TimeUnit::Second;  // of an interval: HOUR TO MINUTE
  bool is_zoneless = false;                                           // timestamp_ntz, a wall clock's reading
  std::shared_ptr<const Detail> detail;
  bool is_variant = false;  // Binary only: a VARIANT, which is held as its JSON text

  /// As Spark compares types: the names of fields do not count. Nor does the zone, since a session has only one.
  bool operator==(const DataType& other) const;

  [[nodiscard]] bool is_integer() const {
    return kind == Kind::Byte || kind == Kind::Short || kind == Kind::Int || kind == Kind::Long;
  }
  [[nodiscard]] bool is_floating() const { return kind == Kind::Float || kind == Kind::Double; }
  [[nodiscard]] bool is_numeric() const { return is_integer() || is_floating() || kind == Kind::Decimal; }
  [[nodiscard]] bool is_temporal() const { return kind == Kind::Date || kind == Kind::Timestamp; }
  [[nodiscard]] bool is_interval() const { return kind == Kind::Interval || kind == Kind::MonthInterval; }
  [[nodiscard]] bool is_string() const { return kind == Kind::String; }
  [[nodiscard]] bool is_bytes() const { return kind == Kind::String || kind == Kind::Binary; }
  [[nodiscard]] bool is_nested() const { return kind == Kind::Array || kind == Kind::Map || kind == Kind::Struct; }
  [[nodiscard]] bool has_fixed_width() const { return !is_bytes() && !is_nested(); }
  [[nodiscard]] bool is_wide_decimal() const { return kind == Kind::Decimal && precision > kLongPrecision; }

  /// A struct's fields, an array's one element, or a map's key and value.
  [[nodiscard]] std::span<const StructField> fields() const;
  [[nodiscard]] const DataType& part(std::size_t index) const;
  /// Where the part of that name stands, in any case.
  [[nodiscard]] std::optional<std::size_t> position_of(std::string_view name) const;
  /// The zone in which a timestamp is written and read.
  [[nodiscard]] const TimeZone& zone() const;
};

struct StructField {
  std::string name;
  DataType type;
};

struct DataType::Detail {
  std::vector<StructField> fields;
  TimeZone zone;
};

inline const DataType kVoid{Kind::Null};
inline const DataType kBoolean{Kind::Boolean};
inline const DataType kInt{Kind::Int};
inline const DataType kLong{Kind::Long};
inline const DataType kDouble{Kind::Double};
inline const DataType kString{Kind::String};
inline const DataType kBinary{Kind::Binary};
inline const DataType kVariant{.kind = Kind::Binary, .is_variant = true};
inline const DataType kDate{Kind::Date};
inline const DataType kTimestamp{Kind::Timestamp};
inline const DataType kDayToSecond{Kind::Interval};
inline const DataType kYearToMonth{
    .kind = Kind::MonthInterval, .first_unit = TimeUnit::Year, .last_unit = TimeUnit::Month};

DataType array_of(DataType element);
DataType map_of(DataType key, DataType value);
DataType struct_of(std::vector<StructField> fields);
/// An array, a map or a struct with other types for its parts.
DataType with_parts(const DataType& nested, std::span<const DataType> parts);

/// The type with every timestamp in it, other than a zoneless one, set to that zone.
DataType in_zone(const DataType& type, const TimeZone& zone);

/// Any of Spark's spellings: "bigint", "varchar(20)", "decimal(10, 2)", "interval day", "array<struct<a: int>>".
std::optional<DataType> parse_type(std::string_view text);
std::string to_string(const DataType& type);

/// The width that Spark's planner believes a value has (DataType.defaultSize).
int default_size(const DataType& type);

/// Of two numeric types, whether Spark widens the first to the second: tinyint to int to decimal to double.
bool is_narrower(const DataType& a, const DataType& b);

}  // namespace joinsim
