#pragma once

#include <map>
#include <string>

#include "exec/evaluator.h"
#include "exec/key_set.h"

// A join runs one side first, and sends its keys down the other as filters. These say how far they can go.
namespace joinsim::exec {

/// What the rows of one side of a join say about the other, the `target`.
KeyFilters filters_for(Side target, const Join& join, const Relation& source, const Evaluator& evaluator);

/// Filters on a node's output, as filters on one child's. It leaves out those that cannot go there.
KeyFilters passed_down(const KeyFilters& filters, const Node& node, std::size_t child);

/// Those that go to no child, and so apply to the node's own output.
KeyFilters stopped_at(KeyFilters filters, const Node& node);

/// A rough guess from the shape of a plan, to tell which side of a join to run first.
struct SizeGuess {
  double largest_table = 0, share = 1;

  [[nodiscard]] double rows() const { return largest_table * share; }
};
using TableRows = std::map<std::string, std::size_t>;
SizeGuess guess_size(const Node& node, const KeyFilters& filters, const TableRows& tables);

}  // namespace joinsim::exec
