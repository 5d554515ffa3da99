#include <fmt/format.h>

#include <array>

#include "plan/print.h"
#include "report/answers.h"
#include "report/application_parts.h"
#include "report/json_parts.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

struct Textbook {
  Strategy strategy;
  const char *title, *complexity, *needs, *holds, *best_use;
};

constexpr std::array<Textbook, 4> kTextbook{{
    {Strategy::Broadcast, "Broadcast hash", "O(n + m)", "an equality", "all of t, on the driver and each executor",
     "one small table"},
    {Strategy::Merge, "Sort-merge", "O(n log n + m log m)", "an equality", "one key's rows; its sorts can spill",
     "two large tables"},
    {Strategy::ShuffleHash, "Shuffled hash", "O(n + m)", "an equality", "one partition of t, which cannot spill",
     "a mid-sized table with even keys"},
    {Strategy::NestedLoop, "Nested loop", "O(n * m)", "nothing", "t, or one partition of it",
     "no equality, and a tiny table"},
}};

const advise::Answer& row_of(const advise::Comparison& comparison, Strategy strategy) {
  return *std::ranges::find(comparison.rows, to_string(strategy), &advise::Answer::name);
}

Table classic_table(const advise::Comparison& comparison) {
  Table table{{{""}}};
  for (const char* title :
       {"Complexity", "Hint", "Needs", "Holds in memory", "Best use", "Runs here as", "Time", "Shuffle", "Spill"})
    table.rows.push_back({Cell(title, Tone::Muted)});
  for (const Textbook& entry : kTextbook) {
    const sim::Prediction& prediction = row_of(comparison, entry.strategy).prediction;
    const bool succeeds = prediction.outcome == sim::Outcome::Ok;
    const auto amount = [&](Bytes bytes) { return !succeeds ? "" : bytes.value >= 1 ? format_size(bytes) : "none"; };
    const std::vector<Cell> cells{
        entry.complexity,
        hint_name(entry.strategy) + "(t)",
        entry.needs,
        entry.holds,
        entry.best_use,
        runs_as(prediction),
        succeeds ? Cell(format_duration(prediction.seconds)) : Cell("fails: " + words(prediction.outcome), Tone::Bad),
        Cell(amount(prediction.shuffle_bytes)),
        Cell(amount(prediction.spill_bytes))};
    table.columns.push_back({entry.title});
    for (std::size_t i = 0; i < cells.size(); ++i) table.rows[i].push_back(cells[i]);
  }
  return table;
}

}  // namespace

Report strategies_report(const advise::Comparison& comparison) {
  const advise::Answer& own = comparison.rows.front();
  Page page{.title = page_title("strategies", own.subject->name),
            .sheet = {{"strategy", "complexity", "hint", "best_use", "runs_as", "outcome", "seconds", "shuffle_bytes",
                       "spill_bytes"}}};
  const bool succeeds = own.prediction.outcome == sim::Outcome::Ok;
  add_verdict(page,
              {fmt::format("Left to itself, Spark runs {}, which {} about {}", runs_as(own.prediction),
                           succeeds ? "takes" : "fails after", format_duration(own.prediction.seconds)),
               succeeds ? Tone::Plain : Tone::Bad},
              {&own});
  page.add(classic_table(comparison));
  page.add(Paragraph{
      "The larger table has n rows. The smaller one, t, has m. A hint is written as in SELECT /*+ BROADCAST(t) */.",
      Tone::Muted});
  for (const Textbook& entry : kTextbook) {
    const advise::Answer& row = row_of(comparison, entry.strategy);
    const sim::Prediction& prediction = row.prediction;
    page.sheet.rows.push_back({row.name, entry.complexity, hint_name(entry.strategy), entry.best_use,
                               runs_as(prediction), to_string(prediction.outcome), prediction.seconds.value,
                               std::round(prediction.shuffle_bytes.value), std::round(prediction.spill_bytes.value)});
    for (const std::string& ignored : words(comparison.ignored_hints[&row - comparison.rows.data()]))
      page.add(Paragraph{sentence(ignored), Tone::Caution});
  }
  add_assumptions(page, own.assumptions, own.hinges);
  Json json{{"spark_choice", runs_as(own.prediction)}, {"strategies", *json_of(page.sheet)}};
  return {std::move(page), shared(std::move(json))};
}

}  // namespace joinsim::report
