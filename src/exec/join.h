#pragma once

#include <functional>
#include <string>

#include "exec/evaluator.h"
#include "exec/executor.h"

namespace joinsim::exec {

/// Runs a Join node on its children's rows, and returns the columns in `needed`.
Relation join(const NodePtr& node, const Relation& left, const Relation& right, const IdSet& needed,
              const Evaluator& evaluator, const Options& options, std::vector<JoinRun>& runs);

/// For each row, one row that has the same keys, and the same one for all of them. NULL equals NULL.
Array<Row> representatives(const std::vector<Column>& keys);

}  // namespace joinsim::exec
