#pragma once

#include <functional>

#include "plan/node.h"

namespace joinsim::planner {

/// What is known about whether a node has rows.
struct RowKnowledge {
  std::function<bool(const NodePtr&)> is_empty, has_rows, has_null_key;
};

/// Replaces an operator by what is left of it when an input has no rows. Spark's PropagateEmptyRelation, and
/// AQEPropagateEmptyRelation once stages have been measured.
///
///     Join LeftOuter, a.k = b.k    =>  Project a.*, NULL AS k, NULL AS y
///     :- a                             +- a
///     +- EmptyRelation [k, y]
///
/// An aggregate with no keys stays, since it gives a row even then.
NodePtr propagate_empty(const NodePtr& plan, const RowKnowledge& known);

}  // namespace joinsim::planner
