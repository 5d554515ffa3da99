#pragma once

#include <functional>
#include <vector>

#include "exec/evaluator.h"
#include "exec/key_set.h"

namespace joinsim::exec {

/// The rows of a relation that pass some tests, before any is copied. Each test sees only the rows that passed the
/// earlier ones, and a sample puts those that drop most for their cost first.
class Selection {
 public:
  explicit Selection(Relation input) : input_(std::move(input)) {}
  /// A condition that can fail sees only rows that pass those before it, and all that do but for `filters`.
  Selection(Relation input, const Exprs& conditions, const KeyFilters& filters, const Evaluator& evaluator);

  [[nodiscard]] std::size_t input_rows() const { return input_.rows; }
  /// That pass, to judge by the sample. It is 1 where that is not known.
  [[nodiscard]] double share() const { return share_; }

  /// Those from row `begin` up to `end`, on the calling thread.
  [[nodiscard]] Relation slice(std::size_t begin, std::size_t end, const IdSet& needed) const;
  /// In parallel. If every row passes, the columns are shared.
  [[nodiscard]] Relation all(const IdSet& needed) &&;

  struct Candidates;
  struct Test {
    std::function<void(const Relation&, Candidates&)> narrow;
    double cost = 1;  // for a row, in comparisons of two numbers
    bool can_move = true;
    std::shared_ptr<KeySet> keys;  // of a test that only saves work
    double share = 1;
  };

 private:
  void order_tests();
  /// At most a morsel.
  std::size_t list(std::size_t begin, std::size_t end, Row* rows) const;

  Relation input_;
  std::vector<Test> tests_;
  double share_ = 1;
};

}  // namespace joinsim::exec
