#include "conf/conf.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "conf/grammar.h"
#include "conf/settings.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim {
namespace {

constexpr Bytes kSmallestHeap = 450 * MiB;  // UnifiedMemoryManager: 1.5 times the reserved memory

using Amounts = std::unordered_map<const Setting*, double>;

Amounts parse_defaults(SparkVersion version) {
  Amounts defaults;
  for (const Setting* setting : modelled_settings()) {
    const std::string_view text = setting->default_in(version);
    if (!text.empty()) defaults.emplace(setting, parse_setting(*setting, text));
  }
  return defaults;
}

void check_heap(const Conf& conf, const Key<Bytes>& key) {
  if (conf.get(key) < kSmallestHeap) {
    throw InputError(key.name(), fmt::format("Spark does not start with a heap of {}", format_size(conf.get(key))),
                     "Give it at least 450m");
  }
}

void check_memory(const Conf& conf) {
  const std::string executor = conf.spelling(spark::kExecutorMemory);
  if (executor.find_first_not_of("0123456789") == std::string::npos) {
    throw InputError(spark::kExecutorMemory.name(), fmt::format("Spark's start-up check reads {} as bytes", executor),
                     "Add a unit, as in 4096m or 4g");
  }
  check_heap(conf, spark::kDriverMemory);
  check_heap(conf, spark::kExecutorMemory);
  if (conf.get(spark::kOffHeapEnabled) && conf.get(spark::kOffHeapSize) <= Bytes(0)) {
    throw InputError(spark::kOffHeapEnabled.name(), "Spark does not start with an off-heap size of 0",
                     fmt::format("Set {} too", spark::kOffHeapSize.key));
  }
}

void check_dynamic_allocation(const Conf& conf) {
  if (conf.executors() > conf.get(spark::kMaxExecutors)) {
    throw InputError(spark::kMaxExecutors.name(),
                     fmt::format("it is below the {} executors that the application starts with", conf.executors()),
                     "Raise it, or lower minExecutors, initialExecutors and " + spark::kExecutorInstances.name());
  }
  const bool moves_files = conf.get(spark::kDecommissionEnabled) && conf.get(spark::kDecommissionShuffleBlocks);
  if (!conf.get(spark::kShuffleServiceEnabled) && !conf.get(spark::kShuffleTrackingEnabled) && !moves_files &&
      !conf.is_set(spark::kShufflePlugin)) {
    throw InputError(
        spark::kDynamicAllocationEnabled.name(), "Spark does not start with no way to keep shuffle files",
        fmt::format("Turn on {} or {}", spark::kShuffleServiceEnabled.key, spark::kShuffleTrackingEnabled.key));
  }
}

}  // namespace

Conf::LocalMaster Conf::parse_master(std::string_view master) {
  if (!master.starts_with("local") || master.starts_with("local-cluster")) return {};
  if (master == "local") return {.threads = 1};
  const auto count = [&](std::string_view digits) {
    digits = trim(digits);
    int number = 0;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    if (number < 1 || end != digits.data() + digits.size()) {
      throw InputError(spark::kMaster.name(), fmt::format("Spark cannot read '{}'", master),
                       "Write local[4] or local[*]");
    }
    return number;
  };
  const bool bracketed = master.starts_with("local[") && master.ends_with(']');
  const std::string_view inside = bracketed ? master.substr(6, master.size() - 7) : "";
  const std::size_t comma = inside.find(',');
  const std::string_view threads = trim(inside.substr(0, comma));
  return {threads == "*" ? kAssumedLocalThreads : count(threads),
          comma == std::string_view::npos ? 1 : count(inside.substr(comma + 1))};
}

void Conf::set(const std::string& key, const std::string& value) {
  if (const Setting* setting = find_setting(key); setting != nullptr && setting->exists_in(version_)) {
    // The present name wins, whichever comes first.
    if (key != setting->key && settings_.contains(setting->key)) return;
    const double parsed = parse_setting(*setting, value);
    if (setting == &spark::kMaster) local_ = parse_master(trim(value));
    std::erase_if(amounts_, [&](const auto& entry) { return entry.first == setting; });
    amounts_.emplace_back(setting, parsed);
    settings_[setting->name()] = value;
    return;
  }
  settings_[key] = value;
}

