#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "advise/apply.h"
#include "advise/candidates.h"
#include "advise/gain.h"
#include "advise/hinges.h"
#include "advise/plan_facts.h"
#include "advise/sizing.h"
#include "advise/storage_checks.h"
#include "advise/table_work.h"
#include "advise/trial_book.h"

namespace joinsim::advise {
namespace {

constexpr double kLeastGain = 0.003;  // to take a step in the search
constexpr double kKeptGain = 0.015;   // the most that dropping changes may give back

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
        book_(document_, base_, goal, evaluator_),
        budget_(base_.trials_for(kMostTrials)) {}

  Tuning run() {
    start();
    rephrase_query();
    const bool is_rephrased = !moves_.empty();
    search();
    if (is_rephrased) search_as_written();
    if (may_resize()) {
      constexpr std::size_t kMostTypes = 40, kMostCostlyTypes = 12;
      resize(std::min(trials_left(kForSearch) + 1, is_costly() ? kMostCostlyTypes : kMostTypes));
      turn_partitions();
    }
    drop_idle_moves();
    if (book_.is_safe({}) && !is_sure_gain({}, moves_, error())) moves_.clear();
    std::vector<SizeOption> curve;
    if (may_resize()) curve = settle_size(book_, base_, goal_, moves_);
    return result(std::move(curve));
  }

 private:
  [[nodiscard]] double error() const { return evaluator_.context().model.error; }
  [[nodiscard]] bool may_resize() const { return goal_.resize && !base_.prepared.scenario.conf.is_local(); }

  /// The score of `to`, if the model errs in favour of `from`.
  double doubted_score(const Moves& from, const Moves& to) {
    const Tried &before = book_.tried(from), &after = book_.tried(to);
    // Another cluster does the same work at another pace, so an error in the work's price is on both sides.
    if (before.score == kFails || after.score == kFails || after.seconds.value == 0 || !has_same_size(from, to))
      return after.score;
    return after.score * (doubted_time(before.elapsed, after.elapsed, error()) / after.seconds);
  }

  bool is_sure_gain(const Moves& from, const Moves& to, double share) {
    return doubted_score(from, to) < book_.score(from) * (1 - share);
  }

  /// How many more simulations fit in this share of the budget. Only a query of dozens of joins runs out.
  [[nodiscard]] std::size_t trials_left(double share) const {
    const auto allowed = static_cast<std::size_t>(share * static_cast<double>(budget_));
    return allowed - std::min(allowed, evaluator_.trials_made());
  }

  void adopt(Moves moves) {
    moves_ = std::move(moves);
    best_ = book_.score(moves_);
    current_ = *book_.trial_of(moves_);
  }

  /// Adopts the best safe candidate, if it beats what there is.
  bool try_candidates(std::vector<Moves> candidates) {
    book_.try_all(candidates);
    std::erase_if(candidates, [&](const Moves& moves) { return !(book_.score(moves) < best_ * (1 - kLeastGain)); });
    std::ranges::stable_sort(candidates, {}, [&](const Moves& moves) {
      return book_.score(moves) * (1 + kLeastGain * static_cast<double>(moves.size()));
    });
    // A gain that is in doubt may be dropped in the end, so it must not stand in the way of a sure one.
    const auto doubtful = std::stable_partition(candidates.begin(), candidates.end(), [&](const Moves& moves) {
      return best_ == kFails || is_sure_gain(moves_, moves, error() / 2);
    });
    if (budget_ < kTrialsToWeigh) candidates.erase(doubtful, candidates.end());
    const auto safe = std::ranges::find_if(candidates, [&](const Moves& moves) { return book_.is_safe(moves); });
    if (safe != candidates.end()) adopt(*safe);
    return safe != candidates.end();
  }

  /// One dial gets a quarter of what its part of the search has left.
  [[nodiscard]] std::size_t allowance() const { return (trials_left(share_) + 3) / 4; }

  bool turn(const Moves& dial) {
    std::vector<Moves> candidates;
    for (const auto& move : dial) candidates.push_back(with_move(moves_, move));
    return try_candidates(thinned(std::move(candidates), allowance()));
  }

