#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joinsim {

/// The keys and values of a file such as spark-defaults.conf, in order, as java.util.Properties reads them. A later
/// pair overrides an earlier one. Throws an InputError for a line that is no setting.
std::vector<std::pair<std::string, std::string>> parse_properties(std::string_view text);

}  // namespace joinsim
