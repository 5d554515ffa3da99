#include "core/murmur3.h"

#include <bit>
#include <cstring>

#include "core/value_hash.h"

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
  return hash_value<hash_int, hash_long, hash_bytes>(value, type, seed);
}

}  // namespace joinsim::murmur3
