#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "exec/executor.h"

namespace joinsim::exec {

/// A dozen real rows of one join's inputs, with what the executor makes of them.
struct Specimen {
  struct Row {
    std::vector<Value> values, key;
    std::int32_t hash = 0;  // Spark's, of the key
  };
  struct Input {
    std::vector<std::string> tables;
    Attributes columns;
    Exprs keys;
    std::vector<Row> rows;
  };
  /// The places of a left and a right row. In the output, -1 is no row.
  using Pair = std::array<int, 2>;

  Join join;
  std::array<Input, 2> inputs;
  std::vector<Pair> matches, output;
};

/// `join` is a node of a physical plan over the scenario's tables. Rows that match are preferred, beside a few that do
/// not.
Specimen specimen_of(const scenario::Scenario& scenario, const NodePtr& join, std::uint64_t seed);

}  // namespace joinsim::exec
