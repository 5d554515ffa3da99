#include "conf/conf.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "conf/grammar.h"
#include "conf/settings.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim {
namespace {

constexpr Bytes kSmallestHeap = 450 * MiB;  // UnifiedMemoryManager: 1.5 times the reserved memory

const Setting& required_setting(std::string_view key) {
  const Setting* setting = find_setting(key);
  if (setting == nullptr) throw std::logic_error(fmt::format("{} is not in the table of settings", key));
  return *setting;
}

std::size_t place_of(const Setting& setting) { return &setting - modelled_settings().data(); }

/// NaN for a setting with no default.
std::vector<double> parse_defaults(SparkVersion version) {
  std::vector<double> defaults;
  for (const Setting& setting : modelled_settings()) {
    const std::string_view text = setting.default_in(version);
    defaults.push_back(text.empty() ? NAN : parse_setting(setting, text));
  }
  return defaults;
}

void check_heap(const Conf& conf, const std::string& key) {
  if (conf.bytes(key) < kSmallestHeap) {
    throw InputError(key, fmt::format("Spark does not start with a heap of {}", format_size(conf.bytes(key))),
                     "Give it at least 450m");
  }
}

void check_memory(const Conf& conf) {
  const std::string executor = conf.text("spark.executor.memory");
  if (executor.find_first_not_of("0123456789") == std::string::npos) {
    throw InputError("spark.executor.memory", fmt::format("Spark's start-up check reads {} as bytes", executor),
                     "Add a unit, as in 4096m or 4g");
  }
  check_heap(conf, "spark.driver.memory");
  check_heap(conf, "spark.executor.memory");
  if (conf.flag("spark.memory.offHeap.enabled") && conf.bytes("spark.memory.offHeap.size") <= Bytes(0)) {
    throw InputError("spark.memory.offHeap.enabled", "Spark does not start with an off-heap size of 0",
                     "Set spark.memory.offHeap.size too");
  }
}

void check_dynamic_allocation(const Conf& conf) {
  if (conf.executors() > conf.integer("spark.dynamicAllocation.maxExecutors")) {
    throw InputError("spark.dynamicAllocation.maxExecutors",
                     fmt::format("it is below the {} executors that the application starts with", conf.executors()),
                     "Raise it, or lower minExecutors, initialExecutors and spark.executor.instances");
  }
  if (!conf.flag("spark.shuffle.service.enabled") && !conf.flag("spark.dynamicAllocation.shuffleTracking.enabled")) {
    throw InputError("spark.dynamicAllocation.enabled", "Spark does not start with no way to keep shuffle files",
                     "Turn on spark.shuffle.service.enabled or spark.dynamicAllocation.shuffleTracking.enabled");
  }
}

}  // namespace

std::string to_string(SparkVersion version) { return version == SparkVersion::V3_5 ? "3.5" : "4.1"; }

Conf::LocalMaster Conf::parse_master(std::string_view master) {
  if (!master.starts_with("local") || master.starts_with("local-cluster")) return {};
  if (master == "local") return {.threads = 1};
  const auto count = [&](std::string_view digits) {
    digits = trim(digits);
    int number = 0;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    if (number < 1 || end != digits.data() + digits.size()) {
      throw InputError("spark.master", fmt::format("Spark cannot read '{}'", master), "Write local[4] or local[*]");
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
    const double parsed = parse_setting(*setting, value);
    if (key == "spark.master") local_ = parse_master(trim(value));
    std::erase_if(parsed_, [&](const auto& entry) { return entry.first == place_of(*setting); });
    parsed_.emplace_back(place_of(*setting), parsed);
  }
  settings_[key] = value;
}

void Conf::check() const {
  check_memory(*this);
  if (slots_per_executor() == 0) {
    throw InputError("spark.task.cpus", fmt::format("no task fits an executor of {} cores", executor_cores()),
                     "Lower it, or give each executor more cores");
  }
  if (time("spark.network.timeout") <= time("spark.executor.heartbeatInterval")) {
    throw InputError("spark.executor.heartbeatInterval", "Spark does not start unless it is below the network timeout",
                     "Lower it, or raise spark.network.timeout");
  }
  if (!is_local() && flag("spark.dynamicAllocation.enabled")) {
    check_dynamic_allocation(*this);
  } else if (executors() == 0) {
    throw InputError(is_set("spark.executor.instances") ? "spark.executor.instances" : "spark.cores.max",
                     "with no executors the query never runs", "Allow at least one, or turn on dynamic allocation");
  }
}

bool Conf::is_set(std::string_view key) const {
  const Setting* setting = find_setting(key);
  return settings_.contains(key) && (setting == nullptr || setting->exists_in(version_));
}

double Conf::number(std::string_view key) const {
  static const std::array kDefaults{parse_defaults(SparkVersion::V3_5), parse_defaults(SparkVersion::V4_1)};
  const Setting& setting = required_setting(key);
  const std::size_t wanted = place_of(setting);
  for (const auto& [place, value] : parsed_) {
    if (place == wanted) return value;
  }
  if (!setting.fallback.empty()) return number(setting.fallback);
  const double initial = kDefaults[static_cast<std::size_t>(version_)][wanted];
  if (std::isnan(initial)) throw std::logic_error(fmt::format("{} has no default: ask is_set() first", key));
  return initial;
}

bool Conf::flag(std::string_view key) const { return number(key) != 0; }
int Conf::integer(std::string_view key) const { return static_cast<int>(std::clamp(number(key), -0x1p31, 0x1p31 - 1)); }
Bytes Conf::bytes(std::string_view key) const { return Bytes(number(key)); }
Seconds Conf::time(std::string_view key) const { return Seconds(number(key)); }

std::string Conf::text(std::string_view key) const {
  const Setting& setting = required_setting(key);
  if (is_set(key)) return std::string(trim(settings_.find(key)->second));
  return setting.fallback.empty() ? std::string(setting.default_in(version_)) : text(setting.fallback);
}

bool Conf::is_local() const { return local_.threads > 0; }

int Conf::executors() const {
  if (is_local()) return 1;
  const int asked = is_set("spark.executor.instances") ? integer("spark.executor.instances") : 0;
  if (flag("spark.dynamicAllocation.enabled")) {
    return std::max(
        {asked, integer("spark.dynamicAllocation.minExecutors"), integer("spark.dynamicAllocation.initialExecutors")});
  }
  if (is_set("spark.cores.max") && !is_set("spark.executor.instances")) {
    return integer("spark.cores.max") / executor_cores();
  }
  return integer("spark.executor.instances");
}

int Conf::executor_cores() const { return is_local() ? local_.threads : integer("spark.executor.cores"); }
int Conf::slots_per_executor() const { return executor_cores() / integer("spark.task.cpus"); }
Bytes Conf::executor_heap() const { return bytes(is_local() ? "spark.driver.memory" : "spark.executor.memory"); }

int Conf::default_parallelism() const {
  if (is_set("spark.default.parallelism")) return integer("spark.default.parallelism");
  if (is_local()) return local_.threads;
  return static_cast<int>(std::clamp(static_cast<double>(executors()) * executor_cores(), 2.0, 0x1p31 - 1));
}

int Conf::max_task_failures() const { return is_local() ? local_.max_failures : integer("spark.task.maxFailures"); }

}  // namespace joinsim
