#pragma once

#include "report/json_parts.h"
#include "report/page.h"
#include "sim/prediction.h"

// What a report says of a script's steps, of the rows that it changes, and of its caches.
namespace joinsim::report {

void add_script(Page& page, const sim::Prediction& prediction);

/// The plan with which each step ended, but for the leading one.
void add_step_plans(Page& page, const sim::Prediction& prediction, bool is_formatted);

Json change_json(const sim::ChangeResult& change);
Json cache_json(const sim::CacheResult& cache);

}  // namespace joinsim::report
