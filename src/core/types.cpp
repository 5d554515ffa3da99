#include "core/types.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.h"

namespace joinsim {
namespace {

DataType nested_type(Kind kind, std::vector<StructField> fields) {
  return {.kind = kind, .detail = std::make_shared<const DataType::Detail>(DataType::Detail{std::move(fields)})};
}

}  // namespace

bool DataType::operator==(const DataType& other) const {
  if (kind != other.kind || precision != other.precision || scale != other.scale || first_unit != other.first_unit ||
      last_unit != other.last_unit || is_zoneless != other.is_zoneless || is_variant != other.is_variant)
    return false;
  return detail == other.detail ||
         std::ranges::equal(fields(), other.fields(), {}, &StructField::type, &StructField::type);
}

std::span<const StructField> DataType::fields() const {
  return detail ? std::span(detail->fields) : std::span<const StructField>();
}

const DataType& DataType::part(std::size_t index) const { return detail->fields.at(index).type; }

std::optional<std::size_t> DataType::position_of(std::string_view name) const {
  for (std::size_t i = 0; i < fields().size(); ++i) {
    if (same_name(fields()[i].name, name)) return i;
  }
  return std::nullopt;
}

const TimeZone& DataType::zone() const {
  static const TimeZone utc;
  return detail ? detail->zone : utc;
}

DataType array_of(DataType element) { return nested_type(Kind::Array, {{"element", std::move(element)}}); }

DataType map_of(DataType key, DataType value) {
  return nested_type(Kind::Map, {{"key", std::move(key)}, {"value", std::move(value)}});
}

DataType struct_of(std::vector<StructField> fields) { return nested_type(Kind::Struct, std::move(fields)); }

DataType with_parts(const DataType& nested, std::span<const DataType> parts) {
  std::vector<StructField> fields = nested.detail->fields;
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].type = parts[i];
  return nested_type(nested.kind, std::move(fields));
}

DataType in_zone(const DataType& type, const TimeZone& zone) {
  if (zone.is_utc()) return type;
  if (type.is_nested()) {
    std::vector<DataType> parts;
    for (const StructField& field : type.fields()) parts.push_back(in_zone(field.type, zone));
    return with_parts(type, parts);
  }
  if (type != kTimestamp) return type;
  return {.kind = Kind::Timestamp, .detail = std::make_shared<const DataType::Detail>(DataType::Detail{.zone = zone})};
}

int default_size(const DataType& type) {
  int parts = 0;
  switch (type.kind) {
    case Kind::Null:
    case Kind::Boolean:
    case Kind::Byte: return 1;
    case Kind::Short: return 2;
    case Kind::Int:
    case Kind::Float:
    case Kind::Date:
    case Kind::MonthInterval: return 4;
    case Kind::Long:
    case Kind::Double:
    case Kind::Timestamp:
    case Kind::Interval: return 8;
    case Kind::Decimal: return type.is_wide_decimal() ? 16 : 8;
    case Kind::String: return 20;
    case Kind::Binary: return type.is_variant ? 2048 : 100;
    // Spark believes that an array or a map has one entry.
    case Kind::Array:
    case Kind::Map:
    case Kind::Struct:
      for (const StructField& field : type.fields()) parts += default_size(field.type);
  }
  return parts;
}

bool is_narrower(const DataType& a, const DataType& b) {
  constexpr std::array kWidening{Kind::Byte,    Kind::Short, Kind::Int,   Kind::Long,
                                 Kind::Decimal, Kind::Float, Kind::Double};
  return std::ranges::find(kWidening, a.kind) < std::ranges::find(kWidening, b.kind);
}

}  // namespace joinsim
