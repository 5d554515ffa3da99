#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "scenario/scenario.h"
#include "sim/channel.h"
#include "sim/page_cache.h"

namespace joinsim::sim {

/// TCP carries 1448 bytes of data in each Ethernet frame of 1514.
inline constexpr double kGoodput = 1448.0 / 1514;

struct Host {
  Channel downlink, uplink;
  Channel disk;     // its own tasks' writes and local reads
  Channel serving;  // the same disk, as other hosts' fetches see it
  Channel storage_read, storage_write;
  PageCache cache;
  double slowdown = 1;
  Bytes disk_used;

  Host(EventLoop& loop, const scenario::Cluster& cluster, double times_slower = 1, double dirty_share = 0)
      : downlink(loop, cluster.network * kGoodput),
        uplink(loop, cluster.network * kGoodput),
        disk(loop, cluster.disk),
        serving(loop, cluster.disk),
        storage_read(loop, cluster.storage),
        storage_write(loop, cluster.storage_write),
        cache(cluster.page_cache, dirty_share, cluster.disk),
        slowdown(times_slower) {}
};

/// The machines that executors run on.
class Hosts {
 public:
  Hosts(EventLoop& loop, const scenario::Cluster& hardware, double dirty_share = 0)
      : average_disk(loop, hardware.disk), loop_(loop), hardware_(hardware), dirty_share_(dirty_share) {}

  /// The first ones are the slow ones that the hardware names.
  void add();
  [[nodiscard]] std::size_t size() const { return hosts_.size(); }
  Host& operator[](std::size_t index) { return hosts_[index]; }

  [[nodiscard]] const scenario::Cluster& hardware() const { return hardware_; }
  [[nodiscard]] double worst_slowdown() const;

  /// Serving blocks and writing new ones compete for the same disks; this one channel stands for them all.
  Channel average_disk;

 private:
  EventLoop& loop_;
  const scenario::Cluster& hardware_;
  double dirty_share_;
  std::deque<Host> hosts_;
};

/// Where a shuffle's output lies. Every reducer draws on the hosts in the same proportions, so the hosts with most are
/// the last to finish serving, and stand for all.
class Placement {
 public:
  void add(std::size_t host, Bytes bytes) {
    if (host >= by_host_.size()) by_host_.resize(host + 1);
    by_host_[host] += bytes;
    total_ += bytes;
  }

  /// Call once the shuffle is written.
  void rank() {
    fullest_.clear();
    for (std::size_t host = 0; host < by_host_.size(); ++host) {
      fullest_.insert(std::find_if(fullest_.begin(), fullest_.end(),
                                   [&](std::size_t other) { return by_host_[other] < by_host_[host]; }),
                      host);
      if (fullest_.size() > 2) fullest_.pop_back();
    }
  }

  [[nodiscard]] Bytes total() const { return total_; }
  [[nodiscard]] double share_on(std::size_t host) const {
    return host < by_host_.size() && total_.value > 0 ? by_host_[host] / total_ : 0;
  }
  /// Two, so that each has another to fetch from.
  [[nodiscard]] const std::vector<std::size_t>& fullest() const { return fullest_; }

 private:
  std::vector<Bytes> by_host_;
  Bytes total_;
  std::vector<std::size_t> fullest_;
};

}  // namespace joinsim::sim
