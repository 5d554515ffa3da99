#include "eventlog/logged_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conf/conf.h"
#include "core/error.h"
#include "eventlog/plan_text.h"

namespace joinsim::eventlog {
namespace {

/// The executors that a query had.
struct Fleet {
  int at_start = 0, most = 0, cores = 1, per_host = 1;
};

Fleet fleet_of(const Application& application, const Query& query) {
  std::vector<std::pair<Seconds, int>> changes;
  std::map<std::string, int> on_host;
  Fleet fleet;
  for (const auto& executor : application.executors) {
    const Seconds added = executor.added.value_or(Seconds()), removed = executor.removed.value_or(Seconds(INFINITY));
    if (added > query.end || removed <= query.start || (!executor.added && !executor.first_task_end)) continue;
    changes.insert(changes.end(), {{added, 1}, {removed, -1}});
    fleet.at_start += added <= query.start ? 1 : 0;
    fleet.cores = std::max(fleet.cores, executor.cores);
    ++on_host[executor.host];
  }
  std::ranges::sort(changes);
  int alive = 0;
  for (const auto& change : changes) fleet.most = std::max(fleet.most, alive += change.second);
  if (!on_host.empty())
    fleet.per_host = (fleet.most + static_cast<int>(on_host.size()) - 1) / static_cast<int>(on_host.size());
  return fleet;
}

/// The settings that Spark would accept. A log may hold others, from a vendor's grammar or from redaction.
Settings settings_of(const Application& application, const Query& query) {
  Settings settings = query.settings;
  settings.insert(application.settings.begin(), application.settings.end());
  std::erase_if(settings, [](const auto& setting) {
    try {
      Conf().set(setting.first, setting.second);
      return false;
    } catch (const InputError&) {
      return true;
    }
  });
  bool is_adaptive = false, has_shuffle = false;
  for_each_logged(query.plans.front(), [&](const LoggedNode& node) {
    is_adaptive = is_adaptive || node.name == "AdaptiveSparkPlan";
    has_shuffle = has_shuffle || node.is_shuffle() || node.is_broadcast();
    // Vendors change the default without saying so.
    if (node.is_shuffle() && node.text.find("hashpartitioning") != std::string::npos &&
        node.text.find("ENSURE_REQ") != std::string::npos && partitions_of(node) > 200 &&
        !settings.contains("spark.sql.adaptive.coalescePartitions.initialPartitionNum")) {
      settings.try_emplace("spark.sql.shuffle.partitions", std::to_string(partitions_of(node)));
    }
  });
  if (has_shuffle) settings["spark.sql.adaptive.enabled"] = is_adaptive ? "true" : "false";
  return settings;
}

void set_executors(Settings& settings, const Fleet& fleet, bool is_local) {
  if (fleet.most == 0) return;
  settings.erase("spark.cores.max");
  const bool is_dynamic =
      settings["spark.dynamicAllocation.enabled"] == "true" && fleet.at_start < fleet.most && !is_local;
  std::erase_if(settings, [&](const auto& setting) {
    return (setting.first.starts_with("spark.dynamicAllocation.") &&
            (!is_dynamic || setting.first.ends_with("Executors"))) ||
           (is_local && setting.first.starts_with("spark.executor."));
  });
  if (is_local) {
    settings["spark.master"] = fmt::format("local[{}]", fleet.cores);
    return;
  }
  settings["spark.executor.cores"] = std::to_string(fleet.cores);
  settings["spark.executor.instances"] = std::to_string(is_dynamic ? fleet.at_start : fleet.most);
  if (is_dynamic) settings["spark.dynamicAllocation.maxExecutors"] = std::to_string(fleet.most);
}

/// Bytes that tasks moved, and the time that they can have waited for them.
struct Transfer {
  Bytes bytes;
  Seconds waited;

  /// A host's tasks wait at the same time. A wait too short to measure leaves a rate that holds nothing up.
  [[nodiscard]] std::string rate(int slots_per_host) const {
    constexpr Bytes kFastest = 10 * GiB;
    const Bytes each_second = std::min(bytes * slots_per_host / std::max(waited.value, 1e-3), kFastest);
    return fmt::format("{:.0f}MB/s", std::max(each_second / MiB, 1.0));
  }
};

Seconds idle_time(const std::vector<const Stage*>& stages) {
  return std::max(Seconds(), total(stages, &MeasuredTask::run_time) - total(stages, &MeasuredTask::cpu_time) -
                                 total(stages, &MeasuredTask::gc_time) - total(stages, &MeasuredTask::fetch_wait));
}

nlohmann::ordered_json hardware_of(const QueryRun& run, const Fleet& fleet) {
  constexpr Bytes kEnoughToTell = 8 * MiB;
  constexpr double kHeldUpByFetching = 0.1;
  Transfer storage, storage_write, disk, network;
  for_each_logged(run.plan(), [&](const LoggedNode& node) {
    const auto bytes = run.metric(node, Metric::FileBytes);
    if (!bytes) return;
    const auto stages = run.stages_of(node);
    storage.bytes += Bytes(*bytes);
    storage.waited += std::min(idle_time(stages), Seconds(run.metric(node, Metric::ScanTime).value_or(INFINITY) / 1e3));
  });
  for (const auto& part : run.parts()) {
    const std::vector stages{part.stage};
    disk.bytes += total(stages, &MeasuredTask::shuffle_write);
    disk.waited += std::min(idle_time(stages), total(stages, &MeasuredTask::shuffle_write_time));
    if (const Bytes written = total(stages, &MeasuredTask::output_bytes); written.value > 0) {
      storage_write = {storage_write.bytes + written, storage_write.waited + idle_time(stages)};
    }
    // Fetching goes on while a task computes, so a link that is the limit is busy for all of the task's time.
    if (total(stages, &MeasuredTask::fetch_wait) > total(stages, &MeasuredTask::run_time) * kHeldUpByFetching) {
      network = {network.bytes + total(stages, &MeasuredTask::remote_read),
                 network.waited + total(stages, &MeasuredTask::run_time)};
    }
  }
  auto hardware = nlohmann::ordered_json::object();
  for (const auto& [key, transfer] :
       {std::pair("network", network), {"disk", disk}, {"storage", storage}, {"storage_write", storage_write}}) {
    if (transfer.bytes > kEnoughToTell) hardware[key] = transfer.rate(fleet.cores * fleet.per_host);
  }
  if (fleet.per_host > 1) hardware["executors_per_host"] = fleet.per_host;
  return hardware;
}

/// "3.3" of "3.3.0-amzn-0".
std::string release_of(const std::string& version) {
  const std::string numbers = version.substr(0, version.find_first_not_of("0123456789."));
  return numbers.substr(0, numbers.find('.', numbers.find('.') + 1));
}

}  // namespace

void write_cluster(const Application& application, const QueryRun& run, nlohmann::ordered_json& scenario) {
  const Fleet fleet = fleet_of(application, run.query());
  Settings settings = settings_of(application, run.query());
  set_executors(settings, fleet, application.is_local);
  if (const std::string release = release_of(application.spark_version); release.size() >= 3)
    scenario["spark"] = release;
  scenario["conf"] = settings;
  scenario["cluster"] = hardware_of(run, fleet);
}

}  // namespace joinsim::eventlog
