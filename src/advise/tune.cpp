#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "advise/apply.h"
#include "advise/candidates.h"
#include "advise/hinges.h"
#include "advise/plan_facts.h"
#include "advise/table_work.h"
#include "core/text.h"
#include "plan/print.h"

namespace joinsim::advise {
namespace {

constexpr double kLeastGain = 0.003;  // to take a step in the search
constexpr double kKeptGain = 0.015;   // the most that dropping changes may give back
constexpr double kFails = HUGE_VAL;

// The budget, in simulations of a small query, and how much of it may be gone after each part of the search. The rest
// is for weighing the changes and the work on tables.
constexpr double kMostTrials = 8'000, kForOrder = 0.1, kForJoins = 0.4, kForSearch = 0.75;

/// At most this many, evenly spread.
std::vector<Moves> thinned(std::vector<Moves> all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<Moves> kept;
  for (std::size_t i = 0; i < most; ++i) kept.push_back(std::move(all[(2 * i + 1) * all.size() / (2 * most)]));
  return kept;
}

Moves with_move(Moves moves, const Move& move) {
  const Dial dial = effect_of(move).dial;
  // Joins are numbered by their place, so a new order voids their rewrites.
  std::erase_if(moves, [&](const Move& other) {
    const Dial taken = effect_of(other).dial;
    return taken == dial || (dial.kind == Dial::Kind::Order && taken.kind == Dial::Kind::Rewrite);
  });
  moves.push_back(move);
  return moves;
}

/// Equal for moves that make the same change.
std::string fingerprint(const Move& move) {
  if (const auto* order = std::get_if<moves::ReorderJoins>(&move)) return order->query;
  if (const auto* hint = std::get_if<moves::HintJoin>(&move))
    return fmt::format("{} {} {} {}", hint->site, to_string(hint->strategy), to_string(hint->side),
                       fmt::join(hint->tables, " "));
  const Effect effect = effect_of(move);
  const auto show = [](const Edit& edit) { return edit.first + '=' + edit.second; };
  return effect.dial.of + joined(effect.settings, " ", show) + joined(effect.scenario_keys, " ", show);
}

const moves::ReorderJoins* order_among(const Moves& moves) {
  for (const Move& move : moves) {
    if (const auto* order = std::get_if<moves::ReorderJoins>(&move)) return order;
  }
  return nullptr;
}

/// Coordinate descent: turns one dial at a time to its best safe value, until none helps.
class Tuner {
 public:
  Tuner(const scenario::Document& document, Goal goal, const Context& context)
      : original_(document),
        document_(document.with("strategy", "null").with("strategy_join", "null")),
        goal_(goal),
        evaluator_(context),
        base_(evaluator_.simulate(document_)),
        current_(base_),
        budget_(base_.trials_for(kMostTrials)) {}

  Tuning run() {
    constexpr int kMostPasses = 4;
    best_ = is_safe({}) ? score({}) : kFails;
    for (pass_ = 0; pass_ < kMostPasses; ++pass_) {
      const double before = best_;
      search_once();
      if (best_ == kFails) raise_limits();
      if (!(best_ < before * (1 - kKeptGain)) || trials_left(kForSearch) == 0) break;
    }
    drop_idle_moves();
    return result();
  }

 private:
  struct Outcome {
    sim::Outcome outcome = sim::Outcome::Ok;
    Seconds seconds;
    double score = kFails;
  };

  static std::string key_of(const Moves& moves, double growth) {
    std::set<std::string> parts;
    for (const auto& move : moves) parts.insert(fingerprint(move));
    return fmt::format("{} {}", growth, fmt::join(parts, "\n"));
  }

  std::optional<Trial> trial_of(const Moves& moves, double growth) {
    const scenario::Document changed = applied(document_, base_, moves);
    return evaluator_.attempt(growth == 1 ? changed : with_tables_scaled(changed, growth));
  }

