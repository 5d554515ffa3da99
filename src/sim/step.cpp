#include "sim/step.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "core/error.h"
#include "core/text.h"
#include "profile/determinants.h"
#include "profile/group.h"
#include "profile/parts.h"
#include "scenario/columns.h"
#include "sim/call_work.h"
#include "sim/simulate.h"
#include "sim/table_files.h"
#include "sim/window_work.h"

namespace joinsim::sim {
namespace {

/// Whether rows come out before all have gone in, from the start of the stage up to this operator.
bool streams(const Node& node) {
  const auto inputs_stream = [&] {
    return std::ranges::all_of(node.children, [](const NodePtr& child) { return streams(*child); });
  };
  return match<bool>(
      node.op, [](const OneOf<Sort, Aggregate> auto&) { return false; }, [](const QueryStage&) { return true; },
      [&](const Join& join) { return join.algorithm != JoinAlgorithm::ShuffledHash && inputs_stream(); },
      [&](const OneOf<Scan, Filter, Project, Values, Sequence, Expand, Limit, Union, Generate, Window, GroupLimit,
                      PythonEval, Coalesce, Write, Opaque, Empty, Hint, Exchange, Broadcast, ShuffleRead,
                      Planned> auto&) { return inputs_stream(); });
}

}  // namespace

double TaskLayout::tasks() const { return std::accumulate(counts->begin(), counts->end(), 0.0); }

bool TaskLayout::is_hashed_within(const Attributes& keys) const {
  return std::ranges::any_of(key_options, [&](const Exprs& hashed) {
    return std::ranges::all_of(hashed, [&](const ExprPtr& key) { return reads_only(key, ids_of(keys)); });
  });
}

std::pair<int, int> TaskLayout::partitions_of(std::size_t run) const {
  return reads ? std::pair((*reads)[run].first_reducer, (*reads)[run].end_reducer)
               : std::pair(static_cast<int>(run), static_cast<int>(run) + 1);
}

double easy_share(const profile::Relation& relation, const Exprs& keys) {
  constexpr double kFewValues = 1000;
  const Attributes read = referenced(keys);
  double easy = 0;
  for (const auto& slice : relation.slices) {
    double share = 1;
    for (const auto& key : read) {
      const profile::Distribution& values = *slice.of(key).values;
      double heavy = values.nulls;
      for (const auto& point : values.points) heavy += point.share * kFewValues > 1 ? point.share : 0;
      share *= slice.of(key).is_ordered ? 1 : heavy;
    }
    easy += share * slice.rows / relation.rows();
  }
  return std::min(easy, 1.0);
}

double scatter_of(const Step& input, const profile::Relation& relation, const Exprs& keys) {
  const Attributes read = referenced(keys);
  // Only a shuffle by hash keeps like neighbours together.
  const bool keeps_runs = input.layout.partitions == 0 || !input.layout.key_options.empty();
  return (1 - easy_share(relation, keys)) / (keeps_runs ? profile::run_length(relation, read) : 1);
}

StepPtr StepBuilder::build(const NodePtr& node) {
  ++needs_.generated_operators;
  auto step = match<StepPtr>(
      node->op,
      [&](const Join& join) {
        note_extension(join);
        switch (*join.algorithm) {
          case JoinAlgorithm::SortMerge: return merge_join(node);
          case JoinAlgorithm::ShuffledHash: return shuffled_hash_join(node);
          case JoinAlgorithm::Cartesian: return cartesian(node);
          case JoinAlgorithm::BroadcastHash:
          case JoinAlgorithm::BroadcastNestedLoop: break;
        }
        return broadcast_join(node);
      },
      [&](const Scan&) { return scan(node, nullptr); },
      [&](const Values&) { return made_rows(node, std::min<double>(profiler_.rows(node), env_.parallelism)); },
      [&](const Sequence& range) {
        return made_rows(node, range.partitions > 0 ? range.partitions : env_.parallelism);
      },
      [&](const OneOf<QueryStage, ShuffleRead> auto&) { return shuffle_read(node); },
      [&](const Sort&) { return sort(node); }, [&](const Aggregate&) { return aggregate(node); },
      [&](const OneOf<Union, Empty> auto&) { return union_all(node); },
      [&](const Coalesce& coalesce) {
        const StepPtr input = build(node->child());
        return coalesce.partitions < input->layout.tasks() ? narrowed(node, input, coalesce.partitions) : input;
      },
      [&](const Limit&) { return limit(node); }, [&](const Write&) { return write(node); },
      [&](const OneOf<Filter, Project, Expand, Generate, Window, GroupLimit, PythonEval, Opaque> auto&) {
        return row_by_row(node);
      },
      [](const OneOf<Hint, Exchange, Broadcast, Planned> auto&) -> StepPtr {
        throw std::logic_error("this operator cannot stand inside a stage");
      });
  if (step->layout.tasks() > kMaxTasks)
    throw InputError("query", fmt::format("a stage has more than the limit of {} tasks", format_count(kMaxTasks)));
  constexpr double kRowsUntilCompiled = 50'000;
  const double busy_slots = std::clamp<double>(step->layout.tasks(), 1, env_.parallelism);
  needs_.cold_fields += std::min(step->output.count / busy_slots, kRowsUntilCompiled) * step->output.fields;
  return step;
}

/// The node's rows, divided as its input's are.
Step StepBuilder::same_tasks(const NodePtr& node, const Step& input) {
  return {input.layout,
          input.shares,
          {profiler_.rows(node), static_cast<double>(node->output.size()), profiler_.row_size(node)}};
}

/// The same, for a node that may change how many rows each key has.
Step StepBuilder::regrouped(const NodePtr& node, const Step& input) {
  Step step = same_tasks(node, input);
  if (!step.layout.key_options.empty() && step.output.count > 0) step.shares = hash_shares(node, step.layout);
  return step;
}

/// Each partition column divides the rows as its values do, and a bucket as its column's hashes do.
std::vector<double> StepBuilder::rows_of_groups(const NodePtr& node, const TaskLayout& layout) {
  const profile::Relation& relation = profiler_.of(node);
  const auto tasks = static_cast<std::size_t>(layout.partitions);
  const auto keys = std::ranges::find_if(layout.key_options, [&](const Exprs& option) {
    return std::ranges::all_of(referenced(option), [&](const Attribute& key) {
      return std::ranges::all_of(relation.slices,
                                 [&](const profile::Slice& slice) { return slice.columns.contains(key.id); });
    });
  });
  const bool is_known = keys != layout.key_options.end() && relation.rows() > 0;
  std::vector<double> rows(is_known ? 1 : tasks, 1.0);
  for (const ExprPtr& key : is_known ? *keys : Exprs()) {
    const std::vector<double> parts =
        key->is<Attribute>()
            ? rows_of_partitions(relation.values_of(key->column()), relation.rows(), tasks)
            : profiler_
                  .hashed_rows(node, {key->args[0]->args}, static_cast<int>(*as_constant<std::int64_t>(key->args[1])))
                  .rows;
    std::vector<double> finer;
    for (std::size_t i = 0; i < rows.size() && finer.size() < 2 * tasks; ++i) {
      for (const double part : parts) finer.push_back(rows[i] * part);
    }
    rows = std::move(finer);
  }
  std::ranges::sort(rows, std::greater());
  rows.resize(tasks);
  const double sum = std::accumulate(rows.begin(), rows.end(), 0.0);
  for (double& own : rows) own *= sum > 0 ? relation.rows() / sum : 0;
  return rows;
}

Shares StepBuilder::hash_shares(const NodePtr& node, const TaskLayout& layout) {
  const auto rows = layout.is_grouped ? rows_of_groups(node, layout)
                                      : profiler_.hashed_rows(node, layout.key_options, layout.partitions).rows;
  const double total = std::max(profiler_.rows(node), 1e-300);
  std::vector<double> shares(layout.counts->size());
  for (std::size_t run = 0; run < shares.size(); ++run) {
    const auto [first, end] = layout.partitions_of(run);
    shares[run] = std::accumulate(rows.begin() + first, rows.begin() + end, 0.0) / total *
                  (layout.pieces ? (*layout.pieces)[run] : 1);
  }
  return std::make_shared<const std::vector<double>>(std::move(shares));
}

void StepBuilder::ExpressionCost::charge_calls(double rows, TaskState& task) const {
  for (const auto& [kind, count] : calls) task.meter.add(kind, rows * count);
  task.charge(Activity::Compute);
  task.charge_stated(Activity::Compute, stated * rows);
}

StepBuilder::ExpressionCost StepBuilder::expression_cost(const Node& node, std::optional<double> kept) {
  ExpressionCost cost;
  const auto add_stated = [&](const std::string& name, bool is_known, double share) {
    const auto described = env_.scenario.functions.find(name);
    if (described == env_.scenario.functions.end()) {
      if (!is_known) env_.note_not_modelled(unmodelled::FunctionTime{name});
      return;
    }
    cost.stated += described->second.time_per_row * std::max(share, 1.0);
    if (described->second.python)
      needs_.python_worker =
          std::max(needs_.python_worker, described->second.worker_memory.value_or(env_.model.machine.python_worker));
  };
  // A projection or an aggregate works out a repeated part once.
  std::unordered_set<std::size_t> seen;
  const auto add = [&](const Expr& part, double share) {
    const bool is_shared = node.is<Project, Aggregate>() && !part.summary.is_random && part.summary.free_variable == 0;
    if (is_shared && !seen.insert(part.summary.hash).second) return;
    cost.operators += part.is<Literal, Attribute>() ? 0 : share;
    match(
        part.form,
        [&](const Call& call) {
          const Seconds before = cost.stated;
          add_stated(lower(call.name), true, share);
          const auto kind = cost_of_call(part);
          if (kind && cost.stated == before) cost.calls[*kind] += share;
        },
        [&](const UserCall& call) { add_stated(call.name, false, share); },
        [&](const RuntimeFilter& filter) {
          if (filter.method == RuntimeFilter::Method::Bloom) cost.calls[model::Cost::BloomProbe] += share;
          if (filter.runs_alone) needs_.subqueries.push_back(filter.source);
        },
        [](const OneOf<Literal, Attribute, Lambda, LambdaVariable, OuterReference, Subquery> auto&) {});
  };
  const auto entries_in = [&](const ExprPtr& list) {
    for (const NodePtr& child : node.children) {
      if (reads_only(list, ids_of(child->output))) return profile::mean_entries(list, profiler_.of(child));
    }
    return scenario::kUsualLength;
  };
  for (const auto& expr : expressions_of(node)) for_each_reached(expr, kept, entries_in, add);
  if (const auto* opaque = node.as<Opaque>()) add_stated(lower(opaque->name), false, 1);
  return cost;
}

/// Among how many tasks the rows of one group are spread.
double StepBuilder::parts_of_groups(const Step& input, const NodePtr& rows, const Attributes& keys) {
  // A sort within each task brings no rows together.
  if (const auto* sort = rows->as<Sort>(); sort != nullptr && !sort->global)
    return parts_of_groups(input, rows->child(), keys);
  const bool is_clustered = std::ranges::any_of(keys, [&](const Attribute& key) {
    return input.layout.partitions == 0 && profiler_.of(rows).ordered_share(key) > 0.5;
  });
  if (is_clustered || (!input.layout.pieces && input.layout.is_hashed_within(keys))) return 1;
  double busy = 0;
  for (std::size_t run = 0; run < input.shares->size(); ++run)
    busy += (*input.layout.counts)[run] * std::min(1.0, input.rows(run).count);
  return std::max(1.0,
                  input.layout.partitions == 0 ? profile::tasks_of_one_group(profiler_.of(rows), keys, busy) : busy);
}

StepPtr StepBuilder::row_by_row(const NodePtr& node) {
  const StepPtr input =
      node->is<Filter>() && node->child()->is<Scan>() ? scan(node->child(), node) : build(node->child());
  if (const auto* limit = node->as<GroupLimit>(); limit != nullptr && limit->is_partial) {
    profiler_.set_parts(node, parts_of_groups(*input, node->child(), referenced(limit->partition_by)));
  }
  Step step =
      node->is<Filter, GroupLimit>() && !node->child()->is<Scan>() ? regrouped(node, *input) : same_tasks(node, *input);
  const bool has_rate = node->is<Filter>() && input->output.count > 0;
  const ExpressionCost cost = expression_cost(
      *node, has_rate ? std::optional(std::min(1.0, step.output.count / input->output.count)) : std::nullopt);
  const WindowWork window = node->is<Window>() ? window_work(*node, profiler_) : WindowWork();
  if (node->is<Window>()) needs_.operators.emplace_back("window");
  const bool is_python = node->is<PythonEval>();
  const Bytes pickled = is_python ? profiler_.of(node).row_size(referenced(expressions_of(*node))) : Bytes();
  const bool copies_rows = node->is<Window, PythonEval, Expand, Generate, GroupLimit>();
  step.price = [=, output = step.output, shares = step.shares](std::size_t run, TaskState& task) {
    input->price(run, task);
    const double rows = input->rows(run).count;
    task.meter.add(model::Cost::Expression, rows * cost.operators);
    task.meter.add(model::Cost::WindowRow, rows * window.functions);
    task.meter.add(model::Cost::FrameRow, rows * window.frame_rows);
    task.meter.add(model::Cost::WindowPartition, rows * window.partitions);
    if (is_python) {
      task.meter.add(model::Cost::PythonRow, rows);
      task.meter.add(model::Cost::PythonByte, rows * pickled.value);
    }
    if (copies_rows) model::count_rows_written({output.count * (*shares)[run], output.fields, output.size}, task.meter);
    task.charge(Activity::Compute);
    cost.charge_calls(rows, task);
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::union_all(const NodePtr& node) {
  std::vector<StepPtr> inputs;
  for (const auto& child : node->children) inputs.push_back(build(child));
  const double total = profiler_.rows(node);
  TaskCounts counts;
  std::vector<double> shares;
  for (const auto& input : inputs) {
    counts.insert(counts.end(), input->layout.counts->begin(), input->layout.counts->end());
    for (const double share : *input->shares) shares.push_back(total > 0 ? share * input->output.count / total : 0);
  }
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(std::move(counts))},
                                std::make_shared<const std::vector<double>>(std::move(shares))});
  step.price = [inputs](std::size_t run, TaskState& task) {
    auto input = inputs.begin();
    for (; run >= (*input)->shares->size(); ++input) run -= (*input)->shares->size();
    (*input)->price(run, task);
  };
  return std::make_shared<Step>(std::move(step));
}

