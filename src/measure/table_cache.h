#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "scenario/scenario.h"

namespace joinsim::measure {

using namespace data;

/// Measured tables, so that a file is read once for all the trials of a command, and again only when it has changed.
/// It may be called from several threads.
class TableCache {
 public:
  /// Fills in the rows, size, files and the columns' types of each table that has `data` or `path`, if the query can
  /// reach it.
  void open(scenario::Scenario& scenario);
  /// Then fills in their columns' distributions.
  void measure(scenario::Scenario& scenario);

  /// Drops the tables that were not asked for since the last call.
  void forget_unused();

 private:
  struct Entry {
    std::string version;
    std::shared_ptr<const StoredTable> stored;
    std::shared_ptr<const Measured> measured;
    bool was_used = false, is_part = false;
  };

  Entry& entry_of(const scenario::Table& table);

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // by what the rows depend on
};

}  // namespace joinsim::measure
