#pragma once

#include <cstddef>

#include "core/units.h"

// What a scenario may hold. docs/commands.md states these.
namespace joinsim::scenario {

inline constexpr int kFormatVersion = 1;
inline constexpr Bytes kMaxScenarioText = 16 * MiB;
inline constexpr std::size_t kMaxIncludedFiles = 200, kMaxIncludeDepth = 16;
inline constexpr std::size_t kMaxJsonDepth = 32;
inline constexpr std::size_t kMaxObjectKeys = 10'000;
inline constexpr std::size_t kMaxQueries = 10'000;
inline constexpr int kMaxTables = 1'000;
inline constexpr int kMaxColumns = 2'000;  // named, and again unnamed
inline constexpr int kMaxWidth = 100'000'000;
inline constexpr double kLargestFigure = 1e300;
inline constexpr double kMaxRows = 1e18;
inline constexpr Bytes kMaxTableSize = TiB * 1024 * 1024;
inline constexpr double kMaxFiles = 1e11;
inline constexpr int kMaxBuckets = 100'000;  // Spark's spark.sql.sources.bucketing.maxBuckets
inline constexpr int kMaxJoinNumber = 10'000;
inline constexpr int kMaxSalts = 100'000;
inline constexpr double kMaxLength = 1e9;  // of an array or a map

}  // namespace joinsim::scenario
