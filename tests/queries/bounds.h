#pragma once

#include "answers.h"

namespace joinsim::cases {

/// How `answer` breaks a line such as "shuffle_bytes 1GiB..2GiB", or nothing if it keeps to it.
std::optional<std::string> breach_of(const std::string& bound, const Json& answer);

}  // namespace joinsim::cases
