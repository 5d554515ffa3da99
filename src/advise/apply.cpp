#include "advise/apply.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "prepare/catalog.h"
#include "prepare/hint_text.h"

namespace joinsim::advise {
namespace {

/// A new order numbers the joins anew, so a hint follows the table that it names.
std::string hinted(const std::string& query, const moves::HintJoin& hint, const scenario::Scenario& scenario) {
  const sql::Analysis analysis = prepare::analyze(query, scenario);
  const auto names_target = [&](const auto& entry) {
    return prepare::hint_target(entry.second, hint.side) == hint.target;
  };
  auto site = analysis.joins.find(hint.join);
  if (site == analysis.joins.end() || !names_target(*site)) site = std::ranges::find_if(analysis.joins, names_target);
  return site == analysis.joins.end() ? query : prepare::with_hint(query, site->second, hint.strategy, {hint.side});
}

}  // namespace

scenario::Document applied(const scenario::Document& document, const Trial& base, const Moves& moves) {
  scenario::Document result = document;
  std::string query = base.prepared.written_query;
  for (const Move& move : moves) {
    const Effect effect = effect_of(move);
    for (const auto* edits : {&effect.settings, &effect.scenario_keys}) {
      for (const auto& [key, value] : *edits) result = result.with(key, value);
    }
    if (const auto* order = std::get_if<moves::ReorderJoins>(&move)) query = order->query;
  }
  for (const Move& move : moves) {
    if (const auto* hint = std::get_if<moves::HintJoin>(&move)) query = hinted(query, *hint, base.prepared.scenario);
  }
  if (query == base.prepared.written_query) return result;
  auto json = result.json();
  json.erase("query_file");
  json["query"] = query;
  return scenario::Document(std::move(json), result.directory());
}

scenario::Document with_tables_scaled(const scenario::Document& document, double factor) {
  auto json = document.json();
  for (auto& table : json["tables"]) {
    if (table.contains("data") || table.contains("path")) continue;
    const auto scale = table.value("scale", nlohmann::ordered_json(1));
    table["scale"] =
        factor * (scale.is_number() ? scale.get<double>() : parse_count(scale.get<std::string>()).value_or(1));
  }
  return scenario::Document(std::move(json), document.directory());
}

}  // namespace joinsim::advise
