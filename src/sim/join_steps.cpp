#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/join_keys.h"
#include "plan/print.h"
#include "profile/group.h"
#include "profile/image.h"
#include "sim/broadcast_output.h"
#include "sim/step.h"

namespace joinsim::sim {
namespace {

using model::Cost;

/// A row in a Java list costs this much besides its bytes.
constexpr Bytes kListedRow{60};

const Exprs& keys_of(const Join& join, Side side) { return side == Side::Left ? join.left_keys : join.right_keys; }

/// A semi or anti join stops at a row's first match.
bool stops_at_first_match(const Join& join) { return is_left_existence(join.type) && !join.condition; }

/// The pairs that a join looks at for each row that it puts out, or for each streamed row if it puts out too few to
/// tell.
struct PairRate {
  double per_output = 0, per_streamed = 0;

  [[nodiscard]] double pairs(double output, double streamed) const {
    return per_output * output + per_streamed * streamed;
  }
};

PairRate pair_rate(const Join& join, double key_matches, double output, double streamed) {
  if (stops_at_first_match(join)) key_matches = std::min(key_matches, streamed);
  if (output >= 1 && !is_left_existence(join.type)) return {key_matches / output, 0};
  return {0, streamed > 0 ? key_matches / streamed : 0};
}

/// The buffered side's key with most rows, among those that the streamed side has too.
std::optional<profile::HeavyKey> heaviest_matched_key(profile::Profiler& profiler, const Node& node, Side buffered,
                                                      int partitions) {
  const Join& join = *node.as<Join>();
  const profile::Relation& streamed = profiler.of(node.child(opposite(buffered)));
  const Attributes streamed_keys = referenced(keys_of(join, opposite(buffered)));

  auto heavy_keys = profiler.hashed_rows(node.child(buffered), {keys_of(join, buffered)}, partitions).heavy_keys;
  const bool is_null_safe = keys_of(join, buffered).back()->op() == Op::IsNull;
  for (auto& heavy : heavy_keys) {
    if (heavy.parts.empty() || streamed_keys.empty()) continue;
    const Value& value = heavy.parts[0].value;
    const profile::Distribution values = profile::converted(streamed.values_of(streamed_keys[0]), heavy.parts[0].type);
    const double share = is_null(value) ? (is_null_safe ? values.nulls : 0) : values.point_for(value).share;
    if (share * streamed.rows() >= 0.5) return std::move(heavy);
  }
  return std::nullopt;
}

/// The share of one side's rows that a merge join reads. It stops once the other side has run out, unless it must
/// return this side's unmatched rows.
double share_merged(profile::Profiler& profiler, const Node& node, Side side) {
  const Join& join = *node.as<Join>();
  const Attribute *own = as_column(keys_of(join, side)[0]), *other = as_column(keys_of(join, opposite(side))[0]);
  if (preserves(join.type, side) || own == nullptr || other == nullptr || !own->type.has_fixed_width()) return 1;
  const auto bounds = profiler.of(node.child(opposite(side))).values_of(*other).bounds();
  return bounds ? std::min(1.0, profiler.of(node.child(side)).values_of(*own).share_below(bounds->second, true)) : 1;
}

/// At most `most` runs, each as its tasks and the run that stands for it.
std::vector<std::pair<double, std::size_t>> representative_runs(const Step& step, std::size_t most) {
  const auto& shares = *step.shares;
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > most)
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t run) { return shares[run]; });
  std::vector<std::pair<double, std::size_t>> runs;
  for (std::size_t from = 0; from < order.size();) {
    // The largest stand alone, as they decide when the stage ends.
    const std::size_t size = order.size() <= most || runs.size() < most / 2 ? 1 : (2 * order.size() + most - 1) / most;
    const std::size_t to = std::min(from + size, order.size());
    runs.emplace_back(0, order[(from + to) / 2]);
    for (; from < to; ++from) runs.back().first += (*step.layout.counts)[order[from]];
  }
  return runs;
}

}  // namespace

