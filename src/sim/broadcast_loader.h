#pragma once

#include <functional>

#include "sim/query.h"

namespace joinsim::sim {

/// Brings broadcasts to executors. The first task that needs one fetches it, while the executor's other tasks wait
/// (TorrentBroadcast).
class BroadcastLoader {
 public:
  /// `ready` is told of each slot whose attempt has all that it needs.
  BroadcastLoader(Cluster& cluster, std::function<void(std::size_t slot)> ready)
      : cluster_(cluster), ready_(std::move(ready)) {}

  void load_for(std::size_t slot);

  /// Frees the executors' copies of an ended query's broadcasts.
  void unload(const Query& query);

 private:
  void fetch(Stage& stage, std::size_t executor, const BroadcastOutput& broadcast);
  void finish_loading(std::size_t executor, const BroadcastOutput& broadcast);
  [[nodiscard]] Bytes heap_for(const BroadcastOutput& broadcast) const;

  Cluster& cluster_;
  std::function<void(std::size_t)> ready_;
};

}  // namespace joinsim::sim
