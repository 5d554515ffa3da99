#include "eventlog/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::eventlog {
namespace {

/// What the tasks counted. Where Spark reads columns in the background, that is little more than the files' footers.
std::optional<Bytes> bytes_read(const QueryRun& run, const LoggedNode& leaf, const ScanSize& scan) {
  constexpr Bytes kFooter = 128 * KiB;
  const auto stages = run.stages_of(leaf);
  const Bytes counted = total(stages, &MeasuredTask::input_bytes);
  const double rows = total(stages, &MeasuredTask::input_rows),
               tasks = stages.empty() ? 0 : stages.front()->planned_tasks;
  if (rows > 0 && scan.rows && counted > kFooter * std::max(scan.files, tasks)) return counted * (*scan.rows / rows);
  return std::nullopt;
}

/// Other queries read other columns of the table, and gaps in the columns' ids give away some that none reads.
double unread_width(const plan_text::PrintedTable& table, const Application& application) {
  constexpr double kUsualWidth = 8, kLargestGap = 100;
  std::map<std::string, int> widths;
  std::set<std::string> names;
  double most_columns = 0;
  for (const auto& [id, query] : application.queries) {
    for_each_logged(query.plans.front(), [&](const LoggedNode& node) {
      if (node.detail("ReadSchema").empty() || source_name(node) != table.name) return;
      for (const StructField& field : plan_text::read_schema("ReadSchema: " + std::string(node.detail("ReadSchema"))))
        widths[field.name] = default_size(field.type);
      const auto read = plan_text::mentions_in(plan_text::enclosed(node.text, "["));
      double columns = 0;
      for (std::size_t i = 0; i < read.size(); ++i) {
        names.insert(read[i].name);
        const auto step = i > 0 ? static_cast<double>(read[i].id - read[i - 1].id) : 1;
        columns += step > 0 && step <= kLargestGap ? step : 1;
      }
      most_columns = std::max(most_columns, columns);
    });
  }
  double width = kUsualWidth * std::max(0.0, most_columns - static_cast<double>(names.size()));
  for (const auto& column : table.columns) widths.erase(column.name);
  for (const auto& entry : widths) width += entry.second;
  return width;
}

void add_scan(Source& source, const QueryRun& run, const LoggedNode& leaf) {
  const ScanSize scan = size_of_scan(run, leaf);
  const auto stages = run.stages_of(leaf);
  if (!stages.empty()) source.tasks = std::max(source.tasks, stages.front()->planned_tasks);
  source.files = std::max<double>(source.files, source.format.empty() ? source.tasks : scan.unpruned_files);
  const double growth = scan.size > Bytes() ? *scan.unpruned_size / *scan.size : 1;
  if (scan.rows) source.rows = std::max(source.rows.value_or(0), std::round(*scan.rows * growth));
  if (source.format.empty()) return;
  if (const auto counted = bytes_read(run, leaf, scan))
    source.bytes_read = std::max(source.bytes_read.value_or(Bytes()), *counted * growth);
  source.size = std::max(source.size, scan.unpruned_size ? scan.unpruned_size : source.bytes_read);
}

void guess_rows(std::list<Source>& sources, LoggedQuery& query) {
  std::optional<double> largest;
  for (Source& source : sources) {
    if (!source.rows && source.size) {
      source.rows =
          std::ceil(source.size->value / default_size(kLong) / static_cast<double>(source.columns.size() + 1));
      query.note(fmt::format("No task read {} to its end: its {} rows are a guess from its size", source.name,
                             format_count(*source.rows)));
    }
    largest = std::max(largest, source.rows);
  }
  for (Source& source : sources) {
    if (source.rows) continue;
    if (!largest && query.run.parts().empty()) {
      throw InputError("", "the log shows the size of none of the query's tables, since no task that read one finished",
                       "Describe the tables in a scenario.");
    }
    source.rows = largest.value_or(1);
    query.note(
        fmt::format("The query never came to read {0}, so it is given {1} rows, like the largest table that was read. "
                    "Set tables.{0}.rows",
                    source.name, format_count(*source.rows)));
  }
}

}  // namespace

ScanSize size_of_scan(const QueryRun& run, const LoggedNode& leaf) {
  ScanSize scan{run.rows(leaf)};
  if (const auto size = run.metric(leaf, Metric::FileBytes))
    scan.size = Bytes(*size),
    scan.unpruned_size = Bytes(std::max(*size, run.metric(leaf, Metric::FileBytesBeforePruning).value_or(0)));
  scan.files = std::max(1.0, run.metric(leaf, Metric::Files).value_or(0));
  scan.unpruned_files = std::max(scan.files, run.metric(leaf, Metric::FilesBeforePruning).value_or(0));
  return scan;
}

Sources::Sources(LoggedQuery& query, const Application& application) : reading_(query.reading) {
  for (const plan_text::PrintedTable& table : reading_.tables) {
    Source& source = all.emplace_back(Source{.name = table.name, .format = table.format, .is_sized = table.is_sized});
    for (const auto& column : table.columns) {
      // To a cost, a nested value is bytes of varying length, as a string is.
      source.columns.push_back({&source, column.name, column.type.has_fixed_width() ? column.type : kString,
                                column.is_type_guessed, column.is_partition});
    }
    if (!table.bucket_columns.empty()) source.buckets = {table.buckets, table.bucket_columns, table.has_sorted_buckets};
    if (!source.format.empty()) source.unread_width = unread_width(table, application);
    if (source.format.empty())
      query.note(fmt::format("{} is not a table of files that joinsim models: producing it keeps its measured time",
                             source.name));
  }
  query.for_each_line([&](const LoggedNode& logged, const NodePtr& ours) {
    if (const NodePtr scan = query.scan_of(logged, ours))
      add_scan(named(scan->as<Scan>()->table->name), query.run, logged);
  });
  guess_rows(all, query);
}

Source& Sources::named(const std::string& name) { return *std::ranges::find(all, name, &Source::name); }

SourceColumn* Sources::origin_of(const ExprPtr& expr) {
  const Attribute* own = as_column(without_cast(expr));
  const auto& origins = reading_.analysis.origins;
  const auto origin = own == nullptr ? origins.end() : origins.find(own->id);
  if (origin == origins.end()) return nullptr;
  auto& columns = named(origin->second.table).columns;
  const auto found = std::ranges::find(columns, origin->second.column, &SourceColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace joinsim::eventlog
