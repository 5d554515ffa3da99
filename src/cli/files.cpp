#include "cli/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/units.h"

namespace joinsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr Bytes kLargestTextFile = MiB * 64;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_in_place(const fs::path& path, const std::function<void(std::ostream&)>& produce) {
  std::ofstream file(path, std::ios::binary);
  if (file) produce(file);
  file.close();
  return file ? std::error_code() : last_error();
}

}  // namespace

std::string read_stream(std::istream& stream) {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), stream.gcount());
    if (Bytes(static_cast<double>(text.size())) > kLargestTextFile) {
      throw InputError("", "it is over the limit of " + format_size(kLargestTextFile),
                       "Check that it is the right file.");
    }
  }
  if (stream.bad()) throw InputError("", "cannot read it: " + last_error().message());
  return text;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("", "cannot open it: " + last_error().message());
  return read_stream(file);
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [&](std::ostream& file) { file << content; });
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& produce) {
  std::error_code error, ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    error = write_in_place(path, produce);  // a pipe or a device cannot be replaced
  } else {
    const fs::path target = fs::exists(status) ? fs::canonical(path) : path;
    const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
    error = write_in_place(draft, produce);
    if (!error && fs::exists(status)) fs::permissions(draft, status.permissions(), error);
    if (!error) fs::rename(draft, target, error);
    if (error) fs::remove(draft, ignored);
  }
  if (error) throw InputError(path.string(), "cannot write it: " + error.message());
}

}  // namespace joinsim::cli
