#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace joinsim::scenario {

/// JSON with comments. Throws an InputError for broken syntax, a repeated key, or text beyond the limits.
nlohmann::ordered_json parse_json(std::string_view text);

}  // namespace joinsim::scenario
