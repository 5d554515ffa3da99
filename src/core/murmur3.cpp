#include "core/murmur3.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace joinsim::murmur3 {
namespace {

std::uint32_t mix_word(std::uint32_t hash, std::uint32_t word) {
  return std::rotl(hash ^ (std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U), 13) * 5 + 0xE6546B64U;
}

std::int32_t finish(std::uint32_t hash, std::size_t length) {
  hash ^= static_cast<std::uint32_t>(length);
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35U;
  return static_cast<std::int32_t>(hash ^ (hash >> 16));
}

/// The shortest big-endian two's complement form, as Java's BigInteger.toByteArray gives it.
std::string minimal_bytes(Int128 digits) {
  std::string bytes;
  for (bool more = true; more; digits >>= 8) {
    bytes.insert(bytes.begin(), static_cast<char>(digits));
    more = digits < -128 || digits > 127;
  }
  return bytes;
}

}  // namespace

std::int32_t hash_int(std::int32_t value, std::int32_t seed) { return finish(mix_word(seed, value), 4); }

std::int32_t hash_long(std::int64_t value, std::int32_t seed) {
  return finish(mix_word(mix_word(seed, static_cast<std::uint32_t>(value)), static_cast<std::uint32_t>(value >> 32)),
                8);
}

std::int32_t hash_bytes(std::string_view bytes, std::int32_t seed) {
  auto hash = static_cast<std::uint32_t>(seed);
  std::size_t at = 0;
  for (std::uint32_t word = 0; at + 4 <= bytes.size(); at += 4) {
    std::memcpy(&word, bytes.data() + at, 4);
    hash = mix_word(hash, word);
  }
  // Unlike the standard hash, each leftover byte is sign-extended and gets a whole round.
  for (; at < bytes.size(); ++at)
    hash = mix_word(hash, static_cast<std::uint32_t>(static_cast<signed char>(bytes[at])));
  return finish(hash, bytes.size());
}

std::int32_t hash(const Value& value, const DataType& type, std::int32_t seed) {
  if (is_null(value)) return seed;
  if (const auto* text = std::get_if<std::string>(&value)) return hash_bytes(*text, seed);
  if (const auto* nested = std::get_if<Nested>(&value)) {
    for (std::size_t i = 0; i < nested->items().size(); ++i) seed = hash(nested->items()[i], item_type(type, i), seed);
    return seed;
  }
  if (const auto* digits = std::get_if<Int128>(&value)) {
    return type.is_wide_decimal() ? hash_bytes(minimal_bytes(*digits), seed)
                                  : hash_long(static_cast<std::int64_t>(*digits), seed);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    const double normal = std::isnan(*number) ? std::numeric_limits<double>::quiet_NaN() : *number + 0.0;
    return type.kind == Kind::Float ? hash_int(std::bit_cast<std::int32_t>(static_cast<float>(normal)), seed)
                                    : hash_long(std::bit_cast<std::int64_t>(normal), seed);
  }
  const auto whole = std::get<std::int64_t>(value);
  return default_size(type) == 8 ? hash_long(whole, seed) : hash_int(static_cast<std::int32_t>(whole), seed);
}

}  // namespace joinsim::murmur3
