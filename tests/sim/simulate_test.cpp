#include "sim/simulate.h"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "core/error.h"
#include "random_query.h"

namespace joinsim::sim {
namespace {

constexpr const char* kJoin = "SELECT * FROM orders JOIN customers USING (customer_id)";

/// A seeded cluster and size, with the plan held fixed.
scenario::Document fixed_plan(std::uint64_t seed) {
  Chooser choose{seed};
  return shop(kJoin, {{"spark.sql.adaptive.enabled", "false"},
                      {"strategy", choose({"merge", "merge", "shuffle_hash", "broadcast"})},
                      {"spark.executor.instances", choose({"2", "10", "60"})},
                      {"spark.executor.cores", choose({"1", "4"})},
                      {"spark.sql.shuffle.partitions", choose({"64", "200", "1000"})},
                      {"cluster.network", choose({"1Gbit", "10Gbit"})},
                      {"cluster.disk", choose({"100MB/s", "1GB/s"})},
                      {"cluster.disk_space", "100TB"},
                      {"tables.orders.scale", choose({"1", "8", "40"})}});
}

std::string times(double factor, double value, const char* unit) {
  return fmt::format("{:.0f}{}", factor * value, unit);
}

}  // namespace

TEST_CASE("more data is never faster, and more bandwidth or memory never slower") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const scenario::Document document = fixed_plan(seed);
    const scenario::Scenario loaded = document.load();
    const Prediction base = predicted(document);
    if (base.outcome != Outcome::Ok) continue;
    CAPTURE(seed);
    const double scale = document.json()["tables"]["orders"]["scale"];
    const Prediction larger =
        predicted(document.with("tables.orders.scale", std::to_string(scale * (1.05 + random_unit(seed, 99)))));
    CHECK((larger.outcome != Outcome::Ok || larger.seconds >= base.seconds * 0.98));
    for (const auto& [key, value] :
         std::vector<advise::Edit>{{"cluster.network", times(1.5, loaded.cluster.network.value, "B/s")},
                                   {"cluster.disk", times(1.5, loaded.cluster.disk.value, "B/s")},
                                   {"cluster.storage", times(1.5, loaded.cluster.storage.value, "B/s")},
                                   {"spark.executor.memory", "12g"}}) {
      const std::string changed = key;
      CHECK_MESSAGE(predicted(document.with(key, value)).seconds / base.seconds <= 1.02, changed);
    }
  }
}

TEST_CASE("no stage beats its bounds from CPU, link, disk and storage") {
  const model::CostModel& model = model::CostModel::built_in();
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const scenario::Scenario loaded = fixed_plan(seed).load();
    const double hosts = loaded.conf.executors();
    const Prediction run = predicted(fixed_plan(seed));
    for (const auto& stage : run.outcome == Outcome::Ok ? run.stages : std::vector<StageResult>()) {
      CAPTURE(seed);
      const Seconds took = (stage.end - stage.start) * 1.001;
      CHECK(took.value >= std::inner_product(stage.work.begin(), stage.work.end(), model.costs.amounts.begin(), 0.0) /
                              (hosts * loaded.conf.slots_per_executor()));
      CHECK(took >= stage.shuffle_read * (1 - 1 / hosts) * 0.9 / hosts / loaded.cluster.network);
      const auto uncached = [&](Bytes bytes) { return std::max(Bytes(), bytes / hosts - loaded.cluster.page_cache); };
      CHECK(took >=
            (uncached(stage.shuffle_read) + uncached(stage.shuffle_write + stage.spill_disk)) / loaded.cluster.disk);
      CHECK(took >= stage.input_bytes / hosts / loaded.cluster.storage);
    }
  }
}

