#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Tests the large side of a shuffled join against a bloom filter of the other side's keys, before the shuffle. Spark's
/// InjectRuntimeFilter.
///
///     Join sale.shop = shop.shop    =>  Join sale.shop = shop.shop
///     :- sale                           :- Filter might_contain(sale.shop)
///     +- Filter town = 1                :  +- sale
///        +- shop                        +- Filter town = 1
///                                          +- shop
///
/// By default the large side must be believed over 10 GB, and the other under 10 MB and selectively filtered.
NodePtr inject_bloom_filters(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