void StepBuilder::note_extension(const Join& join) {
  if (!join.left_keys.empty() || !join.condition || !conf_.is_set(spark::kExtensions)) return;
  contains(join.condition, [&](const Expr& part) {
    const auto* call = part.as<UserCall>();
    if (call == nullptr) return false;
    const auto described = env_.scenario.functions.find(call->name);
    if (described != env_.scenario.functions.end() && described->second.python) return false;
    env_.note_not_modelled(unmodelled::JoinOfExtension{join.number, call->name});
    return true;
  });
}

StepPtr StepBuilder::broadcast_join(const NodePtr& node) {
  const Join& join = *node->as<Join>();
  const Side streamed_side = opposite(*join.build);
  const StepPtr input = build(node->child(streamed_side));
  const int id = node->child(*join.build)->as<QueryStage>()->id;
  const std::shared_ptr<const BroadcastOutput> table = env_.broadcasts.at(id);
  needs_.broadcasts.push_back(id);
  needs_.operators.push_back(fmt::format("join {}", join.number));
  Step step = regrouped(node, *input);
  const ExpressionCost cost = expression_cost(*make_node(Filter{join.condition}, {node}));
  const double streamed_rows = std::max(input->output.count, 1e-9);
  const double matches = pair_rate(join, profiler_.key_matches(node), 0, streamed_rows).per_streamed;
  const double scatter =
      table->is_hashed ? scatter_of(*input, profiler_.of(node->child(streamed_side)), keys_of(join, streamed_side)) : 0;

  // A loop that must return unmatched rows of its build side is interpreted, and reads the streamed side again for
  // them.
  const bool rereads = !table->is_hashed && !can_broadcast_side(join.type, *join.build);
  const double matched =
      is_left_existence(join.type) && !rereads ? std::min(1.0, step.output.count / streamed_rows) : 0;
  const double stopped =
      join.type == JoinType::LeftSemi ? matched : (join.type == JoinType::LeftAnti && !rereads ? 1 - matched : 0);
  const double pairs = table->contents.rows * (1 - stopped / 2) * (rereads && !is_left_existence(join.type) ? 2 : 1);
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const double rows = input->rows(run).count;
    if (table->is_hashed) {
      model::count_lookups({rows, rows * matches, table->table.index, table->table.used_row_storage,
                            table->contents.has_long_key, scatter},
                           task.meter);
      task.meter.add(Cost::Expression, rows * matches * (cost.operators + 1));
    } else {
      task.meter.add(rereads ? Cost::CartesianPair : Cost::LoopPair, rows * pairs);
    }
    task.charge(Activity::Join);
    cost.charge_calls(rows * (table->is_hashed ? matches : pairs), task);
  };
  return std::make_shared<Step>(std::move(step));
}

Step StepBuilder::shuffled_join(const NodePtr& node, const Step& left, const Step& right) {
  needs_.operators.push_back(fmt::format("join {}", node->as<Join>()->number));
  Step both{left.layout, left.shares};
  both.layout.key_options.insert(both.layout.key_options.end(), right.layout.key_options.begin(),
                                 right.layout.key_options.end());
  if (left.layout.pieces && right.layout.pieces) {
    std::vector<double> pieces(left.layout.pieces->size());
    std::ranges::transform(*left.layout.pieces, *right.layout.pieces, pieces.begin(), std::multiplies());
    both.layout.pieces = std::make_shared<const std::vector<double>>(std::move(pieces));
  }
  return regrouped(node, both);
}

/// The two sides of a shuffled join, with the same tasks.
std::array<StepPtr, 2> StepBuilder::aligned_inputs(const NodePtr& node) {
  std::array inputs{build(node->children[0]), build(node->children[1])};
  if (*inputs[0]->layout.counts == *inputs[1]->layout.counts) return inputs;
  // Spark sees an operator beneath, such as a limit or a union, as keeping fewer partitions than it has tasks here.
  const double tasks = std::min(inputs[0]->layout.tasks(), inputs[1]->layout.tasks());
  for (const int side : {0, 1}) inputs[side] = narrowed(node->children[side], inputs[side], std::max(tasks, 1.0));
  return inputs;
}

