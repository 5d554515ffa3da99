#include "eventlog/query_run.h"

#include <algorithm>

namespace joinsim::eventlog {

double completion_factor(const Stage& stage) {
  return stage.planned_tasks > 0 && !stage.tasks.empty() ? stage.planned_tasks / static_cast<double>(stage.tasks.size())
                                                         : 1;
}

QueryRun::QueryRun(const Application& application, const Query& query) : application_(application), query_(query) {
  // Subqueries come last, so that an exchange which one shares with the query belongs to the query.
  std::vector<const LoggedNode*> trees{&plan()};
  std::map<std::string_view, const LoggedNode*> firsts;
  for (std::size_t i = 0; i < trees.size(); ++i) {
    const LoggedNode* tree =
        trees[i]->name == "ReusedSubquery" && !trees[i]->children.empty() ? trees[i]->children.data() : trees[i];
    const LoggedNode* first = firsts.try_emplace(tree->text, tree).first->second;
    if (tree->name == "Subquery" || first == tree) split(*tree, first, trees);
  }
  for (const int id : query.stages) {
    const auto stage = application.stages.find(id);
    if (stage == application.stages.end()) continue;
    if (const LoggedNode* root = query.is_outside_sql ? &plan() : root_of(stage->second))
      parts_.push_back({id, &stage->second, root});
  }
  set_sampling_stages_aside();
  std::ranges::stable_sort(parts_, {}, [](const Part& part) { return part.stage->submitted.value; });
}

void QueryRun::split(const LoggedNode& node, const LoggedNode* root, std::vector<const LoggedNode*>& subqueries) {
  const LoggedNode* reader = root;
  if (node.is_shuffle() || node.is_broadcast() || node.name == "InMemoryTableScan") {
    root = node.metrics.empty() ? &node : exchanges_.try_emplace(node.metrics.front().second, &node).first->second;
  }
  // A cache is filled either by a stage of its own, or by the first stage that reads it.
  const bool is_cache = node.name == "InMemoryTableScan";
  roots_[&node] = is_cache ? reader : root;
  for (const auto& [metric, id] : node.metrics) {
    const LoggedNode* user = metric == Metric::RowsRead || is_cache ? reader : root;
    const auto [first, last] = users_.equal_range(id);
    if (std::none_of(first, last, [&](const auto& entry) { return entry.second == user; })) users_.emplace(id, user);
  }
  for (const auto& child : node.children) {
    if (child.is_subquery()) {
      subqueries.push_back(&child);
    } else {
      split(child, root, subqueries);
    }
  }
}

const LoggedNode* QueryRun::root_of(const Stage& stage) const {
  std::map<const LoggedNode*, double> votes;
  for (const auto& [id, amount] : stage.metrics) {
    const auto [first, last] = users_.equal_range(id);
    for (auto user = first; user != last; ++user)
      votes[user->second] += user->second->name == "InMemoryTableScan" ? 1e-3 : 1;
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  return best == votes.end() ? nullptr : best->first;
}

void QueryRun::set_sampling_stages_aside() {
  const auto samples = [](const Part& part) { return part.root->is_shuffle() && !part.stage->writes_shuffle; };
  for (const auto& sampling : parts_) {
    if (!samples(sampling)) continue;
    for (auto& part : parts_) part.sampling = part.root == sampling.root ? sampling.stage : part.sampling;
  }
  std::erase_if(parts_, samples);
}

std::vector<const Stage*> QueryRun::stages_of(const LoggedNode& node) const {
  std::vector<const Stage*> stages;
  for (const Part* part : parts_of(node)) stages.push_back(part->stage);
  return stages;
}

std::vector<const QueryRun::Part*> QueryRun::parts_of(const LoggedNode& node) const {
  std::vector<const Part*> own;
  const auto root = roots_.find(&node);
  for (const auto& part : parts_) {
    if (root != roots_.end() && part.root == root->second) own.push_back(&part);
  }
  return own;
}

bool QueryRun::has_run(const LoggedNode& node) const {
  return std::ranges::any_of(node.metrics, [&](const auto& metric) {
    return std::ranges::any_of(parts_, [&](const Part& part) { return part.stage->metrics.contains(metric.second); });
  });
}

/// A second action on a DataFrame has the first one's plan, with the same accumulators.
std::optional<double> QueryRun::measured_earlier(AccumulatorId id) const {
  for (const auto& [number, query] : application_.queries) {
    if (number >= query_.id) break;
    if (const auto posted = query.driver_metrics.find(id); posted != query.driver_metrics.end()) return posted->second;
  }
  for (const auto& [number, stage] : application_.stages) {
    if (stage.submitted >= query_.start) break;
    if (const auto found = stage.metrics.find(id); found != stage.metrics.end()) return found->second;
  }
  return std::nullopt;
}

std::optional<double> QueryRun::metric(const LoggedNode& node, Metric metric) const {
  const auto id = node.accumulator(metric);
  if (!id) return std::nullopt;
  if (const auto posted = query_.driver_metrics.find(*id); posted != query_.driver_metrics.end()) return posted->second;
  std::optional<double> sum;
  for (const auto& part : parts_) {
    const auto found = part.stage->metrics.find(*id);
    if (found != part.stage->metrics.end()) sum = sum.value_or(0) + found->second * completion_factor(*part.stage);
  }
  if (!sum && stages_of(node).empty()) return measured_earlier(*id);
  // Tasks leave out a count that stayed at zero.
  const bool is_count = metric == Metric::Rows || metric == Metric::RowsWritten;
  return sum || !is_count || node.is_broadcast() ? sum : 0;
}

std::optional<double> QueryRun::rows(const LoggedNode& node) const {
  const auto inputs = node.inputs();
  const bool counts_its_own = node.accumulator(Metric::Rows) && !node.is_plumbing() && node.name != "ReusedExchange";
  if (const auto own = metric(node, counts_its_own ? Metric::Rows : Metric::RowsWritten)) return own;
  if (inputs.empty() || (counts_its_own && !node.is_broadcast())) return std::nullopt;
  double sum = 0;
  for (const LoggedNode* input : inputs) {
    const auto given = rows(*input);
    if (!given) return std::nullopt;
    sum += *given;
  }
  return sum;
}

std::vector<double> QueryRun::rows_by_task(const LoggedNode& reader, const LoggedNode& exchange) const {
  constexpr int kMostTasksOfAJoin = 10'000'000;
  constexpr double kClearlyMissing = 0.1;
  const auto id = exchange.accumulator(Metric::RowsRead);
  const auto stages = stages_of(reader);
  if (!id || stages.size() != 1) return {};
  const Stage& stage = *stages.front();
  const auto read = stage.rows_read.find(*id);
  if (read == stage.rows_read.end() || stage.planned_tasks > kMostTasksOfAJoin) return {};

  // A task that never finished is taken to be like those that did, and one that failed to hold what is then missing.
  const double unfinished = std::max(0.0, stage.planned_tasks - static_cast<double>(stage.tasks.size()));
  const double usual = stage.metrics.at(*id) / static_cast<double>(stage.tasks.size());
  std::vector<double> by_task(stage.planned_tasks, usual);
  const auto set = [&](int index, double count) {
    if (index < stage.planned_tasks) by_task[index] = count;
  };
  for (const auto& task : stage.tasks) set(task.index, 0);
  for (const auto& [index, count] : read->second) set(index, count);
  if (unfinished == 0) return by_task;
  const double written = rows(exchange).value_or(0), missing = written - usual * stage.planned_tasks;
  if (missing < written * kClearlyMissing) return by_task;
  if (!stage.failed_task && unfinished > 1) return {};
  set(stage.failed_task.value_or(static_cast<int>(std::ranges::find(by_task, usual) - by_task.begin())),
      usual + missing);
  return by_task;
}

}  // namespace joinsim::eventlog
