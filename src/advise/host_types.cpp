#include "advise/host_types.h"

#include <algorithm>
#include <array>

namespace joinsim::advise {
namespace {

using scenario::Instance;

/// Empty if the hosts are not a cloud's as it sells them.
std::string cloud_of(const scenario::Scenario& scenario) {
  const scenario::Cluster& cluster = scenario.cluster;
  if (cluster.core_hour_price) return "";
  if (const auto named = scenario::find_instance(cluster.instance)) {
    const bool is_as_sold = cluster.vcpus == named->vcpus && cluster.network == named->network &&
                            cluster.host_hour_price == named->hour_price;
    return is_as_sold ? named->cloud : "";
  }
  const auto is_assumed = [&](std::string_view key) {
    return std::ranges::count(scenario.assumptions, key, &scenario::Assumption::key) > 0;
  };
  // A log's costs are those of its own hosts, whose speed is unknown.
  if (cluster.has_price || cluster.vcpus || scenario.is_logged() || !is_assumed("cluster.network") ||
      !is_assumed("cluster.disk"))
    return "";
  using enum scenario::Store;
  return cluster.store == S3 ? "aws" : cluster.store == Gcs ? "gcp" : cluster.store == Adls ? "azure" : "";
}

double price_of(const Instance& type) { return type.hour_price.value_or(0); }

/// More of each is better.
std::array<double, 7> merits(const Instance& type) {
  return {-price_of(type),      type.processor.speed, -1.0 * type.processor.threads_per_core,
          type.memory.value,    type.network.value,   type.disk.rate.value,
          type.disk.space.value};
}

}  // namespace

std::vector<Instance> types_open_to(const scenario::Scenario& scenario) {
  const std::string cloud = cloud_of(scenario);
  if (cloud.empty()) return {};
  static const std::vector<Instance> kPriced = [] {
    std::vector<Instance> all;
    for (const std::string& name : scenario::instance_names()) {
      if (auto type = scenario::find_instance(name); type && type->hour_price) all.push_back(std::move(*type));
    }
    return all;
  }();
  std::vector<Instance> types;
  std::ranges::copy_if(kPriced, std::back_inserter(types), [&](const Instance& type) { return type.cloud == cloud; });
  return types;
}

std::vector<Instance> contenders(const std::vector<Instance>& types, int vcpus) {
  std::vector<Instance> kept;
  std::ranges::copy_if(types, std::back_inserter(kept), [&](const Instance& type) {
    return type.vcpus == vcpus && std::ranges::none_of(types, [&](const Instance& other) {
             return other.vcpus == vcpus && merits(other) != merits(type) &&
                    std::ranges::equal(merits(other), merits(type), std::greater_equal());
           });
  });
  std::ranges::stable_sort(kept, {}, [](const Instance& type) {
    return price_of(type) * type.processor.threads_per_core / type.processor.speed;
  });
  return kept;
}

std::vector<Instance> sizes_of(const Instance& type, const std::vector<Instance>& types) {
  // Within a family, the price of a CPU is the same but for rounding.
  const auto are_close = [](double a, double b) { return std::abs(a - b) < 0.02 * b; };
  std::vector<Instance> sizes;
  std::ranges::copy_if(types, std::back_inserter(sizes), [&](const Instance& other) {
    return other.vcpus != type.vcpus && other.processor.speed == type.processor.speed &&
           other.has_own_disk == type.has_own_disk &&
           are_close(price_of(other) / other.vcpus, price_of(type) / type.vcpus);
  });
  return sizes;
}

}  // namespace joinsim::advise
