#pragma once

#include <nlohmann/json_fwd.hpp>

#include "conf/conf.h"
#include "eventlog/query_run.h"

namespace joinsim::eventlog {

/// Adds `spark`, `conf` and `cluster` to a scenario: the query's settings, the executors that it had, and the rates of
/// the hardware as far as its tasks show them. Returns the settings.
Conf write_cluster(const Application& application, const QueryRun& run, nlohmann::ordered_json& scenario);

}  // namespace joinsim::eventlog
