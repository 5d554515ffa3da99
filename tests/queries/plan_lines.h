#pragma once

#include "case_file.h"

namespace joinsim::cases {

/// A printed plan without its column ids, which any change may shift. Columns that share a name are told apart as
/// k#1, k#2 and so on, in the order of their ids.
Lines plan_lines(const std::string& tree);

}  // namespace joinsim::cases
