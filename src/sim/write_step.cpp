#include <algorithm>
#include <cmath>

#include "profile/group.h"
#include "profile/stored_rows.h"
#include "sim/row_changes.h"
#include "sim/step.h"
#include "sim/store.h"

// Writing a table's files, and committing them.
namespace joinsim::sim {
namespace {

/// What says that rows are deleted.
struct Marks {
  double files = 0;
  Bytes size;
};

/// Delta packs a bitmap for each data file into one file for each task. Iceberg writes a Parquet file of positions for
/// each data file.
Marks marks_of(const Write& write, const ChangeResult& change, double tasks) {
  constexpr Bytes kPosition{2}, kBitmapHeader{40}, kParquetFooter{1500};
  if (!write.marks_rows || change.changed_rows < 0.5) return {};
  const Bytes positions = kPosition * change.changed_rows;
  if (write.format == "iceberg") return {change.touched_files, positions + kParquetFooter * change.touched_files};
  return {std::min(tasks, change.touched_files), positions + kBitmapHeader * change.touched_files};
}

}  // namespace

/// The partitions of the table for which an average task has rows.
double StepBuilder::directories_in_task(const Step& input, const NodePtr& rows, const Attributes& partition_columns) {
  const TaskLayout& layout = input.layout;
  if (layout.pieces && layout.is_hashed_within(partition_columns)) {
    // A task with a piece of a shuffle partition meets each directory of that partition.
    double met = 0;
    for (const ReadSpec& spec : *layout.reads) met += spec.end_reducer - spec.first_reducer;
    return std::max(1.0, profiler_.groups(rows, partition_columns) * met / layout.partitions / layout.tasks());
  }
  const double parts = parts_of_groups(input, rows, partition_columns);
  return std::max(1.0, profile::count_groups(profiler_.of(rows), partition_columns, 1 / parts) * parts /
                           std::max(parts, layout.tasks()));
}

StepPtr StepBuilder::write(const NodePtr& node) {
  constexpr Bytes kIcebergFile = MiB * 512;  // write.target-file-size-bytes
  const Write& op = *node->as<Write>();
  if (is_cache_format(op.format)) return cache_write(node);
  const StepPtr input = build(node->child());
  needs_.operators.push_back("write " + op.table);
  const profile::Relation& rows = profiler_.of(node->child());
  // Each column takes what a stored column with the same number of values would, and a change writes rows like its
  // table's.
  scenario::Table target = op.change ? *env_.scenario.find(op.table)
                                     : profile::table_of(rows, node->child()->output, op, input->layout.tasks());
  const Bytes row_on_disk = op.adds_rows && target.rows > 0 ? target.size / target.rows : Bytes();
  const double fields = op.adds_rows ? static_cast<double>(target.columns.size()) : 0;
  const bool is_bucket_aligned = op.buckets > 0 && input->layout.partitions == op.buckets &&
                                 parts_of_groups(*input, node->child(), op.bucket_columns) == 1;
  const double directories = directories_in_task(*input, node->child(), op.partition_columns);
  const double kinds = op.adds_rows ? directories * (is_bucket_aligned ? 1 : std::max(1, op.buckets)) : 0;
  const auto files_of = [=, rolls = op.format == "iceberg"](double own_rows) {
    return std::min(own_rows,
                    rolls && kinds > 0 ? kinds * std::ceil(row_on_disk * own_rows / kinds / kIcebergFile) : kinds);
  };
  ChangeResult change = op.change ? reach_of(op.change, profiler_) : ChangeResult();
  const Marks marks = marks_of(op, change, input->layout.tasks());
  change.written_bytes = row_on_disk * input->output.count + marks.size;
  change.written_files = marks.files;
  for (std::size_t run = 0; run < input->shares->size(); ++run)
    change.written_files += (*input->layout.counts)[run] * files_of(input->rows(run).count);
  env_.prediction.written_files += change.written_files;
  env_.prediction.written_bytes += change.written_bytes;
  if (op.change) env_.prediction.changes.push_back(change);
  if (const scenario::Table* made = env_.scenario.find(op.table); made != nullptr && made->is_made) {
    target = *made;
    target.files = std::max(1.0, std::round(change.written_files));
    needs_.made = std::make_shared<const MadeTable>(MadeTable{std::move(target)});
  }

  const scenario::Store store = env_.scenario.cluster.store;
  const WriteRequests requests(store, op.format, conf_);
  model::Work commit;
  model::Meter driver(env_.model, commit, 1);
  count_store_wait(store,
                   requests.on_driver(std::min(change.written_files, input->layout.tasks()), change.written_files), {},
                   driver);
  if (is_lake_format(op.format) && op.commits && !env_.scenario.is_logged())
    driver.add(op.format == "delta" ? model::Cost::DeltaCommit : model::Cost::IcebergCommit, 1);
  needs_.commit = driver.take();
  Step step{input->layout, input->shares, {input->output.count}};
  step.price = [=](std::size_t run, TaskState& task) {
    input->price(run, task);
    const double own = input->rows(run).count, share = (*input->shares)[run];
    const double files = files_of(own) + marks.files * share;
    const Bytes size = row_on_disk * own + marks.size * share;
    task.meter.add(model::Cost::WriteValue, own * fields + (marks.files > 0 ? change.changed_rows * share : 0));
    task.meter.add(model::Cost::WriteByte, size.value);
    task.meter.add(model::Cost::FileWrite, files);
    task.charge(Activity::Write);
    count_store_wait(store, requests.in_task(files), size, task.meter);
    task.charge_store_wait();
    task.demand.storage_write += size;
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
