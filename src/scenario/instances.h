#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/cluster.h"

// The clouds' machine types, from the tables in models/.
namespace joinsim::scenario {

struct Disk {
  Bytes space;
  Rate rate;
  double operations = 0;  // small reads in a second
};

struct Instance {
  std::string name, cloud;
  Processor processor;
  int vcpus = 0;
  Bytes memory;
  Rate network;
  bool has_own_disk = false;  // or else `disk` is its cloud's usual network volume
  Disk disk;
  std::optional<double> hour_price;
};

/// By name, in any case. An Azure name may leave out "Standard_".
std::optional<Instance> find_instance(std::string_view name);

std::vector<std::string> instance_names();

/// The price of an hour on a host of this shape, at what a current general family charges for CPUs and for memory.
double usual_hour_price(double vcpus, Bytes memory);

}  // namespace joinsim::scenario
