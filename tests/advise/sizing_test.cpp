#include <doctest/doctest.h>

#include "advise/apply.h"
#include "scenarios.h"

namespace joinsim::advise {
namespace {

scenario::Document job_on(const std::vector<Edit>& hosts) {
  return edited(shop("SELECT * FROM orders JOIN customers USING (customer_id)", {{"tables.orders.scale", "5"}}), hosts);
}

const std::vector<Edit> kCloud{{"cluster.instance", "r6id.4xlarge"}}, kOwnHosts{{"cluster.core_hour_price", "0.05"}};

Tuning sized(const std::vector<Edit>& hosts, bool for_cost, std::optional<Seconds> deadline = {}) {
  return tune(job_on(hosts), {.cost = for_cost, .resize = true, .deadline = deadline}, {});
}

void check_curve(const Tuning& tuning) {
  REQUIRE(tuning.curve.size() > 2);
  for (std::size_t i = 1; i < tuning.curve.size(); ++i) {
    CHECK(tuning.curve[i].seconds > tuning.curve[i - 1].seconds);
    CHECK(tuning.curve[i].price < tuning.curve[i - 1].price);
  }
  REQUIRE(std::ranges::count(tuning.curve, true, &SizeOption::is_chosen) == 1);
  const SizeOption& chosen = *std::ranges::find(tuning.curve, true, &SizeOption::is_chosen);
  const Answer again = predict(tuning.scenario, {});
  CHECK(again.prediction.seconds == chosen.seconds);
  CHECK(again.cost == chosen.price);
  CHECK(predicted(with_tables_scaled(tuning.scenario, kGrowth)).outcome == sim::Outcome::Ok);
}

}  // namespace

TEST_CASE("each goal's answer lies on its curve of time against cost, and a deadline's lies between the two ends") {
  for (const auto& hosts : {kCloud, kOwnHosts}) {
    CAPTURE(hosts[0].first);
    const Tuning fastest = sized(hosts, false), cheapest = sized(hosts, true);
    CHECK(fastest.after.prediction.seconds < cheapest.after.prediction.seconds);
    CHECK(cheapest.after.cost < fastest.after.cost);
    CHECK(cheapest.after.cost < cheapest.before.cost);

    const Seconds deadline = fastest.after.prediction.seconds * 2;
    const Tuning in_time = sized(hosts, true, deadline);
    CHECK(in_time.after.prediction.seconds <= deadline);
    CHECK(in_time.after.cost < fastest.after.cost);
    for (const SizeOption& option : in_time.curve)
      CHECK((option.seconds > deadline || option.price >= in_time.after.cost));
    for (const Tuning* tuning : {&fastest, &cheapest, &in_time}) check_curve(*tuning);
  }
}

TEST_CASE("a deadline that nothing meets is admitted, with the fastest cluster") {
  const Tuning tuning = sized(kOwnHosts, true, Seconds(0.01));
  CHECK(tuning.is_late());
  REQUIRE(!tuning.curve.empty());
  CHECK(tuning.curve.front().is_chosen);
}

TEST_CASE("the type of host changes only where the hosts are a cloud's as it sells them") {
  const auto names_other_type = [](const Tuning& tuning) {
    return std::ranges::any_of(tuning.curve, [&](const SizeOption& option) {
      return option.size && option.size->instance != tuning.scenario.load().cluster.instance;
    });
  };
  CHECK(sized(kCloud, true).scenario.load().cluster.instance != kCloud[0].second);
  const Tuning discounted = sized({kCloud[0], {"cluster.host_hour_price", "0.3"}}, true);
  CHECK(discounted.scenario.load().cluster.instance == kCloud[0].second);
  CHECK(!names_other_type(discounted));
}

TEST_CASE("without --resize the cluster stays as it is") {
  const Tuning tuning = tune(job_on(kCloud), {.cost = true}, {});
  CHECK(tuning.curve.empty());
  CHECK(tuning.after.prediction.peak_executors == tuning.before.prediction.peak_executors);
}

}  // namespace joinsim::advise
