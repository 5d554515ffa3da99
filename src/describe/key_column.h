#pragma once

#include <span>
#include <vector>

#include "describe/names.h"
#include "measure/match.h"

// What the search for keys knows of each column, and what it finds.
namespace joinsim::describe {

struct KeyColumn {
  std::size_t table = 0;
  std::string name;
  ColumnName words;
  data::Column rows;                 // of the sample
  double present = 0, distinct = 0;  // in the sample
  double least = 0, greatest = 0;    // of a number or a date in the whole table; of text, the lengths in the sample
  bool is_prose = false, is_numerals = false;  // of text
  bool is_unique = false;                      // as far as the sample and the bounds show
  bool is_own = false;                         // named as its table's own: `id`, or `order_id` in orders
  bool is_primary = false;                     // the unique column that a mention of its table means
  bool names_a_table = false;                  // in full, so that it is short for no other

  [[nodiscard]] bool is_text() const { return rows.type.is_bytes(); }
  [[nodiscard]] double span() const { return greatest - least + 1; }
};

struct KeyTable {
  const data::StoredTable* stored = nullptr;
  Words words;
  double rows = 0;
  std::vector<KeyColumn> columns;
};

std::vector<KeyTable> key_tables(std::span<const scenario::Table> tables, std::span<const data::Table> samples);

using Key = std::vector<const KeyColumn*>;

/// That `child` may refer to `parent`, pairwise.
struct Link {
  Key child, parent;
  measure::Match match;
  double chance = 0;  // the containment of keys that are made up to resemble the child's
  double score = 0;
};

/// Fills in each link's match and chance, with one pass over each parent key.
void measure_links(std::span<const KeyTable> tables, std::vector<Link>& links);

/// Whether the child's keys are found far more often than those that only resemble them.
bool beats_chance(const Link& link);

/// Whether the parent turned out to be unique, but for a few rows.
bool finds_one_row(const Link& link);

/// measure::key_hashes of its sampled rows.
std::vector<std::uint64_t> hashes_of(const Key& key);
std::vector<std::string> names_of(const Key& key);

}  // namespace joinsim::describe
