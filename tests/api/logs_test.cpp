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
    const Json json = *report_of(Answers<advise::Answer>{{answered}}).json;
    CHECK(json.dump().find("outside SQL") != std::string::npos);
  }
}

}  // namespace
}  // namespace joinsim::api
