#include "profile/table.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "profile/collection.h"
#include "profile/file_layout.h"
#include "profile/image.h"
#include "profile/measured_column.h"

namespace joinsim::profile {
namespace {

using scenario::Pattern;

/// The heaviest ranks are listed one by one, and the rest stand in ranges that grow geometrically.
void add_zipf(const scenario::Column& column, double first, double step, double count, Distribution& values) {
  constexpr double kListedRanks = 64, kGrowth = 1.5;
  const auto integral = [&](double rank) {
    return std::abs(column.zipf - 1) < 1e-9 ? std::log(rank) : std::pow(rank, 1 - column.zipf) / (1 - column.zipf);
  };
  double rank = 1;
  for (; rank <= std::min(count, kListedRanks); ++rank)
    values.points.push_back({values.value_at(first + (rank - 1) * step), std::pow(rank, -column.zipf)});
  while (rank <= count) {
    const double end = std::min(std::ceil(rank * kGrowth), count + 1);
    values.ranges.push_back(
        {first + (rank - 1) * step, step, end - rank, (integral(end - 0.5) - integral(rank - 0.5)) / (end - rank)});
    rank = end;
  }
}

Distribution offset_amount(const scenario::Column& column) {
  if (column.type.is_floating())
    return uniform(kDouble, column.by_min, (column.by_max - column.by_min) / kContinuum, kContinuum);
  return uniform(kDouble, column.by_min, 1, column.by_max - column.by_min + 1);
}

Distribution shifted(const Distribution& base, const scenario::Column& column) {
  Distribution values = base.blank();
  const auto bounds = base.bounds();
  values.nulls = bounds ? base.nulls : 1;
  if (!bounds) return values;
  const double low = bounds->first + column.by_min, high = bounds->second + column.by_max;
  const double step = column.type.is_floating() && high > low ? (high - low) / kContinuum : 1;
  const double count = std::floor((high - low) / step) + 1;
  values.ranges.push_back({low, step, count, (1 - base.nulls) / count});
  return values;
}

Distribution drawn_from_parent(const scenario::Scenario& scenario, const scenario::Table& table,
                               const scenario::Column& column) {
  for (const auto& reference : table.references) {
    const auto position =
        std::ranges::find_if(reference.columns, [&](const std::string& name) { return same_name(name, column.name); });
    if (position == reference.columns.end()) continue;
    const scenario::Table& parent = *scenario.find(reference.table);
    const scenario::Column& key = *parent.find(reference.table_columns[position - reference.columns.begin()]);
    Distribution values = converted(column_distribution(scenario, parent, key), column.type);
    const auto bounds = values.bounds();
    if (column.zipf > 0 && bounds) {
      const double count = std::max(1.0, std::round(values.distinct(parent.rows)));
      values = values.blank();
      add_zipf(column, bounds->first, count > 1 ? (bounds->second - bounds->first) / (count - 1) : 1, count, values);
    } else {
      const auto drawn = [&](const Occupancy& own, double share) {
        const bool is_once = reference.is_one_to_one && share * parent.rows <= 1.5;
        return Occupancy{own.presence(share * parent.rows), is_once ? 1 : kUnbounded};
      };
      for (auto& point : values.points) point.occupancy = drawn(point.occupancy, point.share);
      for (auto& range : values.ranges) range.occupancy = drawn(range.occupancy, range.each);
    }
    if (reference.columns.size() > 1 || reference.match >= 1 || !bounds) return values;
    values.tidy();
    const Distribution missing = uniform(column.type, bounds->second + 1, 1, std::max(parent.rows, 1.0));
    return mixture({{&values, reference.match}, {&missing, 1 - reference.match}});
  }
  return {column.type};
}

/// The rows that `nulls` and `values` leave over.
Distribution pattern_distribution(const scenario::Scenario& scenario, const scenario::Table& table,
                                  const scenario::Column& column) {
  Distribution values{column.type, column.width};
  switch (column.pattern) {
    case Pattern::Sequence:
      values.ranges.push_back({column.min, column.step, std::ceil(table.rows / column.repeat), 1, {1, column.repeat}});
      break;
    case Pattern::Drawn:
      if (column.zipf > 0) {
        add_zipf(column, column.min, column.step, column.distinct, values);
      } else {
        values.ranges.push_back({column.min, column.step, column.distinct, 1});
      }
      break;
    case Pattern::Continuous: {
      const double least_step = column.type.kind == Kind::Decimal ? std::pow(10.0, -column.type.scale) : 1;
      const double step = column.type.is_floating() ? (column.max - column.min) / kContinuum : least_step;
      return uniform(column.type, column.min, step, step > 0 ? (column.max - column.min) / step : 1);
    }
    case Pattern::RandomText:
      values.is_text = true;
      values.ranges.push_back({0, 1, std::min(std::pow(16.0, column.width), kContinuum), 1});
      break;
    case Pattern::After:
      return shifted(converted(column_distribution(scenario, table, *table.find(column.after)), column.type), column);
    case Pattern::Referenced: return drawn_from_parent(scenario, table, column);
    case Pattern::Collection: {
      const scenario::Table entries = entries_of(table, column);
      Contents contents{column.length};
      for (const auto& part : entries.columns)
        contents.parts.push_back(share(column_distribution(scenario, entries, part)));
      return collections_of(column.type, std::move(contents), table.rows);
    }
  }
  for (auto& range : values.ranges) {
    if (range.step < 0) std::tie(range.first, range.step) = std::pair(range.last(), -range.step);
  }
  return values;
}

/// The path of a row's file, or its position.
Column hidden_column(const scenario::Table& table, const Attribute& attribute) {
  constexpr int kUsualPath = 120;
  const bool is_file = attribute.type.is_string();
  const double count = std::max(1.0, is_file ? table.files : table.rows);
  Distribution values = uniform(attribute.type, 0, 1, count, {1, std::ceil(table.rows / count)});
  values.width = is_file ? kUsualPath : 0;
  return {.values = share(std::move(values)), .variable = attribute.id, .is_ordered = true};
}

}  // namespace

Distribution column_distribution(const scenario::Scenario& scenario, const scenario::Table& table,
                                 const scenario::Column& column) {
  if (column.measurement) return measured_distribution(column, table.rows);
  Distribution rest = pattern_distribution(scenario, table, column);
  rest.tidy();
  if (column.values.empty() && column.nulls == 0) return rest;
  Distribution listed = rest.blank();
  listed.nulls = column.nulls;
  for (const auto& [value, part] : column.values) {
    if (is_null(value)) {
      listed.nulls += part;
    } else {
      listed.points.push_back({value, part, {1, std::max(1.0, table.rows)}});
    }
  }
  const double listed_share = listed.tidy();
  return listed_share > 1 - 1e-9 ? listed : mixture({{&listed, listed_share}, {&rest, 1 - listed_share}});
}

Relation table_relation(const scenario::Scenario& scenario, const Node& scan) {
  const scenario::Table& table = *scenario.find(scan.as<Scan>()->table->name);
  const Attributes& all = scan.as<Scan>()->all_columns;
  IdSet wanted = ids_of(scan.output);
  add_references(scan.as<Scan>()->partition_filter, wanted);
  add_references(scan.as<Scan>()->found_by, wanted);
  Slice slice{table.rows};
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!wanted.contains(all[i].id)) continue;
    if (i >= table.columns.size()) {
      slice.columns[all[i].id] = hidden_column(table, all[i]);
      continue;
    }
    const scenario::Column& described = table.columns[i];
    Column& column = slice.columns[all[i].id];
    column = {.values = share(column_distribution(scenario, table, described)),
              .variable = all[i].id,
              .is_ordered = is_in_file_order(table, described),
              .table = &table,
              .described = &described,
              .source = all[0].id,
              .source_rows = table.rows,
              .follows_sample = described.measurement && described.measurement->cells};
    if (!described.after.empty() && table.find(described.after) != nullptr)
      column.offset = {all[table.find(described.after) - table.columns.data()].id, share(offset_amount(described))};
  }
  Relation relation;
  relation.add(std::move(slice));
  return relation;
}

}  // namespace joinsim::profile
