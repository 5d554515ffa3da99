#pragma once

#include <cstddef>
#include <functional>

namespace joinsim::data {

/// What is left to do with a piece once it is made, such as writing it to a file.
using Delivery = std::function<void()>;

/// Makes pieces in parallel, and meanwhile delivers them in order on the calling thread. Only a few wait at a time.
/// `progress` takes the share delivered, and may be empty.
void make_in_order(std::size_t pieces, const std::function<Delivery(std::size_t piece)>& make,
                   const std::function<void(double)>& progress);

}  // namespace joinsim::data
