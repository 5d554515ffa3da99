#pragma once

#include <string>
#include <string_view>
#include <vector>

// What EXPLAIN or df.explain() printed, in any mode, and however it was pasted.
namespace joinsim::plan_text {

/// Whether the text is a printed plan, rather than a scenario.
bool looks_like_plan(std::string_view text);

/// Its lines, without what show(), a SQL shell, a chat or a mail puts around each.
std::vector<std::string> unframed_lines(std::string_view pasted);

/// Its physical plan before AQE changed it, as the simple mode prints one. Throws an InputError if it holds none.
std::string physical_tree(std::string_view text);

}  // namespace joinsim::plan_text
