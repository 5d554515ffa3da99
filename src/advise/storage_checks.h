#pragma once

#include "advise/checklist.h"

// Advice about Delta and Iceberg tables, and about JDBC sources.
namespace joinsim::advise {

/// The result refers to the trial.
std::vector<Suspicion> storage_suspicions(const Trial& trial);

/// Whether a stage has so few tasks because a JDBC source has so few connections.
bool waits_for_connections(const Trial& trial, const sim::StageResult& stage);

/// The settings for a storage-partitioned join, if some join shuffles two partitioned Iceberg tables.
Moves partition_join_moves(const Trial& trial);

}  // namespace joinsim::advise
