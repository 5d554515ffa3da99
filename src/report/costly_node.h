#pragma once

#include <string>

#include "sim/prediction.h"

namespace joinsim::report {

struct CostlyNode {
  const Node* node = nullptr;  // of the final plan
  std::string why;
};

/// The operator at which the query fails, or else the one that its longest stage spends most on.
CostlyNode costly_node(const sim::Prediction& prediction);

}  // namespace joinsim::report
