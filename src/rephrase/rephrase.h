#pragma once

#include <string>
#include <vector>

#include "rephrase/recipe.h"
#include "scenario/scenario.h"

// Other SQL for the same rows, made by editing the query's own text. Scenarios here are complete, and hold SQL.
namespace joinsim::rephrase {

struct Offer {
  Recipe recipe;
  std::vector<std::string> tables, by_tables;  // those of the scenario behind the recipe's names, where that matters
};

/// Every recipe that the query's form suits, whether or not it would be faster. `partitions` goes into those that need
/// a number.
std::vector<Offer> offers(const std::string& query, const scenario::Scenario& scenario, int partitions);

/// Throws an InputError if the recipe does not suit the query, or would change its columns.
std::string rephrased(const std::string& query, const scenario::Scenario& scenario, const Recipe& recipe);

}  // namespace joinsim::rephrase
