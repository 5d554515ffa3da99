#include "prepare/catalog.h"

#include <cmath>

#include "profile/filter.h"
#include "profile/table.h"

namespace joinsim::prepare {
namespace {

CatalogTable schema_of(const scenario::Table& table) {
  CatalogTable entry{.name = table.name,
                     .format = table.file_format(),
                     .file_bytes = table.size,
                     .partition_columns = table.partitioned_by};
  for (const auto& column : table.columns) entry.columns.push_back({column.name, column.type});
  return entry;
}

ColumnStatistics analyzed(const profile::Distribution& values, double rows) {
  ColumnStatistics statistics{std::round(values.distinct(rows)), std::round(values.nulls * rows)};
  statistics.average_length = values.mean_length(1);
  if (const auto bounds = values.type.is_string() ? std::nullopt : values.bounds()) {
    statistics.min = bounds->first;
    statistics.max = bounds->second;
  }
  return statistics;
}

/// With the cost-based optimiser on, a catalog table is taken to be analysed unless its `stats` say otherwise.
void add_statistics(const scenario::Scenario& scenario, const scenario::Table& table, CatalogTable& entry) {
  if (table.stats) {
    entry.size_is_known = !table.stats->unknown;
    entry.stored_bytes = table.stats->size;
    entry.stored_rows = table.stats->rows;
  } else if (table.data) {
    entry.is_values = true;
    entry.stored_rows = table.rows;
  } else if (entry.in_catalog && scenario.conf.get(spark::kCboEnabled)) {
    entry.stored_bytes = table.size;
    entry.stored_rows = std::round(table.rows);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      entry.columns[i].statistics =
          analyzed(profile::column_distribution(scenario, table, table.columns[i]), table.rows);
    }
  }
}

std::function<double(const Node&, const ExprPtr&)> partition_lister(const scenario::Scenario& scenario,
                                                                    const scenario::Table& table) {
  std::map<std::string, profile::DistributionPtr> partitions;
  for (const auto& name : table.partitioned_by) {
    const scenario::Column& column = *table.find(name);
    partitions[column.name] = profile::share(profile::column_distribution(scenario, table, column));
  }
  return [partitions, rows = table.rows](const Node& scan, const ExprPtr& filter) {
    profile::Slice all{rows};
    for (const auto& attribute : scan.output) {
      if (partitions.contains(attribute.name))
        all.columns[attribute.id] = {partitions.at(attribute.name), attribute.id};
    }
    Exprs known = conjuncts(filter);
    std::erase_if(known, [](const ExprPtr& part) { return has_subquery(part) || part->summary.has_constant_subquery; });
    const scenario::Scenario nothing_described;
    profile::Context context{nothing_described};
    return rows > 0 ? profile::keep({{all}}, conjunction(known), context).rows() / rows : 0;
  };
}

}  // namespace

Catalog catalog_of_functions(const scenario::Scenario& scenario) {
  Catalog catalog;
  for (const auto& [name, function] : scenario.functions)
    catalog.functions.push_back({name, function.python, function.returns});
  return catalog;
}

Catalog outline_catalog_of(const scenario::Scenario& scenario) {
  constexpr Bytes kTypicalRow{100};
  Catalog catalog = catalog_of_functions(scenario);
  for (const auto& table : scenario.tables) {
    CatalogTable entry = schema_of(table);
    entry.is_open = !table.is_measured();
    if (!table.size_given && entry.is_open) entry.file_bytes = kTypicalRow * table.rows;
    catalog.tables.push_back(std::make_shared<CatalogTable>(std::move(entry)));
  }
  return catalog;
}

Catalog catalog_of(const scenario::Scenario& scenario) {
  Catalog catalog = catalog_of_functions(scenario);
  for (const auto& table : scenario.tables) {
    CatalogTable entry = schema_of(table);
    entry.in_catalog = table.catalog;
    add_statistics(scenario, table, entry);
    if (table.buckets && table.catalog) {
      entry.buckets = table.buckets->count;
      entry.bucket_columns = table.buckets->by;
      entry.has_one_sorted_file_per_bucket = table.buckets->sorted && table.files <= table.buckets->count;
    }
    entry.share_in_partitions = partition_lister(scenario, table);
    catalog.tables.push_back(std::make_shared<CatalogTable>(std::move(entry)));
  }
  return catalog;
}

}  // namespace joinsim::prepare