  /// Whether each simulation plays out so many tasks that the search must be sparing.
  [[nodiscard]] bool is_costly() const {
    constexpr double kManyTasks = 10'000;
    return std::max(base_.prediction.tasks, current_.prediction.tasks) >
           kManyTasks * static_cast<double>(std::max<std::size_t>(1, base_.prediction.queries.size()));
  }

  /// More partitions take longer to simulate. So a costly job strides up the counts only while they help, and then
  /// looks beside the best.
  void turn_partitions() {
    constexpr std::size_t kStride = 3;
    const Moves counts = partition_moves(current_);
    if (!is_costly()) {
      turn(counts);
      return;
    }
    std::vector<Moves> candidates;
    std::size_t best = 0;
    const auto score_at = [&](std::size_t i) {
      return book_.score(candidates.emplace_back(with_move(moves_, counts[i])));
    };
    double least = kFails;
    for (std::size_t i = 0; i < counts.size() && allowance() > 0; i += kStride) {
      const double score = score_at(i);
      if (score > least) break;
      std::tie(least, best) = std::pair(score, i);
    }
    for (const std::size_t i : {best - 1, best + 1}) {
      if (i < counts.size() && least < kFails) candidates.push_back(with_move(moves_, counts[i]));
    }
    try_candidates(std::move(candidates));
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
      const double score = book_.score(alone);
      const bool may_catch_up = score < 1.5 * best_ || (score == kFails && (is_hash || best_ == kFails));
      const bool is_new = &book_.tried(alone) != &book_.tried(moves_);
      const auto trial = may_catch_up && pass_ < 2 && is_new ? book_.trial_of(alone) : std::nullopt;
      const Moves counts = trial ? partition_moves(*trial) : Moves();
      const std::size_t stride = counts.size() > 8 ? 2 : 1;
      for (std::size_t i = 0; i < counts.size(); i += stride) candidates.push_back(with_move(alone, counts[i]));
    }
    try_candidates(thinned(std::move(candidates), allowance()));
  }

  /// Whether it is planned as a broadcast of so little that no other strategy is likely to do better.
  [[nodiscard]] bool is_small_broadcast(int number) const {
    constexpr Bytes kLittle = MiB * 10;
    const auto planned = joins_of(current_.prediction.initial_plan);
    const NodePtr join = joins_of(current_.prediction.final_plan).at(number);
    const std::optional<Side> build = join->as<Join>()->build;
    return build && planned.contains(number) &&
           planned.at(number)->as<Join>()->algorithm == JoinAlgorithm::BroadcastHash &&
           current_.prediction.sizes.at(join->child(*build).get()).bytes < kLittle;
  }

  void tune_join(int number) {
    const auto joins = joins_of(current_.prediction.final_plan);
    if (!joins.contains(number)) return;
    const NodePtr& join = joins.at(number);
    if (joins.size() > kFewJoins && best_ < kFails && is_small_broadcast(number)) return;
    const sim::StageResult* stage = stage_of_join(current_.prediction, join);
    const bool is_skewed =
        std::max(skew_of(current_.prediction, join, Side::Left), skew_of(current_.prediction, join, Side::Right)) > 2 ||
        (stage != nullptr && stage->longest_task > stage->median_task * 3 && stage->shuffle_read.value > 0);
    const auto skew_settings = skew_setting_moves(current_.prepared.scenario.conf);
    const Moves hints = join_hint_moves(current_, join);
    const bool may_rewrite = !base_.prepared.scenario.is_plan && !base_.prepared.scenario.rewrites.contains(number);
    if (join->as<Join>()->left_keys.empty() && may_rewrite) turn(bin_moves(number));
    if (is_skewed) turn(Moves(skew_settings.begin(), skew_settings.end()));
    if (!is_costly() && (joins.size() <= kFewJoins || !current_.succeeds())) {
      turn_with_partitions(hints);
    } else {
      turn(hints);
    }
    if (is_skewed && may_rewrite) turn(skew_rewrite_moves(number, slots_of(current_)));
  }

