#include "eventlog/logged_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "plan_text/source_name.h"

namespace joinsim::eventlog {

using plan_text::ids_in;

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
                                                          {"total data file size (bytes)", Metric::FileBytes},
                                                          {"number of result data files", Metric::Files},
                                                          {"static number of files read", Metric::FilesBeforePruning},
                                                          {"static size of files read", Metric::FileBytesBeforePruning},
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

void for_each_logged(const LoggedNode& node, const std::function<void(const LoggedNode&)>& visit) {
  if (!node.is({"ReusedExchange", "ReusedSubquery", "EmptyRelation"})) {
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

int joins_computed(const LoggedNode& plan) {
  if (plan.name == "EmptyRelation" || (plan.is_subquery() && plan.text.find("dynamicpruning#") != std::string::npos))
    return 0;
  int joins = plan.is_join() ? 1 : 0;
  for (const LoggedNode& child : plan.children) joins += joins_computed(child);
  return joins;
}

const LoggedNode& counterpart(const LoggedNode& join, const LoggedNode& plan) {
  const auto signature = ids_in(join.text);
  for (const LoggedNode* other : joins_of(plan)) {
    if (ids_in(other->text) == signature) return *other;
  }
  return join;
}

void take_metrics(LoggedNode& plan, const LoggedNode& later) {
  std::multimap<std::pair<std::string, std::vector<std::int64_t>>, const LoggedNode*> operators;
  for_each_logged(later, [&](const LoggedNode& node) { operators.insert({{node.name, ids_in(node.text)}, &node}); });
  const std::function<void(LoggedNode&)> visit = [&](LoggedNode& node) {
    std::ranges::for_each(node.children, visit);
    const auto [first, last] = operators.equal_range({node.name, ids_in(node.text)});
    const auto same = std::find_if(
        first, last, [&](const auto& other) { return node.is_shuffle() || node.text == other.second->text; });
    if (same == last || same->first.second.empty()) return;
    node.metrics = same->second->metrics;
    operators.erase(same);
  };
  visit(plan);
}

std::string located_line(const LoggedNode& leaf) {
  return leaf.detail("Location").empty() ? leaf.text
                                         : fmt::format("{} Location: {}", leaf.text, leaf.detail("Location"));
}

std::string source_name(const LoggedNode& leaf) { return plan_text::source_name(located_line(leaf)); }

const LoggedNode* shuffle_under(const LoggedNode& node) {
  if (node.is_shuffle()) return &node;
  const bool passes = node.is_plumbing() || node.is({"Sort", "ReusedExchange", "BroadcastExchange"});
  return passes && !node.children.empty() ? shuffle_under(node.children.front()) : nullptr;
}

}  // namespace joinsim::eventlog
