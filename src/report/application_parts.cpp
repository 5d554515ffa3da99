#include "report/application_parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.h"

namespace joinsim::report {

std::string runs_as(const sim::Prediction& prediction) {
  const std::size_t count = prediction.queries.size();
  if (prediction.is_script) return counted(static_cast<double>(count), "step");
  return count == 0 ? joins_in(prediction.final_plan) : fmt::format("{} {}", count, count == 1 ? "query" : "queries");
}

void add_queries(Page& page, const sim::Prediction& prediction) {
  Table table{{{"Query"},
               {"Start", Align::Right},
               {"Takes", Align::Right},
               {""},
               {"Critical path"},
               {"Runs as"},
               {"Description"}}};
  const Seconds longest = std::ranges::max(prediction.queries, {}, &sim::QuerySummary::seconds).seconds;
  Seconds critical;
  double on_path = 0;
  for (const sim::QuerySummary& query : prediction.queries) {
    table.rows.push_back({query.name, format_duration(query.start), time_cell(query.outcome, query.seconds),
                          Cell::bar_of(longest.value > 0 ? query.seconds / longest : 0), query.is_critical ? "yes" : "",
                          joins_in(query.final_plan), query.description});
    if (query.is_critical) critical += query.seconds, ++on_path;
  }
  page.add(Paragraph{fmt::format(
      "The end waits for {:.0f} of them, which take {}, and for {} between them when the driver runs none. "
      "Use --query ID to look into one.",
      on_path, format_duration(critical), format_duration(std::max(prediction.seconds - critical, Seconds())))});
  page.add_section("Queries", std::move(table));
}

void add_slowed_queries(Page& page, const advise::Tuning& tuning) {
  Table table{{{"Query"}, {"Before", Align::Right}, {"After", Align::Right}}};
  for (const std::size_t i : tuning.slowed_queries()) {
    const sim::QuerySummary &before = tuning.before.prediction.queries[i], &after = tuning.after.prediction.queries[i];
    table.rows.push_back(
        {before.name, format_duration(before.seconds), time_cell(after.outcome, after.seconds, Tone::Caution)});
  }
  page.add_section("Queries that these settings slow down", std::move(table));
}

}  // namespace joinsim::report
