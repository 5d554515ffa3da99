#include "eventlog/table_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenario/columns.h"
#include "scenario/complete.h"

namespace joinsim::eventlog {
namespace {

constexpr double kSlot = 8;            // of an UnsafeRow, which also pads each string to a multiple of it
constexpr double kUsualKeyWidth = 16;  // files hide it, since keys compress well
constexpr double kWidestKey = 36;      // a UUID
constexpr Bytes kUsualFooter = KiB * 4;
constexpr double kFewRows = 1000;
constexpr double kWidestString = 1e7;
constexpr double kTolerance = 1.05;  // of a file size that is worked out against a real one

/// Rows that Spark measured the size of, which tells the widths of the strings among them.
struct RowSample {
  std::vector<SourceColumn*> columns;  // null for one that is computed
  Bytes row;
  bool is_compressed = false;
};

/// A shuffle's rows as they are in memory, and a broadcast's as they reached the driver.
std::vector<RowSample> samples_of(const LoggedQuery& query, Sources& sources) {
  constexpr double kTelling = 1000, kMostCompression = 4;
  std::vector<RowSample> samples;
  query.for_each_line([&](const LoggedNode& logged, const NodePtr& ours) {
    const double rows = logged.is_shuffle() || logged.is_broadcast() ? query.run.rows(logged).value_or(0) : 0;
    const Bytes size = logged.is_shuffle()
                           ? Bytes(query.run.metric(logged, Metric::DataSize).value_or(0))
                           : total(query.run.stages_of(logged), &MeasuredTask::result_size) * kMostCompression;
    if (rows < (logged.is_shuffle() ? 1 : kTelling) || size.value == 0) return;
    RowSample& sample = samples.emplace_back(RowSample{{}, size / rows, logged.is_broadcast()});
    for (const Attribute& own : ours->output) {
      sample.columns.push_back(sources.origin_of(column(own)));
      if (sample.columns.back() == nullptr && (own.type.is_wide_decimal() || !own.type.has_fixed_width()))
        sample.row -= Bytes(2 * kSlot);
    }
  });
  return samples;
}

bool lacks_width(const SourceColumn* column) {
  return column != nullptr && column->type.is_string() && column->width == 0;
}

void set_width(SourceColumn& column, double width) {
  if (column.width > 0) return;
  column.width = std::clamp(std::round(width), 1.0, kWidestString);
  for (SourceColumn* other : column.equals) set_width(*other, width);
}

/// What a row holds beyond its null bits, its slots and the strings whose widths are known.
double unexplained_bytes(const RowSample& sample) {
  const auto fields = static_cast<double>(sample.columns.size());
  double bytes = sample.row.value - kSlot * (std::ceil(fields / 64) + fields);
  for (const SourceColumn* column : sample.columns)
    bytes -= column != nullptr ? kSlot * std::ceil(column->width / kSlot) : 0;
  return bytes;
}

void take_widths(const RowSample& sample) {
  double bytes = unexplained_bytes(sample);
  std::vector<SourceColumn*> strings;
  std::ranges::copy_if(sample.columns, std::back_inserter(strings), lacks_width);
  if (strings.empty() && bytes >= kSlot / 2) {
    const auto untyped = std::ranges::find_if(sample.columns, [](const SourceColumn* column) {
      return column != nullptr && column->is_type_guessed && !column->is_key && column->width == 0;
    });
    if (untyped != sample.columns.end()) strings.emplace_back(*untyped)->type = kString;
  }
  std::ranges::stable_sort(strings, std::greater(), &SourceColumn::is_key);
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const double even = bytes / static_cast<double>(strings.size() - i);
    const double room = strings[i]->is_key && i + 1 < strings.size() ? std::min(even, kWidestKey) : even;
    const double padded = kSlot * std::max(1.0, std::round(room / kSlot));
    set_width(*strings[i], padded - kSlot / 2 + 1);
    bytes -= padded;
  }
}

void fit_widths(std::vector<RowSample> samples) {
  // A narrow row pins down a key's width, which then leaves less to guess about a wide one.
  std::ranges::stable_sort(samples, {}, unexplained_bytes);
  for (const auto& sample : samples) {
    if (!sample.is_compressed) {
      take_widths(sample);
      continue;
    }
    for (SourceColumn* column : sample.columns) {
      if (column != nullptr) column->most_width = sample.row.value;
    }
  }
}

/// The bytes of one row's value in the table's files, by the same rules as the scenario will use.
double disk_bytes(const Source& source, const SourceColumn& column) {
  const scenario::Table table{.rows = *source.rows, .files = source.files, .format = source.format};
  scenario::Column typed = scenario::plain_column(column.name, column.type);
  typed.width = static_cast<int>(column.width);
  typed.nulls = column.nulls;
  if (column.distinct) {
    scenario::set_pattern(typed, column.is_unique ? scenario::Pattern::Sequence : scenario::Pattern::Drawn);
    typed.distinct = *column.distinct;
    scenario::measure_range(typed, table.rows);
  } else if (column.type.is_string()) {
    typed.pattern = scenario::Pattern::RandomText;
  }
  for (const HotSpot& spot : column.hot_spots) {
    typed.values.emplace_back(from_number(1, typed.type, typed.width), spot.share * (1 - column.nulls));
  }
  return scenario::bytes_on_disk(table, typed).value;
}

double disk_bytes(const Source& source) {
  double bytes = 0;
  for (const auto& column : source.columns) bytes += disk_bytes(source, column);
  return bytes;
}

/// Numbers that nothing else describes get the most varied values that fit `budget` bytes a row: random ids, then ids
/// in sequence, then ever fewer values. Tells whether the first of these left room to spare.
bool fit_numbers(Source& source, double budget) {
  std::vector<SourceColumn*> ids, reals;
  for (auto& column : source.columns) {
    if (!column.distinct && (column.type == kLong || column.type == kInt)) ids.push_back(&column);
    if (!column.distinct && column.type.is_floating()) reals.push_back(&column);
  }
  double range = std::max(*source.rows, 1.0);
  for (SourceColumn* column : ids) column->distinct = range;
  const auto fits = [&] { return disk_bytes(source) <= budget * kTolerance; };
  if (fits()) return true;
  for (SourceColumn* column : ids) {
    column->is_unique = true;
    if (fits()) return false;
  }
  for (int step = 0; range > 2 && !fits(); ++step) {
    range = std::ceil(range / 4);
    if (step == 5) ids.insert(ids.end(), reals.begin(), reals.end());
    for (SourceColumn* column : ids) {
      column->is_unique = false;
      column->distinct = range;
    }
  }
  return false;
}

/// Strings that would overfill the files if they were random must compress, as numbered ones do.
void fit_compression(Source& source, double budget) {
  double text = 0;
  for (const auto& column : source.columns) text += column.type.is_string() ? disk_bytes(source, column) : 1;
  for (auto& column : source.columns) {
    if (text > budget * kTolerance && column.width > 0 && !column.distinct)
      column.distinct = std::max(*source.rows, 1.0);
  }
}

/// Text files that Spark would have split, and did not, are compressed.
bool was_read_whole(const Source& source, const Conf& conf) {
  const Bytes opening = conf.get(spark::kOpenCostInBytes);
  const Bytes split = std::min(conf.get(spark::kMaxPartitionBytes),
                               std::max(opening, (*source.size + opening * source.files) / conf.default_parallelism()));
  return (source.format == "csv" || source.format == "json") && source.tasks > 0 && source.tasks <= source.files &&
         *source.size / source.files > split;
}

void fit_to_files(LoggedQuery& query, Source& source) {
  constexpr double kSkippedColumnShare = 0.2;  // against a string that is read: most columns are numbers
  constexpr double kMostUnnamed = 500;
  const double rows = std::max(*source.rows, 1.0), row = source.size->value / rows;
  const double budget = std::min(row, source.bytes_read.value_or(*source.size).value / rows);
  fit_compression(source, budget);
  const bool has_room = fit_numbers(source, budget) || budget < row;

  const auto strings =
      static_cast<double>(std::ranges::count_if(source.columns, [](auto& column) { return lacks_width(&column); }));
  const double sharers = strings + (source.bytes_read ? 0 : source.unread_width / kSlot * kSkippedColumnShare);
  // A small file is mostly its footer, and says little of its rows.
  const bool is_mostly_footer = *source.size < kUsualFooter * 4 * source.files;
  const double spare = is_mostly_footer ? kUsualKeyWidth * sharers : budget - disk_bytes(source);
  for (auto& column : source.columns) {
    if (!lacks_width(&column)) continue;
    set_width(column, std::min(spare / sharers, column.most_width > 0 ? column.most_width : kWidestString));
    query.note(fmt::format("The strings of {} were not shuffled, so their widths come from the size of its files",
                           source.name));
  }

  // As wide as Spark believes a string to be, so that its estimate after pruning is in step with the bytes.
  const double unread = row - disk_bytes(source);
  if ((!has_room || unread < std::max(2.0, row / 10)) && source.unread_width == 0) return;
  source.more_columns = static_cast<int>(std::clamp(
      std::round(std::max(source.unread_width, source.unread_width > 0 ? unread / 2 : unread) / default_size(kString)),
      1.0, kMostUnnamed));
  source.more_width = static_cast<int>(std::clamp(unread / source.more_columns - 1, 1.0, kWidestString));
}

}  // namespace

void fit_table_sizes(LoggedQuery& query, Sources& sources, const Conf& conf) {
  fit_widths(samples_of(query, sources));
  for (auto& source : sources.all) {
    for (auto& column : source.columns) {
      if (lacks_width(&column) && column.is_key) set_width(column, kUsualKeyWidth);
    }
    if (source.size) {
      if (was_read_whole(source, conf)) source.format += ".gz";
      fit_to_files(query, source);
    }
    for (auto& column : source.columns) {
      if (lacks_width(&column)) set_width(column, default_size(kString));
      // A join repeats a small table's few strings, which then compress well.
      if (column.type.is_string() && !column.distinct && source.rows < kFewRows)
        column.distinct = std::max(*source.rows, 1.0);
    }
  }
}

}  // namespace joinsim::eventlog
