#include "api/input_files.h"

#include <istream>

#include "core/error.h"

namespace joinsim::api {

void InputFiles::protect(const Path& path) const { static_cast<void>(status(path)); }

void InputFiles::check_output(const Path& path) const {
  const std::string identity = files_->status(path).identity;
  const std::lock_guard lock(mutex_);
  if (inputs_.contains(identity)) {
    throw InputError("", "it is one of the inputs, and would be replaced", "Write to another file.");
  }
}

FileStatus InputFiles::status(const Path& path) const {
  FileStatus status = files_->status(path);
  const std::lock_guard lock(mutex_);
  if (status.kind == FileStatus::Kind::File) inputs_.insert(status.identity);
  return status;
}

std::vector<Path> InputFiles::list(const Path& folder) const {
  std::vector<Path> entries = files_->list(folder);
  for (const Path& entry : entries) protect(entry);
  return entries;
}

std::unique_ptr<std::istream> InputFiles::open(const Path& path) const {
  protect(path);
  return files_->open(path);
}

std::unique_ptr<MappedFile> InputFiles::map(const Path& path) const {
  protect(path);
  return files_->map(path);
}

std::unique_ptr<MappedFile> InputFiles::map_in_parts(const Path& path) const {
  protect(path);
  return files_->map_in_parts(path);
}

void InputFiles::write(const Path& path, const Producer& produce) {
  check_output(path);
  files_->write(path, produce);
}

}  // namespace joinsim::api
