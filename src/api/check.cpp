#include "api/check.h"

#include <nlohmann/json.hpp>

#include "report/json.h"
#include "scenario/json_text.h"

namespace joinsim::api {
namespace {

using report::Json;
namespace breach = report::breach;

void add_strategies(const Json& shape, std::vector<std::string>& joins) {
  if (shape.is_null()) return;
  for (const Json& join : shape.at("joins")) {
    const Json& build = join.at("build");
    joins.push_back(join.at("operator").get<std::string>() +
                    (build.is_null() ? "" : " (builds " + build.get<std::string>() + ")"));
  }
}

/// Each join's strategy after AQE. It reads an answer's JSON, which is all that a baseline keeps.
std::vector<std::string> strategies_in(const Json& answer) {
  std::vector<std::string> joins;
  const Json queries = answer.value("queries", Json::array());
  for (const Json& query : queries) add_strategies(query.at("plan"), joins);
  if (!queries.empty()) return joins;
  add_strategies(answer.at("plan").at("final"), joins);
  for (const Json& subquery : answer.value("subqueries", Json::array()))
    add_strategies(subquery.at("plan").at("final"), joins);
  return joins;
}

breach::OtherJoins difference(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  breach::OtherJoins changed{before, {}};
  for (const std::string& join : after) {
    const auto same = std::ranges::find(changed.before, join);
    if (same == changed.before.end()) {
      changed.after.push_back(join);
    } else {
      changed.before.erase(same);
    }
  }
  return changed.before.empty() && changed.after.empty() ? breach::OtherJoins{before, after} : changed;
}

}  // namespace

Checker::Checker(const Check& check, const Workspace& workspace) : check_(check) {
  if (!(check.headroom >= 0 && check.headroom < 1))
    throw InputError("--headroom", "it must be under 100%", "Write it like 0.1 or 10%.");
  if (check.baseline) within(check.baseline->string(), [&] { read_baseline(workspace.read(*check.baseline)); });
}

void Checker::read_baseline(const std::string& text) {
  const Json json = scenario::parse_json(text);
  try {
    for (const Json& item : json.is_array() ? json : json.value("rows", Json::array({json}))) {
      const Json& answer = item.contains("after") ? item.at("after") : item;
      const Seconds time(answer.at("seconds").get<double>());
      baseline_.push_back({item.value("input", answer.at("name").get<std::string>()),
                           answer.at("outcome") == "ok" ? std::optional(time) : std::nullopt, strategies_in(answer)});
    }
  } catch (const Json::exception&) {
    baseline_.clear();
  }
  if (baseline_.empty())
    throw InputError("", "it holds no answer of joinsim's", "Make one with the same command and --format json.");
}

void Checker::add(const std::string& name, const advise::Answer& answer, std::optional<Seconds> deadline) {
  if (!check_.is_wanted && !check_.baseline) return;
  report::CheckedJob& job = jobs_.emplace_back(report::CheckedJob{name, answer});
  const sim::Prediction& prediction = answer.prediction;
  if (prediction.outcome != sim::Outcome::Ok) {
    job.breaches.emplace_back(breach::Fails{prediction.outcome});
    return;
  }
  for (const sim::Margin& margin : prediction.margins) {
    if (advise::is_within(check_.headroom, margin)) job.breaches.emplace_back(breach::NearLimit{margin});
  }
  if (deadline && prediction.seconds > *deadline) job.breaches.emplace_back(breach::Late{*deadline});
}

void Checker::compare(const Earlier& earlier, report::CheckedJob& job) const {
  job.is_in_baseline = true;
  job.seconds_before = earlier.seconds;
  const sim::Prediction& now = job.answer.prediction;
  // Whatever saves a job that failed is welcome.
  if (!earlier.seconds || now.outcome != sim::Outcome::Ok) return;
  if (const auto joins = strategies_in(*report::json_of(job.answer)); joins != earlier.joins)
    job.breaches.emplace_back(difference(earlier.joins, joins));
  if (now.seconds > *earlier.seconds * (1 + check_.headroom))
    job.breaches.emplace_back(breach::Slower{now.seconds / std::max(*earlier.seconds, Seconds(1e-3))});
}

std::optional<report::CheckResult> Checker::result() const {
  if (jobs_.empty()) return std::nullopt;
  report::CheckResult result{jobs_, check_.baseline.has_value()};
  const bool is_one_to_one = jobs_.size() == 1 && baseline_.size() == 1;
  for (report::CheckedJob& job : result.jobs) {
    const auto earlier = is_one_to_one ? baseline_.begin() : std::ranges::find(baseline_, job.name, &Earlier::name);
    if (earlier != baseline_.end()) compare(*earlier, job);
  }
  // A check that compared nothing would pass for ever.
  if (check_.baseline && std::ranges::none_of(result.jobs, &report::CheckedJob::is_in_baseline)) {
    throw InputError(check_.baseline->string(), "it holds none of these jobs",
                     "Name the inputs as they were named when it was made, such as " + baseline_.front().name + ".");
  }
  return result;
}

}  // namespace joinsim::api
