#include "eventlog/skew.h"

#include <doctest/doctest.h>

#include <random>

namespace joinsim::eventlog {
namespace {

TEST_CASE("a hot key is found however AQE grouped the partitions, and chance is not taken for one") {
  constexpr int kPartitions = 200;
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    const int hot = static_cast<int>(random() % kPartitions), most_together = round % 3 * 20 + 1;
    const double share = round % 2 == 0 ? 0 : static_cast<double>(random() % 80 + 10) / 100;
    TaskRows rows;
    for (int partition = 0, left = 0; partition < kPartitions; ++partition) {
      if (left-- == 0) {
        left = static_cast<int>(random() % most_together);
        for (auto& side : rows) side.push_back(0);
      }
      const double keys = std::poisson_distribution<int>(5000)(random);
      rows[0].back() +=
          std::poisson_distribution<int>(keys * 10 * (1 - share))(random) + (partition == hot ? share * 1e7 : 0);
      rows[1].back() += keys;
    }
    const auto spots = hot_spots(rows, kPartitions, false);
    REQUIRE(spots[1].empty());
    REQUIRE(spots[0].size() == (share > 0 ? 1 : 0));
    if (share == 0) continue;
    REQUIRE(spots[0][0].share == doctest::Approx(share).epsilon(0.01));
    REQUIRE(spots[0][0].first_partition <= hot);
    REQUIRE(spots[0][0].last_partition >= hot);
  }
}

}  // namespace
}  // namespace joinsim::eventlog
