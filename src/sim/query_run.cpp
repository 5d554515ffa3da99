#include "sim/query_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "sim/shuffle_output.h"

namespace joinsim::sim {
namespace {

/// "scan orders", "join 1, aggregate".
std::string stage_name(const StageNeeds& needs, const Node& root) {
  constexpr std::size_t kMostParts = 4;
  std::vector<std::string> parts;
  for (const auto& part : needs.operators) {
    if (std::ranges::find(parts, part) == parts.end()) parts.push_back(part);
  }
  if (parts.size() > kMostParts) {
    parts.erase(parts.begin() + kMostParts - 1, parts.end() - 1);
    parts[kMostParts - 2] = "...";
  }
  if (root.is<Broadcast>()) parts.emplace_back("collect");
  return parts.empty() ? "read shuffle" : joined(parts, ", ");
}

bool may_need_exchange(const Node& node) {
  return match<bool>(
      node.op, [](const OneOf<Join, Aggregate, Exchange, Broadcast, Sort, Window> auto&) { return true; },
      [](const OneOf<Scan, Filter, Project, Values, Sequence, Expand, DistinctCopies, Limit, Union, Generate,
                     GroupLimit, PythonEval, Coalesce, Write, Opaque, Empty, Hint, QueryStage, ShuffleRead,
                     Planned> auto&) { return false; });
}

void add_stage_result(Stage& stage, Prediction& prediction) {
  StageResult& result = stage.result;
  if (!stage.has_ended) result.end = prediction.start + prediction.seconds;
  result.tasks = stage.finished;
  result.shuffles_read = stage.needs.shuffles.size();
  result.median_task = stage.median_duration();
  result.work.assign(stage.work.amounts.begin(), stage.work.amounts.end());
  prediction.tasks += result.tasks;
  prediction.shuffle_bytes += result.shuffle_write;
  prediction.spill_bytes += result.spill_disk;
  prediction.spill_memory_bytes += result.spill_memory;
  prediction.time.add(result.time);
  prediction.stages.push_back(std::move(result));
}

/// Without AQE, Spark's plan shows no stages.
NodePtr without_stages(const NodePtr& node, Prediction& prediction) {
  const auto* stage = node->as<QueryStage>();
  if (stage != nullptr) return stage->reused ? node : without_stages(node->child(), prediction);
  NodePtr plain = map_children(node, [&](const NodePtr& child) { return without_stages(child, prediction); });
  const NodeSize size = prediction.sizes[node.get()];
  prediction.sizes[plain.get()] = size;
  return plain;
}

}  // namespace

QueryRun::QueryRun(Cluster& cluster, Scheduler& scheduler, const Submission& submission, std::function<void()> on_end)
    : cluster_(cluster),
      scheduler_(scheduler),
      on_end_(std::move(on_end)),
      query_(cluster, submission.scenario, [this] { leave_cluster(); }),
      env_(query_.env),
      conf_(submission.scenario.conf),
      plan_(submission.optimized, conf_),
      broadcasts_(cluster, query_) {
  cluster.loop.after(submission.at, [this] { begin(); });
}

void QueryRun::begin() {
  query_.begin();
  scheduler_.admit(query_);
  double nodes = 0;
  for_each_node(plan_.initial_plan(), [&](const NodePtr&) { ++nodes; });
  query_.after(Seconds(cluster_.cost(model::Cost::QueryStart) + cluster_.cost(model::Cost::PlanNode) * nodes), [this] {
    if (!plan_.is_adaptive()) broadcasts_.start_timeout(plan_.initial_plan());
    advance();
  });
}

/// A query ends in the middle of the scheduler's work, so what it holds is freed in an event of its own.
void QueryRun::leave_cluster() {
  cluster_.loop.after(Seconds(), [this] {
    broadcasts_.free_heap();
    scheduler_.withdraw(query_);
  });
  on_end_();
}

void QueryRun::advance() {
  env_.parallelism = cluster_.executors.parallelism();
  if (env_.parallelism != conf_.default_parallelism())
    conf_.set(spark::kDefaultParallelism, std::to_string(env_.parallelism));
  for (const auto& stage : plan_.start_stages()) start(stage);
  if (const NodePtr root = plan_.final_stage()) {
    StepBuilder builder(env_);
    Stage& stage = add_stage(builder.result(root), builder.needs(), root);
    stage.on_end = [this] { query_.end(); };
    has_final_stage_ = true;
    submit(stage);
  }
}

void QueryRun::start(const NodePtr& query_stage) {
  const int id = query_stage->as<QueryStage>()->id;
  const NodePtr& root = query_stage->child();
  StepBuilder builder(env_);
  if (root->is<Exchange>()) {
    std::shared_ptr<ShuffleOutput>& output = env_.shuffles[id];
    Stage& stage = add_stage(builder.shuffle_write(root, output), builder.needs(), root);
    stage.output = &output->placement;
    const auto& heavy = output->heavy_keys();
    stage.result.heaviest_key_is_null = !heavy.empty() && !heavy[0].parts.empty() && is_null(heavy[0].parts[0].value);
    stage.result.partition_sizes = output->partition_sizes();
    stage.on_end = [this, id, output] {
      report(id, plan_.is_adaptive() ? output->statistics(conf_) : planner::StageStatistics());
    };
    stage_ids_[id] = stage.result.id;
    return submit(stage);
  }
  Bytes collected;
  Stage& stage = add_stage(builder.collect(root, collected), builder.needs(), root);
  const auto output = env_.broadcasts[id] = std::make_shared<BroadcastOutput>(env_, root, collected);
  broadcasts_.attach(stage, *output, [this, id, output] { report(id, output->statistics()); });
  stage_ids_[id] = stage.result.id;
  submit(stage);
}

Stage& QueryRun::add_stage(const StepPtr& step, const StageNeeds& needs, const NodePtr& root) {
  Stage stage{.query = &query_,
              .result = {.name = stage_name(needs, *root),
                         .tables = table_names(root),
                         .output_rows = step->output.count,
                         .root = root},
              .step = step,
              .needs = needs};
  for (const auto* inputs : {&needs.shuffles, &needs.broadcasts}) {
    for (const int input : *inputs) stage.result.parents.push_back(stage_ids_.at(input));
  }
  Bytes storage;
  for (const int id : needs.broadcasts) {
    const BroadcastOutput* broadcast = stage.broadcasts.emplace_back(env_.broadcasts.at(id).get());
    storage += broadcast->on_executor + broadcast->pieces;
  }
  stage.execution_memory = env_.executor_pool.execution(storage);
  return query_.graph.add(std::move(stage));
}

/// A runtime filter's subquery is a job of its own, and so is the sample from which range bounds are taken.
void QueryRun::submit(Stage& stage) {
  for (const auto& subquery : stage.needs.subqueries) {
    if (any_node(subquery, may_need_exchange)) {
      env_.note_not_modelled(unmodelled::ShuffleOfRuntimeFilter{});
    } else {
      run_before(stage, subquery, "runtime filter");
    }
  }
  const auto* exchange = stage.result.root->as<Exchange>();
  if (exchange != nullptr && exchange->partitioning.scheme == Partitioning::Scheme::Range)
    run_before(stage, stage.result.root->child(), "sample");
  scheduler_.submit(stage);
}

void QueryRun::run_before(Stage& stage, const NodePtr& root, const char* purpose) {
  StepBuilder builder(env_);
  Stage& first = add_stage(builder.result(root), builder.needs(), root);
  first.result.name += std::string(", ") + purpose;
  first.result.tables.clear();  // It puts out no rows of the query.
  query_.graph.put_before(first, stage);
  submit(first);
}

/// Stages that end while the planner is busy are taken together.
void QueryRun::report(int id, planner::StageStatistics statistics) {
  plan_.finish_stage(id, std::move(statistics));
  if (has_final_stage_ || std::exchange(is_planning_, true)) return;
  query_.after(Seconds(plan_.is_adaptive() ? env_.model.costs[model::Cost::Replan] : 0), [this] {
    is_planning_ = false;
    plan_.replan();
    advance();
  });
}

Prediction QueryRun::summary() {
  query_.limits.note_disk();
  Prediction prediction = std::move(env_.prediction);
  prediction.adaptive = plan_.is_adaptive();
  prediction.initial_plan = plan_.initial_plan();
  prediction.final_plan = plan_.current_plan();
  prediction.aqe_notes = plan_.notes();
  for (auto& stage : query_.graph.stages()) add_stage_result(stage, prediction);
  for_each_node(prediction.final_plan, [&](const NodePtr& node) {
    const double rows = env_.profiler.rows(node);
    prediction.sizes[node.get()] = {rows, env_.profiler.row_size(node) * rows, node->is<Exchange>()};
  });
  prediction.output_rows = std::round(env_.profiler.rows(prediction.final_plan));
  prediction.assumed = env_.profiler.context().assumed;
  if (!prediction.adaptive) prediction.final_plan = without_stages(prediction.final_plan, prediction);
  return prediction;
}

}  // namespace joinsim::sim
