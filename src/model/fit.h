#pragma once

#include <vector>

#include "model/work.h"

namespace joinsim::model {

/// Some work, and how long it took.
struct Measurement {
  Work work;
  double seconds = 0;
  double scale = 0;  // the time against which a miss counts as large or small
  double weight = 1;
};

struct Fit {
  Work costs;
  Work doubt;  // for each cost, the share of the starting doubt that the measurements leave
};

/// How far a fit trusts its starting costs and its measurements, as standard deviations of logarithms.
struct Trust {
  double common = 1;    // of one factor on every cost, as for a faster machine
  double each = 0.5;    // of each cost on its own
  double noise = 0.12;  // of one measurement
};

/// The likeliest costs. They stay positive, and follow `start` where the measurements say little. Wild measurements
/// lose weight.
Fit fit_costs(const std::vector<Measurement>& measurements, const Work& start, Trust trust = {});

}  // namespace joinsim::model
