#pragma once

#include <functional>
#include <map>
#include <vector>

#include "plan/node.h"

namespace joinsim::planner {

/// Consecutive mappers whose blocks for one reducer have the same reported size.
struct BlockRun {
  int mappers = 0;
  Bytes size;
};

/// All that the planner ever learns of the truth: what a finished stage reports.
struct StageStatistics {
  double rows = 0;
  Bytes data_size;  // a shuffle's uncompressed rows, or a broadcast's relation
  bool has_null_key = false;

  // Shuffles only. These are the compressed sizes as MapStatus rounds them.
  int mappers = 0;
  std::vector<Bytes> reducer_sizes;
  std::function<std::vector<BlockRun>(int reducer)> blocks;
};

class FinishedStages {
 public:
  void add(int id, StageStatistics statistics) { by_id_[id] = std::move(statistics); }

  /// Null unless `node` is a QueryStage that has finished.
  [[nodiscard]] const StageStatistics* of(const Node& node) const {
    const auto* stage = node.as<QueryStage>();
    const auto found = stage == nullptr ? by_id_.end() : by_id_.find(stage->id);
    return found == by_id_.end() ? nullptr : &found->second;
  }

  /// The same, for shuffles alone.
  [[nodiscard]] const StageStatistics* of_shuffle(const Node& node) const {
    return node.is<QueryStage>() && node.child()->is<Exchange>() ? of(node) : nullptr;
  }

 private:
  std::map<int, StageStatistics> by_id_;
};

}  // namespace joinsim::planner
