#pragma once

#include "plan/node.h"
#include "profile/relation.h"
#include "profile/totals.h"

namespace joinsim::profile {

/// The groups of some rows by some keys. NULL counts as a value.
class Grouping {
 public:
  /// `input` must outlive it.
  Grouping(const Relation& input, Attributes keys);

  /// One for each set of rows that the keys which are constant in each slice tell apart, such as the number of a
  /// grouping set or the label of one input of a union. No group spans two sets.
  static std::vector<Grouping> of_each_set(const Relation& input, const Attributes& keys);

  [[nodiscard]] const Relation& input() const { return *input_; }
  /// How many there are in a random `share` of the rows.
  [[nodiscard]] double count(double share = 1) const;
  /// How large those are, from the smallest up.
  [[nodiscard]] std::vector<GroupSizes> sizes(double share = 1) const;
  /// One row for each group in each of `parts` random parts of the input.
  [[nodiscard]] Relation rows(double parts) const;

 private:
  struct KeySpace;

  const Relation* input_;
  std::shared_ptr<const Relation> owned_;  // if the input is one set of another
  Attributes keys_, independent_;
  std::shared_ptr<const KeySpace> space_;  // null without keys or rows
};

/// Over all sets.
double count_groups(const Relation& input, const Attributes& keys, double share = 1);

double largest_group_rows(const Relation& input, const Attributes& keys);

/// Different values among `draws` even draws from `values`.
double different_among(double draws, double values);

}  // namespace joinsim::profile
