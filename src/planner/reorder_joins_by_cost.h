#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Picks the order of a run of inner joins whose intermediate results are believed smallest. Spark's
/// CostBasedJoinReorder.
///
///     Join sale.item = item.item       =>  Join sale.shop = shop.shop
///     :- Join sale.shop = shop.shop        :- Join sale.item = item.item
///     :  :- sale                           :  :- sale
///     :  +- shop                           :  +- Filter kind = 1
///     +- Filter kind = 1                   :     +- item
///        +- item                           +- shop
///
/// It needs spark.sql.cbo.enabled, spark.sql.cbo.joinReorder.enabled and a row count for every input.
NodePtr reorder_joins_by_cost(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
