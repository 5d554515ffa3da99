#pragma once

#include <string>

#include "scenario/scenario.h"

// A query copied from production names real catalogs and places. The job's must reach only the job's own tables.
namespace joinsim::exporting {

/// What the job calls a table: one name, with no catalog or database.
std::string local_name(const scenario::Scenario& scenario, const std::string& dotted_name);

struct ConfinedQuery {
  std::string text;
  std::string target;  // the table that it writes, if any
  bool creates = false;
};

/// The scenario's query as one statement with local names, and with no place or options for a table that it creates.
ConfinedQuery confined_query(const scenario::Scenario& scenario);

}  // namespace joinsim::exporting
