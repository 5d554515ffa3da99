#include "sim/listing.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "plan/subqueries.h"
#include "sim/store.h"
#include "sim/table_files.h"

namespace joinsim::sim {
namespace {

/// A catalog knows its partitions, so only those that a constant test keeps are listed. A path is listed whole.
double share_listed(const NodePtr& node, const scenario::Table& table, profile::Profiler& profiler) {
  const ExprPtr& filter = node->as<Scan>()->partition_filter;
  if (!table.catalog || !filter || has_subquery(filter) || !(table.rows > 0)) return 1;
  return profiler.rows(node) / table.rows;
}

Seconds time_to_list(const scenario::Table& table, double share, const Environment& env, const Cluster& cluster) {
  using model::Cost;
  model::Work unused;
  model::Meter meter(cluster.model, unused, 0);
  const double files = std::ceil(table.files * share);
  const bool has_manifest = table.is_lake();
  const double folders = has_manifest ? 1 : std::ceil(folders_of(env.scenario, table) * share);
  // Many folders are listed by a job, with a task for each.
  const scenario::Store store = cluster.hardware.store;
  const bool is_job =
      folders > env.conf.get(spark::kParallelListingThreshold) && !lists_trees(store, env.conf.version());
  const double in_turn = is_job ? std::ceil(folders / std::max(1.0, cluster.executors.live_slots())) : folders;
  count_store_wait(
      store, listing_requests(store, env.conf.version(), table.catalog, has_manifest ? 1 : files, folders, in_turn), {},
      meter);
  if (is_job) {
    meter.add(Cost::StageStart, 1);
    meter.add(Cost::TaskLaunch, in_turn);
    meter.add(Cost::DriverTask, folders);
  }
  meter.add(Cost::FileSplit, files);
  return meter.take();
}

}  // namespace

Listing list_files(const NodePtr& plan, Environment& environment, const Cluster& cluster) {
  std::map<const scenario::Table*, double> shares;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    const auto* scan = node->as<Scan>();
    if (scan == nullptr || scan->table->is_values) return;
    const scenario::Table& table = environment.table_of(*scan);
    if (!table.read_time && !table.is_jdbc() && !is_cache_format(table.format))
      shares[&table] = std::max(shares[&table], share_listed(node, table, environment.profiler));
  });
  Listing listing;
  for (const auto& [table, share] : shares) {
    listing.time += time_to_list(*table, share, environment, cluster);
    listing.files += std::ceil(table->files * share);
  }
  listing.heap = cluster.model.machine.listed_file * listing.files;
  return listing;
}

}  // namespace joinsim::sim
