#include "store/from_arrow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::store {
namespace {

using data::Column;
using data::Text;
using parquet_module::Owned;

[[noreturn]] void fail_to_convert(const ArrowType& from, const DataType& type) {
  throw InputError("", fmt::format("a value of type {} cannot be read as {}", to_string(from.type), to_string(type)));
}

/// From one whole number to another: a change of unit or of scale.
struct Scaling {
  Scaling(const ArrowType& from, const DataType& to) {
    if (to.kind == Kind::Decimal) {
      if (to.scale < from.type.scale) fail_to_convert(from, to);
      times = power_of_ten(to.scale - from.type.scale);
    } else if (to.kind == Kind::Timestamp && from.type.kind == Kind::Date) {
      times = kMicrosPerDay;
    } else if (from.ticks_per_second > kMicrosPerSecond) {
      over = from.ticks_per_second / kMicrosPerSecond;
    } else {
      times = kMicrosPerSecond / from.ticks_per_second;
    }
    largest /= times;
  }

  [[nodiscard]] bool changes_nothing() const { return times == 1 && over == 1; }

  /// False if the result does not fit.
  template <typename Stored>
  [[nodiscard]] bool apply(Int128 number, Stored& result) const {
    if (over > 1) number = floor_divide(static_cast<std::int64_t>(number), over);
    if (number > largest || number < -largest) return false;
    number *= times;
    result = static_cast<Stored>(number);
    return result == number;
  }

  Int128 times = 1;
  Int128 largest = ~(static_cast<unsigned __int128>(1) << 127);  // that can be multiplied
  std::int64_t over = 1;
};

/// An array, with its type.
class ArrowValues {
 public:
  ArrowValues(const ArrowType& from, const ArrowArray& array) : from_(from), array_(array) {}

  [[nodiscard]] const ArrowType& from() const { return from_; }
  [[nodiscard]] std::int64_t size() const { return array_.length; }
  [[nodiscard]] ArrowValues part(std::size_t i) const { return {from_.parts[i], *array_.children[i]}; }
  [[nodiscard]] ArrowValues dictionary() const { return {from_.parts[0], *array_.dictionary}; }

