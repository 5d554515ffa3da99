#include "calibrate/pauses.h"

#include <algorithm>

namespace joinsim::calibrate {
namespace {

const eventlog::MeasuredStage* measured_as(const sim::StageResult& stage, const eventlog::Replay& replay) {
  return stage.logged && replay.stages[*stage.logged].is_finished() ? &replay.stages[*stage.logged] : nullptr;
}

/// When its output was there: in the log, or else in the simulation.
Seconds output_time(const sim::StageResult& stage, const eventlog::Replay& replay, const sim::Prediction& prediction) {
  const eventlog::MeasuredStage* measured = measured_as(stage, replay);
  return measured != nullptr ? measured->end + measured->build + measured->publish
                             : stage.end + stage.driver_time - prediction.start;
}

/// Stages that were ready at almost one moment race for the slots, so they keep the order that they had.
void keep_order(const eventlog::Replay& replay, const sim::Prediction& prediction, Pauses& pauses) {
  constexpr Seconds kAlmostTogether{0.1}, kClearlyLater{0.002};
  std::map<std::size_t, const sim::StageResult*> in_logged_order;
  for (const sim::StageResult& stage : prediction.stages) {
    if (measured_as(stage, replay) != nullptr && !stage.sampled_by) in_logged_order[*stage.logged] = &stage;
  }
  Seconds before;
  for (const auto& [place, stage] : in_logged_order) {
    Seconds& pause = pauses.before.at(place);
    const Seconds lead = before - stage->start - pause;
    if (lead > Seconds() - kClearlyLater && lead < kAlmostTogether) pause += lead + kClearlyLater;
    before = stage->start + pause;
  }
}

}  // namespace

Seconds first_pause(const eventlog::Replay& replay) {
  std::optional<Seconds> first;
  for (const eventlog::MeasuredStage& stage : replay.stages) {
    if (!stage.tasks.empty()) first = std::min(first.value_or(stage.ready), stage.ready);
  }
  return std::max(first.value_or(Seconds()), Seconds());
}

Pauses pauses_of(const eventlog::Replay& replay, const sim::Prediction& prediction) {
  Pauses pauses;
  const std::vector<sim::StageResult>& stages = prediction.stages;
  Seconds last = first_pause(replay);
  for (const sim::StageResult& stage : stages) {
    last = std::max(last, output_time(stage, replay, prediction));
    const eventlog::MeasuredStage* measured = measured_as(stage, replay);
    if (measured == nullptr) continue;
    std::vector<int> awaited = stage.parents;
    if (stage.released_by) awaited.push_back(*stage.released_by);
    Seconds since = first_pause(replay);
    for (const int id : awaited) since = std::max(since, output_time(stages[id], replay, prediction));
    Seconds pause = std::max(measured->ready - since, Seconds());
    // A stage and its sample are submitted together, so the sample takes both their pauses.
    if (stage.sampled_by && measured_as(stages[*stage.sampled_by], replay) != nullptr) {
      const sim::StageResult& sample = stages[*stage.sampled_by];
      pauses.before[*sample.logged] += std::max(measured->ready - output_time(sample, replay, prediction), Seconds());
      pause = Seconds();
    }
    pauses.before[*stage.logged] += pause;
  }
  keep_order(replay, prediction, pauses);
  if (!replay.failed) pauses.end = std::max(replay.elapsed - last, Seconds());
  return pauses;
}

}  // namespace joinsim::calibrate
