#pragma once

#include "advise/evaluator.h"

// Scenarios as advice changes them.
namespace joinsim::advise {

/// `base` is the trial of `document` as it is. Work on tables is left to table_work.h.
scenario::Document applied(const scenario::Document& document, const Trial& base, const Moves& moves);

/// Their trial, with every described table `growth` times larger. Nothing if they do not suit the job, or if other SQL
/// would seem faster only because other things are assumed of its data.
std::optional<Trial> attempt_moves(const scenario::Document& document, const Trial& base, const Moves& moves,
                                   Evaluator& evaluator, double growth = 1);

/// The moves, with what their trial showed.
Fix fix_of(Moves moves, const Trial& after);

/// The scenario with every described table this many times larger.
scenario::Document with_tables_scaled(const scenario::Document& document, double factor);

}  // namespace joinsim::advise
