#pragma once

#include <memory>
#include <string>
#include <vector>

#include "advise/answers.h"
#include "report/report.h"

// Each answer as JSON. Sizes are bytes and times are seconds.
namespace joinsim::report {

using SharedJson = std::shared_ptr<const Json>;

std::string write_json(const Json& json);
SharedJson json_array(const std::vector<SharedJson>& items);

/// An array with one object for each row.
SharedJson json_of(const Sheet& sheet);
SharedJson json_of(const advise::Answer& answer);
SharedJson json_of(const advise::Explanation& explanation);
SharedJson json_of(const advise::Comparison& comparison);
SharedJson json_of(const advise::Sweep& sweep);
SharedJson json_of(const advise::Tuning& tuning);

}  // namespace joinsim::report
