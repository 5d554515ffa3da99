#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "eventlog/key_ranges.h"
#include "eventlog/slot_times.h"

// A scenario's `observed`, from what Spark measured.
namespace joinsim::eventlog {

/// The rows of each scan, filter, join, aggregate and other operator that counted them.
void write_rows(LoggedQuery& query, Sources& sources, nlohmann::ordered_json& observed);

/// Writes each stage's sizes and tasks, and gives what was measured of them, in the same order. Their pauses are left
/// to whoever knows which stages waited for which.
std::vector<MeasuredStage> write_stages(LoggedQuery& query, const HotKeys& hot_keys,
                                        const std::map<const Stage*, SlotUse>& slots, nlohmann::ordered_json& observed);

}  // namespace joinsim::eventlog
