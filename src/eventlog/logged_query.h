#pragma once

#include <string>
#include <vector>

#include "eventlog/plan_lines.h"
#include "plan_text/read_plan.h"

namespace joinsim::eventlog {

/// A logged query's plan as ours, with the way back from each of our nodes to what Spark measured of it.
struct LoggedQuery {
  explicit LoggedQuery(const QueryRun& query_run);

  const QueryRun& run;
  PlanLines lines;
  plan_text::Reading reading;
  std::vector<std::string> notes;  // what the log could not tell

  /// Each note stands once.
  void note(const std::string& text);

  /// Ours, if Spark's node is a leaf that reads a table.
  [[nodiscard]] NodePtr scan_of(const LoggedNode& logged, const NodePtr& ours) const;
  /// Spark's node for the lowest step of one of our aggregates.
  [[nodiscard]] const LoggedNode& first_step_of(const Node& aggregate) const;
  /// Whether the line only refers to an earlier one.
  [[nodiscard]] bool is_repeat(int line) const {
    return texts_[line].substr(plan_text::indent_of(texts_[line])).starts_with("Reused");
  }

  /// Visits each line that has rows of its own: Spark's node, and ours.
  void for_each_line(const std::function<void(const LoggedNode& logged, const NodePtr& ours)>& visit) const;

 private:
  plan_text::Texts texts_;
};

}  // namespace joinsim::eventlog
