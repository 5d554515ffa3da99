#include "core/disk_files.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "core/error.h"
#include "core/platform.h"

namespace joinsim {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail_to_read(std::error_code error) { throw InputError("", "cannot read it: " + error.message()); }

/// The user can mend a path, and not a device.
[[noreturn]] void fail_to_write(const Path& path, std::error_code error) {
  switch (error.value()) {
    case ENOSPC:
#ifdef EDQUOT
    case EDQUOT:
#endif
    case EFBIG:
    case EPIPE:
    case EIO: throw std::system_error(error, path.string() + ": cannot write it");
    default: throw InputError("", "cannot write it: " + error.message());
  }
}

class DiskMapping final : public MappedFile {
 public:
  explicit DiskMapping(const Path& path) {
    std::error_code error;
    const std::size_t size = fs::file_size(path, error);
    if (!error && size > 0) mapped_ = platform::map_file(path, size, error);
    if (error) fail_to_read(error);
  }
  DiskMapping(const DiskMapping&) = delete;
  DiskMapping& operator=(const DiskMapping&) = delete;
  ~DiskMapping() override {
    if (!mapped_.empty()) platform::unmap_file(mapped_);
  }

  [[nodiscard]] std::string_view bytes() const override {
    return mapped_.empty() ? "" : std::string_view(mapped_.data(), mapped_.size());
  }

  void release(std::string_view part) const override {
    if (!mapped_.empty()) platform::drop_pages(mapped_, part);
  }

 private:
  std::span<char> mapped_;
};

/// A file beside its target, which is removed unless it has taken the target's place.
class Draft {
 public:
  Draft(const Path& target, const std::function<void(const Path&)>& watch)
      : path_(target.parent_path() / fmt::format(".joinsim-{:08x}{:08x}.tmp", random_(), random_())), watch_(watch) {
    watch_(path_);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove(path_, ignored);
    watch_({});
  }

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  std::random_device random_;
  Path path_;
  const std::function<void(const Path&)>& watch_;
};

/// Stops at the first write that fails. Errors name `target`.
void fill_file(std::ofstream& file, const Path& target, const Files::Producer& produce) try {
  file.exceptions(std::ios::failbit | std::ios::badbit);
  produce(file);
  file.close();
} catch (const std::ios::failure&) {
  fail_to_write(target, last_error());
}

/// A link stays a link, even where its file does not exist yet.
Path past_links(Path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(path, ignored); ++links) {
    if (links == kMostLinks) fail_to_write(path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

}  // namespace

FileStatus DiskFiles::status(const Path& path) const { return platform::status_of(path); }

std::vector<Path> DiskFiles::list(const Path& folder) const {
  std::error_code error;
  std::vector<Path> entries(fs::directory_iterator(folder, error), {});
  if (error) throw InputError("", "cannot list it: " + error.message());
  return entries;
}

std::unique_ptr<std::istream> DiskFiles::open(const Path& path) const {
  if (status(path).kind == FileStatus::Kind::Folder) fail_to_read(std::make_error_code(std::errc::is_a_directory));
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw InputError("", "cannot open it: " + last_error().message());
  return file;
}

std::unique_ptr<MappedFile> DiskFiles::map(const Path& path) const { return std::make_unique<DiskMapping>(path); }

void DiskFiles::write(const Path& path, const Producer& produce) {
  const FileStatus old = status(path);
  const bool replaces = old.kind == FileStatus::Kind::File;
  if (!replaces && old.kind != FileStatus::Kind::Missing) {  // A pipe or a device cannot be replaced.
    std::ofstream stream(path, std::ios::binary);
    return fill_file(stream, path, produce);
  }
  if (replaces && (old.identity == identity_of(platform::Stream::Output) ||
                   old.identity == identity_of(platform::Stream::Errors))) {
    throw InputError("", "standard output or standard error goes there, and would be lost", "Write to another file.");
  }
  if (replaces && !platform::may_write(path)) fail_to_write(path, last_error());
  const Path target = past_links(path);
  const Draft draft(target, watch_draft_);
  std::ofstream file(draft.path(), std::ios::binary);
  std::error_code error;
  if (file && replaces) fs::permissions(draft.path(), fs::status(target).permissions(), error);
  if (!error) fill_file(file, path, produce);
  if (!error) fs::rename(draft.path(), target, error);
  if (error) fail_to_write(path, error);
}

void DiskFiles::make_folder(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to_write(path, error);
}

}  // namespace joinsim
