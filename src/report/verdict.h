#pragma once

#include <string>
#include <vector>

#include "advise/answers.h"
#include "report/page.h"

// The top of a page: what the answer is, and what it hangs on.
namespace joinsim::report {

/// A query that uses more than this share of a fatal limit only just succeeds.
inline constexpr double kCloseToLimit = 0.8;
double share_used(const sim::Margin& margin);

bool waits_for_one_task(const sim::StageResult& stage);

/// Whether it succeeds, and how fast; then what that hangs on.
void add_verdict(Page& page, const advise::Answer& answer);

/// Another verdict, with no full stop, that is drawn from these answers; then the assumptions that decide any of them.
void add_verdict(Page& page, Verdict verdict, const std::vector<const advise::Answer*>& answers);

/// What add_verdict puts on a page, as one text.
std::string verdict_text(const advise::Answer& answer);

/// The keys of the assumptions that decide the answer.
std::vector<std::string> deciding_keys(const advise::Answer& answer);

}  // namespace joinsim::report
