#include <algorithm>
#include <cmath>

#include "planner/properties.h"
#include "planner/storage_partitions.h"
#include "profile/file_layout.h"
#include "profile/group.h"
#include "profile/table.h"
#include "scenario/complete.h"
#include "sim/file_splits.h"
#include "sim/shuffle_output.h"
#include "sim/step.h"
#include "sim/store.h"
#include "sim/table_files.h"

namespace joinsim::sim {
namespace {

using Encoding = model::ScanCounts::Encoding;

constexpr Bytes kHdfsBlock = MiB * 128;  // dfs.blocksize

Encoding encoding_of(const scenario::Table& table) {
  if (table.is_columnar()) return Encoding::Columnar;
  return table.format.ends_with(".gz") ? Encoding::GzippedText : Encoding::Text;
}

/// The share of a nested column's bytes that lies in the fields of `type`.
double field_share(const scenario::Table& table, scenario::Column column, const DataType& type) {
  if (column.type == type || !column.type.is_nested()) return 1;
  column.stored_bytes.reset();
  const Bytes whole = scenario::bytes_on_disk(table, column);
  return whole.value > 0 ? scenario::bytes_on_disk(table, scenario::narrowed_to(column, type)) / whole : 1;
}

/// The share of a table's bytes that lies in these columns.
double column_share(const scenario::Table& table, const Attributes& read) {
  Bytes all, wanted;
  for (const auto& column : table.columns) {
    const Bytes size = scenario::bytes_on_disk(table, column);
    all += size;
    const auto own = std::ranges::find(read, column.name, &Attribute::name);
    if (own != read.end()) wanted += size * field_share(table, column, own->type);
  }
  return all.value > 0 ? wanted / all : 1;
}

double values_in(const scenario::Column& column) {
  double values = column.parts.empty() ? 1 : 0;
  for (const scenario::Column& part : column.parts) values += column.length * values_in(part);
  return values;
}

/// The values that a scan decodes for each row, with every field and element counted.
double values_read(const scenario::Table& table, const Attributes& read) {
  double values = 0;
  for (const Attribute& own : read)
    values +=
        own.type.is_nested() && !table.is_made ? values_in(scenario::narrowed_to(*table.find(own.name), own.type)) : 1;
  return std::max(values, 1.0);
}

/// The size of a gzipped table's text.
Bytes inflated_size(scenario::Table table) {
  table.format.resize(table.format.size() - 3);
  Bytes row;
  for (const auto& column : table.columns) row += scenario::bytes_on_disk(table, column);
  return std::max(table.size, row * table.rows);
}

/// Parquet skips the pages whose minimum and maximum rule out a filter, which helps for a column in file order.
double share_of_pages_read(const profile::Relation& before, const profile::Relation& after, const Exprs& conditions,
                           const scenario::Table& table) {
  constexpr double kPageRows = 20'000;  // parquet.page.row.count.limit
  double share = 1;
  for (const auto& part : conditions) {
    const bool is_pushed = (is_comparison(part->op()) || part->calls(Op::In, Op::InSet)) &&
                           part->args[0]->is<Attribute>() && part->args[1]->is<Literal>();
    if (!is_pushed || table.buckets || before.ordered_share(part->args[0]->column()) < 1) continue;
    const profile::Distribution all = before.values_of(part->args[0]->column());
    const auto bounds = after.values_of(part->args[0]->column()).bounds();
    const double inside = bounds ? all.share_below(bounds->second, true) - all.share_below(bounds->first) : 0;
    share = std::min(share, std::ceil(inside * table.rows / kPageRows) * kPageRows / table.rows);
  }
  return share;
}

}  // namespace

StepPtr StepBuilder::scan(const NodePtr& node, const NodePtr& filter) {
  const Scan& op = *node->as<Scan>();
  const scenario::Table& table = env_.table_of(op);
  expression_cost(*node);
  needs_.operators.push_back("scan " + table.name);
  if (is_cache_format(table.format)) return cache_scan(node);
  if (table.is_jdbc()) return jdbc_scan(node, filter);
  const Encoding encoding = encoding_of(table);
  const auto& logged = profiler_.of(node).files_read;
  const double opened =
      filter && table.is_lake() && !logged && !table.is_made
          ? profile::FileLayout(env_.scenario, table).share_not_skipped(filter->as<Filter>()->condition)
          : 1;
  const double listed = opened * (logged ? logged->of_size : table.rows > 0 ? profiler_.rows(node) / table.rows : 1);
  const FileSet set{files_read(env_.scenario, table, *node, profiler_.of(node), opened),
                    encoding != Encoding::GzippedText, encoding == Encoding::Columnar};
  const double files = set.count();
  needs_.files += files;
  const bool skips_pages =
      filter && encoding == Encoding::Columnar && !table.read_time && conf_.get(spark::kParquetFilterPushdown);
  const double of_table = skips_pages && !logged
                              ? share_of_pages_read(profiler_.of(node), profiler_.of(filter),
                                                    conjuncts(filter->as<Filter>()->condition), table)
                              : 1;
  // Iceberg's reader has no use for the index of pages.
  const double pages = opened > of_table && table.format != "iceberg" ? of_table / opened : 1;

  Step step{.output = {profiler_.rows(node) * opened * pages, static_cast<double>(node->output.size()),
                       profiler_.row_size(node)}};
  std::vector<SplitRun> runs;
  const bool is_stated_source = table.read_time && table.files_given;
  if (op.bucket_tasks > 0) {
    step.layout = {std::make_shared<const TaskCounts>(op.bucket_tasks, 1),
                   {(op.is_grouped() ? planner::storage_keys : planner::bucket_keys)(*op.table, node->output)},
                   op.bucket_tasks};
    step.layout.is_grouped = op.is_grouped();
    const Shares by_bucket = hash_shares(filter ? filter : node, step.layout);
    for (const double share : *by_bucket) runs.push_back({1, files / op.bucket_tasks, share, files / op.bucket_tasks});
  } else if (is_stated_source || op.table->is_values) {
    const double tasks = is_stated_source ? files : std::clamp<double>(table.rows, 1, env_.parallelism);
    runs = {{tasks, 0, 1 / tasks}};
  } else {
    runs = keeping_first(split_files(set, conf_, env_.parallelism), pages);
  }
  TaskCounts counts;
  std::vector<double> shares;
  for (const auto& run : runs) {
    counts.push_back(run.tasks);
    shares.push_back(run.share);
  }
  step.layout.counts = std::make_shared<const TaskCounts>(std::move(counts));
  step.shares = std::make_shared<const std::vector<double>>(std::move(shares));

  const bool reads_files = !table.read_time && !op.table->is_values;
  const double read = reads_files ? listed * pages : 0;
  const Bytes stored =
      table.size * read * (encoding == Encoding::Columnar ? column_share(table, output_as_read(*node)) : 1);
  const Bytes decoded = encoding == Encoding::GzippedText ? inflated_size(table) * read : stored;
  const Seconds stated = table.read_time.value_or(Seconds()) * listed;
  const double values = values_read(table, output_as_read(*node));
  const auto text_columns = static_cast<double>(
      std::ranges::count_if(node->output, [](const Attribute& column) { return column.type.is_bytes(); }));
  const ReadRequests requests(table, output_as_read(*node), skips_pages, conf_.version());
  const Bytes size = table.size * listed;
  const scenario::Store store = reads_files ? env_.scenario.cluster.store : scenario::Store::Local;
  if (store == scenario::Store::Hdfs) needs_.hdfs_blocks += std::max(files, size / kHdfsBlock);
  step.price = [=, rows = step.output](std::size_t run, TaskState& task) {
    const double share = runs[run].share;
    model::count_scan({encoding, runs[run].pieces, reads_files ? rows.count * share * values : 0, decoded * share,
                       rows.fields, reads_files ? rows.count * share * text_columns : 0},
                      task.meter);
    task.end_stream();
    task.charge(Activity::Scan);
    task.charge_stated(Activity::Scan, stated * share);
    count_store_wait(store, requests.of(runs[run], size * share), stored * share, task.meter);
    task.charge_store_wait();
    task.demand.storage_read += stored * share;
    task.demand.input_rows += rows.count * share;
  };
  return std::make_shared<Step>(std::move(step));
}

/// Rows that come from the query itself, evenly divided.
StepPtr StepBuilder::made_rows(const NodePtr& node, double tasks) {
  tasks = std::max(1.0, tasks);
  needs_.operators.emplace_back(node->is<Values>() ? "values" : "range");
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(1, tasks)},
                                std::make_shared<const std::vector<double>>(1, 1 / tasks)});
  step.price = [rows = step.output.count / tasks](std::size_t, TaskState& task) {
    task.meter.add(model::Cost::Expression, rows);
    task.end_stream();
    task.charge(Activity::Scan);
    task.demand.input_rows += rows;
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::shuffle_read(const NodePtr& node) {
  const auto* read = node->as<ShuffleRead>();
  const NodePtr& stage = read != nullptr ? node->child() : node;
  const int id = stage->as<QueryStage>()->id;
  const std::shared_ptr<const ShuffleOutput> output = env_.shuffles.at(id);
  needs_.shuffles.push_back(id);
  const Partitioning& partitioning = stage->child()->as<Exchange>()->partitioning;
  const bool is_local = read != nullptr && read->local;

  const auto specs = read != nullptr ? read->specs : nullptr;
  const auto spec_of = [specs](std::size_t run) {
    return specs ? (*specs)[run] : ReadSpec{static_cast<int>(run), static_cast<int>(run) + 1};
  };
  const std::size_t tasks = specs ? specs->size() : partitioning.count;
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(tasks, 1), {}, partitioning.count, specs}});
  if (partitioning.scheme == Partitioning::Scheme::Hash && !is_local) step.layout.key_options = {partitioning.keys};
  std::vector<double> shares(tasks), pieces(read != nullptr && read->skewed ? tasks : 0);
  for (std::size_t run = 0; run < tasks; ++run) {
    const auto portion = output->portion(spec_of(run));
    shares[run] = step.output.count > 0 ? portion.rows / step.output.count : 0;
    if (!pieces.empty()) pieces[run] = portion.mapper_share;
  }
  step.shares = std::make_shared<const std::vector<double>>(std::move(shares));
  if (!pieces.empty()) step.layout.pieces = std::make_shared<const std::vector<double>>(std::move(pieces));
  step.price = [=, shape = step.output](std::size_t run, TaskState& task) {
    const ReadSpec spec = spec_of(run);
    const auto portion = output->portion(spec);
    // A task that reads few mappers is sent to where one of them ran.
    const double least_local = spec.end_mapper >= 0 ? 1 / std::max(1.0, portion.mappers) : 0;
    task.begin_fetch({&output->placement, portion.bytes, portion.bytes / std::max(portion.blocks, 1.0), least_local});
    model::count_shuffle_read({{portion.rows, shape.fields, shape.size}, portion.bytes, portion.blocks}, task.meter);
    task.charge(Activity::ShuffleRead);
    task.demand.shuffle_rows += portion.rows;
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
