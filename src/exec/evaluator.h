#pragma once

#include <cstdint>
#include <map>

#include "exec/relation.h"
#include "plan/node.h"

namespace joinsim::exec {

/// Some rows of a relation. rand() and monotonically_increasing_id() take their row's number plus `numbered_from`.
struct Batch {
  const Relation& relation;
  std::size_t begin, count;
  std::uint64_t numbered_from = 0;
};

/// Evaluates the expressions of one plan, a column at a time, with the results and errors of plan/evaluate.h.
class Evaluator {
 public:
  Evaluator(const NodePtr& plan, bool ansi, std::uint64_t seed);

  [[nodiscard]] bool ansi() const { return ansi_; }

  /// For every row, in parallel. A plain column is shared. `room` may be a column of the relation to overwrite.
  [[nodiscard]] Column compute(const ExprPtr& expr, const Relation& relation, data::Buffer room = nullptr) const;
  [[nodiscard]] std::vector<Column> compute(const Exprs& exprs, const Relation& relation) const;

  [[nodiscard]] Value of_row(const Expr& expr, const Relation& relation, std::size_t row) const;

  /// Clears the flag of each row for which `condition` is false or NULL. Rows already cleared raise no error.
  void test(const Expr& condition, const Batch& batch, Flag* passing) const;

 private:
  [[nodiscard]] Column evaluate_batch(const Expr& expr, const Batch& batch, const Flag* wanted) const;
  [[nodiscard]] Column eagerly(const Expr& expr, const Batch& batch) const;
  [[nodiscard]] Column called(const Expr& call, const Batch& batch) const;
  [[nodiscard]] Value in_batch(const Expr& expr, const Batch& batch, std::size_t i) const;
  [[nodiscard]] Value leaf(const Expr& expr, const Batch& batch, std::size_t i) const;
  [[nodiscard]] Chance chance_of(const Expr& call, const Batch& batch, std::size_t i) const;

  bool ansi_;
  std::map<const Expr*, std::uint64_t> random_streams_;
};

}  // namespace joinsim::exec
