#pragma once

#include <memory>
#include <span>
#include <vector>

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::measure {

/// The cells of these rows of a measured column; null for one that is nested or binary. With every row of the table,
/// each whole number and date gets a cell of its own, so that a filter yields the very keys.
std::shared_ptr<const scenario::Cells> cells_of(const scenario::Column& measured, const data::Column& read,
                                                std::span<const data::Row> rows, bool has_every_row);

/// The same rows in about `most` cells, each of which starts at a multiple of `unit`.
scenario::Cells coarsened(const scenario::Cells& cells, std::size_t most, double unit);

/// The same rows, with cells for those texts alone that the column still lists.
scenario::Cells with_listed_texts(const scenario::Cells& cells, const scenario::Column& column);

}  // namespace joinsim::measure
