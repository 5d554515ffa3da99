#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "api/fixture.h"

namespace joinsim::api::walk_test {
namespace {

bool holds(const exec::WalkStep::Rows& rows, const exec::Specimen::Pair& pair) {
  return std::ranges::count(rows[0], pair[0]) == 1 && std::ranges::count(rows[1], pair[1]) == 1;
}

/// Two rows come out together only at a step in which one task looks at both, and in the end all of exec's have.
void check_walk(const exec::Specimen& specimen, const exec::Walk& walk) {
  for (const exec::WalkStep& step : walk.steps) {
    for (const exec::Specimen::Pair& pair : std::span(step.output).last(step.new_output)) {
      if (pair[0] < 0 || pair[1] < 0) continue;
      CHECK(std::ranges::any_of(step.active, [&](const auto& rows) { return holds(rows, pair); }));
    }
  }
  if (!walk.steps.empty()) CHECK(std::ranges::is_permutation(walk.steps.back().output, specimen.output));
}

Json random_table(std::mt19937& random) {
  Json rows = Json::array();
  for (int left = 1 + static_cast<int>(random() % 6); left > 0; --left)
    rows.push_back({random() % 5 == 0 ? Json() : Json(random() % 4), random() % 3});
  return {{"columns", {{"k", "int"}, {"v", "int"}}}, {"data", rows}};
}

}  // namespace

TEST_CASE_FIXTURE(Fixture, "every strategy's walk brings together the rows of the whole query") {
  std::mt19937 random(7);
  for (const char* type : {"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"}) {
    for (const char* condition : {"a.k = b.k", "a.k <=> b.k", "a.k = b.k AND a.v <= b.v", "a.k < b.k"}) {
      const Json job{{"tables", {{"a", random_table(random)}, {"b", random_table(random)}}},
                     {"query", fmt::format("SELECT * FROM a {} JOIN b ON {}", type, condition)}};
      CAPTURE(job.dump());
      files->put("job.json", job.dump());
      const report::Walks walks = session.walk({{"job.json"}});
      CHECK(walks.specimen.output.size() == session.exec({{"job.json"}}).result.table.rows);
      CHECK_FALSE(walks.walks.back().steps.empty());
      for (const exec::Walk& walk : walks.walks) check_walk(walks.specimen, walk);
    }
  }
}

TEST_CASE_FIXTURE(Fixture, "every lesson has a dozen rows, some of which match") {
  for (const Example& example : Session::examples()) {
    CAPTURE(example.name);
    files->put("job.json", std::string(example.text));
    const report::Walks walks = session.walk({{"job.json"}});
    CHECK(walks.specimen.inputs[0].rows.size() + walks.specimen.inputs[1].rows.size() <= 12);
    CHECK_FALSE(walks.specimen.matches.empty());
    for (const exec::Walk& walk : walks.walks) check_walk(walks.specimen, walk);
  }
}

}  // namespace joinsim::api::walk_test
