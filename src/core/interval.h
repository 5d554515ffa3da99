#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/types.h"

// Spark's two kinds of interval. One counts months, and the other microseconds.
namespace joinsim {

struct Interval {
  std::int64_t amount = 0;
  DataType type;
};

/// "day" or "DAYS".
std::optional<TimeUnit> parse_time_unit(std::string_view word);

/// The months or the microseconds in one of them.
std::int64_t size_of(TimeUnit unit);

/// Nothing unless both are of one kind of interval, and the first is not the smaller.
std::optional<DataType> interval_type(TimeUnit first, TimeUnit last);

/// The type that holds both of two intervals of one kind.
DataType wider_interval(const DataType& a, const DataType& b);

/// "day", or "hour to minute".
std::string interval_units(const DataType& type);

/// Amounts with their units: "1 hour 30 minutes". Nothing if it mixes months with days or times, as in Spark.
std::optional<Interval> parse_interval_units(std::string_view text);

/// The fields of a type, such as "1 02:03" for DAY TO MINUTE, alone or as format_interval() prints them.
std::optional<std::int64_t> parse_interval(std::string_view text, const DataType& type);

/// "INTERVAL '01:30' HOUR TO MINUTE".
std::string format_interval(std::int64_t amount, const DataType& type);

}  // namespace joinsim
