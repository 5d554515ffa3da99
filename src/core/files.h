#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim {

using Path = std::filesystem::path;

/// What a path leads to, past any symbolic links.
struct FileStatus {
  enum class Kind { Missing, File, Folder, Stream };  // A stream is a pipe or a device.

  Kind kind = Kind::Missing;
  std::uint64_t size = 0;
  std::string identity;      // the same under each of a file's names
  std::int64_t version = 0;  // changes when the file does
};

/// All of a file's bytes, for as long as this lives.
class MappedFile {
 public:
  virtual ~MappedFile() = default;
  [[nodiscard]] virtual std::string_view bytes() const = 0;
  /// Of a file from map_in_parts(), only the parts that were fetched may be read.
  virtual void fetch(std::string_view /*part*/) const {}
  /// Says that a part has been read, so that it need not stay in memory. It can still be read again.
  virtual void release(std::string_view part) const = 0;
};

/// Every file that joinsim reads or writes goes through this, so that a front decides what files are. It may be called
/// from several threads. An InputError from it does not name the path, which the caller adds.
class Files {
 public:
  using Producer = std::function<void(std::ostream&)>;

  virtual ~Files() = default;

  [[nodiscard]] virtual FileStatus status(const Path& path) const = 0;
  /// The paths of a folder's entries, in no order.
  [[nodiscard]] virtual std::vector<Path> list(const Path& folder) const = 0;
  /// For reading from start to end.
  [[nodiscard]] virtual std::unique_ptr<std::istream> open(const Path& path) const = 0;
  /// For reading in any order.
  [[nodiscard]] virtual std::unique_ptr<MappedFile> map(const Path& path) const = 0;
  /// The same for a reader that needs little of the file, where each byte is dear.
  [[nodiscard]] virtual std::unique_ptr<MappedFile> map_in_parts(const Path& path) const { return map(path); }

  /// Leaves the file either as it was or with all that `produce` writes. A path that cannot be written is an
  /// InputError; trouble with the device, such as a full disk, is a std::system_error.
  virtual void write(const Path& path, const Producer& produce) = 0;
  /// With the folders above it. It may exist already.
  virtual void make_folder(const Path& path) = 0;
};

/// A path, with the files that it leads into.
struct Location {
  std::shared_ptr<const Files> files;  // null where there are none, as for a scenario that is rebuilt from a log
  Path path;

  Location operator/(const Path& relative) const { return {files, path / relative}; }

  [[nodiscard]] FileStatus status() const;
  [[nodiscard]] std::vector<Path> list() const;
  [[nodiscard]] std::unique_ptr<std::istream> open() const;
  [[nodiscard]] std::unique_ptr<MappedFile> map() const;
  [[nodiscard]] std::unique_ptr<MappedFile> map_in_parts() const;
};

/// The whole of a scenario, query, properties or model file.
std::string read_text(std::istream& stream);

/// The file's first bytes, up to `count`.
std::string read_start(const Location& file, std::size_t count);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace joinsim
