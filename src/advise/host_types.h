#pragma once

#include <vector>

#include "scenario/instances.h"
#include "scenario/scenario.h"

// Which machine types a job might move to.
namespace joinsim::advise {

/// The priced types of the job's own cloud. None if the scenario describes or prices hosts of its own.
std::vector<scenario::Instance> types_open_to(const scenario::Scenario& scenario);

/// Those with this many CPUs that no other matches in everything, cheapest for their speed first.
std::vector<scenario::Instance> contenders(const std::vector<scenario::Instance>& types, int vcpus);

/// The other sizes of the same machine.
std::vector<scenario::Instance> sizes_of(const scenario::Instance& type, const std::vector<scenario::Instance>& types);

}  // namespace joinsim::advise
