#include "prepare/catalog.h"

#include <cmath>

#include "planner/estimate.h"
#include "profile/file_layout.h"
#include "profile/filter.h"
#include "profile/profiler.h"
#include "profile/table.h"

namespace joinsim::prepare {
namespace {

CatalogTable schema_of(const scenario::Table& table) {
  CatalogTable entry{.name = table.name,
                     .format = table.format,
                     .file_bytes = table.size,
                     .partition_columns = table.partitioned_by,
                     .merges_on_read = table.merges_on_read};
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
  } else if (table.is_jdbc()) {
    entry.size_is_known = false;
  } else if (entry.in_catalog && scenario.conf.get(spark::kCboEnabled)) {
    entry.stored_bytes = table.size;
    entry.stored_rows = std::round(table.rows);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      entry.columns[i].statistics =
          analyzed(profile::column_distribution(scenario, table, table.columns[i]), table.rows);
    }
  }
}

/// The share of the rows whose partitions pass what the filter says of those alone.
double share_in_partitions(const std::map<std::string, profile::DistributionPtr>& partitions, double rows,
                           const Node& scan, const ExprPtr& filter) {
  profile::Slice all{rows};
  for (const auto& attribute : scan.output) {
    if (partitions.contains(attribute.name)) all.columns[attribute.id] = {partitions.at(attribute.name), attribute.id};
  }
  Exprs known = planner::partition_conditions(*scan.as<Scan>(), filter);
  std::erase_if(known, [](const ExprPtr& part) { return has_subquery(part) || part->summary.has_constant_subquery; });
  const scenario::Scenario nothing_described;
  profile::Context context{nothing_described};
  return rows > 0 ? profile::keep({{all}}, conjunction(known), context).rows() / rows : 0;
}

void add_lake_layout(const scenario::Scenario& scenario, const scenario::Table& table, CatalogTable& entry) {
  if (table.format != "iceberg") return;
  entry.listed_rows = table.rows;
  for (const std::string& name : table.partitioned_by)
    entry.partition_values.push_back(
        profile::column_distribution(scenario, table, *table.find(name)).distinct(table.rows));
}

}  // namespace

std::function<double(const Node&, const ExprPtr&)> file_lister(const scenario::Scenario& scenario,
                                                               const scenario::Table& table, const NodePtr& made_by) {
  std::map<std::string, profile::DistributionPtr> partitions;
  for (const auto& name : table.partitioned_by) {
    const scenario::Column& column = *table.find(name);
    partitions[column.name] = profile::share(
        made_by ? profile::Profiler(scenario).of(made_by).values_of(made_by->output[&column - table.columns.data()])
                : profile::column_distribution(scenario, table, column));
  }
  const auto statistics =
      table.is_lake() && !made_by ? std::make_shared<const profile::FileLayout>(scenario, table) : nullptr;
  return [partitions, statistics, rows = table.rows](const Node& scan, const ExprPtr& filter) {
    return share_in_partitions(partitions, rows, scan, filter) *
           (statistics ? statistics->share_not_skipped(filter) : 1);
  };
}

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
    if (table.is_made) continue;
    CatalogTable entry = schema_of(table);
    entry.in_catalog = table.catalog;
    add_statistics(scenario, table, entry);
    if (table.buckets && table.catalog) {
      entry.buckets = table.buckets->count;
      entry.bucket_columns = table.buckets->by;
      entry.has_one_sorted_file_per_bucket = table.buckets->sorted && table.files <= table.buckets->count;
    }
    entry.share_in_partitions = file_lister(scenario, table);
    add_lake_layout(scenario, table, entry);
    // A printed plan shows what Spark made of the table's log.
    if (scenario.is_plan) entry.format = table.file_format();
    catalog.tables.push_back(std::make_shared<CatalogTable>(std::move(entry)));
  }
  return catalog;
}

}  // namespace joinsim::prepare
