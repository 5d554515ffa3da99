#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joinsim {

struct Property {
  std::string key, value;
  int line = 0;  // where it starts
};

/// The settings of a file such as spark-defaults.conf, in order, as java.util.Properties reads them. A later
/// one overrides an earlier one. Throws an InputError for a line that is no setting.
std::vector<Property> parse_properties(std::string_view text);

}  // namespace joinsim
