#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "api/fixture.h"
#include "core/text.h"

namespace joinsim::api {
namespace {

Source log_named(const std::string& name) { return {JOINSIM_ROOT "/tests/eventlog/logs/" + name + ".zstd"}; }

Session on_this_disk() { return Session(std::make_shared<DiskFiles>()); }

const Overrides& whole_application() {
  static const Overrides all{.all_queries = true};
  return all;
}

TEST_CASE("every recorded query replays with its outcome, and within a tenth of its time") {
  const std::vector<std::string> known_misses{};
  std::set<std::string> misses;
  Session session = on_this_disk();
  for (const std::string folder : {"eventlog/logs", "recordings/logs", "recordings/cluster/logs"}) {
    for (const auto& file : std::filesystem::directory_iterator(JOINSIM_ROOT "/tests/" + folder)) {
      const std::string name = file.path().stem().string();
      if (file.path().extension() != ".zstd" || name == "thousand-tasks" || name == "operators") continue;
      for (const auto& query : session.inspect({{file.path()}}).queries) {
        if (query.joins.empty() && query.tasks == 0) continue;
        if (!session.rebuild({{file.path()}, {.query = query.id}}).origin.check.agrees())
          misses.insert(name + " " + std::to_string(query.id));
      }
    }
  }
  CHECK(joined(std::vector(misses.begin(), misses.end()), ", ") == joined(known_misses, ", "));
}

TEST_CASE("an application replays whole, with its overlapping queries, its idle time and its job outside SQL") {
  for (const std::string name : {"monday", "tuesday"}) {
    CAPTURE(name);
    const auto answered = on_this_disk().run({log_named(name), whole_application()}).each.at(0);
    CHECK(answered.answer.prediction.seconds / answered.origin->elapsed == doctest::Approx(1).epsilon(0.03).scale(0));
    CHECK(render(report_of(Answers<advise::Answer>{{answered}}), {}).find("outside SQL") != std::string::npos);
  }
}

TEST_CASE("two runs of a job are told apart by their settings, joins and inputs") {
  const std::string text =
      render(report_of(on_this_disk().compare({{log_named("monday"), log_named("tuesday")}, whole_application()})),
             {report::Format::Markdown});
  for (const std::string change : {"autoBroadcastJoinThreshold", "SortMergeJoin", "sales"})
    CHECK_MESSAGE(text.find(change) != std::string::npos, change);
}

TEST_CASE("an application's tuning is one set of settings, and its scenario gives the promised time") {
  Overrides slow = whole_application();
  slow.conf = {{"spark.sql.shuffle.partitions", "5000"}, {"spark.sql.adaptive.enabled", "false"}};
  const advise::Tuning tuning = on_this_disk().tune({log_named("tuesday"), slow}).each.at(0).answer;
  CHECK(tuning.after.prediction.seconds < tuning.before.prediction.seconds * 0.8);
  CHECK(tuning.query.empty());
  CHECK(advise::predict(tuning.scenario, {}).prediction.seconds == tuning.after.prediction.seconds);
}

TEST_CASE("a scenario that the first release wrote from a log still opens") {
  const auto answered = on_this_disk().run({{JOINSIM_ROOT "/tests/api/stored_from_log.json"}}).each.at(0);
  CHECK(answered.answer.prediction.output_rows == doctest::Approx(11'442'000).epsilon(0.01));
  CHECK(answered.answer.prediction.seconds.value == doctest::Approx(8.87).epsilon(0.2).scale(0));
}

}  // namespace
}  // namespace joinsim::api
