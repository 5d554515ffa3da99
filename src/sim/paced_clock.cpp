#include "sim/paced_clock.h"

namespace joinsim::sim {

void PacedClock::set_stretch(double stretch) {
  if (stretch == stretch_) return;
  reading_ = now();
  read_at_ = loop_.now();
  stretch_ = stretch;
  if (!timers_.empty()) alarm_.set(loop_, next_due(), *this);
}

void PacedClock::at(Seconds time, Listener& listener, std::uint64_t token) {
  timers_.add(time, listener, token);
  alarm_.set(loop_, next_due(), *this);
}

void PacedClock::on_event(std::uint64_t token) {
  if (!alarm_.is_current(token)) return;
  while (!timers_.empty() && Alarm::has_come(next_due(), loop_) && !loop_.is_stopped()) timers_.fire_next();
  alarm_.clear();
  if (!timers_.empty()) alarm_.set(loop_, next_due(), *this);
}

}  // namespace joinsim::sim
