#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "report/characters.h"
#include "report/charts.h"
#include "report/json_parts.h"
#include "report/logs.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace joinsim::report {
namespace {

using eventlog::InspectedJoin;
using eventlog::InspectedQuery;

constexpr std::size_t kMostListed = 20, kMostDetailed = 5, kMostDrawn = 6;

Verdict inspection_verdict(const eventlog::Inspection& inspection) {
  const auto& queries = inspection.queries;
  const auto has_join = [](const InspectedQuery& query) { return !query.joins.empty(); };
  const auto longest = std::ranges::find_if(queries, has_join);
  const auto failed = std::ranges::count_if(queries, [](const auto& query) { return !query.error.empty(); });
  if (queries.empty()) return {"This application ran no SQL or DataFrame query."};
  std::string text = fmt::format("{} quer{}, {} with a join", format_count(static_cast<double>(queries.size())),
                                 queries.size() == 1 ? "y" : "ies", std::ranges::count_if(queries, has_join));
  if (failed > 0) text += fmt::format(" and {} failed", failed);
  if (longest != queries.end()) {
    text += fmt::format("; the longest with a join is query {}, at {}", longest->id, format_duration(longest->elapsed));
  }
  return {text + '.', failed > 0 ? Tone::Bad : Tone::Plain};
}

std::string application_text(const eventlog::Inspection& inspection) {
  const eventlog::Totals& totals = inspection.totals;
  return fmt::format("{}{}: {}, {} of them failed, {} shuffled, {} spilled.",
                     inspection.name.empty() ? "The application" : inspection.name,
                     inspection.spark_version.empty() ? "" : " on Spark " + inspection.spark_version,
                     counted(totals.tasks, "task"), format_count(totals.failed_tasks),
                     format_size(totals.shuffle_bytes), format_size(totals.spill_bytes));
}

Table queries_table(const std::vector<InspectedQuery>& queries) {
  Table table;
  for (const char* title : {"Query", "Time", "Joins", "Tasks", "Shuffle", "Spill"})
    table.columns.push_back({title, Align::Right});
  table.columns.insert(table.columns.end(), {{"Outcome"}, {"Description"}});
  for (const auto& query : queries) {
    if (table.rows.size() == kMostListed) break;
    table.rows.push_back({std::to_string(query.id), format_duration(query.elapsed),
                          query.joins.empty() ? "" : std::to_string(query.joins.size()), format_count(query.tasks),
                          size_or_blank(query.shuffle_bytes), size_or_blank(query.spill_bytes),
                          Cell(query.outcome == "ok" ? "" : outcome_words(query.outcome), Tone::Bad),
                          shortened(query.description, 38)});
  }
  return table;
}

std::string side_text(const eventlog::InspectedSide& side) {
  return fmt::format("{}{}{}", side.sources, side.rows ? ": " + counted(*side.rows, "row") : "",
                     side.size ? ", " + format_size(*side.size) : "");
}

/// The join's rows over those of its larger side.
std::optional<double> row_growth(const InspectedJoin& join) {
  const double larger = std::max(join.left.rows.value_or(0), join.right.rows.value_or(0));
  return join.rows && larger > 0 ? std::optional(*join.rows / larger) : std::nullopt;
}

/// The most shuffle bytes that a task read, over the median.
std::optional<double> read_skew(const InspectedJoin& join) {
  std::vector<Bytes> reads = join.task_reads;
  std::ranges::sort(reads);
  if (reads.size() < 2 || reads[(reads.size() - 1) / 2].value <= 0) return std::nullopt;
  return reads.back() / reads[(reads.size() - 1) / 2];
}

Table join_table(const InspectedJoin& join, std::size_t number) {
  constexpr double kBlownUp = 2, kSkewed = 3;
  Table table{{{""}, {""}}};
  const auto add = [&](const std::string& label, const std::string& text, bool is_notable = false) {
    if (!text.empty())
      table.rows.push_back({Cell(label, Tone::Muted), Cell(text, is_notable ? Tone::Caution : Tone::Plain)});
  };
  const std::string change = join.final == join.initial ? ""
                             : join.final.empty()       ? ", which AQE removed"
                                                        : ", which AQE turned into " + join.final;
  add(fmt::format("Join {}", number), fmt::format("{} {}{}{}", join.type, join.initial, change,
                                                  join.was_split ? ", with skewed partitions split" : ""));
  add("Left", side_text(join.left));
  add("Right", side_text(join.right));
  const double growth = row_growth(join).value_or(0), skew = read_skew(join).value_or(0);
  if (join.rows)
    add("Out", counted(*join.rows, "row") + (growth > kBlownUp ? ", " + times(growth) + " its larger side" : ""),
        growth > kBlownUp);
  if (!join.task_reads.empty()) {
    add("Its stage",
        fmt::format("{}; median {}, longest {}{}", counted(static_cast<double>(join.task_reads.size()), "task"),
                    format_duration(join.median_task), format_duration(join.longest_task),
                    skew > 0 ? "; the largest read " + times(skew) + " the median" : ""),
        skew > kSkewed);
  }
  add("Spill", size_or_blank(join.spill), true);
  return table;
}

void add_details(Page& page, const std::vector<InspectedQuery>& queries) {
  std::size_t detailed = 0, drawn = 0;
  for (const auto& query : queries) {
    if (query.error.empty() && (query.joins.empty() || detailed >= kMostDetailed)) continue;
    if (++detailed > kMostListed) return;
    page.add(Heading{fmt::format("Query {}: {}", query.id, shortened(query.description, 80))});
    if (!query.error.empty()) {
      const std::string cause = query.outcome == "failed" ? "" : ": " + outcome_words(query.outcome);
      page.add(Paragraph{
          fmt::format("Failed after {}{}. Spark said: {}", format_duration(query.elapsed), cause, query.error),
          Tone::Bad});
    }
    for (std::size_t i = 0; i < query.joins.size(); ++i) {
      page.add(join_table(query.joins[i], i + 1));
      if (read_skew(query.joins[i]) && drawn++ < kMostDrawn) {
        page.add(partitions_figure(fmt::format("that the tasks of join {} read", i + 1), query.joins[i].task_reads));
      }
    }
  }
}

Sheet joins_sheet(const std::vector<InspectedQuery>& queries) {
  Sheet sheet{{"query", "description", "outcome", "seconds", "shuffle_bytes", "spill_bytes", "join_type", "initial",
               "final", "left_rows", "right_rows", "output_rows", "skew"}};
  const auto field = [](const std::optional<double>& number) { return number ? Sheet::Field(*number) : ""; };
  for (const auto& query : queries) {
    for (const auto& join : query.joins.empty() ? std::vector<InspectedJoin>(1) : query.joins) {
      sheet.rows.push_back({static_cast<double>(query.id), query.description, query.outcome,
                            std::round(query.elapsed.value * 1e3) / 1e3, query.shuffle_bytes.value,
                            query.spill_bytes.value, join.type, join.initial, join.final, field(join.left.rows),
                            field(join.right.rows), field(join.rows), field(read_skew(join))});
    }
  }
  return sheet;
}

Json inspected_join_json(const InspectedJoin& join) {
  const auto count = [](const auto& amount) { return or_null(amount, [](auto known) { return whole(known); }); };
  const auto side = [&](const eventlog::InspectedSide& one) -> Json {
    return {{"sources", one.sources}, {"rows", count(one.rows)}, {"bytes", count(one.size)}};
  };
  return {{"type", join.type},
          {"initial", join.initial},
          {"final", join.final.empty() ? Json() : Json(join.final)},
          {"skew_split", join.was_split},
          {"left", side(join.left)},
          {"right", side(join.right)},
          {"output_rows", count(join.rows)},
          {"row_growth", or_null(row_growth(join))},
          {"skew", or_null(read_skew(join))},
          {"tasks", join.task_reads.size()},
          {"median_task_seconds", join.median_task.value},
          {"longest_task_seconds", join.longest_task.value},
          {"spill_bytes", whole(join.spill)}};
}

Json inspection_json(const eventlog::Inspection& inspection) {
  const auto query_json = [](const InspectedQuery& query) -> Json {
    return {{"id", query.id},
            {"description", query.description},
            {"seconds", std::round(query.elapsed.value * 1e3) / 1e3},
            {"outcome", query.outcome},
            {"error", query.error},
            {"tasks", whole(query.tasks)},
            {"shuffle_bytes", whole(query.shuffle_bytes)},
            {"spill_bytes", whole(query.spill_bytes)},
            {"joins", array_of(query.joins, inspected_join_json)}};
  };
  const eventlog::Totals& totals = inspection.totals;
  return {{"name", inspection.name},
          {"spark_version", inspection.spark_version},
          {"totals",
           {{"queries", inspection.queries.size()},
            {"tasks", whole(totals.tasks)},
            {"failed_tasks", whole(totals.failed_tasks)},
            {"shuffle_bytes", whole(totals.shuffle_bytes)},
            {"spill_bytes", whole(totals.spill_bytes)},
            {"joins", inspection.joins}}},
          {"queries", array_of(inspection.queries, query_json)},
          {"warnings", inspection.warnings}};
}

std::string rebuilt_text(const LogOrigin& origin) {
  return fmt::format("Rebuilt from {} of the log, which {} {}.", origin.name, origin.failed ? "stopped after" : "took",
                     format_duration(origin.elapsed));
}

std::string replay_fault(const advise::ReplayCheck& check) {
  const bool is_of_time = !check.has_wrong_outcome();
  return fmt::format(
      "Not to be relied on: by a fault in joinsim, its replay of this query gives {} where Spark's log has {}. ",
      is_of_time ? format_duration(check.seconds) : words(check.outcome),
      is_of_time ? format_duration(check.logged_seconds) : words(*check.logged_outcome));
}

}  // namespace

