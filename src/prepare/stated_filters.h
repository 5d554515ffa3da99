#pragma once

#include "scenario/scenario.h"
#include "sql/analyze.h"

namespace joinsim::prepare {

/// Adds each key of `filters` again as the optimiser would leave it, with its casts and with its constants folded. The
/// profile looks conditions up by their text, so a key then matches however it is spelt.
void restate_filters(scenario::Scenario& scenario, const NodePtr& analyzed, const sql::Semantics& semantics);

}  // namespace joinsim::prepare
