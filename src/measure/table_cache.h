#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "scenario/complete.h"

namespace joinsim::measure {

/// Tables with real rows or saved measurements, so that a file is read once for all the trials of a request, and for
/// a later request only when it has changed. It may be called from several threads.
class TableCache {
 public:
  /// Fills in the amounts, the storage and the columns' types of each such table that the query can reach.
  void open(scenario::Scenario& scenario);

  /// Starts a request: drops the tables that the last one did not ask for.
  void forget_unused();

 private:
  struct Entry {
    std::string version;
    std::shared_ptr<const data::StoredTable> stored;
    std::shared_ptr<const MeasuredTable> measured;
    bool was_used = false, is_part = false;
  };

  Entry& entry_of(const scenario::Table& table);

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // by what the rows depend on
};

}  // namespace joinsim::measure
