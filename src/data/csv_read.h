#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"
#include "data/column.h"

namespace joinsim::data {

inline constexpr std::size_t kCsvChunkBytes = 1 << 20;

struct DeclaredColumn {
  std::string name;
  DataType type;  // Kind::Null leaves it to be inferred
};

/// Reads every column, in the file's order and in parallel. Those not in `declared` get the narrowest type that holds
/// their values. A timestamp that names no zone is in `zone`. Errors give the line and column.
Table read_csv(const Location& file, const std::vector<DeclaredColumn>& declared, const TimeZone& zone = {});

/// The same for text in memory, which is split among the threads in pieces of about `chunk_bytes`.
Table parse_csv(std::string_view text, const std::vector<DeclaredColumn>& declared,
                std::size_t chunk_bytes = kCsvChunkBytes);

}  // namespace joinsim::data