  /// Those that shuffle come first, as they have most to gain.
  [[nodiscard]] std::vector<int> joins_to_tune() const {
    const auto joins = joins_of(current_.prediction.initial_plan);
    std::vector<int> numbers;
    numbers.reserve(joins.size());
    for (const auto& entry : joins) numbers.push_back(entry.first);
    std::stable_partition(numbers.begin(), numbers.end(), [&](int number) {
      return joins.at(number)->as<Join>()->algorithm != JoinAlgorithm::BroadcastHash;
    });
    return numbers;
  }

  void resize(std::size_t most_types) {
    if (auto resized = best_size(book_, base_, goal_, moves_, most_types)) adopt(std::move(*resized));
  }

  void start() {
    moves_.clear();
    current_ = base_;
    best_ = book_.is_safe({}) ? book_.score({}) : kFails;
    share_ = kForJoins;
  }

  /// A hint may do all that other SQL does, which then has to be surely better to be worth the trouble.
  void search_as_written() {
    Moves rephrased = moves_;
    budget_ += evaluator_.trials_made();
    start();
    search();
    if (book_.is_safe(rephrased) && (best_ == kFails || is_sure_gain(moves_, rephrased, error() / 2)))
      adopt(std::move(rephrased));
  }

  void search() {
    constexpr int kMostPasses = 4;
    // What suits the job is learnt on a cluster that can run it, and in time.
    if (may_resize() && (best_ == kFails || !goal_.is_met_by(current_.prediction.seconds))) resize(0);
    for (pass_ = 0; pass_ < kMostPasses; ++pass_) {
      const double before = best_;
      search_once();
      if (best_ == kFails) raise_limits();
      const bool is_enough = is_costly() && current_.succeeds() && book_.is_safe(moves_);
      if (is_enough || !(best_ < before * (1 - kKeptGain)) || trials_left(kForSearch) == 0) break;
    }
  }

  void search_once() {
    share_ = kForJoins;
    // Until the partitions fit, every strategy is judged by its spill.
    if (is_costly() && pass_ == 0) turn_partitions();
    if (base_.is_application()) {
      share_ = kForSearch;
      const auto skew_settings = skew_setting_moves(current_.prepared.scenario.conf);
      turn(Moves(skew_settings.begin(), skew_settings.end()));
    } else {
      search_joins();
    }
    share_ = kForSearch;
    turn(partition_join_moves(current_));
    turn_partitions();
    for (const auto& dial : setting_dials(current_)) turn(dial);
  }

