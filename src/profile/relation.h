#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/units.h"
#include "plan/expression.h"
#include "profile/distribution.h"
#include "scenario/scenario.h"

namespace joinsim::profile {

inline constexpr std::size_t kMostSlices = 12;

/// A column that is another plus a uniform draw.
struct Offset {
  int base = 0;  // a variable
  DistributionPtr amount;
};

/// A column that holds the least or the greatest value of a stored column within each group.
struct Extreme {
  const scenario::Column* of = nullptr;
  double group_rows = 1;
};

struct KeptRows;

/// One column within a slice.
struct Column {
  DistributionPtr values;
  int variable = 0;  // columns that are equal in every row share one
  std::optional<Offset> offset;
  bool is_ordered = false;     // it rises from each row to the next
  bool is_padding = false;     // an outer join filled it with NULL
  bool is_exhaustive = false;  // it tells apart rows that agree on the other keys, as a salt or a group key does
  int derived_from = 0;        // the variable that it was computed from, if any
  double copies = 1;           // how many rows explode() made of one

  const scenario::Table* table = nullptr;  // where it was read
  const scenario::Column* described = nullptr;
  int source = 0;                   // that scan
  double source_rows = kUnbounded;  // at most this many different rows of that scan remain
  bool follows_sample = false;      // of its measured table: see dependence.h
  bool is_retired = false;
  std::shared_ptr<const KeptRows> kept;  // null for all of that sample

  ExprPtr definition;  // over other columns of the slice, if it is computed
  std::optional<Extreme> extreme;
};

/// Rows whose columns are independent, apart from those that share a variable or a sample.
struct Slice {
  double rows = 0;
  std::map<int, Column> columns;  // by attribute id; a column stays after the plan has dropped it

  [[nodiscard]] const Column& of(const Attribute& attribute) const { return columns.at(attribute.id); }
  [[nodiscard]] const Column* find_variable(int variable) const;
  /// The variables of these columns, each as one of them.
  [[nodiscard]] Attributes variables_in(const Attributes& read) const;

  /// Gives these values to every column of a variable.
  void set_values(int variable, const Distribution& values);
  /// Stops keeping up to date the measured columns that equal none of these.
  void retire_all_but(const Attributes& live);
  /// Each row becomes `times` rows, on average.
  void repeat(double times, double clump = 1);
  /// A test that tells apart the rows of a clump has kept this share of them.
  void thin_clumps(double kept);
};

/// How many times as many rows a node has as a log measured: by its tables' sizes, and by pruning for each join.
struct Drift {
  double data = 1;
  std::map<int, double> by_join;

  [[nodiscard]] double total() const {
    double product = data;
    for (const auto& entry : by_join) product *= entry.second;
    return product;
  }
};

/// The share of a table that a logged scan reads.
struct FilesRead {
  double of_size = 1, of_files = 1;
};

/// The truth about a node's output: a few weighted slices.
struct Relation {
  std::vector<Slice> slices;
  std::optional<Bytes> observed_row_size;
  Drift drift;
  std::optional<FilesRead> files_read;

  [[nodiscard]] double rows() const;
  /// One column over all slices.
  [[nodiscard]] Distribution values_of(const Attribute& attribute) const;
  /// The mean size of an UnsafeRow of these columns.
  [[nodiscard]] Bytes row_size(const Attributes& attributes) const;
  /// The share of rows that are in the order of this column.
  [[nodiscard]] double ordered_share(const Attribute& attribute) const;

  void add(Slice slice);
  void add(Relation other);
  void scale(double factor);
  /// Merges the smallest slices, so that work does not multiply from join to join.
  void limit_slices(std::size_t most = kMostSlices);
};

Relation only_columns(const Relation& relation, const Attributes& kept);

/// What the profile knows besides the plan, and what it had to assume.
struct Context {
  const scenario::Scenario& scenario;
  std::vector<scenario::Assumption> assumed;
  bool follows_samples = true;
  std::size_t most_draws = std::numeric_limits<std::size_t>::max();  // for a column that is computed from several
  int last_temporary = -1'000'000;

  /// Notes it once. `key` overrides it.
  template <typename Guess>
  void assume(Guess guess, std::string key = "filters") {
    note({std::move(key), std::move(guess)});
  }
  void note(const scenario::Assumption& assumption);
  /// A column for a value that the plan computes but does not name.
  Attribute temporary(DataType type) { return {--last_temporary, "", type}; }
};

}  // namespace joinsim::profile
