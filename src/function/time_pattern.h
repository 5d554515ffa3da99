#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/calendar.h"

// Spark's patterns for dates and times, such as "yyyy-MM-dd HH:mm". A letter that joinsim lacks throws Unmatched.
namespace joinsim {

std::string write_time(std::int64_t instant, const TimeZone& zone, std::string_view pattern);

/// Nothing if the text does not fit the pattern, or names no real time.
std::optional<WrittenTime> read_time(std::string_view text, std::string_view pattern);

}  // namespace joinsim
