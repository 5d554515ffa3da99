#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

#include "core/error.h"

namespace joinsim::cli {

/// The whole of a scenario, properties or model file. Errors do not name the file.
std::string read_file(const std::filesystem::path& path);
std::string read_stream(std::istream& stream);

/// Leaves the file either as it was or with all of `content`. Errors name the file.
void write_file(const std::filesystem::path& path, std::string_view content);
/// The same for content too large to hold, which `produce` writes.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& produce);

/// The result of `work`, with `place` put in front of any InputError that it throws.
template <typename Work>
auto within(const std::string& place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw error.inside(place);
  }
}

}  // namespace joinsim::cli
