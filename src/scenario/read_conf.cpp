#include <fmt/format.h>

#include <cstdio>

#include "conf/grammar.h"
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
  scenario.assumptions.push_back({"spark", fmt::format("Spark {} follows the rules of {}{}", typed, nearest,
                                                       before_aqe ? ", with AQE off by default" : "")});
}

std::string ignored_key_warning(const std::string& key) {
  const auto meant = intended_key(key);
  return fmt::format("Spark has no setting '{}' and ignores it{}", key,
                     meant ? fmt::format(". Did you mean '{}'?", *meant) : "");
}

void read_settings(const Field& settings, Scenario& scenario) {
  const SparkVersion version = scenario.conf.version();
  std::vector<std::string> left_out;
  for (const Field& setting : settings.members()) {
    const std::string key(trim(setting.key()));
    scenario.conf.set(key, setting.text());
    switch (status_of_key(key, version)) {
      case KeyStatus::Modelled: break;
      case KeyStatus::NotModelled: left_out.push_back(key); break;
      case KeyStatus::Unknown: scenario.warnings.push_back(ignored_key_warning(key)); break;
      case KeyStatus::NotInRelease:
        scenario.warnings.push_back(
            fmt::format("Spark {} has no setting '{}' and ignores it", to_string(version), key));
    }
  }
  if (!left_out.empty()) scenario.not_modelled.push_back("the settings " + joined(left_out, ", "));
}

void assume_heap(Scenario& scenario, const joinsim::Key<Bytes>& key, std::string_view owner) {
  if (scenario.conf.is_set(key)) return;
  const Bytes heap = scenario.conf.get(key);
  scenario.assumptions.push_back({key.name(),
                                  fmt::format("{} has Spark's default heap of {}", owner, format_size(heap)),
                                  {spark_size(heap / 2), spark_size(heap * 2)}});
}

void assume_resources(Scenario& scenario) {
  const Conf& conf = scenario.conf;
  assume_heap(scenario, spark::kDriverMemory, "the driver");
  if (conf.is_local()) {
    if (conf.get(spark::kMaster).find('*') == std::string::npos) return;
    scenario.assumptions.push_back(
        {spark::kMaster.name(), fmt::format("local[*] has {} cores", conf.executor_cores())});
    return;
  }
  assume_heap(scenario, spark::kExecutorMemory, "each executor");
  if (!conf.is_set(spark::kExecutorCores)) {
    scenario.assumptions.push_back(
        {spark::kExecutorCores.name(), "each executor has Spark's default of 1 core", {"2"}});
  }
  if (!conf.is_set(spark::kExecutorInstances) && !conf.is_set(spark::kCoresMax) &&
      !conf.get(spark::kDynamicAllocationEnabled)) {
    scenario.assumptions.push_back(
        {spark::kExecutorInstances.name(), "there are 2 executors, Spark's default", {"1", "4"}});
  }
}

}  // namespace

void read_conf(const Field& root, Scenario& scenario) {
  if (const auto version = root.get("spark")) read_version(*version, scenario);
  if (const auto settings = root.get("conf")) read_settings(*settings, scenario);
  scenario.conf.check();
  assume_resources(scenario);
}

}  // namespace joinsim::scenario
