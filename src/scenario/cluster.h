#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.h"

namespace joinsim::scenario {

struct Processor {
  int threads_per_core = 1;
  double speed = 1;  // of a thread that has its core to itself, on the scale of models/processors.csv
};

/// Where tables live.
enum class Store { Local, Hdfs, S3, Gcs, Adls };

struct Stragglers {
  int hosts = 0;     // this many slow machines
  double tasks = 0;  // or this share of unlucky tasks
  double slowdown = 1;
};

/// Hosts that vanish while the query runs.
struct Loss {
  int hosts = 0;
  std::optional<Seconds> at;
  double share = 0;  // of the undisturbed run, where no time is given
};

/// The hardware. Executors, their cores and their memory are in the conf.
struct Cluster {
  // Of each host.
  Rate network, disk, storage, storage_write;
  Bytes disk_space;
  Bytes smallest_read;                 // a shorter read takes the disk as long as one of this size
  Bytes page_cache;                    // the memory that the executors leave for files
  std::optional<int> vcpus;            // by default, as many as its executors have cores
  std::optional<Processor> processor;  // by default, that of the cost model
  double host_hour_price = 0;

  std::string instance;  // empty for an ordinary host that just holds its executors
  std::optional<int> hosts;
  int executors_per_host = 1;
  std::optional<int> most_executors;  // that those hosts have room for
  Store store = Store::Local;
  std::vector<Stragglers> stragglers;
  std::vector<Loss> losses;
  std::optional<double> core_hour_price;
  bool has_price = false;         // or else `host_hour_price` only serves to compare shapes of hosts
  Seconds executor_startup;       // from a request for an executor to its first task
  std::vector<Seconds> arrivals;  // of executors that were still on their way at the start, in order

  [[nodiscard]] bool has_object_store() const { return store != Store::Local && store != Store::Hdfs; }
};

}  // namespace joinsim::scenario
