#pragma once

#include "core/value.h"
#include "function/json.h"

// A variant is held as the JSON text that Spark prints for it.
namespace joinsim::entries {

/// Fails, as Spark does, if an object has a key twice.
Value variant_of(JsonValue json);

Value cast_to_variant(const Value& value, const DataType& from);
Value cast_from_variant(const std::string& variant, const DataType& to, bool ansi);

/// The part of a variant at a path such as `$.a[0]`, or NULL.
Value variant_at_path(const std::string& variant, std::string_view path);

}  // namespace joinsim::entries
