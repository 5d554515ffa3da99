#include "data/text_ref.h"

#include <algorithm>

#include "core/random.h"

namespace joinsim::data {

std::uint64_t Text::hash_of_long_text() const {
  const std::string_view text = view();
  const auto word_at = [&](std::size_t at) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return bytes;
  };
  std::uint64_t hash = scramble(text.size());
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) hash = scramble(hash ^ word_at(at));
  return scramble(hash ^ word_at(text.size() - 8)) | 1;
}

Text TextHeap::add_long(std::string_view text) {
  constexpr std::size_t kFirstBlock = 1 << 10, kLargestBlock = 48 << 10;
  const std::size_t length = text.size();
  const std::size_t prefix = length >= Text::kLongLength ? sizeof length : 0;
  if (blocks_.empty() || used_ + prefix + length > blocks_.back().size()) {
    const std::size_t usual = blocks_.empty() ? kFirstBlock : std::min(4 * blocks_.back().size(), kLargestBlock);
    blocks_.emplace_back(std::max(usual, prefix + length));
    used_ = 0;
  }
  char* const start = blocks_.back().data() + used_ + prefix;
  if (prefix > 0) std::memcpy(start - prefix, &length, sizeof length);
  std::memcpy(start, text.data(), length);
  used_ += prefix + length;
  return {std::bit_cast<std::uint64_t>(start) << 16 | std::min(length, Text::kLongLength) << 1 | 1};
}

}  // namespace joinsim::data
