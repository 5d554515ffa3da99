#pragma once

#include <string>

#include "scenario/scenario.h"

namespace joinsim::scenario {

/// Sets it in `conf`. The scenario notes a key that Spark lacks, or that no prediction depends on.
void take_setting(const std::string& key, const std::string& value, Conf& conf, Scenario& scenario);

TimeZone session_zone(const Conf& conf);

}  // namespace joinsim::scenario
