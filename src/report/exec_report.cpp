#include "report/exec_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "plan/print.h"
#include "report/characters.h"
#include "report/json_parts.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

using CheckOutcome = exec::StrategyCheck::Outcome;

constexpr std::size_t kShownRows = 20;
constexpr std::size_t kShownCellWidth = 40;
constexpr std::size_t kShownPartitions = 3;

std::string exact_count(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string exact_count(std::size_t count) { return exact_count(static_cast<double>(count)); }

std::string prediction_error(double predicted, double actual) {
  if (actual == 0) return predicted < 0.5 ? "+0.0%" : "";
  return fmt::format("{:+.1f}%", std::round(1000 * (predicted / actual - 1)) / 10 + 0.0);
}

Table first_rows_table(const data::Table& rows) {
  Table table;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    table.columns.push_back({rows.names[i], rows.columns[i].type.is_numeric() ? Align::Right : Align::Left});
  }
  for (std::size_t row = 0; row < std::min(rows.rows, kShownRows); ++row) {
    auto& cells = table.rows.emplace_back();
    for (const data::Column& column : rows.columns) {
      const std::string text = format_value(column.at(row), column.type);
      cells.push_back(column.is_null(row) ? Cell("NULL", Tone::Muted)
                                          : Cell(text.empty() ? "\"\"" : shortened(text, kShownCellWidth)));
    }
  }
  return table;
}

Table join_runs_table(const std::vector<exec::JoinRun>& runs) {
  Table table{{{"Join"},
               {"Type"},
               {"Algorithm"},
               {"Left rows", Align::Right},
               {"Right rows", Align::Right},
               {"Rows out", Align::Right}}};
  for (const exec::JoinRun& run : runs) {
    const Join& join = *run.node->as<Join>();
    const auto count = [](std::size_t rows, bool is_thinned) { return (is_thinned ? "*" : "") + exact_count(rows); };
    table.rows.push_back({std::to_string(join.number), to_string(join.type), algorithm_name(run),
                          count(run.left_rows, run.is_input_thinned), count(run.right_rows, run.is_input_thinned),
                          count(run.output_rows, run.is_output_thinned)});
  }
  return table;
}

Table strategy_checks_table(const std::vector<exec::StrategyCheck>& checks) {
  Table table{{{"Strategy"}, {"Rows", Align::Right}, {"Time", Align::Right}, {"Result"}}};
  for (const exec::StrategyCheck& check : checks) {
    const bool ran = check.outcome != CheckOutcome::Skipped;
    const std::array<Cell, 4> results{Cell("the same rows", Tone::Good), Cell("OTHER ROWS", Tone::Bad),
                                      Cell("other rows: " + check.reason, Tone::Caution),
                                      Cell("skipped: " + check.reason, Tone::Muted)};
    table.rows.push_back({to_string(check.strategy), ran ? exact_count(check.rows) : "",
                          ran ? format_duration(check.time) : "", results[static_cast<std::size_t>(check.outcome)]});
  }
  return table;
}

Table predictions_table(const std::vector<exec::JoinCheck>& joins) {
  Table table{{{"Join"}, {"Rows of"}, {"Predicted", Align::Right}, {"Actual", Align::Right}, {"Off by", Align::Right}}};
  for (const exec::JoinCheck& join : joins) {
    const auto add = [&](const std::string& what, double predicted, double actual) {
      table.rows.push_back({std::to_string(join.number), what, exact_count(predicted), exact_count(actual),
                            prediction_error(predicted, actual)});
    };
    add("its output", join.predicted_rows, join.actual_rows);
    for (const exec::ShuffleCheck& shuffle : join.shuffles) {
      const std::string side = shuffle.side == Side::Left ? "left" : "right";
      std::vector<std::size_t> order(shuffle.actual.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return shuffle.actual[i]; });
      for (const std::size_t i : std::span(order).first(std::min(order.size(), kShownPartitions))) {
        if (shuffle.actual[i] > 0)
          add(fmt::format("{} partition {}", side, i), shuffle.predicted[i], shuffle.actual[i]);
      }
      std::vector<double> predicted = shuffle.predicted;
      std::ranges::sort(predicted, std::greater());
      add(fmt::format("the median of {} {} partitions", order.size(), side), predicted[order.size() / 2],
          shuffle.actual[order[order.size() / 2]]);
    }
  }
  return table;
}

