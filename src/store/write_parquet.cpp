#include "store/write_parquet.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "core/text.h"
#include "data/in_order.h"
#include "data/parallel.h"
#include "store/parquet_chunk.h"
#include "store/parquet_file.h"

namespace joinsim::store {
namespace {

bool has_interval(const DataType& type) {
  return type.is_interval() ||
         std::ranges::any_of(type.fields(), [](const StructField& field) { return has_interval(field.type); });
}

/// As DataType.json has it.
nlohmann::json spark_type(const DataType& type) {
  switch (type.kind) {
    case Kind::Null:
    case Kind::Int: return "integer";
    case Kind::Byte: return "byte";
    case Kind::Short: return "short";
    case Kind::Long: return "long";
    case Kind::Array: return {{"type", "array"}, {"elementType", spark_type(type.part(0))}, {"containsNull", true}};
    case Kind::Map:
      return {{"type", "map"},
              {"keyType", spark_type(type.part(0))},
              {"valueType", spark_type(type.part(1))},
              {"valueContainsNull", true}};
    case Kind::Struct: break;
    default: return to_string(type);
  }
  auto fields = nlohmann::json::array();
  for (const StructField& field : type.fields()) {
    fields.push_back({{"name", field.name},
                      {"type", spark_type(field.type)},
                      {"nullable", true},
                      {"metadata", nlohmann::json::object()}});
  }
  return {{"type", "struct"}, {"fields", fields}};
}

/// Only Spark's own note can tell it that a number is an interval.
std::vector<ThriftStruct> notes_for(const data::Table& table) {
  std::vector<StructField> fields(table.columns.size());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = {table.names[i], table.columns[i].type};
  const DataType row = struct_of(std::move(fields));
  if (!has_interval(row)) return {};
  return {ThriftStruct()
              .text(1, kSparkSchemaNote)
              .text(2, spark_type(row).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))};
}

/// A small table too has work for several threads, and long texts make for fewer rows.
std::size_t rows_in_group(const data::Table& table) {
  constexpr std::size_t kSample = 1024, kUsualPageBytes = 8 << 20;
  std::size_t rows = std::clamp<std::size_t>(data::pieces_in(table.rows, 4), 1 << 14, 1 << 17);
  for (const data::Column& column : table.columns) {
    if (column.type.has_fixed_width() || column.size == 0) continue;
    std::size_t bytes = kSample;
    for (std::size_t i = 0; i < kSample; ++i) bytes += column.as<data::Text>()[i * column.size / kSample].view().size();
    rows = std::min(rows, kUsualPageBytes * kSample / bytes + 1);
  }
  return rows;
}

}  // namespace

void check_parquet_columns(const std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(lower(name)).second) {
      throw InputError("", fmt::format("two columns are called {}, which a Parquet file cannot have", quote_name(name)),
                       "Rename one with AS, or leave it out");
    }
  }
}

void write_parquet(const data::Table& table, std::ostream& out, const std::function<void(double)>& progress) {
  check_parquet_columns(table.names);
  constexpr std::string_view kEndMark = "PAR1";
  const LeafSchema schema(table);
  const std::size_t group_rows = rows_in_group(table), leaves = schema.leaves.size();
  const std::size_t pieces = data::pieces_in(table.rows, group_rows) * leaves;
  const auto rows_at = [&](std::size_t piece) {
    return std::min(group_rows, table.rows - piece / leaves * group_rows);
  };
  std::int64_t offset = 0, group_bytes = 0;
  const auto put = [&](std::string_view bytes) {
    out.write(bytes.data(), std::ssize(bytes));
    offset += std::ssize(bytes);
  };
  put(kEndMark);

  std::vector<std::optional<ParquetChunk>> chunks(data::slots_in_order());
  std::vector<ThriftStruct> groups, group_chunks;
  data::make_in_order(
      pieces,
      [&](std::size_t piece, std::size_t slot) {
        const Leaf& leaf = schema.leaves[piece % leaves];
        chunks[slot].emplace(
            leaf, entries_of(leaf, table.columns[leaf.column].slice(piece / leaves * group_rows, rows_at(piece))));
      },
      [&](std::size_t piece, std::size_t slot) {
        if (progress) progress(static_cast<double>(piece) / static_cast<double>(pieces));
        const ParquetChunk chunk = *std::exchange(chunks[slot], std::nullopt);
        group_chunks.push_back(chunk.description(offset));
        group_bytes += chunk.uncompressed_size();
        std::ranges::for_each(chunk.parts(), put);
        if (group_chunks.size() < leaves) return;
        groups.push_back(ThriftStruct()
                             .list(1, std::exchange(group_chunks, {}))
                             .i64(2, std::exchange(group_bytes, 0))
                             .i64(3, static_cast<std::int64_t>(rows_at(piece))));
      });

  ThriftStruct file;
  file.i32(1, 1).list(2, schema.elements).i64(3, static_cast<std::int64_t>(table.rows)).list(4, groups);
  if (const auto notes = notes_for(table); !notes.empty()) file.list(5, notes);
  const ThriftStruct own_order = ThriftStruct().part(1);  // Each type's bounds follow its usual order.
  const std::string footer =
      file.text(6, "joinsim version " JOINSIM_VERSION).list(7, std::vector(leaves, own_order)).bytes();
  const auto length = static_cast<std::uint32_t>(footer.size());
  put(footer);
  put({reinterpret_cast<const char*>(&length), sizeof length});
  put(kEndMark);
}

}  // namespace joinsim::store
