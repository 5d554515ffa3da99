#pragma once

#include <optional>

#include "data/column.h"
#include "data/csv_records.h"

namespace joinsim::data {

bool is_utf8(std::string_view text);

/// Stores a field in a nullable column, or returns false if it does not fit the column's type.
bool store_cell(const Field& field, Dialect dialect, const Column& column, std::size_t row, TextHeap& heap);

/// The narrowest type that holds both this field and the values of type `so_far`, which starts as Kind::Null.
DataType widened_for(const Field& field, Dialect dialect, DataType so_far);

/// The type that most of a column's first fields have, or Kind::Null if they are all missing. A column of numbers or
/// dates with a few other values is not taken for text, since it would then sort and compare as text.
DataType likeliest_type(std::span<const Field> fields, Dialect dialect);

/// Whether a field is spelled as a value of `type` is expected to be. "007" fits an int, but is a code and no number.
bool is_typical(const Field& field, DataType type);

/// Why a field does not fit its column.
CsvFault misfit(const Field& field, Dialect dialect, const std::string& column, DataType type);

}  // namespace joinsim::data
