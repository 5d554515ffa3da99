#pragma once

#include <span>
#include <string>

#include "core/value.h"

// How Spark lays a row out in memory: a bit for each NULL, a word for each field, then whatever has no fixed width.
namespace joinsim::profile {

inline constexpr std::size_t kWordSize = 8;

void append_unsafe_row(std::span<const Value> values, std::span<const StructField> fields, std::string& bytes);

/// What a value takes beyond its field's word.
double bytes_beyond_field(const Value& value, const DataType& type);

/// The same for a nested value of `length` entries, if its parts take `beyond` each.
double nested_size(const DataType& type, double length, std::span<const double> beyond);

}  // namespace joinsim::profile
