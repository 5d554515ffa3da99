#pragma once

#include <string>

namespace joinsim::prepare {

/// SQL that is fit to show or to share: settings, options, addresses and cipher keys that may be secret are hidden.
/// It plans as before. Text that is not made of SQL's tokens throws an InputError.
std::string without_secrets(const std::string& query);

}  // namespace joinsim::prepare
