#include "core/files.h"

#include <array>
#include <istream>

#include "core/error.h"
#include "core/units.h"

namespace joinsim {
namespace {

constexpr Bytes kLargestTextFile = MiB * 64;

const Files& files_of(const Location& location) {
  if (!location.files) throw InputError("", "there are no files to read it from");
  return *location.files;
}

}  // namespace

FileStatus Location::status() const { return files_of(*this).status(path); }
std::vector<Path> Location::list() const { return files_of(*this).list(path); }
std::unique_ptr<std::istream> Location::open() const { return files_of(*this).open(path); }
std::unique_ptr<MappedFile> Location::map() const { return files_of(*this).map(path); }

std::unique_ptr<MappedFile> Location::map_in_parts() const { return files_of(*this).map_in_parts(path); }

std::string read_text(std::istream& stream) {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), stream.gcount());
    if (Bytes(static_cast<double>(text.size())) > kLargestTextFile) {
      throw InputError("", "it is over the limit of " + format_size(kLargestTextFile),
                       "Check that it is the right file.");
    }
  }
  if (stream.bad()) throw InputError("", "cannot read it to its end");
  return text;
}

std::string read_start(const Location& file, std::size_t count) {
  std::string start(count, '\0');
  start.resize(file.open()->read(start.data(), std::ssize(start)).gcount());
  return start;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace joinsim
