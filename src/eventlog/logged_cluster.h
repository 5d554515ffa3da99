#pragma once

#include <nlohmann/json_fwd.hpp>

#include "eventlog/query_run.h"
#include "scenario/scenario.h"

namespace joinsim::eventlog {

/// Adds `spark`, `conf` and `cluster` to a scenario: the query's settings, and the executors that it had.
void write_settings(const Application& application, const Query& query, nlohmann::ordered_json& scenario);

/// Adds the hardware's rates, where the tasks show that they differ from those of `usual`, the scenario so far.
void write_rates(const QueryRun& run, const scenario::Scenario& usual, nlohmann::ordered_json& scenario);

}  // namespace joinsim::eventlog
