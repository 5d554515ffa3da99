#pragma once

#include "data/csv_read.h"
#include "data/stored_table.h"
#include "store/arrow_type.h"
#include "store/listing.h"

// One schema for a table whose files may each have their own.
namespace joinsim::store {

/// The columns that some of a table's files share.
struct FileSchema {
  Path first_file;
  std::vector<ArrowType> columns;
};

/// Where those files keep one of the table's columns.
struct ColumnSource {
  std::optional<int> index;  // none if they lack it
  DataType type;             // the table's, with fields named as the files name them
};

struct TableSchema {
  std::vector<data::StoredColumn> columns;
  std::vector<std::optional<std::size_t>> partitions;  // for each column, its place among the listing's
  std::vector<std::vector<ColumnSource>> sources;      // for each FileSchema and column
};

/// The listing's columns if it has any. Otherwise those of every file, matched by name in any case, each with a type
/// that holds all of its values.
TableSchema merge_schemas(const std::vector<FileSchema>& schemas, const Listing& listing,
                          const std::vector<data::DeclaredColumn>& declared, const TimeZone& zone);

}  // namespace joinsim::store
