#pragma once

#include <cstddef>
#include <optional>
#include <variant>

#include "plan/shape.h"
#include "sim/failure.h"

// How an answer hangs on a guess.
namespace joinsim::advise {

/// A figure that was tried in place of an assumed one.
struct OtherFigure {
  enum class Unit { Count, Bytes, Rows, NewestRows, Columns, DistinctValues, ShareOfRows };
  double amount = 0;
  Unit unit;
};

/// What becomes of the answer.
namespace turn {

struct Rows {
  std::optional<int> join;  // none for the query's result
  double before = 0, after = 0;
};
struct Time {
  Seconds after;
};

}  // namespace turn

struct Hinge {
  struct Turn {
    OtherFigure at;
    std::variant<sim::Outcome, turn::Rows, Shape, turn::Time> to;
  };
  /// The guess leaves a join or a filter with no rows at all.
  struct Empties {
    std::optional<int> join;
  };

  std::size_t assumption = 0;  // its place among the answer's
  std::variant<Turn, Empties> how;
};

}  // namespace joinsim::advise
