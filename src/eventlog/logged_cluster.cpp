#include "eventlog/logged_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.h"
#include "eventlog/logged_rates.h"
#include "scenario/json_text.h"

namespace joinsim::eventlog {
namespace {

/// Executors of another shape than those that ran most tasks belong to another resource profile.
int usual_cores(const Application& application, const std::vector<const Stage*>& stages) {
  std::map<int, double> tasks;
  for (const Executor& executor : application.executors) tasks[executor.cores] = 0;
  for (const Stage* stage : stages) {
    for (const MeasuredTask& task : stage->tasks) ++tasks[application.executors[task.executor].cores];
  }
  const auto most =
      std::ranges::max_element(tasks, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
  return most == tasks.end() ? 1 : std::max(most->first, 1);
}

Fleet fleet_of(const Application& application, const std::vector<const Stage*>& stages, Seconds start, Seconds end) {
  Fleet fleet{.cores = usual_cores(application, stages)};
  std::set<int> used;
  for (const Stage* stage : stages) {
    for (const MeasuredTask& task : stage->tasks) used.insert(task.executor);
  }
  std::vector<std::pair<Seconds, int>> changes;
  std::set<std::string> hosts;
  for (int i = 0; i < std::ssize(application.executors); ++i) {
    const Executor& executor = application.executors[i];
    const Seconds added = executor.added.value_or(Seconds()), removed = executor.removed.value_or(Seconds(INFINITY));
    if (added > end || removed <= start || (!used.contains(i) && (executor.cores != fleet.cores || !executor.added)))
      continue;
    changes.insert(changes.end(), {{added, 1}, {removed, -1}});
    hosts.insert(executor.host);
  }
  std::ranges::sort(changes);
  int alive = 0;
  for (const auto& [moment, change] : changes) {
    if ((alive += change) <= fleet.most) continue;
    fleet.most = alive;
    if (moment > start) fleet.arrivals.push_back(moment - start);
  }
  fleet.at_start = fleet.most - static_cast<int>(fleet.arrivals.size());
  if (!hosts.empty()) fleet.per_host = static_cast<int>((fleet.most + hosts.size() - 1) / hosts.size());
  // spark.task.cpus shows in the tasks, whether or not the log has the setting.
  const bool had_backlog = std::ranges::any_of(
      stages, [&](const Stage* stage) { return std::ssize(stage->tasks) >= 2L * fleet.most * fleet.cores; });
  const auto stated = application.settings.find(spark::kTaskCpus.name());
  const int cpus = stated != application.settings.end() ? std::atoi(stated->second.c_str())
                   : had_backlog                        ? fleet.cores / most_tasks_at_once(stages)
                                                        : 1;
  fleet.slots = fleet.cores / std::clamp(cpus, 1, fleet.cores);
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
        node.text.find("ENSURE_REQ") != std::string::npos && plan_text::partitions_of(node.text) > 200 &&
        !settings.contains(spark::kInitialPartitionNum.name())) {
      settings.try_emplace(spark::kShufflePartitions.name(), std::to_string(plan_text::partitions_of(node.text)));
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
  if (fleet.slots < fleet.cores) settings[spark::kTaskCpus.name()] = std::to_string(fleet.cores / fleet.slots);
  if (is_local) {
    settings[spark::kMaster.name()] = fmt::format("local[{}]", fleet.cores);
    return;
  }
  settings[spark::kExecutorCores.name()] = std::to_string(fleet.cores);
  settings[spark::kExecutorInstances.name()] = std::to_string(is_dynamic ? fleet.at_start : fleet.most);
  if (!is_dynamic) return;
  settings[spark::kMaxExecutors.name()] = std::to_string(fleet.most);
  if (least) settings[least.key()] = std::to_string(std::min(std::atoi(least.mapped().c_str()), fleet.most));
}

/// "3.3" of "3.3.0-amzn-0".
std::string release_of(const std::string& version) {
  const std::string numbers = version.substr(0, version.find_first_not_of("0123456789."));
  return numbers.substr(0, numbers.find('.', numbers.find('.') + 1));
}

/// How long some stage had been waiting when dynamic allocation first brought an executor.
std::optional<Seconds> startup_time(const Fleet& fleet, const std::vector<const Stage*>& stages, Seconds start) {
  if (fleet.arrivals.empty() || stages.empty()) return std::nullopt;
  const Seconds waited = start + fleet.arrivals.front() - stages.front()->submitted;
  return waited.value > 0 ? std::optional(waited) : std::nullopt;
}

}  // namespace

LoggedCluster::LoggedCluster(const Application& application, const std::vector<const QueryRun*>& runs)
    : application_(application), start_(runs.front()->query().start) {
  std::vector<const Stage*> stages;
  Seconds end;
  for (const QueryRun* run : runs) {
    end = std::max(end, run->query().end);
    for (const int id : run->query().stages) {
      if (const auto stage = application.stages.find(id); stage != application.stages.end())
        stages.push_back(&stage->second);
    }
  }
  fleet_ = fleet_of(application, stages, start_, end);
  slots_ = slot_use(stages, application, fleet_.slots);
  hardware_ = rates_of(runs, fleet_);
  if (const auto startup = startup_time(fleet_, stages, start_))
    hardware_["executor_startup"] = fmt::format("{:.1f}s", startup->value);
}

Conf LoggedCluster::write(const Query& query, nlohmann::ordered_json& scenario) const {
  Settings settings = settings_of(application_, query);
  set_executors(settings, fleet_, application_.is_local);
  if (const std::string release = release_of(application_.spark_version); release.size() >= 3)
    scenario["spark"] = release;
  scenario["conf"] = settings;
  auto& cluster = scenario["cluster"] = hardware_;
  cluster["store"] = "local";  // The measured rates include any waits for requests.
  if (fleet_.per_host > 1) cluster["executors_per_host"] = fleet_.per_host;
  for (const Seconds at : application_.is_local ? std::vector<Seconds>() : fleet_.arrivals)
    cluster["arrivals"].push_back(scenario::figure(at.value));
  Conf conf;
  for (const auto& [key, value] : settings) conf.set(key, value);
  return conf;
}

}  // namespace joinsim::eventlog
