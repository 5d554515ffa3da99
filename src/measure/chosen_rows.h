#pragma once

#include <span>
#include <vector>

#include "data/column.h"

namespace joinsim::measure {

/// One row from each of `count` equal parts, or every row if there are fewer.
std::vector<data::Row> spread_rows(std::size_t rows, std::size_t count);

/// Those rows' places on the number line, and NaN for NULL. The column's type has a fixed width.
std::vector<double> numbers_at(const data::Column& column, std::span<const data::Row> rows);

}  // namespace joinsim::measure
