#include "python/store_files.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <boost/iostreams/stream.hpp>
#include <cstring>
#include <mutex>
#include <set>

#include "core/error.h"

namespace joinsim::python {
namespace {

namespace nb = nanobind;

/// Its first part is a scheme, such as "s3:". A drive's name has only one letter.
bool is_in_store(const Path& path) {
  const std::string first = path.empty() ? "" : path.begin()->string();
  return first.size() > 2 && first.ends_with(':') && path.has_parent_path();
}

template <typename Result, typename... Arguments>
Result ask(nb::handle stores, const char* method, const Path& path, Arguments... arguments) {
  const nb::gil_scoped_acquire python;
  try {
    return nb::cast<Result>(stores.attr(method)(path.generic_string(), arguments...));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_OSError)) throw;
    throw InputError("", nb::str(error.value()).c_str());
  }
}

void refuse_store(const Path& path) {
  if (is_in_store(path)) throw InputError("", "joinsim only reads from a store", "Name a file on this machine.");
}

/// A file in a store, as Boost.Iostreams reads one.
struct StoreDevice {
  using char_type = char;  // NOLINT(readability-identifier-naming)
  struct category : boost::iostreams::input_seekable,
                    boost::iostreams::device_tag {};  // NOLINT(readability-identifier-naming)

  std::streamsize read(char* bytes, std::streamsize most) {
    const std::streamsize count = std::min<std::streamsize>(most, size - offset);
    if (count <= 0) return -1;
    files->read(path, std::exchange(offset, offset + count), {bytes, static_cast<std::size_t>(count)});
    return count;
  }

  std::streampos seek(std::int64_t by, std::ios::seekdir from) {
    return offset = std::max<std::int64_t>(by + (from == std::ios::beg ? 0 : from == std::ios::end ? size : offset), 0);
  }

  const StoreFiles* files;
  Path path;
  std::int64_t size = 0, offset = 0;
};

/// The system gives memory only to the parts that are fetched.
class StoreMapping final : public MappedFile {
 public:
  StoreMapping(const StoreFiles& files, Path path)
      : files_(files), path_(std::move(path)), size_(files.status(path_).size), start_(new char[size_]) {}

  [[nodiscard]] std::string_view bytes() const override { return {start_.get(), size_}; }

  void fetch(std::string_view part) const override {
    const std::size_t offset = part.data() - start_.get();
    const std::lock_guard lock(mutex_);
    if (part.empty() || fetched_.contains({offset, part.size()})) return;
    files_.read(path_, offset, {start_.get() + offset, part.size()});
    fetched_.emplace(offset, part.size());
  }

  void release(std::string_view /*part*/) const override {}

 private:
  const StoreFiles& files_;
  Path path_;
  std::size_t size_;
  std::unique_ptr<char[]> start_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
  mutable std::mutex mutex_;
  mutable std::set<std::pair<std::size_t, std::size_t>> fetched_;
};

}  // namespace

FileStatus StoreFiles::status(const Path& path) const {
  if (!is_in_store(path)) return disk_.status(path);
  const auto [kind, size, version] = ask<std::tuple<std::string, std::uint64_t, std::int64_t>>(stores_, "status", path);
  if (kind == "missing") return {};
  return {kind == "file" ? FileStatus::Kind::File : FileStatus::Kind::Folder, size,
          path.lexically_normal().generic_string(), version};
}

std::vector<Path> StoreFiles::list(const Path& folder) const {
  if (!is_in_store(folder)) return disk_.list(folder);
  std::vector<Path> entries;
  for (const std::string& name : ask<std::vector<std::string>>(stores_, "names_in", folder))
    entries.push_back(folder / name);
  return entries;
}

std::unique_ptr<std::istream> StoreFiles::open(const Path& path) const {
  constexpr std::streamsize kOneRequest = 1 << 20;
  if (!is_in_store(path)) return disk_.open(path);
  const FileStatus found = status(path);
  if (found.kind != FileStatus::Kind::File) throw InputError("", "cannot open it: the store has no such file");
  auto stream = std::make_unique<boost::iostreams::stream<StoreDevice>>(
      StoreDevice{this, path, static_cast<std::int64_t>(found.size)}, kOneRequest);
  stream->exceptions(std::ios::badbit);  // A request that fails must not pass for the file's end.
  return stream;
}

std::unique_ptr<MappedFile> StoreFiles::map(const Path& path) const {
  auto mapped = map_in_parts(path);
  mapped->fetch(mapped->bytes());
  return mapped;
}

std::unique_ptr<MappedFile> StoreFiles::map_in_parts(const Path& path) const {
  return is_in_store(path) ? std::make_unique<StoreMapping>(*this, path) : disk_.map(path);
}

void StoreFiles::write(const Path& path, const Producer& produce) {
  refuse_store(path);
  disk_.write(path, produce);
}

void StoreFiles::make_folder(const Path& path) {
  refuse_store(path);
  disk_.make_folder(path);
}

void StoreFiles::read(const Path& path, std::uint64_t offset, std::span<char> part) const {
  const nb::gil_scoped_acquire python;
  const auto bytes = ask<nb::bytes>(stores_, "read", path, offset, part.size());
  if (bytes.size() != part.size()) throw InputError("", "it changed while it was being read");
  std::memcpy(part.data(), bytes.c_str(), bytes.size());
}

}  // namespace joinsim::python
