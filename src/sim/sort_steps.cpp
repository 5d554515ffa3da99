#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "profile/group.h"
#include "sim/call_work.h"
#include "sim/step.h"

namespace joinsim::sim {
namespace {

/// A radix sort skips the bytes in which all keys agree. 0 where Spark sorts by comparing.
double radix_passes(const profile::Relation& rows, const Exprs& keys, const Conf& conf) {
  const DataType type = keys[0]->type;
  if (keys.size() > 1 || !type.has_fixed_width() || type.is_wide_decimal() || !conf.get(spark::kRadixSortEnabled))
    return 0;
  const Attributes read = referenced(keys[0]);
  const auto bounds = read.size() == 1 && !type.is_floating() ? rows.values_of(read[0]).bounds() : std::nullopt;
  const double unit = type.kind == Kind::Timestamp ? kMicrosPerSecond : std::pow(10.0, type.scale);
  return bounds ? std::clamp(std::ceil(std::log2((bounds->second - bounds->first) * unit + 2) / 8), 1.0, 8.0) : 8;
}

/// A sorter keeps the first 8 bytes of the first key beside each row's address.
double different_prefixes(const profile::Relation& rows, const ExprPtr& key) {
  constexpr std::size_t kDraws = 64, kPrefixBytes = 8;
  const Attributes read = referenced(key);
  if (read.empty() || key->type.is_nested()) return 1;
  const profile::Distribution values = rows.values_of(read[0]);
  const double all = values.distinct(rows.rows());
  if (!values.type.is_bytes()) return all;
  std::set<std::string> texts, prefixes;
  for (std::size_t i = 0; i < kDraws; ++i) {
    const Value value = values.quantile((static_cast<double>(i) + 0.5) / kDraws);
    if (const auto* text = std::get_if<std::string>(&value))
      texts.insert(*text), prefixes.insert(text->substr(0, kPrefixBytes));
  }
  return prefixes.size() == texts.size() ? all : static_cast<double>(prefixes.size());
}

}  // namespace

/// Most operators never spill, so their rows are sampled only on demand.
SpillCurve StepBuilder::spill_compression(const NodePtr& rows, const Attributes& keys, double partitions) {
  const auto curve = std::make_shared<std::optional<model::CompressionCurve>>();
  return [curve, &environment = env_, rows,
          request = profile::SampleRequest{rows->output, keys, partitions,
                                           !keys.empty()}]() -> const model::CompressionCurve& {
    if (!*curve) *curve = environment.compression(rows, request, environment.conf.get(spark::kShuffleSpillCompress));
    return **curve;
  };
}

/// The counts of a sort by an aggregate's keys, for any rows of one task.
model::SortCounts StepBuilder::sort_by_groups(const NodePtr& aggregate) {
  const Exprs keys = columns(aggregate->as<Aggregate>()->keys);
  if (keys.empty()) return {};
  const profile::Relation& rows = profiler_.of(aggregate);
  const double passes = radix_passes(rows, keys, conf_);
  return {.radix_passes = passes, .prefixes = passes > 0 ? 1 : different_prefixes(rows, keys[0])};
}

StepPtr StepBuilder::sort(const NodePtr& node) {
  const Sort& op = *node->as<Sort>();
  const StepPtr input = build(node->child());
  if (op.global) needs_.operators.emplace_back("sort");
  const profile::Relation& rows = profiler_.of(node->child());
  Exprs keys;
  for (const auto& key : op.keys) keys.push_back(key.expr);
  const double passes = radix_passes(rows, keys, conf_);
  const SorterLayout layout = SorterLayout::for_rows(input->output.size, passes > 0);
  const SpillCurve spilled =
      spill_compression(node->child(), referenced(keys[0]), std::max(1, input->layout.partitions));

  // Rows of a heavy key cost little to sort, and they all lie in the few tasks that are larger than the rest.
  const double easy = easy_share(rows, keys);
  const double in_runs = easy < 1 ? scatter_of(*input, rows, {keys[0]}) / (1 - easy) : 1;
  const bool is_by_key = !input->layout.key_options.empty();
  const double hard_rows_per_partition = rows.rows() * (1 - easy) / std::max(1, input->layout.partitions);
  const double prefixes = passes > 0 ? 1 : different_prefixes(rows, keys[0]);
  const bool splits_prefixes = op.global || std::ranges::any_of(input->layout.key_options, [&](const Exprs& hashed) {
                                 return hashed.size() == 1 && same_expr(hashed[0], keys[0]);
                               });
  Step step = same_tasks(node, *input);
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const model::Rows own = input->rows(run);
    if (!(own.count > 0)) return;
    model::count_sort_input(own, task.meter);
    task.charge(Activity::Sort);
    const double runs = task.sort(own.count, layout, spilled);
    task.end_stream();
    const auto [first, end] = input->layout.partitions_of(run);
    const double piece = input->layout.pieces ? (*input->layout.pieces)[run] : 1;
    const double disorder = is_by_key && easy > 0.01
                                ? std::min(1.0, hard_rows_per_partition * (end - first) * piece / own.count)
                                : 1 - easy;
    const double own_prefixes =
        profile::different_among(own.count, prefixes * (splits_prefixes ? (*input->shares)[run] : 1));
    model::count_sort({own, runs, disorder, passes, own_prefixes, in_runs}, task.meter);
    task.charge(Activity::Sort);
  };
  return std::make_shared<Step>(std::move(step));
}

