#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scenario/scenario.h"

namespace joinsim::scenario {

/// A table that a MERGE, UPDATE or DELETE changes.
struct ChangedTable {
  std::string name;
  std::vector<std::pair<ColumnName, std::string>> keys;  // the source's, each with the table's own
  std::string copied_from;                               // the source's table, if SET * or INSERT * reads it
  bool is_source_grouped = false;                        // so that its table may repeat a key
};

/// What the query shows about the tables.
struct QueryUsage {
  std::vector<ChangedTable> changed;
  std::vector<std::pair<ColumnName, DataType>> undescribed;  // named by the query alone, with the type its use implies
  std::vector<std::pair<ColumnName, ColumnName>> join_keys;  // left side first
  std::vector<std::pair<ColumnName, Value>> compared_with;   // constants that a column is tested against
  std::vector<std::vector<ColumnName>> deduplicated_by;
  std::vector<ColumnName> read;
  bool reads_all = false;       // or else its answer needs no other column
  bool has_statements = false;  // several, of which one may keep its rows for the next
  bool reads_clock = false;
  std::vector<ColumnName> compared_with_clock;
  std::set<std::string> fully_named;    // tables that it shows to have no further columns
  std::set<std::string> matched_whole;  // tables that must have as many columns as another
};

/// The tables that the query may name, and those that they are drawn from. No other can touch the answer.
std::vector<Table*> reachable_tables(Scenario& scenario);

/// Assumes what is missing, and records it: the undescribed columns, the keys of joins, unnamed columns, and each
/// table's rows, size and files. Measured tables must have been opened, and are left alone.
void complete(Scenario& scenario, const QueryUsage& usage);

/// The bytes that one row's value of this column takes in the table's files, before any scaling to the table's `size`.
Bytes bytes_on_disk(const Table& table, const Column& column);

/// The scenario with `factor` times the rows in every described table, keeping skew and match rates. Before complete().
void scale_tables(Scenario& scenario, double factor);

/// Makes each table with real rows stand for itself alone. False if they all did.
bool drop_stated_sizes(Scenario& scenario);

}  // namespace joinsim::scenario
