#include "advise/replay_check.h"

#include <doctest/doctest.h>

#include "advise/commands.h"
#include "report/logs.h"
#include "report/report.h"
#include "scenarios.h"

namespace joinsim::advise {

TEST_CASE("answers about a log are held to its replay") {
  const auto job = shop("SELECT * FROM orders JOIN products USING (product_id)", {{"strategy", "merge"}});
  const Tuning free = tune(job, {}, {});
  const sim::Prediction& replay = free.before.prediction;
  const double gain = replay.seconds / free.after.prediction.seconds;
  REQUIRE(gain > 1.3);
  const auto held = [&](const std::string& outcome, double times_as_long) {
    Tuning tuning = free;
    hold_to(check_replay(replay, outcome, replay.logged_seconds() * times_as_long), tuning, job);
    return tuning;
  };

  SUBCASE("advice stands only if its gain is beyond the miss") {
    CHECK(!held("ok", 1.05).changes.empty());
    CHECK(!held("ok", 1.2).changes.empty());
    CHECK(!held("unfinished", 100).changes.empty());
    CHECK(held("ok", gain * 1.1).changes.empty());
    CHECK(held("ok", 1 / (gain * 1.1)).changes.empty());
    CHECK(held("executor_oom", 1).is_withheld);
  }
  SUBCASE("the range takes in the logged time") { CHECK(held("ok", 30).before.high >= replay.logged_seconds() * 30); }
  SUBCASE("and widens with the distance from the log") {
    const Answer alone = predict(job.with("tables.orders.scale", "100"), {});
    Answer far = alone;
    hold_to(check_replay(replay, "ok", replay.logged_seconds()), far);
    CHECK(far.high > alone.high * 1.05);
    CHECK(std::holds_alternative<doubt::FarFromLog>(far.doubts.back()));
  }
  SUBCASE("the verdict names a miss") {
    const auto verdict = [&](double times_as_long) {
      report::Report report = report::run_report(free.before);
      report::add_origin(report, {.check = check_replay(replay, "ok", replay.logged_seconds() * times_as_long)});
      return std::get<report::Verdict>(report.page.blocks.front()).text;
    };
    CHECK(verdict(1.05).starts_with("Succeeds"));
    CHECK(verdict(1.2).starts_with("Not to be relied on"));
  }
}

}  // namespace joinsim::advise