  Outcome outcome_of(const Moves& moves, double growth = 1) {
    const std::string key = key_of(moves, growth);
    {
      const std::lock_guard lock(mutex_);
      if (const auto known = known_.find(key); known != known_.end()) return known->second;
    }
    Outcome outcome;
    if (const auto trial = trial_of(moves, growth)) {
      const sim::Prediction& prediction = trial->prediction;
      outcome = {prediction.outcome, prediction.seconds,
                 trial->succeeds() ? (goal_.cost ? trial->price() : prediction.seconds.value) : kFails};
    }
    const std::lock_guard lock(mutex_);
    return known_[key] = outcome;
  }

  /// How many more simulations fit in this share of the budget. Only a query of dozens of joins runs out.
  [[nodiscard]] std::size_t trials_left(double share) const {
    const auto allowed = static_cast<std::size_t>(share * static_cast<double>(budget_));
    return allowed - std::min(allowed, evaluator_.trials_made());
  }

  double score(const Moves& moves) { return outcome_of(moves).score; }
  bool is_safe(const Moves& moves) { return score(moves) < kFails && outcome_of(moves, kGrowth).score < kFails; }

  /// Each only once, or the trials spent would depend on the threads' timing.
  void simulate_all(const std::vector<Moves>& candidates) {
    std::set<std::string> keys;
    std::vector<const Moves*> distinct;
    for (const Moves& moves : candidates) {
      if (keys.insert(key_of(moves, 1)).second) distinct.push_back(&moves);
    }
    evaluator_.in_parallel(distinct.size(), [&](std::size_t i) { score(*distinct[i]); });
  }

  /// Adopts the best safe candidate, if it beats what there is.
  bool try_candidates(std::vector<Moves> candidates) {
    simulate_all(candidates);
    if (const auto& progress = evaluator_.context().progress)
      progress(1 - std::exp(-static_cast<double>(known_.size()) / 200));
    std::ranges::stable_sort(candidates, {}, [&](const Moves& moves) {
      return score(moves) * (1 + kLeastGain * static_cast<double>(moves.size()));
    });
    for (auto& candidate : candidates) {
      if (!(score(candidate) < best_ * (1 - kLeastGain)) || !is_safe(candidate)) continue;
      best_ = score(candidate);
      moves_ = std::move(candidate);
      current_ = *trial_of(moves_, 1);
      return true;
    }
    return false;
  }

  /// One dial gets a quarter of what its part of the search has left.
  [[nodiscard]] std::size_t allowance() const { return (trials_left(share_) + 3) / 4; }

  bool turn(const Moves& dial) {
    std::vector<Moves> candidates;
    for (const auto& move : dial) candidates.push_back(with_move(moves_, move));
    return try_candidates(thinned(std::move(candidates), allowance()));
  }

  /// A strategy may only pay off, or only fit, with another number of partitions.
  void turn_with_partitions(const Moves& dial) {
    turn(dial);
    std::vector<Moves> candidates;
    for (const auto& move : dial) {
      if (allowance() < kTrialsOfStrategy) break;
      const Moves alone = with_move(moves_, move);
      const auto* hint = std::get_if<moves::HintJoin>(&move);
      const bool is_hash = hint != nullptr && hint->strategy == Strategy::ShuffleHash;
      const bool may_catch_up = score(alone) < 1.5 * best_ || (score(alone) == kFails && (is_hash || best_ == kFails));
      const auto trial =
          may_catch_up && pass_ < 2 && key_of(alone, 1) != key_of(moves_, 1) ? trial_of(alone, 1) : std::nullopt;
      const Moves counts = trial ? partition_moves(*trial) : Moves();
      const std::size_t stride = counts.size() > 8 ? 2 : 1;
      for (std::size_t i = 0; i < counts.size(); i += stride) candidates.push_back(with_move(alone, counts[i]));
    }
    try_candidates(thinned(std::move(candidates), allowance()));
  }

