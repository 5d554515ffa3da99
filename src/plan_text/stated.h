#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.h"

// What the optimised logical plan says and the physical one does not. The extended mode prints it with the joins'
// hints, and the cost mode also with Spark's estimates.
namespace joinsim::plan_text {

struct StatedSize {
  std::optional<Bytes> size;
  std::optional<double> rows;
  int columns = 0;  // of a table, read or not
};

struct StatedJoin {
  std::array<std::string, 2> hints;           // as a scenario spells them; empty for none
  std::array<std::optional<Bytes>, 2> sizes;  // that Spark believed
};

class Stated {
 public:
  /// `text` is all that EXPLAIN printed.
  explicit Stated(std::string_view text);

  /// Of the table that has a column with that id, or else of the one with that name.
  [[nodiscard]] StatedSize size_of(const std::string& table, std::int64_t column) const;

  /// The join that compares the columns with these ids.
  [[nodiscard]] std::optional<StatedJoin> join_on(const std::vector<std::int64_t>& columns) const;

 private:
  std::vector<std::string> lines_;
  std::multimap<std::vector<std::int64_t>, std::size_t> join_lines_;
};

}  // namespace joinsim::plan_text
