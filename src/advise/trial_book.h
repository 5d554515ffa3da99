#pragma once

#include <cmath>
#include <map>
#include <mutex>

#include "advise/evaluator.h"
#include "advise/gain.h"

namespace joinsim::advise {

inline constexpr double kFails = HUGE_VAL;

/// `move` in place of any that is on its dial.
Moves with_move(Moves moves, const Move& move);
Moves without(Moves moves, std::size_t index);

/// Equal for moves that make the same change.
std::string fingerprint(const Move& move);

/// What a set of moves came to.
struct Tried {
  Moves moves;
  sim::Outcome outcome = sim::Outcome::Ok;
  Seconds seconds;
  double price = 0;
  Elapsed elapsed;
  double score = kFails;  // less is nearer the goal
};

/// The trials of one search, each made once. It refers to its arguments, and may be called from several threads.
class TrialBook {
 public:
  /// `base` is the trial of `document` as it is.
  TrialBook(const scenario::Document& document, const Trial& base, Goal goal, Evaluator& evaluator)
      : document_(document), base_(base), goal_(goal), evaluator_(evaluator) {}

  /// `growth` multiplies every described table.
  const Tried& tried(const Moves& moves, double growth = 1);
  /// In full, and so anew.
  std::optional<Trial> trial_of(const Moves& moves, double growth = 1);
  void try_all(const std::vector<Moves>& candidates);

  double score(const Moves& moves) { return tried(moves).score; }
  bool is_safe(const Moves& moves) { return score(moves) < kFails && tried(moves, kGrowth).score < kFails; }

  /// Those that succeeded at today's size.
  [[nodiscard]] std::vector<const Tried*> successes() const;
  [[nodiscard]] std::size_t size() const { return known_.size(); }

 private:
  using Key = std::pair<double, std::string>;
  static Key key_of(const Moves& moves, double growth);

  const scenario::Document& document_;
  const Trial& base_;
  Goal goal_;
  Evaluator& evaluator_;
  std::mutex mutex_;
  std::map<Key, Tried> known_;
};

}  // namespace joinsim::advise