Json verification_json(const exec::Verification& verification) {
  const auto strategy_json = [](const exec::StrategyCheck& check) -> Json {
    const bool ran = check.outcome != CheckOutcome::Skipped;
    return {{"strategy", to_string(check.strategy)},
            {"outcome",
             std::array{"agrees", "differs", "differs_by_chance", "skipped"}[static_cast<std::size_t>(check.outcome)]},
            {"reason", check.reason},
            {"row_count", ran ? Json(check.rows) : Json()},
            {"seconds", ran ? Json(check.time.value) : Json()}};
  };
  const auto join_json = [](const exec::JoinCheck& join) {
    Json json{{"number", join.number},
              {"predicted_rows", whole(join.predicted_rows)},
              {"actual_rows", whole(join.actual_rows)}};
    const auto counts = [](const std::vector<double>& rows) {
      return array_of(rows, [](double count) { return whole(count); });
    };
    for (const exec::ShuffleCheck& shuffle : join.shuffles) {
      json[shuffle.side == Side::Left ? "left_partitions" : "right_partitions"] = {
          {"predicted", counts(shuffle.predicted)}, {"actual", counts(shuffle.actual)}};
    }
    return json;
  };
  return {{"passed", verification.passed()},
          {"strategies", array_of(verification.strategies, strategy_json)},
          {"joins", array_of(verification.joins, join_json)}};
}

Json execution_json(const Execution& execution) {
  const exec::Result& result = execution.result;
  Json json{
      {"columns", result.table.names},
      {"types", array_of(result.table.columns, [](const data::Column& column) { return to_string(column.type); })},
      {"row_count", result.table.rows},
      {"joins", array_of(result.joins, exec::algorithm_name)},
      {"join_rows", array_of(result.joins,
                             [](const exec::JoinRun& run) -> Json {
                               return {{"number", run.node->as<Join>()->number},
                                       {"rows", run.output_rows},
                                       {"thinned", run.is_output_thinned}};
                             })},
      {"threads", execution.threads},
      {"load_seconds", execution.load_time.value},
      {"seconds", result.time.value},
      {"assumptions", array_of(execution.assumptions, [](const scenario::Assumption& assumption) -> Json {
         return {{"key", assumption.key}, {"text", words(assumption)}};
       })}};
  if (!execution.variant.empty()) json["input"] = execution.variant;
  if (execution.verification) json["verify"] = verification_json(*execution.verification);
  return json;
}

}  // namespace

Report exec_report(const Execution& execution) {
  const data::Table& rows = execution.result.table;
  Page page{.title = "joinsim exec"};
  page.add(
      Verdict{fmt::format("{} {} in {} on {} {}, after {} to load the tables.", exact_count(rows.rows),
                          rows.rows == 1 ? "row" : "rows", format_duration(execution.result.time), execution.threads,
                          execution.threads == 1 ? "thread" : "threads", format_duration(execution.load_time))});
  if (!execution.written_to.empty()) page.add(Paragraph{"They are in " + execution.written_to + "."});
  if (execution.shows_rows) page.add(first_rows_table(rows));
  if (execution.shows_rows && rows.rows > kShownRows) {
    page.add(Paragraph{fmt::format("These are the first {}. --output FILE writes them all.", kShownRows), Tone::Muted});
  }
  page.add_section("Joins", join_runs_table(execution.result.joins));
  if (std::ranges::any_of(execution.result.joins, &exec::JoinRun::is_input_thinned)) {
    page.add(
        Paragraph{"* This may be fewer than in Spark, since rows with no partner were dropped early. --whole-joins "
                  "counts them all.",
                  Tone::Muted});
  }
  if (const auto& verification = execution.verification) {
    page.add_section("Every strategy", strategy_checks_table(verification->strategies));
    page.add_section("The simulator's row counts, with each input's largest shuffle partitions",
                     predictions_table(verification->joins));
  }
  List assumed;
  for (const auto& assumption : execution.assumptions)
    assumed.items.push_back({words(assumption) + " (" + assumption.key + ")", ""});
  page.add_section("Assumed", assumed);
  page.sheet = {{"row_count", "load_seconds", "seconds"},
                {{static_cast<double>(rows.rows), execution.load_time.value, execution.result.time.value}}};
  return {std::move(page), shared(execution_json(execution))};
}

}  // namespace joinsim::report
