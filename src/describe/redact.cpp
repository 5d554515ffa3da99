#include "describe/redact.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "measure/cells.h"
#include "measure/histogram.h"
#include "scenario/columns.h"

namespace joinsim::describe {
namespace {

/// A value is shared if it has this many rows. In a table so large that it was sampled, it needs as large a share.
bool is_shared(double share, double rows) {
  constexpr double kFewestSharing = 5, kFewestRead = 1 << 18;
  return share * std::min(rows, kFewestRead) > kFewestSharing - 0.5;
}

/// Whether a value is so much heavier than the others that a join on the column would feel it.
bool is_hot_value(double share, double values, double rows) {
  constexpr double kHeavier = 1.5, kDeviations = 4;
  const double mean = rows / std::max(values, 1.0);
  return is_shared(share, rows) && share * rows > std::max(kHeavier * mean, mean + kDeviations * std::sqrt(mean));
}

void set_cells(scenario::Column& column, scenario::Cells cells) {
  column.measurement->cells = std::make_shared<const scenario::Cells>(std::move(cells));
}

void hide_text(scenario::Column& column, double rows) {
  const double values = distinct_values(column);
  measure::unlist(column, rows, [&](const Value&, double share) { return is_hot_value(share, values, rows); });
  for (std::size_t i = 0; i < column.values.size(); ++i)
    column.values[i].first = scenario::hidden_text(i + 1, column.width);
}

double round_unit(double size) { return size > 0 ? std::pow(10.0, std::floor(std::log10(size))) : 1; }

/// Moves the histogram's bounds outwards to multiples of `unit`, since each is some row's value. With `is_flat` it
/// keeps no shape either.
void round_bounds(scenario::Column& column, double rows, double unit, bool is_flat) {
  const scenario::Histogram old = column.measurement->histogram;
  if (old.buckets.empty()) return;
  const double finest = scenario::is_discrete(column.type) ? 1 : std::min(round_unit(old.step), unit / 100);
  const double least_step = std::max({finest, old.is_rounded ? old.step : 0,
                                      column.type.kind == Kind::Decimal ? std::pow(10.0, -column.type.scale) : 0});
  unit = std::max(unit, least_step);
  measure::Rest rest{.has_real_gaps = false,
                     .rows = column.pattern_share() * rows,
                     .distinct = old.distinct,
                     .most_rows = old.most_rows,
                     .step = least_step};
  for (const scenario::Bucket& bucket : old.buckets) {
    const double first = std::floor((is_flat ? old.buckets[0].first : bucket.first) / unit) * unit;
    if (rest.seen.empty() || rest.seen.back().number < first) rest.seen.push_back({first});
    rest.seen.back().rows += bucket.share * rest.rows;
  }
  const double end = std::min((std::floor(old.last() / unit) + 1) * unit, scenario::type_limit(column.type));
  rest.seen.push_back({std::max(rest.seen.back().number, end - least_step), 0});
  measure::set_rest(column, rest);
  measure::fit_pattern(column, rows);
}

/// A hot value keeps its share, in another place. 0 and its neighbours stand for "unknown", and stay.
void hide_numbers(scenario::Column& column, double rows) {
  const double values = distinct_values(column);
  const auto [least, greatest] = value_bounds(column).value_or(std::pair(0.0, 0.0));
  const double unit = round_unit(std::max((greatest - least) / 4, std::max(-least, greatest) / 100));
  measure::unlist(column, rows, [&](const Value&, double share) { return is_hot_value(share, values, rows); });
  round_bounds(column, rows, unit, true);
  double place = std::max(2.0, std::floor(least / unit) * unit);
  for (auto& listed : column.values) {
    if (std::abs(to_number(listed.first, column.type)) > 1) listed.first = from_number(place++, column.type);
  }
  column.after.clear();
  column.measurement->cells.reset();
}

void hide(scenario::Column& column, double rows) {
  for (scenario::Column& part : column.parts) hide(part, std::round(rows * (1 - column.nulls) * column.length));
  if (column.measurement) column.type.is_bytes() ? hide_text(column, rows) : hide_numbers(column, rows);
}

/// Of a column that is not text, in a table whose rows belong to people.
void blur_numbers(scenario::Column& column, double rows, bool rounds_bounds) {
  constexpr std::size_t kMostCells = 64, kRowsInCell = 10;
  measure::unlist(column, rows, [&](const Value&, double share) { return is_shared(share, rows); });
  const auto [least, greatest] = value_bounds(column).value_or(std::pair(0.0, 0.0));
  const double unit = rounds_bounds ? round_unit(std::max(greatest - least, std::abs(greatest) / 100) / 20) : 0;
  if (rounds_bounds && unit > column.measurement->histogram.step) round_bounds(column, rows, unit, false);
  if (const auto cells = column.measurement->cells)
    set_cells(column, measure::coarsened(
                          *cells, std::clamp<std::size_t>(cells->of_rows.size() / kRowsInCell, 1, kMostCells), unit));
}

/// A row's place in the sample would tell its key. Sorted rows also compress better.
void sort_sample(scenario::Table& table) {
  std::vector<scenario::Column*> sampled;
  for (scenario::Column& column : table.columns) {
    if (column.measurement && column.measurement->cells) sampled.push_back(&column);
  }
  if (sampled.empty()) return;
  std::vector<std::uint32_t> order(sampled[0]->measurement->cells->of_rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    for (const scenario::Column* column : sampled) {
      const std::vector<std::uint32_t>& cells = column->measurement->cells->of_rows;
      if (cells[a] != cells[b]) return cells[a] < cells[b];
    }
    return false;
  });
  for (scenario::Column* column : sampled) {
    scenario::Cells cells = *column->measurement->cells;
    std::ranges::transform(order, cells.of_rows.begin(),
                           [&](std::uint32_t row) { return column->measurement->cells->of_rows[row]; });
    cells.index_rows();
    set_cells(*column, std::move(cells));
  }
}

/// The tables that are about people, and those that refer to one, however indirectly.
std::set<std::string> tables_of_people(std::span<const scenario::Table> tables,
                                       std::span<const Disclosure> disclosures) {
  std::set<std::string> names;
  for (bool has_grown = true; has_grown;) {
    const std::size_t before = names.size();
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const auto is_to_people = [&](const scenario::Reference& reference) { return names.contains(reference.table); };
      if (disclosures[i].is_about_people || std::ranges::any_of(tables[i].references, is_to_people))
        names.insert(tables[i].name);
    }
    has_grown = names.size() > before;
  }
  return names;
}

