#pragma once

#include <cstdint>
#include <string_view>

#include "core/value.h"

// Spark's variant of MurmurHash3 (Murmur3_x86_32), which decides a row's shuffle partition and bucket.
namespace joinsim::murmur3 {

inline constexpr std::int32_t kSeed = 42;

std::int32_t hash_int(std::int32_t value, std::int32_t seed);
std::int32_t hash_long(std::int64_t value, std::int32_t seed);
std::int32_t hash_bytes(std::string_view bytes, std::int32_t seed);

/// For several keys, pass each hash on as the next seed. NULL leaves the seed as it is.
std::int32_t hash(const Value& value, const DataType& type, std::int32_t seed = kSeed);

inline int partition_of(std::int32_t hash, int partitions) {
  const int remainder = hash % partitions;
  return remainder < 0 ? remainder + partitions : remainder;
}

}  // namespace joinsim::murmur3
