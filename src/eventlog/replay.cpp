#include "eventlog/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.h"
#include "core/parallel.h"
#include "eventlog/inspection.h"
#include "eventlog/logged_cluster.h"
#include "eventlog/observations.h"
#include "eventlog/table_sizes.h"
#include "eventlog/tables_json.h"

namespace joinsim::eventlog {
namespace {

using Json = nlohmann::ordered_json;

/// A stage outside SQL is one source whose rows nobody counted.
Query query_for(int id, const Stage& stage) {
  return {.id = id,
          .description = "outside SQL",
          .start = stage.submitted,
          .end = stage.end,
          .has_ended = true,
          .plans = {{"Scan", "Scan ExistingRDD[]"}},
          .stages = {id},
          .is_outside_sql = true};
}

Replay replay_on(const LoggedCluster& cluster, const Application& application, const QueryRun& run) {
  const Query& logged = run.query();
  LoggedQuery query(run);
  Sources sources(query, application);
  const HotKeys hot_keys = fit_keys(query, sources);
  const std::string name = fmt::format("{} {}", logged.is_outside_sql ? "stage" : "query", logged.id);
  Json json{{"name", name}, {"description", logged.description}};
  fit_table_sizes(query, sources, cluster.write(logged, json));
  json["tables"] = tables_json(sources);
  json["plan"] = plan_text::lines_in(query.lines.text);
  Json observed = Json::object();
  write_rows(query, sources, observed);
  std::vector<MeasuredStage> stages = write_stages(query, hot_keys, cluster.slots(), observed);
  json["observed"] = std::move(observed);

  const std::string outcome = outcome_of(logged);
  if (outcome != "ok")
    query.notes.insert(query.notes.begin(), "The query did not finish, so the sizes that it shows are lower bounds");
  Replay replay{name,
                scenario::Document(std::move(json)),
                logged.start - cluster.start(),
                logged.elapsed(),
                std::move(stages),
                query.reading.joins,
                query.reading.joins,
                logged.is_outside_sql ? std::vector<std::string>() : query.notes,
                outcome != "ok",
                outcome};
  for (auto& [number, join] : replay.first_joins) {
    const plan_text::JoinText first =
        plan_text::join_text(counterpart(*query.lines.nodes[join.line], logged.plans.front()).text);
    join = {join.line, first.algorithm, first.build};
  }
  return replay;
}

}  // namespace

bool Replay::is_modelled() const {
  return std::ranges::all_of(stages, [](const MeasuredStage& stage) {
    return std::ranges::all_of(stage.stated, [](const StatedTime& stated) { return stated.is_python; });
  });
}

Replay replay_of(const Application& application, const Query& query) {
  const QueryRun run(application, query);
  return replay_on(LoggedCluster(application, {&run}), application, run);
}

std::vector<Replay> replays_beside(const Application& application, const Query& query) {
  constexpr std::size_t kMost = 16;
  std::vector<const Query*> others;
  for (const auto& [id, other] : application.queries) {
    if (id != query.id && outcome_of(other) == "ok" && !joins_of(other.fullest_plan()).empty())
      others.push_back(&other);
  }
  std::ranges::stable_sort(others, std::greater(), [](const Query* other) { return other->elapsed().value; });
  others.resize(std::min(others.size(), kMost));
  std::vector<Replay> replays;
  for (const Query* other : others) {
    try {
      replays.push_back(replay_of(application, *other));
    } catch (const InputError&) {
      // Nobody asked about it.
    }
  }
  return replays;
}

std::vector<Replay> replays_of(const Application& application) {
  std::deque<Query> outside;
  std::deque<QueryRun> runs;
  std::set<int> in_sql;
  for (const auto& [id, query] : application.queries) {
    if (runs.emplace_back(application, query).parts().empty()) {
      runs.pop_back();
    } else {
      in_sql.insert(query.stages.begin(), query.stages.end());
    }
  }
  for (const auto& [id, stage] : application.stages) {
    if (!in_sql.contains(id) && !stage.tasks.empty())
      runs.emplace_back(application, outside.emplace_back(query_for(id, stage)));
  }
  if (runs.empty()) throw InputError("", "nothing in the log ran a task");
  std::vector<const QueryRun*> ordered;
  ordered.reserve(runs.size());
  for (const QueryRun& run : runs) ordered.push_back(&run);
  std::ranges::stable_sort(ordered, {}, [](const QueryRun* run) { return run->query().start.value; });
  const LoggedCluster cluster(application, ordered);
  std::vector<std::optional<Replay>> made(ordered.size());
  parallel_for(ordered.size(), [&](std::size_t i) { made[i] = replay_on(cluster, application, *ordered[i]); });
  std::vector<Replay> replays;
  replays.reserve(made.size());
  for (auto& replay : made) replays.push_back(std::move(*replay));
  return replays;
}

}  // namespace joinsim::eventlog
