#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <vector>

#include "core/units.h"

namespace joinsim::sim {

/// Whatever waits on the clock or on a transfer. The token tells its waits apart.
class Listener {
 public:
  virtual void on_event(std::uint64_t token) = 0;

 protected:
  ~Listener() = default;
};

/// Time as a queue of events. Those at the same instant fire in the order in which they were added.
class EventLoop final : public Listener {
 public:
  [[nodiscard]] Seconds now() const { return now_; }

  void at(Seconds time, Listener& listener, std::uint64_t token) { queue_.push({time, sequence_++, &listener, token}); }

  /// For rare events, where a closure is clearer.
  void after(Seconds delay, std::function<void()> action) { at(now_ + delay, *this, keep(std::move(action))); }

  /// A token with which on_event runs the action, once.
  std::uint64_t keep(std::function<void()> action) {
    actions_.push_back(std::move(action));
    return actions_.size() - 1;
  }

  void run() {
    while (!queue_.empty() && !stopped_) {
      const Event event = queue_.top();
      queue_.pop();
      now_ = event.time;
      event.listener->on_event(event.token);
    }
  }

  void stop() { stopped_ = true; }
  [[nodiscard]] bool is_stopped() const { return stopped_; }

 private:
  struct Event {
    Seconds time;
    std::uint64_t sequence;
    Listener* listener;
    std::uint64_t token;

    bool operator<(const Event& other) const {
      return time.value != other.time.value ? time.value > other.time.value : sequence > other.sequence;
    }
  };

  void on_event(std::uint64_t token) override {
    const auto action = std::move(actions_[token]);
    action();
  }

  std::priority_queue<Event> queue_;
  std::vector<std::function<void()>> actions_;
  Seconds now_;
  std::uint64_t sequence_ = 0;
  bool stopped_ = false;
};

/// One wake-up for something whose next event keeps moving. It is only ever brought forward; if it then turns out
/// early, its owner sets it again. So most changes add no event.
class Alarm {
 public:
  void set(EventLoop& loop, Seconds time, Listener& owner) {
    if (time >= time_) return;
    time_ = time;
    loop.at(std::max(time, loop.now()), owner, ++number_);
  }
  void clear() { time_ = kNever; }
  [[nodiscard]] bool is_current(std::uint64_t token) const { return token == number_; }
  static bool has_come(Seconds time, const EventLoop& loop) { return time <= loop.now() * (1 + 1e-12); }

 private:
  static constexpr Seconds kNever{std::numeric_limits<double>::infinity()};
  Seconds time_ = kNever;
  std::uint64_t number_ = 0;
};

}  // namespace joinsim::sim
