#include "advise/checklist.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "advise/candidates.h"
#include "advise/plan_facts.h"
#include "advise/slow_stages.h"
#include "advise/storage_checks.h"
#include "advise/table_work.h"
#include "core/overloaded.h"
#include "plan/join_keys.h"
#include "plan/print.h"

namespace joinsim::advise {
namespace {

using rephrase::Way;
using WhyUnsplit = symptom::Skew::WhyUnsplit;

std::optional<SplitBarrier> barrier_behind(const WhyUnsplit& why) {
  using Barrier = std::optional<SplitBarrier>;
  using planner::aqe::SkewLeftWhole;
  return std::visit(Overloaded{[](symptom::Skew::HandlingOff) -> Barrier { return SplitBarrier::HandlingOff; },
                               [](symptom::Skew::SizesAveraged) -> Barrier { return SplitBarrier::SizesAveraged; },
                               [](symptom::Skew::NotTwoShuffles) -> Barrier { return std::nullopt; },
                               [](planner::aqe::SplitNeedsShuffle) -> Barrier { return SplitBarrier::NeedsShuffle; },
                               [](const SkewLeftWhole& note) {
                                 const bool is_small = std::holds_alternative<SkewLeftWhole::UnderThreshold>(note.why);
                                 return is_small ? Barrier(SplitBarrier::UnderThreshold) : std::nullopt;
                               }},
                    why);
}

class Checklist {
 public:
  Checklist(const scenario::Document& document, const Trial& trial)
      : document_(document),
        trial_(trial),
        prediction_(trial.prediction),
        scenario_(trial.prepared.scenario),
        rephrasings_(rephrase_moves(trial)) {}

  std::vector<Suspicion> run() {
    check_limits();
    if (trial_.is_application()) {
      check_slow_stages();
      return std::move(suspicions_);
    }
    for (const auto& hint : ignored_hints(prediction_.initial_plan)) report(hint);
    for (const auto& table : scenario_.tables) check_statistics(table);
    for (const auto& entry : joins_of(prediction_.final_plan)) {
      check_broadcast(entry.second);
      check_skew(entry.second);
      check_key_casts(*entry.second->as<Join>());
      check_output(entry.second);
      check_bucketing(entry.second);
    }
    check_growth();
    check_partitions();
    check_late_filters();
    check_order();
    check_small_files();
    std::ranges::move(storage_suspicions(trial_), std::back_inserter(suspicions_));
    for (const sim::StageResult& stage : prediction_.stages)
      note_explained(waits_for_connections(trial_, stage) ? &stage : nullptr);
    check_slow_stages();
    for (const moves::Rephrase& move : rephrasings_) {
      if (keeps_rows(move)) suspect(symptom::NeedlessWork{move.recipe}, {move});
    }
    return std::move(suspicions_);
  }

 private:
  /// A finding whether or not one of its fixes helps.
  void report(Symptom symptom, Moves fixes = {}) {
    suspicions_.push_back({{std::move(symptom)}, std::move(fixes), true});
  }
  /// A finding only if one does.
  void suspect(Symptom symptom, Moves fixes) { suspicions_.push_back({{std::move(symptom)}, std::move(fixes)}); }

  /// The rephrasings of these kinds, which no later symptom then gets.
  Moves claim(std::initializer_list<rephrase::Way> ways) {
    const auto is_wanted = [&](const moves::Rephrase& move) { return std::ranges::count(ways, move.recipe.way) > 0; };
    Moves claimed;
    std::ranges::copy_if(rephrasings_, std::back_inserter(claimed), is_wanted);
    std::erase_if(rephrasings_, is_wanted);
    return claimed;
  }

  void note_explained(const sim::StageResult* stage) {
    if (stage != nullptr) explained_.insert(stage->id);
  }

  [[nodiscard]] const sim::NodeSize& size(const NodePtr& node) const { return prediction_.sizes.at(node.get()); }
  [[nodiscard]] bool is_slow(const sim::StageResult* stage) const {
    return stage != nullptr && stage->end - stage->start > prediction_.seconds * 0.15;
  }

  /// The share of the tasks' time in the stages that pass a test, and in those that read their shuffles.
  [[nodiscard]] double stake_in(const std::function<bool(const sim::StageResult&)>& test) const {
    if (!trial_.succeeds()) return 1;
    const auto is_chosen = [&](int id) { return test(prediction_.stages[id]); };
    Seconds time;
    for (const sim::StageResult& stage : prediction_.stages)
      time += test(stage) || std::ranges::any_of(stage.parents, is_chosen) ? stage.time.total() : Seconds();
    return time / std::max(prediction_.time.total(), Seconds(1e-9));
  }

