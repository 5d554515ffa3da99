#include "report/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advise/plan_facts.h"
#include "core/text.h"
#include "report/charts.h"
#include "report/join_reasons.h"
#include "report/phrases.h"
#include "report/plan_graph.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {

void add_plan_figures(Page& page, const sim::Prediction& prediction, Reasons reasons) {
  if (!prediction.queries.empty() && !prediction.is_script) return;
  std::vector<PlanGraph> graphs = plan_graphs(prediction);
  if (graphs.size() == 2 && graphs[0].vertices == graphs[1].vertices)
    graphs = {{"The plan, which AQE leaves as it is", graphs[0].vertices}};
  for (const auto& graph : graphs)
    page.add(Figure{graph.title + ", with sizes in memory", plan_drawing(graph, reasons != Reasons::LeftOut)});
  if (reasons != Reasons::Folded) return;
  const auto after = advise::joins_of(prediction.final_plan);
  for (const auto& [number, node] : advise::joins_of(prediction.initial_plan))
    page.add(join_reasons(*node->as<Join>(),
                          after.contains(number) ? std::optional(*after.at(number)->as<Join>()) : std::nullopt));
}

void add_task_figures(Page& page, const sim::Prediction& prediction) {
  constexpr std::size_t kMostShuffles = 4;
  page.add(stages_figure(prediction));
  page.add(timeline_figure(prediction));
  std::vector<const sim::StageResult*> shuffles;
  for (const auto& stage : prediction.stages) {
    if (stage.partition_sizes.size() > 1) shuffles.push_back(&stage);
  }
  std::ranges::stable_sort(shuffles, std::greater(), [](const auto* stage) { return stage->shuffle_write.value; });
  shuffles.resize(std::min(shuffles.size(), kMostShuffles));
  for (const auto* stage : shuffles) {
    page.add(
        partitions_figure(fmt::format("written by stage {} ({})", stage->id, stage->name), stage->partition_sizes));
  }
}

Table limits_table(const sim::Prediction& prediction) {
  Table table{{{""}, {"Peak", Align::Right}, {"Limit", Align::Right}, {"Used", Align::Right}, {""}, {""}}};
  for (const auto& margin : prediction.margins) {
    if (margin.used <= 0 || margin.limit <= 0) continue;
    const double share = share_used(margin);
    const bool is_tight = share > (margin.is_fatal() ? kCloseToLimit : 1);
    const Tone tone = !is_tight ? Tone::Plain : share > 1 && margin.is_fatal() ? Tone::Bad : Tone::Caution;
    std::string remedy = is_tight && !margin.is_fatal() ? "spills" : "";
    if (is_tight && !margin.safe_value.empty()) {
      remedy =
          fmt::format("{} {}={}", margin.is_fatal() ? "safe with" : "no spill with", margin.setting, margin.safe_value);
    }
    const std::string used = share >= 10 ? times(share) : share < 0.01 ? "<1%" : format_share(share);
    table.rows.push_back({words(margin.what), amount_text(margin, margin.used), amount_text(margin, margin.limit),
                          Cell(used, tone), Cell::bar_of(share, tone), remedy});
  }
  return table;
}

void add_assumptions(Page& page, const std::vector<scenario::Assumption>& assumptions,
                     const std::vector<advise::Hinge>& hinges) {
  Table table{{{""}, {""}}};
  for (const auto& assumption : assumptions)
    table.rows.push_back({Cell(assumption.key, Tone::Muted), words(assumption)});
  for (const auto& hinge : hinges) table.rows[hinge.assumption].back().tone = Tone::Caution;
  page.add_section(std::string(kAssumptionsHeading), std::move(table));
}

void add_small_print(Page& page, const advise::Answer& answer) {
  add_assumptions(page, answer.assumptions, answer.hinges);
  page.add_section("Why the range is wide", list_of(words(answer.doubts)));
  page.add_section("Not modelled", list_of(not_modelled_in(answer)));
}

Sheet answers_sheet(const std::vector<const advise::Answer*>& answers) {
  Sheet sheet{{"name", "outcome", "seconds", "seconds_low", "seconds_high", "cost", "output_rows", "tasks",
               "shuffle_bytes", "spill_bytes", "initial_plan", "final_plan", "verdict_depends_on"}};
  for (const auto* answer : answers) {
    const sim::Prediction& prediction = answer->prediction;
    sheet.rows.push_back({answer->name, to_string(prediction.outcome), prediction.seconds.value, answer->low.value,
                          answer->high.value, answer->cost ? Sheet::Field(*answer->cost) : "",
                          std::round(prediction.output_rows), std::round(prediction.tasks),
                          std::round(prediction.shuffle_bytes.value), std::round(prediction.spill_bytes.value),
                          joins_in(prediction.initial_plan), joins_in(prediction.final_plan),
                          joined(deciding_keys(*answer), " ")});
  }
  return sheet;
}

std::string page_title(std::string_view command, const std::string& name) {
  return fmt::format("joinsim {}{}{}", command, name.empty() ? "" : ": ", name);
}

List findings_list(const advise::Answer& answer) {
  List list;
  for (const auto& finding : answer.findings) {
    const FindingWords worded = words(finding);
    const auto& after = finding.fix.seconds_after;
    list.items.push_back(
        {sentence(worded.text) + (after ? " With this change: " + format_duration(*after) + '.' : ""), worded.fix});
  }
  return list;
}

}  // namespace joinsim::report
