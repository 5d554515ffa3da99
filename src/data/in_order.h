#pragma once

#include <cstddef>
#include <functional>

namespace joinsim::data {

/// How many pieces make_in_order holds at once.
std::size_t slots_in_order();

/// Makes pieces in parallel, and meanwhile takes them in order on the calling thread, as for writing a file. Each has a
/// slot below slots_in_order() to itself from the start of `make` to the end of `take`.
using PieceStep = std::function<void(std::size_t piece, std::size_t slot)>;
void make_in_order(std::size_t pieces, const PieceStep& make, const PieceStep& take);

}  // namespace joinsim::data
