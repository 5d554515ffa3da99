#pragma once

#include "advise/answers.h"
#include "playground/editors.h"

namespace joinsim::playground {

/// The sliders and lists for an answer's scenario. Each sets one key, as --set does, to the value of one of its stops.
Json controls_for(const advise::Answer& answer);

}  // namespace joinsim::playground
