#pragma once

#include <map>
#include <mutex>

#include "core/files.h"

namespace joinsim {

/// Files held in memory, for a front with no disk and for tests. A folder exists while a file is in it.
class MemoryFiles final : public Files {
 public:
  void put(const Path& path, std::string bytes);

  [[nodiscard]] FileStatus status(const Path& path) const override;
  [[nodiscard]] std::vector<Path> list(const Path& folder) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map(const Path& path) const override;
  void write(const Path& path, const Producer& produce) override;
  void make_folder(const Path&) override {}

 private:
  struct Stored {
    std::shared_ptr<const std::string> bytes;
    std::int64_t version = 0;
  };

  [[nodiscard]] std::shared_ptr<const std::string> bytes_of(const Path& path) const;

  mutable std::mutex mutex_;
  std::map<Path, Stored> files_;  // by path from the root
};

}  // namespace joinsim
