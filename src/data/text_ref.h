#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/random.h"
#include "data/memory.h"

namespace joinsim::data {

static_assert(std::endian::native == std::endian::little);

/// A string in eight bytes. Up to seven bytes always lie in the word itself, after their length, so short strings are
/// equal exactly when their words are. A longer one is an address and a length. All zeros is the empty string.
struct Text {
  static constexpr std::size_t kInlineBytes = 7;
  static constexpr std::size_t kLongLength = 0x7FFF;  // From here on, the length stands ahead of the bytes.

  std::uint64_t word;

  [[nodiscard]] bool is_inline() const { return (word & 1) == 0; }
  [[nodiscard]] const char* address() const { return std::bit_cast<const char*>(word >> 16); }

  [[nodiscard]] std::string_view view() const& {
    if (is_inline()) return {reinterpret_cast<const char*>(this) + 1, (word & 0xFF) >> 1};
    std::size_t length = (word & 0xFFFF) >> 1;
    if (length == kLongLength) std::memcpy(&length, address() - sizeof length, sizeof length);
    return {address(), length};
  }
  [[nodiscard]] std::string_view view() const&& = delete;

  /// Equal for equal strings.
  [[nodiscard]] std::uint64_t fingerprint() const { return is_inline() ? word : hash_of_long_text(); }

  bool operator==(const Text& other) const { return word == other.word || (!is_inline() && long_text_equals(other)); }
  bool operator<(const Text& other) const { return view() < other.view(); }

 private:
  [[nodiscard]] std::uint64_t hash_of_long_text() const {
    const std::string_view text = view();
    std::uint64_t hash = text.size() << 56;
    for (std::size_t at = 0; at + 8 < text.size(); at += 8) hash = scramble(hash ^ word_at(text, at));
    return scramble(hash ^ word_at(text, text.size() - 8)) | 1;
  }

  [[nodiscard]] bool long_text_equals(const Text& other) const {
    const std::string_view a = view(), b = other.view();
    if (a.size() != b.size()) return false;
    if (a.size() > 16) return a == b;
    return word_at(a, 0) == word_at(b, 0) && word_at(a, a.size() - 8) == word_at(b, a.size() - 8);
  }

  static std::uint64_t word_at(std::string_view text, std::size_t at) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return bytes;
  }
};

/// Holds the bytes of long strings. One thread adds to it.
class TextHeap {
 public:
  Text add(std::string_view text) {
    if (text.size() > Text::kInlineBytes) return add_long(text);
    std::uint64_t word = 0;
    for (std::size_t i = text.size(); i > 0; --i) word = (word | static_cast<unsigned char>(text[i - 1])) << 8;
    return {word | text.size() << 1};
  }

  /// The same, and quicker, for text after which 16 more bytes may be read.
  [[gnu::always_inline]] Text add_padded(std::string_view text) {
    constexpr std::size_t kStep = 16;
    if (text.size() <= Text::kInlineBytes) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, text.data(), sizeof bytes);
      return {(bytes & ((1ULL << 8 * text.size()) - 1)) << 8 | text.size() << 1};
    }
    if (text.size() > 4 * kStep || text.size() + kStep > room_) return add_long(text);
    char* const start = next_;
    for (std::size_t at = 0; at < text.size(); at += kStep) std::memcpy(start + at, text.data() + at, kStep);
    next_ = start + text.size(), room_ -= text.size();
    return {std::bit_cast<std::uint64_t>(start) << 16 | text.size() << 1 | 1};
  }

 private:
  Text add_long(std::string_view text);

  std::vector<Array<char>> blocks_;
  char* next_ = nullptr;  // in the last block
  std::size_t room_ = 0;
};

}  // namespace joinsim::data
