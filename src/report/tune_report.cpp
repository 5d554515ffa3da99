#include <fmt/format.h>

#include "core/text.h"
#include "report/answers.h"
#include "report/application_parts.h"
#include "report/charts.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

using Reach = advise::Effect::Reach;

Verdict tuning_verdict(const advise::Tuning& tuning) {
  const sim::Prediction &before = tuning.before.prediction, &after = tuning.after.prediction;
  const std::string time = format_duration(after.seconds);
  if (after.outcome != sim::Outcome::Ok) {
    return {fmt::format("Nothing that was tried makes it succeed: {}", words(after.outcome)), Tone::Bad};
  }
  if (tuning.is_late()) {
    return {fmt::format("Nothing that was tried ends within {}: the fastest takes about {}",
                        format_duration(*tuning.deadline), time),
            Tone::Bad};
  }
  if (tuning.changes.empty()) return {fmt::format("Nothing that was tried helps: it stays at about {}", time)};
  const std::string changes = counted(static_cast<double>(tuning.changes.size()), "change");
  if (before.outcome != sim::Outcome::Ok) {
    return {fmt::format("From failing ({}) to about {}, with {}", words(before.outcome), time, changes), Tone::Good};
  }
  const std::string gain =
      after.seconds < before.seconds ? ", " + times(before.seconds / after.seconds) + " as fast" : "";
  const std::string cost = tuning.before.cost && tuning.after.cost
                               ? fmt::format(", and from a cost of {} to {}", cost_or_blank(tuning.before.cost),
                                             cost_or_blank(tuning.after.cost))
                               : "";
  return {fmt::format("From {} to about {}{}{}, with {}", format_duration(before.seconds), time, gain, cost, changes),
          Tone::Good};
}

Table before_and_after(const advise::Tuning& tuning) {
  Table table{{{""}, {"Runs as"}}};
  for (const char* title : {"Time", "Core time", "Shuffle", "Spill", "Cost"})
    table.columns.push_back({title, Align::Right});
  for (const auto* answer : {&tuning.before, &tuning.after}) {
    const sim::Prediction& prediction = answer->prediction;
    table.rows.push_back({answer == &tuning.before ? "before" : "after", runs_as(prediction),
                          time_cell(prediction.outcome, prediction.seconds), format_duration(prediction.core_time),
                          size_or_blank(prediction.shuffle_bytes), size_or_blank(prediction.spill_bytes),
                          cost_or_blank(answer->cost)});
  }
  return table;
}

List changes_list(const advise::Tuning& tuning) {
  List list;
  for (const auto& change : tuning.changes) {
    const std::string without = change.outcome_without == sim::Outcome::Ok ? format_duration(change.seconds_without)
                                                                           : words(change.outcome_without);
    const auto [title, reason] = words(change);
    list.items.push_back(
        {fmt::format("{}: {} Without it: {}.", title, sentence(reason), without), code_of(change.move)});
  }
  return list;
}

Table curve_table(const advise::Tuning& tuning) {
  Table table{{{"Cluster"}, {"Time", Align::Right}, {"Cost", Align::Right}, {""}, {""}}};
  for (const advise::SizeOption& option : tuning.curve) {
    const Tone tone = option.is_chosen ? Tone::Good : Tone::Plain;
    const bool is_late = tuning.deadline && option.seconds > *tuning.deadline;
    table.rows.push_back({Cell(option.size ? cluster_text(*option.size) : "as it is", tone),
                          format_duration(option.seconds), cost_or_blank(option.price),
                          Cell::bar_of(option.price / std::max(tuning.curve.front().price, 1e-12), tone),
                          Cell(option.is_chosen ? "chosen"
                               : is_late        ? "too late"
                                                : "",
                               tone)});
  }
  return table;
}

void add_curve(Page& page, const advise::Tuning& tuning) {
  if (tuning.curve.empty()) return;
  page.add_section(tuning.after.cost ? "Time against cost" : "Time against cost, at the usual prices of such hosts",
                   curve_table(tuning));
  page.add(cost_figure(tuning.curve));
}

