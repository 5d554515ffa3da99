#include "store/parquet_encodings.h"

namespace joinsim::store {

char* write_plain(std::span<const Int128> values, char* out) {
  for (const Int128& digits : values) {
    const char* const bytes = reinterpret_cast<const char*>(&digits);
    out = std::reverse_copy(bytes, bytes + sizeof digits, out);
  }
  return out;
}

char* write_plain(std::span<const data::Text> texts, char* out) {
  for (const data::Text& text : texts) {
    const std::string_view bytes = text.view();
    const auto length = static_cast<std::uint32_t>(bytes.size());
    std::memcpy(out, &length, sizeof length);
    out += sizeof length;
    if (text.is_inline()) {  // Copies of a fixed size are quicker.
      std::memcpy(out, bytes.data(), data::Text::kInlineBytes);
    } else if (length <= 16) {
      std::memcpy(out, bytes.data(), 8);
      std::memcpy(out + length - 8, bytes.data() + bytes.size() - 8, 8);
    } else {
      std::memcpy(out, bytes.data(), length);
    }
    out += length;
  }
  return out;
}

char* compress_close_numbers(std::string_view page, std::size_t numbers, int shared_bytes, char* out) {
  // The first number, and all before it, is one literal whose length takes four bytes.
  const std::size_t start = page.size() - 8 * (numbers - 1);
  const auto length_less_one = static_cast<std::uint32_t>(start - 1);
  out = write_varint(page.size(), out);
  *out++ = static_cast<char>(63 << 2);
  std::memcpy(out, &length_less_one, sizeof length_less_one);
  out = std::copy_n(page.data(), start, out + sizeof length_less_one);
  // Each other is a literal of its own bytes, and a copy of the rest from eight bytes back.
  const int own_bytes = 8 - shared_bytes;
  const std::uint64_t copy = 1 | (shared_bytes - kShortestSnappyCopy) << 2 | 8 << 8;
  const std::uint64_t tags = (own_bytes - 1) << 2 | copy << 8 * (own_bytes + 1), own = (1ULL << 8 * own_bytes) - 1;
  for (std::size_t at = start; at < page.size(); at += 8, out += own_bytes + 3) {
    std::uint64_t word = 0;
    std::memcpy(&word, page.data() + at, sizeof word);
    word = (word & own) << 8 | tags;
    std::memcpy(out, &word, sizeof word);
  }
  return out;
}

}  // namespace joinsim::store
