#pragma once

#include "parquet_module/interface.h"
#include "store/table_schema.h"

namespace joinsim::store {

/// What is kept of one file's footer.
struct Footer {
  std::size_t schema = 0;
  std::int64_t version = 0;  // of the file, when it was read
  std::vector<parquet_module::RowGroupFacts> row_groups;
};

struct Footers {
  std::vector<Footer> files;        // pairwise with the listing's
  std::vector<FileSchema> schemas;  // each once, in the order in which the files have them
};

/// Reads them in parallel, and checks them against the listing.
Footers read_footers(const std::shared_ptr<const Files>& files, const Listing& listing);

}  // namespace joinsim::store
