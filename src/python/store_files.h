#pragma once

#include <nanobind/nanobind.h>

#include <span>

#include "core/disk_files.h"

namespace joinsim::python {

/// This machine's files, and for a path such as s3://bucket/key those of a `joinsim._stores.Stores`, which it only
/// reads.
class StoreFiles final : public Files {
 public:
  /// `stores` must outlive it.
  explicit StoreFiles(nanobind::handle stores) : stores_(stores) {}

  [[nodiscard]] FileStatus status(const Path& path) const override;
  [[nodiscard]] std::vector<Path> list(const Path& folder) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map(const Path& path) const override;
  [[nodiscard]] std::unique_ptr<MappedFile> map_in_parts(const Path& path) const override;
  void write(const Path& path, const Producer& produce) override;
  void make_folder(const Path& path) override;

  /// Fills `part` from that offset of a file in a store.
  void read(const Path& path, std::uint64_t offset, std::span<char> part) const;

 private:
  nanobind::handle stores_;
  DiskFiles disk_;
};

}  // namespace joinsim::python
