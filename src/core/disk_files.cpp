#include "core/disk_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "core/error.h"

namespace joinsim {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail_to_read(std::error_code error) { throw InputError("", "cannot read it: " + error.message()); }

/// The user can mend a path, and not a device.
[[noreturn]] void fail_to_write(const Path& path, std::error_code error) {
  switch (error.value()) {
    case ENOSPC:
    case EDQUOT:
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
    size_ = fs::file_size(path, error);
    if (error) fail_to_read(error);
    if (size_ == 0) return;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) fail_to_read(last_error());
    void* const start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    error = last_error();
    close(file);
    if (start == MAP_FAILED) fail_to_read(error);
    start_ = static_cast<char*>(start);
  }
  DiskMapping(const DiskMapping&) = delete;
  DiskMapping& operator=(const DiskMapping&) = delete;
  ~DiskMapping() override {
    if (size_ > 0) munmap(start_, size_);
  }

  [[nodiscard]] std::string_view bytes() const override { return size_ > 0 ? std::string_view(start_, size_) : ""; }

  void release(std::string_view part) const override {
    const std::size_t offset = (part.data() - start_) / getpagesize() * getpagesize();
    madvise(start_ + offset, part.data() + part.size() - start_ - offset, MADV_DONTNEED);
  }

 private:
  char* start_ = nullptr;
  std::size_t size_ = 0;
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
    unlink(path_.c_str());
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

FileStatus DiskFiles::status(const Path& path) const {
  using Kind = FileStatus::Kind;
  struct stat found {};
  if (stat(path.c_str(), &found) != 0) return {};
  const Kind other = S_ISDIR(found.st_mode) ? Kind::Folder : Kind::Stream;
  return {S_ISREG(found.st_mode) ? Kind::File : other, static_cast<std::uint64_t>(found.st_size),
          fmt::format("{}:{}", found.st_dev, found.st_ino),
          found.st_mtim.tv_sec * std::int64_t{1'000'000'000} + found.st_mtim.tv_nsec};
}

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
  if (replaces && (old.identity == status("/dev/stdout").identity || old.identity == status("/dev/stderr").identity)) {
    throw InputError("", "standard output or standard error goes there, and would be lost", "Write to another file.");
  }
  if (replaces && access(path.c_str(), W_OK) != 0) fail_to_write(path, last_error());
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
