#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "sim/shuffle_stage.h"

namespace joinsim::sim {
namespace {

/// The slow twin: one flow for each sender and reducer, at exact max-min fair rates.
class MaxMinTwin {
 public:
  explicit MaxMinTwin(const ShuffleStage& stage) : stage_(stage), slots_(stage.hosts * stage.slots_per_host) {}

  double run() {
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) launch(slot);
    for (double step = next_step(); step < HUGE_VAL; step = next_step()) advance(step);
    return now_;
  }

 private:
  struct Flow {
    std::size_t slot, uplink, downlink;
    double left, rate = 0;
  };
  struct Slot {
    std::size_t flows = 0;
    double computing = HUGE_VAL;  // seconds left, once its flows are done
  };

  void launch(std::size_t slot) {
    slots_[slot] = {};
    if (next_ == stage_.reducers.size()) return;
    const Bytes size = stage_.reducers[next_++];
    for (std::size_t host = 0; host < stage_.hosts; ++host) {
      if (host != slot % stage_.hosts)
        flows_.push_back({slot, host, stage_.hosts + slot % stage_.hosts, size.value * stage_.host_shares[host]});
    }
    slots_[slot] = {stage_.hosts - 1, (size / stage_.computing).value};
  }

  /// Progressive filling: the most crowded link fixes the rate of its flows, and so on.
  void share_links() {
    std::vector<double> spare(2 * stage_.hosts, stage_.link.value), users(spare.size());
    std::vector<std::vector<Flow*>> on_link(spare.size());
    for (Flow& flow : flows_) {
      flow.rate = 0;
      for (const std::size_t link : {flow.uplink, flow.downlink}) on_link[link].push_back(&flow), ++users[link];
    }
    for (std::size_t round = 0; round < spare.size(); ++round) {
      std::size_t tightest = 0;
      const auto fair = [&](std::size_t link) { return users[link] > 0 ? spare[link] / users[link] : HUGE_VAL; };
      for (std::size_t link = 1; link < spare.size(); ++link) tightest = fair(link) < fair(tightest) ? link : tightest;
      const double rate = fair(tightest);
      for (Flow* flow : on_link[tightest]) {
        if (flow->rate > 0) continue;
        flow->rate = rate;
        for (const std::size_t link : {flow->uplink, flow->downlink}) spare[link] -= rate, --users[link];
      }
    }
  }

  double next_step() {
    share_links();
    double step = HUGE_VAL;
    for (const Flow& flow : flows_) step = std::min(step, flow.left / flow.rate);
    for (const Slot& slot : slots_) step = std::min(step, slot.flows == 0 ? slot.computing : HUGE_VAL);
    return step;
  }

  void advance(double step) {
    now_ += step;
    for (Slot& slot : slots_) slot.computing -= slot.flows == 0 ? step : 0;
    for (Flow& flow : flows_) slots_[flow.slot].flows -= (flow.left -= flow.rate * step) < 1 ? 1 : 0;
    std::erase_if(flows_, [](const Flow& flow) { return flow.left < 1; });
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      if (slots_[slot].flows == 0 && slots_[slot].computing < 1e-9) launch(slot);
    }
  }

  const ShuffleStage& stage_;
  std::vector<Slot> slots_;
  std::vector<Flow> flows_;
  std::size_t next_ = 0;
  double now_ = 0;
};

}  // namespace

TEST_CASE("shuffle stages take as long as under exact max-min sharing") {
  std::vector<double> errors;
  std::uint64_t seed = 0;
  for (const auto& [hosts, slots] : {std::pair(2, 1), {2, 4}, {3, 2}, {5, 4}, {10, 1}, {10, 4}, {20, 2}, {30, 1}}) {
    for (const double spread : {0.05, 0.2, 0.6}) {
      for (const double link : {1.25e8, 1.25e9}) {
        seed += 2;
        ShuffleStage stage = ShuffleStage::seeded(hosts, slots, hosts * slots * 3 + seed % 7, spread, seed);
        stage.link = Rate(link);
        errors.push_back(std::abs(stage.simulate().value / MaxMinTwin(stage).run() - 1));
      }
    }
  }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] < 0.02);
  CHECK(errors[errors.size() * 9 / 10] < 0.05);
  CHECK(errors.back() < 0.1);
  const ShuffleStage wide = ShuffleStage::seeded(200, 1, 450, 0, 0);
  CHECK(wide.simulate().value / MaxMinTwin(wide).run() == doctest::Approx(1).epsilon(0.05).scale(0));
}

TEST_CASE("a hot reducer is held to its own link, and a full host to its") {
  ShuffleStage hot = ShuffleStage::seeded(8, 2, 40, 0.1, 1), lopsided = hot;
  hot.reducers[3] = GiB * 20;
  lopsided.host_shares = {0.65, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05};
  for (const auto& stage : {hot, lopsided})
    CHECK(stage.simulate().value / MaxMinTwin(stage).run() == doctest::Approx(1).epsilon(0.05).scale(0));
}

}  // namespace joinsim::sim
