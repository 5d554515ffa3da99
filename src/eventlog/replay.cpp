#include "eventlog/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "eventlog/inspection.h"
#include "eventlog/logged_cluster.h"
#include "eventlog/sketch_json.h"
#include "eventlog/sketcher.h"
#include "eventlog/table_sizes.h"

namespace joinsim::eventlog {
namespace {

std::vector<std::string> tables_under(const LoggedNode& node, const Sketch& sketch) {
  if (const auto own = sketch.source_of.find(&node); own != sketch.source_of.end()) return {own->second->name};
  std::set<std::string> names;
  for (const LoggedNode* input : node.inputs()) {
    for (auto& name : tables_under(*input, sketch)) names.insert(std::move(name));
  }
  return {names.begin(), names.end()};
}

/// The simulator charges the sampling to the tasks of the stage that follows it.
void add_sampling(MeasuredStage& stage, const Stage& sampling) {
  stage.submitted = sampling.submitted;
  for (const auto& sample : sampling.tasks) {
    const auto task = std::ranges::lower_bound(stage.tasks, sample.index, {}, &MeasuredTask::index);
    if (task == stage.tasks.end()) continue;
    task->launch -= sample.finish - sample.launch;
    task->run_time += sample.run_time;
    task->cpu_time += sample.cpu_time;
    task->gc_time += sample.gc_time;
    task->fetch_wait += sample.fetch_wait;
    task->input_rows += sample.input_rows;
    task->shuffle_read_rows += sample.shuffle_read_rows;
    stage.first_launch = std::min(stage.first_launch, sample.launch);
  }
}

MeasuredStage measured_stage(const QueryRun::Part& part, Seconds start, const Sketch& sketch) {
  const Stage& stage = *part.stage;
  MeasuredStage measured{
      part.id,    tables_under(*part.root, sketch), stage.submitted, stage.end, stage.end, stage.planned_tasks,
      stage.tasks};
  std::ranges::stable_sort(measured.tasks, {}, &MeasuredTask::index);
  for (const auto& task : measured.tasks) measured.first_launch = std::min(measured.first_launch, task.launch);
  if (part.sampling != nullptr) add_sampling(measured, *part.sampling);
  for (Seconds* moment : {&measured.submitted, &measured.first_launch, &measured.end}) *moment -= start;
  for (auto& task : measured.tasks) {
    task.launch -= start;
    task.finish -= start;
  }
  const auto [first, last] = sketch.stated.equal_range(&stage);
  for (auto stated = first; stated != last; ++stated) measured.stated.push_back(stated->second);
  return measured;
}

void add_measurements(Replay& replay, const QueryRun& run, const Sketch& sketch) {
  for (const auto& part : run.parts()) {
    MeasuredStage stage = measured_stage(part, run.query().start, sketch);
    if (!stage.tables.empty() && part.root->name != "InMemoryTableScan") replay.stages.push_back(std::move(stage));
  }
  for_each_logged(run.plan(), [&](const LoggedNode& node) {
    const auto size = run.metric(node, Metric::DataSize);
    if (!node.is_broadcast() || !size) return;
    const auto time = [&](Metric metric) { return Seconds(run.metric(node, metric).value_or(0) / 1e3); };
    replay.broadcasts.push_back({tables_under(node, sketch), run.rows(node).value_or(0), Bytes(*size),
                                 time(Metric::CollectTime), time(Metric::BuildTime), time(Metric::PublishTime)});
  });
}

/// The joins that `planned` runs in another way than the log's first plan did.
std::vector<Step*> joins_planned_otherwise(Sketch& sketch, const Query& query, const NodePtr& planned) {
  std::map<int, Join> choices;
  for_each_node(planned, [&](const NodePtr& node) {
    if (const auto* join = node->as<Join>()) choices[join->number] = *join;
  });
  std::vector<Step*> steps;
  int number = 0;
  for_each_step(sketch.root, [&](Step& step) {
    if (!step.join || !choices.contains(++number)) return;
    const JoinText logged = join_text(counterpart(*step.join->logged, query.plans.front()));
    if (choices[number].algorithm != logged.algorithm || choices[number].build != logged.build) steps.push_back(&step);
  });
  return steps;
}

/// AQE does not overrule a hint. So if it turned the join into a broadcast, Spark did not know how small a side was.
void doubt_statistics(Step& step, const Query& query) {
  const JoinText first = join_text(counterpart(*step.join->logged, query.plans.front())),
                 last = join_text(*step.join->logged);
  if (first.algorithm == last.algorithm || !last.build) return;
  for_each_step(step.inputs[*last.build == Side::Left ? 0 : 1], [](Step& part) {
    if (part.source != nullptr) part.source->stats = {.unknown = true};
  });
}

void add_hint(Step& step, const Query& query) {
  const JoinText logged = join_text(counterpart(*step.join->logged, query.plans.front()));
  // AQE can change the side that is built only if both have the hint.
  const JoinText last = join_text(*step.join->logged);
  if (last.algorithm != logged.algorithm || last.build == logged.build)
    step.join->hinted = logged.build.value_or(Side::Right);
  switch (logged.algorithm) {
    case JoinAlgorithm::SortMerge: step.join->hint = Strategy::Merge; break;
    case JoinAlgorithm::ShuffledHash: step.join->hint = Strategy::ShuffleHash; break;
    case JoinAlgorithm::Cartesian: step.join->hint = Strategy::NestedLoop; break;
    default: step.join->hint = Strategy::Broadcast;
  }
}

}  // namespace

Replay replay_of(const Application& application, const Query& query, const InitialPlanner& plan) {
  const QueryRun run(application, query);
  Sketch sketch;
  Sketcher(run, sketch).sketch_query();

  const std::string name = fmt::format("query {}", query.id);
  nlohmann::ordered_json frame{{"name", name}, {"description", query.description}};
  fit_table_sizes(sketch, write_cluster(application, run, frame));
  const auto document = [&] {
    nlohmann::ordered_json json = frame;
    write_sketch(sketch, json);
    return scenario::Document(std::move(json));
  };

  std::vector<Step*> others = joins_planned_otherwise(sketch, query, plan(document()));
  for (Step* step : others) doubt_statistics(*step, query);
  if (!others.empty()) others = joins_planned_otherwise(sketch, query, plan(document()));
  for (Step* step : others) add_hint(*step, query);
  if (!others.empty()) {
    sketch.note(
        "A log does not show hints. Where Spark's settings do not explain its choice of join, the query is given one, "
        "which --strategy replaces");
  }

  const bool failed = outcome_of(query) != "ok";
  if (failed)
    sketch.notes.insert(sketch.notes.begin(), "The query did not finish, so the sizes that it shows are lower bounds");
  Replay replay{name, document(), query.elapsed(), {}, {}, sketch.notes, failed, sketch.is_modelled};
  add_measurements(replay, run, sketch);
  return replay;
}

}  // namespace joinsim::eventlog
