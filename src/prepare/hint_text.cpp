#include "prepare/hint_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim::prepare {
namespace {

/// For each SELECT, the names to hint. An empty name hints the whole SELECT.
using HintPlaces = std::map<const sql::ast::Select*, std::vector<std::string>>;

void add_places(const sql::JoinSite& site, const std::vector<Side>& sides, HintPlaces& places) {
  for (const Side side : sides) {
    if (site.syntax == nullptr && site.subquery != nullptr && side == Side::Right) places[site.subquery].emplace_back();
    if (const std::string name = hint_target(site, side); !name.empty()) places[site.select].push_back(name);
  }
}

/// A SELECT's hints, less its join hints on `replaced` names.
std::vector<std::string> remaining_hints(const std::string& query, const sql::ast::Select& select,
                                         const std::vector<std::string>& replaced) {
  std::vector<std::string> hints;
  for (const auto& hint : select.hints) {
    if (!sql::strategy_of_hint(hint)) hints.push_back(edited(query, hint.span, {}));
    for (const auto& arg : hint.args) {
      const auto is_replaced = [&](const std::string& name) {
        return !arg.path.empty() && same_name(name, arg.path.back());
      };
      if (sql::strategy_of_hint(hint) && std::ranges::none_of(replaced, is_replaced))
        hints.push_back(fmt::format("{}({})", hint.path.back(), edited(query, arg.span, {})));
    }
  }
  return hints;
}

std::string with_places_hinted(const std::string& query, const HintPlaces& places, const HintPlaces& cleared,
                               Strategy strategy) {
  std::vector<TextEdit> edits;
  for (const auto& [select, names] : places) {
    std::vector<std::string> hints = remaining_hints(query, *select, cleared.at(select));
    hints.insert(hints.begin(),
                 hint_name(strategy) + (names[0].empty() ? "" : "(" + joined(names, ", ", quote_name) + ")"));
    edits.push_back({select->hint_span, fmt::format(" /*+ {} */", joined(hints, ", "))});
  }
  return edited(query, {0, query.size()}, std::move(edits));
}

}  // namespace

std::string edited(const std::string& text, sql::ast::Span window, std::vector<TextEdit> edits) {
  std::ranges::stable_sort(edits, {}, [](const TextEdit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  std::string result;
  std::size_t at = window.begin;
  for (const auto& edit : edits) {
    if (edit.span.begin < at || edit.span.end > window.end) continue;
    result += text.substr(at, edit.span.begin - at) + edit.replacement;
    at = edit.span.end;
  }
  return result + text.substr(at, window.end - at);
}

std::string hint_target(const sql::JoinSite& site, Side side) {
  if (site.syntax == nullptr) return "";
  const sql::ast::Relation* input = &site.syntax->inputs[position_of(side)];
  while (input->form == sql::ast::Relation::Form::LateralView) input = input->inputs.data();
  return input->name();
}

std::string with_hint(const std::string& query, const sql::JoinSite& site, Strategy strategy,
                      const std::vector<Side>& sides) {
  HintPlaces places, cleared;
  add_places(site, sides, places);
  add_places(site, {Side::Left, Side::Right}, cleared);
  return with_places_hinted(query, places, cleared, strategy);
}

std::string with_strategy_hints(const std::string& query, const sql::Analysis& analysis, Strategy strategy, int join) {
  HintPlaces places;
  for (const auto& [number, site] : analysis.joins) {
    if (join == 0 || join == number) add_places(site, {Side::Left, Side::Right}, places);
  }
  return with_places_hinted(query, places, places, strategy);
}

}  // namespace joinsim::prepare
