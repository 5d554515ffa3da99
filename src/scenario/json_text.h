#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace joinsim::scenario {

/// JSON with comments. Throws an InputError for broken syntax, a repeated key, or text beyond the limits.
nlohmann::ordered_json parse_json(std::string_view text);

/// A number to four digits, or more where it has more before the point, as people would write it in a scenario.
double figure(double number);

}  // namespace joinsim::scenario
