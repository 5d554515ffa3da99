#pragma once

#include "plan/node.h"

namespace joinsim::planner {

/// The same logical plan with new ids for all its columns, so that both can stand in one query. Its subqueries' plans,
/// and its references to outer columns, stay as they are.
NodePtr with_new_ids(const NodePtr& plan, int& next_id);

}  // namespace joinsim::planner
