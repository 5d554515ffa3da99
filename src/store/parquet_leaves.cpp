#include "store/parquet_leaves.h"

#include <algorithm>

#include "core/text.h"

namespace joinsim::store {
namespace {

enum Repetition { kRequired, kOptional, kRepeated };

/// Says what the stored values mean, both in the old way (6) and in the new (10).
void add_meaning(const DataType& type, ThriftStruct& element) {
  const auto add = [&](int converted, int logical, const ThriftStruct& details = {}) {
    if (converted >= 0) element.i32(6, converted);
    if (type.kind == Kind::Decimal) element.i32(7, type.scale).i32(8, type.precision);
    element.part(10, ThriftStruct().part(logical, details));
  };
  switch (type.kind) {
    case Kind::String: return add(0, 1);
    case Kind::Map: return add(1, 2);
    case Kind::Array: return add(3, 3);
    case Kind::Decimal: return add(5, 5, ThriftStruct().i32(1, type.scale).i32(2, type.precision));
    case Kind::Date: return add(6, 6);
    case Kind::Timestamp:
      return add(type.is_zoneless ? -1 : 10, 8,
                 ThriftStruct().flag(1, !type.is_zoneless).part(2, ThriftStruct().part(2)));
    case Kind::Byte: return add(15, 10, ThriftStruct().i8(1, 8).flag(2, true));
    case Kind::Short: return add(16, 10, ThriftStruct().i8(1, 16).flag(2, true));
    case Kind::Null: return add(-1, 11);
    default: return;
  }
}

/// `above` describes the way down to this field.
void add_field(const std::string& name, const DataType& type, bool is_nullable, Leaf above, LeafSchema& schema) {
  above.path.push_back(name);
  above.most_defined += is_nullable ? 1 : 0;
  ThriftStruct element;
  if (!type.is_nested()) element.i32(1, static_cast<int>(physical_type(type)));
  if (type.is_wide_decimal()) element.i32(2, sizeof(Int128));
  element.i32(3, is_nullable ? kOptional : kRequired).text(4, name);
  if (type.is_nested()) element.i32(5, type.kind == Kind::Struct ? std::ssize(type.fields()) : 1);
  add_meaning(type, element);
  schema.elements.push_back(element);
  if (!type.is_nested()) {
    above.type = type;
    schema.leaves.push_back(std::move(above));
    return;
  }
  if (type.fields().empty())
    throw InputError("", quote_name(above.path[0]) + " holds a struct with no fields, which a Parquet file cannot");
  if (type.kind != Kind::Struct) {
    above.path.emplace_back(type.kind == Kind::Array ? "list" : "key_value");
    ++above.most_defined, ++above.most_repeated;
    schema.elements.push_back(
        ThriftStruct().i32(3, kRepeated).text(4, above.path.back()).i32(5, std::ssize(type.fields())));
  }
  above.route.push_back(0);
  for (const StructField& field : type.fields()) {
    const bool is_key = type.kind == Kind::Map && above.route.back() == 0;
    const std::string part = type.kind == Kind::Struct  ? field.name
                             : type.kind == Kind::Array ? "element"
                             : is_key                   ? "key"
                                                        : "value";
    add_field(part, field.type, !is_key, above, schema);
    ++above.route.back();
  }
}

/// Follows one leaf's route through nested values.
struct Shredder {
  struct Place {
    std::size_t step = 0;
    std::uint8_t defined = 0, repeated = 0, lists = 0;
  };

  void add(const Value& value, const DataType& type, bool is_nullable, Place place) {
    if (is_null(value)) return add_entry(place);
    place.defined += is_nullable ? 1 : 0;
    if (!type.is_nested()) {
      values.push_back(value);
      return add_entry(place);
    }
    const std::size_t part = leaf.route[place.step++];
    const std::vector<Value>& items = items_of(value);
    if (type.kind == Kind::Struct) return add(items[part], type.part(part), true, place);
    if (items.empty()) return add_entry(place);
    ++place.defined, ++place.lists;
    for (std::size_t i = part; i < items.size(); i += type.fields().size(), place.repeated = place.lists)
      add(items[i], type.part(part), type.kind == Kind::Array || part == 1, place);
  }

  void add_entry(Place place) {
    defined.push_back(place.defined);
    repeated.push_back(place.repeated);
  }

  const Leaf& leaf;
  std::vector<Value> values;
  std::vector<std::uint8_t> defined, repeated;
};

LeafEntries nested_entries(const Leaf& leaf, const data::Column& rows) {
  Shredder shredder{leaf};
  for (std::size_t row = 0; row < rows.size; ++row) shredder.add(rows.at(row), rows.type, true, {});
  const std::size_t count = shredder.defined.size();
  LeafEntries entries{count, data::Column::of(leaf.type, shredder.values), data::Array<std::uint8_t>(count),
                      data::Array<std::uint8_t>(count)};
  std::ranges::copy(shredder.defined, entries.defined.begin());
  std::ranges::copy(shredder.repeated, entries.repeated.begin());
  return entries;
}

}  // namespace

Physical physical_type(const DataType& type) {
  constexpr int kIntPrecision = 9;
  if (type.is_bytes()) return Physical::Bytes;
  if (type.is_wide_decimal()) return Physical::FixedBytes;
  if (type.is_floating()) return type.kind == Kind::Float ? Physical::Float : Physical::Double;
  if (type.kind == Kind::Boolean) return Physical::Boolean;
  const bool is_narrow = type.kind == Kind::Decimal ? type.precision <= kIntPrecision : data::width_of(type) < 8;
  return is_narrow ? Physical::Int32 : Physical::Int64;
}

LeafSchema::LeafSchema(const data::Table& table) {
  elements.push_back(ThriftStruct().text(4, "schema").i32(5, std::ssize(table.columns)));
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    add_field(table.names[i], table.columns[i].type, true, {i}, *this);
}

LeafEntries entries_of(const Leaf& leaf, const data::Column& rows) {
  if (rows.type.is_nested()) return nested_entries(leaf, rows);
  if (!rows.nulls) return {rows.size, rows};
  LeafEntries entries{rows.size, data::Column::make(rows.type, rows.size), data::Array<std::uint8_t>(rows.size)};
  data::with_storage(rows.type, [&, count = rows.size, nulls = rows.null_flags(),
                                 defined = entries.defined.data()]<typename Stored>(Stored) {
    const Stored* const values = rows.as<Stored>();
    Stored* kept = entries.values.as<Stored>();
    for (std::size_t row = 0; row < count; ++row) {
      *kept = values[row];
      kept += defined[row] = nulls[row] ^ 1;
    }
    entries.values.size = kept - entries.values.as<Stored>();
  });
  return entries;
}

}  // namespace joinsim::store