  void check_limits() {
    if (!is_at_risk(prediction_, kHeadroom)) return;
    const auto raise = limit_move(trial_);
    if (trial_.succeeds()) {
      if (raise) suspicions_.push_back({{symptom::LittleHeadroom{raise->margin}, Fix{{*raise}}}, {}, true});
      return;
    }
    Moves avoiding;
    for (const auto& entry : joins_of(prediction_.final_plan)) {
      const Join& join = *entry.second->as<Join>();
      if (join.build && !join.left_keys.empty() && !join.null_aware)
        avoiding.push_back(hint_move(trial_, entry.second, Strategy::Merge, Side::Right));
    }
    if (prediction_.outcome != sim::Outcome::DiskFull) suspect(symptom::SideDoesNotFit{}, avoiding);
    if (raise) suspect(symptom::LimitPassed{raise->margin}, {*raise});
  }

  void check_statistics(const scenario::Table& table) {
    const bool is_sizeless = table.stats ? table.stats->unknown : table.catalog && !table.partitioned_by.empty();
    const bool is_stale = table.stats && table.stats->size &&
                          std::abs(std::log((table.stats->size->value + 1) / (table.size.value + 1))) > std::log(3.0);
    if (!is_stale && !(is_sizeless && table.size < GiB)) return;
    suspicions_.push_back(
        {{symptom::WrongEstimate{table.name, is_stale ? table.stats->size : std::nullopt, table.size}},
         {},
         is_stale,
         [&document = document_, &table](Evaluator& evaluator) { return statistics_for(document, table, evaluator); },
         stake_in([&](const sim::StageResult& stage) {
           return stage.input_bytes.value > 0 && stage.shuffle_write.value > 0 &&
                  std::ranges::count(stage.tables, table.name) > 0;
         })});
  }

  void check_broadcast(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    const auto planned = joins_of(prediction_.initial_plan);
    const bool shuffles =
        planned.contains(join.number) && planned.at(join.number)->as<Join>()->algorithm != JoinAlgorithm::BroadcastHash;
    if (join.left_keys.empty() || !shuffles || !trial_.prepared.analysis.joins.contains(join.number)) return;
    const Side small = size(node->children[0]).bytes < size(node->children[1]).bytes ? Side::Left : Side::Right;
    const Bytes bytes = size(node->child(small)).bytes;
    if (!can_broadcast_side(join.type, small) || bytes > scenario_.conf.get(spark::kDriverMemory) / 2) return;
    suspect(symptom::MissedBroadcast{join.number, size(node->child(opposite(small))).bytes, bytes,
                                     table_names(node->child(small))},
            {hint_move(trial_, node, Strategy::Broadcast, small)});
    const std::array inputs{shuffle_into(prediction_, node, Side::Left), shuffle_into(prediction_, node, Side::Right),
                            stage_of_join(prediction_, node)};
    suspicions_.back().stake =
        stake_in([&](const sim::StageResult& stage) { return std::ranges::count(inputs, &stage) > 0; });
  }

  void check_skew(const NodePtr& node) {
    constexpr double kSkewed = 4;
    const Join& join = *node->as<Join>();
    const sim::StageResult* stage = stage_of_join(prediction_, node);
    const Side side =
        skew_of(prediction_, node, Side::Left) >= skew_of(prediction_, node, Side::Right) ? Side::Left : Side::Right;
    const double skew = skew_of(prediction_, node, side);
    const bool has_straggler = stage != nullptr && stage->longest_task > stage->median_task * kSkewed &&
                               stage->longest_task > prediction_.seconds * 0.15;
    if (join.left_keys.empty() || (trial_.succeeds() ? !has_straggler || (skew < kSkewed && !multiplies(node))
                                                     : skew < kSkewed || stage == nullptr))
      return;
    const sim::StageResult* shuffle = shuffle_into(prediction_, node, side);
    if (shuffle == nullptr) return;
    symptom::Skew found{join.number, shuffle->heaviest_key_is_null};
    if (skew >= kSkewed) found.input_ratio = skew;
    if (trial_.succeeds()) found.times = {stage->longest_task, stage->median_task};
    if (found.input_ratio && !join.skew) found.unsplit = why_unsplit(join.number);
    report(found, skew_fixes(found));
    note_explained(stage);
  }

  [[nodiscard]] WhyUnsplit why_unsplit(int join) const {
    if (!prediction_.adaptive || !scenario_.conf.get(spark::kSkewJoinEnabled)) return symptom::Skew::HandlingOff{};
    for (const auto& note : prediction_.aqe_notes) {
      const auto* whole = std::get_if<planner::aqe::SkewLeftWhole>(&note);
      if (whole != nullptr && whole->join == join) return *whole;
      const auto* needed = std::get_if<planner::aqe::SplitNeedsShuffle>(&note);
      if (needed != nullptr && needed->join == join) return *needed;
    }
    if (averages_block_sizes(scenario_.conf)) return symptom::Skew::SizesAveraged{};
    return symptom::Skew::NotTwoShuffles{};
  }

