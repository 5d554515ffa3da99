#pragma once

#include "core/murmur3.h"

namespace joinsim::entries {

/// As xxhash64() hashes one value.
std::uint64_t xxhash_of(const Value& value, const DataType& type, std::uint64_t seed = murmur3::kSeed);

}  // namespace joinsim::entries
