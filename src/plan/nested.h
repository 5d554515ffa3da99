#pragma once

#include <optional>
#include <vector>

#include "plan/expression.h"

// Expressions that read a part of a nested column.
namespace joinsim {

struct ColumnPart {
  Attribute column;
  std::vector<std::size_t> path;  // the position within each type on the way down
  bool is_listed = false;         // it is read as an array of that part, as `lines.price` and map_values(m) are
};

/// For a column, or for a chain of fields, constant subscripts and map_values() over one.
std::optional<ColumnPart> part_read_by(const ExprPtr& expr);

/// `list[i]`, `map[key]` or element_at().
bool takes_one_entry(const Expr& expr);

/// The columns that Parquet would keep it in.
int count_leaves(const DataType& type);

}  // namespace joinsim
