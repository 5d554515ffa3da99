#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// The values that a column's description implies.
Distribution column_distribution(const scenario::Scenario& scenario, const scenario::Table& table,
                                 const scenario::Column& column);

/// Every row of a scan's table, with the columns that it reads.
Relation table_relation(const scenario::Scenario& scenario, const Node& scan);

}  // namespace joinsim::profile
