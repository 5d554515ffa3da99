#include <fmt/format.h>

#include <cstdio>

#include "conf/keys.h"
#include "core/error.h"
#include "core/text.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

void read_version(const Field& field, Scenario& scenario) {
  const std::string typed(trim(field.text()));
  int major = 0, minor = 0;
  if (std::sscanf(typed.c_str(), "%3d.%3d", &major, &minor) < 1 || major < 1) {
    field.fail(fmt::format("'{}' is not a Spark version", typed), R"(Write "4.1" or "3.5")");
  }
  scenario.conf = Conf(major >= 4 ? SparkVersion::V4_1 : SparkVersion::V3_5);
  const std::string nearest = to_string(scenario.conf.version());
  if (fmt::format("{}.{}", major, minor) == nearest) return;
  const bool before_aqe = std::pair(major, minor) < std::pair(3, 2);
  if (before_aqe) scenario.conf.set(spark::kAdaptiveEnabled, "false");
  scenario.assumptions.push_back({"spark", guess::NearestRelease{typed, scenario.conf.version(), before_aqe}});
}

void read_settings(const Field& settings, Scenario& scenario) {
  const SparkVersion version = scenario.conf.version();
  for (const Field& setting : settings.members()) {
    const std::string key(trim(setting.key()));
    // Databricks then picks the number itself, from the data's size.
    if (key == spark::kShufflePartitions.key && same_name(trim(setting.text()), "auto")) {
      scenario.unmodelled_settings.push_back(key + "=auto");
      continue;
    }
    scenario.conf.set(key, setting.text());
    switch (status_of_key(key, version)) {
      case KeyStatus::Modelled: break;
      case KeyStatus::NotModelled: scenario.unmodelled_settings.push_back(key); break;
      case KeyStatus::Unknown: scenario.warnings.emplace_back(warning::UnknownSetting{key, intended_key(key)}); break;
      case KeyStatus::NotInRelease: scenario.warnings.emplace_back(warning::SettingOfOtherRelease{key, version});
    }
  }
}

void assume_resources(Scenario& scenario) {
  const Conf& conf = scenario.conf;
  const auto unless_set = [&](const Setting& setting, Guess guess) {
    if (!conf.is_set(setting)) scenario.assumptions.push_back({setting.name(), std::move(guess)});
  };
  unless_set(spark::kDriverMemory, guess::Heap{true, conf.get(spark::kDriverMemory)});
  if (conf.is_local()) {
    if (conf.get(spark::kMaster).find('*') != std::string::npos)
      scenario.assumptions.push_back({spark::kMaster.name(), guess::LocalCores{conf.executor_cores()}});
    return;
  }
  unless_set(spark::kExecutorMemory, guess::Heap{false, conf.executor_heap()});
  unless_set(spark::kExecutorCores, guess::ExecutorCores{conf.executor_cores()});
  if (!conf.is_set(spark::kCoresMax) && !conf.is_elastic())
    unless_set(spark::kExecutorInstances, guess::Executors{conf.executors()});
}

}  // namespace

void read_conf(const Field& root, Scenario& scenario) {
  if (const auto version = root.get("spark")) read_version(*version, scenario);
  if (const auto settings = root.get("conf")) read_settings(*settings, scenario);
}

void settle_conf(Scenario& scenario) {
  scenario.conf.check();
  assume_resources(scenario);
}

}  // namespace joinsim::scenario
