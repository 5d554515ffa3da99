#pragma once

#include <map>
#include <memory>
#include <vector>

#include "plan/node.h"
#include "scenario/scenario.h"

namespace joinsim::profile {
class Profiler;
}

namespace joinsim::exec {

/// What the simulator expects of the rows that the executor is about to make.
class Forecast {
 public:
  Forecast(const scenario::Scenario& scenario, NodePtr plan);

  [[nodiscard]] double rows(const NodePtr& node) const;
  [[nodiscard]] std::vector<double> rows_per_partition(const NodePtr& join, Side side, int partitions) const;

  /// The tables' columns that the plan reads, and the most that its operators hold at once.
  [[nodiscard]] Bytes peak_memory() const;

  /// The most rows of any table or operator.
  [[nodiscard]] double most_rows() const;

 private:
  struct Memory {
    double held = 0, peak = 0;  // bytes, once a node has run and while it does
  };
  [[nodiscard]] Memory memory_of(const NodePtr& node, const Attributes& wanted) const;

  const scenario::Scenario& scenario_;
  NodePtr plan_;
  std::map<NodePtr, NodePtr> as_executed_;  // without runtime filters and partial aggregates, which exec skips
  std::shared_ptr<profile::Profiler> profiler_;
};

}  // namespace joinsim::exec
