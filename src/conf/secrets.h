#pragma once

#include <string_view>

namespace joinsim {

/// Stands in for the value of a setting that may be secret.
inline constexpr std::string_view kHiddenValue = "(hidden)";

/// Whether a name holds a word such as "password" or "user".
bool speaks_of_secrets(std::string_view text);

/// Whether a setting's value could be a password, a key, or the name of a person or a machine. It errs toward yes: only
/// flags, amounts, and plain words under Spark's own keys are taken to be safe.
bool may_be_secret(std::string_view key, std::string_view value);

}  // namespace joinsim
