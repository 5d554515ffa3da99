#include "store/widen.h"

#include <algorithm>

#include "core/text.h"

namespace joinsim::store {
namespace {

/// Before the point.
int whole_digits(const DataType& type) {
  switch (type.kind) {
    case Kind::Byte: return 3;
    case Kind::Short: return 5;
    case Kind::Int: return 10;
    case Kind::Long: return 20;
    default: return type.precision - type.scale;
  }
}

std::optional<DataType> widened_number(const DataType& a, const DataType& b) {
  if (a.is_integer() && b.is_integer()) return is_narrower(a, b) ? b : a;
  // pandas writes whole numbers as doubles in the files in which one is missing.
  if (a.kind != Kind::Decimal && b.kind != Kind::Decimal) return kDouble;
  if (a.is_floating() || b.is_floating()) return std::nullopt;
  const int scale = std::max(a.scale, b.scale), precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  return precision <= DataType::kMaxPrecision ? std::optional(DataType{Kind::Decimal, precision, scale}) : std::nullopt;
}

/// The field that stands for `other`'s field number `index`.
template <typename Fields>
auto counterpart(Fields& fields, const DataType& other, std::size_t index) {
  if (other.kind != Kind::Struct) return fields.begin() + index;
  return std::ranges::find_if(fields, [&](const auto& own) { return same_name(own.name, other.fields()[index].name); });
}

std::optional<DataType> widened_parts(const DataType& a, const DataType& b) {
  std::vector<StructField> fields(a.fields().begin(), a.fields().end());
  for (std::size_t i = 0; i < b.fields().size(); ++i) {
    const auto own = counterpart(fields, b, i);
    if (own == fields.end()) {
      fields.push_back(b.fields()[i]);
    } else if (const auto both = widened(own->type, b.part(i))) {
      own->type = *both;
    } else {
      return std::nullopt;
    }
  }
  if (a.kind == Kind::Struct) return struct_of(std::move(fields));
  return a.kind == Kind::Array ? array_of(fields[0].type) : map_of(fields[0].type, fields[1].type);
}

}  // namespace

std::optional<DataType> widened(const DataType& a, const DataType& b) {
  if (a.is_nested() && a.kind == b.kind) return widened_parts(a, b);
  if (a == b || b.kind == Kind::Null) return a;
  if (a.kind == Kind::Null) return b;
  if (a.is_numeric() && b.is_numeric()) return widened_number(a, b);
  if (a.is_bytes() && b.is_bytes()) return kBinary;
  if (a.kind == Kind::Timestamp && b.kind == Kind::Timestamp) return kTimestamp;
  if (a.is_temporal() && b.is_temporal() && (a.is_zoneless || b.is_zoneless)) return a.is_zoneless ? a : b;
  return std::nullopt;
}

bool can_read_as(const DataType& stored, const DataType& wanted) {
  if (stored.is_nested() && stored.kind == wanted.kind) {
    const std::span<const StructField> fields = stored.fields();
    for (std::size_t i = 0; i < wanted.fields().size(); ++i) {
      const auto own = counterpart(fields, wanted, i);
      if (own != fields.end() && !can_read_as(own->type, wanted.part(i))) return false;
    }
    return true;
  }
  if (stored.is_bytes() && wanted.is_bytes()) return true;
  if (stored.kind == Kind::Timestamp && wanted.kind == Kind::Timestamp) return true;
  // Parquet has neither of Spark's intervals, which Spark writes as plain numbers.
  if (wanted.is_interval() && stored.kind == (wanted.kind == Kind::Interval ? Kind::Long : Kind::Int)) return true;
  return widened(stored, wanted) == wanted;
}

}  // namespace joinsim::store
