#pragma once

#include "data/csv_read.h"
#include "store/listing.h"

namespace joinsim::store {

/// Whether it is named `key=value`.
bool is_partition(const Path& folder);

/// The files of a plain folder, with the partitions that its subfolders' names give. A partition column that is not
/// `declared` gets its type as in Spark.
Listing list_folder(const Location& folder, const std::vector<data::DeclaredColumn>& declared, const TimeZone& zone);

}  // namespace joinsim::store
