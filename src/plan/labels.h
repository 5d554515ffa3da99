#pragma once

#include <string>
#include <vector>

#include "plan/node.h"

// The names under which a scenario's `observed` holds what a real run measured.
namespace joinsim {

/// "scan 2", "filter 1", "join 3", "aggregate 1", or "aggregate 1 input" for its partial step. Explodes and operators
/// that are not understood share "operator 1". Empty for a node with no number.
std::string label_of(const Node& node);

/// What a stage does with its rows.
enum class StageEnd { Shuffle, Broadcast, Result, Sample };

/// Names a stage by the rows that it puts out, which no choice of strategy changes: "shuffle of join 2".
std::string stage_label(StageEnd end, const NodePtr& rows);

/// The labels of the scans, joins and aggregates that a physical node's stage runs up to it, the first scan first.
std::vector<std::string> labels_in_stage(const NodePtr& rows);

}  // namespace joinsim
