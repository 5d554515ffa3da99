#pragma once

#include <vector>

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// A key with more rows than an average partition, or the key with most rows.
struct HeavyKey {
  int partition = 0;
  double rows = 0;
  std::size_t slice = 0;
  struct Part {
    int variable = 0;
    DataType type;  // columns of one variable may differ in type
    Value value;
  };
  std::vector<Part> parts;
};

struct PartitionRows {
  std::vector<double> rows;
  std::vector<HeavyKey> heavy_keys;  // most rows first
};

/// The rows that Spark's hash sends to each partition. `key_options` are equal wherever an outer join has not padded
/// them, and each slice uses the first that it has. Keys that are too many to hash one by one fall as chance has it.
PartitionRows hash_partition_rows(const Relation& relation, const std::vector<Exprs>& key_options, int partitions,
                                  Context& context);

/// The same for the other schemes.
PartitionRows unhashed_partition_rows(const Relation& relation, const Partitioning& partitioning);

}  // namespace joinsim::profile