TEST_CASE("batches of tasks take as long as the tasks one by one") {
  for (const char* network : {"1Gbit", "25Gbit"}) {
    const auto prepared = prepare::prepare(shop(kJoin, {{"tables.orders.scale", "600"},
                                                        {"spark.sql.shuffle.partitions", "30000"},
                                                        {"cluster.disk_space", "100TB"},
                                                        {"cluster.network", network},
                                                        {"cluster.stragglers", R"([{"hosts": 1, "slowdown": 3}])"}})
                                               .load());
    const auto run = [&](bool batched) {
      return simulate(prepared.scenario, prepared.optimized, model::CostModel::built_in(),
                      {.batching = batched ? Batching::LongStages : Batching::Never});
    };
    const Prediction batched = run(true), single = run(false);
    CHECK(single.tasks > 50'000);
    CHECK(batched.tasks == single.tasks);
    CHECK(batched.seconds / single.seconds == doctest::Approx(1).epsilon(0.02).scale(0));
    CHECK(batched.shuffle_bytes / single.shuffle_bytes == doctest::Approx(1));
  }
}

TEST_CASE("any query, at any size, gets a finite answer, and the same one twice") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    scenario::Document document = RandomQuery(seed).scenario(seed % 3 == 0 ? 1 : 1'000'000);
    if (seed % 5 == 0) document = document.with("tables.a.columns.k.nulls", "1");
    if (seed % 7 == 0) document = document.with("tables.b.rows", seed % 2 == 0 ? "0" : "1");
    CAPTURE(document.json().dump());
    const Prediction run = predicted(document);
    CHECK(std::isfinite(run.seconds.value + run.output_rows + run.shuffle_bytes.value + run.spill_bytes.value));
    CHECK((run.outcome != Outcome::Ok || std::ranges::any_of(run.stages, [&](const StageResult& stage) {
             return stage.end == run.seconds && !stage.root->is<Exchange>();
           })));
    CHECK(predicted(document).seconds == run.seconds);
  }
}

TEST_CASE("speculation rescues a slow host, but not a hot key") {
  const auto gain = [](const advise::Edit& cause) {
    const auto document = shop(kJoin, {cause, {"spark.sql.adaptive.enabled", "false"}});
    return predicted(document).seconds / predicted(document.with("spark.speculation", "true")).seconds;
  };
  CHECK(gain({"cluster.stragglers", R"({"hosts": 1, "slowdown": 30})"}) > 2);
  CHECK(gain({"tables.orders.columns.customer_id.values", R"({"7": 0.3})"}) == doctest::Approx(1).epsilon(0.03));
}

TEST_CASE("dynamic allocation starts slower, and pays only for the executors that it holds") {
  const Prediction fixed = predicted(shop(kJoin, {{"tables.orders.scale", "20"}}));
  const Prediction elastic = predicted(shop(kJoin, {{"tables.orders.scale", "20"},
                                                    {"spark.executor.instances", "null"},
                                                    {"spark.dynamicAllocation.enabled", "true"},
                                                    {"spark.dynamicAllocation.maxExecutors", "10"},
                                                    {"cluster.executor_startup", "30s"}}));
  REQUIRE(elastic.outcome == Outcome::Ok);
  CHECK(elastic.peak_executors == 10);
  CHECK(elastic.seconds > fixed.seconds + Seconds(25));
  CHECK(elastic.core_time < elastic.seconds * 40 - Seconds(30 * 40));
}

TEST_CASE("a key that fills the heap takes executors down, and their shuffle output is computed again") {
  const auto document =
      shop("SELECT /*+ MERGE(o) */ * FROM customers c JOIN orders o USING (customer_id)",
           {{"tables.orders.columns.customer_id.values", R"({"7": 0.5})"}, {"spark.sql.adaptive.enabled", "false"}});
  const auto recomputes = [](const Prediction& run) {
    return std::ranges::any_of(run.stages, [](const StageResult& stage) { return stage.name.ends_with("(again)"); });
  };
  const Prediction run = predicted(document);
  CHECK(run.outcome == Outcome::ExecutorOom);
  CHECK(run.failed_tasks >= 4);
  CHECK(recomputes(run));
  CHECK_FALSE(recomputes(predicted(document.with("spark.shuffle.service.enabled", "true"))));
}

