#pragma once

#include "sim/event_loop.h"

namespace joinsim::sim {

/// The clock of running tasks. It slows as more slots are busy, because collectors, compilers and the network stack
/// then take cores from tasks. A change of pace touches no task.
class PacedClock final : private Listener {
 public:
  explicit PacedClock(EventLoop& loop) : loop_(loop) {}

  [[nodiscard]] Seconds now() const { return reading_ + (loop_.now() - read_at_) / stretch_; }

  /// From now on, each of its seconds takes this many real ones.
  void set_stretch(double stretch);
  void at(Seconds time, Listener& listener, std::uint64_t token);

 private:
  [[nodiscard]] Seconds next_due() const { return read_at_ + (timers_.next_time() - reading_) * stretch_; }
  void on_event(std::uint64_t token) override;

  EventLoop& loop_;
  Alarm alarm_;
  EventQueue timers_;
  Seconds reading_, read_at_;
  double stretch_ = 1;
};

}  // namespace joinsim::sim