  [[nodiscard]] bool may_have_nulls() const {
    return from_.form == Form::Nothing || (array_.null_count != 0 && array_.buffers[0] != nullptr);
  }
  [[nodiscard]] bool is_null(std::int64_t row) const {
    return may_have_nulls() && (from_.form == Form::Nothing || !bit(0, row));
  }
  void write_null_marks(std::int64_t first, std::span<data::Flag> marks) const {
    std::size_t row = 0;
    if (const std::int64_t start = array_.offset + first; start % 8 == 0) {
      for (const char* bits = buffer(0) + start / 8; row + 8 <= marks.size(); row += 8) {
        // Each byte takes one of the bits, and the sum carries that to its top.
        const std::uint64_t apart =
            static_cast<std::uint8_t>(~*bits++) * 0x0101'0101'0101'0101U & 0x8040'2010'0804'0201;
        const std::uint64_t eight = (apart + 0x7F7F'7F7F'7F7F'7F7F) >> 7 & 0x0101'0101'0101'0101;
        std::memcpy(&marks[row], &eight, sizeof eight);
      }
    }
    for (; row < marks.size(); ++row) marks[row] = bit(0, first + row) ? 0 : 1;
  }
  [[nodiscard]] bool has_bytes() const { return from_.form >= Form::Bytes && from_.form <= Form::FixedBytes; }
  [[nodiscard]] bool has_numbers() const { return from_.form >= Form::Int8 && from_.form <= Form::Double; }

  /// Calls `use` with a function from a row to its number.
  template <typename Use>
  void with_numbers(Use use) const {
    switch (from_.form) {
      case Form::Int8: return use(numbers<std::int8_t>());
      case Form::UInt8: return use(numbers<std::uint8_t>());
      case Form::Int16: return use(numbers<std::int16_t>());
      case Form::UInt16: return use(numbers<std::uint16_t>());
      case Form::Int32: return use(numbers<std::int32_t>());
      case Form::UInt32: return use(numbers<std::uint32_t>());
      case Form::Int64: return use(numbers<std::int64_t>());
      case Form::UInt64: return use(numbers<std::uint64_t>());
      case Form::Int128: return use(numbers<Int128>());
      case Form::Float: return use(numbers<float>());
      default: return use(numbers<double>());
    }
  }

  [[nodiscard]] std::string_view bytes(std::int64_t row) const {
    if (from_.form == Form::ViewedBytes) return viewed_bytes(row);
    const auto [begin, end] = range(row);
    return {buffer(from_.form == Form::FixedBytes ? 1 : 2) + begin, static_cast<std::size_t>(end - begin)};
  }

  /// Copies the bytes of the first rows.
  void copy_texts(std::span<Text> texts, data::TextHeap& heap) const {
    std::size_t row = 0;
    if (from_.form == Form::LargeBytes && !texts.empty()) {
      constexpr std::int64_t kPadding = 16;
      const auto start_of = numbers<std::int64_t>();
      const char* const all = buffer(2);
      for (const std::int64_t last = start_of(size()) - kPadding; row < texts.size() && start_of(row + 1) <= last;
           ++row)
        texts[row] = heap.add_padded({all + start_of(row), all + start_of(row + 1)});
    }
    for (; row < texts.size(); ++row) texts[row] = heap.add(bytes(row));
  }

  /// A code's place in the dictionary.
  template <typename Code>
  [[nodiscard]] std::int64_t place_of(Code code) const {
    if (static_cast<std::uint64_t>(code) >= static_cast<std::uint64_t>(array_.dictionary->length)) [[unlikely]]
      throw InputError("", "it is damaged: a value is not in its dictionary");
    return static_cast<std::int64_t>(code);
  }

  /// The plain way, for any type.
  [[nodiscard]] Value value(std::int64_t row, const DataType& type) const {
    if (is_null(row)) return {};
    if (from_.is_coded) {
      std::int64_t place = 0;
      with_numbers([&](auto code_at) { place = place_of(code_at(row)); });
      return dictionary().value(place, type);
    }
    if (type.is_nested() && type.kind == from_.type.kind) return Nested(items(row, type));
    if (type.is_bytes() && has_bytes()) return std::string(bytes(row));
    if (type.kind == Kind::Boolean && from_.form == Form::Bits) return truth(bit(1, row));
    std::optional<Value> number;
    if (type.has_fixed_width() && has_numbers()) {
      with_numbers([&](auto number_at) {
        if constexpr (!std::is_floating_point_v<decltype(number_at(0))>) {
          number = value_of_number(number_at(row), from_, type);
        } else if (type.is_floating()) {
          number = double{number_at(row)};
        }
      });
    }
    if (!number) fail_to_convert(from_, type);
    return *number;
  }

 private:
  using Form = ArrowType::Form;

  [[nodiscard]] const char* buffer(std::size_t i) const { return static_cast<const char*>(array_.buffers[i]); }

  [[nodiscard]] bool bit(std::size_t in_buffer, std::int64_t row) const {
    const auto place = static_cast<std::uint64_t>(row + array_.offset);
    return (buffer(in_buffer)[place / 8] >> place % 8 & 1) != 0;
  }

  /// A buffer need not be aligned.
  template <typename Number>
  struct Numbers {
    Number operator()(std::int64_t row) const {
      Number number;
      std::memcpy(&number, start + row * sizeof number, sizeof number);
      return number;
    }
    const char* start;
  };

  template <typename Number>
  [[nodiscard]] Numbers<Number> numbers() const {
    return {buffer(1) + array_.offset * sizeof(Number)};
  }

  /// Of a row's bytes or items.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> range(std::int64_t row) const {
    if (from_.form == Form::LargeBytes || from_.form == Form::LargeList)
      return {numbers<std::int64_t>()(row), numbers<std::int64_t>()(row + 1)};
    if (from_.form == Form::Bytes || from_.form == Form::List)
      return {numbers<std::int32_t>()(row), numbers<std::int32_t>()(row + 1)};
    return {(array_.offset + row) * from_.width, (array_.offset + row + 1) * from_.width};
  }

  [[nodiscard]] std::string_view viewed_bytes(std::int64_t row) const {
    constexpr std::uint32_t kMostInPlace = 12;
    struct {
      std::uint32_t length, start_of_text, buffer, offset;
    } view;
    const char* const place = buffer(1) + (array_.offset + row) * sizeof view;
    std::memcpy(&view, place, sizeof view);
    return {view.length <= kMostInPlace ? place + sizeof view.length : buffer(2 + view.buffer) + view.offset,
            view.length};
  }

