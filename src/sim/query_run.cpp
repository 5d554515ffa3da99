#include "sim/query_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "sim/listing.h"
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
      [](const OneOf<Scan, Filter, Project, Values, Sequence, Expand, Limit, Union, Generate, GroupLimit, PythonEval,
                     Coalesce, Write, Opaque, Empty, Hint, QueryStage, ShuffleRead, Planned> auto&) { return false; });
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

/// Those in one stage, and in the jobs that build its runtime filters.
void add_subqueries(const Node& node, std::vector<const Subquery*>& found) {
  if (node.is<QueryStage>()) return;
  std::ranges::copy(subqueries_of(node), std::back_inserter(found));
  for (const ExprPtr& expr : expressions_of(node)) {
    for (const ExprPtr& part : has_subquery(expr) ? conjuncts(expr) : Exprs()) {
      if (const auto* filter = part->as<RuntimeFilter>()) add_subqueries(*filter->source, found);
    }
  }
  for (const NodePtr& child : node.children) add_subqueries(*child, found);
}

}  // namespace

QueryRun::QueryRun(Cluster& cluster, Scheduler& scheduler, const Submission& submission, std::function<void()> on_end)
    : cluster_(cluster),
      scheduler_(scheduler),
      on_end_(std::move(on_end)),
      uncached_(submission.uncached),
      query_(cluster, submission, [this] { leave_cluster(); }),
      env_(query_.env),
      conf_(submission.scenario.conf),
      plan_(jobs_.emplace_back(Job{{submission.optimized, conf_}}).plan),
      broadcasts_(cluster, query_),
      anchor_(submission.scenario.logged) {}

void QueryRun::begin() {
  query_.begin();
  scheduler_.admit(query_);
  for (const std::string& name : uncached_) cluster_.made.drop(name);
  Listing listing = list_files(plan_.initial_plan(), env_, cluster_);
  if (anchor_.has_times()) listing.time = {};  // A log starts after it.
  env_.prediction.planning = listing.time;
  query_.driver_heap.expect(listing.heap);
  query_.after(listing.time, [this, listing] {
    query_.keep_on_driver(listing.heap, {}, cause::ListedFiles{listing.files});
    start_jobs();
  });
}

void QueryRun::start_jobs() {
  double nodes = 0;
  for_each_node_with_subqueries(plan_.initial_plan(), [&](const NodePtr&) { ++nodes; });
  const Seconds planning(cluster_.cost(model::Cost::QueryStart) + cluster_.cost(model::Cost::PlanNode) * nodes);
  query_.after(env_.scenario.logged.start.value_or(planning), [this] {
    if (!plan_.is_adaptive()) {
      broadcasts_.start_timeout(plan_.initial_plan());
      // Without AQE, all subqueries start together with the query.
      for_each_node(plan_.current_plan(), [&](const NodePtr& node) {
        for (const Subquery* subquery : subqueries_of(*node)) job_of(*subquery);
      });
    }
    advance(jobs_.front());
  });
}

/// A query ends in the middle of the scheduler's work, so what it holds is freed in an event of its own.
void QueryRun::leave_cluster() {
  cluster_.loop.after(Seconds(), [this] {
    query_.driver_heap.free();
    scheduler_.withdraw(query_);
  });
  on_end_();
}

/// Keeps what the stage made, and evicts as much as its tasks needed room for.
void QueryRun::settle_caches(const Stage& stage) {
  const double tasks = stage.step->layout.tasks(), executors = std::max(1, cluster_.executors.expected());
  if (stage.needs.made) cluster_.made.add(*stage.needs.made);
  const double at_once = std::min(std::ceil(tasks / executors), static_cast<double>(cluster_.executors.slots_each()));
  cluster_.made.make_room(stage.result.peak_task_memory * at_once);
}

void QueryRun::advance(Job& job) {
  env_.parallelism = cluster_.executors.parallelism();
  env_.executors = std::max(1, cluster_.executors.expected());
  if (env_.parallelism != conf_.default_parallelism())
    conf_.set(spark::kDefaultParallelism, std::to_string(env_.parallelism));
  for (const auto& stage : job.plan.start_stages())
    after_subqueries(stage->child(), [this, stage, &job] { start(stage, job); });
  if (const NodePtr root = job.plan.final_stage()) {
    job.has_final_stage = true;
    after_subqueries(root, [this, root, &job] { start_final(root, job); });
  }
}

/// A logged stage's pause includes it.
Seconds QueryRun::replanning() const {
  return Seconds(anchor_.has_times() ? 0 : env_.model.costs[model::Cost::Replan]);
}

