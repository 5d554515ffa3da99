#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "scenario/complete.h"
#include "scenario/document.h"

using namespace joinsim;

TEST_CASE("a table's derived size is near that of the files that Spark wrote") {
  std::ifstream lines(JOINSIM_ROOT "/tests/scenario/measured_tables.jsonl");
  double total_error = 0, tables = 0;
  for (std::string line; std::getline(lines, line); ++tables) {
    CAPTURE(line);
    const auto measured = scenario::Document::parse(fmt::format(R"({{"query": "", "tables": {{"t": {}}}}})", line));
    scenario::Scenario derived = measured.with("tables.t.size", "null").load();
    complete(derived, {});
    const double ratio = derived.tables[0].size / measured.load().tables[0].size;
    CAPTURE(ratio);
    CHECK(std::abs(ratio - 1) < (derived.tables[0].size > 50 * KiB ? 0.1 : 0.2));
    total_error += std::abs(ratio - 1);
  }
  REQUIRE(tables > 50);
  CHECK(total_error / tables < 0.03);
}
