#include "sim/simulate.h"

#include <deque>

#include "core/error.h"
#include "sim/query_run.h"
#include "sim/totals.h"

namespace joinsim::sim {
namespace {

void check_startup_settings(const Conf& application, const Conf& session) {
  for (const Setting* setting : modelled_settings()) {
    if (setting->is_startup_only() && application.spelling(*setting) != session.spelling(*setting)) {
      throw InputError(setting->name(), "Spark reads it at start-up, so it cannot differ from query to query",
                       "Give every query the same value");
    }
  }
}

Played play(const std::vector<Submission>& submissions, const model::CostModel& model, const Options& options,
            bool stops_at_failure) {
  const scenario::Scenario& application = submissions.front().scenario;
  Cluster cluster(application, model, options);
  Scheduler scheduler(cluster);
  std::deque<QueryRun> runs;
  std::size_t running = submissions.size(), played_runs = running;
  for (const Submission& submission : submissions) {
    if (&submission.scenario != &application) check_startup_settings(application.conf, submission.scenario.conf);
    runs.emplace_back(cluster, scheduler, submission, [&, place = runs.size()] {
      if (stops_at_failure && runs[place].has_failed()) {
        played_runs = place + 1;
        return cluster.loop.stop();
      }
      if (--running == 0) cluster.loop.stop();
      for (std::size_t next = place + 1; next < submissions.size(); ++next) {
        if (submissions[next].after == place) runs[next].begin_after(submissions[next].at);
      }
    });
    if (!submission.after) runs.back().begin_after(submission.at);
  }
  cluster.loop.run();
  Played played{
      {}, cluster.executors.core_time_since({}), cluster.executors.host_time_since({}), cluster.made.caches()};
  played.queries.reserve(played_runs);
  for (std::size_t i = 0; i < played_runs; ++i) played.queries.push_back(runs[i].summary());
  return played;
}

/// A loss may be set at a share of the undisturbed run, so that comes first.
Played play_with_losses(const std::vector<Submission>& submissions, const model::CostModel& model,
                        const Options& options, bool stops_at_failure = false) {
  Played played = play(submissions, model, options, stops_at_failure);
  if (submissions.front().scenario.cluster.losses.empty()) return played;
  Options with_losses = options;
  with_losses.undisturbed = Seconds();
  for (const Prediction& each : played.queries)
    with_losses.undisturbed = std::max(*with_losses.undisturbed, each.start + each.seconds);
  return play(submissions, model, with_losses, stops_at_failure);
}

}  // namespace

std::vector<Prediction> simulate_together(const std::vector<Submission>& submissions, const model::CostModel& model,
                                          const Options& options) {
  return submissions.empty() ? std::vector<Prediction>() : play_with_losses(submissions, model, options).queries;
}

Prediction simulate_application(const std::vector<Submission>& submissions, const model::CostModel& model,
                                const Options& options) {
  return totals_of(play_with_losses(submissions, model, options), submissions);
}

Prediction simulate_script(std::vector<Submission> steps, const model::CostModel& model, const Options& options) {
  for (std::size_t i = 1; i < steps.size(); ++i) steps[i].after = i - 1;
  Played played = play_with_losses(steps, model, options, true);
  profile::Context guesses{steps.front().scenario};
  for (std::size_t i = 0; i < played.queries.size(); ++i) {
    if (!steps[i].gives_result || !played.queries[i].changes.empty()) played.queries[i].output_rows = 0;
    for (const scenario::Assumption& assumption : played.queries[i].assumed) guesses.note(assumption);
  }
  const Seconds planning = played.queries.front().planning;
  Prediction all = totals_of(std::move(played), steps);
  for (const ChangeResult& change : all.changes) all.output_rows += change.changed_rows + change.inserted_rows;
  all.planning = planning;
  all.assumed = std::move(guesses.assumed);
  all.is_script = true;
  return all;
}

Prediction simulate(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
                    const Options& options) {
  return std::move(simulate_together({{scenario, optimized}}, model, options).front());
}

}  // namespace joinsim::sim
