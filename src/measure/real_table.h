#pragma once

#include "data/stored_table.h"
#include "measure/measured_table.h"

namespace joinsim::measure {

/// Measures all of a table's rows, or stretches of a large one, so that the cost hardly grows with the table.
std::shared_ptr<const MeasuredTable> measure_rows(std::shared_ptr<const data::StoredTable> stored);

bool is_measured_whole(const data::Layout& layout);

/// The rows of one column that its figures come from.
data::Column measured_rows(const data::StoredTable& stored, const std::string& column);

}  // namespace joinsim::measure
