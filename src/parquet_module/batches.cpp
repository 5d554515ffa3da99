#include "parquet_module/batches.h"

#include <arrow/array/data.h>
#include <arrow/buffer_builder.h>
#include <arrow/type_traits.h>
#include <arrow/util/bitmap_ops.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "parquet_module/checked.h"

namespace joinsim::parquet_module {
namespace {

[[noreturn]] void fail_short() { throw std::runtime_error("a column ends before its last row"); }

/// Four levels, each 0 or 1, as the bits of a number.
unsigned four_bits(const std::int16_t* levels) {
  std::uint64_t word = 0;
  std::memcpy(&word, levels, sizeof word);
  return (word & 0x0001'0001'0001'0001) * 0x0001'0002'0004'0008 >> 48;
}

/// Hands out the rows of some runs, and turns exceptions into the statuses that a stream carries.
class RunBatches : public arrow::RecordBatchReader {
 public:
  explicit RunBatches(std::span<const Run> runs) : runs_(runs) { advance(0); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) final try {
    *batch = is_done() ? nullptr : next_batch();
    return arrow::Status::OK();
  } catch (const std::exception& error) {
    return arrow::Status::Invalid(error.what());
  }

 protected:
  virtual std::shared_ptr<arrow::RecordBatch> next_batch() = 0;

  [[nodiscard]] bool is_done() const { return runs_.empty(); }
  [[nodiscard]] Run wanted() const { return {runs_[0].first + taken_, runs_[0].rows - taken_}; }
  void advance(std::int64_t rows) {
    for (taken_ += rows; !is_done() && taken_ == runs_[0].rows; taken_ = 0) runs_ = runs_.subspan(1);
  }

 private:
  std::span<const Run> runs_;
  std::int64_t taken_ = 0;  // of the first run
};

/// Passes over the pages that end before the wanted row, and knows which rows the last page holds.
class SkippingPages final : public parquet::PageReader {
 public:
  explicit SkippingPages(std::unique_ptr<parquet::PageReader> pages) : pages_(std::move(pages)) {
    pages_->set_data_page_filter([this](const parquet::DataPageStats& page) {
      begin = std::exchange(end, end + page.num_values);
      return end <= wanted;
    });
  }

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages_->NextPage();
    if (page && (page->type() == parquet::PageType::DATA_PAGE || page->type() == parquet::PageType::DATA_PAGE_V2)) {
      const parquet::Encoding::type encoding = static_cast<const parquet::DataPage&>(*page).encoding();
      bytes = std::string_view(*page->buffer());
      has_codes = encoding == parquet::Encoding::RLE_DICTIONARY || encoding == parquet::Encoding::PLAIN_DICTIONARY;
    }
    return page;
  }
  void set_max_page_header_size(std::uint32_t size) override { pages_->set_max_page_header_size(size); }

  std::int64_t wanted = 0, begin = 0, end = 0;
  std::string_view bytes;
  bool has_codes = false;  // Its values are places in the dictionary.

 private:
  std::unique_ptr<parquet::PageReader> pages_;
};

/// Walks the pages and places the NULLs. A subclass decodes the other values, each as an `Out`.
template <typename Physical, typename Out>
class FlatBatches : public RunBatches {
 public:
  FlatBatches(const parquet::ColumnDescriptor& column, std::shared_ptr<arrow::DataType> type,
              std::unique_ptr<parquet::PageReader> pages, std::span<const Run> runs)
      : RunBatches(runs), column_(column), schema_(arrow::schema({arrow::field(column.name(), std::move(type))})) {
    auto skipping = std::make_unique<SkippingPages>(std::move(pages));
    pages_ = skipping.get();
    reader_ = std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(
        parquet::ColumnReader::Make(&column, std::move(skipping)));
  }

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

 protected:
  /// Of the next rows of this page, writes the values that are not NULL and says how many they are.
  virtual std::int64_t decode(std::int64_t rows, std::int16_t* levels, Out* values) = 0;
  /// Whether this page's rows can join those that the batch has.
  [[nodiscard]] virtual bool continues_batch() const { return true; }
  virtual std::shared_ptr<arrow::ArrayData> take_dictionary() { return nullptr; }