  [[nodiscard]] std::vector<Value> items(std::int64_t row, const DataType& type) const {
    std::vector<Value> items;
    if (type.kind == Kind::Struct) {
      for (const StructField& field : type.fields()) items.push_back(field_value(row, field));
      return items;
    }
    const auto [begin, end] = range(row);
    const ArrowValues entries = part(0);
    if (begin < 0 || end > entries.size()) throw InputError("", "it is damaged: a list runs past its items");
    for (std::int64_t entry = begin; entry < end; ++entry) {
      if (type.kind == Kind::Array) {
        items.push_back(entries.value(entry, type.part(0)));
      } else {
        for (const int i : {0, 1}) items.push_back(entries.part(i).value(entries.array_.offset + entry, type.part(i)));
      }
    }
    return items;
  }

  [[nodiscard]] Value field_value(std::int64_t row, const StructField& field) const {
    for (std::size_t i = 0; i < from_.parts.size(); ++i) {
      if (same_name(from_.parts[i].name, field.name)) return part(i).value(array_.offset + row, field.type);
    }
    return {};
  }

  const ArrowType& from_;
  const ArrowArray& array_;
};

/// Fills one column, a batch at a time.
class ColumnFiller {
 public:
  ColumnFiller(const ArrowType& from, Column& column) : from_(from), column_(column) {}

  /// The batch before this one must still be alive, so that a dictionary can be told by its address.
  void add(const ArrowArray& array, std::int64_t first, std::size_t rows) {
    const ArrowValues values(from_, array);
    Column part = column_.slice(done_, rows);
    const bool has_coded_text = from_.is_coded && values.dictionary().has_bytes();
    if (part.type.is_bytes() && has_coded_text && !values.dictionary().may_have_nulls()) {
      mark_nulls(values, first, part);
      convert_dictionary(array);
      add_coded_text(values, first, part);
    } else if (part.type.is_bytes() && values.has_bytes()) {
      mark_nulls(values, first, part);
      fill<Text>(part, [&](std::size_t row) { return heap_->add(values.bytes(first + row)); });
    } else if (part.type.has_fixed_width() && values.has_numbers() && !from_.is_coded) {
      mark_nulls(values, first, part);
      add_numbers(values, first, part);
    } else {
      start_nulls();
      for (std::size_t row = 0; row < rows; ++row) part.set(row, values.value(first + row, part.type), *heap_);
    }
    done_ += rows;
  }

  void finish() {
    if (!column_.type.has_fixed_width()) column_.texts = heap_;
    if (has_marks_) {
      column_.drop_unused_nulls();
    } else {
      column_.nulls = nullptr;
    }
  }

 private:
  void start_nulls() {
    if (!std::exchange(has_marks_, true)) std::fill_n(column_.null_flags(), column_.size, 0);
  }

  /// Leaves `part` with marks only if it may need them.
  void mark_nulls(const ArrowValues& values, std::int64_t first, Column& part) {
    if (!values.may_have_nulls()) {
      part.nulls = nullptr;
      return;
    }
    start_nulls();
    values.write_null_marks(first, {part.null_flags(), part.size});
  }

  template <typename Stored, typename Make>
  static void fill(const Column& part, Make make) {
    Stored* __restrict const out = part.as<Stored>();
    const std::size_t rows = part.size;
    if (const data::Flag* const nulls = part.null_flags()) {
      for (std::size_t row = 0; row < rows; ++row) out[row] = nulls[row] != 0 ? Stored{} : make(row);
    } else {
      for (std::size_t row = 0; row < rows; ++row) out[row] = make(row);
    }
  }

  /// Any number will do for a NULL.
  template <typename Numbers, typename Stored>
  static void copy_numbers(Numbers number_at, std::int64_t first, std::span<Stored> out) {
    using Number = decltype(number_at(0));
    if constexpr (std::is_same_v<Number, Stored>) {
      std::memcpy(out.data(), number_at.start + first * sizeof(Number), out.size_bytes());
    } else {
      for (std::size_t row = 0; row < out.size(); ++row)
        out[row] = static_cast<Stored>(number_at(first + row));  // NOLINT(bugprone-signed-char-misuse): a tinyint
    }
  }

