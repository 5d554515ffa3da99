#pragma once

#include "advise/answers.h"
#include "report/page.h"

// What reports show of an application, in place of one query's plan and stages.
namespace joinsim::report {

/// "12 queries", or else the joins of the last plan.
std::string runs_as(const sim::Prediction& prediction);

/// Every query in order of its start, and the chain of those that the end waits for.
void add_queries(Page& page, const sim::Prediction& prediction);

/// The queries that take noticeably longer after the advice.
void add_slowed_queries(Page& page, const advise::Tuning& tuning);

}  // namespace joinsim::report
