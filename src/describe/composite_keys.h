#pragma once

#include "describe/key_column.h"

namespace joinsim::describe {

/// Keys of two or three columns, at most one for each pair of tables that `simple` does not firmly link.
///
/// The parent's columns are unique together, though no fewer of them are. Each has a counterpart in the child: one that
/// refers to the same key, has the same name, or has the same range.
std::vector<Link> find_composite_keys(std::span<const KeyTable> tables, const std::vector<Link>& simple);

}  // namespace joinsim::describe
