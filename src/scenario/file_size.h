#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// What a file takes beyond its values: a footer, or a header line.
Bytes file_overhead(const Table& table);

}  // namespace joinsim::scenario
