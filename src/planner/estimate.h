#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/stage_statistics.h"

namespace joinsim::planner {

/// What Spark believes about a node's output.
struct Estimate {
  Magnitude size = 0;
  std::optional<Magnitude> rows;
  bool is_runtime = false;                  // measured by a finished stage
  std::map<int, ColumnStatistics> columns;  // by attribute id; only with the cost-based optimiser
};

std::string format_estimate(Magnitude size);

class Estimator {
 public:
  explicit Estimator(const Conf& conf, const FinishedStages* stages = nullptr);

  const Estimate& of(const NodePtr& logical);

  /// Drops the estimates that stood in for stages which had not finished. The rest hold for good.
  void forget_unfinished();

  /// The broadcast threshold that applies to this node's kind of estimate.
  Bytes broadcast_threshold(const NodePtr& logical);
  bool can_broadcast_by_size(const NodePtr& logical);

 private:
  Estimate from_sizes(const NodePtr& node);
  Estimate of_scan(const Node& node, const ExprPtr& partition_filter);
  std::optional<Estimate> of_narrowed_scan(const Node& project);
  Estimate of_join(const Node& node);
  Estimate of_planned(const Planned& planned);
  bool has_unique_side(const Node& join);
  bool has_groups(const NodePtr& node);

  const Conf& conf_;
  const FinishedStages* stages_;
  bool is_cost_based_;
  std::unordered_map<NodePtr, Estimate> known_, for_now_;
  int unfinished_met_ = 0;
  std::unordered_map<NodePtr, bool> has_groups_;
};

/// The cost-based optimiser's estimate, or nothing if an input has no row count (estimate_cbo.cpp).
std::optional<Estimate> estimate_from_rows(const NodePtr& node, Estimator& estimator);

/// rows x the believed row width, and at least 1.
Magnitude size_of_rows(Magnitude rows, const Attributes& output, const std::map<int, ColumnStatistics>& columns = {});

/// Whether it calls Python or tests a bloom filter, neither of which can be done while files are listed.
bool needs_rows(const ExprPtr& expr);

/// What each part of a filter says of the scan's partition columns alone.
Exprs partition_conditions(const Scan& scan, const ExprPtr& condition);

}  // namespace joinsim::planner
