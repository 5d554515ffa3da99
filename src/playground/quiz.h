#pragma once

#include "advise/answers.h"
#include "playground/editors.h"

namespace joinsim::playground {

/// The questions that an exercise can ask of any scenario, by name, each with its choices and the right one.
Json quiz_for(const advise::Answer& answer);

}  // namespace joinsim::playground
