#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.h"

namespace joinsim::prepare {

/// A complete scenario's query with its `rewrites` applied, as Spark SQL that returns the same rows.
/// Throws an InputError where a rewrite does not suit its join.
std::string rewritten_query(const scenario::Scenario& scenario);

/// The query with each pair of neighbouring joins swapped, wherever that returns the same rows.
std::vector<std::string> other_join_orders(const std::string& query, const scenario::Scenario& scenario);

}  // namespace joinsim::prepare
