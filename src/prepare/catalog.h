#pragma once

#include "plan/catalog.h"
#include "scenario/scenario.h"
#include "sql/analyze.h"

namespace joinsim::prepare {

/// What Spark would know of a complete scenario's tables. This is the only way from the truth to the planner.
Catalog catalog_of(const scenario::Scenario& scenario);

/// The scenario's functions, and no tables.
Catalog catalog_of_functions(const scenario::Scenario& scenario);

/// Names, types and rough sizes alone, for finding out what a query needs before the scenario is complete.
Catalog outline_catalog_of(const scenario::Scenario& scenario);

/// A query resolved against a complete scenario's tables.
sql::Analysis analyze(const std::string& query, const scenario::Scenario& scenario);

/// As CatalogTable::share_in_partitions. A table that a script makes has the rows of `made_by`.
std::function<double(const Node&, const ExprPtr&)> file_lister(const scenario::Scenario& scenario,
                                                               const scenario::Table& table,
                                                               const NodePtr& made_by = nullptr);

}  // namespace joinsim::prepare
