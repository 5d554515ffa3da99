#include "core/memory_files.h"

#include <set>
#include <sstream>
#include <utility>

#include "core/error.h"

namespace joinsim {
namespace {

/// One spelling for each file. Relative paths start from the root.
Path from_root(const Path& path) { return (Path("/") / path / "").lexically_normal().parent_path(); }

class SharedBytes final : public MappedFile {
 public:
  explicit SharedBytes(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}
  [[nodiscard]] std::string_view bytes() const override { return *bytes_; }
  void release(std::string_view) const override {}

 private:
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace

void MemoryFiles::put(const Path& path, std::string bytes) {
  const std::lock_guard lock(mutex_);
  Stored& stored = files_[from_root(path)];
  stored = {std::make_shared<const std::string>(std::move(bytes)), stored.version + 1};
}

FileStatus MemoryFiles::status(const Path& path) const {
  const Path name = from_root(path);
  if (!list(path).empty()) return {FileStatus::Kind::Folder, 0, name.string()};
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(name);
  if (found == files_.end()) return {};
  return {FileStatus::Kind::File, found->second.bytes->size(), name.string(), found->second.version};
}

std::vector<Path> MemoryFiles::list(const Path& folder) const {
  const Path name = from_root(folder);
  const std::lock_guard lock(mutex_);
  std::set<Path> entries;
  for (auto file = files_.upper_bound(name); file != files_.end(); ++file) {
    const Path entry = *file->first.lexically_relative(name).begin();
    if (entry == "..") break;
    entries.insert(folder / entry);
  }
  return {entries.begin(), entries.end()};
}

std::shared_ptr<const std::string> MemoryFiles::bytes_of(const Path& path) const {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(from_root(path));
  if (found == files_.end()) throw InputError("", "cannot open it: there is no such file");
  return found->second.bytes;
}

std::unique_ptr<std::istream> MemoryFiles::open(const Path& path) const {
  return std::make_unique<std::istringstream>(*bytes_of(path));
}

std::unique_ptr<MappedFile> MemoryFiles::map(const Path& path) const {
  return std::make_unique<SharedBytes>(bytes_of(path));
}

void MemoryFiles::write(const Path& path, const Producer& produce) {
  if (!list(path).empty()) throw InputError("", "cannot write it: it is a folder");
  std::ostringstream stream;
  produce(stream);
  put(path, std::move(stream).str());
}

}  // namespace joinsim
