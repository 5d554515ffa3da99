#pragma once

#include "function/json.h"
#include "function/options.h"

// Between JSON and values of Spark's types.
namespace joinsim::entries {

JsonValue as_json(const Value& value, const DataType& type, const Options& options);

/// As from_json() reads a document: a field that does not suit its type is NULL, and the others stay.
Value from_json_text(const std::string& text, const DataType& type, const Options& options);

/// The narrowest type that holds it, as schema_of_json() spells it.
std::string schema_of(const JsonValue& json);

}  // namespace joinsim::entries
