#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "eventlog/sketcher.h"

namespace joinsim::eventlog {
namespace {

/// "parquet", "orc", "csv" or "json"; empty for any other leaf.
std::string file_format(const LoggedNode& leaf) {
  const std::string format = lower(leaf.detail("Format"));
  for (const char* known : {"parquet", "orc", "csv", "json"}) {
    if (format.find(known) != std::string::npos) return known;
  }
  return "";
}

/// The types in "struct<id:bigint,tags:array<string>>", in order.
std::vector<DataType> schema_types(std::string schema) {
  std::ranges::replace(schema, '<', '(');
  std::ranges::replace(schema, '>', ')');
  std::vector<DataType> types;
  for (const std::string_view field : split_outside(enclosed(schema, "struct("))) {
    const Texts parts = split_outside(field, ":");
    if (parts.size() < 2) break;
    const auto type = logged_type(parts.back());
    types.push_back(type && type->kind < Kind::Interval && type->kind != Kind::Null ? *type : kString);
  }
  return types;
}

/// The columns that a leaf lists. Here a name can be had whole, with its spaces.
std::vector<Mention> output_of(const LoggedNode& leaf) {
  std::vector<Mention> output;
  for (const std::string_view item : split_outside(enclosed(leaf.text, "["))) {
    auto definition = definition_of(item);
    if (!definition) continue;
    output.push_back(std::move(definition->as));
    output.back().name = item.substr(0, item.rfind('#'));
  }
  return output;
}

/// "Range (0, 500000, step=1, splits=2)".
std::optional<double> range_rows(const LoggedNode& range) {
  const Texts parts = split_outside(enclosed(range.text, "("));
  if (range.name != "Range" || parts.size() < 3) return std::nullopt;
  const auto from = leading_number(parts[0]), to = leading_number(parts[1]);
  const auto step = leading_number(parts[2].substr(parts[2].find('=') + 1));
  return from && to && step > 0 ? std::optional(std::ceil(std::max(*to - *from, 0.0) / *step)) : std::nullopt;
}

}  // namespace

Step Sketcher::read(const LoggedNode& leaf) {
  Source* unshared = nullptr;
  Source*& source = leaf.metrics.empty() ? unshared : scanned_[leaf.metrics.front().second];
  const std::vector<Mention> output = output_of(leaf);
  if (source == nullptr) {
    source = &sketch_.sources.emplace_back(Source{sketch_.table_names.fresh(source_name(leaf)), run_.rows(leaf)});
    source->format = file_format(leaf);
    measure_files(*source, leaf);
    if (!source->is_file) measure_other(*source, leaf);
    if (!source->rows) guess_rows(*source, leaf);
    for (std::size_t i = 1; i < output.size(); ++i) {
      source->skipped_columns +=
          static_cast<int>(std::clamp<std::int64_t>(output[i].id - output[i - 1].id - 1, 0, 100));
    }
  }
  sketch_.source_of[&leaf] = source;

  Step step{.source = source};
  const auto types = schema_types(std::string(leaf.detail("ReadSchema")));
  for (std::size_t i = 0; i < output.size(); ++i) {
    if (step.find(output[i].id) != nullptr) continue;
    SourceColumn& column = source->column(output[i], i < types.size() ? std::optional(types[i]) : std::nullopt);
    step.fields.push_back(sketch_.new_field(output[i], column.name, &column));
  }
  return step;
}

void Sketcher::measure_files(Source& source, const LoggedNode& scan) const {
  if (source.format.empty()) return;
  source.is_file = true;
  source.in_catalog = !trim(std::string_view(scan.text).substr(0, scan.text.find('['))).ends_with(source.format);
  const auto stages = run_.stages_of(scan);
  source.files = std::max(run_.metric(scan, Metric::Files).value_or(0), 1.0);
  if (!stages.empty()) source.tasks = stages.front()->planned_tasks;
  // Where Spark reads columns in the background, its tasks count little more than the files' footers.
  constexpr Bytes kFooter = 128 * KiB;
  const Bytes counted = total(stages, &MeasuredTask::input_bytes);
  const double rows_read = total(stages, &MeasuredTask::input_rows);
  if (rows_read > 0 && source.rows && counted > kFooter * std::max<double>(source.files, source.tasks)) {
    source.bytes_read = counted * (*source.rows / rows_read);
  }
  const auto size = run_.metric(scan, Metric::FileBytes);
  source.size = size ? Bytes(*size) : source.bytes_read;

  const auto buckets = leading_number(scan.detail("SelectedBucketsCount"));
  if (buckets >= 1 && !scan.detail("Bucketed").starts_with("false")) {
    source.buckets = scenario::Buckets{static_cast<int>(std::min(*buckets, 1e5))};
  }
}

void Sketcher::measure_other(Source& source, const LoggedNode& leaf) {
  if (!source.rows) source.rows = range_rows(leaf);
  if (leaf.name == "EmptyRelation" || leaf.text.find("<empty>") != std::string::npos) source.rows = 0;
  const auto stages = run_.stages_of(leaf);
  if (!stages.empty()) source.files = std::max(stages.front()->planned_tasks, 1);

  if (leaf.name == "Range" && source.rows)
    source.stats = {.size = Bytes(default_size(kLong) * std::max(*source.rows, 1.0))};
  if (source.name.starts_with("rdd") || source.name.starts_with("jdbc")) source.stats = {.unknown = true};
  source.read_time = Seconds();
  sketch_.note(
      fmt::format("{} is not a table of files that joinsim models: producing it keeps its measured time", source.name));
  unexplained_.push_back({&leaf, &source});
}

void Sketcher::guess_rows(Source& source, const LoggedNode& leaf) {
  const auto shown_rows = [&](const LoggedNode& one) {
    const auto rows = run_.rows(one), size = run_.metric(one, Metric::FileBytes);
    return rows || !size ? rows
                         : std::ceil(*size / default_size(kLong) / static_cast<double>(output_of(one).size() + 1));
  };
  source.rows = shown_rows(leaf);
  if (source.rows) {
    sketch_.note(fmt::format("No task read {} to its end: its {} rows are a guess from its size", source.name,
                             format_count(*source.rows)));
    return;
  }
  for_each_logged(run_.plan(), [&](const LoggedNode& node) {
    if (node.inputs().empty()) source.rows = std::max(source.rows, shown_rows(node));
  });
  if (!source.rows) {
    throw InputError("", "the log shows the size of none of the query's tables, since no task that read one finished",
                     "Describe the tables in a scenario.");
  }
  sketch_.note(
      fmt::format("The query never came to read {0}, so it is given {1} rows, like the largest table that was read. "
                  "Set tables.{0}.rows",
                  source.name, format_count(*source.rows)));
}

/// A cache is a source, unless this query filled it with work that is worth modelling.
Step Sketcher::cached(const LoggedNode& node) {
  bool was_filled = false;
  for_each_logged(node, [&](const LoggedNode& part) {
    const bool is_work = part.is_join() || part.is_shuffle() || !file_format(part).empty();
    was_filled = was_filled || (is_work && run_.rows(part) > 0);
  });
  if (!was_filled) return read(node);
  sketch_.is_modelled = false;
  sketch_.note("The query fills a cache, and storing it takes no time of its own here");
  Step step = input_of(node);
  for (const auto& mention : output_of(node)) {
    const auto same = std::ranges::find(step.fields, mention.name, &Field::label);
    if (same != step.fields.end()) same->id = mention.id;
  }
  return step;
}

}  // namespace joinsim::eventlog
