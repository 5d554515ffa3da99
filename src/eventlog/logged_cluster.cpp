#include "eventlog/logged_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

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
        !settings.contains(spark::kInitialPartitionNum.name())) {
      settings.try_emplace(spark::kShufflePartitions.name(), std::to_string(partitions_of(node)));
    }
  });
  if (has_shuffle) settings[spark::kAdaptiveEnabled.name()] = is_adaptive ? "true" : "false";
  return settings;
}

void set_executors(Settings& settings, const Fleet& fleet, bool is_local) {
  if (fleet.most == 0) return;
  settings.erase(spark::kCoresMax.name());
  const bool is_dynamic =
      settings[spark::kDynamicAllocationEnabled.name()] == "true" && fleet.at_start < fleet.most && !is_local;
  const auto least = settings.extract(spark::kMinExecutors.name());
  std::erase_if(settings, [&](const auto& setting) {
    return (setting.first.starts_with("spark.dynamicAllocation.") &&
            (!is_dynamic || setting.first.ends_with("Executors"))) ||
           (is_local && setting.first.starts_with("spark.executor."));
  });
  if (is_local) {
    settings[spark::kMaster.name()] = fmt::format("local[{}]", fleet.cores);
    return;
  }
  settings[spark::kExecutorCores.name()] = std::to_string(fleet.cores);
  settings[spark::kExecutorInstances.name()] = std::to_string(is_dynamic ? fleet.at_start : fleet.most);
  if (!is_dynamic) return;
  settings[spark::kMaxExecutors.name()] = std::to_string(fleet.most);
  // Any that had not arrived by the query's start must still be waited for.
  if (least) settings[least.key()] = std::to_string(std::min(std::atoi(least.mapped().c_str()), fleet.at_start));
}

constexpr double kLongWait = 0.4;  // as a share of the tasks' time

/// Bytes that tasks moved, and the most of their time that they can have waited for them.
struct Transfer {
  Bytes bytes;
  Seconds waited, ran;

  void add(Bytes moved, Seconds wait, const std::vector<const Stage*>& stages) {
    if (moved.value <= 0) return;
    bytes += moved;
    waited += wait;
    ran += total(stages, &MeasuredTask::run_time);
  }

  /// Nothing if too little was moved to tell. Tasks pause for other reasons too, which the unit costs cover, so
  /// anything but a long wait gives a rate that holds nothing up.
  [[nodiscard]] std::optional<Rate> rate(int slots_per_host) const {
    constexpr Bytes kEnoughToTell = 8 * MiB, kFastest = 10 * GiB;
    if (bytes < kEnoughToTell || ran.value <= 0) return std::nullopt;
    if (waited <= ran * kLongWait) return Rate(kFastest.value);
    return Rate(std::max(bytes.value * slots_per_host / ran.value, bytes.value / waited.value));
  }
};

Seconds idle_time(const std::vector<const Stage*>& stages) {
  return std::max(Seconds(), total(stages, &MeasuredTask::run_time) - total(stages, &MeasuredTask::cpu_time) -
                                 total(stages, &MeasuredTask::gc_time) - total(stages, &MeasuredTask::fetch_wait));
}

/// "3.3" of "3.3.0-amzn-0".
std::string release_of(const std::string& version) {
  const std::string numbers = version.substr(0, version.find_first_not_of("0123456789."));
  return numbers.substr(0, numbers.find('.', numbers.find('.') + 1));
}

void write_rates(const QueryRun& run, const Fleet& fleet, nlohmann::ordered_json& cluster) {
  Transfer storage, storage_write, disk, network;
  for_each_logged(run.plan(), [&](const LoggedNode& node) {
    const auto stages = run.stages_of(node);
    const Seconds scanning(run.metric(node, Metric::ScanTime).value_or(INFINITY) / 1e3);
    if (stages.empty()) return;
    storage.add(Bytes(run.metric(node, Metric::FileBytes).value_or(0)), std::min(idle_time(stages), scanning), stages);
  });
  for (const auto& part : run.parts()) {
    const std::vector stages{part.stage};
    disk.add(total(stages, &MeasuredTask::shuffle_write),
             std::min(idle_time(stages), total(stages, &MeasuredTask::shuffle_write_time)), stages);
    storage_write.add(total(stages, &MeasuredTask::output_bytes), idle_time(stages), stages);
    // Fetching goes on while a task computes, so the link is busy for longer than the wait and shorter than the task.
    const Seconds ran = total(stages, &MeasuredTask::run_time), waited = total(stages, &MeasuredTask::fetch_wait);
    if (waited <= ran * kLongWait / 2) continue;
    const Seconds busy(std::sqrt(ran.value * waited.value));
    network = {network.bytes + total(stages, &MeasuredTask::remote_read), network.waited + busy, network.ran + busy};
  }
  const int slots_per_host = std::max(fleet.cores * fleet.per_host, 1);
  const auto write = [&](const char* key, const Transfer& transfer) {
    const auto rate = transfer.rate(slots_per_host);
    if (rate) cluster[key] = fmt::format("{:.0f}MB/s", std::max(rate->value / MiB.value, 1.0));
  };
  write("network", network);
  write("disk", disk);
  write("storage", storage);
  write("storage_write", storage_write);
}

/// How long the query's first stage had been waiting when dynamic allocation brought an executor.
std::optional<Seconds> startup_time(const Application& application, const QueryRun& run) {
  if (run.parts().empty()) return std::nullopt;
  std::optional<Seconds> first;
  for (const auto& executor : application.executors) {
    const Seconds waited = executor.added.value_or(Seconds()) - run.parts().front().stage->submitted;
    if (waited.value > 0) first = std::min(first.value_or(waited), waited);
  }
  return first;
}

}  // namespace

Conf write_cluster(const Application& application, const QueryRun& run, nlohmann::ordered_json& scenario) {
  const Fleet fleet = fleet_of(application, run.query());
  Settings settings = settings_of(application, run.query());
  set_executors(settings, fleet, application.is_local);
  if (const std::string release = release_of(application.spark_version); release.size() >= 3)
    scenario["spark"] = release;
  scenario["conf"] = settings;
  auto& cluster = scenario["cluster"] = nlohmann::ordered_json::object();
  cluster["store"] = "local";  // The measured rates include any waits for requests.
  write_rates(run, fleet, cluster);
  if (fleet.per_host > 1) cluster["executors_per_host"] = fleet.per_host;
  const auto startup =
      settings.contains(spark::kDynamicAllocationEnabled.name()) ? startup_time(application, run) : std::nullopt;
  if (startup) cluster["executor_startup"] = fmt::format("{:.1f}s", startup->value);
  Conf conf;
  for (const auto& [key, value] : settings) conf.set(key, value);
  return conf;
}

}  // namespace joinsim::eventlog
