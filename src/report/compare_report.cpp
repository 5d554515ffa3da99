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

/// The sizes that set a league apart: "products of 100 MiB". Empty if there is only one.
std::string league_name(const advise::Comparison& comparison, const advise::League& league) {
  std::vector<std::string> sizes;
  for (const scenario::Table& table : comparison.rows[league.rows.front()].subject->tables) {
    const bool differs = std::ranges::any_of(comparison.leagues, [&](const advise::League& other) {
      const scenario::Table* twin = comparison.rows[other.rows.front()].subject->find(table.name);
      return twin != nullptr && format_size(twin->size) != format_size(table.size);
    });
    if (differs) sizes.push_back(fmt::format("{} of {}", table.name, format_size(table.size)));
  }
  return joined(sizes, ", ");
}

/// On a handful of rows, the time is all starting up, and the least of it says nothing of a strategy.
bool is_a_tie(const advise::Comparison& comparison, const advise::League& league) {
  constexpr double kHandful = 1000;
  return league.rows.size() > 1 && std::ranges::all_of(league.rows, [&](std::size_t row) {
           const auto is_tiny = [](const scenario::Table& table) { return table.rows <= kHandful; };
           const advise::Answer& answer = comparison.rows[row];
           return succeeds(answer) && std::ranges::all_of(answer.subject->tables, is_tiny) &&
                  answer.prediction.seconds < Seconds(1);
         });
}

Verdict comparison_verdict(const advise::Comparison& comparison) {
  if (!comparison.best) return {"Every one of these fails", Tone::Bad};
  const advise::League& league = comparison.leagues.front();
  const bool has_others = comparison.leagues.size() > 1;
  if (has_others && league.rows.size() == 1) return {"These have tables of different sizes, so they are not ranked"};
  if (is_a_tie(comparison, league))
    return {"These tables are too small for a ranking: each row takes under a second, nearly all of it in starting up"};
  const advise::Answer &best = comparison.rows[*comparison.best], &first = comparison.rows[league.rows.front()];
  std::string text =
      fmt::format("Fastest{}: {}, in about {}", has_others ? " with " + league_name(comparison, league) : "", best.name,
                  format_duration(best.prediction.seconds));
  if (!succeeds(first)) {
    text += fmt::format("; {} fails", first.name);
  } else if (first.prediction.seconds > best.prediction.seconds * kNoticeablyFaster) {
    text += fmt::format(", {} as fast as {}", times(first.prediction.seconds / best.prediction.seconds), first.name);
  } else if (&best != &first) {
    text += fmt::format(", and {} is as good", first.name);
  }
  return {text, Tone::Good};
}

/// One hopeless row, such as a nested loop, would flatten every other bar, so it gets none.
Seconds longest_bar(const advise::Comparison& comparison, const advise::League& league) {
  constexpr double kHopeless = 50;
  std::vector<Seconds> times;
  for (const std::size_t row : league.rows) {
    if (succeeds(comparison.rows[row])) times.push_back(comparison.rows[row].prediction.seconds);
  }
  std::ranges::sort(times);
  while (times.size() > 2 && times.back() > times[times.size() - 2] * kHopeless) times.pop_back();
  return times.empty() ? Seconds() : times.back();
}

void add_league(Table& table, const advise::Comparison& comparison, const advise::League& league) {
  const Seconds best = league.best ? comparison.rows[*league.best].prediction.seconds : Seconds();
  const Seconds full_bar = longest_bar(comparison, league);
  const bool is_ranked = league.rows.size() > 1 && !is_a_tie(comparison, league);
  for (const std::size_t i : league.rows) {
    const advise::Answer& row = comparison.rows[i];
    const sim::Prediction& prediction = row.prediction;
    const Tone tone = is_ranked && league.best == i ? Tone::Good : Tone::Plain;
    std::vector<Cell> cells{Cell(i == league.rows.front() ? league_name(comparison, league) : "", Tone::Muted),
                            Cell(row.name, tone), runs_as(prediction),
                            time_cell(prediction.outcome, prediction.seconds, tone)};
    if (succeeds(row)) {
      const std::string ratio = league.best == i ? "best" : best.value > 0 ? times(prediction.seconds / best) : "";
      const Cell bar = prediction.seconds > full_bar ? Cell("off the scale", Tone::Muted)
                                                     : Cell::bar_of(prediction.seconds / full_bar, tone);
      cells.insert(cells.end(),
                   {is_ranked ? bar : "", Cell(is_ranked ? ratio : "", tone), size_or_blank(prediction.shuffle_bytes),
                    size_or_blank(prediction.spill_bytes), cost_or_blank(row.cost)});
    }
    cells.resize(table.columns.size());
    table.rows.push_back(std::move(cells));
  }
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
  add_plan_figures(pictures, row.prediction, Reasons::LeftOut);
  add_task_figures(pictures, row.prediction);
  for (auto& block : pictures.blocks) {
    std::get<Figure>(block).caption.insert(0, row.name + ". ");
    page.add(std::move(block));
  }
}

}  // namespace

Table comparison_table(const advise::Comparison& comparison) {
  Table table{{{"Tables"}, {""}, {"Runs as"}, {"Time", Align::Right}, {""}}};
  for (const char* title : {"vs best", "Shuffle", "Spill", "Cost"}) table.columns.push_back({title, Align::Right});
  std::vector<advise::League> leagues = comparison.leagues;
  std::ranges::sort(leagues, {}, &advise::League::rows);
  for (const advise::League& league : leagues) add_league(table, comparison, league);
  return table;
}

Report compare_report(const advise::Comparison& comparison) {
  std::vector<const advise::Answer*> rows;
  rows.reserve(comparison.rows.size());
  for (const auto& row : comparison.rows) rows.push_back(&row);
  Page page{.title = page_title("compare", ""), .sheet = answers_sheet(rows)};
  add_verdict(page, comparison_verdict(comparison), rows);
  page.add(comparison_table(comparison));
  page.add(comparison_notes(comparison));
  page.add_section("What changed between the two runs", differences_table(comparison));
  const std::size_t first = rows.empty() ? 0 : comparison.leagues.front().rows.front();
  if (!rows.empty()) add_row_figures(page, *rows[first]);
  if (comparison.best && comparison.best != first) add_row_figures(page, *rows[*comparison.best]);
  add_assumptions(page, all_assumptions(comparison));
  return {std::move(page), json_of(comparison)};
}

}  // namespace joinsim::report
