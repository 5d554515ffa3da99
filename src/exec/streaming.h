#pragma once

#include <map>
#include <optional>

#include "plan/node.h"
#include "scenario/scenario.h"

// A large table need not be held whole if each of its rows leads to rows of the result by itself. A slice of it then
// passes from its file to the result's on one thread, in memory that the last slice has just used.
namespace joinsim::exec {

/// The joins that a table's rows pass through, each with the side on which they come in.
using Route = std::map<const Node*, Side>;

struct Stream {
  std::string table;
  Route route;
};

/// Nothing unless one table is far larger than the others, and the plan allows it. The scenario's tables are open.
std::optional<Stream> find_stream(const scenario::Scenario& scenario, const NodePtr& plan);

}  // namespace joinsim::exec
