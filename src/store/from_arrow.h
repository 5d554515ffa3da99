#pragma once

#include <span>

#include "data/column.h"
#include "store/arrow_type.h"

// Any Arrow stream's rows, as joinsim's columns. It needs no Arrow library.
namespace joinsim::store {

/// Fills the columns, pairwise with the stream's, which must have just their number of rows. A column's type may be
/// wider than the stream's, and a struct's fields are found by name. Each needs room for NULL marks, and gives that up
/// untouched if it gets no NULL.
void read_stream(ArrowArrayStream& stream, std::span<data::Column> columns);

/// What a stored whole number, such as a timestamp's ticks or a decimal's digits, is as a `type`. Nothing if that
/// cannot hold it.
std::optional<Value> value_of_number(Int128 number, const ArrowType& from, const DataType& type);

}  // namespace joinsim::store
