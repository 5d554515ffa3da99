#include "advise/sizing.h"

#include <algorithm>
#include <bit>
#include <set>

#include "advise/candidates.h"
#include "advise/host_types.h"

namespace joinsim::advise {
namespace {

using moves::Resize;

constexpr double kAsFast = 1.02;  // within this of the least time, the cost decides
constexpr double kMostCores = 20'000;
constexpr double kStalled = 0.8;  // of the time, after the cluster is doubled

std::optional<Resize> size_among(const Moves& moves) {
  for (const Move& move : moves) {
    if (const auto* size = std::get_if<Resize>(&move)) return *size;
  }
  return std::nullopt;
}

const moves::Set* as_partitions(const Move& move) {
  const auto* set = std::get_if<moves::Set>(&move);
  return set != nullptr && set->setting == &spark::kShufflePartitions ? set : nullptr;
}

double cores_of(const Resize& size) { return 1.0 * size.executors * size.cores; }

/// Holds all moves still, but for the cluster and the partitions that go with it.
class Sizer {
 public:
  Sizer(TrialBook& book, const Trial& base, Goal goal, const Moves& moves)
      : book_(book), base_(base), scenario_(base.prepared.scenario), goal_(goal), moves_(moves) {
    const Conf& conf = scenario_.conf;
    const bool counts_cores = conf.is_standalone() && conf.is_set(spark::kCoresMax);
    const Setting* fixed = counts_cores ? static_cast<const Setting*>(&spark::kCoresMax) : &spark::kExecutorInstances;
    today_ = {.instance = scenario_.cluster.instance,
              .executors = std::max(1, base.prediction.peak_executors),
              .cores = conf.executor_cores(),
              .heap = conf.executor_heap(),
              .counted_by = conf.is_elastic() ? &spark::kMaxExecutors : fixed};
    book_.tried(moves_);
  }

  void search(std::size_t most_types) {
    climb();
    try_types(most_types);
    try_executors();
  }

  /// Doubles the cluster until the job is safe and in time, or no longer gains much.
  void grow() {
    double last = kFails;
    for (double cores = cores_of(today_) * 2; cores <= kMostCores; cores *= 2) {
      const Tried& rung = book_.tried(on(with_cores(today_, cores)));
      if (!book_.is_safe(rung.moves)) continue;
      if (goal_.is_met_by(rung.seconds) || rung.seconds.value > last * kStalled) return;
      last = rung.seconds.value;
    }
  }

  /// Doubles the cluster for as long as that could serve the goal, and then looks between the best rungs.
  void climb() {
    constexpr double kMostGrowth = 4, kFarDearer = 1.2;
    const Resize shape = leader();
    const double usual_most = cores_of(today_) * kMostGrowth;
    double least_price = kFails;
    const Tried* last = nullptr;
    for (double cores = cores_of(with_cores(shape, 1)); cores <= kMostCores; cores *= 2) {
      const Tried& rung = book_.tried(on(with_cores(shape, cores)));
      if (rung.score == kFails) continue;
      least_price = std::min(least_price, rung.price);
      const bool is_far_enough = goal_.cost ? rung.price > least_price * kFarDearer ||
                                                  cores >= std::max(usual_most, cores_of(shape) * kMostGrowth)
                                            : cores * 2 > usual_most;
      const bool has_stalled = last != nullptr && rung.seconds > last->seconds * kStalled;
      if (goal_.is_met_by(rung.seconds) ? is_far_enough : has_stalled && rung.price > least_price * kFarDearer) break;
      last = &rung;
    }
    if (!goal_.cost) book_.tried(on(with_cores(shape, usual_most)));
    for (const double step : {1.4, 1.18, 1.08}) {
      const double cores = cores_of(leader());
      try_sizes({with_cores(leader(), cores / step),
                 with_cores(leader(), goal_.cost || cores * step <= usual_most ? cores * step : cores)});
    }
  }

  /// The safe trials that no other safe one beats on both time and cost, fastest first.
  std::vector<const Tried*> front() {
    std::vector<const Tried*> kept;
    for (const Tried* trial : pool()) {
      if ((kept.empty() || trial->price < kept.back()->price) && book_.is_safe(trial->moves)) kept.push_back(trial);
    }
    return kept;
  }

