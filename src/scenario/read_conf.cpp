#include <fmt/format.h>

#include <cstdio>

#include "core/error.h"
#include "core/text.h"
#include "scenario/read.h"
#include "scenario/settings.h"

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
  const auto settings = root.get("conf");
  for (const Field& setting : settings ? settings->members() : std::vector<Field>())
    take_setting(std::string(trim(setting.key())), setting.text(), scenario.conf, scenario);
}

void settle_conf(Scenario& scenario) {
  scenario.conf.check();
  assume_resources(scenario);
}

}  // namespace joinsim::scenario
