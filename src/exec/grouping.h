#pragma once

#include <vector>

#include "exec/relation.h"

namespace joinsim::exec {

/// Groups are numbered in the order of their first rows.
struct Groups {
  Array<Row> of_row;  // empty when there are no keys, and so one group
  Array<Row> first_rows;
  std::size_t count = 1;
  bool are_runs = false;  // Each group's rows are known to be neighbours.

  [[nodiscard]] Row operator[](std::size_t row) const { return of_row.empty() ? 0 : of_row[row]; }
};

/// NULL equals NULL.
Groups group_by(const std::vector<Column>& nullable_keys);

/// The rows of each group, in order.
class Members {
 public:
  /// `skipped` may be null.
  Members(const Groups& groups, std::size_t rows, const Flag* skipped);

  [[nodiscard]] std::span<const Row> of(std::size_t group) const {
    return {rows_.data() + starts_[group], rows_.data() + starts_[group + 1]};
  }

 private:
  Array<Row> starts_, rows_;
};

}  // namespace joinsim::exec
