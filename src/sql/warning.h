#pragma once

#include <string>
#include <variant>
#include <vector>

#include "plan/expression.h"

// What looks like a mistake in a query that Spark would still run.
namespace joinsim::sql {
namespace warning {

struct HintWithoutJoin {};
struct HintOverridden {
  Strategy loser, winner;
};
struct HintOnUnknownTable {
  std::string hint, table;
  std::vector<std::string> known;
};
struct UnknownHint {
  std::string hint;
  std::vector<std::string> known;
};
/// A built-in function does not take the types that the scenario gives its arguments.
struct ArgumentsDoNotFit {
  std::string function;
  std::string error;  // that would have refused the query
};
/// How deep a recursion goes depends on the rows, so the plan holds a fixed number of levels.
struct RecursionCut {
  std::string name;
  int levels = 0;
};
/// A statement reads a table that an earlier one wrote to, and gets the rows that it had before.
struct ReadsAfterWrite {
  std::string table;
};

}  // namespace warning

using Warning =
    std::variant<warning::HintWithoutJoin, warning::HintOverridden, warning::HintOnUnknownTable, warning::UnknownHint,
                 warning::ArgumentsDoNotFit, warning::RecursionCut, warning::ReadsAfterWrite>;

}  // namespace joinsim::sql
