#include "advise/checklist.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advise/plan_facts.h"
#include "advise/table_work.h"
#include "core/text.h"
#include "plan/join_keys.h"
#include "plan/print.h"

namespace joinsim::advise {
namespace {

class Checklist {
 public:
  Checklist(const scenario::Document& document, const Trial& trial)
      : document_(document), trial_(trial), prediction_(trial.prediction), scenario_(trial.prepared.scenario) {}

  std::vector<Suspicion> run() {
    check_limits();
    for (const auto& text : ignored_hints(prediction_.initial_plan)) suspicions_.push_back({{"hint", text}, {}, true});
    for (const auto& table : scenario_.tables) check_statistics(table);
    for (const auto& entry : joins_of(prediction_.final_plan)) {
      check_broadcast(entry.second);
      check_skew(entry.second);
      check_output(entry.second);
      check_bucketing(entry.second);
    }
    check_partitions();
    check_late_filters();
    check_order();
    return std::move(suspicions_);
  }

 private:
  [[nodiscard]] const sim::NodeSize& size(const NodePtr& node) const { return prediction_.sizes.at(node.get()); }
  [[nodiscard]] bool is_slow(const sim::StageResult* stage) const {
    return stage != nullptr && stage->end - stage->start > prediction_.seconds * 0.15;
  }

  void check_limits() {
    if (!is_at_risk(prediction_, kHeadroom)) return;
    const auto raise = limit_move(trial_);
    if (trial_.succeeds()) {
      if (raise)
        suspicions_.push_back(
            {{"headroom", raise->reason + ", which leaves little room to grow", raise->how()}, {}, true});
      return;
    }
    Moves avoiding;
    for (const auto& entry : joins_of(prediction_.final_plan)) {
      const Join& join = *entry.second->as<Join>();
      if (join.build && !join.left_keys.empty() && !join.null_aware)
        avoiding.push_back(hint_move(trial_, entry.second, Strategy::Merge, Side::Right));
    }
    suspicions_.push_back({{"failure", "A join holds a side in memory that does not fit"}, avoiding});
    if (raise) suspicions_.push_back({{"limit", raise->reason}, {*raise}});
  }

  void check_statistics(const scenario::Table& table) {
    const bool is_sizeless = table.stats ? table.stats->unknown : table.catalog && !table.partitioned_by.empty();
    const bool is_stale = table.stats && table.stats->size &&
                          std::abs(std::log((table.stats->size->value + 1) / (table.size.value + 1))) > std::log(3.0);
    if (!is_stale && !(is_sizeless && table.size < GiB)) return;
    const std::string belief = is_stale ? "believes that " + table.name + " is " + format_size(*table.stats->size)
                                        : "knows no size for " + table.name;
    suspicions_.push_back(
        {{"estimate", fmt::format("Spark {}, and it is {}", belief, format_size(table.size))},
         {},
         is_stale,
         [&document = document_, &table](Evaluator& evaluator) { return statistics_for(document, table, evaluator); }});
  }

  void check_broadcast(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    const auto planned = joins_of(prediction_.initial_plan);
    const bool shuffles =
        planned.contains(join.number) && planned.at(join.number)->as<Join>()->algorithm != JoinAlgorithm::BroadcastHash;
    if (join.left_keys.empty() || !shuffles) return;
    const Side small = size(node->children[0]).bytes < size(node->children[1]).bytes ? Side::Left : Side::Right;
    const Bytes bytes = size(node->child(small)).bytes;
    if (!can_broadcast_side(join.type, small) || bytes > scenario_.conf.get(spark::kDriverMemory) / 2) return;
    suspicions_.push_back(
        {{"broadcast", fmt::format("Join {} shuffles {} of rows to meet {} of {}, which could be broadcast",
                                   join.number, format_size(size(node->child(opposite(small))).bytes),
                                   format_size(bytes), tables_text(node->child(small)))},
         {hint_move(trial_, node, Strategy::Broadcast, small)}});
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
    const bool is_nulls = shuffle->heaviest_key_is_null;
    std::string text = fmt::format("{} make one partition of join {} {} times the others",
                                   is_nulls ? "NULL keys" : "The rows of a hot key", join.number, format_count(skew));
    if (skew < kSkewed)
      text = fmt::format(
          "A key that repeats on both sides gives one task of join {} most of its output; AQE looks only at input "
          "sizes",
          join.number);
    if (trial_.succeeds())
      text += fmt::format(": its task takes {}, against a median of {}", format_duration(stage->longest_task),
                          format_duration(stage->median_task));
    text += why_unsplit(join, skew >= kSkewed);
    const Moves rewrites = skew_rewrite_moves(node, slots_of(trial_)), settings = skew_setting_moves(trial_);
    Moves fixes{is_nulls ? rewrites[0]
                         : salt_move(node,
                                     static_cast<int>(std::clamp(std::exp2(std::ceil(std::log2(4 * slots_of(trial_)))),
                                                                 8.0, 4096.0)),
                                     true)};
    const auto fitting =
        std::ranges::find_if(settings, [&](const Move& move) { return text.find(move.cure_for) != std::string::npos; });
    if (fitting != settings.end() && !join.skew) fixes.insert(fixes.begin(), *fitting);
    suspicions_.push_back({{is_nulls ? "nulls" : "skew", text}, fixes, true});
  }

