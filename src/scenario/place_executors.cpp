#include "scenario/place_executors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.h"

namespace joinsim::scenario {
namespace {

constexpr double kNoLimit = std::numeric_limits<int>::max();

/// What the master sets aside for one executor.
Bytes reserved_memory(const Scenario& scenario) {
  const Conf& conf = scenario.conf;
  const bool has_container = !conf.is_local() && !conf.is_standalone();
  return conf.executor_memory() + (has_container ? conf.executor_overhead(scenario.runs_python()) : Bytes());
}

double fit_in_memory(const HostShape& shape, const Scenario& scenario) {
  return shape.memory ? std::floor(*shape.memory / reserved_memory(scenario)) : kNoLimit;
}

/// How many executors a master would put on one host. Nothing if the host's size is unknown.
std::optional<int> room_on_host(const HostShape& shape, const Scenario& scenario) {
  if (!shape.vcpus && !shape.memory) return std::nullopt;
  const double by_cores = shape.vcpus ? std::floor(1.0 * *shape.vcpus / scenario.conf.executor_cores()) : kNoLimit;
  return static_cast<int>(std::clamp(std::min(by_cores, fit_in_memory(shape, scenario)), 1.0, kNoLimit));
}

int count_per_host(const HostShape& shape, const Scenario& scenario) {
  const Conf& conf = scenario.conf;
  if (conf.is_local()) return 1;
  const std::optional<int> room = room_on_host(shape, scenario);
  if (!shape.hosts) return shape.executors_per_host.value_or(room.value_or(1));
  const auto spread = [&](int executors) { return std::max(1, (executors - 1) / *shape.hosts + 1); };
  const int needed = spread(conf.executors());
  if (conf.is_elastic() && !shape.executors_per_host) {
    const int most = conf.is_set(spark::kMaxExecutors) ? spread(conf.get(spark::kMaxExecutors)) : room.value_or(1);
    return std::max(needed, std::min(most, room.value_or(most)));
  }
  const int stated = shape.executors_per_host.value_or(needed);
  if (conf.is_elastic() ? stated >= needed : stated == needed) return stated;
  throw InputError("cluster.executors_per_host",
                   fmt::format("it is {}, but {} executors on {} hosts are {} on a host", stated, conf.executors(),
                               *shape.hosts, needed),
                   "Give only one of cluster.hosts and cluster.executors_per_host");
}

void check_fit(const HostShape& shape, const Scenario& scenario) {
  const double fit = fit_in_memory(shape, scenario);
  const int wanted = scenario.cluster.executors_per_host;
  if (wanted <= fit) return;
  const std::string sizes = fmt::format("an executor needs {} with its overhead, and a host has {}",
                                        format_size(reserved_memory(scenario)), format_size(*shape.memory));
  const std::string heap = scenario.conf.executor_heap_key().name();
  if (fit == 0) throw InputError(heap, sizes + ", so none fits", "Lower it, or choose hosts with more memory");
  const std::string in_all = shape.hosts ? fmt::format(", or {:.0f} in all", fit * *shape.hosts) : "";
  throw InputError(shape.hosts ? "cluster.hosts" : "cluster.executors_per_host",
                   fmt::format("{} executors do not fit on a host: {}, so {:.0f} would{}", wanted, sizes, fit, in_all),
                   fmt::format("Add hosts, ask for fewer executors, or lower {}", heap));
}

}  // namespace

void share_out_workers(const HostShape& shape, Scenario& scenario) {
  constexpr int kUsualWorkerCores = 8;
  Conf& conf = scenario.conf;
  if (!conf.is_standalone()) return;
  const auto most_cores = conf.get(spark::kCoresMax);
  if (!conf.is_set(spark::kExecutorCores)) {
    const int of_worker = shape.vcpus.value_or(kUsualWorkerCores);
    const int allowed = most_cores ? std::max(1, *most_cores / shape.hosts.value_or(1)) : of_worker;
    conf.set(spark::kExecutorCores, std::to_string(std::min(of_worker, allowed)));
    if (!shape.vcpus) scenario.assumptions.push_back({"cluster.vcpus", guess::ExecutorCores{conf.executor_cores()}});
  }
  if (most_cores || conf.is_elastic() || !shape.hosts) return;
  const double each = shape.executors_per_host.value_or(room_on_host(shape, scenario).value_or(1));
  if (shape.vcpus || !conf.is_set(spark::kExecutorInstances))
    conf.set(spark::kExecutorInstances, fmt::format("{:.0f}", std::min(each * *shape.hosts, kNoLimit)));
}

Bytes place_executors(const HostShape& shape, Scenario& scenario) {
  const Conf& conf = scenario.conf;
  Cluster& cluster = scenario.cluster;
  cluster.vcpus = shape.vcpus;
  cluster.hosts = conf.is_local() ? std::nullopt : shape.hosts;
  cluster.executors_per_host = count_per_host(shape, scenario);
  check_fit(shape, scenario);
  const double each = cluster.executors_per_host;
  if (cluster.hosts) cluster.most_executors = static_cast<int>(std::min(each * *cluster.hosts, kNoLimit));

  const Bytes containers = (conf.executor_memory() + conf.executor_overhead(scenario.runs_python())) * each;
  const Bytes memory = shape.memory.value_or(containers);
  // Kubernetes counts a container's cached files against that container's own limit.
  cluster.page_cache = (conf.is_on_kubernetes() ? containers : memory) - conf.executor_memory() * each;
  return memory;
}

}  // namespace joinsim::scenario
