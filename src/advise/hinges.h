#pragma once

#include "advise/evaluator.h"

namespace joinsim::advise {

/// A trial of `document` as an answer that says which of its assumptions decide it.
Answer tested_answer(const scenario::Document& document, Trial trial, Evaluator& evaluator);

}  // namespace joinsim::advise
