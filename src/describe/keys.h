#pragma once

#include <functional>
#include <span>
#include <vector>

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::describe {

/// Some rows of each open table, with every column that is text or may be a key. Many tables get fewer rows each.
std::vector<data::Table> sample_tables(std::span<const scenario::Table> tables);

/// Sets each open table's `references` to the keys that its data and names show, with their match rates and copies.
/// Composite keys come first, and a column of one may also have a reference of its own. A doubtful key is left out.
/// `advance` hears the share that is done.
void find_keys(
    std::span<scenario::Table> tables, std::span<const data::Table> samples,
    const std::function<void(double)>& advance = [](double) {});

}  // namespace joinsim::describe
