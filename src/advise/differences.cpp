#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "advise/commands.h"
#include "plan/shape.h"
#include "scenario/application.h"

namespace joinsim::advise {
namespace {

constexpr double kNoticeableChange = 1.1;

bool is_unlike(double a, double b) { return std::max(a, b) > kNoticeableChange * std::min(a, b); }

/// Pairs two runs' things by their keys. `differ` is asked only of those that both have.
template <typename State, typename Differ>
std::vector<Difference> paired(const std::map<std::string, State>& before, std::map<std::string, State> after,
                               Differ differ) {
  std::vector<Difference> found;
  for (const auto& [key, state] : before) {
    const auto other = after.extract(key);
    if (other.empty()) {
      found.push_back({key, state});
    } else if (differ(state, other.mapped())) {
      found.push_back({key, state, other.mapped()});
    }
  }
  for (const auto& [key, state] : after) found.push_back({key, {}, state});
  return found;
}

std::map<std::string, Difference::Setting> settings_in(const scenario::Document& document) {
  std::map<std::string, Difference::Setting> settings;
  const auto conf = document.json().value("conf", nlohmann::ordered_json::object());
  for (const auto& entry : conf.items())
    settings[entry.key()] = {entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump()};
  return settings;
}

/// Each table as the query that reads most of it saw it.
std::map<std::string, Difference::Input> inputs_in(const scenario::Document& document) {
  std::map<std::string, Difference::Input> inputs;
  for (const scenario::Member& member : scenario::members_of(document)) {
    for (const scenario::Table& table : member.document.load().tables) {
      if (Difference::Input& input = inputs[table.name]; table.size >= input.size)
        input = {table.size, table.rows, table.files};
    }
  }
  return inputs;
}

/// Two runs number their queries differently, so queries pair up by their descriptions, and then by their order.
std::vector<std::string> query_prefixes(const Run& run) {
  if (run.prediction.queries.empty()) return {""};
  std::vector<std::string> prefixes;
  std::map<std::string, int> seen;
  for (const sim::QuerySummary& query : run.prediction.queries) {
    const std::string title = query.description.empty() ? "query" : query.description;
    prefixes.push_back(++seen[title] == 1 ? title + ": " : fmt::format("{} ({}): ", title, seen[title]));
  }
  return prefixes;
}

const NodePtr& plan_at(const sim::Prediction& prediction, std::size_t query) {
  return prediction.queries.empty() ? prediction.final_plan : prediction.queries[query].final_plan;
}

std::map<std::string, Difference::Plan> plans_in(const Run& run) {
  std::map<std::string, Difference::Plan> plans;
  for (const std::string& prefix : query_prefixes(run))
    plans.emplace(prefix + "joins", Difference::Plan{plan_at(run.prediction, plans.size())});
  return plans;
}

std::map<std::string, Difference::Stage> stages_in(const Run& run) {
  const std::vector<std::string> prefixes = query_prefixes(run);
  const sim::Prediction& prediction = run.prediction;
  std::map<std::string, Difference::Stage> stages;
  for (const sim::StageResult& stage : prediction.stages) {
    const std::size_t own = prediction.queries.empty() ? 0 : prediction.queries[stage.query].name.size() + 2;
    const std::string name = prefixes[stage.query] + stage.name.substr(own);
    std::string key = name;
    for (int nth = 2; stages.contains(key); ++nth) key = fmt::format("{} ({})", name, nth);
    stages[key] = {stage.end - stage.start, stage.longest_task, stage.tasks, stage.spill_disk};
  }
  return stages;
}

double seconds_moved(const Difference& difference) {
  const auto takes = [](const Difference::State& state) {
    const auto* stage = std::get_if<Difference::Stage>(&state);
    return stage != nullptr ? stage->takes.value : 0;
  };
  return std::abs(takes(difference.after) - takes(difference.before));
}

}  // namespace

std::vector<Difference> differences(const Run& before, const Run& after) {
  constexpr std::size_t kMostStages = 12;
  constexpr double kOfRun = 0.01;
  auto stages = paired(stages_in(before), stages_in(after),
                       [](const auto& a, const auto& b) { return is_unlike(a.takes.value, b.takes.value); });
  std::erase_if(
      stages, [&](const Difference& stage) { return seconds_moved(stage) < kOfRun * before.prediction.seconds.value; });
  std::ranges::stable_sort(stages, std::greater(), seconds_moved);
  stages.resize(std::min(stages.size(), kMostStages));
  std::vector<Difference> all;
  for (const std::vector<Difference>&some :
       {paired(inputs_in(before.document), inputs_in(after.document),
               [](const auto&a, const auto&b) {
                 return is_unlike(a.size.value, b.size.value) || is_unlike(a.rows, b.rows) ||
                        is_unlike(a.files, b.files);
               }),
        paired(settings_in(before.document), settings_in(after.document),
               [](const auto&a, const auto&b) { return a.value != b.value; }),
        paired(plans_in(before), plans_in(after),
               [](const auto&a, const auto&b) { return shape_of(a.plan).joins != shape_of(b.plan).joins; }),
        stages})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace joinsim::advise