  /// Null if nothing is safe.
  const Tried* best() {
    std::vector<const Tried*> all = pool();
    std::ranges::stable_sort(all, {}, &Tried::score);
    const auto is_safe = [&](const Tried* trial) { return book_.is_safe(trial->moves); };
    const auto first = std::ranges::find_if(all, is_safe);
    if (first == all.end()) return nullptr;
    const double limit = (*first)->score * (goal_.cost ? 1 : kAsFast);
    std::erase_if(all, [&](const Tried* trial) { return trial->score > limit; });
    std::ranges::stable_sort(all, {},
                             [&](const Tried* trial) { return goal_.cost ? trial->seconds.value : trial->price; });
    return *std::ranges::find_if(all, is_safe);
  }

 private:
  /// The trials that make no change beyond those held still, fastest first.
  [[nodiscard]] std::vector<const Tried*> pool() const {
    std::set<std::string> held;
    for (const Move& move : moves_) held.insert(fingerprint(move));
    std::vector<const Tried*> all = book_.successes();
    std::erase_if(all, [&](const Tried* trial) {
      return std::ranges::any_of(trial->moves, [&](const Move& move) {
        return !std::holds_alternative<Resize>(move) && as_partitions(move) == nullptr &&
               !held.contains(fingerprint(move));
      });
    });
    std::ranges::stable_sort(all, {}, [](const Tried* trial) { return std::pair(trial->seconds.value, trial->price); });
    return all;
  }

  Resize leader() {
    const Tried* found = best();
    return size_among(found != nullptr ? found->moves : moves_).value_or(today_);
  }

  /// The moves on that cluster, with partitions in whole waves of its slots.
  [[nodiscard]] Moves on(const Resize& size) const {
    Moves moves = with_move(moves_, size);
    if (base_.succeeds() && base_.prediction.shuffle_bytes.value == 0) return moves;
    double partitions = scenario_.conf.get(spark::kShufflePartitions);
    for (const Move& move : moves_) {
      if (const auto* set = as_partitions(move)) partitions = std::stod(set->value);
    }
    const double slots = cores_of(size);
    if (partitions >= 4 * slots || std::fmod(partitions, slots) == 0) return moves;
    return with_move(std::move(moves), partitions_move(std::ceil(partitions / slots) * slots));
  }

  /// About that many cores, on whole hosts where those are known.
  [[nodiscard]] Resize with_cores(Resize size, double cores) const {
    const auto type = size.instance == today_.instance ? std::nullopt : scenario::find_instance(size.instance);
    const std::optional<int> vcpus = type ? type->vcpus : scenario_.cluster.vcpus;
    const bool is_as_today = !type && size.cores == today_.cores && size.heap == today_.heap;
    const int most = std::max(1, vcpus ? *vcpus / size.cores : scenario_.cluster.executors_per_host);
    const int each = is_as_today ? scenario_.cluster.executors_per_host : most;
    const int hosts = std::max(1, static_cast<int>(std::lround(cores / size.cores / each)));
    size.executors = hosts * each;
    size.hosts = vcpus || scenario_.cluster.hosts ? hosts : 0;
    return size;
  }

  /// Executors of that many cores, which share all the memory that a host of the type can spare.
  [[nodiscard]] Resize filling(const scenario::Instance& type, int cores, double in_all) const {
    constexpr double kForContainers = 0.85;  // the rest is the system's, and the resource manager's
    Resize size = today_;
    size.instance = type.name;
    size.cores = std::min(cores, type.vcpus);
    const int each = type.vcpus / size.cores;
    const Bytes container = type.memory * kForContainers / each;
    const auto needs = [&](Bytes heap) {
      Conf conf = scenario_.conf;
      conf.set(spark::kExecutorMemory, std::to_string(std::llround(heap / MiB)) + "m");
      return conf.executor_memory() + conf.executor_overhead(scenario_.runs_python());
    };
    const Bytes step = container > GiB * 8 ? GiB : MiB * 256;
    size.heap = step * std::floor(container / step);
    while (size.heap > GiB && needs(size.heap) > container) size.heap = size.heap - step;
    return with_cores(size, in_all);
  }

  void try_sizes(const std::vector<Resize>& sizes) {
    std::vector<Moves> candidates;
    candidates.reserve(sizes.size());
    for (const Resize& size : sizes) candidates.push_back(on(size));
    book_.try_all(candidates);
  }

