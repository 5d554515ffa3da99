#include <algorithm>

#include "profile/group.h"
#include "sim/step.h"

// ObjectHashAggregate: functions such as collect_list keep each group's state as objects on the heap.
namespace joinsim::sim {
namespace {

constexpr Bytes kLargestRow = GiB * 2;  // BufferHolder

bool keeps_every_value(const Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.aggregates, [](const NamedExpr& item) {
    return item.expr->function()->state.holds == AggregateState::Holds::EveryValue;
  });
}

/// How many times the mean group's rows the largest has, among the rows that the first partial aggregate reads.
double unevenness(profile::Profiler& profiler, NodePtr node) {
  const Aggregate& aggregate = *node->as<Aggregate>();
  NodePtr rows = node->child();
  for (; !node->children.empty(); node = node->child()) {
    const auto* earlier = node->as<Aggregate>();
    if (earlier != nullptr && earlier->number == aggregate.number) rows = node->child();
  }
  const profile::Relation& input = profiler.of(rows);
  if (aggregate.keys.empty() || !(input.rows() > 0)) return 1;
  return std::max(1.0, profile::largest_group_rows(input, aggregate.keys) *
                           profile::count_groups(input, aggregate.keys) / input.rows());
}

}  // namespace

StepPtr StepBuilder::object_aggregate(const NodePtr& node, const StepPtr& input, Step step) {
  const Aggregate& op = *node->as<Aggregate>();
  const bool is_partial = op.mode == Aggregate::Mode::Partial;
  const ExpressionCost cost = is_partial ? expression_cost(*node) : ExpressionCost();
  const double most_in_map = conf_.get(spark::kObjectAggregateFallbackThreshold);
  const SpillCurve spilled = spill_compression(node->child(), op.keys, 1);
  const model::SortCounts order = sort_by_groups(node);
  const auto is_kept = [](const NamedExpr& item) { return item.expr->function()->state.grows(); };
  const auto kept_values = static_cast<double>(is_partial ? std::ranges::count_if(op.aggregates, is_kept) : 0);
  const auto functions = static_cast<double>(op.aggregates.size());

  // A result such as a percentile is small, but its state is all that the group was sent.
  const bool gathers_all = !is_partial && keeps_every_value(op) && step.output.count > 0;
  const Bytes state = std::max(step.output.size, gathers_all ? input->output.bytes() / step.output.count : Bytes());
  const double times_mean = gathers_all ? unevenness(profiler_, node) : 1;
  const auto fullest = static_cast<std::size_t>(std::ranges::max_element(*input->shares) - input->shares->begin());

  step.price = [=, shape = step.output, shares = step.shares](std::size_t run, TaskState& task) {
    input->price(run, task);
    const model::Rows rows = input->rows(run), groups{shape.count * (*shares)[run], shape.fields, shape.size};
    if (!(rows.count > 0)) return;
    cost.charge_calls(rows.count, task);
    task.meter.add(model::Cost::WindowRow, rows.count * (functions + 1));
    task.meter.add(model::Cost::KeptValue, rows.count * kept_values);
    task.meter.add(model::Cost::Expression, rows.count * cost.operators);
    model::count_rows_written(groups, task.meter);
    task.charge(Activity::Aggregate);
    // Once the map is full, the rest of the input is sorted, and then taken one group at a time.
    if (groups.count > most_in_map) {
      model::count_sort_input(rows, task.meter);
      model::count_sort({rows, task.sort(rows.count, SorterLayout::for_rows(rows.size, false), spilled), 1,
                         order.radix_passes, order.prefixes},
                        task.meter);
      task.charge(Activity::Sort);
    }
    task.end_stream();
    // The largest state is held a second time while it is copied into its row.
    const Bytes largest = state * (run == fullest ? times_mean : 1);
    const Bytes map = state * std::min(groups.count, most_in_map), held = std::max(map, largest) + largest;
    task.demand.untracked_heap += held;
    task.demand.lone_heap += held - (std::max(map, state) + state);
    if (const Bytes row = shape.size * (largest / state); row > kLargestRow)
      task.demand.shortage = {TaskNeed::GroupRow, "Cannot grow BufferHolder by size", row, kLargestRow};
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