  void tune_join(int number) {
    const auto joins = joins_of(current_.prediction.final_plan);
    if (!joins.contains(number)) return;
    const NodePtr& join = joins.at(number);
    const sim::StageResult* stage = stage_of_join(current_.prediction, join);
    const bool is_skewed =
        std::max(skew_of(current_.prediction, join, Side::Left), skew_of(current_.prediction, join, Side::Right)) > 2 ||
        (stage != nullptr && stage->longest_task > stage->median_task * 3 && stage->shuffle_read.value > 0);
    const auto skew_settings = skew_setting_moves(current_.prepared.scenario.conf);
    const Moves hints = join_hint_moves(current_, join);
    const bool may_rewrite = !base_.prepared.scenario.is_plan && !base_.prepared.scenario.rewrites.contains(number);
    if (join->as<Join>()->left_keys.empty() && may_rewrite) turn(bin_moves(number));
    if (is_skewed) turn(Moves(skew_settings.begin(), skew_settings.end()));
    if (joins.size() <= kFewJoins || !current_.succeeds()) {
      turn_with_partitions(hints);
    } else {
      turn(hints);
    }
    if (is_skewed && may_rewrite) turn(skew_rewrite_moves(number, slots_of(current_)));
  }

  /// Those that shuffle come first, as they have most to gain.
  [[nodiscard]] std::vector<int> joins_to_tune() const {
    const auto joins = joins_of(base_.prediction.initial_plan);
    std::vector<int> numbers;
    numbers.reserve(joins.size());
    for (const auto& entry : joins) numbers.push_back(entry.first);
    std::stable_partition(numbers.begin(), numbers.end(), [&](int number) {
      return joins.at(number)->as<Join>()->algorithm != JoinAlgorithm::BroadcastHash;
    });
    return numbers;
  }

  void search_once() {
    share_ = kForJoins;
    if (goal_.resize) {
      for (const auto& dial : resize_dials(base_)) turn(dial);
    }
    if (base_.is_application()) {
      share_ = kForSearch;
      const auto skew_settings = skew_setting_moves(current_.prepared.scenario.conf);
      turn(Moves(skew_settings.begin(), skew_settings.end()));
    } else {
      search_joins();
    }
    share_ = kForSearch;
    turn(partition_moves(current_));
    for (const auto& dial : setting_dials(current_)) turn(dial);
  }

  void search_joins() {
    share_ = kForOrder;
    for (std::size_t swaps = 0;
         pass_ == 0 && base_.prepared.scenario.rewrites.empty() && swaps < kFewJoins * 4 && allowance() > 0; ++swaps) {
      const auto* order = order_among(moves_);
      if (!turn(order_moves(base_, order != nullptr ? order->query : base_.prepared.written_query))) break;
    }
    share_ = kForJoins;
    for (const int number : joins_to_tune()) {
      if (allowance() > 0) tune_join(number);
    }
  }

  /// The last resort for a job that fails: more of whatever runs out, and only as much as it needs.
  void raise_limits() {
    constexpr int kMostLimits = 8;
    Moves raised = moves_;
    for (int step = 0; step < kMostLimits && !is_safe(raised); ++step) {
      const auto trial = trial_of(raised, outcome_of(raised, kGrowth).score < kFails ? 1 : kGrowth);
      const auto move = trial ? limit_move(*trial) : std::nullopt;
      if (!move) return;
      const bool is_disk_full = trial->prediction.outcome == sim::Outcome::DiskFull;
      raised = with_move(raised, is_disk_full ? enough_disk(raised, *move) : *move);
    }
    try_candidates({raised});
  }

  /// A full disk stops the job before it shows how much it needs, so that is read from a run with room to spare.
  moves::RaiseLimit enough_disk(const Moves& others, moves::RaiseLimit move) {
    moves::RaiseLimit boundless = move;
    boundless.margin.safe_value = "1000000t";
    const auto trial = trial_of(with_move(others, boundless), kGrowth);
    if (!trial) return move;
    const auto& margins = trial->prediction.margins;
    const auto disk = std::ranges::find(margins, sim::Resource::Disk, &sim::Margin::what);
    if (disk == margins.end()) return move;
    move.margin.used = disk->used;
    move.margin.safe_value = disk->safe_value;
    return move;
  }

  static Moves without(Moves moves, std::size_t index) {
    moves.erase(moves.begin() + static_cast<std::ptrdiff_t>(index));
    return moves;
  }