/// Starts the subquery, unless something else has.
QueryRun::Job& QueryRun::job_of(const Subquery& subquery) {
  if (const auto known = std::ranges::find(jobs_, subquery.logical, &Job::logical); known != jobs_.end()) return *known;
  Job& job =
      jobs_.emplace_back(Job{plan_.subquery_plan(subquery), subquery.logical, {subquery.number, cluster_.loop.now()}});
  query_.after(replanning(), [this, &job] { advance(job); });
  return job;
}

/// A subquery starts with the first stage that needs its value, and that stage waits for it.
void QueryRun::after_subqueries(const NodePtr& root, const std::function<void()>& action) {
  std::vector<const Subquery*> subqueries;
  add_subqueries(*root, subqueries);
  Job* awaited = nullptr;
  for (const Subquery* subquery : subqueries) {
    if (Job& job = job_of(*subquery); !job.has_ended) awaited = &job;
  }
  if (awaited == nullptr) return action();
  awaited->waiting.emplace_back([this, root, action] { after_subqueries(root, action); });
}

void QueryRun::start_final(const NodePtr& root, Job& job) {
  StepBuilder builder(env_);
  Stage& stage = add_stage(builder.result(root), builder.needs(), root, StageEnd::Result,
                           anchor_.claim(stage_label(StageEnd::Result, root)));
  stage.on_end = [this, &job, &stage] {
    settle_caches(stage);
    last_ended_ = stage.result.id;
    job.has_ended = true;
    job.result.end = cluster_.loop.now();
    if (!job.logical)
      return query_.after(std::max(stage.needs.commit, env_.scenario.logged.end), [this] { query_.end(); });
    for (auto& action : job.waiting) query_.after(Seconds(), std::move(action));
  };
  submit(stage, job);
}

void QueryRun::start(const NodePtr& query_stage, Job& job) {
  const int id = query_stage->as<QueryStage>()->id;
  const NodePtr& root = query_stage->child();
  StepBuilder builder(env_);
  if (root->is<Exchange>()) {
    std::shared_ptr<ShuffleOutput>& output = env_.shuffles[id];
    const scenario::LoggedStage* logged = anchor_.claim(stage_label(StageEnd::Shuffle, root->child()));
    Stage& stage =
        add_stage(builder.shuffle_write(root, logged, output), builder.needs(), root, StageEnd::Shuffle, logged);
    stage.output = &output->placement;
    keep_map_statuses(stage, output->partitions());
    const auto& heavy = output->heavy_keys();
    stage.result.heaviest_key_is_null = !heavy.empty() && !heavy[0].parts.empty() && is_null(heavy[0].parts[0].value);
    stage.result.partition_sizes = output->partition_sizes();
    stage.on_end = [this, id, output, &stage] {
      settle_caches(stage);
      report(id, plan_.is_adaptive() ? output->statistics(conf_) : planner::StageStatistics());
    };
    stage_ids_[id] = stage.result.id;
    return submit(stage, job);
  }
  Bytes collected;
  Stage& stage = add_stage(builder.collect(root, collected), builder.needs(), root, StageEnd::Broadcast,
                           anchor_.claim(stage_label(StageEnd::Broadcast, root->child())));
  const auto output = env_.broadcasts[id] = std::make_shared<BroadcastOutput>(env_, root, collected);
  broadcasts_.attach(stage, *output, [this, id, output] { report(id, output->statistics()); });
  stage_ids_[id] = stage.result.id;
  submit(stage, job);
}

void QueryRun::keep_map_statuses(Stage& stage, int partitions) {
  const double tasks = stage.step->layout.tasks();
  const Bytes each = map_status_size(partitions, stage.step->output.count / std::max(tasks, 1.0), conf_),
              all = query_.driver_heap.in_use() + each * tasks;
  query_.driver_heap.expect(each * tasks);
  stage.on_result = [=, this, &stage, kept = 0.0](Bytes) mutable {
    const double finished = std::min(stage.finished, tasks);
    query_.keep_on_driver(each * (finished - std::exchange(kept, finished)), all,
                          cause::MapStatuses{tasks, partitions});
  };
}

Stage& QueryRun::add_stage(const StepPtr& step, const StageNeeds& needs, const NodePtr& root, StageEnd end,
                           const scenario::LoggedStage* logged) {
  const NodePtr& rows = end == StageEnd::Shuffle || end == StageEnd::Broadcast ? root->child() : root;
  Stage stage{.query = &query_,
              .result = {.name = stage_name(needs, *root),
                         .tables = table_names(root),
                         .output_rows = step->output.count,
                         .root = root,
                         .label = stage_label(end, rows),
                         .holds = labels_in_stage(rows),
                         .released_by = last_ended_},
              .step = step,
              .needs = needs};
  for (const auto* inputs : {&needs.shuffles, &needs.broadcasts}) {
    for (const int input : *inputs) stage.result.parents.push_back(stage_ids_.at(input));
  }
  Bytes storage = cluster_.made.on_each_executor();
  for (const int id : needs.broadcasts) {
    const BroadcastOutput* broadcast = stage.broadcasts.emplace_back(env_.broadcasts.at(id).get());
    storage += broadcast->on_executor + broadcast->pieces;
  }
  stage.execution_memory = env_.executor_pool.execution(storage);
  anchor_.hold(stage, logged, cluster_);
  return query_.graph.add(std::move(stage));
}