  /// The setting that is in AQE's way, if there is one, and then a rewrite.
  [[nodiscard]] Moves skew_fixes(const symptom::Skew& skew) const {
    Moves fixes;
    const auto barrier = skew.unsplit ? barrier_behind(*skew.unsplit) : std::nullopt;
    const auto settings = skew_setting_moves(scenario_.conf);
    const auto lifting = std::ranges::find_if(settings, [&](const auto& move) { return move.lifts == barrier; });
    if (lifting != settings.end()) fixes.emplace_back(*lifting);
    const int ways = static_cast<int>(std::clamp(std::exp2(std::ceil(std::log2(4 * slots_of(trial_)))), 8.0, 4096.0));
    if (scenario_.is_plan) return fixes;
    fixes.emplace_back(skew.of_nulls ? moves::RewriteJoin{skew.join, rewrite::SpreadNulls{}}
                                     : moves::RewriteJoin{skew.join, rewrite::Salt{ways, true}});
    return fixes;
  }

  [[nodiscard]] bool multiplies(const NodePtr& node) const {
    return size(node).rows > 1.5 * std::max(size(node->children[0]).rows, size(node->children[1]).rows) + 1;
  }

  void check_key_casts(const Join& join) {
    const auto found = lossy_cast(join);
    if (!found) return;
    Moves fixes;
    std::ranges::copy_if(rephrasings_, std::back_inserter(fixes),
                         [&](const auto& move) { return mends(move, *found); });
    report(*found, std::move(fixes));
    suspicions_.back().needs_gain = false;
  }

  void check_output(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    const double left = size(node->children[0]).rows, right = size(node->children[1]).rows;
    if (!join.left_keys.empty() && multiplies(node))
      report(symptom::Multiplies{join.number, left, right, size(node).rows},
             claim({Way::SemiJoin, Way::AggregateFirst}));
    if (!join.left_keys.empty() || !join.condition || left * right < 1e8 || !split_join_keys(*node).left.empty())
      return;
    Moves fixes = claim({Way::SplitOr, Way::ExplodeArray});
    if (fixes.empty()) fixes = bin_moves(join.number);
    report(symptom::NoEquality{join.number, left * right}, std::move(fixes));
    const sim::StageResult* stage = stage_of_join(prediction_, node);
    if (stage != nullptr && stage->tasks >= slots_of(trial_)) note_explained(stage);
  }

  /// Only where no one join is to blame.
  void check_growth() {
    constexpr double kFarMore = 100;
    symptom::MultipliesInTurn found;
    bool has_culprit = false;
    for_each_node(prediction_.final_plan, [&](const NodePtr& node) {
      if (node->is<Scan>()) found.largest = std::max(found.largest, size(node).rows);
      const auto* join = node->as<Join>();
      if (join == nullptr) return;
      has_culprit |= join->left_keys.empty() || multiplies(node);
      if (size(node).rows > found.output) std::tie(found.join, found.output) = std::pair(join->number, size(node).rows);
    });
    if (!has_culprit && found.largest > 0 && found.output > kFarMore * found.largest) report(found);
  }

  void check_bucketing(const NodePtr& node) {
    constexpr Bytes kWorthStoring = GiB * 10;
    const Join& join = *node->as<Join>();
    Bytes shuffled;
    for (const Side side : {Side::Left, Side::Right}) {
      const sim::StageResult* shuffle = shuffle_into(prediction_, node, side);
      if (shuffle != nullptr && lone_scan(node->child(side)) != nullptr) shuffled += shuffle->shuffle_write;
    }
    const bool is_even = std::max(skew_of(prediction_, node, Side::Left), skew_of(prediction_, node, Side::Right)) < 2;
    if (!trial_.succeeds() || join.algorithm == JoinAlgorithm::BroadcastHash || shuffled < kWorthStoring || !is_even)
      return;
    suspicions_.push_back({{symptom::ShufflesStoredTables{join.number, shuffled}},
                           {},
                           false,
                           [&document = document_, &trial = trial_, node](Evaluator& evaluator) {
                             return bucketing_for(document, trial, node, evaluator);
                           }});
  }

