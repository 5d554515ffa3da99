#pragma once

#include <deque>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/logged_query.h"
#include "eventlog/skew.h"
#include "scenario/scenario.h"

// The tables that a logged query read, on their way to being a scenario's.
namespace joinsim::eventlog {

struct Source;

/// A column of a table, with what the log has shown about its values so far.
struct SourceColumn {
  Source* source = nullptr;
  std::string name;
  DataType type;
  bool is_type_guessed = false, is_partition = false;
  bool is_key = false, is_unique = false;
  std::optional<double> distinct;
  double nulls = 0;
  std::vector<HotSpot> hot_spots;
  int partitions = 1;                 // that the hot spots were seen in
  double width = 0, most_width = 0;   // of a string; 0 while unknown
  std::vector<SourceColumn*> equals;  // keys that it is joined to
};

struct Source {
  std::string name;
  std::optional<double> rows;
  double files = 1;
  std::string format;  // empty if it is no table of files
  bool is_sized = true;
  int tasks = 0;  // of its stage
  std::optional<Bytes> size, bytes_read;
  double unread_width = 0;  // that Spark believes the other columns to have, as far as the log gives them away
  std::optional<scenario::Buckets> buckets;
  std::deque<SourceColumn> columns;
  int more_columns = 0, more_width = 0;
};

/// What one scan read, and what it would have with no pruning by a join.
struct ScanSize {
  std::optional<double> rows;
  std::optional<Bytes> size, unpruned_size;
  double files = 1, unpruned_files = 1;
};
ScanSize size_of_scan(const QueryRun& run, const LoggedNode& leaf);

class Sources {
 public:
  /// Sizes each table by its largest scan. Throws an InputError if the log shows the size of none.
  Sources(LoggedQuery& query, const Application& application);

  /// The table's column whose values the expression has, or null.
  SourceColumn* origin_of(const ExprPtr& expr);
  Source& named(const std::string& name);

  std::list<Source> all;

 private:
  const plan_text::Reading& reading_;
};

}  // namespace joinsim::eventlog
