#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plan_text/syntax.h"

namespace joinsim::eventlog {

/// The SQL metrics that joinsim reads. Times are in milliseconds.
enum class Metric {
  Rows,
  DataSize,
  RowsWritten,
  BytesWritten,
  RowsRead,
  Files,
  FileBytes,
  FilesBeforePruning,
  FileBytesBeforePruning,
  ScanTime,
  Duration,
  CollectTime,
  BuildTime,
  PublishTime,
};
std::optional<Metric> metric_named(std::string_view name);

using AccumulatorId = std::int64_t;

/// A physical operator, as the log prints it.
struct LoggedNode {
  std::string name;  // Spark's own, with no vendor's prefix and nothing after the first word
  std::string text;  // its line in the plan
  std::map<std::string, std::string, std::less<>> metadata;
  std::vector<std::pair<Metric, AccumulatorId>> metrics;
  std::vector<LoggedNode> children;  // subqueries come last

  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] bool is_join() const { return plan_text::is_join(name); }
  [[nodiscard]] bool is_shuffle() const { return name == "Exchange"; }
  [[nodiscard]] bool is_broadcast() const { return name == "BroadcastExchange"; }
  [[nodiscard]] bool is_subquery() const { return plan_text::is_subquery(name); }
  [[nodiscard]] bool is_plumbing() const { return plan_text::is_plumbing(name); }

  /// The children that are no subqueries.
  [[nodiscard]] std::vector<const LoggedNode*> inputs() const;
  [[nodiscard]] std::optional<AccumulatorId> accumulator(Metric metric) const;
  [[nodiscard]] std::string_view detail(std::string_view key) const;
};

/// Children first. It leaves out what lies beneath a reused exchange or subquery.
void for_each_logged(const LoggedNode& node, const std::function<void(const LoggedNode&)>& visit);
std::vector<const LoggedNode*> joins_of(const LoggedNode& plan);

/// How many joins its rows come through, reused or not. Those that only prune partitions are left out.
int joins_computed(const LoggedNode& plan);

/// The join of `plan` that `join`, of another plan of the same query, stands for; or `join` itself.
const LoggedNode& counterpart(const LoggedNode& join, const LoggedNode& plan);

/// Each operator of `plan` that `later` has too takes the metrics that it has there, since AQE makes them anew.
void take_metrics(LoggedNode& plan, const LoggedNode& later);

std::string source_name(const LoggedNode& leaf);
/// Its line, with the location that the log gives apart from it.
std::string located_line(const LoggedNode& leaf);

/// The shuffle that feeds `node` with nothing but sorting in between, or null.
const LoggedNode* shuffle_under(const LoggedNode& node);

}  // namespace joinsim::eventlog
