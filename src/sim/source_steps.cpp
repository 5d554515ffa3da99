#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "planner/properties.h"
#include "profile/filter.h"
#include "profile/table.h"
#include "sim/step.h"

// Tables that have no files: caches, and databases behind JDBC.
namespace joinsim::sim {
namespace {

double text_columns_of(const Attributes& columns) {
  return static_cast<double>(std::ranges::count_if(columns, [](const Attribute& own) { return own.type.is_bytes(); }));
}

/// What Spark writes into the WHERE of the query that it sends (JDBCRDD).
bool is_sent_to_database(const ExprPtr& test) {
  if (test->is<Attribute, Literal>()) return true;
  const bool is_known = is_comparison(test->op()) ||
                        test->calls(Op::And, Op::Or, Op::Not, Op::In, Op::InSet, Op::IsNull, Op::IsNotNull) ||
                        test->calls_named("startswith") || test->calls_named("endswith") ||
                        test->calls_named("contains");
  const bool compares_columns = is_comparison(test->op()) && referenced(test).size() > 1;
  return is_known && !compares_columns && std::ranges::all_of(test->args, is_sent_to_database);
}

/// Each connection asks for an equal stretch of the column's range, and the first for its NULLs too.
std::vector<double> shares_of_stretches(const profile::Distribution& all, const profile::Distribution& fetched,
                                        std::size_t connections) {
  std::vector<double> shares(connections);
  const auto [low, high] = all.bounds().value_or(std::pair(0.0, 0.0));
  double before = 0;
  for (std::size_t i = 0; i < connections; ++i) {
    const double end = low + (high - low) * static_cast<double>(i + 1) / static_cast<double>(connections);
    const double through = i + 1 == connections ? 1 : fetched.nulls + fetched.share_below(end);
    shares[i] = std::max(0.0, through - std::exchange(before, through));
  }
  return shares;
}

}  // namespace

StepPtr StepBuilder::cache_write(const NodePtr& node) {
  const Write& op = *node->as<Write>();
  const StepPtr input = build(node->child());
  needs_.operators.emplace_back("cache");
  const MadeTable made{.table = *env_.scenario.find(op.table),
                       .tasks = input->layout.counts,
                       .shares = input->shares,
                       .executors = std::clamp<double>(input->layout.tasks(), 1, env_.executors),
                       .is_listed = !op.hides_size};
  needs_.made = std::make_shared<const MadeTable>(made);
  Step step{input->layout, input->shares, {input->output.count}};
  step.price = [input, size = made.table.size, overflow = env_.made.overflow(made)](std::size_t run, TaskState& task) {
    input->price(run, task);
    const Bytes own = size * (*input->shares)[run];
    task.meter.add(model::Cost::CacheValue, input->rows(run).count * input->output.fields);
    task.meter.add(model::Cost::RowByte, own.value);
    task.meter.add(model::Cost::DiskByte, own.value * overflow);
    task.charge(Activity::Write);
    task.demand.cache_write += own * overflow;
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::cache_scan(const NodePtr& node) {
  const Scan& op = *node->as<Scan>();
  const double missed = env_.made.read(op.table->name);
  const MadeTable& made = *env_.made.find(op.table->name);
  Step step = same_tasks(node, {{made.tasks}, made.shares});
  if (op.bucket_tasks > 0) {
    step.layout = {std::make_shared<const TaskCounts>(op.bucket_tasks, 1),
                   {planner::bucket_keys(*op.table, node->output)},
                   op.bucket_tasks};
    step.shares = hash_shares(node, step.layout);
  }
  // A block on disk is read whole, whichever columns are wanted.
  step.price = [rows = step.output, shares = step.shares, text_columns = text_columns_of(node->output),
                on_disk = made.table.size * missed, executors = made.executors](std::size_t run, TaskState& task) {
    const double share = (*shares)[run];
    task.meter.add(model::Cost::ScanValue, rows.count * share * rows.fields);
    task.meter.add(model::Cost::ScanText, rows.count * share * text_columns);
    task.meter.add(model::Cost::FetchByte, on_disk.value * share);
    task.end_stream();
    task.charge(Activity::Scan);
    task.demand.cache_read += on_disk * share;
    task.demand.cache_beside = on_disk / executors;
    task.demand.input_rows += rows.count * share;
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::jdbc_scan(const NodePtr& node, const NodePtr& filter) {
  constexpr double kMostToldApart = 10'000;
  const scenario::Table& table = env_.table_of(*node->as<Scan>());
  Exprs sent = filter ? conjuncts(filter->as<Filter>()->condition) : Exprs();
  std::erase_if(sent, std::not_fn(is_sent_to_database));
  const profile::Relation fetched = profile::keep(profiler_.of(node), conjunction(sent), profiler_.context());
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(1, table.files)},
                                std::make_shared<const std::vector<double>>(1, 1 / table.files)});
  step.output.count = fetched.rows();
  if (!table.clustered_by.empty() && table.files <= kMostToldApart && fetched.rows() > 0) {
    const profile::Distribution all =
        profile::column_distribution(env_.scenario, table, *table.find(table.clustered_by[0]));
    const auto read = std::ranges::find(node->output, table.clustered_by[0], &Attribute::name);
    const auto connections = static_cast<std::size_t>(table.files);
    step.layout.counts = std::make_shared<const TaskCounts>(connections, 1);
    step.shares = std::make_shared<const std::vector<double>>(
        shares_of_stretches(all, read != node->output.end() ? fetched.values_of(*read) : all, connections));
  }
  step.price = [rows = step.output, shares = step.shares, stated = table.read_time,
                all_rows = std::max(table.rows, 1.0)](std::size_t run, TaskState& task) {
    const double own = rows.count * (*shares)[run];
    if (!stated) task.meter.add(model::Cost::JdbcValue, own * std::max(rows.fields, 1.0));
    task.end_stream();
    task.charge(Activity::Scan);
    task.charge_stated(Activity::Scan, stated.value_or(Seconds()) * (own / all_rows));
    task.demand.storage_read += stated ? Bytes() : rows.size * own;
    task.demand.input_rows += own;
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
