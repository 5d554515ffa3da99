#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

/// The types in "struct<id:bigint,tags:array<string>>", by lower-case name.
std::map<std::string, DataType> schema_types(std::string schema) {
  std::ranges::replace(schema, '<', '(');
  std::ranges::replace(schema, '>', ')');
  std::map<std::string, DataType> types;
  for (const std::string_view field : split_outside(enclosed(schema, "struct("))) {
    const std::size_t colon = field.find(':');
    if (colon == std::string_view::npos) continue;
    const auto type = logged_type(field.substr(colon + 1));
    types[lower(field.substr(0, colon))] =
        type && type->kind < Kind::Interval && type->kind != Kind::Null ? *type : kString;
  }
  return types;
}

std::vector<Mention> output_of(const LoggedNode& leaf) {
  std::vector<Mention> output;
  for (const std::string_view item : split_outside(enclosed(leaf.text, "["))) {
    if (auto definition = definition_of(item)) output.push_back(std::move(definition->as));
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
    for (std::size_t i = 1; i < output.size(); ++i) {
      source->skipped_columns +=
          static_cast<int>(std::clamp<std::int64_t>(output[i].id - output[i - 1].id - 1, 0, 100));
    }
  }
  sketch_.source_of[&leaf] = source;

  Step step{.source = source};
  const auto types = schema_types(std::string(leaf.detail("ReadSchema")));
  for (const auto& mention : output) {
    if (step.find(mention.id) != nullptr) continue;
    const auto type = types.find(lower(mention.name));
    SourceColumn& column = source->column(mention, type == types.end() ? std::nullopt : std::optional(type->second));
    step.fields.push_back(sketch_.new_field(mention, quote_name(column.name), &column));
  }
  return step;
}

void Sketcher::measure_files(Source& source, const LoggedNode& scan) const {
  if (source.format.empty()) return;
  source.is_file = true;
  source.in_catalog = !trim(std::string_view(scan.text).substr(0, scan.text.find('['))).ends_with(source.format);
  const auto stages = run_.stages_of(scan);
  // The tasks' count of bytes is theirs, not the scan's, and is often far too low where Spark reads in the background.
  const double rows_read = total(stages, &MeasuredTask::input_rows);
  if (rows_read > 0 && source.rows)
    source.bytes_read = total(stages, &MeasuredTask::input_bytes) * (*source.rows / rows_read);
  const auto size = run_.metric(scan, Metric::FileBytes);
  source.size = size ? Bytes(*size) : source.bytes_read;
  source.files = std::max(run_.metric(scan, Metric::Files).value_or(0), 1.0);
  if (source.bytes_read < source.size.value_or(Bytes()) / 200 || source.bytes_read <= Bytes())
    source.bytes_read.reset();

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
  const bool is_generated = leaf.is({"Range", "LocalTableScan", "EmptyRelation"});
  if (leaf.name == "Range" && source.rows)
    source.stats = {.size = Bytes(default_size(kLong) * std::max(*source.rows, 1.0))};
  if (source.name.starts_with("rdd") || source.name.starts_with("jdbc")) source.stats = {.unknown = true};
  sketch_.is_modelled = false;
  if (is_generated) {
    source.read_time = Seconds();
    return;
  }
  sketch_.note(
      fmt::format("{} is not a table of files that joinsim models: producing it keeps its measured time", source.name));
  unexplained_.push_back({&leaf, &source});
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