/// Each new task does the work of several old ones; the one nearest the mean stands for them.
StepPtr StepBuilder::narrowed(const NodePtr& node, const StepPtr& input, double tasks) {
  const double before = input->layout.tasks();
  const auto& shares = *input->shares;
  const auto distance = [&](double share) {
    return share > 0 ? std::abs(std::log(share * before)) : profile::kUnbounded;
  };
  const auto typical = static_cast<std::size_t>(std::ranges::min_element(shares, {}, distance) - shares.begin());
  const double times = shares.empty() ? 0 : 1 / (tasks * std::max(shares[typical], 1e-3 / before));
  Step step = same_tasks(node, {{std::make_shared<const TaskCounts>(1, tasks)},
                                std::make_shared<const std::vector<double>>(1, 1 / tasks)});
  step.price = [=](std::size_t, TaskState& task) {
    if (times > 0) task.price_times(times, [&] { input->price(typical, task); });
  };
  return std::make_shared<Step>(std::move(step));
}

StepPtr StepBuilder::limit(const NodePtr& node) {
  const Limit& op = *node->as<Limit>();
  const StepPtr input = build(node->child());
  const bool is_local = op.scope == Limit::Scope::Local;
  if (is_local) profiler_.set_parts(node, parts_of_groups(*input, node->child(), {}));
  Step step = same_tasks(node, *input);
  const bool is_top = !op.order.empty();
  if (is_top) needs_.operators.emplace_back("top rows");
  // A task stops once it has enough rows, unless an operator beneath must see all of its input first.
  const bool stops_early = op.scope != Limit::Scope::Global && streams(*node->child());
  step.price = [=, wanted = std::min(op.rows + op.offset, input->output.count + 1)](std::size_t run, TaskState& task) {
    constexpr double kBatchRows = 4096;  // spark.sql.parquet.columnarReaderBatchSize
    const model::Rows rows = input->rows(run);
    task.price_times(stops_early && rows.count > 0 ? std::min(1.0, std::max(wanted, kBatchRows) / rows.count) : 1,
                     [&] { input->price(run, task); });
    if (!is_top) return;
    model::count_rows_written(rows, task.meter);
    task.meter.add(model::Cost::PrefixComparison, rows.count);
    task.meter.add(model::Cost::Comparison,
                   std::min(rows.count, wanted) * std::log2(wanted + 1) * std::log(rows.count / wanted + 2));
    task.charge(Activity::Sort);
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace joinsim::sim
