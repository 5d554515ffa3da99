#pragma once

#include <vector>

#include "data/in_order.h"
#include "exec/evaluator.h"

// The operators around the joins. Where one takes `needed`, it outputs only those columns.
namespace joinsim::exec {

/// Takes a slice on any thread. What it returns is then done in the slices' order, on one thread.
using SliceTaker = std::function<data::Delivery(const Relation& slice)>;
/// Hands a taker each slice of an operator's input. There is at least one.
using SlicedRows = std::function<void(const SliceTaker&)>;

Relation rows_of_values(const Values& values);
Relation rows_of_range(const Sequence& range);

/// It may overwrite a column that nothing else holds.
Relation project(const Relation& input, const std::vector<NamedExpr>& items, const Evaluator& evaluator);

Relation expand(const Relation& input, const Expand& op, const IdSet& needed, const Evaluator& evaluator);

/// The parts have the same columns.
Relation concatenate(const std::vector<Relation>& parts);

Relation explode(const Relation& input, const Generate& generate, const IdSet& needed, const Evaluator& evaluator);

/// ORDER BY and LIMIT; `order` may be empty. Rows that tie keep their order.
Relation first_in_order(const Relation& input, const std::vector<SortKey>& order, std::size_t limit,
                        const IdSet& needed, const Evaluator& evaluator);

/// Its rows come in the order of the window's partitions and sort keys.
Relation over_window(Relation input, const Window& op, const IdSet& needed, const Evaluator& evaluator);

Relation aggregate(const Relation& input, const Aggregate& op, const Evaluator& evaluator);

// The same two for an input of which they keep only what they need.
Relation first_in_order(const SlicedRows& input, const std::vector<SortKey>& order, std::size_t limit,
                        const IdSet& needed, const Evaluator& evaluator);
Relation aggregate(const SlicedRows& input, const Aggregate& op, const Evaluator& evaluator);

/// Whether slices like this one leave so few groups that they are best grouped one by one, even if all are at hand.
bool gains_by_slices(const Aggregate& op, const Relation& slice);

/// Whether over_window() has a way of its own with a function that needs OVER.
bool is_known_to_windows(const Expr& call);

/// Whether aggregate() has a loop of its own for the call. It gives any other to its entry's evaluator, group by group.
bool is_folded_by_column(const Expr& call);

}  // namespace joinsim::exec
