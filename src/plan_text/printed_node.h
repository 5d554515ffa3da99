#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joinsim::plan_text {

inline constexpr int kMostOperators = 50'000, kDeepestPlan = 600;

/// A physical operator, as Spark prints it.
struct PrintedNode {
  std::string name;  // Spark's own, with no vendor's prefix and nothing after the first word
  std::string text;  // its line, without the tree's drawing
  int line = 0;      // from 0. What a ReusedExchange repeats keeps the lines of the original
  std::vector<PrintedNode> inputs, subqueries;
};

/// Where the operator starts in a line of a tree, after the drawing of its branches.
std::size_t indent_of(std::string_view line);

/// Reads a tree with one operator a line, as the simple mode of EXPLAIN prints it. A reused exchange or subquery gets
/// what it repeats as its input. Throws an InputError if there is no operator, or past the limits above.
PrintedNode parse_tree(std::string_view text);

}  // namespace joinsim::plan_text