StepPtr StepBuilder::merge_join(const NodePtr& node) {
  const Join& join = *node->as<Join>();
  const std::array inputs = aligned_inputs(node);
  Step step = shuffled_join(node, *inputs[0], *inputs[1]);
  const Side buffered_side = join.type == JoinType::RightOuter ? Side::Left : Side::Right;
  const StepPtr& streamed = inputs[static_cast<std::size_t>(opposite(buffered_side))];
  const StepPtr& buffered = inputs[position_of(buffered_side)];
  const PairRate rate = pair_rate(join, profiler_.key_matches(node), step.output.count, streamed->output.count);
  const ExpressionCost cost = expression_cost(*make_node(Filter{join.condition}, {node}));

  const double of_streamed = share_merged(profiler_, *node, opposite(buffered_side)),
               of_buffered = share_merged(profiler_, *node, buffered_side);

  // All buffered rows of one key sit in a plain list on the heap.
  struct Buffer {
    StepPtr side;
    profile::HeavyKey key;
  };
  std::vector<Buffer> buffers;
  const double most_listed =
      join.type == JoinType::FullOuter ? profile::kUnbounded : conf_.get(spark::kSortMergeJoinBufferInMemoryThreshold);
  for (const Side side : {Side::Left, Side::Right}) {
    if ((side != buffered_side && join.type != JoinType::FullOuter) || stops_at_first_match(join)) continue;
    auto key = heaviest_matched_key(profiler_, *node, side, std::max(1, step.layout.partitions));
    if (key) buffers.push_back({inputs[position_of(side)], std::move(*key)});
  }
  const bool reads_both_sides = join.type == JoinType::FullOuter;
  step.price = [=, shape = step.output, shares = step.shares](std::size_t run, TaskState& task) {
    streamed->price(run, task);
    // A task with no streamed row never asks for the other side.
    const double asks = reads_both_sides ? 1 : std::min(1.0, streamed->rows(run).count);
    if (asks == 0) return;
    task.price_times(asks, [&] { buffered->price(run, task); });
    task.end_stream();
    const double pairs = rate.pairs(shape.count * (*shares)[run], streamed->rows(run).count);
    task.meter.add(Cost::MergeJoinRow,
                   streamed->rows(run).count * of_streamed + buffered->rows(run).count * of_buffered * asks);
    task.meter.add(Cost::Expression, pairs * (cost.operators + 1));
    // Only a row that has a partner is copied into the buffer.
    model::count_rows_written(
        {std::min(pairs, buffered->rows(run).count), buffered->output.fields, buffered->output.size}, task.meter);
    task.charge(Activity::Join);
    cost.charge_calls(pairs, task);
    for (const auto& buffer : buffers) {
      const auto [first, end] = buffer.side->layout.partitions_of(run);
      if (buffer.key.partition < first || buffer.key.partition >= end) continue;
      const model::Rows rows = buffer.side->rows(run);
      task.demand.untracked_heap += (rows.size + kListedRow) * std::min({buffer.key.rows, rows.count, most_listed});
    }
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::shuffled_hash_join(const NodePtr& node) {
  const Join& join = *node->as<Join>();
  const std::array inputs = aligned_inputs(node);
  Step step = shuffled_join(node, *inputs[0], *inputs[1]);
  const Side streamed_side = opposite(*join.build);
  const StepPtr& streamed = inputs[position_of(streamed_side)];
  const StepPtr& built = inputs[position_of(*join.build)];
  const TableContents all = table_contents(profiler_, node->child(*join.build), keys_of(join, *join.build),
                                           preserves(join.type, *join.build));
  const PairRate rate = pair_rate(join, profiler_.key_matches(node), step.output.count, streamed->output.count);
  const ExpressionCost cost = expression_cost(*make_node(Filter{join.condition}, {node}));
  const double scatter = scatter_of(*streamed, profiler_.of(node->child(streamed_side)), keys_of(join, streamed_side));
  const double keys_per_partition = all.keys / std::max(1, step.layout.partitions);
  const double kept = built->output.count > 0 ? all.rows / built->output.count : 0;
  const bool keeps_one_per_key = stops_at_first_match(join);
  step.price = [=, shape = step.output, shares = step.shares](std::size_t run, TaskState& task) {
    constexpr double kFirstCapacity = 64;  // ShuffledHashJoinExec
    const std::size_t first_fetch = task.demand.fetches.size();
    built->price(run, task);
    const auto [first, end] = built->layout.partitions_of(run);
    TableContents own = all;
    own.rows = built->rows(run).count * kept;
    own.keys = std::min(own.rows, std::max(1.0, keys_per_partition * (end - first)));
    if (keeps_one_per_key) own.rows = own.keys;
    const TableMemory table = table_memory(own, kFirstCapacity, task.page());
    if (!task.reserve(table.peak, table.size())) {
      task.demand.shortage = {
          .need = TaskNeed::HashTable,
          .log_text = own.has_long_key ? "bytes memory to build hash relation" : "not enough memory to build hash map",
          .needed = table.peak,
          .available = task.unreserved()};
    }
    task.meter.add(Cost::HashBuildRow, own.rows);
    task.meter.add(Cost::TableByte, table.allocated.value);
    model::count_rows_written(built->rows(run), task.meter);
    model::count_lookups({own.keys, 0, table.index, table.used_row_storage, own.has_long_key}, task.meter);
    task.charge(Activity::Join);

    streamed->price(run, task);
    const double rows = streamed->rows(run).count, pairs = rate.pairs(shape.count * (*shares)[run], rows);
    // Merged partitions arrive one after another, so only one partition's part of the table is in use at a time.
    constexpr Bytes kCacheLine{64};
    const Bytes index_in_use = std::min(table.index, kCacheLine * own.keys / (end - first));
    model::count_lookups({rows, pairs, index_in_use, table.used_row_storage / (end - first), own.has_long_key, scatter},
                         task.meter);
    task.meter.add(Cost::Expression, pairs * (cost.operators + 1));
    task.charge(Activity::Join);
    cost.charge_calls(pairs, task);
    // The left side's requests go out first, so a table on the right waits behind them.
    for (std::size_t i = first_fetch; i < task.demand.fetches.size(); ++i)
      task.demand.fetches[i].waits_for_window = streamed_side == Side::Left;
  };
  return std::make_shared<Step>(std::move(step));
}

/// One task for each pair of input tasks, and each computes both its inputs anew.
StepPtr StepBuilder::cartesian(const NodePtr& node) {
  constexpr std::size_t kMostRuns = 64;
  const StepPtr left = build(node->children[0]), right = build(node->children[1]);
  needs_.operators.push_back(fmt::format("join {}", node->as<Join>()->number));
  TaskCounts counts;
  std::vector<double> shares;
  std::vector<std::pair<std::size_t, std::size_t>> sources;
  for (const auto& [left_tasks, left_run] : representative_runs(*left, kMostRuns)) {
    for (const auto& [right_tasks, right_run] : representative_runs(*right, kMostRuns)) {
      counts.push_back(left_tasks * right_tasks);
      shares.push_back((*left->shares)[left_run] * (*right->shares)[right_run]);
      sources.emplace_back(left_run, right_run);
    }
  }
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(std::move(counts))},
                                std::make_shared<const std::vector<double>>(std::move(shares))});
  const ExpressionCost cost = expression_cost(*node);
  const SpillCurve spilled = spill_compression(node->children[1], {}, 1);
  step.price = [=](std::size_t run, TaskState& task) {
    const model::Rows buffered = right->rows(sources[run].second);
    right->price(sources[run].second, task);
    task.sort(buffered.count, SorterLayout::for_rows(buffered.size, false), spilled);
    left->price(sources[run].first, task);
    const double pairs = left->rows(sources[run].first).count * buffered.count;
    task.meter.add(Cost::CartesianPair, pairs);
    task.charge(Activity::Join);
    cost.charge_calls(pairs, task);
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
