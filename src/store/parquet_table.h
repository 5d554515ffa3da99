#pragma once

#include "data/csv_read.h"
#include "data/stored_table.h"
#include "store/listing.h"

namespace joinsim::store {

/// The listed files as one table, whose pieces are their row groups. It reads every footer now, in parallel, and keeps
/// no file open.
std::shared_ptr<const data::StoredTable> parquet_table(const Location& path, Listing listing,
                                                       const std::vector<data::DeclaredColumn>& declared,
                                                       const TimeZone& zone);

}  // namespace joinsim::store
