#include "expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bounds.h"
#include "core/error.h"
#include "core/text.h"
#include "plan/print.h"
#include "plan_lines.h"

namespace joinsim::cases {
namespace {

using Verdict = std::optional<Mismatch>;

Lines or_none(Lines lines) { return lines.empty() ? Lines{"(none)"} : std::move(lines); }

Lines sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

Verdict compared(const Lines& expected, const Lines& found) {
  if (expected == or_none(found)) return std::nullopt;
  return Mismatch{
      fmt::format("expected\n  {}\nbut found\n  {}", joined(expected, "\n  "), joined(or_none(found), "\n  "))};
}

Verdict approved(const Lines& expected, const Lines& found) {
  Verdict verdict = compared(expected, found);
  if (verdict) verdict->to_approve = or_none(found);
  return verdict;
}

/// As Spark casts it to a string. Text that could be misread is quoted as in JSON.
std::string cell_of(const data::Column& column, std::size_t row) {
  if (column.is_null(row)) return "NULL";
  const std::string text = format_value(column.at(row), column.type);
  const bool is_plain = !text.empty() && text != "NULL" && text != "(none)" && trim(text) == text &&
                        std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '|' || c == '"'; });
  return is_plain ? text : Json(text).dump();
}

Lines rows_of(const data::Table& table) {
  Lines rows;
  for (std::size_t row = 0; row < table.rows; ++row)
    rows.push_back(joined(table.columns, " | ", [&](const data::Column& column) { return cell_of(column, row); }));
  return rows;
}

std::string columns_of(const NodePtr& plan) {
  return joined(plan->output, ", ", [](const Attribute& column) { return column.name + ' ' + to_string(column.type); });
}

Lines reasons_of(const Json& explained) {
  Lines lines;
  for (const Json& join : explained.at("joins")) {
    const Json& choice = join.at("initial");
    if (choice.is_null()) continue;
    const std::string label = fmt::format("join {}: ", join.at("number").get<int>());
    for (const Json& reason : choice.at("reasons")) {
      lines.push_back(fmt::format("{}{}{}: {}", label, reason.at("chosen").get<bool>() ? "" : "no ",
                                  reason.at("operator").get<std::string>(), reason.at("text").get<std::string>()));
    }
    for (const Json& hint : choice.at("ignored_hints"))
      lines.push_back(label + "hint ignored: " + hint.get<std::string>());
  }
  return lines;
}

/// The excerpt under an error's first line only repeats the query.
Verdict refused(const Lines& expected, const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const InputError& error) {
    return approved(expected, {lines_of(error.what()).front()});
  }
  return Mismatch{"there is no error"};
}

Verdict within_bounds(const Lines& bounds, const Json& answer) {
  if (bounds.empty()) throw std::invalid_argument("`predict` needs a bound");
  Lines breaches;
  for (const std::string& bound : bounds) {
    if (const auto breach = breach_of(bound, answer)) breaches.push_back(*breach);
  }
  return breaches.empty() ? Verdict() : Mismatch{joined(breaches, "\n")};
}

Verdict rows_agree(double factor, Answers& answers) {
  const double predicted = answers.explained().at("output_rows").get<double>();
  const auto executed = static_cast<double>(answers.executed().rows);
  if (predicted <= executed * factor && executed <= predicted * factor) return std::nullopt;
  return Mismatch{fmt::format("{} rows are predicted, and exec gives {}", predicted, executed)};
}

Verdict verdict_on(const std::string& keyword, const Lines& lines, Answers& answers) {
  static const std::map<std::string, std::string> kListsOfExplain{
      {"notes", "optimizer_notes"}, {"aqe-notes", "aqe_notes"}, {"warnings", "warnings"}};
  const auto approved_plan = [&](const NodePtr& plan) { return approved(lines, plan_lines(tree_string(plan))); };

  if (keyword == "rows") return compared(sorted(lines), sorted(rows_of(answers.executed())));
  if (keyword == "ordered-rows") return compared(lines, rows_of(answers.executed()));
  if (keyword == "columns") return compared(lines, {columns_of(answers.prepared().analysis.plan)});
  if (keyword == "predict") return within_bounds(lines, answers.predicted());
  if (keyword == "rows-agree") return rows_agree(std::stod(joined(lines, "")), answers);
  if (keyword == "error") return refused(lines, [&] { answers.explained(); });
  if (keyword == "exec-error") return refused(lines, [&] { answers.executed(); });
  if (keyword == "analyzed") return approved_plan(answers.prepared().analysis.plan);
  if (keyword == "optimized") return approved_plan(answers.prepared().optimized);
  if (keyword == "initial") return approved_plan(prepare::initial_plan(answers.prepared()));
  if (keyword == "final") return approved(lines, plan_lines(answers.explained().at("trees").at("final")));
  if (keyword == "reasons") return approved(lines, reasons_of(answers.explained()));
  if (kListsOfExplain.contains(keyword)) return approved(lines, answers.explained().at(kListsOfExplain.at(keyword)));
  throw std::invalid_argument(fmt::format("there is no keyword `{}`", keyword));
}

}  // namespace

std::optional<Mismatch> mismatch_of(const Entry& expectation, Answers& answers) {
  try {
    return verdict_on(expectation.keyword, expectation.lines, answers);
  } catch (const InputError& error) {
    return Mismatch{fmt::format("joinsim refuses it: {}", error.what())};
  }
}

}  // namespace joinsim::cases
