#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "eventlog/observations.h"
#include "eventlog/tables_json.h"
#include "plan/labels.h"
#include "plan/print.h"
#include "scenario/json_text.h"

namespace joinsim::eventlog {
namespace {

using Json = nlohmann::ordered_json;

Seconds task_time(const Stage& stage) { return total({&stage}, &MeasuredTask::run_time); }

/// The calls in a node that joinsim can only time as a whole.
std::vector<std::string> unknown_functions(const Node& node) {
  std::vector<std::string> names;
  if (const auto* opaque = node.as<Opaque>()) names.push_back(lower(opaque->name));
  for (const ExprPtr& expr : node.is<Project, Filter, PythonEval>() ? expressions_of(node) : Exprs()) {
    for_each_part(expr, [&](const Expr& part) {
      const auto* call = part.as<UserCall>();
      if (call != nullptr && (call->python || call->name.find("udf") != std::string::npos)) names.push_back(call->name);
    });
  }
  return names;
}

class StageWriter {
 public:
  StageWriter(LoggedQuery& query, const HotKeys& hot_keys, const std::map<const Stage*, SlotUse>& slots)
      : query_(query), run_(query.run), hot_keys_(hot_keys), slots_(slots) {
    query.for_each_line([&](const LoggedNode& logged, const NodePtr& ours) { note_stated(logged, ours); });
  }

  void add(const LoggedNode& root, StageEnd end, const NodePtr& rows) {
    const std::vector<const QueryRun::Part*> parts = run_.parts_of(root);
    // Any other, such as the first try at a limit, counts as a pause of the driver.
    const auto main =
        std::ranges::max_element(parts, {}, [](const QueryRun::Part* part) { return task_time(*part->stage).value; });
    if (main != parts.end() && (*main)->sampling != nullptr)
      add_stage(stage_label(StageEnd::Sample, rows), (*main)->sampling);
    MeasuredStage& measured = add_stage(stage_label(end, rows), main == parts.end() ? nullptr : (*main)->stage);
    Json& json = entries.back().first;
    if (end == StageEnd::Shuffle) add_sizes(root, json);
    if (end != StageEnd::Broadcast || main == parts.end()) return;
    measured.build = Seconds(run_.metric(root, Metric::BuildTime).value_or(0) / 1e3);
    measured.publish = Seconds(run_.metric(root, Metric::PublishTime).value_or(0) / 1e3);
    json["build"] = scenario::figure((measured.build + measured.publish).value);
  }

  std::vector<std::pair<Json, MeasuredStage>> entries;

 private:
  void note_stated(const LoggedNode& logged, const NodePtr& ours) {
    const auto stages = run_.stages_of(logged);
    if (stages.empty() || logged.is_shuffle() || logged.is_broadcast() || logged.name == "ReusedExchange") return;
    const NodePtr scan = query_.scan_of(logged, ours);
    const std::string table = scan ? scan->as<Scan>()->table->name : "";
    if (scan && std::ranges::find(query_.reading.tables, table, &plan_text::PrintedTable::name)->format.empty())
      stated_[stages.front()].push_back({fmt::format("tables.{}.read_time", table)});
    const double rows = scan || logged.inputs().empty() ? 0 : run_.rows(*logged.inputs()[0]).value_or(0);
    for (const std::string& name :
         rows > 0 ? unknown_functions(*nearest_own(logged, ours)) : std::vector<std::string>())
      stated_[stages.front()].push_back({fmt::format("functions.{}.time_per_row", name), rows, ours->is<PythonEval>()});
  }

  static NodePtr nearest_own(const LoggedNode& logged, const NodePtr& ours) {
    const bool is_under_projection = logged.is({"Filter", "SerializeFromObject"}) && ours->is<Project>();
    return is_under_projection ? ours->child() : ours;
  }