  std::int64_t read_stored(std::int64_t rows, std::int16_t* levels, typename Physical::c_type* values) {
    std::int64_t present = 0;
    if (reader_->ReadBatch(rows, levels, nullptr, values, &present) != rows) fail_short();
    return present;
  }

  [[nodiscard]] std::string_view text_of(const parquet::ByteArray& value) const { return std::string_view(value); }
  [[nodiscard]] std::string_view text_of(const parquet::FixedLenByteArray& value) const {
    return {reinterpret_cast<const char*>(value.ptr), static_cast<std::size_t>(column_.type_length())};
  }

  const parquet::ColumnDescriptor& column_;
  SkippingPages* pages_;  // which the reader owns
  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;

 private:
  std::shared_ptr<arrow::RecordBatch> next_batch() final {
    const std::shared_ptr<arrow::Buffer> buffer = checked(arrow::AllocateBuffer(kBatchRows * sizeof(Out)));
    Out* const values = buffer->mutable_data_as<Out>();
    std::int64_t rows = 0, present = 0;
    while (!is_done() && rows < kBatchRows) {
      move_to(wanted().first);
      if (rows > 0 && !continues_batch()) break;
      const std::int64_t count = std::min({wanted().rows, kBatchRows - rows, pages_->end - position_});
      present += decode(count, levels_.data() + rows, values + present);
      rows += count, position_ += count;
      advance(count);
    }
    const auto validity = present < rows ? spread(values, present, rows) : nullptr;
    auto array = arrow::ArrayData::Make(schema_->field(0)->type(), rows, {validity, buffer}, rows - present);
    array->dictionary = take_dictionary();
    return arrow::RecordBatch::Make(schema_, rows, arrow::ArrayDataVector{std::move(array)});
  }

  void move_to(std::int64_t row) {
    if (row >= pages_->end) {
      skip(pages_->end - position_);
      pages_->wanted = row;
      if (!reader_->HasNext() || row >= pages_->end) fail_short();
      position_ = pages_->begin;
    }
    skip(row - position_);
    position_ = row;
  }

  void skip(std::int64_t rows) {
    if (rows > 0 && reader_->Skip(rows) != rows) fail_short();
  }

  /// Moves each value to its row, eight rows at a time, and gives the bits of the rows that have one. NULLs are zero.
  std::shared_ptr<arrow::Buffer> spread(Out* values, std::int64_t present, std::int64_t rows) {
    const std::int64_t blocks = (rows + 7) / 8;
    std::fill(levels_.begin() + rows, levels_.begin() + 8 * blocks, 0);
    std::shared_ptr<arrow::Buffer> validity = checked(arrow::AllocateBuffer(blocks));
    std::uint8_t* const bits = validity->mutable_data();
    for (std::int64_t block = 0; block < blocks; ++block)
      bits[block] = four_bits(&levels_[8 * block]) | four_bits(&levels_[8 * block + 4]) << 4;
    if (column_.max_definition_level() == 0 || arrow::internal::CountSetBits(bits, 0, rows) != present) fail_short();
    for (std::int64_t block = blocks - 1; block >= 0; --block) {
      std::array<Out, 8> own;
      if (const unsigned mask = bits[block]; mask == 0xFF) {
        std::memcpy(own.data(), values + (present -= 8), sizeof own);
      } else {
#pragma GCC unroll 8
        for (int i = 7; i >= 0; --i) own[i] = values[present -= mask >> i & 1] * (mask >> i & 1);
      }
      std::memcpy(values + 8 * block, own.data(), sizeof own);
    }
    return validity;
  }

  std::shared_ptr<arrow::Schema> schema_;
  std::int64_t position_ = 0;  // the row that the reader gives next
  std::array<std::int16_t, kBatchRows> levels_;
};

/// Numbers that Arrow keeps as Parquet does. `Bits` is an integer of their width.
template <typename Physical, typename Bits>
class PlainBatches final : public FlatBatches<Physical, Bits> {
  using FlatBatches<Physical, Bits>::FlatBatches;

  std::int64_t decode(std::int64_t rows, std::int16_t* levels, Bits* values) override {
    return this->read_stored(rows, levels, reinterpret_cast<typename Physical::c_type*>(values));
  }
};

/// Timestamps in twelve bytes, and decimals in any number.
template <typename Physical, typename Out>
class PackedBatches final : public FlatBatches<Physical, Out> {
  using FlatBatches<Physical, Out>::FlatBatches;

