#include "sim/channel.h"

#include <algorithm>

namespace joinsim::sim {

void Channel::start(Bytes size, Listener& listener, std::uint64_t token) {
  advance();
  transfers_.push_back({served_ + size, &listener, token});
  std::push_heap(transfers_.begin(), transfers_.end());
  set_alarm();
}

void Channel::cancel(const Listener& listener, std::uint64_t token) {
  advance();
  if (std::erase_if(transfers_, [&](const Transfer& transfer) {
        return transfer.listener == &listener && transfer.token == token;
      }) == 0)
    return;
  std::make_heap(transfers_.begin(), transfers_.end());
  set_alarm();
}

void Channel::advance() {
  const double elapsed = (loop_->now() - updated_).value;
  served_ =
      transfers_.empty() ? Bytes() : served_ + Bytes(rate_.value * elapsed / static_cast<double>(transfers_.size()));
  updated_ = loop_->now();
}

Seconds Channel::next_end() const {
  return updated_ +
         std::max(Bytes(), transfers_.front().done_at - served_) * static_cast<double>(transfers_.size()) / rate_;
}

void Channel::set_alarm() {
  if (!transfers_.empty()) alarm_.set(*loop_, next_end(), *this);
}

void Channel::on_event(std::uint64_t token) {
  if (!alarm_.is_current(token)) return;
  advance();
  while (!transfers_.empty() && Alarm::has_come(next_end(), *loop_)) {
    const Transfer done = transfers_.front();
    std::pop_heap(transfers_.begin(), transfers_.end());
    transfers_.pop_back();
    done.listener->on_event(done.token);
  }
  alarm_.clear();
  set_alarm();
}

}  // namespace joinsim::sim
