#pragma once

#include <string>

#include "scenario/scenario.h"

namespace joinsim::exporting {

/// A Spark SQL expression for the column's value in row number `id`. It draws by hashing, so a retried task, or a
/// table that refers to this one, computes the same value.
std::string column_sql(const scenario::Scenario& scenario, const scenario::Table& table,
                       const scenario::Column& column);

}  // namespace joinsim::exporting
