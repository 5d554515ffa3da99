#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/error.h"
#include "scenario/scenario.h"

// A measured column as a line of the file of measurements.
namespace joinsim::measure {

nlohmann::json json_of(const scenario::Column& column, double table_rows);

/// `blank` has its name and type. Throws damaged(), or one of the library's exceptions.
scenario::Column column_from(const nlohmann::json& json, scenario::Column blank, double table_rows,
                             std::size_t sample_rows);

inline InputError damaged() { return {"", "it is damaged", "Run joinsim describe again"}; }

}  // namespace joinsim::measure
