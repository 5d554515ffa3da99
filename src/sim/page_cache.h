#pragma once

#include <algorithm>

#include "core/units.h"

namespace joinsim::sim {

/// The memory in which Linux keeps a host's files, between the tasks and the disk.
class PageCache {
 public:
  PageCache(Bytes size, Rate disk) : size_(size), disk_(disk) {}

  /// Takes bytes that are written from now on, and returns those of them whose writer must wait for the disk.
  Bytes write(Bytes bytes, Seconds now) {
    flushed_at_ = std::max(flushed_at_, now) + bytes / disk_;
    const Bytes dirty((flushed_at_ - now).value * disk_.value);
    return std::clamp(dirty - size_ * kDirtyShare, Bytes(), bytes);
  }

  /// The share of reads that go to the disk, among files of this size in all.
  [[nodiscard]] double share_missed(Bytes files) const { return files > size_ ? 1 - size_ / files : 0; }

 private:
  /// Writers are held back from halfway between vm.dirty_background_ratio and vm.dirty_ratio.
  static constexpr double kDirtyShare = 0.15;

  Bytes size_;
  Rate disk_;
  Seconds flushed_at_;
};

}  // namespace joinsim::sim
