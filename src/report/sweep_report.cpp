#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "report/answers.h"
#include "report/charts.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

struct Extremes {
  const advise::SweepPoint *fastest = nullptr, *slowest = nullptr;
  std::size_t failures = 0;
};

Extremes extremes_of(const advise::Sweep& sweep) {
  Extremes found;
  for (const auto& point : sweep.points) {
    if (point.outcome != sim::Outcome::Ok) {
      ++found.failures;
      continue;
    }
    if (!found.fastest || point.seconds < found.fastest->seconds) found.fastest = &point;
    if (!found.slowest || point.seconds > found.slowest->seconds) found.slowest = &point;
  }
  return found;
}

Verdict sweep_verdict(const advise::Sweep& sweep, const Extremes& extremes) {
  if (!extremes.fastest) return {"Fails at every point.", Tone::Bad};
  std::string text =
      fmt::format("From {} (at {}) to {} (at {})", format_duration(extremes.fastest->seconds),
                  joined(point_texts(sweep, *extremes.fastest), ", "), format_duration(extremes.slowest->seconds),
                  joined(point_texts(sweep, *extremes.slowest), ", "));
  if (extremes.failures == 0) return {text + '.', Tone::Good};
  return {fmt::format("{}; fails at {} of {} points.", text, extremes.failures, sweep.points.size()), Tone::Caution};
}

Table points_table(const advise::Sweep& sweep, const Extremes& extremes) {
  Table table;
  for (const auto& axis : sweep.axes) table.columns.push_back({axis.key});
  table.columns.insert(table.columns.end(),
                       {{"Time", Align::Right}, {""}, {"Spill", Align::Right}, {"Cost", Align::Right}, {"Runs as"}});
  for (const auto& point : sweep.points) {
    const Tone tone = &point == extremes.fastest ? Tone::Good : Tone::Plain;
    const std::vector<std::string> values = point_texts(sweep, point);
    std::vector<Cell> cells(values.begin(), values.end());
    cells.push_back(time_cell(point.outcome, point.seconds, tone));
    if (point.outcome == sim::Outcome::Ok) {
      cells.insert(cells.end(), {Cell::bar_of(point.seconds / extremes.slowest->seconds, tone),
                                 size_or_blank(point.spill_bytes), cost_or_blank(point.cost), point.plan});
    } else {
      cells.insert(cells.end(), {"", "", "", Cell(words(point.outcome), Tone::Bad)});
    }
    table.rows.push_back(std::move(cells));
  }
  return table;
}

List flips_list(const advise::Sweep& sweep) {
  List list;
  for (const auto& flip : sweep.flips) {
    const std::string where = joined(flip.where, ", ", [](const auto& edit) { return edit.first + '=' + edit.second; });
    const advise::SweepAxis& axis = *std::ranges::find(sweep.axes, flip.key, &advise::SweepAxis::key);
    const FlipState before = flip_state(flip.before), after = flip_state(flip.after);
    list.items.push_back({fmt::format(
        "As {} goes from {} to {}{}, the {}{} turns from {} to {}.", flip.key,
        axis_text(axis, flip.last_before, flip.first_after), axis_text(axis, flip.first_after, flip.last_before),
        where.empty() ? "" : " with " + where, before.what, before.whose, before.text, after.text)});
  }
  return list;
}

Sheet points_sheet(const advise::Sweep& sweep) {
  Sheet sheet;
  for (const auto& axis : sweep.axes) sheet.header.push_back(axis.key);
  sheet.header.insert(sheet.header.end(), {"outcome", "seconds", "cost", "shuffle_bytes", "spill_bytes", "plan"});
  for (const auto& point : sweep.points) {
    auto& row = sheet.rows.emplace_back(point.values.begin(), point.values.end());
    row.insert(row.end(), {to_string(point.outcome), point.seconds.value, point.cost ? Sheet::Field(*point.cost) : "",
                           std::round(point.shuffle_bytes.value), std::round(point.spill_bytes.value), point.plan});
  }
  return sheet;
}

}  // namespace

Report sweep_report(const advise::Sweep& sweep) {
  const Extremes extremes = extremes_of(sweep);
  Page page{.title = page_title("sweep", joined(sweep.axes, ", ", [](const auto& axis) { return axis.key; })),
            .sheet = points_sheet(sweep)};
  page.add(sweep_verdict(sweep, extremes));
  page.add(sweep_figure(sweep));
  page.add(points_table(sweep, extremes));
  page.add_section("Where it flips", flips_list(sweep));
  add_assumptions(page, sweep.assumptions);
  return {std::move(page), json_of(sweep)};
}

}  // namespace joinsim::report
