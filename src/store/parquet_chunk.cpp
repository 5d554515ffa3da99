#include "store/parquet_chunk.h"

#include <snappy.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "core/text.h"
#include "data/digits.h"
#include "store/parquet_encodings.h"

namespace joinsim::store {
namespace {

enum Encoding { kPlain = 0, kRuns = 3, kDictionaryCodes = 8 };
enum PageType { kDataPage = 0, kDictionaryPage = 2 };
constexpr int kSnappy = 1;

template <typename Narrow, typename Stored>
data::Array<Narrow> narrowed_values(const data::Column& column) {
  data::Array<Narrow> numbers(column.size);
  std::transform(column.as<Stored>(), column.as<Stored>() + column.size, numbers.begin(),
                 [](Stored number) { return static_cast<Narrow>(number); });
  return numbers;
}

/// Nothing for no values, or where one is NaN.
template <typename Stored>
std::optional<std::pair<Stored, Stored>> least_and_greatest(std::span<const Stored> values) {
  if (values.empty()) return std::nullopt;
  Stored least = values[0], greatest = least;
  bool has_nan = false;
  for (const Stored value : values) {
    least = std::min(least, value), greatest = std::max(greatest, value);
    if constexpr (std::is_floating_point_v<Stored>) has_nan |= std::isnan(value);
  }
  if constexpr (std::is_floating_point_v<Stored>) {  // Either zero may be among the values.
    if (least == 0) least = -0.0F;
    if (greatest == 0) greatest = 0;
  }
  return has_nan ? std::nullopt : std::optional(std::pair(least, greatest));
}

/// Nothing where they are too long to be worth keeping. Most comparisons need only the first eight bytes.
std::optional<std::pair<data::Text, data::Text>> least_and_greatest(std::span<const data::Text> values) {
  constexpr std::size_t kLongestBound = 256;
  if (values.empty()) return std::nullopt;
  const auto start_of = [](data::Text text) {
    return __builtin_bswap64(text.is_inline() ? text.word >> 8 : data::word_at(text.address()));
  };
  data::Text least = values[0], greatest = least;
  std::uint64_t least_start = start_of(least), greatest_start = least_start;
  for (const data::Text text : values) {
    const std::uint64_t start = start_of(text);
    if (start <= least_start && text < least) least = text, least_start = start;
    if (start >= greatest_start && greatest < text) greatest = text, greatest_start = start;
  }
  if (std::max(least.view().size(), greatest.view().size()) > kLongestBound) return std::nullopt;
  return std::pair(least, greatest);
}

template <typename Stored>
std::string bound_bytes(const Stored& value) {
  if constexpr (std::is_same_v<Stored, data::Text>) {
    return std::string(value.view());
  } else {
    std::array<char, sizeof value + kEncodingSlack> room;
    return {room.data(), write_plain(std::span(&value, 1), room.data())};
  }
}

/// With their length in front.
char* write_levels(const data::Array<std::uint8_t>& levels, std::size_t count, int greatest, char* out) {
  if (greatest == 0) return out;
  char* end = out + sizeof(std::uint32_t);
  if (levels.empty()) {
    end = write_varint(count << 1, end);
    *end++ = static_cast<char>(greatest);
  } else {
    end = write_packed_run<std::uint8_t>(levels.span(), std::bit_width(static_cast<unsigned>(greatest)), end);
  }
  const auto length = static_cast<std::uint32_t>(end - out - 4);
  std::memcpy(out, &length, sizeof length);
  return end;
}

}  // namespace

ParquetChunk::ParquetChunk(const Leaf& leaf, const LeafEntries& entries) : leaf_(&leaf), entries_(entries.count) {
  const data::Column& values = entries.values;
  statistics_.i64(3, static_cast<std::int64_t>(entries.count - values.size));
  if (values.type.kind == Kind::Float) {
    encode<float>(entries, narrowed_values<float, double>(values).span());
  } else if (values.type.kind == Kind::Decimal && physical_type(values.type) == Physical::Int32) {
    encode<std::int32_t>(entries, narrowed_values<std::int32_t, std::int64_t>(values).span());
  } else {
    data::with_storage(values.type, [&]<typename Stored>(Stored) {
      encode<Stored>(entries, {values.as<Stored>(), values.size});
    });
  }
}

template <typename Stored>
void ParquetChunk::encode(const LeafEntries& entries, std::span<const Stored> values) {
  const auto dictionary = Dictionary<Stored>::of(values);
  const std::span<const Stored> plain_values = dictionary ? dictionary->values.span() : values;
  const auto bounds = least_and_greatest(plain_values);
  if (bounds) statistics_.text(5, bound_bytes(bounds->second)).text(6, bound_bytes(bounds->first));
  int shared_bytes = 0;
  if constexpr (std::is_same_v<Stored, std::int64_t>) {
    if (bounds) shared_bytes = std::countl_zero(static_cast<std::uint64_t>(bounds->first ^ bounds->second) | 1) / 8;
  }
  const data::Array<char> room(plain_size(plain_values) + 4 * entries.count + 4 * kEncodingSlack);
  if (dictionary) {
    dictionary_ = make_page(kDictionaryPage, 7, ThriftStruct().i32(1, std::ssize(plain_values)).i32(2, kPlain),
                            {room.data(), write_plain(plain_values, room.data())}, 0, 0);
  }
  char* end = write_levels(entries.repeated, entries.count, leaf_->most_repeated, room.data());
  end = write_levels(entries.defined, entries.count, leaf_->most_defined, end);
  if (dictionary) {
    const int bits = std::bit_width((plain_values.size() - 1) | 1);
    *end = static_cast<char>(bits);
    end = write_packed_run<std::uint16_t>(dictionary->codes.span(), bits, end + 1);
  } else {
    end = write_plain(values, end);
  }
  values_ = make_page(kDataPage, 5,
                      ThriftStruct()
                          .i32(1, static_cast<std::int64_t>(entries.count))
                          .i32(2, dictionary ? kDictionaryCodes : kPlain)
                          .i32(3, kRuns)
                          .i32(4, kRuns),
                      {room.data(), end}, dictionary ? 0 : values.size(), shared_bytes);
}

/// The page may end in eight-byte `numbers` whose highest `shared_bytes` are the same.
ParquetChunk::Page ParquetChunk::make_page(int type, int field, const ThriftStruct& details, std::string_view plain,
                                           std::size_t numbers, int shared_bytes) const {
  const std::size_t most_bytes = snappy::MaxCompressedLength(plain.size());
  if (std::max(most_bytes, entries_) > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(
        "", quote_name(leaf_->path[0]) + " has too much in a few rows for a page of Parquet, which holds 2 GiB",
        "Write CSV or JSON");
  }
  Page page{{}, data::Array<char>(most_bytes), plain.size()};
  std::size_t size = 0;
  if (numbers > 0 && shared_bytes >= kShortestSnappyCopy) {
    size = compress_close_numbers(plain, numbers, shared_bytes, page.compressed.data()) - page.compressed.data();
  } else {
    snappy::RawCompress(plain.data(), plain.size(), page.compressed.data(), &size);
  }
  page.compressed.shrink(size);
  page.header = ThriftStruct()
                    .i32(1, type)
                    .i32(2, std::ssize(plain))
                    .i32(3, std::ssize(page.compressed))
                    .part(field, details)
                    .bytes();
  return page;
}

std::vector<std::string_view> ParquetChunk::parts() const {
  return {dictionary_.header,
          {dictionary_.compressed.data(), dictionary_.compressed.size()},
          values_.header,
          {values_.compressed.data(), values_.compressed.size()}};
}

std::int64_t ParquetChunk::uncompressed_size() const {
  return static_cast<std::int64_t>(dictionary_.header.size() + dictionary_.plain_size + values_.header.size() +
                                   values_.plain_size);
}

ThriftStruct ParquetChunk::description(std::int64_t offset) const {
  std::vector<int> encodings{kPlain, kRuns};
  if (dictionary_.size() > 0) encodings.push_back(kDictionaryCodes);
  ThriftStruct chunk;
  chunk.i32(1, static_cast<int>(physical_type(leaf_->type))).list(2, encodings).list(3, leaf_->path).i32(4, kSnappy);
  chunk.i64(5, static_cast<std::int64_t>(entries_))
      .i64(6, uncompressed_size())
      .i64(7, dictionary_.size() + values_.size());
  chunk.i64(9, offset + dictionary_.size());
  if (dictionary_.size() > 0) chunk.i64(11, offset);
  return ThriftStruct().i64(2, 0).part(3, chunk.part(12, statistics_));
}

}  // namespace joinsim::store
