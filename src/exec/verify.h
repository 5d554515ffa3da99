#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/executor.h"

namespace joinsim::exec {

struct StrategyCheck {
  enum class Outcome { Agrees, Differs, DiffersByChance, Skipped };

  Strategy strategy;
  Outcome outcome = Outcome::Skipped;
  std::string reason;  // of the last two outcomes
  std::size_t rows = 0;
  Seconds time;
};

/// The rows of one input of a join in each shuffle partition, under Spark's hash of the join's keys.
struct ShuffleCheck {
  Side side;
  std::vector<double> predicted, actual;
};

struct JoinCheck {
  int number = 0;
  JoinType type;
  double predicted_rows = 0, actual_rows = 0;
  std::vector<ShuffleCheck> shuffles;  // none for a join with no equality keys
};

struct Verification {
  std::vector<StrategyCheck> strategies;
  std::vector<JoinCheck> joins;

  [[nodiscard]] bool passed() const;
};

/// Runs the plan as it is and under each strategy, and sets the simulator's row counts beside the real ones.
Verification verify(const scenario::Scenario& scenario, const NodePtr& plan, const Inputs& inputs, std::uint64_t seed);

}  // namespace joinsim::exec
