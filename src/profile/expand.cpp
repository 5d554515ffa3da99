#include "profile/expand.h"

#include <algorithm>

#include "profile/derive.h"

namespace joinsim::profile {

Relation expanded(Relation input, const Expand& expand, Context& context) {
  constexpr std::size_t kMostFollowed = 32;  // Of a large CUBE, evenly spaced sets stand for the rest.
  const std::size_t all = expand.projections.size(), followed = std::min(all, kMostFollowed);
  input.limit_slices(std::max<std::size_t>(1, kMostSlices / followed));
  Relation result;
  for (std::size_t i = 0; i < followed; ++i) {
    Relation copy = input;
    for (const NamedExpr& item : expand.items((2 * i + 1) * all / (2 * followed))) add_column(copy, item, context);
    result.add(std::move(copy));
  }
  result.scale(static_cast<double>(all) / static_cast<double>(followed));
  return result;
}

}  // namespace joinsim::profile
