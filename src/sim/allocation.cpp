#include "sim/allocation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace joinsim::sim {

void DynamicAllocation::notice_backlog() {
  if (std::exchange(is_asking_, true)) return;
  cluster_.loop.after(cluster_.conf.get(spark::kSchedulerBacklogTimeout), [this] { ask_for_more(1); });
}

/// While tasks wait, each round asks for twice as many more executors as the last.
void DynamicAllocation::ask_for_more(double step) {
  double tasks = 0, backlog = 0;
  for (const Stage* stage : active_) {
    tasks += stage->blockers == 0 ? stage->total - stage->finished : 0;
    backlog += stage->blockers == 0 ? stage->pending() : 0;
  }
  const Conf& conf = cluster_.conf;
  const auto slots = static_cast<double>(cluster_.executors.slots_each());
  const int allowed = std::min(
      {conf.get(spark::kMaxExecutors), kMaxExecutors, cluster_.hardware.most_executors.value_or(kMaxExecutors)});
  const double most = std::min<double>(allowed, std::floor(kMaxSlots / slots));
  const double needed = std::min(most, std::ceil(tasks * conf.get(spark::kExecutorAllocationRatio) / slots));
  const int more = backlog > 0 ? static_cast<int>(std::clamp(needed - requested_, 0.0, step)) : 0;
  is_asking_ = more > 0;
  if (more == 0) return release_idle_executors();
  requested_ += more;
  cluster_.loop.after(cluster_.hardware.executor_startup, [this, more] {
    for (int i = 0; i < more; ++i) cluster_.executors.add();
    on_arrival_();
  });
  cluster_.loop.after(conf.get(spark::kSchedulerBacklogTimeout), [this, step] { ask_for_more(2 * step); });
}

/// Without a shuffle service, an executor stays for as long as it holds shuffle output.
void DynamicAllocation::release_idle_executors() {
  Executors& executors = cluster_.executors;
  const auto could_be_idle = [&] { return executors.free_slots() >= executors.slots_each(); };
  if (is_watching_idle_ || !could_be_idle()) return;
  const Seconds timeout = cluster_.conf.get(spark::kExecutorIdleTimeout), now = cluster_.loop.now();
  const bool has_service = cluster_.conf.get(spark::kShuffleServiceEnabled) || cluster_.conf.hands_over_shuffle_files();
  const int fewest = std::max(1, cluster_.conf.get(spark::kMinExecutors));
  std::optional<Seconds> next;
  for (std::size_t index = 0; index < executors.size() && executors.alive() > fewest; ++index) {
    const Executor& executor = executors[index];
    if (!executor.is_alive || executor.running > 0 || (executor.holds_shuffle_output && !has_service)) continue;
    if (const Seconds left = executor.idle_since + timeout - now; left.value > 0.5) {
      next = std::min(next.value_or(left), left);
      continue;
    }
    executors.remove(index);
    --requested_;
  }
  // An executor that falls idle later is seen at the next look, a timeout from now at the latest.
  if (!next && !could_be_idle()) return;
  is_watching_idle_ = true;
  cluster_.loop.after(next.value_or(std::max(timeout, now / 20)), [this] {
    is_watching_idle_ = false;
    release_idle_executors();
  });
}

}  // namespace joinsim::sim
