#include "report/script_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plan/print.h"
#include "report/phrases.h"

namespace joinsim::report {
namespace {

using Method = RowChange::Method;

double rows_of(const sim::ChangeResult& change) { return change.changed_rows + change.inserted_rows; }

double rewritten_files(const sim::ChangeResult& change) {
  return change.change->method == Method::RewriteFiles ? change.touched_files : 0;
}

std::string files_words(const sim::ChangeResult& change) {
  const std::string files =
      fmt::format("{} of its {}", format_count(change.touched_files), counted(change.table_files, "file"));
  switch (change.change->method) {
    case Method::RewriteFiles: return fmt::format("rewrites {} ({})", files, format_size(change.touched_bytes));
    case Method::MarkRows: return "marks rows as deleted in " + files;
    case Method::DropFiles: return "drops " + files;
    case Method::AddFiles: break;
  }
  return "rewrites no file";
}

std::string change_words(const sim::ChangeResult& change) {
  std::vector<std::string> rows;
  if (change.change->changed) rows.push_back("changes " + counted(change.changed_rows, "row"));
  if (change.change->inserted) rows.push_back("adds " + counted(change.inserted_rows, "row"));
  std::string text = fmt::format("{}: {}, and {}.", change.change->table, joined(rows, ", "), files_words(change));
  if (change.written_bytes.value < 1 || rows_of(change) < 0.5) return text;
  return text + fmt::format(" It writes {} in {}, which is {} for each row changed or added.",
                            format_size(change.written_bytes), counted(change.written_files, "file"),
                            format_size(change.written_bytes / rows_of(change)));
}

Table steps_table(const sim::Prediction& prediction) {
  Table table{{{"#", Align::Right}, {"Step"}, {"Start", Align::Right}, {"Takes", Align::Right}, {""}, {"Runs as"}}};
  const Seconds longest = std::ranges::max(prediction.queries, {}, &sim::QuerySummary::seconds).seconds;
  for (const sim::QuerySummary& step : prediction.queries) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), step.name, format_duration(step.start),
                          time_cell(step.outcome, step.seconds),
                          Cell::bar_of(longest.value > 0 ? step.seconds / longest : 0), joins_in(step.final_plan)});
  }
  return table;
}

Table caches_table(const sim::Prediction& prediction) {
  Table table{{{"Cache"},
               {"Rows", Align::Right},
               {"Size", Align::Right},
               {"Least in memory", Align::Right},
               {"Scans", Align::Right}}};
  for (const sim::CacheResult& cache : prediction.caches) {
    const double kept = cache.size.value > 0 ? cache.least_in_memory / cache.size : 1;
    table.rows.push_back({cache.name, format_count(cache.rows), format_size(cache.size),
                          Cell(format_share(kept), kept < 1 ? Tone::Caution : Tone::Plain),
                          Cell(format_count(cache.reads), cache.reads < 2 ? Tone::Caution : Tone::Plain)});
  }
  return table;
}

std::string_view name_of(Method method) {
  switch (method) {
    case Method::RewriteFiles: return "rewrite_files";
    case Method::MarkRows: return "mark_rows";
    case Method::DropFiles: return "drop_files";
    case Method::AddFiles: break;
  }
  return "add_files";
}

}  // namespace

void add_script(Page& page, const sim::Prediction& prediction) {
  if (!prediction.is_script) return;
  List changes;
  for (const sim::ChangeResult& change : prediction.changes) changes.items.push_back({change_words(change)});
  page.add_section("Changed tables", std::move(changes));
  page.add_section("Steps", steps_table(prediction));
  page.add_section("Caches", caches_table(prediction));
}

void add_step_plans(Page& page, const sim::Prediction& prediction, bool is_formatted) {
  const auto text_of = [&](const NodePtr& plan) { return is_formatted ? formatted_string(plan) : tree_string(plan); };
  for (const sim::QuerySummary& step : prediction.queries) {
    if (!step.leads) page.add_section(step.name, Code{text_of(step.final_plan)});
  }
  if (!prediction.is_script) return;
  const auto lead = std::ranges::find(prediction.queries, true, &sim::QuerySummary::leads);
  page.add(Paragraph{fmt::format("The rest is about the step that matters most: {}.", lead->name)});
}

Json change_json(const sim::ChangeResult& change) {
  const double rows = std::max(rows_of(change), 1.0);
  return {{"table", change.change->table},
          {"method", name_of(change.change->method)},
          {"changed_rows", whole(change.changed_rows)},
          {"inserted_rows", whole(change.inserted_rows)},
          {"table_files", whole(change.table_files)},
          {"touched_files", whole(change.touched_files)},
          {"rewritten_files", whole(rewritten_files(change))},
          {"written_files", whole(change.written_files)},
          {"written_bytes", whole(change.written_bytes)},
          {"rewritten_files_per_row", rewritten_files(change) / rows},
          {"written_bytes_per_row", change.written_bytes.value / rows}};
}

Json cache_json(const sim::CacheResult& cache) {
  return {{"name", cache.name},
          {"rows", whole(cache.rows)},
          {"bytes", whole(cache.size)},
          {"least_bytes_in_memory", whole(cache.least_in_memory)},
          {"scans", whole(cache.reads)}};
}

}  // namespace joinsim::report
