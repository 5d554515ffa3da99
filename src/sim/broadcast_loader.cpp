#include "sim/broadcast_loader.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/broadcast_output.h"

namespace joinsim::sim {

void BroadcastLoader::load_for(std::size_t slot) {
  Executor& executor = cluster_.executors.of_slot(slot);
  const Attempt& attempt = cluster_.executors.attempt(slot);
  Stage& stage = *attempt.stage;
  const auto missing = std::ranges::find_if(stage.broadcasts, [&](const BroadcastOutput* broadcast) {
    return std::ranges::find(executor.loaded, broadcast) == executor.loaded.end();
  });
  if (missing == stage.broadcasts.end()) return ready_(slot);
  auto& waiting = executor.loading[*missing];
  waiting.emplace_back(slot, attempt.serial);
  if (waiting.size() > 1) return;
  const std::size_t index = cluster_.executors.index_of(slot);
  if (cluster_.conf.is_local()) return finish_loading(index, **missing);
  fetch(stage, index, **missing);
}

void BroadcastLoader::fetch(Stage& stage, std::size_t executor, const BroadcastOutput& broadcast) {
  model::Meter meter(cluster_.model, stage.work, 1);
  broadcast.count_load(meter);
  Host& host = cluster_.hosts[cluster_.executors[executor].host];
  const Seconds deserialising = meter.take() * (1 + cluster_.stall()) * host.slowdown;
  // The n-th executor to ask for a piece finds n holders and picks one, so the driver serves a harmonic number of
  // copies.
  const double fetchers = std::clamp<double>(std::ceil(stage.total), 1, cluster_.executors.alive());
  const double copies = fetchers > 1 ? std::log(fetchers) + std::numbers::egamma + 1 / (2 * fetchers) : 1;
  const auto remaining = std::make_shared<int>(2);
  const auto arrive = [this, query = stage.query, remaining, deserialising, executor, &broadcast] {
    if (--*remaining > 0) return;
    query->after(deserialising, [this, executor, &broadcast] { finish_loading(executor, broadcast); });
  };
  cluster_.driver.host.uplink.start(broadcast.pieces * copies / fetchers, arrive);
  host.downlink.start(broadcast.pieces / cluster_.hardware.executors_per_host, arrive);
}

void BroadcastLoader::finish_loading(std::size_t executor, const BroadcastOutput& broadcast) {
  Executor& holder = cluster_.executors[executor];
  const auto waiting = holder.loading.extract(&broadcast);
  if (waiting.empty()) return;
  holder.loaded.push_back(&broadcast);
  holder.broadcasts += heap_for(broadcast);
  for (const auto& [slot, serial] : waiting.mapped()) {
    if (cluster_.executors.attempt(slot).serial == serial) load_for(slot);
  }
}

void BroadcastLoader::unload(const Query& query) {
  for (std::size_t index = 0; index < cluster_.executors.size(); ++index) {
    Executor& holder = cluster_.executors[index];
    for (const auto& [id, broadcast] : query.env.broadcasts) {
      if (std::erase(holder.loaded, broadcast.get()) > 0) holder.broadcasts -= heap_for(*broadcast);
    }
  }
}

/// Pieces that do not fit in storage memory go to disk, but the table must be whole.
Bytes BroadcastLoader::heap_for(const BroadcastOutput& broadcast) const {
  return (cluster_.conf.is_local() ? broadcast.relation : broadcast.on_executor) +
         std::min(broadcast.pieces, cluster_.pool.unified);
}

}  // namespace joinsim::sim
