#include "rephrase/rephrase.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "prepare/catalog.h"
#include "rephrase/rules.h"

namespace joinsim::rephrase {
namespace {

std::vector<Draft> drafts_for(const Statement& statement, int partitions) {
  constexpr std::array kRules{split_or,  explode_array, map_lookups,        filter_by_keys, aggregate_first,
                              semi_join, anti_join,     join_window_totals, mend_key_cast,  distinct_first};
  std::vector<Draft> drafts;
  rebalance_write(statement, drafts);
  // What a random call gives depends on how its rows are dealt out, and on how often it runs.
  const bool is_steady = statement.is_deterministic();
  if (is_steady) {
    add_caches(statement, drafts);
    drop_caches(statement, drafts);
  }
  for (const Block& block : statement.blocks()) {
    if (!is_steady || !block.is_plain()) continue;
    for (const auto rule : kRules) rule(block, drafts);
    repartition_input(block, partitions, drafts);
  }
  for (auto draft = drafts.begin(); draft != drafts.end(); ++draft) {
    Recipe& recipe = draft->offer.recipe;
    while (std::any_of(drafts.begin(), draft, [&](const Draft& other) { return other.offer.recipe == recipe; }))
      ++recipe.occurrence;
  }
  return drafts;
}

}  // namespace

std::vector<Offer> offers(const std::string& query, const scenario::Scenario& scenario, int partitions) {
  const Statement statement(query, scenario);
  std::vector<Offer> all;
  for (Draft& draft : drafts_for(statement, partitions)) all.push_back(std::move(draft.offer));
  return all;
}

std::string rephrased(const std::string& query, const scenario::Scenario& scenario, const Recipe& recipe) {
  const Statement statement(query, scenario);
  const std::vector<Draft> drafts = drafts_for(statement, recipe.partitions);
  const auto draft = std::ranges::find(drafts, recipe, [](const Draft& one) { return one.offer.recipe; });
  if (draft == drafts.end()) throw InputError("query", "this rewrite does not suit it");
  std::string text = statement.with(draft->edits);
  const auto is_alike = [](const Attribute& a, const Attribute& b) { return a.name == b.name && a.type == b.type; };
  if (!std::ranges::equal(result_columns(prepare::analyze(text, scenario)), result_columns(statement.analysis()),
                          is_alike))
    throw InputError("query", "this rewrite would change its columns");
  return text;
}

}  // namespace joinsim::rephrase
