#include "profile/expand.h"

#include <algorithm>

#include "profile/derive.h"

namespace joinsim::profile {

Relation expanded(Relation input, const Expand& expand, Context& context) {
  constexpr std::size_t kMostFollowed = 256;  // Of a larger CUBE, sets from all over it stand for the rest.
  const std::size_t all = expand.projections.size(), followed = std::min(all, kMostFollowed);
  input.limit_slices(std::max<std::size_t>(1, kMostSlices / followed));
  Relation result;
  for (std::size_t i = 0; i < followed; ++i) {
    Relation copy = input;
    for (const NamedExpr& item : expand.items(i * all / followed + i % (all / followed)))
      add_column(copy, item, context);
    result.add(std::move(copy));
  }
  result.scale(static_cast<double>(all) / static_cast<double>(followed));
  return result;
}

}  // namespace joinsim::profile
