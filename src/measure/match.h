#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/stored_table.h"
#include "scenario/scenario.h"

// How the rows of one table find those of another, at a cost that does not grow with either.
namespace joinsim::measure {

/// A parent of up to this many rows is searched whole.
inline constexpr std::size_t kSearchedRows = 1 << 21;
/// A child of up to this many rows is looked up whole.
inline constexpr std::size_t kProbeRows = 1 << 15;

/// An integer, or a decimal with no fraction.
bool is_whole_number(const DataType& type);
/// A whole number, a date, a timestamp, text or bytes.
bool may_be_key(const DataType& type);
/// Whether equal values of the two types have equal key_words.
bool can_meet(const DataType& a, const DataType& b);
/// data::word_of each row, with whole numbers of every width alike.
std::vector<std::uint64_t> key_words(const data::Column& column);
/// The number behind a footer's bound, if it is a whole number, a date or a timestamp.
std::optional<std::int64_t> whole_bound(const Value& bound, const DataType& type);

/// A hash of each row's key, or 0 where a part of it is NULL.
std::vector<std::uint64_t> key_hashes(std::span<const data::Column> key);

/// About `rows` rows from all over the table, of its columns that may be keys and of those in `also`.
data::Table sample_keys(const data::StoredTable& table, std::size_t rows, std::span<const std::string> also = {});

/// Some rows of a child, to look up.
struct Probe {
  std::vector<data::Column> key;
  std::size_t step = 1;  // one row in this many is used
  bool steers = true;    // the parent's pieces are chosen to suit it
};

struct Match {
  struct Pair {
    std::size_t piece = 0, row = 0, child_row = 0;
  };

  double rate = 0;                           // the parent rows that a row with no NULL in its key finds, on average
  double containment = 0;                    // the share of the distinct keys that the parent has
  double found_keys = 0, repeated_keys = 0;  // the distinct keys that were seen in it, and seen more than once
  std::vector<Pair> pairs;                   // for the earliest few hundred parent rows that were found
};

/// One match for each probe, from one pass over the parent. Of a large parent it reads those pieces whose bounds admit
/// the probes' keys, and scales up what it finds by how much of each key's possible place it saw.
std::vector<Match> look_up(const data::StoredTable& parent, std::span<const std::string> columns,
                           std::span<const Probe> probes);

/// A reference with the rows that were looked up for it, and what they found.
struct Found {
  scenario::Reference* reference = nullptr;
  const data::Table* child_rows = nullptr;
  const Match* match = nullptr;
};

/// Fills in the `copies` of references to one parent: further columns that agree more often than chance explains.
void find_copies(const data::StoredTable& parent, std::span<const Found> found);

/// The join of two lists of columns, keys or not, as a reference that lacks only its `table`. It is exact for small
/// tables. Nothing if a pair of columns cannot meet.
std::optional<scenario::Reference> measure_match(const data::StoredTable& child,
                                                 const std::vector<std::string>& columns,
                                                 const data::StoredTable& parent,
                                                 const std::vector<std::string>& parent_columns);

/// The column of that name, which the rows must have.
const data::Column& column_named(const data::Table& rows, std::string_view name);

}  // namespace joinsim::measure
