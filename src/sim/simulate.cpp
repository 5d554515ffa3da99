#include "sim/simulate.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "plan/print.h"
#include "planner/staged_plan.h"
#include "sim/broadcast_job.h"
#include "sim/scheduler.h"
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

/// The driver's loop: starts stages as the plan releases them, and tells the plan what they measured.
class QueryRun {
 public:
  QueryRun(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
           const Options& options)
      : env_(scenario, model),
        conf_(scenario.conf),
        plan_(optimized, conf_),
        scheduler_(env_, loop_, graph_, options),
        broadcasts_(env_, loop_, scheduler_, options) {}

  Prediction run() {
    loop_.after(Seconds(env_.model.costs[model::Cost::QueryStart]), [this] {
      if (!plan_.is_adaptive()) broadcasts_.start_timeout(plan_.initial_plan());
      advance();
    });
    loop_.run();
    return summary();
  }

 private:
  void advance() {
    if (env_.parallelism != conf_.default_parallelism())
      conf_.set(spark::kDefaultParallelism, std::to_string(env_.parallelism));
    for (const auto& stage : plan_.start_stages()) start(stage);
    if (const NodePtr root = plan_.final_stage()) {
      StepBuilder builder(env_);
      Stage& stage = add_stage(builder.result(root), builder.needs(), root);
      stage.on_end = [this] { loop_.stop(); };
      has_final_stage_ = true;
      submit(stage);
    }
  }

  void start(const NodePtr& query_stage) {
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

  Stage& add_stage(const StepPtr& step, const StageNeeds& needs, const NodePtr& root) {
    Stage stage{.result = {.name = stage_name(needs, *root),
                           .tables = table_names(root),
                           .output_rows = step->output.count,
                           .root = root},
                .step = step,
                .needs = needs};
    for (const auto* inputs : {&needs.shuffles, &needs.broadcasts}) {
      for (const int input : *inputs) stage.result.parents.push_back(stage_ids_.at(input));
    }
    Bytes storage;
    for (const int id : needs.broadcasts)
      storage += env_.broadcasts.at(id)->on_executor + env_.broadcasts.at(id)->pieces;
    stage.execution_memory = env_.executor_pool.execution(storage);
    return graph_.add(std::move(stage));
  }

  /// A runtime filter's subquery is a job of its own, and so is the sample from which range bounds are taken.
  void submit(Stage& stage) {
    for (const auto& subquery : stage.needs.subqueries) {
      if (any_node(subquery, [](const Node& node) { return node.is<Join, Aggregate, Exchange, Sort, Window>(); })) {
        env_.note_not_modelled("the time of a runtime filter's subquery that needs a shuffle");
      } else {
        run_before(stage, subquery, "runtime filter");
      }
    }
    const auto* exchange = stage.result.root->as<Exchange>();
    if (exchange != nullptr && exchange->partitioning.scheme == Partitioning::Scheme::Range)
      run_before(stage, stage.result.root->child(), "sample");
    scheduler_.submit(stage);
  }

  void run_before(Stage& stage, const NodePtr& root, const char* purpose) {
    StepBuilder builder(env_);
    Stage& first = add_stage(builder.result(root), builder.needs(), root);
    first.result.name += std::string(", ") + purpose;
    first.result.tables.clear();  // It puts out no rows of the query.
    first.on_end = [this, &stage] { scheduler_.unblock(stage); };
    ++stage.blockers;
    submit(first);
  }

  /// Stages that end while the planner is busy are taken together.
  void report(int id, planner::StageStatistics statistics) {
    plan_.finish_stage(id, std::move(statistics));
    if (has_final_stage_ || std::exchange(is_planning_, true)) return;
    loop_.after(Seconds(plan_.is_adaptive() ? env_.model.costs[model::Cost::Replan] : 0), [this] {
      is_planning_ = false;
      plan_.replan();
      advance();
    });
  }

  void add_stage_result(Stage& stage, Prediction& prediction) {
    StageResult& result = stage.result;
    if (!stage.has_ended) result.end = loop_.now();
    result.tasks = stage.finished;
    result.shuffles_read = stage.needs.shuffles.size();
    result.median_task = stage.median_duration();
    result.work.assign(stage.work.amounts.begin(), stage.work.amounts.end());
    prediction.tasks += result.tasks;
    prediction.shuffle_bytes += result.shuffle_write;
    prediction.spill_bytes += result.spill_disk;
    prediction.spill_memory_bytes += result.spill_memory;
    for (std::size_t i = 0; i < kActivities; ++i) prediction.time[i] += result.time[i];
    prediction.stages.push_back(std::move(result));
  }

  Prediction summary() {
    scheduler_.note_disk_margin();
    Prediction prediction = std::move(env_.prediction);
    prediction.seconds = loop_.now();
    prediction.core_time = scheduler_.core_time();
    prediction.adaptive = plan_.is_adaptive();
    prediction.initial_plan = plan_.initial_plan();
    prediction.final_plan = plan_.current_plan();
    prediction.aqe_notes = plan_.notes();
    for (auto& stage : graph_.stages()) add_stage_result(stage, prediction);
    for_each_node(prediction.final_plan, [&](const NodePtr& node) {
      const double rows = env_.profiler.rows(node);
      prediction.sizes[node.get()] = {rows, env_.profiler.row_size(node) * rows, node->is<Exchange>()};
    });
    prediction.output_rows = std::round(env_.profiler.rows(prediction.final_plan));
    prediction.assumed = env_.profiler.context().assumed;
    if (!prediction.adaptive) prediction.final_plan = without_stages(prediction.final_plan, prediction);
    return prediction;
  }

  /// Without AQE, Spark's plan shows no stages.
  static NodePtr without_stages(const NodePtr& node, Prediction& prediction) {
    const auto* stage = node->as<QueryStage>();
    if (stage != nullptr) return stage->reused ? node : without_stages(node->child(), prediction);
    NodePtr plain = map_children(node, [&](const NodePtr& child) { return without_stages(child, prediction); });
    const NodeSize size = prediction.sizes[node.get()];
    prediction.sizes[plain.get()] = size;
    return plain;
  }

  Environment env_;
  Conf conf_;  // the planner's view: with dynamic allocation, the default parallelism changes
  EventLoop loop_;
  StageGraph graph_;
  planner::StagedPlan plan_;
  Scheduler scheduler_;
  BroadcastBuilder broadcasts_;
  std::map<int, int> stage_ids_;  // by the id of its QueryStage
  bool is_planning_ = false, has_final_stage_ = false;
};

}  // namespace

Prediction simulate(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
                    const Options& options) {
  return QueryRun(scenario, optimized, model, options).run();
}

}  // namespace joinsim::sim
