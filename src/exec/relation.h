#pragma once

#include <map>
#include <span>

#include "data/column.h"
#include "data/parallel.h"
#include "plan/expression.h"

namespace joinsim::exec {

using data::Array;
using data::Column;
using data::Flag;
using data::kBatchRows;
using data::kMorselRows;
using data::kNoRow;
using data::Row;

/// The rows that a node outputs, with only the columns that something above it reads.
struct Relation {
  std::size_t rows = 0;
  std::map<int, Column> columns;  // by attribute id

  [[nodiscard]] Relation only(const IdSet& ids) const;
  [[nodiscard]] std::size_t row_bytes() const;
};

/// Fills a new relation with chosen rows of `source`. Threads may fill different rows at once.
class Gather {
 public:
  /// With `pads`, a chosen row may be kNoRow, which gives NULLs.
  Gather(const Relation& source, std::size_t rows, bool pads = false);

  /// Copies at most kMorselRows rows to the result's rows from `at` on. It overwrites `chosen`.
  void copy(std::size_t at, std::span<Row> chosen) const;

  Relation finish() &&;

 private:
  const Relation& source_;
  Relation result_;
  Array<Flag> padding_;  // the NULL marks of every column that has no others
};

/// A few rows of a column, on the calling thread, which is about to read them.
Column take(const Column& column, std::span<const Row> rows);

/// Any number of rows, in parallel.
Relation take(const Relation& relation, std::span<const Row> rows);

/// The rows whose flag is 1. If that is all of them, the columns are shared.
Relation keep_flagged(const Relation& relation, const Flag* flags);

/// Writes the rows from `begin` to `end` whose flag is `wanted`, and returns how many.
std::size_t list_rows(const Flag* flags, Flag wanted, std::size_t begin, std::size_t end, Row* rows);

/// Counts into offsets: 0, then each running total.
std::vector<std::size_t> offsets_of(std::size_t pieces, const std::function<std::size_t(std::size_t piece)>& count);

/// Refuses a result that has too many rows to number, or that cannot fit in memory.
void check_result_size(double rows, std::size_t row_bytes);

}  // namespace joinsim::exec
