#include "planner/storage_partitions.h"

#include <algorithm>
#include <cmath>

namespace joinsim::planner {
namespace {

/// Whether one key is to the left side what the other is to the right.
bool correspond(const ExprPtr& left, const ExprPtr& right, const Join& join) {
  if (left->op() != right->op() || (left->calls(Op::Pmod) && !same_expr(left->args[1], right->args[1]))) return false;
  const Attributes of_left = referenced(left), of_right = referenced(right);
  return std::ranges::equal(of_left, of_right, [&](const Attribute& a, const Attribute& b) {
    for (std::size_t i = 0; i < join.left_keys.size(); ++i) {
      if (same_expr(join.left_keys[i], column(a)) && same_expr(join.right_keys[i], column(b))) return true;
    }
    return false;
  });
}

}  // namespace

Exprs storage_keys(const CatalogTable& table, const Attributes& output) {
  Exprs keys;
  for (const std::string& name : table.partition_columns) {
    if (const auto own = std::ranges::find(output, name, &Attribute::name); own != output.end())
      keys.push_back(column(*own));
  }
  const Exprs hashed = bucket_keys(table, output);
  if (table.buckets > 0 && hashed.size() == table.bucket_columns.size())
    keys.push_back(call(Op::Pmod, kInt, {call(Op::Hash, kInt, hashed), literal(std::int64_t{table.buckets}, kInt)}));
  return keys;
}

int storage_partitions(const Node& node, const Conf& conf) {
  constexpr double kMostToldApart = 200'000;
  const Scan& scan = *node.as<Scan>();
  const CatalogTable& table = *scan.table;
  const Exprs keys = storage_keys(table, node.output);
  if (!conf.get(spark::kV2BucketingEnabled) || !conf.get(spark::kPreserveDataGrouping) || keys.empty() ||
      table.partition_values.size() != table.partition_columns.size())
    return 0;
  double count = keys.back()->calls(Op::Pmod) ? table.buckets : 1;
  for (std::size_t i = 0; i < table.partition_columns.size(); ++i) {
    if (std::ranges::count(node.output, table.partition_columns[i], &Attribute::name) > 0)
      count *= table.partition_values[i];
  }
  if (scan.partition_filter) count *= table.share_in_partitions(node, scan.partition_filter);
  return static_cast<int>(std::clamp(std::round(count), 1.0, kMostToldApart));
}

int common_partitions(const Join& join, const Properties& left, const Properties& right, const Conf& conf) {
  const auto is_grouped = [](const Partitioning& known) { return known.scheme == Partitioning::Scheme::Grouped; };
  for (const Partitioning& a : left.partitionings) {
    for (const Partitioning& b : right.partitionings) {
      if (!is_grouped(a) || !is_grouped(b) || (a.count != b.count && !conf.get(spark::kV2PushPartValues))) continue;
      if (conf.get(spark::kRequireAllClusterKeysForCoPartition) && referenced(a.keys).size() != join.left_keys.size())
        continue;
      if (std::ranges::equal(a.keys, b.keys,
                             [&](const ExprPtr& own, const ExprPtr& other) { return correspond(own, other, join); }))
        return std::max(a.count, b.count);
    }
  }
  return 0;
}

}  // namespace joinsim::planner
