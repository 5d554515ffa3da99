#include "measure/resize.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "measure/histogram.h"
#include "measure/measured_table.h"
#include "scenario/columns.h"
#include "scenario/identifiers.h"

namespace joinsim::measure {
namespace {

using scenario::Column;
using scenario::Scenario;
using scenario::Table;

bool is_referred_to(const Scenario& scenario, const Table& table) {
  return std::ranges::any_of(scenario.tables, [&](const Table& child) {
    return &child != &table && std::ranges::any_of(child.references, [&](const scenario::Reference& reference) {
      return reference.columns.size() == 1 && reference.table == table.name;
    });
  });
}

/// A column in its table.
struct Key {
  const Table* table;
  const Column* column;

  [[nodiscard]] bool is_unique() const { return scenario::is_unique(*column, table->measured->outline().rows); }
};

/// The column that this one takes its values from, if it is measured. A unique one is the likeliest source.
std::optional<Key> parent_of(const Scenario& scenario, const Key& key) {
  std::optional<Key> found;
  for (const scenario::Reference& reference : key.table->references) {
    const Table& table = *scenario.find(reference.table);
    const auto place = std::ranges::find(reference.columns, key.column->name);
    if (place == reference.columns.end() || !table.measured) continue;
    const Key parent{&table, table.find(reference.table_columns[place - reference.columns.begin()])};
    if (parent.column != nullptr && parent.column->measurement && (!found || parent.is_unique())) found = parent;
  }
  return found;
}

Key root_of(const Scenario& scenario, Key key) {
  for (int hops = 0; hops < scenario::kMaxAfterChain && !key.column->grows; ++hops) {
    const auto parent = parent_of(scenario, key);
    if (!parent) break;
    key = *parent;
  }
  return key;
}

/// As `date_key` and `week_id` do.
bool sounds_like_time(const std::string& column) {
  const std::string name = '_' + lower(column);
  return std::ranges::any_of(std::array{"_date", "_day", "_week", "_month", "_year", "_time"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

bool has_growing_values(const Scenario& scenario, const Key& key);

/// A name with as many values as a growing id of its table is taken to belong to that id.
bool names_a_growing_id(const Scenario& scenario, const Key& label) {
  constexpr double kFewest = 3;
  const double values = distinct_values(*label.column) + (label.column->nulls > 0 && label.is_unique() ? 1 : 0);
  return values >= kFewest && std::ranges::any_of(label.table->columns, [&](const Column& other) {
           return other.measurement && scenario::sounds_like_id(other.name) &&
                  label.table->reference_of(other.name) == nullptr && distinct_values(other) == values &&
                  has_growing_values(scenario, {label.table, &other});
         });
}

/// Whether more rows would bring more of its values, as they do of orders or users, and not of colours or prices.
bool has_growing_values(const Scenario& scenario, const Key& key) {
  constexpr double kFewest = 100, kManyCategories = 1000, kSparse = 0.1;
  const Column& column = *key.column;
  if (column.grows) return *column.grows;
  if (!column.type.is_bytes() && !(column.type.is_numeric() && scenario::is_discrete(column.type))) return false;
  const double values = distinct_values(column), rows = key.table->measured->outline().rows * (1 - column.nulls);
  const bool is_id = scenario::sounds_like_id(column.name) && !sounds_like_time(column.name);
  const bool is_label = column.type.is_string() && column.measurement->histogram.buckets.empty();
  if (is_label && sounds_like_name(column.name)) return names_a_growing_id(scenario, key);
  if (key.is_unique()) return !is_label || is_id;
  // In a few rows even a category repeats little, so there only the table's own id counts.
  const bool is_own = lower(column.name).find(lower(key.table->name)) != std::string::npos;
  if (values <= kFewest && !column.type.is_bytes() && !is_own && is_referred_to(scenario, *key.table)) return false;
  if (values > kSparse * rows) return is_id || (!is_label && (column.type.is_bytes() || column.measurement->is_sorted));
  // In a table that others refer to, an id that many rows share is a category, such as a product's brand.
  return is_id && values > (is_referred_to(scenario, *key.table) ? kManyCategories : kFewest);
}

/// How one column changes.
struct Change {
  Column* column;
  double measured_rows, rows_factor;
  scenario::Growth growth;
  double spacing;
  bool has_parent;
};

Change change_of(const Scenario& scenario, Table& table, Column& column) {
  const Key root = root_of(scenario, {&table, &column});
  const scenario::Histogram& keys = root.column->measurement->histogram;
  Change change{&column,
                table.measured->outline().rows,
                table.growth,
                {1, 1},
                keys.buckets.empty() ? HUGE_VAL : keys.step / keys.coverage,
                root.column != &column};
  if (root.table->growth == 1 || !has_growing_values(scenario, root)) return change;
  change.growth.factor = root.table->growth;
  if (const auto bounds = value_bounds(*root.column)) {
    const double room =
        (scenario::type_limit(root.column->type) - bounds->first) / (bounds->second - bounds->first + keys.step);
    change.growth = {bounds->first, std::min(change.growth.factor, room)};
  }
  return change;
}

/// Each value becomes a block of neighbouring ones. A hot key keeps its share, and its value while that is in range.
void grow(Column& column, const scenario::Growth& growth, double measured_rows) {
  constexpr double kHot = 5;  // times the mean
  const double values = distinct_values(column);
  const bool is_all_listed = column.measurement->histogram.buckets.empty();
  unlist(column, measured_rows, [&](const Value&, double share) {
    return share * values > kHot && share * measured_rows > kHot && (!is_all_listed || share > 0.01);
  });
  scenario::Histogram& histogram = column.measurement->histogram;
  const double step = histogram.step, base = histogram.buckets.empty() ? growth.origin : histogram.buckets[0].first;
  const auto on_grid = [&](double number) { return base + std::round((growth.grown(number) - base) / step) * step; };
  for (scenario::Bucket& bucket : histogram.buckets) {
    const double first = on_grid(bucket.first), end = on_grid(bucket.first + bucket.count * step);
    bucket = {first, std::max(1.0, std::round((end - first) / step)), bucket.share};
  }
  histogram.distinct = std::max(1.0, std::round(histogram.distinct * growth.factor));
  for (auto& listed : column.values) {
    if (column.type.has_fixed_width() && growth.factor < 1 && to_number(listed.first, column.type) > growth.origin)
      listed.first = from_number(on_grid(to_number(listed.first, column.type)), column.type);
  }
  column.measurement->growth = growth;
  column.after.clear();
}

void apply(const Change& change) {
  constexpr double kNoticeable = 1.05;
  Column& column = *change.column;
  column.measurement->spacing = change.spacing;
  if (change.growth.factor == 1 && change.rows_factor == 1) return;
  const bool is_nearly_unique = 2 * distinct_values(column) > change.measured_rows;
  if (change.growth.factor != 1) grow(column, change.growth, change.measured_rows);
  scenario::Histogram& histogram = column.measurement->histogram;
  const double denser = change.rows_factor / change.growth.factor;
  if (denser > kNoticeable && !histogram.buckets.empty()) {
    histogram.most_rows = HUGE_VAL;
    // The further rows reach keys and amounts that the measured ones happened to miss.
    if (change.has_parent || is_nearly_unique) {
      const double most = change.has_parent ? std::min(1.0, histogram.step / change.spacing) : 1;
      const double reached = std::min(1.0, histogram.coverage / most);
      if (std::isfinite(change.spacing)) histogram.coverage = most * (1 - std::pow(1 - reached, denser));
    }
  }
  fit_pattern(column, change.measured_rows * change.rows_factor);
}

void note_growth(Scenario& scenario, const Table& table) {
  for (const Column& column : table.columns) {
    if (!column.measurement || column.measurement->growth.factor == 1 || column.grows) continue;
    if (table.reference_of(column.name) != nullptr || column.pattern == scenario::Pattern::Sequence) continue;
    scenario.assumptions.push_back(
        {key_of(table, column) + ".grows",
         scenario::guess::GrowingColumn{{table.name, column.name}, distinct_values(column)}});
  }
}

/// A sample's files are small because it is, so they first grow to a usual size. There is one for each partition.
void fit_files(Scenario& scenario, Table& table) {
  const Table& outline = table.measured->outline();
  const bool is_as_measured = table.growth == 1 && (table.partitioned_by.empty() || outline.files > 1);
  if (table.files_given || is_as_measured) return;
  double partitions = table.buckets ? table.buckets->count : 1;
  for (const std::string& name : table.partitioned_by) {
    const Column& column = *table.find(name);
    partitions *= column.measurement ? std::max(1.0, distinct_values(column)) : column.distinct;
  }
  const Bytes file = std::max(scenario::kUsualFileSize, outline.size / std::max(outline.files, 1.0));
  partitions = std::min(partitions, std::max(table.rows, 1.0));
  table.files = std::max(partitions * std::ceil(table.size / file / partitions),
                         std::ceil(outline.files * std::min(1.0, table.growth)));
  scenario.assumptions.push_back(
      {fmt::format("tables.{}.files", table.name), scenario::guess::Files{table.name, table.files}});
}

/// exec and export make a description's rows from plain patterns, and these keep its keys and intervals.
void tie_patterns(const Scenario& scenario, Table& table) {
  for (Column& column : table.columns) {
    if (!column.measurement || column.pattern == scenario::Pattern::Sequence) continue;
    const scenario::Reference* reference = table.reference_of(column.name);
    const Column* base = column.after.empty() ? nullptr : table.find(column.after);
    if (reference != nullptr && reference->match <= 1 && root_of(scenario, {&table, &column}).column != &column) {
      column.pattern = scenario::Pattern::Referenced;
    } else if (base != nullptr && base->measurement) {
      column.pattern = scenario::Pattern::After;
    }
  }
}

}  // namespace

bool sounds_like_name(const std::string& column) { return lower(column).ends_with("name"); }

void fit_amounts(Table& table) {
  const Table& outline = table.measured->outline();
  const double by_size = table.size_given && outline.size.value > 0 ? table.size / outline.size : table.scale;
  if (!table.rows_given) table.rows = std::round(outline.rows * by_size);
  if (outline.rows == 0 && table.rows > 0) {
    throw InputError("tables." + table.name, "it was empty when it was measured, so it cannot stand for a larger table",
                     "Describe it by hand, with `rows` and `columns`");
  }
  table.growth = outline.rows > 0 && table.rows > 0 ? table.rows / outline.rows : 1;
  if (!table.size_given) table.size = Bytes(std::round(outline.size.value * table.growth));
  // `scale` has multiplied the files that the description itself gave.
  if (table.scale != 1 && table.files == std::max(1.0, std::round(outline.files * table.scale)))
    table.files_given = false;
  if (!table.files_given) table.files = outline.files;
}

void resize_tables(Scenario& scenario) {
  std::vector<Change> changes;
  for (Table& table : scenario.tables) {
    for (Column& column : table.columns) {
      if (table.measured && column.measurement) changes.push_back(change_of(scenario, table, column));
    }
  }
  std::ranges::for_each(changes, apply);
  for (Table& table : scenario.tables) {
    if (!table.measured) continue;
    note_growth(scenario, table);
    fit_files(scenario, table);
    if (!table.stored) tie_patterns(scenario, table);
  }
}

}  // namespace joinsim::measure
