#pragma once

#include "describe/key_column.h"

namespace joinsim::describe {

/// The columns that refer to a unique column, each to one at most.
///
/// Text and sparse numbers speak for themselves, since a parent holds them far more often than it holds made-up
/// neighbours. But every dense id holds every small number. There it takes a name that points to the parent, or a
/// range that ends where the parent's does, at a number too odd for chance.
std::vector<Link> find_simple_keys(std::span<const KeyTable> tables);

}  // namespace joinsim::describe
