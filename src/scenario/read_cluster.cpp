#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

// An ordinary cloud machine with one local SSD, reading from an object store. docs/scenario.md gives the sources.
constexpr Rate kDefaultNetwork{10e9 / 8};
constexpr Rate kDefaultDisk{350 * MiB.value};
constexpr Bytes kDefaultDiskSpace = 375 * GiB;
constexpr Rate kObjectStoreStream{85 * MiB.value};
constexpr Seconds kDefaultStartup{15};

constexpr int kMostPerCluster = 1'000'000;

Stragglers read_stragglers(const Field& field) {
  field.allow_keys({"hosts", "tasks", "slowdown"});
  field.exclude("hosts", {"tasks"});
  Stragglers stragglers{.slowdown = field.need("slowdown").number(1, 1e6)};
  if (const auto tasks = field.get("tasks")) {
    stragglers.tasks = tasks->share();
  } else {
    stragglers.hosts = field.need("hosts").integer(0, kMostPerCluster);
  }
  return stragglers;
}

/// Whether tables lie on the hosts' own disks, and not in an object store.
bool has_tables_on_disks(const std::optional<Field>& cluster, const Conf& conf) {
  const auto store = cluster ? cluster->get("store") : std::nullopt;
  if (!store) return conf.is_local();
  const std::string name = store->choice({"s3", "gcs", "adls", "hdfs", "local"});
  return name == "local" || name == "hdfs";
}

/// Each running task holds one stream to an object store.
Rate default_storage(const std::optional<Field>& field, const Cluster& cluster, const Conf& conf) {
  if (has_tables_on_disks(field, conf)) return cluster.disk;
  return std::min(kDefaultNetwork, kObjectStoreStream * conf.executor_cores() * cluster.executors_per_host);
}

void read_rates(const std::optional<Field>& field, Scenario& scenario) {
  using Of = guess::Speed::Of;
  const auto rate = [&](std::string_view key, Rate usual, bool matters, Of of) {
    if (const auto given = field ? field->get(key) : std::nullopt) return given->rate();
    if (matters) scenario.assumptions.push_back({fmt::format("cluster.{}", key), guess::Speed{of, usual}});
    return usual;
  };
  const std::string query = lower(scenario.query);
  const bool writes = query.find("insert ") != std::string::npos || query.find("create table") != std::string::npos;
  Cluster& cluster = scenario.cluster;
  cluster.network = rate("network", kDefaultNetwork, !scenario.conf.is_local(), Of::Network);
  cluster.disk = rate("disk", kDefaultDisk, true, Of::Disk);
  cluster.storage = rate("storage", default_storage(field, cluster, scenario.conf), true, Of::Reading);
  cluster.storage_write = rate("storage_write", cluster.storage, writes, Of::Writing);
}

}  // namespace

void read_cluster(const Field& root, Scenario& scenario) {
  const auto field = root.get("cluster");
  const auto get = [&](std::string_view key) { return field ? field->get(key) : std::nullopt; };
  if (field) {
    field->allow_keys({"store", "network", "disk", "disk_space", "storage", "storage_write", "executors_per_host",
                       "stragglers", "core_hour_price", "executor_startup"});
  }
  Cluster& cluster = scenario.cluster;
  if (const auto sharing = get("executors_per_host")) cluster.executors_per_host = sharing->integer(1, kMostPerCluster);
  if (const auto price = get("core_hour_price")) cluster.core_hour_price = price->number(0, 1e9);
  if (const auto stragglers = get("stragglers")) {
    for (const Field& item : stragglers->items()) cluster.stragglers.push_back(read_stragglers(item));
  }
  read_rates(field, scenario);

  const auto space = get("disk_space");
  cluster.disk_space = space ? space->size() : kDefaultDiskSpace;
  if (!space) scenario.assumptions.push_back({"cluster.disk_space", guess::DiskSpace{kDefaultDiskSpace}});
  const auto startup = get("executor_startup");
  cluster.executor_startup = startup ? startup->duration() : kDefaultStartup;
  if (!startup && scenario.conf.get(spark::kDynamicAllocationEnabled)) {
    scenario.assumptions.push_back({"cluster.executor_startup", guess::ExecutorStartup{kDefaultStartup}});
  }
}

}  // namespace joinsim::scenario
