#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

struct JoinProfile {
  Relation output;
  double key_matches = 0;  // pairs of rows with equal keys, before the rest of the condition
};

/// Changes the rows of one side that find no partner, before the join keeps them.
using UnmatchedRule = std::function<void(Side, Relation&)>;

JoinProfile join_relations(Relation left, Relation right, const Node& join, Context& context,
                           const UnmatchedRule& rule = nullptr);

}  // namespace joinsim::profile
