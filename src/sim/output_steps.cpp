#include <algorithm>
#include <cmath>
#include <optional>

#include "profile/group.h"
#include "scenario/complete.h"
#include "sim/shuffle_output.h"
#include "sim/step.h"
#include "sim/store.h"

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

StepPtr StepBuilder::write(const NodePtr& node) {
  const Write& op = *node->as<Write>();
  const StepPtr input = build(node->child());
  needs_.operators.push_back("write " + op.table);
  const profile::Relation& rows = profiler_.of(node->child());
  // Each column takes what a stored column with the same number of values would.
  scenario::Table target{.rows = rows.rows(), .files = input->layout.tasks(), .format = op.format};
  Bytes row_on_disk;
  for (const auto& attribute : node->child()->output) {
    const profile::Distribution values = rows.values_of(attribute);
    const scenario::Column column{.name = attribute.name,
                                  .type = attribute.type.has_fixed_width() ? attribute.type : kString,
                                  .pattern = values.is_text || attribute.type.is_nested()
                                                 ? scenario::Pattern::RandomText
                                                 : scenario::Pattern::Drawn,
                                  .distinct = std::max(1.0, values.distinct(target.rows)),
                                  .nulls = values.nulls,
                                  .width = static_cast<int>(std::min(values.mean_length(1), 1e9))};
    row_on_disk += scenario::bytes_on_disk(target, column);
  }
  const bool is_bucket_aligned = op.buckets > 0 && input->layout.partitions == op.buckets &&
                                 parts_of_groups(*input, node->child(), op.bucket_columns) == 1;
  // The sort before a write orders each task's rows, and brings none together.
  const auto* sort = node->child()->as<Sort>();
  const NodePtr& dealt = sort != nullptr && !sort->global ? node->child()->child() : node->child();
  // Each piece of a partition that AQE split holds the same keys as the whole.
  Step unsplit = *input;
  unsplit.layout.pieces = nullptr;
  const double parts = parts_of_groups(unsplit, dealt, op.partition_columns);
  const double groups = profile::count_groups(rows, op.partition_columns, 1 / parts);
  const double holders = input->layout.pieces && parts == 1 ? profile::different_among(groups, input->layout.partitions)
                                                            : input->layout.tasks();
  const double directories = std::max(1.0, groups * parts / std::max(parts, holders));
  const double files = directories * (is_bucket_aligned ? 1 : std::max(1, op.buckets));
  Step step{input->layout, input->shares, {input->output.count}};
  const scenario::Store store = env_.scenario.cluster.store;
  const WriteRequests requests(store, op.format, conf_);
  double all_files = 0;
  for (std::size_t run = 0; run < input->shares->size(); ++run)
    all_files += (*input->layout.counts)[run] * std::min(files, input->rows(run).count);
  env_.prediction.written_files += all_files;
  env_.prediction.written_bytes += row_on_disk * input->output.count;
  model::Work commit;
  model::Meter driver(env_.model, commit, 1);
  count_store_wait(store, requests.on_driver(std::min(all_files, input->layout.tasks()), all_files), {}, driver);
  needs_.commit = driver.take();
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const model::Rows own = input->rows(run);
    task.meter.add(model::Cost::WriteValue, own.count * own.fields);
    task.meter.add(model::Cost::WriteByte, own.count * row_on_disk.value);
    task.meter.add(model::Cost::FileWrite, std::min(files, own.count));
    task.charge(Activity::Write);
    count_store_wait(store, requests.in_task(std::min(files, own.count)), row_on_disk * own.count, task.meter);
    task.charge_store_wait();
    task.demand.storage_write += row_on_disk * own.count;
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