Report inspect_report(const eventlog::Inspection& inspection) {
  const auto& queries = inspection.queries;
  Page page{.title = page_title("inspect", inspection.name), .sheet = joins_sheet(queries)};
  page.add(inspection_verdict(inspection));
  page.add(Paragraph{application_text(inspection)});
  page.add_section(
      queries.size() > kMostListed ? fmt::format("The {} longest queries", kMostListed) : "Queries, longest first",
      queries_table(queries));
  add_details(page, queries);
  return {std::move(page), shared(inspection_json(inspection))};
}

std::string origin_text(const LogOrigin& origin) {
  return rebuilt_text(origin) + (origin.check.agrees() ? "" : ' ' + replay_fault(origin.check));
}

void add_origin(Report& report, const LogOrigin& origin) {
  auto& blocks = report.page.blocks;
  blocks.insert(blocks.begin() + (blocks.empty() ? 0 : 1), Paragraph{rebuilt_text(origin)});
  report.page.add_section("What the log could not tell", list_of(origin.notes));
  Json json = *report.json;
  if (!origin.check.agrees()) {
    const std::string fault = replay_fault(origin.check);
    if (auto* verdict = std::get_if<Verdict>(&blocks.front())) *verdict = {fault + verdict->text, Tone::Caution};
    if (json.contains("verdict")) json["verdict"] = fault + json["verdict"].get<std::string>();
  }
  json["log"] = {{"query", origin.name},
                 {"seconds", std::round(origin.elapsed.value * 1e3) / 1e3},
                 {"finished", !origin.failed},
                 {"replay_seconds", origin.check.seconds.value},
                 {"replay_agrees", origin.check.agrees()},
                 {"notes", origin.notes}};
  report.json = shared(std::move(json));
}

}  // namespace joinsim::report
