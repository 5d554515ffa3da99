#pragma once

#include "advise/checklist.h"

// Advice about Delta and Iceberg tables, and about JDBC sources.
namespace joinsim::advise {

/// The result refers to the trial.
std::vector<Suspicion> storage_suspicions(const Trial& trial);

/// The settings for a storage-partitioned join, if some join shuffles two partitioned Iceberg tables.
Moves partition_join_moves(const Trial& trial);

}  // namespace joinsim::advise
