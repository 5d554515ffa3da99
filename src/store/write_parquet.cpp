#include "store/write_parquet.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "core/text.h"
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

constexpr std::size_t kUsualGroupRows = 1 << 17, kLeastGroupRows = 1 << 13;

/// Long texts make for fewer.
std::size_t most_group_rows(const data::Table& table) {
  constexpr std::size_t kSample = 256, kUsualPageBytes = 16 << 20;
  std::size_t rows = 2 * kUsualGroupRows;
  for (const data::Column& column : table.columns) {
    if (column.type.has_fixed_width() || column.size == 0) continue;
    std::size_t bytes = kSample;
    for (std::size_t i = 0; i < kSample; ++i) bytes += column.as<data::Text>()[i * column.size / kSample].view().size();
    rows = std::min(rows, kUsualPageBytes * kSample / bytes + 1);
  }
  return rows;
}

class ParquetSink final : public data::RowSink {
 public:
  ParquetSink(const data::Table& shape, std::ostream& out) : schema_(shape), notes_(notes_for(shape)), out_(out) {
    put(kEndMark);
  }

  /// A small table too has work for several threads.
  [[nodiscard]] std::size_t rows_in_part(const data::Table& table) const override {
    return std::min(std::clamp(data::pieces_in(table.rows, 4), 2 * kLeastGroupRows, kUsualGroupRows),
                    most_group_rows(table));
  }

  /// Rows that are too few for a group of their own wait for more.
  data::Delivery encode(const data::Table& rows) override {
    if (rows.rows == 0) return [] {};
    if (rows.rows < std::min(kLeastGroupRows, most_group_rows(rows) / 2)) {
      return [this, rows] {
        waiting_.push_back(rows);
        if ((waiting_rows_ += rows.rows) >= std::min(kUsualGroupRows, most_group_rows(rows))) put_waiting();
      };
    }
    return [this, groups = groups_of(rows)] {
      put_waiting();
      put(groups);
    };
  }

  void finish() override {
    put_waiting();
    ThriftStruct file;
    file.i32(1, 1).list(2, schema_.elements).i64(3, rows_).list(4, descriptions_);
    if (!notes_.empty()) file.list(5, notes_);
    const std::vector orders(schema_.leaves.size(), ThriftStruct().part(1));  // Bounds follow each type's usual order.
    const std::string footer = file.text(6, "joinsim version " JOINSIM_VERSION).list(7, orders).bytes();
    const auto length = static_cast<std::uint32_t>(footer.size());
    put(footer);
    put({reinterpret_cast<const char*>(&length), sizeof length});
    put(kEndMark);
  }

 private:
  static constexpr std::string_view kEndMark = "PAR1";

  struct RowGroup {
    std::int64_t rows = 0;
    std::vector<ParquetChunk> chunks;
  };

  [[nodiscard]] std::vector<RowGroup> groups_of(const data::Table& rows) const {
    std::vector<RowGroup> groups(data::pieces_in(rows.rows, most_group_rows(rows)));
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const data::Table part = rows.part(i, groups.size());
      groups[i].rows = static_cast<std::int64_t>(part.rows);
      for (const Leaf& leaf : schema_.leaves)
        groups[i].chunks.emplace_back(leaf, entries_of(leaf, part.columns[leaf.column]));
    }
    return groups;
  }

  void put_waiting() {
    if (waiting_.empty()) return;
    data::Table all{{}, waiting_[0].columns, std::exchange(waiting_rows_, 0)};
    std::vector<data::Column> parts(waiting_.size());
    for (std::size_t i = 0; i < all.columns.size(); ++i) {
      std::ranges::transform(waiting_, parts.begin(), [&](const data::Table& rows) { return rows.columns[i]; });
      all.columns[i] = data::concatenated(parts);
    }
    waiting_.clear();
    put(groups_of(all));
  }

  void put(const std::vector<RowGroup>& groups) {
    for (const RowGroup& group : groups) {
      std::vector<ThriftStruct> chunks;
      chunks.reserve(group.chunks.size());
      std::int64_t bytes = 0;
      for (const ParquetChunk& chunk : group.chunks) {
        chunks.push_back(chunk.description(offset_));
        bytes += chunk.uncompressed_size();
        for (const std::string_view part : chunk.parts()) put(part);
      }
      descriptions_.push_back(ThriftStruct().list(1, chunks).i64(2, bytes).i64(3, group.rows));
      rows_ += group.rows;
    }
  }

  void put(std::string_view bytes) {
    out_.write(bytes.data(), std::ssize(bytes));
    offset_ += std::ssize(bytes);
  }

  LeafSchema schema_;
  std::vector<ThriftStruct> notes_, descriptions_;
  std::ostream& out_;
  std::int64_t offset_ = 0, rows_ = 0;
  std::vector<data::Table> waiting_;
  std::size_t waiting_rows_ = 0;
};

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

std::unique_ptr<data::RowSink> parquet_sink(const data::Table& shape, std::ostream& out) {
  check_parquet_columns(shape.names);
  return std::make_unique<ParquetSink>(shape, out);
}

void write_parquet(const data::Table& table, std::ostream& out, const std::function<void(double)>& progress) {
  data::write_whole(table, *parquet_sink(table, out), progress);
}

}  // namespace joinsim::store
