#pragma once

#include "advise/evaluator.h"

// Scenarios as advice changes them.
namespace joinsim::advise {

/// `base` is the trial of `document` as it is. Work on tables is left to table_work.h.
scenario::Document applied(const scenario::Document& document, const Trial& base, const Moves& moves);

/// The scenario with every described table this many times larger.
scenario::Document with_tables_scaled(const scenario::Document& document, double factor);

}  // namespace joinsim::advise