  [[nodiscard]] std::string why_unsplit(const Join& join, bool is_visible) const {
    const Conf& conf = scenario_.conf;
    if (join.skew || !is_visible) return "";
    if (!prediction_.adaptive || !conf.get(spark::kSkewJoinEnabled)) return ". AQE's skew handling is off";
    const std::string prefix = fmt::format("Join {}: ", join.number);
    for (const auto& note : prediction_.aqe_notes) {
      if (note.starts_with(prefix) && note.find(", but ") != std::string::npos)
        return ". As AQE sees it, " + note.substr(prefix.size());
    }
    if (conf.get(spark::kShufflePartitions) > conf.get(spark::kPartitionsToHighlyCompress)) {
      return ". AQE cannot see it, since above 2,000 partitions Spark averages the sizes of blocks under 100 MiB";
    }
    return ". AQE splits only a join that reads two shuffles of its own";
  }

  [[nodiscard]] bool multiplies(const NodePtr& node) const {
    return size(node).rows > 1.5 * std::max(size(node->children[0]).rows, size(node->children[1]).rows) + 1;
  }

  void check_output(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    const double left = size(node->children[0]).rows, right = size(node->children[1]).rows;
    if (!join.left_keys.empty() && multiplies(node)) {
      suspicions_.push_back(
          {{"multiplies",
            fmt::format("Join {} turns {} and {} rows into {}, because keys repeat on both sides", join.number,
                        format_count(left), format_count(right), format_count(size(node).rows)),
            "If one match is enough, use a semi join or remove the repeats first"},
           {},
           true});
    }
    if (!join.left_keys.empty() || !join.condition || left * right < 1e8 || !split_join_keys(*node).left.empty())
      return;
    suspicions_.push_back({{"no equality", fmt::format("Join {} has no equality, so it compares all {} pairs of rows",
                                                       join.number, format_count(left * right))},
                           bin_moves(node),
                           true});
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
    suspicions_.push_back({{"bucketing", fmt::format("Join {} shuffles {} straight from stored tables, on every run",
                                                     join.number, format_size(shuffled))},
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
        return suspicions_.push_back(
            {{"spill",
              fmt::format("Stage {} spills {}: each of its {} tasks reads {}, which is more than fits its {} of memory",
                          stage.id, format_size(stage.spill_disk), format_count(stage.tasks), format_size(each),
                          format_size(stage.peak_task_memory))},
             {in_waves(current * overflow * 1.5)}});
      }
      if (each < MiB * 2 && stage.tasks > 2 * slots) {
        return suspicions_.push_back(
            {{"small partitions", fmt::format("Stage {} runs {} tasks that read only {} each", stage.id,
                                              format_count(stage.tasks), format_size(each))},
             {in_waves(std::max(1.0, stage.shuffle_read / (MiB * 32)))}});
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
      suspicions_.push_back(
          {{"filter",
            fmt::format(
                "`{}` drops {} of the rows, but only after join {}: Spark cannot move it, as it {}",
                to_plain_string(condition), format_share(1 - size(node).rows / size(below).rows), join->number,
                is_deterministic(condition) ? "reads both sides, or one that the join pads" : "is not deterministic"),
            "If the meaning allows, filter in a subquery before the join"},
           {},
           true});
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
    Moves orders = order_moves(trial_, trial_.prepared.written_query);
    for (auto& order : orders) order.title = "Move it earlier; `joinsim tune` prints the SQL";
    suspicions_.push_back(
        {{"join order",
          fmt::format("Join {} keeps only {} of its rows, but runs after joins that carry them all", late->first,
                      format_share(size(late->second).rows / size(late->second->child()).rows))},
         orders});
  }

  const scenario::Document& document_;
  const Trial& trial_;
  const sim::Prediction& prediction_;
  const scenario::Scenario& scenario_;
  std::vector<Suspicion> suspicions_;
};

}  // namespace

std::vector<Suspicion> find_suspicions(const scenario::Document& document, const Trial& trial) {
  return Checklist(document, trial).run();
}

}  // namespace joinsim::advise
