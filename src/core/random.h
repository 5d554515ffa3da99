#pragma once

#include <cstdint>

namespace joinsim {

/// SplitMix64's scrambler: the same bits on every platform, unlike the standard distributions.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

/// Draw number `index` of stream `seed`, so that no draw depends on the order of the others.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  return scramble(scramble(seed) ^ index);
}

/// Uniform in [0, 1).
constexpr double random_unit(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

}  // namespace joinsim
