#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/statistics.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>

#include "parquet_module/batches.h"
#include "parquet_module/checked.h"
#include "parquet_module/interface.h"

namespace joinsim::parquet_module {
namespace {

parquet::ReaderProperties page_properties() {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  return properties;
}

parquet::ArrowReaderProperties arrow_properties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_batch_size(kBatchRows);
  properties.set_binary_type(arrow::Type::LARGE_BINARY);
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds end in the year 2262.
  return properties;
}

/// Arrow leaves three of Parquet's types vaguer than they are.
std::shared_ptr<arrow::Field> with_exact_types(const parquet::arrow::SchemaField& part,
                                               const parquet::SchemaDescriptor& schema) {
  const std::shared_ptr<arrow::Field>& field = part.field;
  if (part.is_leaf()) {
    const parquet::ColumnDescriptor& leaf = *schema.Column(part.column_index);
    if (leaf.logical_type()->is_interval()) return field->WithType(arrow::month_day_nano_interval());
    if (leaf.logical_type()->is_enum()) return field->WithType(arrow::utf8());
    const bool is_instant = leaf.physical_type() == parquet::Type::INT96;
    return is_instant ? field->WithType(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC")) : field;
  }
  arrow::FieldVector parts;
  parts.reserve(part.children.size());
  for (const auto& child : part.children) parts.push_back(with_exact_types(child, schema));
  switch (field->type()->id()) {
    case arrow::Type::STRUCT: return field->WithType(arrow::struct_(parts));
    case arrow::Type::LIST: return field->WithType(arrow::list(parts.at(0)));
    case arrow::Type::MAP: return field->WithType(checked(arrow::MapType::Make(parts.at(0))));
    default: return field;
  }
}

template <typename Number>
std::optional<std::int64_t> bound_from(const std::string& bytes) {
  Number number{};
  if (bytes.size() != sizeof number) return std::nullopt;
  std::memcpy(&number, bytes.data(), sizeof number);
  if constexpr (std::is_floating_point_v<Number>) {
    return std::isnan(number) ? std::nullopt : std::optional(std::bit_cast<std::int64_t>(double{number}));
  } else {
    return std::in_range<std::int64_t>(number) ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
  }
}

std::optional<std::int64_t> bound_of(const std::string& bytes, const parquet::ColumnDescriptor& leaf) {
  const bool is_unsigned = leaf.sort_order() == parquet::SortOrder::UNSIGNED;
  switch (leaf.physical_type()) {
    case parquet::Type::BOOLEAN: return bound_from<std::uint8_t>(bytes);
    case parquet::Type::INT32: return is_unsigned ? bound_from<std::uint32_t>(bytes) : bound_from<std::int32_t>(bytes);
    case parquet::Type::INT64: return is_unsigned ? bound_from<std::uint64_t>(bytes) : bound_from<std::int64_t>(bytes);
    case parquet::Type::FLOAT: return bound_from<float>(bytes);
    case parquet::Type::DOUBLE: return bound_from<double>(bytes);
    default: break;
  }
  if (!leaf.logical_type()->is_decimal()) return std::nullopt;
  const __int128 digits = from_big_endian(bytes);
  const auto narrow = static_cast<std::int64_t>(digits);
  return narrow == digits ? std::optional(narrow) : std::nullopt;
}

void add_statistics(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& leaf,
                    ChunkFacts& facts) {
  const auto statistics = chunk.encoded_statistics();  // None where the writer is known to have got them wrong.
  if (!statistics) return;
  if (statistics->has_null_count && statistics->null_count <= chunk.num_values()) facts.nulls = statistics->null_count;
  if (!statistics->has_min || !statistics->has_max) return;
  const auto least = bound_of(statistics->min(), leaf), greatest = bound_of(statistics->max(), leaf);
  if (least && greatest) facts.has_bounds = true, facts.least = *least, facts.greatest = *greatest;
}

class ArrowFile final : public File {
 public:
  ArrowFile(std::string_view bytes, std::int64_t size)
      : bytes_(bytes),
        size_(size),
        source_(std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes))),
        reader_(parquet::ParquetFileReader::Open(source_, page_properties())),
        footer_(reader_->metadata()),
        schema_(*footer_->schema()) {
    for (int leaf = 0; leaf < schema_.num_columns(); ++leaf) {
      if (leaf == 0 || schema_.GetColumnRoot(leaf) != schema_.GetColumnRoot(leaf - 1)) first_leaves_.push_back(leaf);
    }
    if (std::ssize(first_leaves_) != schema_.group_node()->field_count())
      throw std::runtime_error("a column has no values");
    first_leaves_.push_back(schema_.num_columns());
  }

  [[nodiscard]] Owned<ArrowSchema> columns() const override {
    Owned<ArrowSchema> exported;
    check(arrow::ExportSchema(arrow::Schema(fields()), &exported));
    return exported;
  }

  [[nodiscard]] bool has_columns_of(const File& other) const override {
    return schema_.group_node()->Equals(static_cast<const ArrowFile&>(other).schema_.group_node());
  }

