#include "sim/chance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.h"
#include "sim/stage.h"

namespace joinsim::sim {

double luck_of(const Cluster& cluster, const Attempt& attempt) {
  constexpr double kRarest = 1e-3, kUsualSizes = 4;
  constexpr Seconds kBriefest{0.25};
  const Stage& stage = *attempt.stage;
  // Brief mishaps even out over a long task.
  const double seconds = std::max(kBriefest, attempt.cpu + attempt.demand.store_wait).value;
  const model::Scaling& scaling = cluster.model.scaling;
  const double spread = std::hypot(scaling.task_spread, scaling.brief_spread / std::sqrt(seconds));
  // A task that decides its stage's time alone gets the mean, or else the answer would hang on one draw.
  const bool stands_out = stage.total < 2 || (*stage.step->shares)[attempt.task.run] * stage.total > kUsualSizes;
  if (stands_out || stage.is_played || attempt.tasks > 1 || attempt.is_speculative || spread == 0) return 1;
  const double unit = std::clamp(std::fmod(0.5 + attempt.task.index * std::numbers::phi, 1.0), kRarest, 1 - kRarest);
  const double mean = std::numbers::pi * spread / std::sin(std::numbers::pi * spread);
  return std::pow(unit / (1 - unit), spread) / mean;
}

double slowdown_of(const Cluster& cluster, const Host& host, const Attempt& attempt) {
  double slowdown = host.slowdown;
  std::uint64_t draw = static_cast<std::uint64_t>(attempt.task.index) << 8 | attempt.task.failures << 1 |
                       (attempt.is_speculative ? 1 : 0);
  for (const auto& unlucky : cluster.hardware.stragglers) {
    draw = random_bits(cluster.options.seed + attempt.stage->result.id * 0x10001ULL, draw);
    const double share_hit =
        attempt.tasks > 1 ? unlucky.tasks : static_cast<double>(random_unit(0, draw) < unlucky.tasks);
    slowdown *= 1 + share_hit * (unlucky.slowdown - 1);
  }
  return slowdown;
}

}  // namespace joinsim::sim
