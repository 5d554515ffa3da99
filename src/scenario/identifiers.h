#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Whether the name ends as those of identifiers do.
bool sounds_like_id(const std::string& column);

/// Gives a value for nearly every row to the open columns that tell rows apart: those that the query deduplicates by,
/// and those named like their table's own id. Call it after the keys of joins are settled.
void guess_identifiers(Scenario& scenario, const QueryUsage& usage);

}  // namespace joinsim::scenario
