#include "scenario/file_size.h"

#include <algorithm>
#include <cmath>

// How Spark's writers encode a column. The ratios of Snappy and gzip were measured on files that Spark wrote.
namespace joinsim::scenario {
namespace {

constexpr double kRowsPerPage = 20'000;      // parquet.page.row.count.limit
constexpr Bytes kDictionaryLimit = MiB;      // parquet.dictionary.page.size
constexpr double kRowsPerGroup = 2'000'000;  // about what fills a row group of 128 MiB

double digits_of(const Column& column) {
  return std::max(1.0, std::log10(std::max({std::abs(column.min), std::abs(column.max), 1.0})) + 0.7);
}

/// Characters of a value that the pattern gives, as a text format prints it.
double pattern_text_length(const Column& column) {
  switch (column.type.kind) {
    case Kind::String:
    case Kind::Binary:
      return column.pattern == Pattern::RandomText ? column.width : std::max<double>(column.width, digits_of(column));
    case Kind::Boolean: return 4.5;
    case Kind::Date: return 10;
    case Kind::Timestamp: return 24;
    case Kind::Decimal: return digits_of(column) + 1 + column.type.scale;
    case Kind::Float:
    case Kind::Double:
      return column.pattern == Pattern::Continuous ? 2.15 * default_size(column.type) : digits_of(column) + 2;
    default: return digits_of(column);
  }
}

/// The mean over the values that are not NULL.
double text_length(const Column& column) {
  double length = column.pattern_share() * pattern_text_length(column);
  for (const auto& [value, share] : column.values) {
    length += share * static_cast<double>(format_value(value, column.type).size());
  }
  return column.nulls < 1 ? length / (1 - column.nulls) : 0;
}

double domain_size(const Column& column) {
  if (column.pattern == Pattern::RandomText) return std::pow(16.0, std::min(column.width, 16));
  const bool fractional = column.pattern == Pattern::Continuous || column.pattern == Pattern::After;
  if (fractional && column.type.is_floating()) return 0x1p53;
  if (fractional && column.type.kind == Kind::Timestamp) return (column.max - column.min) * 1e6 + 1;
  return fractional ? (column.max - column.min) * std::pow(10.0, column.type.scale) + 1 : column.distinct;
}

/// Different values among `rows` rows in a row.
double values_among(const Column& column, double rows) {
  const double draws = rows * column.pattern_share(), domain = std::max(domain_size(column), 1.0);
  double seen = -domain * std::expm1(-draws / domain);
  if (column.pattern == Pattern::Sequence) seen = std::min(draws, std::ceil(rows / column.repeat));
  if (column.zipf > 1) seen = std::min(seen, 2 * std::pow(draws, 1 / column.zipf));
  return seen + static_cast<double>(column.values.size());
}

double entropy_term(double share) { return share > 0 ? -share * std::log2(share) : 0; }

/// Bits of information in a row's value.
double entropy(const Column& column) {
  const double rest = column.pattern_share();
  double in_pattern = std::log2(std::max(domain_size(column), 1.0)) / (1 + column.zipf * column.zipf / 2);
  if (column.pattern == Pattern::RandomText) in_pattern = 4.0 * column.width;
  if (column.pattern == Pattern::Sequence) in_pattern = 12 / column.repeat;
  double bits = entropy_term(column.nulls) + entropy_term(rest) + rest * in_pattern;
  for (const auto& [value, share] : column.values) bits += entropy_term(share);
  return bits;
}

double plain_width(const Column& column) {
  if (column.type.is_bytes()) return 4 + text_length(column);
  if (column.type.kind == Kind::Decimal && column.type.precision <= 9) return 4;
  return std::max(4, default_size(column.type));
}

/// Snappy finds the zero bytes and shared prefixes, and pays about two bytes a value to refer to them.
double snappy_width(const Column& column) {
  if (column.pattern == Pattern::RandomText) return 0.98 * column.width + 1.4;
  if (column.measurement && column.type.is_bytes()) return column.measurement->noise * column.width + 2;
  const double varying = column.pattern == Pattern::Sequence ? 2 : 0.15 * std::log2(std::max(domain_size(column), 2.0));
  const double own = column.type.is_bytes() ? 1.2 * varying + 2 : varying + 2;
  const double of_a_run = plain_width(column) / 20;
  return std::min(plain_width(column), std::max(own / column.repeat, of_a_run));
}

double columnar_bytes(const Column& column, double rows) {
  const double present = 1 - column.nulls;
  const double null_marks = std::min(1.0, 3 * (entropy_term(column.nulls) + entropy_term(present))) / 8;
  if (column.type.kind == Kind::Boolean) return null_marks + present / 8;
  const double listed = present - column.pattern_share();
  const double plain = column.pattern_share() * snappy_width(column) + listed * std::min(plain_width(column), 1.5);
  const auto index_bytes = [&](double entries) {
    const double packed = present * std::ceil(std::log2(std::max(entries, 1.0))) / 8;
    return std::min(packed, 2 * entropy(column) / 8);
  };
  // The writer keeps a dictionary if it pays off on the first page, and until it outgrows its limit.
  const double page = std::min(rows, kRowsPerPage), first = values_among(column, page);
  if (first * plain_width(column) + page * index_bytes(first) >= page * present * plain_width(column)) {
    return null_marks + plain;
  }
  const double entries = values_among(column, rows), room = kDictionaryLimit.value / plain_width(column);
  const double encoded = index_bytes(std::min(entries, room)) + snappy_width(column) * std::min(1.0, entries / rows);
  const double share_encoded = entries <= room ? 1 : room / std::max(first / page * rows, room);
  return null_marks + share_encoded * encoded + (1 - share_encoded) * plain;
}

double text_bytes(const Table& table, const Column& column) {
  const bool json = table.format.starts_with("json");
  if (table.format.ends_with(".gz")) return 1.15 * entropy(column) / 8 + (json ? 0.6 : 0.3);
  const double present = 1 - column.nulls;
  if (!json) return present * text_length(column) + 1;
  const double quotes = column.type.is_bytes() || column.type.is_temporal() ? 2 : 0;
  return present * (text_length(column) + quotes + static_cast<double>(column.name.size()) + 4);
}

/// Each part is stored as a column of its own, with a bit or so for each entry to say where the rows begin.
Bytes nested_bytes_on_disk(const Table& table, const Column& column) {
  const Table entries = entries_of(table, column);
  Bytes entry;
  for (const Column& part : entries.columns)
    entry += bytes_on_disk(entries, part) + Bytes(column.type.kind == Kind::Struct ? 0 : 1.0 / 8);
  return entry * column.length * (1 - column.nulls);
}

}  // namespace

Bytes bytes_on_disk(const Table& table, const Column& column) {
  if (std::ranges::find(table.partitioned_by, column.name) != table.partitioned_by.end()) return Bytes(0);
  if (column.stored_bytes > Bytes(0) && (table.is_columnar() || table.is_made)) return *column.stored_bytes;
  if (column.pattern == Pattern::Collection) return nested_bytes_on_disk(table, column);
  if (!table.is_columnar()) return Bytes(text_bytes(table, column));
  const double rows = std::clamp(table.rows / std::max(table.files, 1.0), 1.0, kRowsPerGroup);
  const bool sorted = table.buckets && table.buckets->sorted && table.buckets->by.front() == column.name;
  if (!sorted || column.pattern != Pattern::Drawn) return Bytes(columnar_bytes(column, rows));
  Column in_runs = column;
  in_runs.pattern = Pattern::Sequence;
  in_runs.repeat = std::max(1.0, table.rows / column.distinct);
  return Bytes(columnar_bytes(in_runs, rows));
}

Bytes file_overhead(const Table& table) {
  const auto columns = static_cast<double>(table.columns.size());
  return Bytes(table.is_columnar() ? 300 + 250 * columns : 10 * columns);
}

}  // namespace joinsim::scenario
