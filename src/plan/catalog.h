#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/units.h"
#include "plan/expression.h"

namespace joinsim {

/// What ANALYZE TABLE ... FOR COLUMNS stores. Only the cost-based optimiser reads it.
struct ColumnStatistics {
  double distinct = 0;
  double nulls = 0;
  std::optional<double> min, max;  // on the type's number line; none for strings
  double average_length = 0;
};

struct CatalogColumn {
  std::string name;
  DataType type;
  std::optional<ColumnStatistics> statistics;
};

/// The formats of rows that CACHE TABLE keeps, as far as they fit in memory or on the executors' disks alone.
inline constexpr std::string_view kInMemory = "memory", kOnDisk = "disk";

inline bool is_cache_format(std::string_view format) { return format == kInMemory || format == kOnDisk; }
/// Delta and Iceberg list their files in a log, with each column's least and greatest value.
inline bool is_lake_format(std::string_view format) { return format == "delta" || format == "iceberg"; }

/// What Spark knows or believes about a table before it reads it.
struct CatalogTable {
  std::string name;
  std::vector<CatalogColumn> columns;
  std::string format = "parquet";
  bool is_values = false;             // rows written in the query: a LocalRelation
  bool in_catalog = true;             // or else read by path
  bool is_open = false;               // it may have columns that nobody described
  bool size_is_known = true;          // false for a source that reports no size
  Bytes file_bytes;                   // what listing the files shows
  std::optional<Bytes> stored_bytes;  // the catalog's statistics, however stale
  std::optional<double> stored_rows;
  std::vector<std::string> partition_columns;
  int buckets = 0;
  std::vector<std::string> bucket_columns;
  bool has_one_sorted_file_per_bucket = false;
  bool merges_on_read = false;        // a changed row is marked as deleted, and its file stays
  std::optional<double> listed_rows;  // that Iceberg's manifests count
  /// How many values each partition column has, for a scan that keeps Iceberg's partitions apart.
  std::vector<double> partition_values;

  /// Lists the files that may hold a row which passes the filter, and gives their share of the bytes.
  std::function<double(const Node& scan, const ExprPtr& filter)> share_in_partitions;
};

struct CatalogFunction {
  std::string name;
  bool python = false;
  std::optional<DataType> returns;
};

struct Catalog {
  std::vector<std::shared_ptr<const CatalogTable>> tables;
  std::vector<CatalogFunction> functions;
};

}  // namespace joinsim
