#include "profile/file_layout.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"
#include "profile/filter.h"
#include "profile/table.h"

namespace joinsim::profile {
namespace {

/// A part of a table in which the rows that are looked for lie evenly.
struct Region {
  double span = 1;     // its share of the table
  double reached = 1;  // the share of the table, within it, whose files have a value that those rows have
  double rows = 1;     // its share of those rows
};
using Regions = std::vector<Region>;

bool is_among(const std::vector<std::string>& names, const scenario::Column& column) {
  return std::ranges::any_of(names, [&](const std::string& name) { return same_name(name, column.name); });
}

/// Regions that are about as crowded are taken together.
Regions merged(const Regions& regions) {
  std::map<double, Region> by_density;
  for (const Region& region : regions) {
    if (!(region.rows > 0 && region.span > 0)) continue;
    Region& sum =
        by_density.try_emplace(std::round(std::log2(region.rows / region.span)), Region{0, 0, 0}).first->second;
    sum = {sum.span + region.span, sum.reached + region.reached, sum.rows + region.rows};
  }
  Regions result;
  for (const auto& entry : by_density) result.push_back(entry.second);
  return result;
}

Regions regions_along(const Distribution& all, double all_rows, const Distribution& found, double found_rows,
                      double cells) {
  const double values = std::max(1.0, all.distinct(all_rows));
  const bool has_cell_for_each = cells >= values - 0.5;
  const double cell = has_cell_for_each ? 0 : 1 / cells;
  Regions regions{{std::max(all.nulls, cell), std::max(all.nulls, cell), found.nulls}};
  std::map<double, Region> by_cell;
  for (const Point& point : found.points) {
    const double span = std::max(all.point_for(point.value).share, cell);
    const bool has_place = !has_cell_for_each && !std::isnan(point.number);
    const double place =
        has_place ? std::floor(all.share_below(point.number) * cells) : -1.0 - static_cast<double>(by_cell.size());
    Region& region = by_cell.try_emplace(place, Region{span, 0, 0}).first->second;
    region.reached += (region.span - region.reached) * point.occupancy.presence(point.share * found_rows);
    region.rows += point.share;
  }
  for (const auto& entry : by_cell) regions.push_back(entry.second);
  for (const Range& range : found.ranges) {
    constexpr double kRounding = 1e-6;
    const double from = all.share_below(range.first), to = all.share_below(range.last(), true), inside = to - from;
    const double whole_cells = std::ceil(to * cells - kRounding) - std::floor(from * cells + kRounding);
    const double span = std::min(1.0, std::max(inside, whole_cells * cell));
    const double present = range.count * range.occupancy.presence(range.each * found_rows);
    const double there = std::max({1.0, values * inside, present});
    const double missed = std::pow(1 - present / there, std::max(1.0, there / std::max(1.0, span * cells)));
    regions.push_back({span, span * (1 - missed), range.share});
  }
  return merged(regions);
}

Regions regions_of(const std::vector<FileLayout::Cut>& layout, double all_rows, const Relation& rows,
                   const Attributes& columns) {
  Regions regions(1);
  for (const FileLayout::Cut& cut : layout) {
    const auto own = std::ranges::find(columns, cut.column, &Attribute::name);
    if (own == columns.end()) continue;
    Regions finer;
    for (const Region& part : regions_along(*cut.values, all_rows, rows.values_of(*own), rows.rows(), cut.cells)) {
      for (const Region& whole : regions)
        finer.push_back({whole.span * part.span, whole.reached * part.reached, whole.rows * part.rows});
    }
    regions = merged(finer);
  }
  return regions;
}

/// A test of a bare column against constants, which a least and a greatest value can answer.
bool suits_statistics(const ExprPtr& test) {
  if (test->calls(Op::And, Op::Or, Op::Not)) return std::ranges::all_of(test->args, suits_statistics);
  const bool is_known = is_comparison(test->op()) || test->calls(Op::In, Op::InSet, Op::IsNull);
  return is_known &&
         std::ranges::all_of(test->args, [](const ExprPtr& arg) { return arg->is<Attribute, Literal>(); }) &&
         referenced(test).size() == 1;
}

}  // namespace

bool is_in_file_order(const scenario::Table& table, const scenario::Column& column) {
  if (table.buckets && table.buckets->sorted) return same_name(table.buckets->by[0], column.name);
  if (!table.clustered_by.empty() && !table.is_jdbc())
    return table.clustered_by.size() == 1 && is_among(table.clustered_by, column);
  if (column.measurement) return column.measurement->is_sorted;
  return column.pattern == scenario::Pattern::Sequence && column.step > 0;
}

FileLayout::FileLayout(const scenario::Scenario& scenario, const scenario::Table& table)
    : rows_(table.rows), files_(std::max(1.0, table.files)) {
  const auto values_of = [&](const scenario::Column& column) {
    return share(column_distribution(scenario, table, column));
  };
  std::vector<Cut> partitions;
  double files_each = files_;
  bool are_in_order = true;
  for (const std::string& name : table.partitioned_by) {
    const scenario::Column& column = *table.find(name);
    Cut& cut = partitions.emplace_back(Cut{column.name, values_of(column)});
    cut.cells = std::max(1.0, cut.values->distinct(rows_));
    files_each = std::max(1.0, files_each / cut.cells);
    are_in_order = are_in_order && is_in_file_order(table, column);
  }
  layouts_ = {partitions};
  for (const scenario::Column& column : table.columns) {
    if (is_among(table.clustered_by, column)) {
      const double cells = std::pow(files_each, 1 / static_cast<double>(table.clustered_by.size()));
      layouts_[0].push_back({column.name, sorted_[column.name] = values_of(column), cells});
    } else if (!table.buckets && is_in_file_order(table, column) && !is_among(table.partitioned_by, column)) {
      layouts_.push_back(are_in_order ? std::vector<Cut>() : partitions);
      layouts_.back().push_back(
          {column.name, sorted_[column.name] = values_of(column), are_in_order ? files_ : files_each});
    }
  }
}

double FileLayout::share_holding(const Relation& rows, const Attributes& columns) const {
  if (!(rows.rows() > 0 && rows_ > 0)) return 0;
  double least = 1;
  for (const std::vector<Cut>& layout : layouts_) {
    double share = 0;
    for (const Region& region : regions_of(layout, rows_, rows, columns)) {
      const double files = std::max(1.0, region.span * files_), found = region.rows * rows.rows();
      const double hit = found <= 1 ? found / files : 1 - std::pow(1 - 1 / files, found);
      share += std::min(region.reached, region.span * hit);
    }
    least = std::min(least, share);
  }
  return std::min(1.0, std::max({least, std::min(1.0, rows.rows()) / files_, rows.rows() / rows_}));
}

double FileLayout::share_not_skipped(const ExprPtr& condition) const {
  Exprs tests = conjuncts(condition);
  std::erase_if(tests, [&](const ExprPtr& test) {
    return !suits_statistics(test) ||
           !std::ranges::all_of(referenced(test), [&](const Attribute& read) { return sorted_.contains(read.name); });
  });
  if (tests.empty() || !(rows_ > 0)) return 1;
  Slice all{rows_};
  for (const Attribute& read : referenced(tests)) all.columns[read.id] = {sorted_.at(read.name), read.id};
  const scenario::Scenario nothing_described;
  Context context{nothing_described};
  Relation passing = keep({{all}}, conjunction(tests), context);
  if (!(passing.rows() > 0)) return 0;
  // A file is opened if its bounds allow a value, whether or not it holds a row with that value.
  passing.scale(std::max(1.0, 1 / passing.rows()));
  double least = 1;
  for (const std::vector<Cut>& layout : layouts_) {
    double share = 0;
    for (const Region& region : regions_of(layout, rows_, passing, referenced(tests))) share += region.reached;
    least = std::min(least, share);
  }
  return least;
}

}  // namespace joinsim::profile