  void try_types(std::size_t most) {
    constexpr int kUsualCpus = 16, kUsualCores = 4;
    const std::vector<scenario::Instance> types = types_open_to(scenario_);
    const double cores = cores_of(leader());
    std::vector<Resize> sizes;
    for (const auto& type : contenders(types, cores >= kUsualCpus ? kUsualCpus : kUsualCores)) {
      if (sizes.size() < most) sizes.push_back(filling(type, kUsualCores, cores));
    }
    try_sizes(sizes);
    if (goal_.cost) try_growing(sizes);
    const Resize shape = leader();
    const auto chosen = std::ranges::find(types, shape.instance, &scenario::Instance::name);
    if (chosen == types.end()) return;
    sizes.clear();
    for (const auto& type : sizes_of(*chosen, types)) {
      const bool is_common = type.vcpus >= kUsualCores && std::has_single_bit(static_cast<unsigned>(type.vcpus));
      if (is_common && type.vcpus <= cores_of(shape)) sizes.push_back(filling(type, shape.cores, cores_of(shape)));
    }
    try_sizes(sizes);
  }

  /// A cheap type may only need more hosts to end in time, or to have the disk for larger tables.
  void try_growing(std::vector<Resize> sizes) {
    constexpr std::size_t kFinalists = 3;
    const auto price = [&](const Resize& size) {
      return book_.score(on(size)) < kFails ? book_.tried(on(size)).price : kFails;
    };
    std::erase_if(sizes, [&](const Resize& size) { return price(size) == kFails; });
    std::ranges::stable_sort(sizes, {}, price);
    sizes.resize(std::min(sizes.size(), kFinalists));
    for (Resize& size : sizes) {
      const double lateness = goal_.deadline ? book_.tried(on(size)).seconds / *goal_.deadline : 1;
      size = with_cores(size, std::min(kMostCores, cores_of(size) * lateness * (book_.is_safe(on(size)) ? 1.1 : 1.5)));
    }
    try_sizes(sizes);
  }

  void try_executors() {
    const Resize shape = leader();
    const auto type = scenario::find_instance(shape.instance);
    const auto with_heap = [&](Resize size, int cores, Bytes heap) {
      size.cores = cores;
      size.heap = std::max(heap, GiB);
      return with_cores(size, cores_of(shape));
    };
    std::vector<Resize> sizes;
    for (const int cores : {1, 2, 4, 8}) {
      sizes.push_back(type ? filling(*type, cores, cores_of(shape))
                           : with_heap(shape, cores, shape.heap * cores / shape.cores));
    }
    for (const double factor : {0.5, 2.0, 4.0}) {
      if (!type) sizes.push_back(with_heap(shape, shape.cores, today_.heap * factor * shape.cores / today_.cores));
    }
    try_sizes(sizes);
  }

  TrialBook& book_;
  const Trial& base_;
  const scenario::Scenario& scenario_;
  Goal goal_;
  Moves moves_;
  Resize today_;
};

}  // namespace

bool has_same_size(const Moves& a, const Moves& b) {
  const auto first = size_among(a), second = size_among(b);
  return first && second ? fingerprint(*first) == fingerprint(*second) : !first && !second;
}

std::optional<Moves> best_size(TrialBook& book, const Trial& base, Goal goal, const Moves& moves,
                               std::size_t most_types) {
  Sizer sizer(book, base, goal, moves);
  if (most_types == 0) {
    sizer.grow();
  } else {
    sizer.search(most_types);
  }
  const Tried* best = sizer.best();
  return best != nullptr ? std::optional(best->moves) : std::nullopt;
}

std::vector<SizeOption> settle_size(TrialBook& book, const Trial& base, Goal goal, Moves& moves) {
  Sizer sizer(book, base, goal, moves);
  sizer.climb();
  // The report leaves out each change in turn, and those trials may not beat the answer either.
  const Tried* chosen = nullptr;
  while (sizer.best() != chosen) {
    chosen = sizer.best();
    moves = chosen->moves;
    for (std::size_t i = 0; i < moves.size(); ++i) book.tried(without(moves, i));
  }
  std::vector<SizeOption> curve;
  for (const Tried* trial : sizer.front()) {
    const bool is_chosen = trial->seconds == chosen->seconds && trial->price == chosen->price;
    curve.push_back({size_among(is_chosen ? moves : trial->moves), trial->seconds, trial->price, is_chosen});
  }
  return curve;
}

}  // namespace joinsim::advise
