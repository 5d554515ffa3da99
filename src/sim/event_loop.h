#pragma once

#include <cstdint>
#include <functional>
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

}  // namespace joinsim::sim
