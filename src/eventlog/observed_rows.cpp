#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "eventlog/observations.h"
#include "eventlog/tables_json.h"
#include "plan/labels.h"
#include "plan/subqueries.h"
#include "scenario/json_text.h"

namespace joinsim::eventlog {
namespace {

using Json = nlohmann::ordered_json;

/// For each scan, the joins that had broadcast their other side and so may have pruned its partitions.
std::map<int, std::vector<int>> pruning_joins(const LoggedQuery& query) {
  std::map<int, std::vector<int>> joins;
  for_each_node_with_subqueries(query.reading.analysis.plan, [&](const NodePtr& node) {
    if (!node->is<Filter>() || !node->child()->is<Scan>()) return;
    std::vector<int>& own = joins[node->child()->as<Scan>()->number];
    for (const ExprPtr& part : conjuncts(node->as<Filter>()->condition)) {
      const auto* filter = part->as<RuntimeFilter>();
      if (filter != nullptr && query.reading.joins.at(filter->join_number).algorithm == JoinAlgorithm::BroadcastHash &&
          std::ranges::count(own, filter->join_number) == 0)
        own.push_back(filter->join_number);
    }
  });
  return joins;
}

Json scan_json(const ScanSize& scan, const Source& source, const std::vector<int>& pruned_by) {
  Json json{{"rows", count_json(*scan.rows)}, {"input_rows", count_json(*source.rows)}};
  const double of_size =
      scan.size && source.size > Bytes() ? *scan.size / *source.size : *scan.rows / std::max(*source.rows, 1.0);
  if (of_size < 1) json["of_size"] = scenario::figure(of_size);
  if (!source.format.empty() && scan.files < source.files)
    json["of_files"] = scenario::figure(scan.files / source.files);
  if (pruned_by.empty()) return json;
  json["pruned_by"] = pruned_by;
  if (scan.size > Bytes() && scan.size < scan.unpruned_size)
    json["kept_by_pruning"] = scenario::figure(std::max(1e-9, *scan.size / *scan.unpruned_size));
  return json;
}

/// Ours for Spark's line, where the reader has put a projection over it.
NodePtr numbered_node(NodePtr ours) {
  while (ours->is<Project>()) ours = ours->child();
  return ours;
}

}  // namespace

void write_rows(LoggedQuery& query, Sources& sources, Json& observed) {
  const QueryRun& run = query.run;
  auto pruned_by = pruning_joins(query);
  query.for_each_line([&](const LoggedNode& logged, const NodePtr& ours) {
    if (const NodePtr scan = query.scan_of(logged, ours)) {
      const ScanSize size = size_of_scan(run, logged);
      const Scan& op = *scan->as<Scan>();
      const bool was_pruned = logged.detail("PartitionFilters").find("dynamicpruning#") != std::string_view::npos;
      if (size.rows)
        observed[label_of(*scan)] =
            scan_json(size, sources.named(op.table->name), was_pruned ? pruned_by[op.number] : std::vector<int>());
      return;
    }
    const NodePtr node = numbered_node(ours);
    const bool is_its_own = logged.name == "Filter"
                                ? node->is<Filter>()
                                : logged.name == "HashAggregate" || logged.is_join() || node->is<Generate, Opaque>() ||
                                      (logged.name == "WindowGroupLimit" && node->is<GroupLimit>());
    const std::string label = label_of(*node);
    if (!is_its_own || label.empty() || !logged.accumulator(Metric::Rows) || logged.is_broadcast() ||
        observed.contains(label))
      return;
    const auto rows = run.metric(logged, Metric::Rows);
    if (!rows) {
      if (logged.is_join()) query.note("A join that never ran is taken to match each row of its larger side once");
      return;
    }
    Json& json = observed[label] = {{"rows", count_json(*rows)}};
    const LoggedNode& first_step = node->is<Aggregate>() ? query.first_step_of(*node) : logged;
    double input = 0;
    for (const LoggedNode* side : first_step.inputs()) input = std::max(input, run.rows(*side).value_or(0));
    if (node->is<Join, Aggregate>() && input > 0) json["input_rows"] = count_json(input);
    const auto stages = run.stages_of(logged);
    if (label.ends_with(" input") && !stages.empty()) json["tasks"] = std::max(1, stages.front()->planned_tasks);
  });
}

}  // namespace joinsim::eventlog
