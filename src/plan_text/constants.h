#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plan/expression.h"

// Spark prints constants with no quotes and no types.
namespace joinsim::plan_text {

/// `text` as the type `like` if it fits, and otherwise as the type that it looks like.
ExprPtr constant_of(std::string_view text, const std::optional<DataType>& like, const TimeZone& zone);

/// The tree with "?" for each constant in its expressions, since any of them may be secret or personal.
std::string with_constants_hidden(std::string_view tree);

}  // namespace joinsim::plan_text
