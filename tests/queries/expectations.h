#pragma once

#include "answers.h"
#include "case_file.h"

namespace joinsim::cases {

/// How the answers depart from one expectation.
struct Mismatch {
  std::string text;
  std::optional<Lines> to_approve;  // the lines that would make it hold, if it is of a kind that may be approved
};

/// Nothing if the expectation holds. One that is malformed throws std::invalid_argument.
std::optional<Mismatch> mismatch_of(const Entry& expectation, Answers& answers);

}  // namespace joinsim::cases