  void check_partitions() {
    const double slots = slots_of(trial_);
    const double current = scenario_.conf.get(spark::kShufflePartitions);
    const auto in_waves = [&](double partitions) {
      return partitions_move(std::min(slots * std::ceil(partitions / slots), 200'000.0));
    };
    for (const auto& stage : prediction_.stages) {
      if (stage.shuffle_read.value == 0 || !is_slow(&stage) || stage.tasks == 0) continue;
      const Bytes each = stage.shuffle_read / stage.tasks;
      if (stage.spill_disk > stage.shuffle_read * 0.2 && stage.longest_task < stage.median_task * 4) {
        const double overflow = stage.spill_memory / stage.tasks / stage.peak_task_memory + 1;
        return suspect(symptom::Spill{stage.id, stage.tasks, stage.spill_disk, each, stage.peak_task_memory,
                                      stage.spill_memory / stage.tasks + stage.peak_task_memory},
                       {in_waves(current * overflow * 1.5)});
      }
      if (each < MiB * 2 && stage.tasks > 2 * slots) {
        return suspect(symptom::SmallPartitions{stage.id, stage.tasks, each},
                       {in_waves(std::max(1.0, stage.shuffle_read / (MiB * 32)))});
      }
    }
  }

  void check_late_filters() {
    for_each_node(prediction_.final_plan, [&](const NodePtr& node) {
      if (!node->is<Filter>()) return;
      NodePtr below = node->child();
      while (below->is<Project, PythonEval>()) below = below->child();
      const auto* join = below->as<Join>();
      const ExprPtr& condition = node->as<Filter>()->condition;
      const bool finds_unmatched = tests_for_null(condition);
      if (join == nullptr || join->type == JoinType::Existence || finds_unmatched ||
          size(node).rows > size(below).rows / 2 || size(below).rows < 1e6)
        return;
      report(symptom::LateFilter{condition, join->number, 1 - size(node).rows / size(below).rows,
                                 is_deterministic(condition)});
    });
  }

  /// A later join that drops most rows might as well come first.
  void check_order() {
    const auto joins = joins_of(prediction_.final_plan);
    const auto is_selective_late = [&](const auto& entry) {
      const NodePtr& input = entry.second->child();
      return size(entry.second).rows < size(input).rows * 0.7 &&
             any_node(input, [](const Node& node) { return node.is<Join>(); }) && prediction_.shuffle_bytes.value > 0;
    };
    const auto late = std::ranges::find_if(joins, is_selective_late);
    if (late == joins.end() || !scenario_.rewrites.empty()) return;
    suspect(symptom::LateSelectiveJoin{late->first, size(late->second).rows / size(late->second->child()).rows},
            order_moves(trial_, trial_.prepared.written_query));
  }

  void check_small_files() {
    const scenario::Table written{.size = prediction_.written_bytes, .files = prediction_.written_files};
    if (has_small_files(written))
      report(symptom::SmallFiles{"", written.files, written.size / written.files}, claim({Way::RebalanceWrite}));
    for (const scenario::Table& table : scenario_.tables) {
      const auto reads_it = [&](const sim::StageResult& stage) {
        return std::ranges::count(stage.tables, table.name) > 0;
      };
      if (!trial_.succeeds() || !has_small_files(table) || std::ranges::none_of(prediction_.stages, reads_it)) continue;
      suspicions_.push_back({{symptom::SmallFiles{table.name, table.files, table.size / table.files}},
                             {},
                             prediction_.planning > prediction_.seconds / 2,
                             [&document = document_, &trial = trial_, &table](Evaluator& evaluator) {
                               return compaction_for(document, trial, table, evaluator);
                             }});
    }
  }

  void check_slow_stages() {
    using symptom::SlowStage;
    const Overloaded fixes_for{[&](const SlowStage::HeavyKeys&) {
                                 return claim({Way::JoinWindowTotals, Way::DistinctFirst, Way::RebalanceWrite});
                               },
                               [&](const SlowStage::FewTasks& few) {
                                 Moves fixes =
                                     claim({few.tables.empty() ? Way::RebalanceWrite : Way::RepartitionInput});
                                 if (few.tables.empty() && scenario_.conf.get(spark::kShufflePartitions) < few.slots)
                                   fixes.push_back(partitions_move(few.slots));
                                 return fixes;
                               },
                               [&](const SlowStage::SlowTasks&) {
                                 return Moves{moves::Set{&spark::kSpeculation, "true", Purpose::CopySlowTasks}};
                               },
                               [&](const SlowStage::WeakKeys&) {
                                 return claim({Way::SplitOr, Way::ExplodeArray});
                               },
                               [](const SlowStage::DriverBuilds&) { return Moves(); },
                               [](const SlowStage::Busy&) { return Moves(); }};
    for (const SlowStage& slow : slow_stages(trial_)) {
      if (!explained_.contains(slow.stage)) report(slow, std::visit(fixes_for, slow.cause));
    }
  }

  const scenario::Document& document_;
  const Trial& trial_;
  const sim::Prediction& prediction_;
  const scenario::Scenario& scenario_;
  std::vector<moves::Rephrase> rephrasings_;  // that no symptom has claimed
  std::set<int> explained_;                   // the stages whose time a finding accounts for
  std::vector<Suspicion> suspicions_;
};

}  // namespace

std::vector<Suspicion> find_suspicions(const scenario::Document& document, const Trial& trial) {
  return Checklist(document, trial).run();
}

}  // namespace joinsim::advise