  [[nodiscard]] std::string note(const std::string& key) const override {
    const auto& notes = footer_->key_value_metadata();
    return notes ? notes->Get(key).ValueOr("") : "";
  }

  [[nodiscard]] std::vector<RowGroupFacts> row_groups() const override {
    std::vector<RowGroupFacts> groups(footer_->num_row_groups());
    for (int i = 0; i < std::ssize(groups); ++i) {
      const auto group = footer_->RowGroup(i);
      if (group->num_rows() < 0 || group->num_columns() != schema_.num_columns())
        throw std::runtime_error("a row group does not fit the schema");
      groups[i] = {group->num_rows(), std::vector<ChunkFacts>(first_leaves_.size() - 1)};
      for (int column = 0; column < std::ssize(groups[i].columns); ++column)
        groups[i].columns[column] = facts_of(*group, column);
    }
    return groups;
  }

  [[nodiscard]] Owned<ArrowArrayStream> read(int row_group, int column, std::span<const Run> runs) const override {
    const int first = first_leaves_.at(column);
    const auto& type = fields().at(column)->type();
    std::shared_ptr<arrow::RecordBatchReader> batches;
    if (is_flat(column) && type->id() != arrow::Type::NA) {
      batches =
          flat_batches(*schema_.Column(first), type, reader_->RowGroup(row_group)->GetColumnPageReader(first), runs);
    } else {
      std::vector<int> leaves(first_leaves_[column + 1] - first);
      std::iota(leaves.begin(), leaves.end(), first);
      auto file = parquet::arrow::FileReader::Make(
          arrow::default_memory_pool(), parquet::ParquetFileReader::Open(source_, page_properties(), footer_),
          arrow_properties());
      batches = nested_batches(checked(std::move(file)), row_group, leaves, runs);
    }
    Owned<ArrowArrayStream> stream;
    check(arrow::ExportRecordBatchReader(std::move(batches), &stream));
    return stream;
  }

  [[nodiscard]] std::string_view bytes_of(int row_group, int column) const override {
    const auto group = footer_->RowGroup(row_group);
    const auto chunk = group->ColumnChunk(first_leaves_.at(column));
    const bool has_dictionary = chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0;
    const std::size_t start = has_dictionary ? chunk->dictionary_page_offset() : chunk->data_page_offset();
    return bytes_.substr(std::min(start, bytes_.size()), facts_of(*group, column).bytes);
  }

 private:
  [[nodiscard]] bool is_flat(int column) const {
    const parquet::schema::Node& node = *schema_.group_node()->field(column);
    return node.is_primitive() && !node.is_repeated();
  }

  [[nodiscard]] ChunkFacts facts_of(const parquet::RowGroupMetaData& group, int column) const {
    ChunkFacts facts;
    for (int leaf = first_leaves_[column]; leaf < first_leaves_[column + 1]; ++leaf) {
      const auto chunk = group.ColumnChunk(leaf);
      if (!chunk->file_path().empty()) throw std::runtime_error("it is a summary of other files, and has no rows");
      if (chunk->total_compressed_size() < 0 || chunk->total_compressed_size() > size_)
        throw std::runtime_error("a column is larger than the file");
      if (is_flat(column) ? chunk->num_values() != group.num_rows() : chunk->num_values() < group.num_rows())
        throw std::runtime_error("a column does not have its row group's number of rows");
      if (chunk->type() != schema_.Column(leaf)->physical_type())
        throw std::runtime_error("a column does not have the schema's type");
      facts.bytes += chunk->total_compressed_size();
      if (is_flat(column)) add_statistics(*chunk, *schema_.Column(leaf), facts);
    }
    return facts;
  }

  /// Worked out when first asked for, since most files of a table are only compared with the first.
  [[nodiscard]] const arrow::FieldVector& fields() const {
    const std::lock_guard lock(mutex_);
    if (fields_.empty()) {
      parquet::arrow::SchemaManifest manifest;
      check(parquet::arrow::SchemaManifest::Make(&schema_, nullptr, arrow_properties(), &manifest));
      arrow::FieldVector fields;
      fields.reserve(manifest.schema_fields.size());
      for (const auto& field : manifest.schema_fields) fields.push_back(with_exact_types(field, schema_));
      fields_ = std::move(fields);
    }
    return fields_;
  }

  std::string_view bytes_;
  std::int64_t size_;
  std::shared_ptr<arrow::io::BufferReader> source_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  const parquet::SchemaDescriptor& schema_;
  std::vector<int> first_leaves_;  // of each column, and then the end
  mutable std::mutex mutex_;
  mutable arrow::FieldVector fields_;
};

class ArrowLibrary final : public Library {
 public:
  [[nodiscard]] std::unique_ptr<File> open(std::string_view bytes, std::int64_t size) const override {
    return std::make_unique<ArrowFile>(bytes, size);
  }
};

}  // namespace
}  // namespace joinsim::parquet_module

const joinsim::parquet_module::Library* joinsim_parquet_library() {
  static const joinsim::parquet_module::ArrowLibrary library;
  return &library;
}
