#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "describe/vocabulary.h"

// What the names of tables and columns say, whatever the habit that they were written in.
namespace joinsim::describe {

using Words = std::vector<std::string>;

/// In lower case and singular, without digits: "orderLines_2" is order and line.
Words words_of(std::string_view name);

bool any_has_sense(const Words& words, Sense sense);

/// What a table holds: "sales.dim_customers" is customer.
Words table_words(std::string_view name);

struct ColumnName {
  std::string prefix;  // the letter or two with which all of its table's columns start
  Words stem;          // the rest, before the suffix
  std::string suffix;  // id, key, number and the like, or empty

  [[nodiscard]] bool is_key_like() const { return !suffix.empty(); }
  /// As "c7" and "field_2" are.
  [[nodiscard]] bool is_meaningless() const;
};

/// Of all the columns of one table.
std::vector<ColumnName> column_names(const std::vector<std::string>& names);

struct Mention {
  enum class Kind { None, Shortened, Exact };
  Kind kind = Kind::None;
  std::size_t words = 0;  // at the end of the stem
};

/// How the end of a stem names something: "bill customer" names customer exactly, and "cdemo" customer demographic in
/// short.
Mention mention_of(const Words& stem, const Words& thing);

}  // namespace joinsim::describe
