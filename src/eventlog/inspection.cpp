#include "eventlog/inspection.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "eventlog/failure.h"
#include "eventlog/query_run.h"
#include "eventlog/redact.h"
#include "plan/print.h"

namespace joinsim::eventlog {
namespace {

void add_sources(const LoggedNode& node, std::vector<std::string>& names) {
  const auto inputs = node.inputs();
  if (inputs.empty() || node.name == "InMemoryTableScan") {
    const std::string name = source_name(node);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return;
  }
  for (const LoggedNode* input : inputs) add_sources(*input, names);
}

std::optional<Bytes> size_of_side(const QueryRun& run, const LoggedNode& node) {
  if (const auto size = run.metric(node, Metric::DataSize)) return Bytes(*size);
  const bool passes = node.is_plumbing() || node.is({"Sort", "ReusedExchange"});
  return passes && !node.children.empty() ? size_of_side(run, node.children.front()) : std::nullopt;
}

InspectedSide inspected_side(const QueryRun& run, const LoggedNode& side) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> names;
  add_sources(side, names);
  if (names.size() > kMostNamed) {
    names[kMostNamed - 1] = fmt::format("{} more", names.size() - kMostNamed + 1);
    names.resize(kMostNamed);
  }
  return {joined(names, ", "), run.rows(side), size_of_side(run, side)};
}

void add_tasks(InspectedJoin& join, const std::vector<const Stage*>& stages) {
  std::vector<const MeasuredTask*> tasks;
  for (const Stage* stage : stages) {
    for (const auto& task : stage->tasks) tasks.push_back(&task);
  }
  if (tasks.empty()) return;
  join.spill = total(stages, &MeasuredTask::spill_disk);
  std::ranges::stable_sort(tasks, {}, &MeasuredTask::index);
  for (const auto* task : tasks) join.task_reads.push_back(task->shuffle_read);
  std::ranges::sort(tasks, {}, [](const auto* task) { return task->run_time.value; });
  join.median_task = tasks[(tasks.size() - 1) / 2]->run_time;
  join.longest_task = tasks.back()->run_time;
}

InspectedJoin inspected_join(const QueryRun& run, const LoggedNode& node) {
  const Query& query = run.query();
  const plan_text::JoinText text = plan_text::join_text(node.text);
  const LoggedNode& last = counterpart(node, query.plans.back());
  const bool is_removed = &last == &node && &run.plan() != &query.plans.back();
  InspectedJoin join{to_string(text.type), counterpart(node, query.plans.front()).name, is_removed ? "" : last.name,
                     text.is_skew_split};
  if (const auto inputs = node.inputs(); inputs.size() == 2) {
    join.left = inspected_side(run, *inputs[0]);
    join.right = inspected_side(run, *inputs[1]);
  }
  join.rows = run.metric(node, Metric::Rows);
  add_tasks(join, run.stages_of(node));
  return join;
}

InspectedQuery inspected_query(const Application& application, const Query& query) {
  InspectedQuery inspected{query.id, query.description, query.elapsed(), outcome_of(query),
                           redacted_error(query.error)};
  std::vector<const Stage*> stages;
  for (const int id : query.stages) {
    const auto stage = application.stages.find(id);
    if (stage == application.stages.end()) continue;
    stages.push_back(&stage->second);
    inspected.tasks += static_cast<double>(stage->second.tasks.size());
  }
  inspected.shuffle_bytes = total(stages, &MeasuredTask::shuffle_write);
  inspected.spill_bytes = total(stages, &MeasuredTask::spill_disk);
  const auto joins = joins_of(query.fullest_plan());
  if (joins.empty()) return inspected;
  const QueryRun run(application, query);
  for (const LoggedNode* join : joins) inspected.joins.push_back(inspected_join(run, *join));
  return inspected;
}

}  // namespace

std::string outcome_of(const Query& query) {
  if (query.error.empty()) return query.has_ended ? "ok" : "unfinished";
  const std::string outcome = outcome_of_error(query.error);
  return outcome == "failed" ? outcome_of_error(query.task_error) : outcome;
}

std::vector<std::string> warnings_of(const Application& application) {
  std::vector<std::string> warnings = application.warnings;
  if (!application.engine.empty()) {
    warnings.push_back(
        fmt::format("this log comes from {}, which plans and runs joins by rules of its own; joinsim follows Spark's",
                    application.engine));
  }
  return warnings;
}

Inspection inspect(const Application& application) {
  Inspection inspection{application.name, application.spark_version, application.totals};
  for (const auto& [id, query] : application.queries) {
    inspection.queries.push_back(inspected_query(application, query));
    for (const LoggedNode* join : joins_of(query.plans.back())) ++inspection.joins[join->name];
  }
  std::ranges::stable_sort(inspection.queries, std::greater(), [](const auto& query) { return query.elapsed.value; });
  inspection.warnings = warnings_of(application);
  return inspection;
}

const Query& chosen_query(const Application& application, std::optional<std::int64_t> id) {
  const auto rank = [](const Query& query) {
    return std::pair(!joins_of(query.fullest_plan()).empty(), query.elapsed().value);
  };
  const Query* chosen = nullptr;
  for (const auto& [number, query] : application.queries) {
    const bool fits = id ? number == *id : rank(query).first || !query.stages.empty();
    if (fits && (chosen == nullptr || rank(query) > rank(*chosen))) chosen = &query;
  }
  if (chosen != nullptr) return *chosen;
  if (application.queries.empty())
    throw InputError("", "the log holds no SQL or DataFrame query, so it has no plan to work from");
  throw InputError("",
                   id ? fmt::format("the log has no query {}", *id) : "no query in the log has a join or ran a task",
                   "'joinsim inspect' lists its queries, and --query ID picks one.");
}

}  // namespace joinsim::eventlog
