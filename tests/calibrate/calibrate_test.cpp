#include "calibrate/calibrate.h"
#include "core/disk_files.h"

#include <doctest/doctest.h>

#include "calibrate/anchor.h"
#include "eventlog/read_log.h"
#include "scenarios.h"

namespace joinsim::calibrate {
namespace {

std::vector<eventlog::Replay> three_small_queries() {
  std::vector<eventlog::Replay> replays;
  for (const std::string name : {"a-nulls-inner-default", "a-large-merge", "a-star-threshold"}) {
    const eventlog::Application application =
        eventlog::read_log(on_disk(JOINSIM_ROOT "/tests/recordings/cluster/logs/" + name + ".zstd"));
    replays.push_back(eventlog::replay_of(application, application.queries.begin()->second));
  }
  return replays;
}

advise::Context from_a_faster_machine() {
  advise::Context context;
  for (double& cost : context.model.costs.amounts) cost /= 2.5;
  return context;
}

}  // namespace

TEST_CASE("three small queries bring a model from another machine into line") {
  const Calibration calibration = calibrate(three_small_queries(), from_a_faster_machine());
  CHECK(calibration.error_before > 0.4);
  CHECK(calibration.error_after < 0.2);
  CHECK(std::ranges::count(calibration.undetermined, "python_row") == 1);
}

TEST_CASE("a cold task and a wild one do not spoil a fit") {
  auto replays = three_small_queries();
  const auto time_with = [&] {
    return advise::predict(unanchored(replays[1], {}), {calibrate(replays, {}).model}).prediction.seconds;
  };
  const Seconds clean = time_with();
  const auto slow_down = [](eventlog::MeasuredTask& task, double times) {
    task.finish += task.run_time * (times - 1);
    task.run_time = task.run_time * times;
    task.cpu_time = task.cpu_time * times;
  };
  slow_down(replays[0].stages[0].tasks[0], 4);
  replays[0].stages[0].tasks[0].is_cold = true;
  slow_down(replays[1].stages.back().tasks[1], 30);
  CHECK(time_with() / clean == doctest::Approx(1).epsilon(0.06).scale(0));
}

TEST_CASE("a model that the logs cannot better is kept") {
  advise::Context context;
  context.model = calibrate(three_small_queries(), context).model;
  const Calibration again = calibrate(three_small_queries(), context);
  REQUIRE_FALSE(again.is_better());
  CHECK(again.model.costs.amounts == context.model.costs.amounts);
}

TEST_CASE("a replay is anchored by its tasks, so that longer tasks make it longer whatever the elapsed time says") {
  eventlog::Replay replay = three_small_queries()[1];
  const advise::Context context = from_a_faster_machine();
  const auto time_of = [&](const scenario::Document& document) {
    return advise::predict(document, context).prediction.seconds;
  };
  const scenario::Document document = anchored({replay}, {}, context).scenario;
  CHECK(time_of(document) / replay.elapsed == doctest::Approx(1).epsilon(0.03).scale(0));
  auto json = document.json();
  json["observed"]["stages"][0]["tasks"] = "60000";
  CHECK(time_of(document.with_json(json)).value > 50);
}

}  // namespace joinsim::calibrate
