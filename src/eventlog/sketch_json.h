#pragma once

#include <nlohmann/json_fwd.hpp>

#include "eventlog/sketch.h"

namespace joinsim::eventlog {

/// Adds `tables`, `query`, `functions` and `observed` to a scenario.
void write_sketch(Sketch& sketch, nlohmann::ordered_json& scenario);

}  // namespace joinsim::eventlog
