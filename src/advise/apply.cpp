#include "advise/apply.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "prepare/catalog.h"
#include "prepare/hint_text.h"
#include "rephrase/rephrase.h"

namespace joinsim::advise {
namespace {

/// A new order numbers the joins anew, so a hint follows the table that it names.
const sql::JoinSite* site_of(const moves::HintJoin& hint, const sql::Analysis& analysis) {
  const auto names_target = [&](const auto& entry) {
    return prepare::hint_target(entry.second, hint.side) == hint.target;
  };
  auto site = analysis.joins.find(hint.join);
  if (site == analysis.joins.end() || !names_target(*site)) site = std::ranges::find_if(analysis.joins, names_target);
  return site == analysis.joins.end() ? nullptr : &site->second;
}

std::string hinted(const std::string& query, const Moves& moves, const prepare::Prepared& base) {
  const auto is_hint = [](const Move& move) { return std::holds_alternative<moves::HintJoin>(move); };
  if (std::ranges::none_of(moves, is_hint)) return query;
  const bool is_analysed = query == base.scenario.query && query == base.written_query;
  const sql::Analysis anew = is_analysed ? sql::Analysis() : prepare::analyze(query, base.scenario);
  std::vector<prepare::SideHint> hints;
  for (const Move& move : moves) {
    const auto* hint = std::get_if<moves::HintJoin>(&move);
    if (const auto* site = hint != nullptr ? site_of(*hint, is_analysed ? base.analysis : anew) : nullptr)
      hints.push_back({site, hint->strategy, hint->side});
  }
  return prepare::with_hints(query, hints);
}

bool rephrases(const Moves& moves) {
  return std::ranges::any_of(moves, [](const Move& move) { return std::holds_alternative<moves::Rephrase>(move); });
}

/// What is assumed of a column follows from how the query uses it.
bool assumes_the_same(const scenario::Scenario& before, const scenario::Scenario& after) {
  return std::ranges::all_of(before.tables, [&](const scenario::Table& table) {
    const scenario::Table* again = after.find(table.name);
    const auto is_kept = [&](const scenario::Column& column) {
      const scenario::Column* same = again->find(column.name);
      return same == nullptr || *same == column;
    };
    return again == nullptr || table.is_measured() || std::ranges::all_of(table.columns, is_kept);
  });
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
  if (base.prepared.scenario.is_plan || base.is_application()) return result;
  for (const Move& move : moves) {
    if (const auto* phrase = std::get_if<moves::Rephrase>(&move))
      query = rephrase::rephrased(query, base.prepared.scenario, phrase->recipe);
  }
  query = hinted(query, moves, base.prepared);
  if (query == base.prepared.written_query) return result;
  auto json = result.json();
  json.erase("query_file");
  json["query"] = query;
  return scenario::Document(std::move(json), result.directory());
}

std::optional<Trial> attempt_moves(const scenario::Document& document, const Trial& base, const Moves& moves,
                                   Evaluator& evaluator, double growth) {
  try {
    const scenario::Document changed = applied(document, base, moves);
    Trial trial = evaluator.simulate(growth == 1 ? changed : with_tables_scaled(changed, growth));
    if (growth == 1 && rephrases(moves) && !assumes_the_same(base.prepared.scenario, trial.prepared.scenario))
      return std::nullopt;
    return trial;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Fix fix_of(Moves moves, const Trial& after) {
  std::string query = rephrases(moves) ? after.prepared.written_query : "";
  return {.moves = std::move(moves), .seconds_after = after.prediction.seconds, .query = std::move(query)};
}

scenario::Document with_tables_scaled(const scenario::Document& document, double factor) {
  auto json = document.json();
  if (!json.contains("tables")) return document;
  for (auto& table : json["tables"]) {
    if (table.contains("data") || table.contains("path")) continue;
    const auto scale = table.value("scale", nlohmann::ordered_json(1));
    table["scale"] =
        factor * (scale.is_number() ? scale.get<double>() : parse_count(scale.get<std::string>()).value_or(1));
  }
  return scenario::Document(std::move(json), document.directory());
}

}  // namespace joinsim::advise
