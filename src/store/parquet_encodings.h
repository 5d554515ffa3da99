#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "data/column.h"
#include "store/thrift_writer.h"

// Values as the bytes of a Parquet page. Each writer returns the end of what it wrote.
namespace joinsim::store {

/// A writer may touch this many bytes after its end.
inline constexpr std::size_t kEncodingSlack = 32;

/// Numbers of up to 16 bits each, end to end, in whole eights.
template <typename Number>
char* write_packed(std::span<const Number> numbers, int bits, char* out) {
  const auto write_eight = [&](const Number* eight) {
    const auto four = [&](const Number* from) {
      return from[0] | std::uint64_t{from[1]} << bits | std::uint64_t{from[2]} << 2 * bits |
             std::uint64_t{from[3]} << 3 * bits;
    };
    const std::uint64_t later = four(eight + 4);
    const std::uint64_t low = four(eight) | later << 1 << (4 * bits - 1), high = later >> (64 - 4 * bits);
    std::memcpy(out, &low, sizeof low);
    std::memcpy(out + sizeof low, &high, sizeof high);
    out += bits;
  };
  const std::size_t whole = numbers.size() / 8 * 8;
  for (std::size_t i = 0; i < whole; i += 8) write_eight(&numbers[i]);
  std::array<Number, 8> rest{};
  std::ranges::copy(numbers.subspan(whole), rest.begin());
  if (whole < numbers.size()) write_eight(rest.data());
  return out;
}

/// As one run of the encoding that levels and a dictionary's codes have.
template <typename Number>
char* write_packed_run(std::span<const Number> numbers, int bits, char* out) {
  return write_packed(numbers, bits, write_varint((numbers.size() + 7) / 8 << 1 | 1, out));
}

template <typename Stored>
std::size_t plain_size(std::span<const Stored> values) {
  if constexpr (!std::is_same_v<Stored, data::Text>) {
    return values.size_bytes();
  } else {
    std::size_t size = 0;
    for (const data::Text& text : values) size += sizeof(std::uint32_t) + text.view().size();
    return size;
  }
}

template <typename Number>
char* write_plain(std::span<const Number> values, char* out) {
  return std::copy_n(reinterpret_cast<const char*>(values.data()), values.size_bytes(), out);
}
inline char* write_plain(std::span<const data::Flag> flags, char* out) { return write_packed(flags, 1, out); }
char* write_plain(std::span<const Int128> values, char* out);
char* write_plain(std::span<const data::Text> texts, char* out);

inline constexpr int kShortestSnappyCopy = 4;

/// Snappy for a page that ends in eight-byte numbers whose highest `shared_bytes` are the same, as a bigint's often
/// are. It writes the copies that the library would spend its time searching for.
char* compress_close_numbers(std::string_view page, std::size_t numbers, int shared_bytes, char* out);

template <typename Stored>
struct Dictionary {
  data::Array<Stored> values;
  data::Array<std::uint16_t> codes;  // each row's place among them

  /// Nothing unless the values repeat enough for it to pay. They are told apart by their bits, so -0.0 stays.
  static std::optional<Dictionary> of(std::span<const Stored> all) {
    constexpr std::size_t kMostValues = 1 << 15, kTrialRows = 8192, kMostInTrial = kTrialRows * 7 / 8;
    const std::size_t most = std::min(kMostValues, all.size() / 2);
    if (most == 0 || std::is_same_v<Stored, data::Flag>) return std::nullopt;
    const int slot_bits = std::bit_width(most) + 1;
    const data::Array<std::uint16_t> slots(std::size_t{1} << slot_bits);  // one more than a code, or 0
    std::ranges::fill(slots, 0);
    Dictionary dictionary{data::Array<Stored>(most), data::Array<std::uint16_t>(all.size())};
    Stored* const seen = dictionary.values.data();
    std::size_t count = 0;
    for (std::size_t row = 0; row < all.size(); ++row) {
      std::size_t slot = hash_of(all[row]) * 0x9E3779B97F4A7C15 >> (64 - slot_bits);
      while (slots[slot] != 0 && !are_same(seen[slots[slot] - 1], all[row])) slot = (slot + 1) & (slots.size() - 1);
      if (slots[slot] == 0) [[unlikely]] {
        if (count == most || (count == kMostInTrial && row < kTrialRows)) return std::nullopt;
        seen[count] = all[row];
        slots[slot] = ++count;
      }
      dictionary.codes[row] = slots[slot] - 1;
    }
    dictionary.values.shrink(count);
    return dictionary;
  }

 private:
  static std::uint64_t hash_of(const Stored& value) {
    std::uint64_t bits = 0;
    if constexpr (std::is_same_v<Stored, data::Text> || sizeof value > sizeof bits) {
      bits = data::word_of(value);
    } else {
      std::memcpy(&bits, &value, sizeof value);
    }
    return bits ^ bits >> 32;
  }

  static bool are_same(const Stored& a, const Stored& b) {
    if constexpr (std::is_floating_point_v<Stored>) {
      using Bits = std::conditional_t<sizeof a == 4, std::uint32_t, std::uint64_t>;
      return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
    } else {
      return a == b;
    }
  }
};

}  // namespace joinsim::store
