#pragma once

#include <vector>

#include "profile/relation.h"
#include "sim/file_splits.h"

namespace joinsim::sim {

/// The files that a scan opens, where `rows` is what is left of the table once its partitions are pruned. Each
/// partition has at least one file, so busy days have large files and quiet days small ones.
/// Their statistics leave a share `opened` of each partition's.
std::vector<LikeFiles> files_read(const scenario::Scenario& scenario, const scenario::Table& table, const Node& scan,
                                  const profile::Relation& rows, double opened);

/// The rows of each partition by a column with these values, from the largest down to the `most`-th.
std::vector<double> rows_of_partitions(const profile::Distribution& values, double rows, std::size_t most);

/// How many folders hold the table's files.
double folders_of(const scenario::Scenario& scenario, const scenario::Table& table);

}  // namespace joinsim::sim
