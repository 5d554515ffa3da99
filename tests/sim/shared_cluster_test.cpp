#include <doctest/doctest.h>

#include <deque>

#include "core/error.h"
#include "scenarios.h"
#include "sim/simulate.h"

namespace joinsim::sim {
namespace {

constexpr const char* kShuffled = "SELECT * FROM orders JOIN customers USING (customer_id)";
constexpr const char* kBroadcast = "SELECT /*+ BROADCAST(c) */ * FROM orders JOIN customers c USING (customer_id)";

struct Timed {
  scenario::Document document;
  Seconds at;
};

std::vector<Prediction> together(const std::vector<Timed>& queries) {
  std::deque<prepare::Prepared> prepared;
  std::vector<Submission> submissions;
  for (const auto& [document, at] : queries) {
    const prepare::Prepared& query = prepared.emplace_back(prepare::prepare(document.load()));
    submissions.push_back({query.scenario, query.optimized, at});
  }
  return simulate_together(submissions, model::CostModel::built_in(), {.timeline = true});
}

double peak_of(const Prediction& run, Resource resource) {
  const auto margin = std::ranges::find(run.margins, resource, &Margin::what);
  REQUIRE(margin != run.margins.end());
  return margin->used;
}

}  // namespace

TEST_CASE("two queries at once share the slots, and each does its own work") {
  const scenario::Document document = shop(kShuffled);
  const Prediction alone = predicted(document);
  const auto both = together({{document}, {document}});
  std::map<std::pair<int, int>, std::map<double, double>> spans_by_slot;
  for (const Prediction& run : both) {
    CHECK(run.outcome == Outcome::Ok);
    CHECK(run.tasks == alone.tasks);
    CHECK(run.shuffle_bytes / alone.shuffle_bytes == doctest::Approx(1));
    CHECK(run.seconds > alone.seconds);
    for (const TaskSpan& span : run.timeline)
      spans_by_slot[{span.executor, span.slot}][span.start.value] = span.end.value;
  }
  // Each fills the other's gaps, so they end sooner than one after the other would.
  CHECK(std::max(both[0].seconds, both[1].seconds) > alone.seconds * 1.5);
  CHECK(std::max(both[0].seconds, both[1].seconds) < alone.seconds * 2);

  CHECK(spans_by_slot.size() == 40);
  for (const auto& [slot, spans] : spans_by_slot) {
    double free_from = 0;
    for (const auto& [start, end] : spans) CHECK(start >= std::exchange(free_from, end));
  }
}

TEST_CASE("a query that starts after another has ended runs as it does alone") {
  const scenario::Document document = shop(kBroadcast);
  const Prediction alone = predicted(document);
  const Prediction later = together({{document}, {document, alone.seconds * 2}})[1];
  CHECK(later.start == alone.seconds * 2);
  CHECK(later.seconds / alone.seconds == doctest::Approx(1).epsilon(0.02).scale(0));
  CHECK(later.core_time / later.seconds == doctest::Approx(40));
  for (const Resource heap : {Resource::DriverHeap, Resource::ExecutorHeap})
    CHECK(peak_of(later, heap) == doctest::Approx(peak_of(alone, heap)));
}

TEST_CASE("broadcasts that each fit the driver can fill it together, and the query that is left goes on") {
  const double needed = peak_of(predicted(shop(kBroadcast)), Resource::DriverHeap);
  const auto document = shop(kBroadcast, {{"spark.driver.memory", std::to_string(std::llround(needed * 1.4)) + "b"}});
  REQUIRE(predicted(document).outcome == Outcome::Ok);
  const auto both = together({{document}, {document}});
  CHECK(both[0].outcome == Outcome::Ok);
  CHECK(both[1].outcome == Outcome::DriverOom);
}

TEST_CASE("a query that fails gives up its slots") {
  const scenario::Document healthy = shop(kShuffled);
  const auto both = together({{shop(kBroadcast, {{"tables.customers.scale", "1000"}})}, {healthy, Seconds(1)}});
  CHECK(both[0].outcome == Outcome::MaxResultSize);
  CHECK(both[1].outcome == Outcome::Ok);
  CHECK(both[1].seconds < both[0].seconds + predicted(healthy).seconds);
}

TEST_CASE("executors that one query brought are there for the next") {
  const auto document = shop(kShuffled, {{"spark.executor.instances", "null"},
                                         {"spark.dynamicAllocation.enabled", "true"},
                                         {"spark.dynamicAllocation.maxExecutors", "10"},
                                         {"cluster.executor_startup", "30s"}});
  const Prediction alone = predicted(document);
  const auto both = together({{document}, {document, alone.seconds + Seconds(1)}});
  CHECK(both[0].seconds == alone.seconds);
  CHECK(both[1].seconds < alone.seconds - Seconds(25));
}

TEST_CASE("queries on one cluster cannot differ in a start-up setting") {
  CHECK_THROWS_AS(together({{shop(kShuffled)}, {shop(kShuffled, {{"spark.executor.memory", "2g"}})}}), InputError);
}

}  // namespace joinsim::sim
