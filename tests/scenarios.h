#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "advise/commands.h"
#include "core/random.h"
#include "prepare/prepare.h"

// Shorthand for tests that start from a scenario.
namespace joinsim {

using TestJson = nlohmann::ordered_json;

/// Picks among options, the same way for the same seed.
struct Chooser {
  std::uint64_t seed = 0, draws = 0;

  std::string operator()(std::initializer_list<std::string> options) {
    return options.begin()[random_bits(seed, draws++) % options.size()];
  }
};

inline scenario::Document edited(scenario::Document document, const std::vector<advise::Edit>& edits) {
  for (const auto& [key, value] : edits) document = document.with(key, value);
  return document;
}

inline sim::Prediction predicted(const scenario::Document& document) {
  return advise::predict(document, {}).prediction;
}

/// A shop's orders, customers and products. Tests override what they are about.
inline scenario::Document shop(const std::string& query, const std::vector<advise::Edit>& edits = {}) {
  TestJson json = TestJson::parse(R"({
    "conf": {"spark.executor.instances": 10, "spark.executor.cores": 4, "spark.executor.memory": "8g", "spark.driver.memory": "4g"},
    "tables": {
      "orders": {"rows": 2e8, "files": 64, "columns": {
        "order_id": {"unique": true}, "customer_id": {"distinct": 5e6}, "product_id": {"distinct": 2000},
        "amount": {"type": "double"}, "note": {"type": "string", "width": 16}}},
      "customers": {"rows": 5e6, "files": 4, "columns": {
        "customer_id": {"unique": true}, "segment": {"type": "int", "distinct": 10}, "name": {"type": "string", "width": 24}}},
      "products": {"rows": 2000, "columns": {"product_id": {"unique": true}, "price": {"type": "double"}}}}})");
  json["query"] = query;
  return edited(scenario::Document(std::move(json)), edits);
}

/// The lines of a file under tests/recordings.
inline std::vector<TestJson> recordings(const std::string& name) {
  std::vector<TestJson> cases;
  std::ifstream file(JOINSIM_ROOT "/tests/recordings/" + name);
  for (std::string line; std::getline(file, line);) cases.push_back(TestJson::parse(line));
  return cases;
}

}  // namespace joinsim