/// A runtime filter's subquery is a job of its own, and so is the sample from which range bounds are taken.
void QueryRun::submit(Stage& stage, Job& job) {
  job.result.stages.push_back(stage.result.id);
  if (job.logical) stage.result.name = fmt::format("subquery {}: {}", job.result.number, stage.result.name);
  for (const auto& subquery : stage.needs.subqueries) {
    if (any_node(subquery, may_need_exchange)) {
      env_.note_not_modelled(unmodelled::ShuffleOfRuntimeFilter{});
    } else {
      run_before(stage, subquery, "runtime filter", job);
    }
  }
  const auto* exchange = stage.result.root->as<Exchange>();
  if (exchange != nullptr && exchange->partitioning.scheme == Partitioning::Scheme::Range)
    run_before(stage, stage.result.root->child(), "sample", job);
  scheduler_.submit(stage);
}

void QueryRun::run_before(Stage& stage, const NodePtr& root, const char* purpose, Job& job) {
  StepBuilder builder(env_);
  Stage& first = add_stage(builder.result(root), builder.needs(), root, StageEnd::Sample,
                           anchor_.claim(stage_label(StageEnd::Sample, root)));
  first.result.name += std::string(", ") + purpose;
  first.result.tables.clear();  // It puts out no rows of the query.
  stage.result.sampled_by = first.result.id;
  query_.graph.put_before(first, stage);
  submit(first, job);
}

/// Stages that end while the planner is busy are taken together.
void QueryRun::report(int id, planner::StageStatistics statistics) {
  last_ended_ = stage_ids_.at(id);
  plan_.finish_stage(id, std::move(statistics));
  for (Job& job : jobs_) {
    if (job.has_final_stage || !job.plan.uses_stage(id) || std::exchange(job.is_planning, true)) continue;
    query_.after(plan_.is_adaptive() ? replanning() : Seconds(), [this, &job] {
      job.is_planning = false;
      job.plan.replan();
      advance(job);
    });
  }
}

/// The plan with its subqueries' last plans in it, and the size of each node. Without AQE, Spark's plan shows no
/// stages.
NodePtr QueryRun::as_it_ran(const NodePtr& node, std::map<NodePtr, NodePtr>& subqueries, Prediction& prediction) {
  const auto* stage = node->as<QueryStage>();
  if (stage != nullptr && !stage->reused && !prediction.adaptive)
    return as_it_ran(node->child(), subqueries, prediction);
  const auto last_plan = [&](const Subquery& subquery) {
    const auto job = std::ranges::find(jobs_, subquery.logical, &Job::logical);
    NodePtr& plan = subqueries[subquery.logical];
    if (!plan) plan = as_it_ran(job == jobs_.end() ? subquery.plan : job->plan.current_plan(), subqueries, prediction);
    return plan;
  };
  NodePtr shown = with_subquery_plans(
      map_children(node, [&](const NodePtr& child) { return as_it_ran(child, subqueries, prediction); }), last_plan);
  const double rows = env_.profiler.rows(node);
  prediction.sizes[shown.get()] = {rows, env_.profiler.row_size(node) * rows, node->is<Exchange>()};
  return shown;
}

Prediction QueryRun::summary() {
  query_.limits.note_disk();
  Prediction prediction = std::move(env_.prediction);
  prediction.adaptive = plan_.is_adaptive();
  prediction.initial_plan = plan_.initial_plan();
  for (Job& job : jobs_) {
    std::ranges::copy(job.plan.notes(), std::back_inserter(prediction.aqe_notes));
    if (!job.has_ended) job.result.end = prediction.start + prediction.seconds;
    if (!job.logical) continue;
    job.result.initial_plan = job.plan.initial_plan();
    job.result.final_plan = job.plan.current_plan();
    prediction.subqueries.push_back(job.result);
  }
  for (auto& stage : query_.graph.stages()) add_stage_result(stage, prediction);
  std::map<NodePtr, NodePtr> subqueries;
  prediction.final_plan = as_it_ran(plan_.current_plan(), subqueries, prediction);
  prediction.output_rows = env_.counted(env_.profiler.rows(plan_.current_plan()));
  prediction.assumed = env_.profiler.context().assumed;
  return prediction;
}

}  // namespace joinsim::sim
