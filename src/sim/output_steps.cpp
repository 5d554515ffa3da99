#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/shuffle_output.h"
#include "sim/step.h"

namespace joinsim::sim {

StepPtr StepBuilder::shuffle_write(const NodePtr& exchange, const scenario::LoggedStage* logged,
                                   std::shared_ptr<ShuffleOutput>& output) {
  const StepPtr input = build(exchange->child());
  Step step = same_tasks(exchange, *input);
  output = std::make_shared<ShuffleOutput>(env_, exchange, step, logged);
  const double partitions = output->partitions();
  const Bytes row_compressed = step.output.count > 0 ? output->total_bytes() / step.output.count : Bytes();
  const bool has_file_per_reducer = partitions <= conf_.get(spark::kBypassMergeThreshold);
  const double entropy = has_file_per_reducer ? output->partition_entropy() : 0;
  const auto scheme = exchange->as<Exchange>()->partitioning.scheme;

  // Round robin sorts each task's rows first, so that a retry deals them out the same way.
  const bool sorts_first = scheme == Partitioning::Scheme::RoundRobin;
  const SpillCurve spilled = [output]() -> const model::CompressionCurve& { return output->compression(); };
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const model::Rows rows = input->rows(run);
    if (sorts_first) {
      model::count_sort_input(rows, task.meter);
      model::count_sort({rows, task.sort(rows.count, SorterLayout::for_rows(rows.size, false), spilled)}, task.meter);
      task.charge(Activity::Sort);
    }
    const Bytes compressed = row_compressed * rows.count;
    const double blocks = -partitions * std::expm1(-rows.count / partitions);
    model::count_shuffle_write({rows, compressed, blocks, entropy, has_file_per_reducer ? partitions : 0}, task.meter);
    task.charge(Activity::ShuffleWrite);
    task.demand.shuffle_write += compressed;
    if (!has_file_per_reducer) task.sort_shuffle_output(rows, compressed);
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::collect(const NodePtr& broadcast, Bytes& collected) {
  const StepPtr input = build(broadcast->child());
  Step step = same_tasks(broadcast, *input);
  const auto curve = std::make_shared<model::CompressionCurve>(env_.compression(
      broadcast, {.columns = broadcast->output, .is_in_file_order = input->layout.partitions == 0}, true));
  collected = {};
  for (std::size_t run = 0; run < step.shares->size(); ++run)
    collected += curve->size_of(step.rows(run).count) * (*step.layout.counts)[run];
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const model::Rows rows = input->rows(run);
    task.demand.result = curve->size_of(rows.count);
    model::count_rows_written(rows, task.meter);
    task.meter.add(model::Cost::ShuffleByte, rows.bytes().value);
    task.meter.add(model::Cost::Compress, task.demand.result.value);
    task.charge(Activity::Broadcast);
    // The rows are gathered in a buffer, copied out of it, and serialised.
    task.demand.untracked_heap += task.demand.result * 3;
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::result(const NodePtr& root) {
  const StepPtr input = build(root);
  Step step = *input;
  step.price = [input](std::size_t run, TaskState& task) {
    input->price(run, task);
    model::count_rows_written(input->rows(run), task.meter);
    task.charge(Activity::Compute);
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
