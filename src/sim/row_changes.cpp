#include "sim/row_changes.h"

#include <cmath>

namespace joinsim::sim {

ChangeResult reach_of(const std::shared_ptr<const RowChange>& change, profile::Profiler& profiler) {
  const scenario::Table& table = *profiler.context().scenario.find(change->table);
  const auto rows_of = [&](const NodePtr& plan) { return plan ? profiler.rows(plan) : 0; };
  const double share = change->found ? profiler.share_touched(table.name, change->found) : 0;
  return {change,      rows_of(change->changed), rows_of(change->inserted), std::round(table.files * share),
          table.files, table.size * share};
}

}  // namespace joinsim::sim
