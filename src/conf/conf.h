#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "conf/settings.h"
#include "core/units.h"

namespace joinsim {

/// The threads taken for spark.master=local[*].
inline constexpr int kAssumedLocalThreads = 8;

/// Spark's settings: what the user set, over the defaults of one release.
class Conf {
 public:
  explicit Conf(SparkVersion version = SparkVersion::V4_1) : version_(version) {}

  /// Throws an InputError for a value that Spark would refuse. A key that is not modelled is only remembered.
  void set(const std::string& key, const std::string& value);
  void set(const Setting& setting, const std::string& value) { set(setting.name(), value); }

  [[nodiscard]] SparkVersion version() const { return version_; }

  /// Throws an InputError where Spark would refuse to start, or could never run a task. Call it after the last set().
  void check() const;

  /// Whether the user set it, and this release has it.
  [[nodiscard]] bool is_set(const Setting& setting) const;

  template <typename Value>
  [[nodiscard]] Value get(const Key<Value>& key) const {
    return read<Value>(key);
  }
  template <typename Value>
  [[nodiscard]] std::optional<Value> get(const Key<std::optional<Value>>& key) const {
    return is_set(key) ? std::optional(read<Value>(key)) : std::nullopt;
  }

  /// The value as the user typed it, or else the default as Spark's manual does.
  [[nodiscard]] std::string spelling(const Setting& setting) const;

  /// What the user set, as typed.
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& settings() const { return settings_; }

  /// spark.master is local or local[N]: one JVM, with the driver's heap and no network.
  [[nodiscard]] bool is_local() const;
  /// spark.master is spark://…, Spark's own manager, which enforces no limit on an executor's memory.
  [[nodiscard]] bool is_standalone() const { return get(spark::kMaster).starts_with("spark://"); }
  [[nodiscard]] bool is_on_kubernetes() const { return get(spark::kMaster).starts_with("k8s:"); }
  /// Dynamic allocation is on, and has a cluster to work with.
  [[nodiscard]] bool is_elastic() const { return !is_local() && get(spark::kDynamicAllocationEnabled); }
  /// An executor that is told to leave first copies its shuffle files to the others.
  [[nodiscard]] bool hands_over_shuffle_files() const;
  /// Executors at the start of the query; with dynamic allocation, the initial number, which may be 0. 1 in local mode.
  [[nodiscard]] int executors() const;
  [[nodiscard]] int executor_cores() const;
  [[nodiscard]] int slots_per_executor() const;
  /// The setting that gives the tasks their heap: in local mode, the driver's.
  [[nodiscard]] const Key<Bytes>& executor_heap_key() const;
  [[nodiscard]] Bytes executor_heap() const { return get(executor_heap_key()); }
  /// The heap, and Spark's own memory outside it.
  [[nodiscard]] Bytes executor_memory() const;
  /// What an executor's container holds besides that, Python's allowance included.
  [[nodiscard]] Bytes executor_overhead(bool runs_python) const;
  [[nodiscard]] int default_parallelism() const;
  /// spark.task.maxFailures, or what a local master allows.
  [[nodiscard]] int max_task_failures() const;

 private:
  /// What spark.master says of a local JVM. No threads means a cluster.
  struct LocalMaster {
    int threads = 0;
    int max_failures = 1;
  };
  static LocalMaster parse_master(std::string_view master);

  /// In bytes or seconds where it has a unit.
  [[nodiscard]] double amount(const Setting& setting) const;

  template <typename Value>
  [[nodiscard]] Value read(const Setting& setting) const {
    if constexpr (std::is_same_v<Value, std::string>) {
      return spelling(setting);
    } else if constexpr (std::is_same_v<Value, std::int64_t>) {
      // The largest long rounds up to 2^63 as a double, which does not convert back.
      return static_cast<Value>(std::min(amount(setting), 0x1p63 - 1024));
    } else {
      return static_cast<Value>(amount(setting));
    }
  }

  SparkVersion version_;
  LocalMaster local_;
  std::vector<std::pair<const Setting*, double>> amounts_;  // of what the user set
  std::map<std::string, std::string, std::less<>> settings_;
};

}  // namespace joinsim
