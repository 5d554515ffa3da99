#pragma once

#include <span>

#include "describe/disclosure.h"

namespace joinsim::describe {

/// Takes out of each table's measured columns whatever its disclosure does not let a description say. The sample of a
/// table that is about people, or refers to one, is also blurred and shuffled, so that no row of it is anyone's.
void redact(std::span<scenario::Table> tables, std::span<const Disclosure> disclosures);

}  // namespace joinsim::describe
