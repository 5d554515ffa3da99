#pragma once

#include <unordered_map>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"

namespace joinsim::planner {

/// One position of a sort order. Its expressions are equal in every row.
struct OrderKey {
  Exprs equal_exprs;
  bool ascending = true, nulls_first = true;
};

/// How Spark knows a physical node's rows to be laid out.
struct Properties {
  std::vector<Partitioning> partitionings;  // each is true; none if unknown
  std::vector<OrderKey> ordering;

  [[nodiscard]] bool is_single() const;
  /// Rows that agree on `keys` share a partition.
  [[nodiscard]] bool is_clustered_by(const Exprs& keys) const;
  [[nodiscard]] bool is_sorted_by(const std::vector<SortKey>& keys) const;
};

class PropertyCache {
 public:
  explicit PropertyCache(const Conf& conf) : conf_(conf) {}
  const Properties& of(const NodePtr& physical);

 private:
  Properties derive(const Node& node);
  Properties of_scan(const Node& node);
  Properties of_sequence(const Sequence& range);
  Properties of_join(const Node& node);
  Properties of_union(const Node& node);

  const Conf& conf_;
  std::unordered_map<NodePtr, Properties> known_;
};

/// Those of `output` that are the table's bucket columns, in the buckets' order.
Exprs bucket_keys(const CatalogTable& table, const Attributes& output);

}  // namespace joinsim::planner
