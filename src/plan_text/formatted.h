#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// EXPLAIN FORMATTED, and the SQL tab: a tree of numbered names, and then the details of each.
namespace joinsim::plan_text {

/// Whether this line of a tree ends in an operator's number, as "Filter (2)" does.
bool is_formatted(std::string_view line);

/// The tree whose root is `lines[root]`, as the simple mode prints it, with its subqueries in their places.
/// `tree_from` gives the lines of the tree at a root.
std::vector<std::string> unformatted(const std::vector<std::string>& lines, std::size_t root,
                                     const std::function<std::vector<std::string>(std::size_t)>& tree_from);

}  // namespace joinsim::plan_text
