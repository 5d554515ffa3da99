#include "eventlog/logged_plan.h"

#include <algorithm>
#include <array>

namespace joinsim::eventlog {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr auto kVendorPrefixes = std::to_array<NamePair>(
    {{"Photon", "Photon"}, {"Gpu", "RAPIDS"}, {"Comet", "Comet"}, {"Velox", "Gluten"}, {"Native", "Auron"}});

constexpr auto kOtherNames = std::to_array<NamePair>({{"ShuffleExchange", "Exchange"},
                                                      {"ShuffleExchangeSink", "Exchange"},
                                                      {"ColumnarExchange", "Exchange"},
                                                      {"ColumnarBroadcastExchange", "BroadcastExchange"},
                                                      {"ShuffledSymmetricHashJoin", "ShuffledHashJoin"},
                                                      {"ShuffledAsymmetricHashJoin", "ShuffledHashJoin"},
                                                      {"HashJoin", "ShuffledHashJoin"},
                                                      {"ObjectHashAggregate", "HashAggregate"},
                                                      {"SortAggregate", "HashAggregate"},
                                                      {"GroupingAgg", "HashAggregate"},
                                                      {"CustomShuffleReader", "AQEShuffleRead"}});

}  // namespace

std::optional<Metric> metric_named(std::string_view name) {
  static constexpr auto kNames =
      std::to_array<std::pair<std::string_view, Metric>>({{"number of output rows", Metric::Rows},
                                                          {"output rows", Metric::Rows},
                                                          {"data size", Metric::DataSize},
                                                          {"data size total (min, med, max)", Metric::DataSize},
                                                          {"data size (bytes)", Metric::DataSize},
                                                          {"shuffle records written", Metric::RowsWritten},
                                                          {"shuffle bytes written", Metric::BytesWritten},
                                                          {"records read", Metric::RowsRead},
                                                          {"number of files read", Metric::Files},
                                                          {"number of files", Metric::Files},
                                                          {"size of files read", Metric::FileBytes},
                                                          {"scan time", Metric::ScanTime},
                                                          {"duration", Metric::Duration},
                                                          {"duration total (min, med, max)", Metric::Duration},
                                                          {"time to collect", Metric::CollectTime},
                                                          {"time to collect (ms)", Metric::CollectTime},
                                                          {"time to build", Metric::BuildTime},
                                                          {"time to build (ms)", Metric::BuildTime},
                                                          {"time to broadcast", Metric::PublishTime},
                                                          {"time to broadcast (ms)", Metric::PublishTime}});
  for (const auto& [known, metric] : kNames) {
    if (known == name) return metric;
  }
  return std::nullopt;
}

bool LoggedNode::is(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name) != names.end();
}

bool LoggedNode::is_join() const {
  return is({"BroadcastHashJoin", "SortMergeJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct"});
}

bool LoggedNode::is_plumbing() const {
  return name.ends_with("QueryStage") || name.find("ToRow") != std::string::npos || name.starts_with("RowTo") ||
         is({"AdaptiveSparkPlan", "WholeStageCodegen", "InputAdapter", "InputIterator", "AQEShuffleRead", "LocalLimit",
             "CoalesceBatches", "ShuffleCoalesce", "ShuffleExchangeSource", "ShuffleMapStage", "ResultStage",
             "CollectMetrics", "ResizeBatches"});
}

std::vector<const LoggedNode*> LoggedNode::inputs() const {
  std::vector<const LoggedNode*> found;
  for (const auto& child : children) {
    if (!child.is_subquery()) found.push_back(&child);
  }
  return found;
}

std::optional<AccumulatorId> LoggedNode::accumulator(Metric metric) const {
  const auto found = std::ranges::find(metrics, metric, &std::pair<Metric, AccumulatorId>::first);
  return found == metrics.end() ? std::nullopt : std::optional(found->second);
}

std::string_view LoggedNode::detail(std::string_view key) const {
  const auto found = metadata.find(key);
  return found == metadata.end() ? std::string_view() : found->second;
}

std::string operator_name(std::string_view logged) {
  std::string_view name = logged.substr(0, logged.find_first_of(" (["));
  for (const auto& [prefix, engine] : kVendorPrefixes) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"Transformer", "Exec"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const auto* other = std::ranges::find(kOtherNames, name, &NamePair::first);
  return std::string(other == kOtherNames.end() ? name : other->second);
}

std::string_view engine_of(std::string_view logged) {
  for (const auto& [prefix, engine] : kVendorPrefixes) {
    if (logged.starts_with(prefix)) return engine;
  }
  return logged.substr(0, logged.find(' ')).ends_with("Transformer") ? "Gluten" : "";
}

void for_each_logged(const LoggedNode& node, const std::function<void(const LoggedNode&)>& visit) {
  if (!node.is({"ReusedExchange", "ReusedSubquery"})) {
    for (const auto& child : node.children) for_each_logged(child, visit);
  }
  visit(node);
}

std::vector<const LoggedNode*> joins_of(const LoggedNode& plan) {
  std::vector<const LoggedNode*> joins;
  for_each_logged(plan, [&](const LoggedNode& node) {
    if (node.is_join()) joins.push_back(&node);
  });
  return joins;
}

const LoggedNode* shuffle_under(const LoggedNode& node) {
  if (node.is_shuffle()) return &node;
  const bool passes = node.is_plumbing() || node.is({"Sort", "ReusedExchange", "BroadcastExchange"});
  return passes && !node.children.empty() ? shuffle_under(node.children.front()) : nullptr;
}

}  // namespace joinsim::eventlog
