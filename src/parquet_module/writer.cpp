#include "parquet_module/writer.h"

#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include "parquet_module/checked.h"

// Arrow writes a file's row groups one after another. To use every core, each is written as a small file of its own, in
// memory. Their pages are then put end to end, under one footer that says where they have come to lie.
namespace joinsim::parquet_module {
namespace {

struct SmallFile {
  std::shared_ptr<arrow::Buffer> bytes;
  std::shared_ptr<parquet::FileMetaData> footer;
};

std::shared_ptr<parquet::WriterProperties> writer_properties(const WriterOptions& options) {
  parquet::WriterProperties::Builder builder;
  builder.compression(parquet::Compression::SNAPPY)->enable_store_decimal_as_integer()->disable_dictionary();
  builder.disable_write_page_index()->set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  builder.write_batch_size(4096);
  for (const std::string& column : options.dictionary_columns) builder.enable_dictionary(column);
  return builder.build();
}

std::shared_ptr<parquet::SchemaDescriptor> parquet_schema(const arrow::Schema& schema,
                                                          const parquet::WriterProperties& properties) {
  std::shared_ptr<parquet::SchemaDescriptor> converted;
  check(parquet::arrow::ToParquetSchema(&schema, properties, &converted));
  return converted;
}

/// Describes a column's pages again, now that they lie `shift` bytes further on.
void describe_moved(const parquet::ColumnChunkMetaData& chunk, std::int64_t shift,
                    parquet::ColumnChunkMetaDataBuilder& moved) {
  if (const auto statistics = chunk.statistics()) {
    parquet::EncodedStatistics encoded = statistics->Encode();
    encoded.set_is_signed(moved.descr()->sort_order() == parquet::SortOrder::SIGNED);
    moved.SetStatistics(encoded);
  }
  std::map<parquet::Encoding::type, std::int32_t> dictionary_pages, data_pages;
  for (const parquet::PageEncodingStats& pages : chunk.encoding_stats())
    (pages.page_type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[pages.encoding] =
        pages.count;
  const bool has_dictionary = chunk.has_dictionary_page();
  moved.Finish(chunk.num_values(), has_dictionary ? chunk.dictionary_page_offset() + shift : 0, -1,
               chunk.data_page_offset() + shift, chunk.total_compressed_size(), chunk.total_uncompressed_size(),
               has_dictionary, has_dictionary && data_pages.contains(parquet::Encoding::PLAIN), dictionary_pages,
               data_pages);
}

class ArrowWriter final : public Writer {
 public:
  ArrowWriter(Owned<ArrowSchema> columns, WriterOptions options)
      : options_(std::move(options)),
        schema_(checked(arrow::ImportSchema(&columns))),
        properties_(writer_properties(options_)),
        parquet_schema_(parquet_schema(*schema_, *properties_)),
        footer_(parquet::FileMetaDataBuilder::Make(parquet_schema_.get(), properties_)) {
    put(kMagic);
  }

  [[nodiscard]] RowGroup encode(Owned<ArrowArray> rows) const override {
    const auto batch = checked(arrow::ImportRecordBatch(&rows, schema_));
    const auto sink = checked(arrow::io::BufferOutputStream::Create(1 << 20));
    const auto file =
        checked(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), sink, properties_));
    check(file->NewRowGroup());
    for (const auto& column : batch->columns()) check(file->WriteColumnChunk(*column));
    check(file->Close());
    return std::make_shared<const SmallFile>(SmallFile{checked(sink->Finish()), file->metadata()});
  }

  void append(const RowGroup& row_group) override {
    const auto& small = *static_cast<const SmallFile*>(row_group.get());
    const auto group = small.footer->RowGroup(0);
    parquet::RowGroupMetaDataBuilder& moved = *footer_->AppendRowGroup();
    moved.set_num_rows(group->num_rows());
    for (int i = 0; i < group->num_columns(); ++i) {
      const auto chunk = group->ColumnChunk(i);
      const std::int64_t start =
          chunk->has_dictionary_page() ? chunk->dictionary_page_offset() : chunk->data_page_offset();
      describe_moved(*chunk, position_ - start, *moved.NextColumnChunk());
      put(std::string_view(*small.bytes).substr(start, chunk->total_compressed_size()));
    }
    moved.Finish(group->total_byte_size());
  }

  void finish() override {
    const auto notes = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : options_.notes) notes->Append(key, value);
    const auto sink = checked(arrow::io::BufferOutputStream::Create());
    parquet::WriteFileMetaData(*footer_->Finish(notes), sink.get());
    put(std::string_view(*checked(sink->Finish())));
  }

 private:
  static constexpr std::string_view kMagic = "PAR1";

  void put(std::string_view bytes) {
    options_.put(bytes);
    position_ += std::ssize(bytes);
  }

  WriterOptions options_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::shared_ptr<parquet::SchemaDescriptor> parquet_schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<Writer> create_file(Owned<ArrowSchema> columns, WriterOptions options) {
  return std::make_unique<ArrowWriter>(std::move(columns), std::move(options));
}

}  // namespace joinsim::parquet_module
