#include "advise/trial_book.h"

#include <fmt/format.h>

#include <set>

#include "advise/apply.h"
#include "core/text.h"

namespace joinsim::advise {

Moves with_move(Moves moves, const Move& move) {
  const Dial dial = effect_of(move).dial;
  // Joins are numbered by their place, so other SQL voids their rewrites.
  const bool renumbers = dial.kind == Dial::Kind::Order || dial.kind == Dial::Kind::Phrase;
  std::erase_if(moves, [&](const Move& other) {
    const Dial taken = effect_of(other).dial;
    return taken == dial || (renumbers && taken.kind == Dial::Kind::Rewrite);
  });
  moves.push_back(move);
  return moves;
}

Moves without(Moves moves, std::size_t index) {
  moves.erase(moves.begin() + static_cast<std::ptrdiff_t>(index));
  return moves;
}

std::string fingerprint(const Move& move) {
  if (const auto* order = std::get_if<moves::ReorderJoins>(&move)) return order->query;
  if (const auto* phrase = std::get_if<moves::Rephrase>(&move))
    return fmt::format("{} {}", effect_of(move).dial.of, phrase->recipe.partitions);
  if (const auto* hint = std::get_if<moves::HintJoin>(&move))
    return fmt::format("{} {} {} {}", hint->site, to_string(hint->strategy), to_string(hint->side),
                       fmt::join(hint->tables, " "));
  const Effect effect = effect_of(move);
  const auto show = [](const Edit& edit) { return edit.first + '=' + edit.second; };
  return effect.dial.of + joined(effect.settings, " ", show) + joined(effect.scenario_keys, " ", show);
}

TrialBook::Key TrialBook::key_of(const Moves& moves, double growth) {
  std::set<std::string> parts;
  for (const auto& move : moves) parts.insert(fingerprint(move));
  return {growth, fmt::format("{}", fmt::join(parts, "\n"))};
}

std::optional<Trial> TrialBook::trial_of(const Moves& moves, double growth) {
  return attempt_moves(document_, base_, moves, evaluator_, growth);
}

const Tried& TrialBook::tried(const Moves& moves, double growth) {
  // A run that misses the deadline ranks behind any that meets it.
  constexpr double kLate = 1e12;
  const Key key = key_of(moves, growth);
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
  }
  Tried result{moves};
  if (const auto trial = trial_of(moves, growth)) {
    const Seconds time = trial->prediction.seconds;
    result = {moves, trial->prediction.outcome, time, trial->price(),
              elapsed_of(trial->prediction, evaluator_.context().model)};
    if (trial->succeeds())
      result.score = !goal_.is_met_by(time) ? kLate * time.value : goal_.cost ? result.price : time.value;
  }
  const std::lock_guard lock(mutex_);
  return known_.try_emplace(key, std::move(result)).first->second;
}

// Each only once, or the trials spent would depend on the threads' timing.
void TrialBook::try_all(const std::vector<Moves>& candidates) {
  std::set<Key> keys;
  std::vector<const Moves*> distinct;
  for (const Moves& moves : candidates) {
    if (keys.insert(key_of(moves, 1)).second) distinct.push_back(&moves);
  }
  evaluator_.in_parallel(distinct.size(), [&](std::size_t i) { tried(*distinct[i]); });
  if (const auto& progress = evaluator_.context().progress) progress(1 - std::exp(-static_cast<double>(size()) / 200));
}

std::vector<const Tried*> TrialBook::successes() const {
  std::vector<const Tried*> all;
  for (const auto& [key, result] : known_) {
    if (key.first == 1 && result.score < kFails) all.push_back(&result);
  }
  return all;
}

}  // namespace joinsim::advise
