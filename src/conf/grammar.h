#pragma once

#include <string>
#include <string_view>

#include "conf/settings.h"

namespace joinsim {

/// A value in Spark's grammar (JavaUtils, ConfigHelpers), as bytes, seconds, a plain number, or 1 for true. Text is 0.
/// Throws an InputError for what Spark would refuse.
double parse_setting(const Setting& setting, std::string_view text);

/// A size as Spark's grammar writes it, in the largest unit that divides it: "1536m".
std::string spark_size(Bytes bytes);

}  // namespace joinsim
