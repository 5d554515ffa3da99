#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "report/answers.h"
#include "report/application_parts.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/script_parts.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

std::string plan_text(const NodePtr& initial, const NodePtr& final) {
  const std::string before = joins_in(initial), after = joins_in(final);
  return before == after || after.empty() ? before : before + ", which AQE turns into " + after;
}

std::string totals_text(const advise::Answer& answer) {
  const sim::Prediction& prediction = answer.prediction;
  std::string plan =
      prediction.queries.empty() ? plan_text(prediction.initial_plan, prediction.final_plan) : runs_as(prediction);
  if (!prediction.subqueries.empty())
    plan += prediction.subqueries.size() == 1 ? ", with a subquery"
                                              : fmt::format(", with {} subqueries", prediction.subqueries.size());
  if (prediction.outcome != sim::Outcome::Ok) return sentence("Plan: " + plan);
  if (!plan.empty()) plan[0] = upper(plan)[0];
  const auto amount = [](Bytes bytes) { return bytes.value >= 1 ? format_size(bytes) : "nothing"; };
  std::vector<std::string> parts{counted(prediction.output_rows, "row") + " out", counted(prediction.tasks, "task"),
                                 amount(prediction.shuffle_bytes) + " shuffled",
                                 amount(prediction.spill_bytes) + " spilled"};
  if (prediction.failed_tasks > 0) parts.push_back(counted(prediction.failed_tasks, "failed attempt"));
  if (answer.cost) parts.push_back("cost " + cost_or_blank(answer.cost));
  return fmt::format("{}: {}.", plan, joined(parts, ", "));
}

Table failure_table(const sim::Failure& failure) {
  Table table{{{""}, {""}}};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) table.rows.push_back({Cell(label, Tone::Muted), text});
  };
  add("Where", fmt::format("{}, after {}", words(failure.where), format_duration(failure.at)));
  add("Cause", words(failure.cause));
  add("Needs", size_or_blank(failure.needed));
  add("Has", failure.needed.value > 0 ? format_size(failure.available) : "");
  add("Limit set by", failure.setting);
  add("In Spark's log", failure.log_text);
  return table;
}

Table stages_table(const sim::Prediction& prediction) {
  Table table{{{"#", Align::Right}, {"Step", Align::Right}, {"Stage"}}};
  for (const char* title : {"Tasks", "Start", "Takes", "Median task", "Longest task", "Shuffle write", "Spill"}) {
    table.columns.push_back({title, Align::Right});
  }
  for (const auto& stage : prediction.stages) {
    const Seconds takes = std::max(stage.end - stage.start, Seconds());
    const bool is_held_up = waits_for_one_task(stage);
    // In a script, a stage's name starts with its step's.
    const std::size_t own = prediction.is_script ? prediction.queries[stage.query].name.size() + 2 : 0;
    table.rows.push_back({std::to_string(stage.id), prediction.is_script ? std::to_string(stage.query + 1) : "",
                          stage.name.substr(own), format_count(stage.tasks), format_duration(stage.start),
                          format_duration(takes), format_duration(stage.median_task),
                          Cell(format_duration(stage.longest_task), is_held_up ? Tone::Caution : Tone::Plain),
                          size_or_blank(stage.shuffle_write), Cell(size_or_blank(stage.spill_disk), Tone::Caution)});
  }
  return table;
}

Table subqueries_table(const sim::Prediction& prediction) {
  Table table{{{"#", Align::Right}, {"Plan"}, {"Start", Align::Right}, {"Takes", Align::Right}}};
  for (const auto& subquery : prediction.subqueries) {
    table.rows.push_back({std::to_string(subquery.number), plan_text(subquery.initial_plan, subquery.final_plan),
                          format_duration(subquery.start), format_duration(subquery.end - subquery.start)});
  }
  return table;
}

Table time_table(const sim::TimeByActivity& time) {
  constexpr double kWorthShowing = 0.01;
  const Seconds total = time.total();
  auto order = sim::kActivities;
  std::ranges::stable_sort(order, std::greater(), [&](sim::Activity activity) { return time[activity].value; });
  Table table{{{""}, {"", Align::Right}, {"", Align::Right}, {""}}};
  for (const sim::Activity activity : order) {
    if (time[activity] <= total * kWorthShowing) break;
    table.rows.push_back({std::string(name_of(activity)), format_duration(time[activity]),
                          format_share(time[activity] / total), Cell::bar_of(time[activity] / time[order.front()])});
  }
  return table;
}

}  // namespace

Report run_report(const advise::Answer& answer) {
  const sim::Prediction& prediction = answer.prediction;
  Page page{.title = page_title("run", answer.name), .sheet = answers_sheet({&answer})};
  add_verdict(page, answer);
  page.add(Paragraph{totals_text(answer)});
  if (prediction.failure) page.add_section("The failure", failure_table(*prediction.failure));
  add_plan_figures(page, prediction);
  add_script(page, prediction);
  if (prediction.queries.empty() || prediction.is_script) {
    page.add_section("Stages, with shuffles and spills as compressed on disk", stages_table(prediction));
  } else {
    add_queries(page, prediction);
  }
  if (!prediction.subqueries.empty()) page.add_section("Subqueries that run apart", subqueries_table(prediction));
  add_task_figures(page, prediction);
  page.add_section("Where the time goes, summed over tasks", time_table(prediction.time));
  page.add_section("Memory and other limits", limits_table(prediction));
  add_small_print(page, answer);
  page.add_section("What to change", findings_list(answer));
  return {std::move(page), json_of(answer)};
}

}  // namespace joinsim::report
