#include "exec/key_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace joinsim::exec {

void KeySet::fill() {
  constexpr std::uint64_t kCachedBits = 1 << 23, kMostBitsPerKey = 64, kKeysPerWord = 4;
  const Column keys = std::exchange(keys_, {});
  const auto for_each_word = [&](auto use) {
    std::array<std::uint64_t, kBatchRows> words;
    data::for_each_batch(0, keys.size, [&](std::size_t first, std::size_t count) {
      data::read_words(keys, first, count, words.data());
      for (std::size_t i = 0; i < count; ++i) {
        if (!keys.is_null(first + i)) use(words[i]);
      }
    });
  };
  std::uint64_t lowest = ~std::uint64_t{0}, highest = 0;
  for_each_word([&](std::uint64_t word) { lowest = std::min(lowest, word), highest = std::max(highest, word); });
  lowest = std::min(lowest, highest);
  if (highest - lowest < std::max(kCachedBits, kMostBitsPerKey * keys.size)) {
    lowest_ = lowest, places_ = highest - lowest + 1;
    bits_ = Array<std::uint64_t>(places_ / 64 + 1);
    std::ranges::fill(bits_, 0);
    for_each_word([lowest, bits = bits_.data()](std::uint64_t word) {
      bits[(word - lowest) / 64] |= 1ULL << (word - lowest) % 64;
    });
    return;
  }
  bits_ = Array<std::uint64_t>(std::bit_ceil(keys.size / kKeysPerWord + 64));
  shift_ = 64 - std::countr_zero(bits_.size());
  std::ranges::fill(bits_, 0);
  for_each_word([shift = shift_, bits = bits_.data()](std::uint64_t word) {
    bits[hash_code(word) >> shift] |= marks_of(hash_code(word));
  });
}

}  // namespace joinsim::exec
