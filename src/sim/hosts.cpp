#include "sim/hosts.h"

namespace joinsim::sim {

void Hosts::add() {
  double slowdown = 1;
  std::size_t first = 0;
  for (const auto& slow : hardware_.stragglers) {
    if (size() >= first && size() < first + slow.hosts) slowdown = slow.slowdown;
    first += slow.hosts;
  }
  hosts_.emplace_back(loop_, hardware_, slowdown, dirty_share_);
}

double Hosts::worst_slowdown() const {
  double worst = 1;
  for (const auto& slow : hardware_.stragglers) worst = std::max(worst, slow.hosts > 0 ? slow.slowdown : 1);
  return worst;
}

}  // namespace joinsim::sim
