#pragma once

#include <vector>

#include "sim/event_loop.h"

namespace joinsim::sim {

/// A link or a disk that its transfers share equally. Its own clock counts the bytes that each has received, so a
/// transfer starting or ending costs O(log n) and touches no other.
class Channel final : private Listener {
 public:
  Channel(EventLoop& loop, Rate rate) : loop_(&loop), rate_(rate) {}

  [[nodiscard]] Rate rate() const { return rate_; }
  void start(Bytes size, Listener& listener, std::uint64_t token);
  void start(Bytes size, std::function<void()> then) { start(size, *loop_, loop_->keep(std::move(then))); }
  /// Drops this listener's transfers with that token.
  void cancel(const Listener& listener, std::uint64_t token);

 private:
  struct Transfer {
    Bytes done_at;
    Listener* listener;
    std::uint64_t token;

    bool operator<(const Transfer& other) const { return done_at.value > other.done_at.value; }
  };

  void advance();
  [[nodiscard]] Seconds next_end() const;
  void set_alarm();
  void on_event(std::uint64_t token) override;

  EventLoop* loop_;
  Rate rate_;
  std::vector<Transfer> transfers_;  // a heap, soonest first
  Bytes served_;
  Seconds updated_;
  Alarm alarm_;
};

}  // namespace joinsim::sim
