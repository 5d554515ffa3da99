#pragma once

#include <map>
#include <string>
#include <vector>

#include "eventlog/logged_cluster.h"

namespace joinsim::eventlog {

/// The speeds of a host's link, disk and storage, by their keys in `cluster`, where the tasks show them.
std::map<std::string, std::string> rates_of(const std::vector<const QueryRun*>& runs, const Fleet& fleet);

}  // namespace joinsim::eventlog
