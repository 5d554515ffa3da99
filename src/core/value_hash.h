#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "core/value.h"

namespace joinsim {

/// The shortest big-endian two's complement form, as Java's BigInteger.toByteArray gives it.
inline std::string minimal_bytes(Int128 digits) {
  std::string bytes;
  for (bool more = true; more; digits >>= 8) {
    bytes.insert(bytes.begin(), static_cast<char>(digits));
    more = digits < -128 || digits > 127;
  }
  return bytes;
}

/// Feeds a value to a hash function as Spark does (HashExpression): as ints, longs and bytes, each with a seed.
template <auto kHashInt, auto kHashLong, auto kHashBytes, typename Hash>
Hash hash_value(const Value& value, const DataType& type, Hash seed) {
  if (is_null(value)) return seed;
  if (const auto* text = std::get_if<std::string>(&value)) return kHashBytes(*text, seed);
  if (const auto* nested = std::get_if<Nested>(&value)) {
    for (std::size_t i = 0; i < nested->items().size(); ++i)
      seed = hash_value<kHashInt, kHashLong, kHashBytes>(nested->items()[i], item_type(type, i), seed);
    return seed;
  }
  if (const auto* digits = std::get_if<Int128>(&value)) {
    return type.is_wide_decimal() ? kHashBytes(minimal_bytes(*digits), seed)
                                  : kHashLong(static_cast<std::int64_t>(*digits), seed);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    const double normal = std::isnan(*number) ? std::numeric_limits<double>::quiet_NaN() : *number + 0.0;
    return type.kind == Kind::Float ? kHashInt(std::bit_cast<std::int32_t>(static_cast<float>(normal)), seed)
                                    : kHashLong(std::bit_cast<std::int64_t>(normal), seed);
  }
  const auto whole = std::get<std::int64_t>(value);
  return default_size(type) == 8 ? kHashLong(whole, seed) : kHashInt(static_cast<std::int32_t>(whole), seed);
}

}  // namespace joinsim