  std::int64_t decode(std::int64_t rows, std::int16_t* levels, Out* values) override {
    stored_.resize(rows);
    const std::int64_t present = this->read_stored(rows, levels, stored_.data());
    for (std::int64_t i = 0; i < present; ++i) {
      if constexpr (std::is_same_v<Physical, parquet::Int96Type>) {
        values[i] = parquet::Int96GetMicroSeconds(stored_[i]);
      } else {
        values[i] = static_cast<Out>(from_big_endian(this->text_of(stored_[i])));
      }
    }
    return present;
  }

  std::vector<typename Physical::c_type> stored_;
};

/// Pages of codes share the file's dictionary. For other pages, a batch's own values are its dictionary.
template <typename Physical>
class TextBatches final : public FlatBatches<Physical, std::int32_t> {
  using FlatBatches<Physical, std::int32_t>::FlatBatches;
  using Stored = typename Physical::c_type;
  static constexpr std::int64_t kBatchBytes = 1 << 20;

  std::int64_t decode(std::int64_t rows, std::int16_t* levels, std::int32_t* codes) override {
    batch_has_codes_ = this->pages_->has_codes;
    if (batch_has_codes_) return decode_codes(rows, levels, codes);
    stored_.resize(rows);
    const std::int64_t present = this->read_stored(rows, levels, stored_.data());
    std::iota(codes, codes + present, static_cast<std::int32_t>(starts_.length()));
    append({stored_.data(), static_cast<std::size_t>(present)});
    return present;
  }

  std::int64_t decode_codes(std::int64_t rows, std::int16_t* levels, std::int32_t* codes) {
    std::int64_t present = 0;
    const Stored* entries = nullptr;
    std::int32_t size = 0;
    if (this->reader_->ReadBatchWithDictionary(rows, levels, nullptr, codes, &present, &entries, &size) != rows)
      fail_short();
    if (!dictionary_) {
      append({entries, static_cast<std::size_t>(size)});
      dictionary_ = take_texts();
    }
    return present;
  }

  void append(std::span<const Stored> values) {
    constexpr std::size_t kStep = 16;
    std::int64_t total = 0;
    for (const Stored& value : values) total += std::ssize(this->text_of(value));
    check(starts_.Reserve(std::ssize(values)));
    check(bytes_.Reserve(total + kStep));
    const auto page = std::bit_cast<std::uintptr_t>(this->pages_->bytes.data());
    const std::uintptr_t page_end = page + this->pages_->bytes.size();
    std::uint8_t* const out = bytes_.mutable_data();
    std::size_t end = bytes_.length();
    for (const Stored& value : values) {
      const std::string_view text = this->text_of(value);
      const auto address = std::bit_cast<std::uintptr_t>(text.data());
      starts_.UnsafeAppend(static_cast<std::int64_t>(end));
      if (address >= page && address + text.size() + kStep <= page_end) {  // Copies of a fixed size are quicker.
        for (std::size_t at = 0; at < text.size(); at += kStep) std::memcpy(out + end + at, text.data() + at, kStep);
      } else {
        std::copy(text.begin(), text.end(), out + end);
      }
      end += text.size();
    }
    bytes_.UnsafeAdvance(total);
  }

  std::shared_ptr<arrow::ArrayData> take_texts() {
    const std::int64_t count = starts_.length();
    check(starts_.Append(bytes_.length()));
    return arrow::ArrayData::Make(arrow::large_binary(), count,
                                  {nullptr, checked(starts_.Finish(false)), checked(bytes_.Finish(false))}, 0);
  }

  [[nodiscard]] bool continues_batch() const override {
    return this->pages_->has_codes == batch_has_codes_ && bytes_.length() < kBatchBytes;
  }

  std::shared_ptr<arrow::ArrayData> take_dictionary() override { return batch_has_codes_ ? dictionary_ : take_texts(); }

  std::vector<Stored> stored_;
  arrow::TypedBufferBuilder<std::int64_t> starts_;
  arrow::BufferBuilder bytes_;
  std::shared_ptr<arrow::ArrayData> dictionary_;
  bool batch_has_codes_ = false;
};

class NestedBatches final : public RunBatches {
 public:
  NestedBatches(std::unique_ptr<parquet::arrow::FileReader> file, int row_group, const std::vector<int>& leaves,
                std::span<const Run> runs)
      : RunBatches(runs), file_(std::move(file)), all_(checked(file_->GetRecordBatchReader({row_group}, leaves))) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return all_->schema(); }