  void drop_idle_moves() {
    for (bool dropped = true; dropped && trials_left(1) >= moves_.size();) {
      std::vector<Moves> smaller;
      for (std::size_t i = 0; i < moves_.size(); ++i) smaller.push_back(without(moves_, i));
      simulate_all(smaller);
      std::ranges::stable_sort(smaller, {}, [&](const Moves& moves) { return score(moves); });
      const auto lighter = std::ranges::find_if(
          smaller, [&](const Moves& moves) { return score(moves) <= best_ * (1 + kKeptGain) && is_safe(moves); });
      dropped = lighter != smaller.end();
      if (dropped) moves_ = *lighter;
    }
  }

  void add_suggestions(const scenario::Document& tuned, const Trial& after, Tuning& tuning) {
    for (const auto& entry : joins_of(after.prediction.final_plan)) {
      if (!after.succeeds() || trials_left(1) == 0) break;
      if (auto fix = bucketing_for(tuned, after, entry.second, evaluator_))
        tuning.suggestions.push_back(std::move(*fix));
    }
    // Fresh statistics are weighed against the query as it is, since they may make the hints needless.
    for (const auto& table : base_.prepared.scenario.tables) {
      if (trials_left(1) == 0) break;
      auto fix = statistics_for(document_, table, evaluator_);
      if (fix && (!base_.succeeds() || *fix->seconds_after < base_.prediction.seconds * 0.9))
        tuning.suggestions.push_back(std::move(*fix));
    }
  }

  Tuning result() {
    const Context& context = evaluator_.context();
    const scenario::Document tuned = applied(document_, base_, moves_);
    Trial after = evaluator_.simulate(tuned, context.timeline);
    Tuning tuning{.before = tested_answer(original_, evaluator_.simulate(original_, context.timeline), evaluator_),
                  .scenario = tuned,
                  .safe = is_safe(moves_)};
    if (original_.json() != document_.json()) {
      const sim::Prediction& forced = tuning.before.prediction;
      tuning.changes.push_back({moves::DropForcedStrategy{}, forced.outcome, forced.seconds});
    }
    for (std::size_t i = 0; i < moves_.size(); ++i) {
      const Outcome rest = outcome_of(without(moves_, i));
      tuning.changes.push_back(
          {moves_[i], rest.outcome, rest.seconds, rest.score < kFails && !is_safe(without(moves_, i))});
      if (effect_of(moves_[i]).reach == Effect::Reach::Query && !after.prepared.scenario.is_plan)
        tuning.query = after.prepared.scenario.query;
    }
    std::ranges::stable_sort(tuning.changes, std::greater(), [](const Change& change) {
      return std::pair(change.outcome_without != sim::Outcome::Ok, change.seconds_without.value);
    });
    if (!after.is_application()) add_suggestions(tuned, after, tuning);
    tuning.after = tuning.changes.empty() ? tuning.before : tested_answer(tuned, std::move(after), evaluator_);
    tuning.simulations = static_cast<int>(known_.size());
    return tuning;
  }

  static constexpr std::size_t kFewJoins = 3, kTrialsOfStrategy = 10;
  const scenario::Document& original_;
  scenario::Document document_;
  Goal goal_;
  Evaluator evaluator_;
  Trial base_, current_;
  std::size_t budget_;
  double share_ = 1;  // of the budget that the present part of the search may reach
  Moves moves_;
  double best_ = kFails;
  int pass_ = 0;
  std::mutex mutex_;
  std::map<std::string, Outcome> known_;
};

}  // namespace

std::vector<std::size_t> Tuning::slowed_queries() const {
  constexpr double kNoticeable = 1.05;
  std::vector<std::size_t> slowed;
  for (std::size_t i = 0; i < before.prediction.queries.size(); ++i) {
    const sim::QuerySummary& was = before.prediction.queries[i];
    if (was.outcome == sim::Outcome::Ok && after.prediction.queries[i].seconds > was.seconds * kNoticeable)
      slowed.push_back(i);
  }
  return slowed;
}

Tuning tune(const scenario::Document& document, Goal goal, const Context& context) {
  return Tuner(document, goal, context).run();
}

}  // namespace joinsim::advise
