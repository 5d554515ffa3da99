#pragma once

#include "plan/node.h"
#include "profile/relation.h"

// The rows that a query itself spells out.
namespace joinsim::profile {

Relation written_relation(const Values& values);
Relation sequence_relation(const Sequence& range);

}  // namespace joinsim::profile
