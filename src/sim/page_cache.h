#pragma once

#include <algorithm>

#include "core/units.h"

namespace joinsim::sim {

/// The memory in which Linux keeps a host's files, between the tasks and the disk.
class PageCache {
 public:
  /// Writers are held back once `dirty_share` of it is waiting for the disk.
  PageCache(Bytes size, double dirty_share, Rate disk) : size_(size), most_dirty_(size * dirty_share), disk_(disk) {}

  /// Takes bytes that are written from now on, and returns those of them whose writer must wait for the disk.
  Bytes write(Bytes bytes, Seconds now) {
    flushed_at_ = std::max(flushed_at_, now) + bytes / disk_;
    const Bytes dirty((flushed_at_ - now).value * disk_.value);
    return std::clamp(dirty - most_dirty_, Bytes(), bytes);
  }

  /// The share of reads that go to the disk, among files of this size in all.
  [[nodiscard]] double share_missed(Bytes files) const { return files > size_ ? 1 - size_ / files : 0; }

 private:
  Bytes size_, most_dirty_;
  Rate disk_;
  Seconds flushed_at_;
};

}  // namespace joinsim::sim
