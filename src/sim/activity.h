#pragma once

#include <array>
#include <numeric>
#include <string_view>

#include "core/named_values.h"
#include "core/units.h"

namespace joinsim::sim {

/// Where a task's time goes.
enum class Activity {
  Scan,
  Compute,
  Join,
  Sort,
  Aggregate,
  ShuffleWrite,
  ShuffleRead,
  Spill,
  Broadcast,
  Write,
  Network,
  Disk,
  Storage,
  Scheduling
};

/// As in the JSON output.
constexpr std::string_view name_of(Activity activity) {
  switch (activity) {
    case Activity::Scan: return "scan";
    case Activity::Compute: return "expressions";
    case Activity::Join: return "join";
    case Activity::Sort: return "sort";
    case Activity::Aggregate: return "aggregate";
    case Activity::ShuffleWrite: return "shuffle write";
    case Activity::ShuffleRead: return "shuffle read";
    case Activity::Spill: return "spill";
    case Activity::Broadcast: return "broadcast";
    case Activity::Write: return "write";
    case Activity::Network: return "waiting for the network";
    case Activity::Disk: return "waiting for disks";
    case Activity::Storage: return "waiting for storage";
    case Activity::Scheduling: return "scheduling";
  }
  return {};
}

inline constexpr auto kActivities = kNamedValues<Activity>;

class TimeByActivity {
 public:
  Seconds& operator[](Activity activity) { return times_[static_cast<std::size_t>(activity)]; }
  Seconds operator[](Activity activity) const { return times_[static_cast<std::size_t>(activity)]; }

  void add(const TimeByActivity& other, double times = 1) {
    for (std::size_t i = 0; i < times_.size(); ++i) times_[i] += other.times_[i] * times;
  }

  [[nodiscard]] Seconds total() const { return std::accumulate(times_.begin(), times_.end(), Seconds()); }

  [[nodiscard]] Activity longest() const {
    Activity found = kActivities.front();
    for (const Activity activity : kActivities) found = (*this)[activity] > (*this)[found] ? activity : found;
    return found;
  }

 private:
  std::array<Seconds, kActivities.size()> times_{};
};

}  // namespace joinsim::sim