StepBuilder::ExpressionCost StepBuilder::merging_cost(const Aggregate& aggregate) {
  ExpressionCost cost;
  for (const NamedExpr& item : aggregate.aggregates) {
    if (const auto kind = cost_of_call(*item.expr)) ++cost.calls[*kind];
  }
  return cost;
}

StepPtr StepBuilder::aggregate(const NodePtr& node) {
  const Aggregate& op = *node->as<Aggregate>();
  const StepPtr input = build(node->child());
  const bool is_partial = op.mode == Aggregate::Mode::Partial;
  const double parts = is_partial ? parts_of_groups(*input, node->child(), op.keys) : 1;
  profiler_.set_parts(node, parts);
  if (!is_partial) needs_.operators.emplace_back("aggregate");
  Step step = parts == 1 ? regrouped(node, *input) : same_tasks(node, *input);
  if (parts > 1) step.layout.key_options.clear();
  if (op.holds_objects() && !op.sort_based) return object_aggregate(node, input, std::move(step));
  // A task with many rows has at most every group.
  const double all_groups = op.keys.empty() ? 1 : parts == 1 ? step.output.count : profiler_.groups(node, op.keys);
  const ExpressionCost cost = is_partial ? expression_cost(*node) : merging_cost(op);
  const bool is_interpreted = op.sort_based;
  const bool is_hashed = !op.sort_based && !op.keys.empty();
  const Bytes key_row = profiler_.of(node).row_size(op.keys);
  const auto key_fields = static_cast<double>(op.keys.size());
  const Bytes key_text = key_row - Bytes(8) * (key_fields + 1);
  const double scatter = scatter_of(*input, profiler_.of(node->child()), columns(op.keys));
  const SpillCurve spilled = spill_compression(node, op.keys, 1);
  const model::SortCounts order = is_hashed ? sort_by_groups(node) : model::SortCounts();
  const double functions = static_cast<double>(op.aggregates.size());
  step.price = [=, shape = step.output, shares = step.shares](std::size_t run, TaskState& task) {
    input->price(run, task);
    const double rows = input->rows(run).count;
    const model::Rows groups{std::min(shape.count * (*shares)[run], all_groups), shape.fields, shape.size};
    cost.charge_calls(rows, task);
    task.meter.add(is_interpreted ? model::Cost::WindowRow : model::Cost::AggregateRow, rows * (functions + 1));
    task.meter.add(model::Cost::Expression, rows * cost.operators);
    if (is_hashed && rows > 0) {
      const TableMemory table =
          table_memory({groups.count, groups.count, groups.size - key_row + Bytes(8), key_row, false}, 0, task.page());
      // The first 65,536 groups live in a generated map that is quicker than the general one.
      constexpr double kFastGroups = 1 << 16;
      const Bytes in_memory = std::min(table.used_row_storage, task.unreserved());
      model::count_lookups({rows, rows, table.index, in_memory, is_partial && groups.count <= kFastGroups, scatter},
                           task.meter);
      task.meter.add(model::Cost::KeyField, rows * (key_fields - 1));
      task.meter.add(model::Cost::KeyByte, rows * key_text.value);
      task.meter.add(model::Cost::HashBuildRow, groups.count);
      task.charge(Activity::Aggregate);
      // Once the map is full it is sorted and spilled, and the runs are merged at the end.
      const SorterLayout layout{table.used_row_storage / std::max(groups.count, 1e-9), Bytes(32)};
      const double stored = table.peak > task.unreserved()
                                ? std::min(rows, groups.count * std::ceil(table.peak / task.unreserved()))
                                : groups.count;
      const double runs = task.sort(stored, layout, spilled);
      if (runs > 1)
        model::count_sort({{stored, groups.fields, groups.size}, runs, 1, order.radix_passes, order.prefixes},
                          task.meter);
      task.end_stream();
    }
    model::count_rows_written(groups, task.meter);
    task.charge(Activity::Aggregate);
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
