#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value.h"
#include "parquet_module/arrow_c.h"

namespace joinsim::store {

/// How an Arrow array keeps its values, and the Spark type that holds them.
struct ArrowType {
  // clang-format off
  enum class Form {
    Nothing, Bits,
    Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Int128, Float, Double,
    Bytes, LargeBytes, ViewedBytes, FixedBytes,
    List, LargeList, FixedList, Struct
  };
  // clang-format on

  std::string name;
  std::optional<int> id;  // Parquet's field id, which outlasts a change of name
  Form form = Form::Nothing;
  DataType type = kVoid;
  std::int64_t ticks_per_second = kMicrosPerSecond;  // of a timestamp or a duration
  std::int64_t width = 0;                            // of the fixed forms
  bool is_coded = false;         // The numbers are places in a dictionary, whose type is the only part.
  std::vector<ArrowType> parts;  // A map is a list of structs.
  std::string unknown;           // If joinsim has no type for it or a part, what that holds: "times of day".

  explicit ArrowType(const ArrowSchema& schema, int depth = 0);
  bool operator==(const ArrowType&) const = default;

  /// Pairwise with the fields of `type`.
  [[nodiscard]] const std::vector<ArrowType>& fields() const { return type.kind == Kind::Map ? parts[0].parts : parts; }
};

}  // namespace joinsim::store
