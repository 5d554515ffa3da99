#pragma once

#include <optional>
#include <span>

#include "profile/relation.h"

// The columns of a measured table are not independent, and its sample says how. Whatever changes one column's values
// weighs the sample's rows anew, and the table's other columns then follow those rows.
namespace joinsim::profile {

/// The rows of a table's sample that still stand for some of a slice's.
struct KeptRows {
  std::vector<std::uint32_t> rows;
  std::vector<float> weights;  // which add up to 1
  double squares = 0;          // of the weights, added up
};

/// The rows of this column are no longer spread as `before`, but as `after`. It is left to the caller to say so of the
/// column itself.
void follow_column(Slice& slice, const Attribute& changed, const Distribution& before, const Distribution& after);

/// Whether the test reads several columns of one measured table, whose cells show enough of them.
bool can_split_by_sample(const Slice& slice, const ExprPtr& test);

/// The slice's rows that pass a test of several columns of one measured table, and those that do not. Nothing if its
/// sample cannot tell.
std::optional<std::pair<Slice, Slice>> split_by_sample(const Slice& slice, const ExprPtr& test, bool wants_failing);

/// The share of the combinations of these columns' values that occur. They are of one scan.
double share_of_combinations(std::span<const Column* const> columns);

}  // namespace joinsim::profile
