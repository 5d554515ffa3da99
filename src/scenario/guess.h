#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Settles each column that still has no pattern, so that the constants which the query tests it against occur in it.
void guess_open_columns(Scenario& scenario, Table& table, const QueryUsage& usage);

/// Whether the name stands as a word of its own in a query in lower case. It errs towards yes.
bool mentions(std::string_view query, const std::string& name);

}  // namespace joinsim::scenario