bool is_part_of_key(std::span<const scenario::Table> tables, const scenario::Table& table,
                    const scenario::Column& column) {
  const auto refers_to_it = [&](const scenario::Reference& reference) {
    return reference.table == table.name && std::ranges::count(reference.table_columns, column.name) > 0;
  };
  return table.reference_of(column.name) != nullptr || std::ranges::any_of(tables, [&](const scenario::Table& child) {
           return std::ranges::any_of(child.references, refers_to_it);
         });
}

}  // namespace

void redact(std::span<scenario::Table> tables, std::span<const Disclosure> disclosures) {
  const std::set<std::string> of_people = tables_of_people(tables, disclosures);
  for (std::size_t t = 0; t < tables.size(); ++t) {
    scenario::Table& table = tables[t];
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      scenario::Column& column = table.columns[i];
      const Verdict verdict = disclosures[t].columns[i];
      if (verdict.hides()) hide(column, table.rows);
      if (!column.measurement) continue;
      if (verdict.keep == Keep::SharedValues)
        measure::unlist(column, table.rows, [&](const Value&, double share) { return is_shared(share, table.rows); });
      if (column.type.is_string() && column.measurement->cells)
        set_cells(column, measure::with_listed_texts(*column.measurement->cells, column));
      if (verdict.keep == Keep::Figures && column.type.has_fixed_width() && of_people.contains(table.name)) {
        blur_numbers(
            column, table.rows,
            disclosures[t].is_about_people && column.type.is_numeric() && !is_part_of_key(tables, table, column));
      }
    }
    if (of_people.contains(table.name)) sort_sample(table);
  }
}

}  // namespace joinsim::describe
