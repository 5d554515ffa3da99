#pragma once

#include <map>
#include <optional>
#include <vector>

#include "eventlog/application.h"

namespace joinsim::eventlog {

/// One query's plan, with what its stages measured.
class QueryRun {
 public:
  /// A stage, and the exchange or root whose input it computed.
  struct Part {
    int id;
    const Stage* stage;
    const LoggedNode* root;
    const Stage* sampling = nullptr;  // before a range shuffle, Spark computes its input once more to sample it
  };

  QueryRun(const Application& application, const Query& query);

  [[nodiscard]] const Query& query() const { return query_; }
  [[nodiscard]] const LoggedNode& plan() const { return query_.fullest_plan(); }

  /// In order of submission.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  /// The stages that ran the node; for an exchange, those that computed its input.
  [[nodiscard]] std::vector<const Stage*> stages_of(const LoggedNode& node) const;

  [[nodiscard]] std::vector<const Part*> parts_of(const LoggedNode& node) const;
  /// Whether some task of this query counted anything for it.
  [[nodiscard]] bool has_run(const LoggedNode& node) const;

  /// Nothing if it was not measured, by this query or by an earlier one whose output it uses. Of a stage that did not
  /// finish, it is scaled up to all of the stage's tasks.
  [[nodiscard]] std::optional<double> metric(const LoggedNode& node, Metric metric) const;

  /// The rows that the node put out, or else those that it was given.
  [[nodiscard]] std::optional<double> rows(const LoggedNode& node) const;

  /// The rows that each task of `reader`'s stage took from `exchange`, by task; empty if the log does not show it.
  [[nodiscard]] std::vector<double> rows_by_task(const LoggedNode& reader, const LoggedNode& exchange) const;

 private:
  void split(const LoggedNode& node, const LoggedNode* root, std::vector<const LoggedNode*>& subqueries);
  [[nodiscard]] const LoggedNode* root_of(const Stage& stage) const;
  [[nodiscard]] std::optional<double> measured_earlier(AccumulatorId id) const;
  void set_sampling_stages_aside();

  const Application& application_;
  const Query& query_;
  std::vector<Part> parts_;
  std::map<const LoggedNode*, const LoggedNode*> roots_;   // of every node
  std::map<AccumulatorId, const LoggedNode*> exchanges_;   // the first with that accumulator: the others reuse it
  std::multimap<AccumulatorId, const LoggedNode*> users_;  // the roots whose stages update it
};

/// The sum of one of the tasks' figures.
template <typename Figure>
Figure total(const std::vector<const Stage*>& stages, Figure MeasuredTask::*figure) {
  Figure sum{};
  for (const Stage* stage : stages) {
    for (const auto& task : stage->tasks) sum += task.*figure;
  }
  return sum;
}

/// What a sum over the stage's successful tasks must be multiplied by to stand for each of its tasks once.
double completion_factor(const Stage& stage);

}  // namespace joinsim::eventlog
