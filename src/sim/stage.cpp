#include "sim/stage.h"

#include <algorithm>
#include <numeric>

namespace joinsim::sim {

Seconds Stage::median_duration() {
  if (durations.empty()) return {};
  const auto is_shorter = [](const auto& a, const auto& b) { return a.first.value < b.first.value; };
  // Selection by halves, counting each batch for all its tasks.
  auto first = durations.begin(), last = durations.end();
  for (double wanted = finished / 2; last - first > 1;) {
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, is_shorter);
    const double below =
        std::accumulate(first, middle, 0.0, [](double sum, const auto& entry) { return sum + entry.second; });
    (below > wanted ? last : first) = middle;
    wanted -= below > wanted ? 0 : below;
  }
  return first->first;
}

double Stage::tasks_above(double share) {
  if (by_share.empty()) {
    for (std::size_t run = 0; run < step->shares->size(); ++run)
      by_share.emplace_back((*step->shares)[run], (*step->layout.counts)[run]);
    std::sort(by_share.rbegin(), by_share.rend());
    for (std::size_t i = 1; i < by_share.size(); ++i) by_share[i].second += by_share[i - 1].second;
  }
  const auto end = std::ranges::partition_point(by_share, [&](const auto& entry) { return entry.first >= share; });
  return end == by_share.begin() ? 0 : std::prev(end)->second;
}

std::size_t Stage::commonest_run() const {
  const auto& counts = *step->layout.counts;
  return std::ranges::max_element(counts) - counts.begin();
}

Stage Stage::repeated(double tasks) {
  const std::size_t commonest = commonest_run();
  const Step again{{std::make_shared<const TaskCounts>(1, tasks)},
                   std::make_shared<const std::vector<double>>(1, (*step->shares)[commonest]),
                   step->output,
                   [first = step, commonest](std::size_t, TaskState& task) { first->price(commonest, task); }};
  return {.query = query,
          .result = {.name = result.name + " (again)",
                     .tables = result.tables,
                     .parents = result.parents,
                     .root = result.root},
          .step = std::make_shared<Step>(again),
          .needs = needs,
          .broadcasts = broadcasts,
          .execution_memory = execution_memory,
          .output = output,
          .is_played = is_played,
          .pace = pace,
          .room = room,
          .original = this};
}

}  // namespace joinsim::sim