  MeasuredStage& add_stage(const std::string& name, const Stage* stage) {
    auto& [json, measured] = entries.emplace_back(Json{{"name", name}}, MeasuredStage{name});
    const Query& query = run_.query();
    if (stage == nullptr) {
      if (query.has_ended && query.error.empty()) json["skipped"] = true;
      return measured;
    }
    const auto use = slots_.find(stage);
    measured = {name,         stage->submitted, use == slots_.end() ? stage->submitted : use->second.ready,
                stage->end,   stage->end,       stage->planned_tasks,
                stage->tasks, stated_[stage]};
    std::ranges::stable_sort(measured.tasks, {}, &MeasuredTask::index);
    for (const MeasuredTask& task : measured.tasks)
      measured.first_launch = std::min(measured.first_launch, task.launch);
    for (Seconds* moment : {&measured.submitted, &measured.ready, &measured.first_launch, &measured.end})
      *moment -= query.start;
    for (MeasuredTask& task : measured.tasks) task.launch -= query.start, task.finish -= query.start;
    if (measured.is_finished()) json["tasks"] = scenario::tasks_text(use->second.tasks);
    if (measured.is_finished() && use->second.slot_share < 1)
      json["slot_share"] = rounded_share(use->second.slot_share);
    return measured;
  }

  void add_sizes(const LoggedNode& exchange, Json& json) const {
    const auto rows = run_.rows(exchange);
    if (!(rows > 0)) return;
    json["rows"] = count_json(*rows);
    if (const auto bytes = run_.metric(exchange, Metric::DataSize); bytes > 0) json["bytes"] = count_json(*bytes);
    const auto stages = run_.stages_of(exchange);
    const double counted =
        stages.empty() ? 0 : total(stages, &MeasuredTask::shuffle_write).value * completion_factor(*stages.front());
    if (const double bytes = run_.metric(exchange, Metric::BytesWritten).value_or(counted); bytes > 0)
      json["shuffle_bytes"] = count_json(bytes);
    if (const auto hot = hot_keys_.find(&exchange); hot != hot_keys_.end()) {
      for (const double share : hot->second) json["hot_keys"].push_back(rounded_share(share));
    }
  }

  LoggedQuery& query_;
  const QueryRun& run_;
  const HotKeys& hot_keys_;
  const std::map<const Stage*, SlotUse>& slots_;
  std::map<const Stage*, std::vector<StatedTime>> stated_;
};

}  // namespace

std::vector<MeasuredStage> write_stages(LoggedQuery& query, const HotKeys& hot_keys,
                                        const std::map<const Stage*, SlotUse>& slots, Json& observed) {
  StageWriter writer(query, hot_keys, slots);
  for (const auto& [line, ours] : query.reading.rows_of_line) {
    const LoggedNode& logged = *query.lines.nodes[line];
    if (query.is_repeat(line)) continue;
    const bool is_repartition = logged.is_shuffle() && ours->is<Exchange>() &&
                                query.reading.rows_of_line.contains(line + 1) &&
                                query.reading.rows_of_line.at(line + 1) != ours;
    if (logged.is_shuffle()) writer.add(logged, StageEnd::Shuffle, is_repartition ? ours->child() : ours);
    if (logged.is_broadcast()) writer.add(logged, StageEnd::Broadcast, ours);
    if (logged.is_subquery()) writer.add(logged, StageEnd::Result, ours);
  }
  writer.add(query.run.plan(), StageEnd::Result, query.reading.analysis.plan);
  // Stages of one name are told apart by their order.
  std::ranges::stable_sort(writer.entries, {}, [](const auto& entry) {
    return entry.second.tasks.empty() ? INFINITY : entry.second.submitted.value;
  });
  std::vector<MeasuredStage> stages;
  for (auto& [json, measured] : writer.entries) {
    observed["stages"].push_back(std::move(json));
    stages.push_back(std::move(measured));
  }
  return stages;
}

}  // namespace joinsim::eventlog
