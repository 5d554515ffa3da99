#pragma once

#include <string>
#include <variant>

#include "core/units.h"
#include "plan/node.h"

namespace joinsim::advise {

/// One way in which two runs of a job are unlike.
struct Difference {
  struct Setting {
    std::string value;  // empty if it is not set
  };
  struct Input {
    Bytes size;
    double rows = 0, files = 0;
  };
  struct Plan {
    NodePtr plan;
  };
  struct Stage {
    Seconds takes, longest_task;
    double tasks = 0;
    Bytes spill;
  };
  using State = std::variant<std::monostate, Setting, Input, Plan, Stage>;  // the first where one run lacks it

  std::string of;
  State before, after;
};

}  // namespace joinsim::advise
