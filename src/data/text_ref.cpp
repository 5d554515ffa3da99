#include "data/text_ref.h"

#include <algorithm>

namespace joinsim::data {

Text TextHeap::add_long(std::string_view text) {
  constexpr std::size_t kFirstBlock = 1 << 10, kLargestBlock = 48 << 10;
  const std::size_t length = text.size();
  const std::size_t prefix = length >= Text::kLongLength ? sizeof length : 0;
  if (prefix + length > room_) {
    const std::size_t usual = blocks_.empty() ? kFirstBlock : std::min(4 * blocks_.back().size(), kLargestBlock);
    blocks_.emplace_back(std::max(usual, prefix + length));
    next_ = blocks_.back().data(), room_ = blocks_.back().size();
  }
  char* const start = next_ + prefix;
  if (prefix > 0) std::memcpy(start - prefix, &length, sizeof length);
  std::memcpy(start, text.data(), length);
  next_ += prefix + length, room_ -= prefix + length;
  return {std::bit_cast<std::uint64_t>(start) << 16 | std::min(length, Text::kLongLength) << 1 | 1};
}

}  // namespace joinsim::data
