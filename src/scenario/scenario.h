#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "conf/conf.h"
#include "core/files.h"
#include "core/units.h"
#include "core/value.h"
#include "scenario/assumption.h"
#include "scenario/cluster.h"
#include "scenario/measurement.h"
#include "scenario/observed.h"

namespace joinsim::data {
class StoredTable;
}
namespace joinsim::measure {
class MeasuredTable;
}

// A scenario, typed and checked: the truth about the data and the cluster.
namespace joinsim::scenario {

/// How the rows that `nulls` and `values` leave over get their value. Numbers lie on the type's number line (see
/// to_number), and row numbers start at 0.
enum class Pattern {
  Sequence,    // min + floor(row / repeat) * step: `unique` and `repeat`
  Drawn,       // min + k * step, for k below `distinct`: uniform, or with weight (k + 1)^-zipf
  Continuous,  // uniform in [min, max)
  RandomText,  // `width` random hexadecimal digits
  After,       // the column `after`, plus a uniform draw from by_min to by_max, whole unless the type is floating
  Referenced,  // from the table's entry in `references` that names this column
  Collection,  // row i has the rows of `parts` from floor(i * length) up to floor((i + 1) * length)
};

struct Column {
  std::string name;
  DataType type;
  Pattern pattern = Pattern::Drawn;
  double min = 1, max = 0, step = 1, repeat = 1, distinct = 1, zipf = 0;
  double nulls = 0;
  std::vector<std::pair<Value, double>> values;  // each with its share of all rows
  std::string after;
  double by_min = 0, by_max = 0;
  int width = 0;              // of a string; a number is zero-padded to it
  double length = 1;          // the mean entries of an array or a map
  std::vector<Column> parts;  // one for each part of a nested type
  bool described = false;     // the user gave more than its type
  bool is_listed = false;     // under `columns`, rather than only named elsewhere
  bool unnamed = false;       // one of `more_columns`

  // What the file gave. complete() assumes the rest, turns rows into shares, and sets `max` for every pattern but text.
  bool type_given = false, min_given = false, length_given = false;
  bool pattern_given = false;      // it says where the rows that `nulls` and `values` leave over lie
  double null_rows = 0;            // `nulls` as "1000 rows"
  std::vector<double> value_rows;  // likewise, pairwise with `values`; may be empty
  bool nulls_given = false;

  // Of a measured table's column. Its pattern then only comes near its measurement, and `after` may go with any.
  std::optional<Measurement> measurement;
  std::optional<Bytes> stored_bytes;  // of a row, in the files
  std::optional<bool> grows;          // whether more rows would bring more values

  /// The share of rows that `nulls` and `values` leave to the pattern.
  [[nodiscard]] double pattern_share() const;
  bool operator==(const Column&) const = default;
};

/// A further column in which a share of the rows equal the row that they refer to, as a return repeats its sale's
/// store.
struct Copy {
  std::string column, table_column;
  double share = 1;  // of the rows that find a row of the other table, and in which neither column is NULL
  bool operator==(const Copy&) const = default;
};

/// A share `match` of the rows take these columns from one row of `table`; the others take keys that it lacks.
struct Reference {
  std::vector<std::string> columns;
  std::string table;
  std::vector<std::string> table_columns;  // pairwise with `columns`
  double match = 1;  // between measured tables, how many rows one with no NULL in its key finds, on average
  std::vector<Copy> copies;
  bool is_one_to_one = false;  // no two rows take the same one, as in the source of a MERGE
  bool operator==(const Reference&) const = default;
};

struct Buckets {
  int count = 0;
  std::vector<std::string> by;
  bool sorted = false;
  bool operator==(const Buckets&) const = default;
};

struct Statistics {
  bool unknown = false;
  std::optional<Bytes> size;
  std::optional<double> rows;
};

/// How much of a CSV file to read. No cheaper part of such a file tells its rows or its columns' types.
struct Extent {
  bool reads_rows = true;
  std::optional<std::vector<std::string>> columns;  // all of them by default

  [[nodiscard]] bool is_whole() const { return reads_rows && !columns; }
};

struct Table {
  std::string name;
  double rows = 0;
  Bytes size;  // on disk
  double files = 1;
  std::string format = "parquet";
  std::vector<std::string> partitioned_by;
  std::vector<std::string> clustered_by;  // within each partition; of a JDBC source, the column that divides it
  bool merges_on_read = false;
  bool is_made = false;  // by a statement of the script
  bool catalog = true;
  TimeZone zone;  // of timestamps that name none
  std::optional<Seconds> read_time;
  std::optional<Statistics> stats;
  std::optional<Buckets> buckets;
  std::vector<Column> columns;  // in table order, `more_columns` last
  std::vector<Reference> references;

