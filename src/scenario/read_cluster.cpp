#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "scenario/instances.h"
#include "scenario/place_executors.h"
#include "scenario/read.h"

namespace joinsim::scenario {
namespace {

// An ordinary cloud machine with one local SSD. docs/scenario.md gives the sources.
constexpr Rate kDefaultNetwork{10e9 / 8};
constexpr Disk kDefaultDisk{375 * GiB, Rate(350 * MiB.value), 170'000};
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

Loss read_loss(const Field& field) {
  field.allow_keys({"hosts", "at"});
  const int hosts = field.need("hosts").integer(0, kMostPerCluster);
  const Field at = field.need("at");
  if (!at.is_text()) at.fail("a bare number could be a time or a share", R"(Write it as "10min" or "85%")");
  return trim(at.text()).ends_with('%') ? Loss{hosts, std::nullopt, at.share()} : Loss{hosts, at.duration()};
}

Instance read_instance(const Field& field) {
  auto instance = find_instance(field.name());
  if (!instance) {
    field.fail(fmt::format("joinsim does not know the machine type {}", quote_string(field.name())),
               suggestion(field.name(), instance_names(), "Describe the hosts with vcpus, memory, network and disk"));
  }
  return std::move(*instance);
}

class ClusterReader {
 public:
  ClusterReader(const Field& root, Scenario& scenario)
      : field_(root.get("cluster")), scenario_(scenario), cluster_(scenario.cluster) {
    if (!field_) return;
    field_->allow_keys({"instance", "hosts", "vcpus", "memory", "executors_per_host", "store", "network", "disk",
                        "disk_iops", "disk_space", "storage", "storage_write", "stragglers", "losses",
                        "core_hour_price", "host_hour_price", "executor_startup", "arrivals"});
    if (const auto name = get("instance")) instance_ = read_instance(*name);
  }

  [[nodiscard]] HostShape shape() const {
    const auto count = [&](std::string_view key) {
      const auto given = get(key);
      return given ? std::optional(given->integer(1, kMostPerCluster)) : std::nullopt;
    };
    HostShape shape{count("hosts"), count("executors_per_host"), count("vcpus")};
    if (const auto memory = get("memory")) shape.memory = memory->size();
    if (!instance_) return shape;
    shape.vcpus = shape.vcpus.value_or(instance_->vcpus);
    shape.memory = shape.memory.value_or(instance_->memory);
    return shape;
  }

  void read_machine(Bytes memory) {
    if (const auto price = get("core_hour_price")) cluster_.core_hour_price = price->number(0, 1e9);
    const double cores = static_cast<double>(scenario_.conf.executor_cores()) * cluster_.executors_per_host;
    cluster_.host_hour_price = usual_hour_price(cluster_.vcpus ? *cluster_.vcpus : cores, memory);
    if (instance_) {
      cluster_.instance = instance_->name;
      cluster_.processor = instance_->processor;
      cluster_.host_hour_price = instance_->hour_price.value_or(cluster_.host_hour_price);
      cluster_.has_price = instance_->hour_price.has_value();
    }
    if (const auto price = get("host_hour_price")) cluster_.host_hour_price = price->number(0, 1e9);
    cluster_.has_price |= get("host_hour_price") || cluster_.core_hour_price;
    cluster_.network = rate("network", instance_ ? instance_->network : kDefaultNetwork,
                            !instance_ && !scenario_.conf.is_local(), Of::Network);
  }

  void read_disk() {
    const Disk usual = instance_ ? instance_->disk : kDefaultDisk;
    const bool is_guess = !instance_ || !instance_->has_own_disk;
    cluster_.disk = rate("disk", usual.rate, is_guess, Of::Disk);
    const auto operations = get("disk_iops"), space = get("disk_space");
    cluster_.smallest_read =
        Bytes(operations ? cluster_.disk.value / operations->count(1, 1e12) : usual.rate.value / usual.operations);
    cluster_.disk_space = space ? space->size() : usual.space;
    if (!space && is_guess) scenario_.assumptions.push_back({"cluster.disk_space", guess::DiskSpace{usual.space}});
  }

  void read_store() {
    const std::vector<std::string> names{"local", "hdfs", "s3", "gcs", "adls"};  // in the order of Store
    cluster_.store = scenario_.conf.is_local() || get("storage") ? Store::Local : Store::S3;
    if (const auto store = get("store")) {
      cluster_.store = static_cast<Store>(std::ranges::find(names, store->choice(names)) - names.begin());
    } else if (cluster_.has_object_store()) {
      scenario_.assumptions.push_back({"cluster.store", guess::ObjectStore{}});
    }
    const bool is_local = cluster_.store == Store::Local;
    const std::string query = lower(scenario_.query);
    const bool writes = query.find("insert ") != std::string::npos || query.find("create table") != std::string::npos;
    if (writes && cluster_.store == Store::S3 && !scenario_.conf.is_set(spark::kS3Committer))
      scenario_.assumptions.push_back({spark::kS3Committer.name(), guess::DirectCommit{}});
    cluster_.storage = rate("storage", is_local ? cluster_.disk : cluster_.network, is_local, Of::Reading);
    cluster_.storage_write = rate("storage_write", cluster_.storage, is_local && writes, Of::Writing);
  }

  void read_mishaps() {
    for (const Field& item : items_of("stragglers")) cluster_.stragglers.push_back(read_stragglers(item));
    for (const Field& item : items_of("losses")) {
      if (scenario_.conf.is_local()) item.fail("a local master has no host that it could do without");
      cluster_.losses.push_back(read_loss(item));
    }
    for (const Field& item : items_of("arrivals")) cluster_.arrivals.push_back(item.duration());
    std::ranges::sort(cluster_.arrivals);
    const auto startup = get("executor_startup");
    cluster_.executor_startup = startup ? startup->duration() : kDefaultStartup;
    if (!startup && (scenario_.conf.get(spark::kDynamicAllocationEnabled) || !cluster_.losses.empty()))
      scenario_.assumptions.push_back({"cluster.executor_startup", guess::ExecutorStartup{kDefaultStartup}});
  }

 private:
  using Of = guess::Speed::Of;

  [[nodiscard]] std::optional<Field> get(std::string_view key) const {
    return field_ ? field_->get(key) : std::nullopt;
  }

  [[nodiscard]] std::vector<Field> items_of(std::string_view key) const {
    const auto list = get(key);
    return list ? list->items() : std::vector<Field>();
  }

  Rate rate(std::string_view key, Rate usual, bool is_guess, Of of) {
    if (const auto given = get(key)) return given->rate();
    if (is_guess) scenario_.assumptions.push_back({fmt::format("cluster.{}", key), guess::Speed{of, usual}});
    return usual;
  }

  std::optional<Field> field_;
  Scenario& scenario_;
  Cluster& cluster_;
  std::optional<Instance> instance_;
};

}  // namespace

void read_cluster(const Field& root, Scenario& scenario) {
  ClusterReader reader(root, scenario);
  const HostShape shape = reader.shape();
  share_out_workers(shape, scenario);
  settle_conf(scenario);
  reader.read_machine(place_executors(shape, scenario));
  reader.read_disk();
  reader.read_store();
  reader.read_mishaps();
}

}  // namespace joinsim::scenario
