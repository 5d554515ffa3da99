#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/units.h"

namespace joinsim {

enum class SparkVersion { V3_5, V4_1 };

/// "3.5" or "4.1".
std::string to_string(SparkVersion version);

/// The threads taken for spark.master=local[*].
inline constexpr int kAssumedLocalThreads = 8;

/// Spark's settings: what the user set, over the defaults of one release. Keys are Spark's own, in full.
/// Reading a key that the table of settings lacks is a bug, and throws std::logic_error.
class Conf {
 public:
  explicit Conf(SparkVersion version = SparkVersion::V4_1) : version_(version) {}

  /// Throws an InputError for a value that Spark would refuse. A key that is not modelled is only remembered.
  void set(const std::string& key, const std::string& value);

  [[nodiscard]] SparkVersion version() const { return version_; }

  /// Throws an InputError where Spark would refuse to start, or could never run a task. Call it after the last set().
  void check() const;

  /// Whether the user set it, and this release has it.
  [[nodiscard]] bool is_set(std::string_view key) const;

  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] int integer(std::string_view key) const;
  [[nodiscard]] Bytes bytes(std::string_view key) const;
  [[nodiscard]] Seconds time(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;

  /// What the user set, as typed.
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& settings() const { return settings_; }

  /// spark.master is local or local[N]: one JVM, with the driver's heap and no network.
  [[nodiscard]] bool is_local() const;
  /// Executors at the start of the query; with dynamic allocation, the initial number, which may be 0. 1 in local mode.
  [[nodiscard]] int executors() const;
  [[nodiscard]] int executor_cores() const;
  [[nodiscard]] int slots_per_executor() const;
  [[nodiscard]] Bytes executor_heap() const;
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

  SparkVersion version_;
  LocalMaster local_;
  std::vector<std::pair<std::size_t, double>> parsed_;  // by place in the table of settings; bytes and seconds
  std::map<std::string, std::string, std::less<>> settings_;
};

}  // namespace joinsim
