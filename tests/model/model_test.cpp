#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/random.h"
#include "model/compression.h"
#include "model/cost_model.h"
#include "model/fit.h"

namespace joinsim::model {

TEST_CASE("a model file reads back as written, and what it leaves out is built in") {
  CostModel model = CostModel::built_in();
  model.costs[Cost::SortRow] = 1.5e-7;
  CHECK(CostModel::parse(model.to_json()).to_json() == model.to_json());
  const CostModel partial =
      CostModel::parse("\xEF\xBB\xBF{\"format\": 1, // by hand\r\n \"costs\": {\"sort_row\": {\"seconds\": 1.5e-7}}}");
  CHECK(partial.costs.amounts == model.costs.amounts);
  CHECK_FALSE(partial.is_built_in);
  for (const char* bad : {"", "[]", R"({"format": 2})", R"({"format": 1, "costs": {"sort_rows": {"seconds": 1}}})",
                          R"({"format": 1, "costs": {"sort_row": {"seconds": -1}}})",
                          R"({"format": 1, "error": 1e999})", "[[[[[[[[[[[[1]]]]]]]]]]]]"}) {
    CHECK_THROWS_AS(CostModel::parse(bad), InputError);
  }
}

TEST_CASE("a model file from an earlier release opens whole, and takes newer costs from the built-in model") {
  auto stored = nlohmann::json::parse(std::ifstream(JOINSIM_ROOT "/tests/model/stored_format_1.json"));
  const CostModel model = CostModel::parse(stored.dump());
  for (const Cost cost : kAllCosts) {
    const std::string name(describe(cost).name);
    CAPTURE(name);
    CHECK(model.costs[cost] == (stored["costs"].contains(name) ? stored["costs"][name]["seconds"].get<double>()
                                                               : CostModel::built_in().costs[cost]));
  }
  CHECK(stored["costs"].size() < kCosts);
  CHECK(model.scaling.speed == 0);
  // Writing it again adds what is newer, and changes nothing that it had.
  const auto written = nlohmann::json::parse(model.to_json());
  stored.erase("costs");
  for (const auto& change : nlohmann::json::diff(stored, written)) CHECK_MESSAGE(change["op"] == "add", change.dump());
}

TEST_CASE("a fit finds the costs behind noisy times, despite a wild one, and says which it could not see") {
  const Work start = CostModel::built_in().costs;
  std::vector<Measurement> measurements;
  for (std::uint64_t i = 0; i < 60; ++i) {
    Measurement measurement;
    measurement.work[Cost::SortRow] = random_unit(1, i) / start[Cost::SortRow];
    measurement.work[Cost::FetchRow] = random_unit(2, i) / start[Cost::FetchRow];
    measurement.scale = measurement.seconds =
        (3 * random_unit(1, i) + 1.5 * random_unit(2, i)) * (i == 7 ? 20 : 0.95 + 0.1 * random_unit(3, i));
    measurements.push_back(measurement);
  }
  const Fit fit = fit_costs(measurements, start);
  CHECK(fit.costs[Cost::SortRow] / start[Cost::SortRow] == doctest::Approx(3).epsilon(0.05));
  CHECK(fit.costs[Cost::FetchRow] / start[Cost::FetchRow] == doctest::Approx(1.5).epsilon(0.05));
  CHECK(fit.doubt[Cost::SortRow] < 0.2);
  CHECK(fit.doubt[Cost::PythonRow] > 0.9);
  CHECK(fit.costs[Cost::PythonRow] > start[Cost::PythonRow] * 1.5);  // A slower machine is slower at that too.
}

TEST_CASE("short streams compress badly") {
  std::string sample;
  std::vector<std::size_t> row_ends;
  for (std::uint64_t row = 0; row < 2000; ++row)
    row_ends.push_back((sample += std::string(28, 'x') + std::to_string(1000 + random_bits(0, row) % 9000)).size());
  const CompressionCurve lz4(sample, row_ends, Codec::Lz4);
  CHECK(lz4.size_of(1e6).value < 1e6 * 10);
  CHECK(lz4.size_of(2).value > 2 * 25);
  CHECK(CompressionCurve(sample, row_ends, Codec::None).size_of(1e6).value == doctest::Approx(32e6));
  for (int step = 0; step < 40; ++step)
    CHECK(lz4.size_of(std::pow(1.5, step - 5)) < lz4.size_of(std::pow(1.5, step - 4)));
}

}  // namespace joinsim::model
