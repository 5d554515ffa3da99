#pragma once

#include <vector>

#include "profile/relation.h"
#include "sim/file_splits.h"

namespace joinsim::sim {

/// The files that a scan opens, where `rows` is what is left of the table once its partitions are pruned. Each
/// partition has at least one file, so busy days have large files and quiet days small ones.
std::vector<LikeFiles> files_read(const scenario::Scenario& scenario, const Node& scan, const profile::Relation& rows);

/// How many folders hold the table's files.
double folders_of(const scenario::Scenario& scenario, const scenario::Table& table);

}  // namespace joinsim::sim
