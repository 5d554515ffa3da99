#include <doctest/doctest.h>

#include <cmath>

#include "advise/commands.h"
#include "random_query.h"

namespace joinsim::advise {
namespace {

scenario::Document any_job(std::uint64_t seed) {
  Chooser choose{seed};
  return shop(choose({"SELECT * FROM orders JOIN customers USING (customer_id)",
                      "SELECT * FROM customers LEFT JOIN orders USING (customer_id)",
                      "SELECT segment, sum(amount) FROM orders JOIN customers USING (customer_id) GROUP BY 1"}),
              {{"spark.executor.instances", choose({"4", "20", "50"})},
               {"spark.executor.cores", choose({"2", "4", "8"})},
               {"spark.executor.memory", choose({"2g", "8g"})},
               {"spark.sql.shuffle.partitions", choose({"200", "600"})},
               {"tables.orders.files", "null"},
               {"tables.orders.rows", choose({"2e8", "2e9"})},
               {"tables.orders.columns.customer_id.values", choose({"null", R"({"7": 0.01})"})},
               {"cluster.disk_space", "100TB"}});
}

Sweep swept(const scenario::Document& document, const std::string& vary) { return sweep(document, {vary}, {}); }

}  // namespace

TEST_CASE("a little more data takes a little more time, or else the sweep names what flipped") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Sweep found = swept(any_job(seed), "tables.orders.scale=1..2:24");
    for (std::size_t i = 1; i < found.points.size(); ++i) {
      const SweepPoint &before = found.points[i - 1], &after = found.points[i];
      if (after.outcome != sim::Outcome::Ok || std::abs(std::log(after.seconds / before.seconds)) < 0.15) continue;
      const bool is_named = std::ranges::any_of(found.flips, [&](const Flip& flip) {
        return std::stod(flip.last_before) >= std::stod(before.values[0]) &&
               std::stod(flip.first_after) <= std::stod(after.values[0]);
      });
      CHECK_MESSAGE(is_named, "seed " << seed << " at " << after.values[0]);
    }
  }
}

TEST_CASE("a sweep names the start of spill, and a second wave") {
  const auto trait_of = [](const Sweep& found) { return std::get<Flip::Load>(found.flips.at(0).after).trait; };
  const auto scan =
      shop("SELECT sha2(note, 512) FROM orders", {{"tables.orders.format", "csv.gz"}, {"tables.orders.size", "100GB"}});
  CHECK(trait_of(swept(scan, "tables.orders.files=40,41")) == StageLoad::Trait::Waves);
  const auto join = shop(
      "SELECT * FROM orders JOIN customers USING (customer_id)",
      {{"spark.sql.adaptive.enabled", "false"}, {"spark.sql.shuffle.partitions", "40"}, {"cluster.disk", "20MB/s"}});
  CHECK(trait_of(swept(join, "spark.executor.memory=2g..5g:30")) == StageLoad::Trait::Spill);
}

TEST_CASE("under one plan, a job that has outgrown its memory stays so") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const auto job = edited(any_job(seed), {{"spark.sql.adaptive.enabled", "false"},
                                            {"spark.executor.memory", "1g"},
                                            {"strategy", seed % 2 == 0 ? "merge" : "shuffle_hash"}});
    const Sweep found = swept(job, "tables.orders.scale=0.2..200:40");
    CHECK_MESSAGE(std::is_partitioned(found.points.begin(), found.points.end(),
                                      [](const SweepPoint& point) { return point.outcome == sim::Outcome::Ok; }),
                  "seed " << seed);
  }
}

// More executors also cut the files otherwise, and AQE merges for them, so those two are held still.
TEST_CASE("more executors, CPUs, cache or disk operations never make a job slower") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const auto job = edited(any_job(seed), {{"spark.default.parallelism", "100"}, {"spark.executor.memory", "8g"}});
    for (const char* vary : {"spark.executor.instances=5..200:8", "cluster.vcpus=1..32:6",
                             "cluster.memory=9GB..300GB:5", "cluster.disk_iops=500..500000:4"}) {
      const Sweep found = swept(job.with("cluster.executors_per_host", "1"), vary);
      for (std::size_t i = 1; i < found.points.size(); ++i) {
        const std::string where = fmt::format("seed {}, {} at {}", seed, vary, found.points[i].values[0]);
        CHECK_MESSAGE(found.points[i].seconds / found.points[i - 1].seconds <= 1.02, where);
      }
    }
  }
}

}  // namespace joinsim::advise
