#pragma once

#include "plan/node.h"
#include "profile/relation.h"

// Rows that one query writes or caches, and another reads.
namespace joinsim::profile {

/// A table of these rows, in that many files. Its columns have no more than what decides their size.
scenario::Table table_of(const Relation& rows, const Attributes& columns, const Write& write, double files);

/// The same rows as a scan of that table gives them. `columns` stand pairwise with the scan's.
Relation read_back(const Relation& rows, const Attributes& columns, const Scan& scan);

}  // namespace joinsim::profile
