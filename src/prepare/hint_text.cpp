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
  // The input of a script has no place for a hint.
  if (site.select == nullptr || site.select->hint_span.end == 0) return;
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

std::string hint_text(Strategy strategy, const std::vector<std::string>& names) {
  return hint_name(strategy) + (names[0].empty() ? "" : "(" + joined(names, ", ", quote_name) + ")");
}

/// Puts `added` ahead of what remains of the SELECT's own hints.
TextEdit hints_edit(const std::string& query, const sql::ast::Select& select, std::vector<std::string> added,
                    const std::vector<std::string>& replaced) {
  std::ranges::move(remaining_hints(query, select, replaced), std::back_inserter(added));
  const std::string comment = fmt::format(" /*+ {} */", joined(added, ", "));
  return {select.hint_span, select.has_keyword ? comment : " |> SELECT" + comment + " *"};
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

std::string with_hints(const std::string& query, const std::vector<SideHint>& hints) {
  HintPlaces added, replaced;
  // A later hint takes the place of an earlier one, so the last is written first.
  for (auto hint = hints.rbegin(); hint != hints.rend(); ++hint) {
    HintPlaces places;
    add_places(*hint->site, {hint->side}, places);
    for (const auto& [select, names] : places) {
      const auto is_taken = [&name = names[0]](const std::string& other) { return same_name(name, other); };
      if (std::ranges::none_of(replaced[select], is_taken)) added[select].push_back(hint_text(hint->strategy, names));
    }
    if (!places.empty()) add_places(*hint->site, {Side::Left, Side::Right}, replaced);
  }
  std::vector<TextEdit> edits;
  for (const auto& [select, texts] : added) edits.push_back(hints_edit(query, *select, texts, replaced[select]));
  return edited(query, {0, query.size()}, std::move(edits));
}

std::string with_strategy_hints(const std::string& query, const sql::Analysis& analysis, Strategy strategy, int join) {
  HintPlaces places;
  for (const auto& [number, site] : analysis.joins) {
    if (join == 0 || join == number) add_places(site, {Side::Left, Side::Right}, places);
  }
  std::vector<TextEdit> edits;
  for (const auto& [select, names] : places)
    edits.push_back(hints_edit(query, *select, {hint_text(strategy, names)}, names));
  return edited(query, {0, query.size()}, std::move(edits));
}

}  // namespace joinsim::prepare
