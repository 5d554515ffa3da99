#pragma once

#include <cstdint>
#include <vector>

#include "exec/relation.h"

namespace joinsim::exec {

using Code = std::uint64_t;

/// Turns each row's join keys, of any number and type, into one code, so that the algorithms know only codes.
/// Where the build side's ranges allow it, the code is the key's place among all combinations of those ranges, which
/// is exact, and is small for dense keys. Otherwise it is a hash, and a match must be checked against the real keys.
class KeyCoder {
 public:
  explicit KeyCoder(const std::vector<Column>& build_keys);

  [[nodiscard]] bool is_exact() const { return !ranges_.empty(); }

  /// Every real code is below this one, which marks a NULL key or one outside the build side's ranges.
  [[nodiscard]] Code no_match() const { return no_match_; }

  /// For at most kBatchRows rows.
  void encode(const std::vector<Column>& keys, std::size_t begin, std::size_t count, Code* codes) const;

  struct Range {
    std::uint64_t lowest = 0, places = 0;
    int shift = 0;  // low bits in which no two words differ, such as the length of short strings
  };

 private:
  void encode_exactly(const std::vector<Column>& keys, std::size_t begin, std::size_t count, Code* codes) const;

  std::vector<Range> ranges_;
  Code no_match_ = 1;
};

/// One input of a join, as its algorithm sees it.
struct KeyedRows {
  const KeyCoder& coder;
  const std::vector<Column>& keys;

  [[nodiscard]] std::size_t size() const { return keys[0].size; }
  void encode(std::size_t begin, std::size_t count, Code* codes) const { coder.encode(keys, begin, count, codes); }
};

/// Spark's order of two rows that are not NULL: negative, zero or positive.
int compare_values(const Column& column, Row a, Row b);

/// A word for each row that never falls as the value rises. Strings and wide decimals that differ may share a word.
std::uint64_t order_word(std::string_view text);
void read_order_words(const Column& column, std::size_t begin, std::size_t count, std::uint64_t* words);

}  // namespace joinsim::exec