 private:
  std::shared_ptr<arrow::RecordBatch> next_batch() override {
    const Run run = wanted();
    while (end_ <= run.first) {
      batch_ = checked(all_->Next());
      if (!batch_) fail_short();
      check(batch_->Validate());
      end_ += batch_->num_rows();
    }
    const std::int64_t rows = std::min(run.rows, end_ - run.first);
    advance(rows);
    return batch_->Slice(run.first - (end_ - batch_->num_rows()), rows);
  }

  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> all_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::int64_t end_ = 0;  // of that batch
};

/// The type of the same values in the width in which they are stored.
std::shared_ptr<arrow::DataType> as_stored(const std::shared_ptr<arrow::DataType>& type, bool in_32_bits) {
  if (type->id() == arrow::Type::DECIMAL128) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
    if (in_32_bits) return arrow::decimal32(decimal.precision(), decimal.scale());
    return decimal.precision() <= arrow::Decimal64Type::kMaxPrecision
               ? arrow::decimal64(decimal.precision(), decimal.scale())
               : type;
  }
  return arrow::is_integer(type->id()) && type->bit_width() < 32 ? arrow::int32() : type;
}

}  // namespace

__int128 from_big_endian(std::string_view bytes) {
  unsigned __int128 digits = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? -1 : 0;
  for (const char byte : bytes) digits = digits << 8 | static_cast<unsigned char>(byte);
  return static_cast<__int128>(digits);
}

std::shared_ptr<arrow::RecordBatchReader> flat_batches(const parquet::ColumnDescriptor& column,
                                                       const std::shared_ptr<arrow::DataType>& type,
                                                       std::unique_ptr<parquet::PageReader> pages,
                                                       std::span<const Run> runs) {
  const auto stored = as_stored(type, column.physical_type() == parquet::Type::INT32);
  const auto make = [&]<typename Batches>(const std::shared_ptr<arrow::DataType>& as) {
    return std::shared_ptr<arrow::RecordBatchReader>(std::make_shared<Batches>(column, as, std::move(pages), runs));
  };
  const auto plain = [&]<typename Physical, typename Bits>(Physical, Bits) {
    const auto as = std::is_same_v<Physical, parquet::BooleanType> ? arrow::uint8() : stored;
    if (as->byte_width() != sizeof(Bits)) throw std::runtime_error("a column's type does not fit its values");
    return make.template operator()<PlainBatches<Physical, Bits>>(as);
  };
  const auto bytes = [&]<typename Physical>(Physical) {
    if (stored->id() == arrow::Type::DECIMAL64)
      return make.template operator()<PackedBatches<Physical, std::int64_t>>(stored);
    if (stored->id() == arrow::Type::DECIMAL128)
      return make.template operator()<PackedBatches<Physical, __int128>>(stored);
    return make.template operator()<TextBatches<Physical>>(arrow::dictionary(arrow::int32(), arrow::large_binary()));
  };
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN: return plain(parquet::BooleanType(), std::uint8_t());
    case parquet::Type::INT32: return plain(parquet::Int32Type(), std::uint32_t());
    case parquet::Type::INT64: return plain(parquet::Int64Type(), std::uint64_t());
    case parquet::Type::FLOAT: return plain(parquet::FloatType(), std::uint32_t());
    case parquet::Type::DOUBLE: return plain(parquet::DoubleType(), std::uint64_t());
    case parquet::Type::INT96: return make.operator()<PackedBatches<parquet::Int96Type, std::int64_t>>(stored);
    case parquet::Type::BYTE_ARRAY: return bytes(parquet::ByteArrayType());
    case parquet::Type::FIXED_LEN_BYTE_ARRAY: return bytes(parquet::FLBAType());
    default: throw std::runtime_error("a column has no known type");
  }
}

std::shared_ptr<arrow::RecordBatchReader> nested_batches(std::unique_ptr<parquet::arrow::FileReader> file,
                                                         int row_group, const std::vector<int>& leaves,
                                                         std::span<const Run> runs) {
  return std::make_shared<NestedBatches>(std::move(file), row_group, leaves, runs);
}

}  // namespace joinsim::parquet_module
