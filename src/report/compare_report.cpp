#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "report/answers.h"
#include "report/application_parts.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

constexpr double kNoticeablyFaster = 1.05;

bool succeeds(const advise::Answer& answer) { return answer.prediction.outcome == sim::Outcome::Ok; }

Verdict comparison_verdict(const advise::Comparison& comparison) {
  if (!comparison.best) return {"Every one of these fails", Tone::Bad};
  const advise::Answer &best = comparison.rows[*comparison.best], &first = comparison.rows.front();
  const std::string time = format_duration(best.prediction.seconds);
  std::string text = fmt::format("Fastest: {}, in about {}", best.name, time);
  if (!succeeds(first)) {
    text += fmt::format("; {} fails", first.name);
  } else if (first.prediction.seconds > best.prediction.seconds * kNoticeablyFaster) {
    text += fmt::format(", {} as fast as {}", times(first.prediction.seconds / best.prediction.seconds), first.name);
  } else if (&best != &first) {
    text += fmt::format(", and {} is as good", first.name);
  }
  return {text, Tone::Good};
}

/// One hopeless row, such as a nested loop, would flatten every other bar, so it runs off the end.
Seconds longest_bar(const advise::Comparison& comparison) {
  constexpr double kHopeless = 50;
  std::vector<Seconds> times;
  for (const auto& row : comparison.rows) {
    if (succeeds(row)) times.push_back(row.prediction.seconds);
  }
  std::ranges::sort(times);
  while (times.size() > 2 && times.back() > times[times.size() - 2] * kHopeless) times.pop_back();
  return times.empty() ? Seconds() : times.back();
}

Table comparison_table(const advise::Comparison& comparison) {
  const Seconds best = comparison.best ? comparison.rows[*comparison.best].prediction.seconds : Seconds();
  const Seconds full_bar = longest_bar(comparison);
  Table table{{{""}, {"Runs as"}, {"Time", Align::Right}, {""}}};
  for (const char* title : {"vs best", "Shuffle", "Spill", "Cost"}) table.columns.push_back({title, Align::Right});
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const advise::Answer& row = comparison.rows[i];
    const sim::Prediction& prediction = row.prediction;
    const Tone tone = comparison.best == i ? Tone::Good : Tone::Plain;
    std::vector<Cell> cells{Cell(row.name, tone), runs_as(prediction),
                            time_cell(prediction.outcome, prediction.seconds, tone)};
    if (succeeds(row)) {
      const std::string ratio = comparison.best == i ? "best" : best.value > 0 ? times(prediction.seconds / best) : "";
      cells.insert(cells.end(), {Cell::bar_of(prediction.seconds / full_bar, tone), Cell(ratio, tone),
                                 size_or_blank(prediction.shuffle_bytes), size_or_blank(prediction.spill_bytes),
                                 cost_or_blank(row.cost)});
    }
    cells.resize(table.columns.size());
    table.rows.push_back(std::move(cells));
  }
  return table;
}

List comparison_notes(const advise::Comparison& comparison) {
  List list;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const advise::Answer& row = comparison.rows[i];
    if (const auto& failure = row.prediction.failure) {
      std::string text = fmt::format("{}: {} after {}, {}", row.name, words(row.prediction.outcome),
                                     format_duration(failure->at), words(failure->cause));
      if (failure->needed.value > 0) {
        text += fmt::format(" (needs {}, has {})", format_size(failure->needed), format_size(failure->available));
      }
      list.items.push_back({sentence(text)});
    }
    if (const auto& hints = comparison.ignored_hints[i]; !hints.empty())
      list.items.push_back({sentence(row.name + ": " + joined(words(hints), "; "))});
  }
  return list;
}

Table differences_table(const advise::Comparison& comparison) {
  Table table{{{""}, {""}, {"First"}, {"Second"}}};
  for (const advise::Difference& difference : comparison.differences) {
    const auto [kind, before, after] = words(difference);
    table.rows.push_back({Cell(kind, Tone::Muted), difference.of, before, after});
  }
  return table;
}

/// Of every row, each once.
std::vector<scenario::Assumption> all_assumptions(const advise::Comparison& comparison) {
  std::vector<scenario::Assumption> all;
  for (const auto& row : comparison.rows) {
    for (const auto& assumption : row.assumptions) {
      const auto has_its_key = [&](const auto& other) { return other.key == assumption.key; };
      if (std::ranges::none_of(all, has_its_key)) all.push_back(assumption);
    }
  }
  return all;
}

/// Captions each picture with the row's name, since a heading would stand alone in the formats that have no pictures.
void add_row_figures(Page& page, const advise::Answer& row) {
  Page pictures;
  add_plan_figures(pictures, row.prediction);
  add_task_figures(pictures, row.prediction);
  for (auto& block : pictures.blocks) {
    std::get<Figure>(block).caption.insert(0, row.name + ". ");
    page.add(std::move(block));
  }
}

}  // namespace

Report compare_report(const advise::Comparison& comparison) {
  std::vector<const advise::Answer*> rows;
  rows.reserve(comparison.rows.size());
  for (const auto& row : comparison.rows) rows.push_back(&row);
  Page page{.title = page_title("compare", ""), .sheet = answers_sheet(rows)};
  add_verdict(page, comparison_verdict(comparison), rows);
  page.add(comparison_table(comparison));
  page.add(comparison_notes(comparison));
  page.add_section("What changed between the two runs", differences_table(comparison));
  if (!rows.empty()) add_row_figures(page, *rows.front());
  if (comparison.best > 0U) add_row_figures(page, *rows[*comparison.best]);
  add_assumptions(page, all_assumptions(comparison));
  return {std::move(page), json_of(comparison)};
}

}  // namespace joinsim::report
