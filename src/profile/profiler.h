#pragma once

#include <map>
#include <memory>
#include <set>

#include "plan/node.h"
#include "profile/group.h"
#include "profile/join.h"
#include "profile/partitions.h"
#include "profile/profile_cache.h"

namespace joinsim::profile {

/// The truth about each node of a physical plan. Its cost does not depend on the number of rows.
class Profiler {
 public:
  /// The scenario must be complete, and must outlive the profiler. `shared` is used if it suits the scenario.
  explicit Profiler(const scenario::Scenario& scenario, const std::shared_ptr<ProfileCache>& shared = nullptr);

  const Relation& of(const NodePtr& node) { return *entry(node).relation; }
  double rows(const NodePtr& node) { return of(node).rows(); }
  /// The mean size of the node's rows as UnsafeRows.
  Bytes row_size(const NodePtr& node);
  /// How many different combinations of `keys` its rows have.
  double groups(const NodePtr& node, const Attributes& keys);
  /// Its rows in each hash partition, by the first of `key_options` that can tell.
  PartitionRows hashed_rows(const NodePtr& node, const std::vector<Exprs>& key_options, int partitions);
  /// For whatever else is worked out from its rows.
  Answers& answers(const NodePtr& node) { return *entry(node).answers; }
  /// For a join, the pairs of rows with equal keys; without keys, all pairs.
  double key_matches(const NodePtr& join) { return entry(join).key_matches; }
  /// The rows that an Exchange sends to each partition.
  PartitionRows partition_rows(const NodePtr& exchange);

  /// The share of a table that lies in the files which hold one of a plan's rows. Those have the table's columns.
  double share_touched(const std::string& table, const NodePtr& found);

  /// Says among how many tasks the rows of a group are spread at a partial aggregate or limit. Call it before of().
  void set_parts(const NodePtr& partial, double parts) {
    parts_[partial] = parts;
    signatures_.erase(partial);
  }

  Context& context() { return context_; }

 private:
  Profiler(std::shared_ptr<ProfileCache> cache, const scenario::Scenario& scenario)
      : cache_(std::move(cache)), context_{scenario} {}
  Profiler(const scenario::Scenario& scenario, const std::shared_ptr<ProfileCache>& shared, bool shares);

  const NodeProfile& entry(const NodePtr& node);
  const SignaturePtr& signature(const NodePtr& node);
  NodePtr with_subquery_values(const NodePtr& node);
  NodeProfile profile_of(const NodePtr& node);
  Relation derive(const NodePtr& node);
  Relation scanned(const NodePtr& node);
  void keep_in_touched_files(Relation& bystanders, const Scan& scan, double found_rows, double all_rows);
  JoinProfile joined_to_touched_files(const NodePtr& join, Side side, const NodePtr& scan);
  Relation filtered(Relation input, const ExprPtr& condition);
  Relation runtime_filtered(const Relation& input, const Expr& filter);
  std::vector<Grouping> groupings(const NodePtr& node, const Attributes& keys);
  Relation aggregated(const NodePtr& node);
  Relation top_of_groups(const NodePtr& node);
  Relation united(const Node& node);
  Profiler& ignoring_filters_of(int join_number);
  void apply_observation(const Node& node, const std::string& label, Relation& relation);
  [[nodiscard]] double parts_of(const NodePtr& node) const { return parts_.contains(node) ? parts_.at(node) : 1; }

  std::shared_ptr<ProfileCache> cache_;
  Context context_;
  std::map<NodePtr, SignaturePtr> signatures_;
  std::map<SignaturePtr, std::shared_ptr<const NodeProfile>> known_;
  std::map<NodePtr, double> parts_;
  std::vector<NamedExpr> python_calls_;
  std::set<int> ignored_filters_;  // by the number of their join
  std::map<int, std::unique_ptr<Profiler>> without_filter_;
};

}  // namespace joinsim::profile
