#include "profile/stored_rows.h"

#include <algorithm>
#include <cmath>

#include "scenario/complete.h"

namespace joinsim::profile {
namespace {

/// Spark keeps each column of a batch in the smallest of its encodings, if that saves a fifth
/// (CompressibleColumnBuilder).
Bytes cached_bytes(const Distribution& values, double rows, bool is_ordered) {
  constexpr double kBatchRows = 10'000;  // spark.sql.inMemoryColumnarStorage.batchSize
  constexpr double kWorthwhile = 0.8, kSmallStep = 127;
  const DataType& type = values.type;
  const double present = 1 - values.nulls, null_places = 4 * values.nulls;
  if (type.kind == Kind::Boolean) return Bytes(present / 8 + null_places);
  const bool is_wide = !type.has_fixed_width() || type.is_wide_decimal();
  const double plain =
      is_wide ? 4 + std::max(values.mean_length(1) / std::max(present, 1e-9), type.is_wide_decimal() ? 8.0 : 0)
              : default_size(type);
  const bool is_whole = type.is_integer() || type.is_temporal();
  double least = plain;
  if (is_whole || type.is_string()) {
    const double batch = std::clamp(rows, 1.0, kBatchRows);
    const double distinct =
        is_ordered ? std::max(1.0, values.distinct(rows) * batch / std::max(rows, 1.0)) : values.distinct(batch);
    least = std::min(least, plain * distinct / batch + 2);                                      // a dictionary
    if (is_ordered || distinct < 1.5) least = std::min(least, (plain + 4) * distinct / batch);  // runs
    if (const auto bounds = is_whole ? values.bounds() : std::nullopt) {
      const double step = (bounds->second - bounds->first) / (is_ordered ? std::max(rows, 1.0) : 1);
      if (step <= kSmallStep && type.kind != Kind::Timestamp) least = std::min(least, 1.0);  // differences
    }
  }
  return Bytes(present * (least < kWorthwhile * plain ? least : plain) + null_places);
}

}  // namespace

scenario::Table table_of(const Relation& rows, const Attributes& columns, const Write& write, double files) {
  scenario::Table table{
      .name = write.table, .rows = rows.rows(), .files = files, .format = write.format, .is_made = true};
  for (const Attribute& attribute : columns) {
    const Distribution values = rows.values_of(attribute);
    scenario::Column column{.name = attribute.name,
                            .type = attribute.type.has_fixed_width() ? attribute.type : kString,
                            .pattern = values.is_text || attribute.type.is_nested() ? scenario::Pattern::RandomText
                                                                                    : scenario::Pattern::Drawn,
                            .distinct = std::max(1.0, values.distinct(table.rows)),
                            .nulls = values.nulls,
                            .width = static_cast<int>(std::min(values.mean_length(1), 1e9))};
    column.stored_bytes = is_cache_format(write.format)
                              ? cached_bytes(values, table.rows, rows.ordered_share(attribute) > 0.5)
                              : scenario::bytes_on_disk(table, column);
    table.size += *column.stored_bytes * table.rows;
    table.columns.push_back(std::move(column));
  }
  return table;
}

/// Each scan gets variables of its own, or a table joined to itself would seem to pair each row with itself.
Relation read_back(const Relation& rows, const Attributes& columns, const Scan& scan) {
  Relation result;
  for (const Slice& slice : rows.slices) {
    std::map<int, int> variables, sources;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Column& kept = slice.of(columns[i]);
      variables.try_emplace(kept.variable, scan.all_columns[i].id);
      if (kept.source != 0) sources.try_emplace(kept.source, scan.all_columns[i].id);
    }
    const auto renamed = [](const std::map<int, int>& names, int old) {
      return names.contains(old) ? names.at(old) : 0;
    };
    Slice own{slice.rows};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      Column& column = own.columns[scan.all_columns[i].id] = slice.of(columns[i]);
      column.variable = variables.at(column.variable);
      column.source = renamed(sources, column.source);
      column.derived_from = renamed(variables, column.derived_from);
      column.definition = nullptr;
      column.is_padding = false;
      if (column.offset) column.offset->base = renamed(variables, column.offset->base);
      if (column.offset && column.offset->base == 0) column.offset.reset();
    }
    result.add(std::move(own));
  }
  return result;
}

}  // namespace joinsim::profile
