#pragma once

#include <optional>

#include "advise/evaluator.h"

// One-off work on tables. Nothing comes back unless the query then succeeds.
namespace joinsim::advise {

/// Buckets the tables that a join shuffles straight from their files.
std::optional<Fix> bucketing_for(const scenario::Document& document, const Trial& trial, const NodePtr& join,
                                 Evaluator& evaluator);

/// Refreshes a table's stored statistics.
std::optional<Fix> statistics_for(const scenario::Document& document, const scenario::Table& table,
                                  Evaluator& evaluator);

/// Whether the table lies in many files that cost more to open than to read.
bool has_small_files(const scenario::Table& table);

/// Rewriting such a table into large files, if that speeds up the job.
std::optional<Fix> compaction_for(const scenario::Document& document, const Trial& trial, const scenario::Table& table,
                                  Evaluator& evaluator);

}  // namespace joinsim::advise