void Conf::check() const {
  check_memory(*this);
  if (slots_per_executor() == 0) {
    throw InputError(spark::kTaskCpus.name(), fmt::format("no task fits an executor of {} cores", executor_cores()),
                     "Lower it, or give each executor more cores");
  }
  if (get(spark::kNetworkTimeout) <= get(spark::kExecutorHeartbeatInterval)) {
    throw InputError(spark::kExecutorHeartbeatInterval.name(),
                     "Spark does not start unless it is below the network timeout",
                     "Lower it, or raise " + spark::kNetworkTimeout.name());
  }
  if (is_elastic()) {
    check_dynamic_allocation(*this);
  } else if (executors() == 0) {
    throw InputError(get(spark::kExecutorInstances) == 0 ? spark::kExecutorInstances.name() : spark::kCoresMax.name(),
                     "with no executors the query never runs", "Allow at least one, or turn on dynamic allocation");
  }
}

bool Conf::is_set(const Setting& setting) const {
  return std::ranges::any_of(amounts_, [&](const auto& entry) { return entry.first == &setting; });
}

double Conf::amount(const Setting& setting) const {
  static const Amounts kDefaults3_5 = parse_defaults(SparkVersion::V3_5),
                       kDefaults4_1 = parse_defaults(SparkVersion::V4_1);
  for (const auto& [set, value] : amounts_) {
    if (set == &setting) return value;
  }
  if (setting.fallback != nullptr) return amount(*setting.fallback);
  return (version_ == SparkVersion::V3_5 ? kDefaults3_5 : kDefaults4_1).at(&setting);
}

std::string Conf::spelling(const Setting& setting) const {
  if (is_set(setting)) return std::string(trim(settings_.find(setting.key)->second));
  return setting.fallback != nullptr ? spelling(*setting.fallback) : std::string(setting.default_in(version_));
}

bool Conf::is_local() const { return local_.threads > 0; }

bool Conf::hands_over_shuffle_files() const {
  return get(spark::kDecommissionEnabled) && get(spark::kStorageDecommissionEnabled) &&
         get(spark::kDecommissionShuffleBlocks);
}

int Conf::executors() const {
  if (is_local()) return 1;
  const int asked = is_set(spark::kExecutorInstances) ? get(spark::kExecutorInstances) : 0;
  if (get(spark::kDynamicAllocationEnabled)) {
    return std::max({asked, get(spark::kMinExecutors), get(spark::kInitialExecutors)});
  }
  if (const auto cores = get(spark::kCoresMax); cores && (is_standalone() || !is_set(spark::kExecutorInstances)))
    return *cores / executor_cores();
  return get(spark::kExecutorInstances);
}

int Conf::executor_cores() const { return is_local() ? local_.threads : get(spark::kExecutorCores); }
int Conf::slots_per_executor() const { return executor_cores() / get(spark::kTaskCpus); }
const Key<Bytes>& Conf::executor_heap_key() const { return is_local() ? spark::kDriverMemory : spark::kExecutorMemory; }

Bytes Conf::executor_memory() const {
  return executor_heap() + (get(spark::kOffHeapEnabled) ? get(spark::kOffHeapSize) : Bytes());
}

Bytes Conf::executor_overhead(bool runs_python) const {
  constexpr double kPythonOnKubernetes = 0.4;  // BasicDriverFeatureStep
  double factor = get(spark::kExecutorMemoryOverheadFactor);
  if (is_on_kubernetes() && !is_set(spark::kExecutorMemoryOverheadFactor))
    factor = get(spark::kKubernetesOverheadFactor).value_or(runs_python ? kPythonOnKubernetes : factor);
  const Bytes usual = std::max(get(spark::kExecutorMinMemoryOverhead), executor_heap() * factor);
  return get(spark::kExecutorMemoryOverhead).value_or(usual) + get(spark::kExecutorPysparkMemory).value_or(Bytes());
}

int Conf::default_parallelism() const {
  if (const auto parallelism = get(spark::kDefaultParallelism)) return *parallelism;
  if (is_local()) return local_.threads;
  return static_cast<int>(std::clamp(static_cast<double>(executors()) * executor_cores(), 2.0, 0x1p31 - 1));
}

int Conf::max_task_failures() const { return is_local() ? local_.max_failures : get(spark::kTaskMaxFailures); }

}  // namespace joinsim
