#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/node.h"
#include "plan_text/printed_node.h"
#include "plan_text/source_name.h"
#include "sql/analyze.h"

// Spark's physical plan, as text, becomes the logical plan that it was made from. Exchanges, sorts and partial steps
// that Spark's planner added are left out, since ours adds them again, or others under other settings.
namespace joinsim::plan_text {

/// What the plan's scans show of one table.
struct PrintedTable {
  struct Column {
    std::string name;
    DataType type;
    bool is_type_guessed = false, is_partition = false;
    std::int64_t id = 0;  // Spark numbers a table's columns in order, so gaps give away those that are not read
  };
  std::string name;
  std::string format;    // empty if it is no table of files
  bool is_sized = true;  // Spark knows no size for an RDD or a JDBC source
  SourceAddress address;
  std::vector<Column> columns;
  int buckets = 0;
  std::vector<std::string> bucket_columns;
  bool has_sorted_buckets = false;
};

struct PrintedJoin {
  int line = 0;
  JoinAlgorithm algorithm = JoinAlgorithm::SortMerge;
  std::optional<Side> build;
  bool is_skew_split = false;
  std::vector<std::int64_t> columns;  // see ids_in()
};

struct Reading {
  sql::Analysis analysis;  // the plan, and what it shows about the tables. It has no syntax and no sites
  std::vector<PrintedTable> tables;
  std::map<int, PrintedJoin> joins;            // by number
  std::map<int, int> scan_lines, first_steps;  // the line of each scan, and of each aggregate's lowest step
  std::map<int, NodePtr> rows_of_line;         // what each line puts out, before any pruning filter was added
};

struct ReadOptions {
  const Catalog& catalog;  // a table that it lacks has the columns that are printed
  sql::Semantics semantics;
  bool is_measured = false;  // scans and filters get numbers too, so that no two are taken for the same
  /// Whether a table's size is already that of the partitions which its filters keep.
  std::function<bool(const PrintedTable&)> is_size_pruned;
};

Reading read_plan(const PrintedNode& root, const ReadOptions& options);

}  // namespace joinsim::plan_text
