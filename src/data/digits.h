#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Decimal digits, read and written eight at a time. Each function may touch the eight bytes after its own.
namespace joinsim::data {

inline constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

inline constexpr std::uint64_t kEightZeros = 0x3030303030303030;

inline std::uint64_t word_at(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// The number that a word's first 1 to 8 bytes spell, or false if any is no digit.
[[gnu::always_inline]] inline bool read_digit_word(std::uint64_t word, std::size_t count, std::uint64_t& number) {
  word = (word ^ kEightZeros) << (64 - 8 * count);
  const bool are_digits = (((word + 0x7676767676767676) | word) & 0x8080808080808080) == 0;
  word = (word * 2561 >> 8) & 0x00FF00FF00FF00FF;
  word = (word * 6553601 >> 16) & 0x0000FFFF0000FFFF;
  number = word * 42949672960001 >> 32;
  return are_digits;
}

/// False unless the text is 1 to 19 digits.
[[gnu::always_inline]] inline bool read_digits(std::string_view text, std::uint64_t& number) {
  if (text.size() - 1 < 8) [[likely]]
    return read_digit_word(word_at(text.data()), text.size(), number);
  if (text.size() - 1 >= 19) return false;
  const std::size_t head = (text.size() - 1) % 8 + 1;
  bool are_digits = read_digit_word(word_at(text.data()), head, number);
  for (std::size_t at = head; at < text.size(); at += 8) {
    std::uint64_t more = 0;
    are_digits &= read_digit_word(word_at(text.data() + at), 8, more);
    number = number * kPowersOfTen[8] + more;
  }
  return are_digits;
}

inline constexpr auto kFourDigits = [] {
  std::array<std::uint32_t, 10000> words{};
  for (std::uint32_t i = 0; i < words.size(); ++i)
    words[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  return words;
}();

/// The eight digits of a number below 10^8, as bytes from 0 to 9, with the first in the lowest.
[[gnu::always_inline]] inline std::uint64_t digit_word(std::uint32_t number) {
  return kFourDigits[number / 10000] | std::uint64_t{kFourDigits[number % 10000]} << 32;
}

/// Writes the first `count` digits of such a word, and returns their end.
[[gnu::always_inline]] inline char* write_digit_word(std::uint64_t digits, std::size_t count, char* out) {
  digits |= kEightZeros;
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
}

/// A number below 10^8, with no leading zeros.
[[gnu::always_inline]] inline char* write_few_digits(std::uint32_t number, char* out) {
  const std::uint64_t digits = digit_word(number);
  const std::size_t zero_bits = std::countr_zero(digits | 1ULL << 56) & 56;
  return write_digit_word(digits >> zero_bits, 8 - zero_bits / 8, out);
}

[[gnu::always_inline]] inline char* write_digits(std::uint64_t number, char* out) {
  constexpr std::uint64_t kEight = kPowersOfTen[8], kSixteen = kPowersOfTen[16];
  if (number < kEight) [[likely]]
    return write_few_digits(number, out);
  out = number < kSixteen
            ? write_few_digits(number / kEight, out)
            : write_digit_word(digit_word(number / kEight % kEight), 8, write_few_digits(number / kSixteen, out));
  return write_digit_word(digit_word(number % kEight), 8, out);
}

}  // namespace joinsim::data
