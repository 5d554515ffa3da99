#pragma once

#include <functional>
#include <optional>

#include "plan/node.h"

// What partition pruning and bloom filters share: one side of a join filters the other before it is shuffled.
namespace joinsim::planner {

inline bool is_runtime_filter(const Expr& expr, RuntimeFilter::Method method) {
  return expr.is<RuntimeFilter>() && expr.as<RuntimeFilter>()->method == method;
}

/// Whether rows of that side that match nothing can be dropped early.
bool can_prune_side(const Join& join, Side side);

/// Whether Spark expects the test to drop most rows.
bool is_likely_selective(const ExprPtr& test);

/// A key, restated over the scan that it comes from.
struct Lineage {
  ExprPtr key;
  NodePtr scan;
};

std::optional<Lineage> trace_to_scan(const ExprPtr& key, const NodePtr& node);

/// A filter for that side's key by the other side's, or null.
using KeyFilter = std::function<ExprPtr(const NodePtr& join, Side side, const ExprPtr& key, const ExprPtr& other_key)>;

/// For each pair of keys of each join, tries to filter the left side and failing that the right.
NodePtr with_key_filters(const NodePtr& plan, const KeyFilter& make_filter);

}  // namespace joinsim::planner
