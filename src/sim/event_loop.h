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

/// Events by time. Those at the same instant come in the order in which they were added.
class EventQueue {
 public:
  struct Event {
    Seconds time;
    std::uint64_t sequence;
    Listener* listener;
    std::uint64_t token;

    bool operator<(const Event& other) const {
      return time.value != other.time.value ? time.value > other.time.value : sequence > other.sequence;
    }
  };

  [[nodiscard]] bool empty() const { return events_.empty(); }
  [[nodiscard]] Seconds next_time() const { return events_.top().time; }
  void add(Seconds time, Listener& listener, std::uint64_t token) {
    events_.push({time, sequence_++, &listener, token});
  }

  /// Removes the next event before its listener runs, since that may add others.
  void fire_next() {
    const Event event = events_.top();
    events_.pop();
    event.listener->on_event(event.token);
  }

 private:
  std::priority_queue<Event> events_;
  std::uint64_t sequence_ = 0;
};

/// Time as a queue of events.
class EventLoop final : public Listener {
 public:
  [[nodiscard]] Seconds now() const { return now_; }

  void at(Seconds time, Listener& listener, std::uint64_t token) { queue_.add(time, listener, token); }

  /// For rare events, where a closure is clearer.
  void after(Seconds delay, std::function<void()> action) { at(now_ + delay, *this, keep(std::move(action))); }

  /// A token with which on_event runs the action, once.
  std::uint64_t keep(std::function<void()> action) {
    actions_.push_back(std::move(action));
    return actions_.size() - 1;
  }

  void run() {
    while (!queue_.empty() && !stopped_) {
      now_ = queue_.next_time();
      queue_.fire_next();
    }
  }

  void stop() { stopped_ = true; }
  [[nodiscard]] bool is_stopped() const { return stopped_; }

 private:
  void on_event(std::uint64_t token) override {
    const auto action = std::move(actions_[token]);
    action();
  }

  EventQueue queue_;
  std::vector<std::function<void()>> actions_;
  Seconds now_;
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