List suggestions_list(const advise::Tuning& tuning, Reach reach) {
  List list;
  for (const auto& fix : tuning.suggestions) {
    if (advise::effect_of(fix.moves.front()).reach != reach) continue;
    const auto [title, reason] = words(fix.moves.front());
    std::string text =
        fmt::format("{}: {} After it: {}.", title, sentence(reason), format_duration(*fix.seconds_after));
    if (fix.runs_to_pay_off) text += " It pays off after " + counted(*fix.runs_to_pay_off, "run") + '.';
    list.items.push_back({text, statements_of(fix.moves.front()) + fix.query});
  }
  return list;
}

void add_lines_to_paste(Page& page, const advise::Tuning& tuning) {
  std::vector<std::string> session, restart, properties;
  for (const auto& change : tuning.changes) {
    const advise::Effect effect = advise::effect_of(change.move);
    for (const auto& [key, value] : effect.settings) {
      (effect.reach == Reach::Restart ? restart : session)
          .push_back("--conf " + shell_word(fmt::format("{}={}", key, value)));
      properties.push_back(fmt::format("{} {}", key, value));
    }
  }
  page.add_section("Settings that a running session can take", Code{joined(session, " \\\n")});
  page.add_section("Settings that need a restart", Code{joined(restart, " \\\n")});
  page.add_section("The same, as a properties file", Code{joined(properties, "\n")});
  page.add_section("The query", Code{tuning.query});
}

Sheet changes_sheet(const advise::Tuning& tuning) {
  Sheet sheet{{"change", "conf", "needs_restart", "outcome_without", "seconds_without", "seconds_after", "reason",
               "verdict_depends_on"}};
  for (const auto& change : tuning.changes) {
    const advise::Effect effect = advise::effect_of(change.move);
    const auto [title, reason] = words(change);
    sheet.rows.push_back(
        {title, joined(effect.settings, " ", [](const auto& edit) { return edit.first + '=' + edit.second; }),
         effect.reach == Reach::Restart ? "yes" : "no", to_string(change.outcome_without), change.seconds_without.value,
         tuning.after.prediction.seconds.value, reason, joined(deciding_keys(tuning.after), " ")});
  }
  return sheet;
}

}  // namespace

Report tune_report(const advise::Tuning& tuning) {
  Page page{.title = page_title("tune", tuning.before.name), .sheet = changes_sheet(tuning)};
  const Verdict none{"No advice is given, since any gain might rest on that", Tone::Caution};
  add_verdict(page, tuning.is_withheld ? none : tuning_verdict(tuning), {&tuning.before, &tuning.after});
  if (tuning.after.prediction.outcome == sim::Outcome::Ok && !tuning.is_withheld) {
    page.add(Paragraph{
        fmt::format("The best of {}. It {} with every table {} larger.", counted(tuning.simulations, "simulation"),
                    tuning.safe ? "still succeeds" : "fails", growth_text()),
        tuning.safe ? Tone::Plain : Tone::Caution});
  }
  if (tuning.deadline && !tuning.is_late() && tuning.after.high > *tuning.deadline) {
    page.add(Paragraph{fmt::format("The likely range of its time reaches {}, which is past the deadline.",
                                   format_duration(tuning.after.high)),
                       Tone::Caution});
  }
  if (!tuning.changes.empty()) page.add(before_and_after(tuning));
  page.add_section("Changes, largest gain first", changes_list(tuning));
  add_curve(page, tuning);
  add_slowed_queries(page, tuning);
  add_lines_to_paste(page, tuning);
  page.add_section("One-off work on the tables", suggestions_list(tuning, Reach::Table));
  page.add_section("Changes that take bounds from each run's input", suggestions_list(tuning, Reach::Input));
  page.add_section("Changes that would correct the result", suggestions_list(tuning, Reach::Query));
  add_plan_figures(page, tuning.after.prediction);
  add_task_figures(page, tuning.after.prediction);
  add_assumptions(page, tuning.after.assumptions, tuning.after.hinges);
  return {std::move(page), json_of(tuning)};
}

}  // namespace joinsim::report
