#pragma once

#include <nlohmann/json_fwd.hpp>

#include "conf/conf.h"
#include "eventlog/query_run.h"
#include "eventlog/slot_times.h"

namespace joinsim::eventlog {

/// The executors that some queries had, from the start of the first to the end of the last.
struct Fleet {
  int at_start = 0, most = 0, cores = 1, slots = 1, per_host = 1;
  std::vector<Seconds> arrivals;  // each that brought it to a new height
};

/// The cluster that some of a log's queries ran on.
class LoggedCluster {
 public:
  /// `runs` are in order of their starts.
  LoggedCluster(const Application& application, const std::vector<const QueryRun*>& runs);

  /// Writes `spark`, `conf` and `cluster`, and returns the settings.
  Conf write(const Query& query, nlohmann::ordered_json& scenario) const;

  [[nodiscard]] Seconds start() const { return start_; }
  [[nodiscard]] const std::map<const Stage*, SlotUse>& slots() const { return slots_; }

 private:
  const Application& application_;
  Seconds start_;
  Fleet fleet_;
  std::map<std::string, std::string> hardware_;
  std::map<const Stage*, SlotUse> slots_;
};

}  // namespace joinsim::eventlog
