#pragma once

#include <vector>

#include "core/random.h"
#include "sim/task_runner.h"

namespace joinsim::sim {

/// A bare reduce stage that other simulators can run too: each reducer takes the next free slot, fetches its part of
/// every other host's output, and then computes.
struct ShuffleStage {
  std::size_t hosts = 0, slots_per_host = 0;
  std::vector<double> host_shares;
  std::vector<Bytes> reducers;
  Rate link{1.25e9}, computing{4e8};

  /// Sizes vary by up to `spread`, as a share of the mean.
  static ShuffleStage seeded(std::size_t hosts, std::size_t slots_per_host, std::size_t reducers, double spread,
                             std::uint64_t seed) {
    ShuffleStage stage{hosts, slots_per_host};
    double total = 0;
    for (std::size_t host = 0; host < hosts; ++host)
      total += stage.host_shares.emplace_back(1 + spread * (random_unit(seed, host) - 0.5));
    for (double& share : stage.host_shares) share /= total;
    for (std::size_t i = 0; i < reducers; ++i)
      stage.reducers.push_back(MiB * 200 * (1 + spread * (random_unit(seed + 1, i) - 0.5)));
    return stage;
  }

  /// On joinsim's channels.
  [[nodiscard]] Seconds simulate() const {
    const scenario::Cluster cluster{link / kGoodput, link * 1e6, link, link};
    EventLoop loop;
    Placement placement;
    std::size_t next = 0;
    std::function<void(std::size_t)> launch;
    Hosts machines(loop, cluster);
    TaskRunner runner(loop, machines, {static_cast<double>(slots_per_host), MiB * 48},
                      [&](std::size_t slot, const Waits&) { launch(slot); });
    launch = [&](std::size_t slot) {
      if (next == reducers.size()) return;
      TaskDemand demand{.fetches = {{&placement, reducers[next]}}};
      demand.cpu[Activity::Compute] = reducers[next++] / computing;
      runner.start(slot, {demand, slot % hosts});
    };
    for (std::size_t host = 0; host < hosts; ++host) {
      machines.add();
      placement.add(host, Bytes(host_shares[host]));
    }
    placement.rank();
    for (std::size_t slot = 0; slot < hosts * slots_per_host; ++slot) launch(slot);
    loop.run();
    return loop.now();
  }
};

}  // namespace joinsim::sim
