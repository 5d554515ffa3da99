#pragma once

#include <functional>
#include <string>

#include "exec/evaluator.h"
#include "exec/executor.h"

namespace joinsim::exec {

/// Runs a Join node on its children's rows, and returns the columns in `needed`.
Relation join(const NodePtr& node, Relation left, Relation right, const IdSet& needed, const Evaluator& evaluator,
              const Options& options, std::vector<JoinRun>& runs);

// The same in two steps, so that the probe side can come in slices.

/// One side of a join, ready to be probed.
struct JoinIndex;

/// Unless `probe` is the whole of the other side, it only shows that side's columns.
std::shared_ptr<const JoinIndex> index_join(const NodePtr& node, Side built, Relation build, const Relation& probe,
                                            bool is_whole_probe, const Evaluator& evaluator, const Options& options);

/// Threads may probe one index at once. Its last holder frees it before the output is made.
Relation probe_join(std::shared_ptr<const JoinIndex> index, Relation rows, const IdSet& needed,
                    const Evaluator& evaluator, const Options& options, std::vector<JoinRun>& runs);

/// Keys with no NULL, which are equal where these are if NULL equals NULL.
std::vector<Column> without_nulls(const std::vector<Column>& keys);

/// For each row of `keys`, a row of `among` that equals it, or kNoRow. Equal rows get the same one.
Array<Row> equal_rows(const std::vector<Column>& keys, const std::vector<Column>& among);

}  // namespace joinsim::exec
