#pragma once

#include <map>
#include <vector>

#include "eventlog/sources.h"

namespace joinsim::eventlog {

/// For each shuffle whose hot keys no table's column could be given, each one's share of its rows.
using HotKeys = std::map<const LoggedNode*, std::vector<double>>;

/// Gives the columns that joins compare the ranges that yield the measured rows, and the NULLs and hot values that
/// their tasks' rows show.
HotKeys fit_keys(LoggedQuery& query, Sources& sources);

}  // namespace joinsim::eventlog
