#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.h"
#include "sim/prediction.h"
#include "sim/task.h"

namespace joinsim::sim {

/// A table that an earlier statement of the script cached or stored.
struct MadeTable {
  scenario::Table table;
  std::shared_ptr<const TaskCounts> tasks;  // that wrote it, and a cache has a block for each
  std::shared_ptr<const std::vector<double>> shares;
  double executors = 1;  // that hold its blocks
  Bytes in_memory;
  CacheResult result;
  bool is_listed = false;  // the script asked for it with CACHE TABLE
  bool is_dropped = false;
};

/// What a script has made so far. Caches share each executor's pool with its tasks, and the block that was used
/// longest ago goes to disk first (MemoryStore).
class MadeTables {
 public:
  explicit MadeTables(const MemoryPool& pool) : pool_(pool) {}

  void add(MadeTable made);
  void drop(const std::string& name);
  /// Null for any other table.
  [[nodiscard]] const MadeTable* find(const std::string& name) const;

  /// The share of a new cache that goes to disk.
  [[nodiscard]] double overflow(const MadeTable& made) const;
  /// The share that a scan finds on disk. It brings those blocks back, as far as there is room.
  double read(const std::string& name);
  /// Tasks have taken this much of each executor's pool.
  void make_room(Bytes for_tasks);

  [[nodiscard]] Bytes on_each_executor() const;
  [[nodiscard]] std::vector<CacheResult> caches() const;

 private:
  void load(MadeTable& made);
  void evict_to(Bytes on_each);

  const MemoryPool& pool_;
  std::vector<MadeTable> tables_;  // the one that was used last comes last
};

}  // namespace joinsim::sim
