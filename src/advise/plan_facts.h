#pragma once

#include <map>
#include <vector>

#include "advise/symptom.h"
#include "plan/node.h"
#include "sim/prediction.h"

// Small questions about a plan that several commands ask.
namespace joinsim::advise {

/// The first node with each join number.
std::map<int, NodePtr> joins_of(const NodePtr& plan);

std::vector<IgnoredHint> ignored_hints(const NodePtr& physical);

/// The stage that runs a join, or null if the query did not get that far.
const sim::StageResult* stage_of_join(const sim::Prediction& prediction, const NodePtr& join);

/// The stage that writes the shuffle that feeds one side of a join directly, or null.
const sim::StageResult* shuffle_into(const sim::Prediction& prediction, const NodePtr& join, Side side);

/// The most slots that a stage can keep busy: its tasks' time over that of the longest.
double busy_slots(const sim::StageResult& stage);

/// The first pair of keys that is cast with a loss of digits.
std::optional<symptom::LossyKeyCast> lossy_cast(const Join& join);

/// The scan that one side of a join reads with no other table in between, or null.
const Scan* lone_scan(NodePtr side);

}  // namespace joinsim::advise