TEST_CASE("each limit outside the heap has its failure, and a value that cures it") {
  const auto full = shop(kJoin, {{"cluster.disk_space", "100MB"}});
  const auto python =
      shop("SELECT score(note) FROM orders", {{"functions.score", R"({"python": true, "worker_memory": "1GB"})"}});
  for (const auto& [document, outcome] : {std::pair(full, Outcome::DiskFull), {python, Outcome::ContainerKilled}}) {
    const Prediction run = predicted(document);
    REQUIRE(run.outcome == outcome);
    CHECK(run.failure->needed > run.failure->available);
    const Margin& margin = *std::ranges::find(run.margins, run.outcome, &Margin::beyond);
    CHECK(predicted(document.with(margin.setting, margin.safe_value)).outcome == Outcome::Ok);
  }
}

TEST_CASE("a list for each group must fit one row and the heap") {
  const auto lists = [](const char* key, const char* heap) {
    return predicted(shop("SELECT k, collect_list(note) FROM orders GROUP BY k",
                          {{"tables.orders.columns.k", key}, {"spark.executor.memory", heap}}));
  };
  const auto need = [](const Prediction& run) {
    return run.failure ? std::optional(std::get<TaskNeed>(run.failure->cause)) : std::nullopt;
  };
  CHECK(need(lists(R"({"distinct": 1e6})", "1g")) == std::nullopt);
  CHECK(need(lists(R"({"distinct": 1e6, "values": {"7": 0.6}})", "64g")) == TaskNeed::GroupRow);
  CHECK(need(lists(R"({"distinct": 1e6, "values": {"7": 0.2}})", "1g")) == TaskNeed::UntrackedBuffers);
  CHECK(need(lists(R"({"distinct": 1e6, "values": {"7": 0.2}})", "8g")) == std::nullopt);
}

TEST_CASE("AQE keeps a broadcast that has started beneath its join") {
  const auto document = scenario::Document::parse(R"({"spark": "3.5", "tables": {
    "none": {"rows": 1e6, "columns": {"k": {"distinct": 10}, "v": {"distinct": 10}}},
    "small": {"rows": 10, "columns": {"k": {"unique": true}}}},
    "query": "SELECT * FROM (SELECT DISTINCT k FROM none WHERE v > 99) n RIGHT JOIN small s ON n.k < s.k"})");
  const Prediction run = predicted(document.with("strategy", "broadcast"));
  CHECK(run.outcome == Outcome::Ok);
  CHECK(run.output_rows == 10);
}

TEST_CASE("dates that are joined to timestamps stay where they are when the tables grow") {
  const auto document = scenario::Document::parse(R"({"tables": {
    "events": {"rows": 1000, "scale": 2, "columns": {"at": {"type": "timestamp", "distinct": 1000}}},
    "days": {"rows": 400, "scale": 2, "columns": {"day": {"type": "date", "distinct": 400}}}},
    "query": "SELECT * FROM events RIGHT JOIN days ON at = day WHERE day >= DATE '2000-01-01'"})");
  CHECK(predicted(document).output_rows >= 799);
}

TEST_CASE("a disk fills at the same time however much more there was to write") {
  const auto fills_at = [](const char* scale) {
    const Prediction run = predicted(shop(kJoin, {{"cluster.disk_space", "50GB"},
                                                  {"tables.orders.scale", scale},
                                                  {"spark.driver.memory", "64g"},
                                                  {"observed.costs.file_split", "0"}}));
    REQUIRE(run.outcome == Outcome::DiskFull);
    return (run.failure->at - run.planning).value;
  };
  CHECK(fills_at("100000") == doctest::Approx(fills_at("200")).epsilon(0.15));
}

TEST_CASE("off-heap memory takes the place of the heap's execution pool") {
  const auto document = shop(kJoin, {{"spark.sql.shuffle.partitions", "10"}, {"spark.executor.memory", "1g"}});
  CHECK(predicted(document).spill_bytes > GiB);
  CHECK(predicted(edited(document, {{"spark.memory.offHeap.enabled", "true"}, {"spark.memory.offHeap.size", "16g"}}))
            .spill_bytes == Bytes());
}

}  // namespace joinsim::sim
