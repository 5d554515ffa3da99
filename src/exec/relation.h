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

/// Some rows of a relation, in pieces of at most a morsel.
struct Choice {
  std::span<const std::size_t> offsets;  // of each piece in the result, and then its end
  /// Writes a piece's rows. It may write a whole morsel.
  std::function<void(std::size_t piece, Row* rows)> list;
  bool pads = false;  // whether a row may be kNoRow, which gives NULLs
};

/// The chosen rows, in parallel. Each large column that only `source` holds makes room for the next one's result, since
/// fresh memory costs more than the copying.
Relation gather(Relation source, const Choice& choice);

/// Some rows of a column, on the calling thread.
Column take(const Column& column, std::span<const Row> rows);

/// Starts to bring the bytes of long strings into the cache, for a thread that is about to read them.
void fetch_texts(const Column& column, std::size_t begin, std::size_t count);

/// Any number of rows, in parallel.
Relation take(const Relation& relation, std::span<const Row> rows);

/// The rows whose flag is 1. If that is all of them, the columns are shared.
Relation keep_flagged(Relation relation, const Flag* flags);

/// Writes the rows from `begin` to `end` whose flag is `wanted`, and returns how many.
std::size_t list_rows(const Flag* flags, Flag wanted, std::size_t begin, std::size_t end, Row* rows);

/// Counts into offsets: 0, then each running total.
std::vector<std::size_t> offsets_of(std::size_t pieces, const std::function<std::size_t(std::size_t piece)>& count);

/// Refuses a result that has too many rows to number, or that cannot fit in memory.
void check_result_size(double rows, std::size_t row_bytes);

}  // namespace joinsim::exec