  void add_numbers(const ArrowValues& values, std::int64_t first, const Column& part) const {
    values.with_numbers([&]<typename Numbers>(Numbers number_at) {
      using Number = decltype(number_at(0));
      data::with_storage(part.type, [&]<typename Stored>(Stored) {
        if constexpr (std::is_same_v<Stored, double>) {
          copy_numbers(number_at, first, std::span(part.as<double>(), part.size));
        } else if constexpr (std::is_same_v<Stored, Text> || std::is_floating_point_v<Number>) {
          fail_to_convert(from_, part.type);
        } else if (const Scaling scaling(from_, part.type); !scaling.changes_nothing()) {
          fill<Stored>(part, [&](std::size_t row) {
            Stored scaled{};
            if (!scaling.apply(number_at(first + row), scaled)) fail_to_convert(from_, part.type);
            return scaled;
          });
        } else {
          copy_numbers(number_at, first, std::span(part.as<Stored>(), part.size));
        }
      });
    });
  }

  /// Once for all of its batches, unless it has more entries than there are rows to use them.
  void convert_dictionary(const ArrowArray& array) {
    const ArrowArray& entries = *array.dictionary;
    const std::tuple address(entries.buffers[1], entries.buffers[entries.n_buffers - 1], entries.offset,
                             entries.length);
    if (std::exchange(dictionary_address_, address) == address && done_ == dictionary_used_to_) return;
    const ArrowValues dictionary(from_.parts[0], entries);
    dictionary_.resize(std::cmp_less_equal(entries.length, column_.size - done_) ? entries.length : 0);
    dictionary.copy_texts(dictionary_, *heap_);
  }

  void add_coded_text(const ArrowValues& codes, std::int64_t first, const Column& part) {
    dictionary_used_to_ = done_ + part.size;
    codes.with_numbers([&](auto code_at) {
      const auto place = [&](std::size_t row) { return codes.place_of(code_at(first + row)); };
      if (dictionary_.empty()) {
        fill<Text>(part, [&](std::size_t row) { return heap_->add(codes.dictionary().bytes(place(row))); });
      } else {
        fill<Text>(part, [&, texts = dictionary_.data()](std::size_t row) { return texts[place(row)]; });
      }
    });
  }

  const ArrowType& from_;
  Column& column_;
  std::size_t done_ = 0;
  bool has_marks_ = false;
  std::shared_ptr<data::TextHeap> heap_ = std::make_shared<data::TextHeap>();
  std::vector<Text> dictionary_;
  std::tuple<const void*, const void*, std::int64_t, std::int64_t> dictionary_address_;
  std::size_t dictionary_used_to_ = 0;
};

void check_stream(ArrowArrayStream& stream, int error) {
  if (error == 0) return;
  const char* const why = stream.get_last_error(&stream);
  throw std::runtime_error(why == nullptr ? std::strerror(error) : why);
}

}  // namespace

std::optional<Value> value_of_number(Int128 number, const ArrowType& from, const DataType& type) {
  if (type.is_floating()) return static_cast<double>(number);
  Int128 scaled = 0;
  if (!Scaling(from, type).apply(number, scaled)) return std::nullopt;
  if (type.kind == Kind::Decimal) return scaled;
  const auto narrow = static_cast<std::int64_t>(scaled);
  return narrow == scaled ? std::optional<Value>(narrow) : std::nullopt;
}

void read_stream(ArrowArrayStream& stream, std::span<Column> columns) {
  Owned<ArrowSchema> schema;
  check_stream(stream, stream.get_schema(&stream, &schema));
  const ArrowType row(schema);
  if (!row.unknown.empty()) throw InputError("", "joinsim has no type for " + row.unknown);
  std::vector<ColumnFiller> fillers;
  fillers.reserve(columns.size());
  for (Column& column : columns) fillers.emplace_back(row.parts.at(fillers.size()), column);

  std::size_t rows_left = columns.front().size;
  for (Owned<ArrowArray> previous; rows_left > 0;) {
    Owned<ArrowArray> batch;
    check_stream(stream, stream.get_next(&stream, &batch));
    if (batch.release == nullptr || std::cmp_greater(batch.length, rows_left))
      throw std::runtime_error("it does not have the rows that it should");
    if (batch.length == 0) continue;
    for (std::size_t i = 0; i < fillers.size(); ++i) fillers[i].add(*batch.children[i], batch.offset, batch.length);
    rows_left -= batch.length;
    previous = std::move(batch);
  }
  for (ColumnFiller& filler : fillers) filler.finish();
}

}  // namespace joinsim::store
