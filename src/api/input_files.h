#pragma once

#include <mutex>
#include <set>
#include <string>

#include "core/files.h"

namespace joinsim::api {

/// The files of one request. It remembers each that is looked at, under whatever name, and refuses to replace it.
class InputFiles final : public Files {
 public:
  explicit InputFiles(std::shared_ptr<Files> files) : files_(std::move(files)) {}

  /// Counts it as an input, whether or not it is read.
  void protect(const Path& path) const;
  /// Throws an InputError if it is an input.
  void check_output(const Path& path) const;

  [[nodiscard]] FileStatus status(const Path& path) const override;
  [[nodiscard]] std::vector<Path> list(const Path& folder) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map_in_parts(const Path& path) const override;
  void write(const Path& path, const Producer& produce) override;
  void make_folder(const Path& path) override { files_->make_folder(path); }

 private:
  std::shared_ptr<Files> files_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> inputs_;  // by identity
};

}  // namespace joinsim::api
