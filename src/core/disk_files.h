#pragma once

#include <utility>

#include "core/files.h"

namespace joinsim {

/// This machine's files.
class DiskFiles final : public Files {
 public:
  /// A file is written as a draft beside its target. `watch_draft` is told the draft's path before it exists, and an
  /// empty one once it is gone, so that a program that a signal ends can remove it.
  explicit DiskFiles(std::function<void(const Path&)> watch_draft = [](const Path&) {})
      : watch_draft_(std::move(watch_draft)) {}

  [[nodiscard]] FileStatus status(const Path& path) const override;
  [[nodiscard]] std::vector<Path> list(const Path& folder) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map(const Path& path) const override;
  void write(const Path& path, const Producer& produce) override;
  void make_folder(const Path& path) override;

 private:
  std::function<void(const Path&)> watch_draft_;
};

inline Location on_disk(Path path) { return {std::make_shared<DiskFiles>(), std::move(path)}; }

}  // namespace joinsim
