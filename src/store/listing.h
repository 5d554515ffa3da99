#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/value.h"

namespace joinsim::store {

/// One file of a table's rows.
struct ListedFile {
  Path path;
  std::uint64_t size = 0;
  /// Pairwise with the listing's `partitions`. Where there is none, the column is read from the file.
  std::vector<std::optional<Value>> partition;
  std::optional<std::int64_t> rows;   // as the table's metadata has them, deleted ones included
  std::vector<std::int64_t> deleted;  // rows of the file, in order
};

/// A column, or a part of one, in a table whose metadata has the schema.
struct ListedColumn {
  std::string name;
  DataType type;
  std::optional<int> id;                  // It is found by this in the files that have ids,
  std::vector<std::string> stored_names;  // and by any of these in the others.
  std::vector<ListedColumn> parts;        // pairwise with the fields of `type`
  std::string refusal;                    // why it cannot be read
};

/// Which Parquet files make up a table, and what is known of them before any is opened.
struct Listing {
  std::string format = "parquet";
  std::vector<ListedFile> files;
  std::vector<StructField> partitions;
  std::vector<ListedColumn> columns;  // none where only the files say
};

}  // namespace joinsim::store