  // Real rows, or what `describe` saved of some. Measuring fills in the amounts and the columns' distributions.
  std::optional<std::vector<std::vector<Value>>> data;
  std::optional<Location> path, measurements;
  Extent extent;
  std::shared_ptr<const data::StoredTable> stored;  // once opened
  std::shared_ptr<const measure::MeasuredTable> measured;
  double growth = 1;  // its rows for each that was measured

  // What the file gave, with `scale` applied; complete() derives the rest.
  bool rows_given = false, size_given = false, files_given = false, more_columns_given = false, format_given = false;
  double scale = 1;  // already in rows, size and files; complete() carries it to the ranges of join keys

  [[nodiscard]] bool has_real_rows() const { return data || path; }
  [[nodiscard]] bool is_lake() const { return format == "delta" || format == "iceberg"; }
  [[nodiscard]] bool is_jdbc() const { return format == "jdbc"; }
  /// Delta and Iceberg keep their rows in Parquet files.
  [[nodiscard]] std::string file_format() const { return is_lake() ? "parquet" : format; }
  [[nodiscard]] bool is_columnar() const { return file_format() == "parquet" || format == "orc"; }
  [[nodiscard]] bool is_measured() const { return has_real_rows() || measurements; }
  /// By name, ignoring case; null if there is none.
  [[nodiscard]] const Column* find(std::string_view column) const;
  [[nodiscard]] Column* find(std::string_view column);
  /// A column, or a part of one such as `lines.element.price`.
  [[nodiscard]] const Column* find_part(std::string_view path) const;
  [[nodiscard]] Column* find_part(std::string_view path);
  /// The entry of `references` that names the column, or null.
  [[nodiscard]] const Reference* reference_of(std::string_view column) const;
};

/// The entries of a nested column, as a table of its parts.
Table entries_of(const Table& table, const Column& column);

/// The column with only those fields that `type` has.
Column narrowed_to(Column column, const DataType& type);

/// A fix applied to one join.
struct Rewrite {
  enum class Nulls { Keep, Split, Spread };
  int salt = 0;
  bool salt_hot_keys_only = false;
  Nulls nulls = Nulls::Keep;
  double bin_width = 0;
  bool broadcast_hot = false;
};

struct Function {
  std::optional<double> keeps;  // as a filter
  Seconds time_per_row;
  bool python = false;
  std::optional<Bytes> worker_memory;  // of each Python worker
  std::optional<DataType> returns;
  std::optional<double> length;  // of the array that it returns
};

struct Scenario {
  std::string name, description;
  Conf conf;
  Cluster cluster;
  std::vector<Table> tables;
  std::string query;
  bool is_plan = false;                             // `query` holds the tree of a plan that Spark printed
  bool has_script_settings = false;                 // `conf` has taken those that the query SETs before anything runs
  TimeZone zone;                                    // spark.sql.session.timeZone
  std::optional<std::int64_t> today;                // complete() assumes it if the query reads the clock
  std::string strategy;                             // empty, or as --strategy spells it
  int strategy_join = 0;                            // the one join that it applies to, or 0 for all
  std::map<int, std::array<std::string, 2>> hints;  // for the sides of a plan's joins, spelt as `strategy` is
  std::map<int, Rewrite> rewrites;
  std::map<std::string, Function> functions;  // by lower-case name
  std::map<std::string, double> filters;
  std::map<std::string, Observation> observed;
  std::map<std::string, double> observed_costs;  // observed.costs: unit costs, by name, that override the model's
  LoggedRun logged;

  std::vector<Assumption> assumptions;
  std::vector<Warning> warnings;
  std::vector<std::string> unmodelled_settings;  // that it sets, and the prediction leaves out

  [[nodiscard]] bool runs_python() const;
  /// Whether a log measured its plan, so that rows are as they were and are not derived.
  [[nodiscard]] bool is_logged() const { return is_plan && !logged.stages.empty(); }
  /// By name, ignoring case; null if there is none.
  [[nodiscard]] const Table* find(std::string_view table) const;
  [[nodiscard]] Table* find(std::string_view table);
};

}  // namespace joinsim::scenario
