#pragma once

#include <optional>

#include "advise/evaluator.h"

// One-off work on tables. In each result, `seconds_without` is the query's time once the work is done.
namespace joinsim::advise {

/// Buckets the tables that a join shuffles straight from their files.
std::optional<Change> bucketing_for(const scenario::Document& document, const Trial& trial, const NodePtr& join,
                                    Evaluator& evaluator);

/// Refreshes a table's stored statistics.
std::optional<Change> statistics_for(const scenario::Document& document, const scenario::Table& table,
                                     Evaluator& evaluator);

}  // namespace joinsim::advise
