#include "store/to_arrow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace joinsim::store {
namespace {

using parquet_module::Owned;

/// What a schema or an array points at, which its `release` frees.
template <typename Held, typename Own>
struct Backing {
  Own own;
  std::vector<Owned<Held>> children;
  std::vector<Held*> child_pointers;

  static const Own& attach(Held& held, Own own, std::vector<Owned<Held>> children) {
    auto backing = std::make_unique<Backing>(Backing{std::move(own), std::move(children)});
    backing->child_pointers.reserve(backing->children.size());
    for (Held& child : backing->children) backing->child_pointers.push_back(&child);
    held.n_children = std::ssize(backing->children);
    held.children = backing->child_pointers.data();
    held.release = [](Held* self) {
      delete static_cast<Backing*>(self->private_data);
      self->release = nullptr;
    };
    held.private_data = backing.get();
    return backing.release()->own;
  }
};

std::string arrow_format(const DataType& type) {
  switch (type.kind) {
    case Kind::Null: return "n";
    case Kind::Boolean: return "b";
    case Kind::Byte: return "c";
    case Kind::Short: return "s";
    case Kind::Int:
    case Kind::MonthInterval: return "i";
    case Kind::Long:
    case Kind::Interval: return "l";
    case Kind::Decimal: return fmt::format("d:{},{},{}", type.precision, type.scale, 8 * data::width_of(type));
    case Kind::Float: return "f";
    case Kind::Double: return "g";
    case Kind::String: return "U";
    case Kind::Binary: return "Z";
    case Kind::Date: return "tdD";
    case Kind::Timestamp: return type.is_zoneless ? "tsu:" : "tsu:UTC";
    case Kind::Array: return "+l";
    case Kind::Map: return "+m";
    case Kind::Struct: break;
  }
  return "+s";
}

Owned<ArrowSchema> make_schema(std::string format, std::string name, bool is_nullable,
                               std::vector<Owned<ArrowSchema>> children) {
  Owned<ArrowSchema> schema;
  const auto& texts = Backing<ArrowSchema, std::pair<std::string, std::string>>::attach(
      schema, {std::move(format), std::move(name)}, std::move(children));
  schema.format = texts.first.c_str(), schema.name = texts.second.c_str();
  schema.flags = is_nullable ? ARROW_FLAG_NULLABLE : 0;
  return schema;
}

Owned<ArrowSchema> schema_of(const std::string& name, const DataType& type, bool is_nullable) {
  std::vector<Owned<ArrowSchema>> parts;
  if (type.kind == Kind::Map) {
    std::vector<Owned<ArrowSchema>> pair;
    pair.push_back(schema_of("key", type.part(0), false));
    pair.push_back(schema_of("value", type.part(1), true));
    parts.push_back(make_schema("+s", "entries", false, std::move(pair)));
  } else {
    for (const StructField& field : type.fields())
      parts.push_back(schema_of(type.kind == Kind::Array ? "element" : field.name, field.type, true));
  }
  return make_schema(arrow_format(type), name, is_nullable || type.kind == Kind::Null, std::move(parts));
}

Owned<ArrowArray> make_array(std::size_t rows, std::size_t nulls, std::vector<data::Buffer> buffers,
                             std::vector<Owned<ArrowArray>> children = {}) {
  std::vector<const void*> addresses(buffers.size());
  std::ranges::transform(buffers, addresses.begin(), [](const data::Buffer& buffer) { return buffer.get(); });
  Owned<ArrowArray> array;
  const auto& own = Backing<ArrowArray, std::pair<std::vector<data::Buffer>, std::vector<const void*>>>::attach(
      array, {std::move(buffers), std::move(addresses)}, std::move(children));
  array.length = static_cast<std::int64_t>(rows), array.null_count = static_cast<std::int64_t>(nulls);
  array.n_buffers = std::ssize(own.second), array.buffers = const_cast<const void**>(own.second.data());
  return array;
}

/// A bit for each flag, which is set where the flag is `set_for`.
data::Buffer bits_of(const data::Flag* flags, std::size_t count, data::Flag set_for) {
  const data::Array<std::uint8_t> bytes((count + 7) / 8);
  std::ranges::fill(bytes, 0);
  for (std::size_t i = 0; i < count; ++i) bytes[i / 8] |= static_cast<int>(flags[i] == set_for) << i % 8;
  return bytes.buffer();
}

template <typename Narrow, typename Stored>
data::Buffer narrowed(const data::Column& column) {
  const data::Array<Narrow> numbers(column.size);
  std::transform(column.as<Stored>(), column.as<Stored>() + column.size, numbers.begin(),
                 [](Stored number) { return static_cast<Narrow>(number); });
  return numbers.buffer();
}

data::Buffer numbers_of(const data::Column& column) {
  switch (column.type.kind) {
    case Kind::Boolean: return bits_of(column.as<data::Flag>(), column.size, 1);
    case Kind::Byte: return narrowed<std::int8_t, std::int32_t>(column);
    case Kind::Short: return narrowed<std::int16_t, std::int32_t>(column);
    case Kind::Float: return narrowed<float, double>(column);
    default: return column.values;
  }
}

/// Where each text starts, and their bytes.
void add_text_buffers(const data::Column& column, std::vector<data::Buffer>& buffers) {
  const data::Text* const texts = column.as<data::Text>();
  const data::Array<std::size_t> starts(column.size + 1);
  starts[0] = 0;
  for (std::size_t row = 0; row < column.size; ++row)
    starts[row + 1] = starts[row] + (column.is_null(row) ? 0 : texts[row].view().size());
  const data::Array<char> bytes(starts[column.size] + sizeof(data::Text));
  for (std::size_t row = 0; row < column.size; ++row) {
    if (texts[row].is_inline()) {  // A copy of a fixed size is quicker, and the next text covers what is too much.
      std::memcpy(&bytes[starts[row]], texts[row].view().data(), data::Text::kInlineBytes);
    } else {
      std::memcpy(&bytes[starts[row]], texts[row].view().data(), starts[row + 1] - starts[row]);
    }
  }
  buffers.insert(buffers.end(), {starts.buffer(), bytes.buffer()});
}

Owned<ArrowArray> arrow_array(const data::Column& column);

/// The arrays of a nested column's parts. For an array or a map, it adds where each row's entries start.
std::vector<Owned<ArrowArray>> parts_of(const data::Column& column, std::vector<data::Buffer>& buffers) {
  const DataType& type = column.type;
  std::vector<std::vector<Value>> values(type.fields().size());
  const data::Array<std::int32_t> starts(column.size + 1);
  starts[0] = 0;
  for (std::size_t row = 0; row < column.size; ++row) {
    if (const Value value = column.at(row); !is_null(value)) {
      for (std::size_t i = 0; i < items_of(value).size(); ++i) values[i % values.size()].push_back(items_of(value)[i]);
    } else if (type.kind == Kind::Struct) {
      for (std::vector<Value>& field : values) field.emplace_back();
    }
    starts[row + 1] = values.empty() ? 0 : static_cast<std::int32_t>(values[0].size());
  }
  std::vector<Owned<ArrowArray>> parts(values.size());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = arrow_array(data::Column::of(type.part(i), values[i]));
  if (type.kind != Kind::Struct) buffers.push_back(starts.buffer());
  if (type.kind != Kind::Map) return parts;
  std::vector<Owned<ArrowArray>> entries;
  entries.push_back(make_array(values[0].size(), 0, {nullptr}, std::move(parts)));
  return entries;
}

Owned<ArrowArray> arrow_array(const data::Column& column) {
  if (column.type.kind == Kind::Null) return make_array(column.size, column.size, {});
  const std::size_t nulls = column.count_nulls();
  std::vector<data::Buffer> buffers{nulls > 0 ? bits_of(column.null_flags(), column.size, 0) : nullptr};
  std::vector<Owned<ArrowArray>> parts;
  if (column.type.is_nested()) {
    parts = parts_of(column, buffers);
  } else if (column.type.is_bytes()) {
    add_text_buffers(column, buffers);
  } else {
    buffers.push_back(numbers_of(column));
  }
  return make_array(column.size, nulls, std::move(buffers), std::move(parts));
}

}  // namespace

Owned<ArrowSchema> arrow_schema(const data::Table& table) {
  std::vector<Owned<ArrowSchema>> columns(table.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i] = schema_of(table.names[i], table.columns[i].type, table.columns[i].nulls != nullptr);
  return make_schema("+s", "", false, std::move(columns));
}

Owned<ArrowArray> arrow_rows(const data::Table& table, std::size_t first, std::size_t rows) {
  std::vector<Owned<ArrowArray>> columns(table.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = arrow_array(table.columns[i].slice(first, rows));
  return make_array(rows, 0, {nullptr}, std::move(columns));
}

}  // namespace joinsim::store
