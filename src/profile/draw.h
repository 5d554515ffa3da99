#pragma once

#include <cstdint>
#include <map>

#include "profile/relation.h"

namespace joinsim::profile {

/// Draw `index` of a sequence that covers [0, 1) evenly, and that is unrelated from one `dimension` to the next.
double even_unit(std::size_t dimension, std::size_t index);

/// Evaluates expressions on made-up rows of a slice. The same index gives the same row.
class RowDraw {
 public:
  explicit RowDraw(const Slice& slice) : slice_(slice) {}
  Value evaluate(const Expr& expr, std::size_t index);
  /// False if an evaluator says that it cannot give Spark's result for such arguments.
  bool can_evaluate(const Expr& expr);

 private:
  Value leaf(const Expr& part, std::size_t index);
  Value value_of(const Column& column, std::size_t index);
  double unit(int variable, std::size_t index);

  const Slice& slice_;
  std::map<int, std::size_t> dimensions_;
};

}  // namespace joinsim::profile
