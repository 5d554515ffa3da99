#pragma once

#include <map>
#include <optional>

#include "plan/node.h"
#include "scenario/scenario.h"

// A large table need not be held whole while operators treat each of its rows by itself. A slice of it then passes from
// its file through them on one thread, in memory that the last slice has just used.
namespace joinsim::exec {

/// Operators that only move rows about, or only prepare or save work for one above. The executor passes over them.
bool changes_no_rows(const Node& node);

/// The joins that a table's rows pass through, each with the side on which they come in.
using Route = std::map<const Node*, Side>;

struct Stream {
  std::string table;
  Route route;
  const Node* end = nullptr;  // the aggregate or limit that takes the slices, or null if they reach the result
};

/// Nothing unless one table is far larger than the others, and the plan allows it. The scenario's tables are open.
std::optional<Stream> find_stream(const scenario::Scenario& scenario, const NodePtr& plan);

}  // namespace joinsim::exec
