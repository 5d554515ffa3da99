#pragma once

#include "plan/node.h"
#include "report/page.h"

// Why a join runs as it does.
namespace joinsim::report {

std::string join_anchor(int number);

/// "BroadcastHashJoin, building the right side"; empty for no join.
std::string choice_text(const std::optional<Join>& join);

/// Each strategy that Spark took or passed over, before AQE and after it. There is no `final` if AQE removed the join.
Aside join_reasons(const Join& initial, const std::optional<Join>& final);

}  // namespace joinsim::report
