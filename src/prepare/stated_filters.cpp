#include "prepare/stated_filters.h"

#include <set>

#include "core/error.h"
#include "core/text.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "planner/simplify_expressions.h"
#include "prepare/catalog.h"

namespace joinsim::prepare {
namespace {

/// One table with every column that the query's conditions read.
std::shared_ptr<const CatalogTable> tested_columns(const NodePtr& analyzed) {
  CatalogTable table{.name = "tested"};
  std::set<std::string> names;
  for_each_node_with_subqueries(analyzed, [&](const NodePtr& node) {
    if (!node->is<Filter, Join>()) return;
    for (const Attribute& read : referenced(expressions_of(*node))) {
      if (names.insert(lower(read.name)).second) table.columns.push_back({read.name, read.type});
    }
  });
  return std::make_shared<const CatalogTable>(std::move(table));
}

}  // namespace

void restate_filters(scenario::Scenario& scenario, const NodePtr& analyzed, const sql::Semantics& semantics) {
  if (scenario.filters.empty()) return;
  Catalog catalog = catalog_of_functions(scenario);
  catalog.tables = {tested_columns(analyzed)};
  planner::RuleContext context{scenario.conf};
  for (const auto& [key, share] : std::map(scenario.filters)) {
    try {
      const NodePtr query = planner::simplify_expressions(
          sql::analyze("SELECT * FROM tested WHERE " + key, catalog, semantics).plan, context);
      for_each_node(query, [&, kept = share](const NodePtr& node) {
        if (const auto* filter = node->as<Filter>())
          scenario.filters.try_emplace(to_plain_string(filter->condition), kept);
      });
    } catch (const InputError&) {
      continue;  // It may still match as it stands, as one that reads a subquery's columns does.
    }
  }
}

}  // namespace joinsim::prepare
