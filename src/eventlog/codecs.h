#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string_view>

namespace joinsim::eventlog {

/// Whether a file that starts this way is compressed or archived.
bool is_packed(std::string_view start);

/// Hands `sink` the stream's text piece by piece. It may be plain, gzip, or zstd, lz4 or snappy as Spark frames them.
/// A stream that stops short ends there; a damaged one throws an InputError.
void decode(std::istream& stream, const std::function<void(std::string_view)>& sink);

}  // namespace joinsim::eventlog
