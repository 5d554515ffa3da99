#pragma once

#include <span>
#include <vector>

#include "profile/distribution.h"
#include "scenario/measurement.h"

// A measured column's distribution, seen through the cells of its table's sample.
namespace joinsim::profile {

/// The share of the rows in each cell. With `only`, cells for which that is 0 may be left at 0.
std::vector<float> cell_shares(const Distribution& values, const scenario::Measurement& measurement,
                               std::span<const float> only = {});

/// With the rows in each cell multiplied by its factor, and tidied. Nothing if no row is left.
std::optional<Distribution> reweighed(const Distribution& values, const scenario::Measurement& measurement,
                                      std::span<const float> factors);

/// The value in a cell that a uniform draw `unit` lands on.
Value value_in_cell(const Distribution& values, const scenario::Measurement& measurement, std::size_t cell,
                    double unit);

}  // namespace joinsim::profile