  /// One rephrasing may make way for another, but one that did harm is not tried again.
  void rephrase_query() {
    constexpr int kMostRephrasings = 4;
    std::set<std::string> harmful;
    for (int taken = 0; taken < kMostRephrasings; ++taken) {
      Moves offered;
      std::ranges::copy_if(rephrase_moves(current_), std::back_inserter(offered), [&](const moves::Rephrase& move) {
        return keeps_rows(move) && !harmful.contains(fingerprint(move));
      });
      std::vector<Moves> candidates;
      for (const Move& move : offered) candidates.push_back(with_move(moves_, move));
      candidates = thinned(std::move(candidates), allowance());
      const double before = best_;
      if (!try_candidates(candidates)) break;
      for (const Moves& moves : candidates) {
        if (book_.score(moves) > before) harmful.insert(fingerprint(moves.back()));
      }
    }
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
    for (int step = 0; step < kMostLimits && !book_.is_safe(raised); ++step) {
      const auto trial = book_.trial_of(raised, book_.tried(raised, kGrowth).score < kFails ? 1 : kGrowth);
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
    const auto trial = book_.trial_of(with_move(others, boundless), kGrowth);
    if (!trial) return move;
    const auto& margins = trial->prediction.margins;
    const auto disk = std::ranges::find(margins, sim::Resource::Disk, &sim::Margin::what);
    if (disk == margins.end()) return move;
    move.margin.used = disk->used;
    move.margin.safe_value = disk->safe_value;
    return move;
  }

  /// Drops the changes that give next to nothing, and those whose gain may be the model's error.
  void drop_idle_moves() {
    for (bool dropped = true; dropped && trials_left(1) >= moves_.size();) {
      std::vector<Moves> smaller;
      for (std::size_t i = 0; i < moves_.size(); ++i) smaller.push_back(without(moves_, i));
      book_.try_all(smaller);
      std::ranges::stable_sort(smaller, {}, [&](const Moves& moves) { return book_.score(moves); });
      const auto lighter = std::ranges::find_if(smaller, [&](const Moves& moves) {
        return (book_.score(moves) <= best_ * (1 + kKeptGain) || !is_sure_gain(moves, moves_, error() / 2)) &&
               book_.is_safe(moves);
      });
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
    for (const auto& table : after.prepared.scenario.tables) {
      if (!after.succeeds() || trials_left(1) == 0) break;
      if (auto fix = compaction_for(tuned, after, table, evaluator_)) tuning.suggestions.push_back(std::move(*fix));
    }
    for (const moves::Rephrase& move : rephrase_moves(after)) {
      const auto mended = keeps_rows(move) ? std::nullopt : attempt_moves(tuned, after, {move}, evaluator_);
      if (mended && mended->succeeds()) tuning.suggestions.push_back(fix_of({move}, *mended));
    }
    for (const Suspicion& suspicion : storage_suspicions(after)) {
      auto fix = suspicion.table_fix && trials_left(1) > 0 ? suspicion.table_fix(evaluator_) : std::nullopt;
      if (fix) tuning.suggestions.push_back(std::move(*fix));
    }
    // Fresh statistics are weighed against the query as it is, since they may make the hints needless.
    for (const auto& table : base_.prepared.scenario.tables) {
      if (trials_left(1) == 0) break;
      auto fix = statistics_for(document_, table, evaluator_);
      if (fix && (!base_.succeeds() || *fix->seconds_after < base_.prediction.seconds * 0.9))
        tuning.suggestions.push_back(std::move(*fix));
    }
  }

  Tuning result(std::vector<SizeOption> curve) {
    const Context& context = evaluator_.context();
    const scenario::Document tuned = applied(document_, base_, moves_);
    Trial after = evaluator_.simulate(tuned, context.timeline);
    Tuning tuning{.before = tested_answer(original_, evaluator_.simulate(original_, context.timeline), evaluator_),
                  .curve = std::move(curve),
                  .deadline = goal_.deadline,
                  .scenario = tuned,
                  .safe = book_.is_safe(moves_)};
    if (original_.json() != document_.json()) {
      const sim::Prediction& forced = tuning.before.prediction;
      tuning.changes.push_back({moves::DropForcedStrategy{}, forced.outcome, forced.seconds});
    }
    for (std::size_t i = 0; i < moves_.size(); ++i) {
      const Tried& rest = book_.tried(without(moves_, i));
      tuning.changes.push_back(
          {moves_[i], rest.outcome, rest.seconds, rest.score < kFails && !book_.is_safe(without(moves_, i))});
      if (effect_of(moves_[i]).reach == Effect::Reach::Query && !after.prepared.scenario.is_plan)
        tuning.query = after.prepared.scenario.query;
    }
    std::ranges::stable_sort(tuning.changes, std::greater(), [](const Change& change) {
      return std::pair(change.outcome_without != sim::Outcome::Ok, change.seconds_without.value);
    });
    if (!after.is_application()) add_suggestions(tuned, after, tuning);
    tuning.after = tuning.changes.empty() ? tuning.before : tested_answer(tuned, std::move(after), evaluator_);
    tuning.simulations = static_cast<int>(book_.size());
    return tuning;
  }

  static constexpr std::size_t kFewJoins = 3, kTrialsOfStrategy = 10;
  static constexpr std::size_t kTrialsToWeigh = 300;  // with fewer, doubtful steps could not all be weighed at the end
  const scenario::Document& original_;
  scenario::Document document_;
  Goal goal_;
  Evaluator evaluator_;
  Trial base_, current_;
  TrialBook book_;
  std::size_t budget_;
  double share_ = 1;  // of the budget that the present part of the search may reach
  Moves moves_;
  double best_ = kFails;
  int pass_ = 0;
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
