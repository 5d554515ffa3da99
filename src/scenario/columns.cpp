#include "scenario/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::scenario {
namespace {

constexpr double kFirstDay = 19723;  // 2024-01-01
constexpr double kUsualDays = 366;
constexpr double kUsualValues = 1000;

double first_value(DataType type) {
  switch (type.kind) {
    case Kind::Boolean: return 0;
    case Kind::Date: return kFirstDay;
    case Kind::Timestamp:
      return to_number(type.zone().to_instant(static_cast<std::int64_t>(kFirstDay) * kMicrosPerDay), type);
    default: return 1;
  }
}

double usual_span(DataType type) {
  switch (type.kind) {
    case Kind::Boolean: return 2;
    case Kind::Byte: return 100;
    case Kind::Date: return kUsualDays;
    case Kind::Timestamp: return kUsualDays * kSecondsPerDay;
    case Kind::Decimal:
      return std::min(kUsualValues, std::pow(10.0, type.precision - type.scale) - std::pow(10.0, -type.scale));
    default: return kUsualValues;
  }
}

/// The way down from one of `columns` to that very column; empty if it is not among them.
std::vector<const Column*> way_to(const std::vector<Column>& columns, const Column& sought) {
  for (const Column& column : columns) {
    std::vector<const Column*> way = way_to(column.parts, sought);
    if (way.empty() && &column != &sought) continue;
    way.insert(way.begin(), &column);
    return way;
  }
  return {};
}

}  // namespace

bool is_discrete(DataType type) {
  return !type.is_floating() && type.kind != Kind::Timestamp && !(type.kind == Kind::Decimal && type.scale > 0);
}

double type_limit(DataType type) {
  if (type.is_bytes() || type.is_floating()) return HUGE_VAL;
  switch (type.kind) {
    case Kind::Boolean: return 2;
    case Kind::Decimal: return std::pow(10.0, type.precision - type.scale);
    case Kind::Timestamp: return 0x1p63 / kMicrosPerSecond;
    default: return std::ldexp(1, 8 * default_size(type) - 1);
  }
}

Column plain_column(std::string name, DataType type) {
  Column column{.name = std::move(name), .type = type};
  if (type.is_nested()) {
    column.pattern = Pattern::Collection;
    column.pattern_given = true;
    column.length = type.kind == Kind::Struct ? 1 : kUsualLength;
    for (const StructField& field : type.fields()) {
      Column& part = column.parts.emplace_back(plain_column(field.name, field.type));
      part.width = field.type.is_bytes() ? kUsualWidth : 0;
    }
    // The keys of one map differ.
    if (type.kind == Kind::Map && is_discrete(type.part(0)) && default_size(type.part(0)) >= 4)
      column.parts[0].pattern = Pattern::Sequence;
    return column;
  }
  column.pattern = is_discrete(type) ? Pattern::Drawn : Pattern::Continuous;
  column.min = is_discrete(type) || type.is_temporal() ? first_value(type) : 0;
  column.distinct = std::max(1.0, std::floor(usual_span(type)));
  column.max = column.min + usual_span(type);
  return column;
}

void set_pattern(Column& column, Pattern pattern) {
  column.pattern = pattern;
  if (!column.min_given) column.min = first_value(column.type);
}

void move_range(Column& column, double min) {
  column.min = min;
  if (column.type.is_temporal() || column.max <= min) column.max = min + usual_span(column.type);
}

void measure_range(Column& column, double rows) {
  for (Column& part : column.parts) measure_range(part, rows * column.length);
  if (column.pattern == Pattern::Collection) column.distinct = std::max(1.0, rows);
  if (column.pattern == Pattern::Sequence) column.distinct = std::max(1.0, std::ceil(rows / column.repeat));
  if (column.pattern == Pattern::Sequence || column.pattern == Pattern::Drawn) {
    column.max = column.min + (column.distinct - 1) * column.step;
  }
}

void resolve_row_shares(const Table& table, Column& column) {
  const double rows = std::max(table.rows / table.scale, 1.0);
  if (column.null_rows > 0) column.nulls = column.null_rows / rows;
  for (std::size_t i = 0; i < column.value_rows.size(); ++i) {
    if (column.value_rows[i] > 0) column.values[i].second = column.value_rows[i] / rows;
  }
}

void check_shares(const Column& column, const std::string& place) {
  if (column.pattern_share() >= 0) return;
  throw InputError(place, fmt::format("`nulls` and `values` add up to {:.6g}%", 100 * (1 - column.pattern_share())),
                   "Each is a share of all rows, so together they may reach 100% at most");
}

void add_unnamed_columns(Table& table, int count, int width) {
  std::string prefix = "more_";
  const auto clashes = [&](const Column& column) { return lower(column.name).starts_with(prefix); };
  while (std::ranges::any_of(table.columns, clashes)) prefix += '_';
  for (int number = 1; number <= count; ++number) {
    table.columns.push_back({.name = prefix + std::to_string(number),
                             .type = kString,
                             .pattern = Pattern::RandomText,
                             .width = width,
                             .described = true,
                             .unnamed = true,
                             .type_given = true,
                             .pattern_given = true});
  }
}

std::string path_of(const Table& table, const Column& column) {
  const auto way = way_to(table.columns, column);
  return way.empty() ? column.name : joined(way, ".", [](const Column* step) { return step->name; });
}

std::string key_of(const Table& table, const Column& column) {
  const auto way = way_to(table.columns, column);
  std::string key = fmt::format("tables.{}.columns.{}", table.name, way.empty() ? column.name : way[0]->name);
  // An array's own keys describe its elements.
  for (std::size_t i = 1; i < way.size(); ++i) {
    if (way[i - 1]->type.kind != Kind::Array || way[i]->type.kind == Kind::Array || way[i]->type.kind == Kind::Map)
      key.append(".fields.").append(way[i]->name);
  }
  return key;
}

void fail_no_column(const Table& table, const std::string& name, const std::string& place) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) names.push_back(column.name);
  throw InputError(place, fmt::format("{} has no column '{}'", table.name, name),
                   suggestion(name, names, "Add it to that table's `columns`"));
}

}  // namespace joinsim::scenario
