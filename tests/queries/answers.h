#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "data/column.h"
#include "prepare/prepare.h"
#include "scenario/document.h"

namespace joinsim::cases {

using Json = nlohmann::ordered_json;

/// What joinsim answers for one scenario. Each part is worked out when it is first asked for, so that a case about a
/// terabyte's plan never makes its rows.
class Answers {
 public:
  explicit Answers(scenario::Document scenario) : scenario_(std::move(scenario)) {}

  const prepare::Prepared& prepared();
  const data::Table& executed();
  const Json& explained();
  const Json& predicted();

 private:
  scenario::Document scenario_;
  std::optional<prepare::Prepared> prepared_;
  std::optional<data::Table> executed_;
  std::optional<Json> explained_, predicted_;
};

}  // namespace joinsim::cases
