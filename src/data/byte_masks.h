#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace joinsim::data {

/// Without the instruction, which the first x86-64 processors lack, std::popcount is a call into a library.
inline unsigned count_bits(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

/// Sixteen bytes that operators treat one by one. A comparison gives -1 where it holds.
using Bytes16 = signed char __attribute__((vector_size(16)));

inline Bytes16 load_16_bytes(const char* at) {
  Bytes16 bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/// A bit for each byte whose top bit is set.
inline std::uint64_t top_bits(Bytes16 bytes) {
#ifdef __SSE2__
  return static_cast<unsigned>(
      __builtin_ia32_pmovmskb128(reinterpret_cast<char __attribute__((vector_size(16)))>(bytes)));
#else
  std::array<std::uint64_t, 2> halves;
  std::memcpy(halves.data(), &bytes, sizeof bytes);
  const auto gathered = [](std::uint64_t half) { return (half & 0x8080808080808080) * 0x0002040810204081 >> 56; };
  return gathered(halves[0]) | gathered(halves[1]) << 8;
#endif
}

/// Answers questions about 64 bytes with one bit for each.
class ByteMasks {
 public:
  explicit ByteMasks(const char* at)
      : a_(load_16_bytes(at)), b_(load_16_bytes(at + 16)), c_(load_16_bytes(at + 32)), d_(load_16_bytes(at + 48)) {}

  [[nodiscard]] std::uint64_t equal_to(signed char x) const {
    return top_bits(a_ == x) | top_bits(b_ == x) << 16 | top_bits(c_ == x) << 32 | top_bits(d_ == x) << 48;
  }
  [[nodiscard]] bool has_either(signed char x, signed char y) const {
    const auto found = [=](Bytes16 part) { return (part == x) | (part == y); };
    return top_bits(found(a_) | found(b_) | found(c_) | found(d_)) != 0;
  }
  /// Not 0 if any byte is.
  [[nodiscard]] std::uint64_t beyond_ascii() const { return top_bits(a_ | b_ | c_ | d_); }

 private:
  Bytes16 a_, b_, c_, d_;
};

}  // namespace joinsim::data
