#pragma once

#include "advise/trial_book.h"

// The search for a cluster: the hosts' type, their number, and the executors on them.
namespace joinsim::advise {

bool has_same_size(const Moves& a, const Moves& b);

/// `moves` on the safe cluster that is nearest the goal, if any succeeds. It tries at most `most_types` of host.
/// With none, it only adds hosts until the job runs.
std::optional<Moves> best_size(TrialBook& book, const Trial& base, Goal goal, const Moves& moves,
                               std::size_t most_types);

/// Sizes the cluster for `moves`, which are otherwise final, and returns the curve on which the answer lies.
std::vector<SizeOption> settle_size(TrialBook& book, const Trial& base, Goal goal, Moves& moves);

}  // namespace joinsim::advise
