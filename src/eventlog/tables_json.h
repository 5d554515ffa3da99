#pragma once

#include <nlohmann/json_fwd.hpp>

#include "eventlog/sources.h"

namespace joinsim::eventlog {

/// A scenario's `tables`.
nlohmann::ordered_json tables_json(const Sources& sources);

nlohmann::ordered_json count_json(double count);

/// Four digits, and never more than `share`, so that shares which add up to one still do.
double rounded_share(double share);

}  // namespace joinsim::eventlog
