#include "sim/simulate.h"

#include <deque>

#include "core/error.h"
#include "sim/query_run.h"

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

std::vector<Prediction> play(const std::vector<Submission>& submissions, const model::CostModel& model,
                             const Options& options) {
  const scenario::Scenario& application = submissions.front().scenario;
  Cluster cluster(application, model, options);
  Scheduler scheduler(cluster);
  std::deque<QueryRun> runs;
  std::size_t running = submissions.size();
  for (const Submission& submission : submissions) {
    if (&submission.scenario != &application) check_startup_settings(application.conf, submission.scenario.conf);
    runs.emplace_back(cluster, scheduler, submission, [&] {
      if (--running == 0) cluster.loop.stop();
    });
  }
  cluster.loop.run();
  std::vector<Prediction> predictions;
  predictions.reserve(runs.size());
  for (QueryRun& run : runs) predictions.push_back(run.summary());
  return predictions;
}

}  // namespace

std::vector<Prediction> simulate_together(const std::vector<Submission>& submissions, const model::CostModel& model,
                                          const Options& options) {
  if (submissions.empty()) return {};
  std::vector<Prediction> predictions = play(submissions, model, options);
  if (submissions.front().scenario.cluster.losses.empty()) return predictions;
  Options with_losses = options;
  with_losses.undisturbed = Seconds();
  for (const Prediction& each : predictions)
    with_losses.undisturbed = std::max(*with_losses.undisturbed, each.start + each.seconds);
  return play(submissions, model, with_losses);
}

Prediction simulate(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
                    const Options& options) {
  return std::move(simulate_together({{scenario, optimized}}, model, options).front());
}

}  // namespace joinsim::sim
