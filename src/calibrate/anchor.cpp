#include "calibrate/anchor.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "advise/candidates.h"
#include "advise/plan_facts.h"
#include "calibrate/measurements.h"
#include "calibrate/pauses.h"
#include "prepare/printed_plan.h"
#include "scenario/json_text.h"

namespace joinsim::calibrate {
namespace {

using Json = nlohmann::ordered_json;
using eventlog::MeasuredStage;
using eventlog::MeasuredTask;
using scenario::figure;

/// Each query waits for the last one that had ended when it began. That may be wrong of queries in several threads.
std::vector<scenario::Member> members_for(const std::vector<eventlog::Replay>& replays) {
  std::vector<scenario::Member> members;
  for (const eventlog::Replay& replay : replays) {
    scenario::Member member{replay.scenario, replay.name, std::nullopt, replay.start};
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Seconds idle = replay.start - replays[i].start - replays[i].elapsed;
      if (idle.value > -1e-6 && idle <= member.pause) member.after = i, member.pause = std::max(idle, Seconds());
    }
    members.push_back(std::move(member));
  }
  return members;
}

/// Sets a factor of a logged stage. True if that changed it by more than `tolerance`.
bool scale_by(Json& stage, const char* key, double times, double least, double most, double tolerance) {
  const double before = stage.value(key, 1.0), after = std::clamp(before * times, least, most);
  if (std::abs(after / before - 1) <= tolerance) return false;
  stage[key] = figure(after);
  return true;
}

class Anchorer {
 public:
  Anchorer(const std::vector<eventlog::Replay>& replays, const std::vector<eventlog::Replay>& beside,
           const advise::Context& context)
      : replays_(replays),
        beside_(beside),
        context_(context),
        evaluator_(context),
        members_(members_for(replays)),
        queries_(replays.size()) {
    evaluator_.in_parallel(replays.size(), [&](std::size_t i) {
      queries_[i] = within(replays[i].name, [&] { return unanchored(replays[i], context).json(); });
      queries_[i]["observed"]["start"] = figure(first_pause(replays[i]).value);
    });
  }

  Anchored run() {
    constexpr int kMostRounds = 5;
    simulate();
    make_it_run_as_logged();
    fit_costs();
    for (int round = 0; round < kMostRounds; ++round) {
      simulate();
      make_it_run_as_logged();
      if (!for_each_query(&Anchorer::close_gaps)) break;
    }
    for_each_query(&Anchorer::record_model);
    return {assembled(), {notes_.begin(), notes_.end()}};
  }

 private:
  using Step = bool (Anchorer::*)(const eventlog::Replay&, const advise::Trial&, Json&);

  /// True if the step changed any.
  bool for_each_query(Step step) {
    bool has_changed = false;
    for (std::size_t i = 0; i < queries_.size(); ++i)
      has_changed |= (this->*step)(replays_[i], trials_[i], queries_[i]);
    return has_changed;
  }

  scenario::Document assembled() {
    for (std::size_t i = 0; i < queries_.size(); ++i)
      members_[i].document = members_[i].document.with_json(queries_[i]);
    return members_.size() == 1 ? members_[0].document : scenario::application_of("the application", members_);
  }

  void simulate() { trials_ = evaluator_.simulate_each(assembled()); }

  void set(Json& query, const advise::Edit& edit) const {
    query = members_[0].document.with_json(std::move(query)).with(edit.first, edit.second).json();
  }

  void make_it_run_as_logged() {
    constexpr int kMostRepairs = 8;
    for (int repair = 0;
         repair < kMostRepairs && (for_each_query(&Anchorer::lift_limit) ||
                                   for_each_query(&Anchorer::outlast_timeout) || for_each_query(&Anchorer::keep_joins));
         ++repair)
      simulate();
  }

  /// A query that Spark finished had room for what it did, whatever the model makes of its sizes.
  bool lift_limit(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    constexpr double kSpare = 1.25;
    if (replay.failed || trial.succeeds()) return false;
    const sim::Failure& failure = *trial.prediction.failure;
    const auto* task = std::get_if<sim::place::InTask>(&failure.where);
    const auto logged = task != nullptr ? trial.prediction.stages[task->stage].logged : std::nullopt;
    if (logged && trial.prediction.outcome == sim::Outcome::ExecutorOom) {
      const double lack = std::clamp(failure.needed / std::max(failure.available, Bytes(1)), 1.2, 1e3);
      return scale_by(query["observed"]["stages"][*logged], "room", lack * kSpare, 1e-3, 1e6, 0);
    }
    const auto move = advise::limit_move(trial);
    if (!move) return false;
    notes_.insert(
        fmt::format("The replay needs more of {} than the log shows, so it was raised", move->margin.setting));
    for (Json& each : queries_) set(each, {move->margin.setting, move->margin.safe_value});
    return true;
  }

  /// A broadcast that timed out has no logged time, but it would have taken longer than the limit.
  bool outlast_timeout(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    constexpr double kPast = 1.05;
    if (replay.outcome != name_of(sim::Outcome::BroadcastTimeout) || !trial.succeeds()) return false;
    const Seconds limit = trial.prepared.scenario.conf.get(spark::kBroadcastTimeout) * kPast;
    for (const sim::StageResult& simulated : trial.prediction.stages) {
      if (!simulated.logged || simulated.modelled.build.value <= 0) continue;
      const MeasuredStage& measured = replay.stages[*simulated.logged];
      if (measured.publish.value > 0) continue;
      Json& stage = query["observed"]["stages"][*simulated.logged];
      if (!measured.is_finished())
        return scale_by(stage, "pace", std::max(limit / (simulated.end - simulated.start), kPast), 1e-6, 1e6, 0);
      return std::exchange(stage["build"], figure(limit.value)) != figure(limit.value);
    }
    return false;
  }

  /// Spark rounds a block's size up by as much as a tenth, which can decide whether AQE splits a partition.
  static bool tip_skew(const advise::Trial& trial, const NodePtr& join, bool is_split, Json& query) {
    constexpr double kRounding = 1.05;
    bool has_changed = false;
    for (const Side side : {Side::Left, Side::Right}) {
      const sim::StageResult* shuffle = advise::shuffle_into(trial.prediction, join, side);
      if (shuffle == nullptr || !shuffle->logged || advise::skew_of(trial.prediction, join, side) < 2) continue;
      Json& stage = query["observed"]["stages"][*shuffle->logged];
      if (!stage.contains("reported"))
        has_changed |= scale_by(stage, "reported", is_split ? kRounding : 1 / kRounding, 0, 2, 0);
    }
    return has_changed;
  }

  /// AQE left a join as it was and the replay does not, so the query must have had a hint.
  bool keep_joins(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    bool has_changed = false;
    for (const auto& [number, node] : advise::joins_of(trial.prediction.final_plan)) {
      const auto last = replay.last_joins.find(number);
      if (replay.failed || last == replay.last_joins.end()) continue;
      if (node->as<Join>()->skew != last->second.is_skew_split)
        has_changed |= tip_skew(trial, node, last->second.is_skew_split, query);
      if (trial.prepared.scenario.hints.contains(number)) continue;
      const JoinAlgorithm logged = last->second.algorithm;
      if (node->as<Join>()->algorithm == logged || replay.first_joins.at(number).algorithm != logged) continue;
      set(query, prepare::hint_edit(number, prepare::hint_for(logged), last->second.build.value_or(Side::Right)));
      has_changed = true;
    }
    return has_changed;
  }

  /// The log's other queries ran on the same machines, and do kinds of work that a what-if may bring to this one.
  [[nodiscard]] std::vector<model::Measurement> measurements_beside() const {
    std::vector<std::vector<model::Measurement>> each(beside_.size());
    evaluator_.in_parallel(beside_.size(), [&](std::size_t i) {
      if (const auto trial = advise::Evaluator(context_).attempt(unanchored(beside_[i], context_)))
        each[i] = measurements_of(beside_[i], *trial, context_.model, Purpose::Anchor);
    });
    std::vector<model::Measurement> all;
    for (const auto& some : each) all.insert(all.end(), some.begin(), some.end());
    return all;
  }

  /// The costs share the tasks' time out among the kinds of work, which a what-if changes unequally.
  void fit_costs() {
    std::vector<model::Measurement> measurements;
    for (std::size_t i = 0; i < trials_.size(); ++i)
      std::ranges::copy(measurements_of(replays_[i], trials_[i], context_.model, Purpose::Anchor),
                        std::back_inserter(measurements));
    constexpr model::Trust kLoose{.common = 0.5, .each = 0.3, .noise = 0.15},
        kTight{.common = 0.1, .each = 0.1, .noise = 0.1};
    const std::vector<model::Measurement> others = measurements_beside();
    costs_ = model::fit_costs(others, context_.model.costs, kLoose).costs;
    costs_ = model::fit_costs(measurements, costs_, others.empty() ? kLoose : kTight).costs;
    costs_[model::Cost::Crowding] = 0;  // It is in the logged times.
    Json costs;
    for (const model::Cost cost : model::kAllCosts)
      costs[std::string(model::describe(cost).name)] = figure(costs_[cost]);
    for (Json& query : queries_) query["observed"]["costs"] = costs;
    for_each_query(&Anchorer::state_times);
  }

  /// What a stage does that is not modelled takes up the time that the model leaves.
  bool state_times(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    for (const auto& [id, measured] : paired_stages(replay, trial.prediction)) {
      const std::vector<double>& work = trial.prediction.stages[id].work;
      double left = 0;
      for (const MeasuredTask& task : measured->tasks) left += (task.run_time - task.fetch_wait).value;
      left *= measured->planned_tasks / std::max(1.0, static_cast<double>(measured->tasks.size()));
      for (const model::Cost cost : model::kAllCosts)
        left -= model::describe(cost).is_task_cpu() ? work[static_cast<std::size_t>(cost)] * costs_[cost] : 0;
      for (const eventlog::StatedTime& stated : measured->stated) {
        const double each = std::max(left, 0.0) / static_cast<double>(measured->stated.size()) / stated.times;
        set(query, {stated.key, each < 1e-3 ? fmt::format("{:.4g}ns", each * 1e9) : fmt::format("{:.4g}s", each)});
      }
    }
    return true;
  }

  bool close_gaps(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    constexpr double kWorthCorrecting = 0.05;
    bool has_changed = false;
    const Pauses pauses = pauses_of(replay, trial.prediction);
    query["observed"]["end"] = figure(pauses.end.value);
    for (const sim::StageResult& simulated : trial.prediction.stages) {
      if (!simulated.logged || !replay.stages[*simulated.logged].is_finished()) continue;
      Json& stage = query["observed"]["stages"][*simulated.logged];
      const double pause = figure(pauses.before.at(*simulated.logged).value);
      has_changed |= std::abs(pause - stage.value("pause", 0.0)) > 1e-3 * replay.elapsed.value;
      stage["pause"] = pause;
      has_changed |= match_spill(simulated, replay.stages[*simulated.logged], stage);
      // The tasks' logged times hold their waits for links and disks, which the simulation adds again.
      const Seconds took = trial.prepared.scenario.logged.stages[*simulated.logged].task_time();
      const double share = stage.value("own_share", 1.0);
      if (took > replay.elapsed * kWorthCorrecting) quicken_rate(simulated, took, trial.prepared.scenario.cluster);
      if (took.value > 0 && trial.succeeds())
        has_changed |= scale_by(stage, "own_share", 1 + (took - simulated.time.total()) / took / share, 0.02, 1, 0.004);
    }
    return has_changed;
  }

  /// A rate that was read off the log is too slow if a stage's waits for it outlast the stage's tasks.
  void quicken_rate(const sim::StageResult& stage, Seconds took, const scenario::Cluster& hardware) {
    constexpr double kMostWaiting = 0.8;
    const bool writes = stage.work[static_cast<std::size_t>(model::Cost::WriteByte)] > 0;
    for (const auto& [activity, key, rate] : {std::tuple(sim::Activity::Network, "network", hardware.network),
                                              std::tuple(sim::Activity::Disk, "disk", hardware.disk),
                                              std::tuple(sim::Activity::Storage, writes ? "storage_write" : "storage",
                                                         writes ? hardware.storage_write : hardware.storage)}) {
      const double excess = stage.time[activity] / took / kMostWaiting;
      if (excess <= 1 || stage.time.total() <= took) continue;
      for (Json& query : queries_)
        query["cluster"][key] = fmt::format("{:.0f}MB/s", std::ceil(rate.value * excess / MiB.value));
    }
  }

  /// The stage's memory decides whether it spills, and a factor then gives the amount.
  static bool match_spill(const sim::StageResult& simulated, const MeasuredStage& measured, Json& stage) {
    Bytes spilled;
    for (const MeasuredTask& task : measured.tasks) spilled += task.spill_disk;
    const bool spills = simulated.spill_disk.value > 0;
    if (spills && spilled.value > 0) return scale_by(stage, "spill", spilled / simulated.spill_disk, 1e-3, 1e3, 0.05);
    if (spills) return scale_by(stage, "room", 2, 1, 1e3, 0);
    const Bytes peak = simulated.peak_task_memory;
    return spilled.value > 0 && peak.value > 0 && scale_by(stage, "room", 0.5, 0.1, 1, 0);
  }

  bool record_model(const eventlog::Replay& replay, const advise::Trial& trial, Json& query) {
    constexpr double kWorthNaming = 0.2;
    Seconds played, all;
    for (const sim::StageResult& simulated : trial.prediction.stages) {
      if (!simulated.logged) continue;
      Json& stage = query["observed"]["stages"][*simulated.logged];
      const scenario::Modelled& model = simulated.modelled;
      stage["holds"] = simulated.holds;
      stage["modelled"] = {{"time", figure(model.time.value)},
                           {"longest", figure(model.longest.value)},
                           {"tasks", model.tasks},
                           {"rows", figure(model.rows)}};
      for (const auto& [activity, share] : model.shares) stage["modelled"]["shares"][activity] = share;
      if (model.build.value > 0) stage["modelled"]["build"] = figure(model.build.value);
      const MeasuredStage& measured = replay.stages[*simulated.logged];
      const Seconds took = trial.prepared.scenario.logged.stages[*simulated.logged].task_time();
      played += took;
      if (!measured.is_finished() || model.time.value <= 0) continue;
      const Seconds usual = usual_time(measured, took, model.time) * stage.value("own_share", 1.0);
      stage["pace"] = figure(std::clamp(usual / model.time, 1e-6, 1e6));
    }
    for (const scenario::LoggedStage& logged : trial.prepared.scenario.logged.stages) all += logged.task_time();
    if (played < all * (1 - kWorthNaming) && !replay.failed)
      notes_.insert(
          fmt::format("In {}, {} of the tasks' time is in stages that the replay does not run. It counts as pauses, "
                      "which no what-if changes",
                      replay.name, format_share(1 - played / all)));
    return true;
  }

  const std::vector<eventlog::Replay>&replays_, &beside_;
  const advise::Context& context_;
  advise::Evaluator evaluator_;
  std::vector<scenario::Member> members_;
  std::vector<Json> queries_;  // the members' scenarios, as far as they are anchored
  std::vector<advise::Trial> trials_;
  model::Work costs_;
  std::set<std::string> notes_;
};

}  // namespace

scenario::Document unanchored(const eventlog::Replay& replay, const advise::Context& context) {
  return prepare::reconciled(replay.scenario, *context.tables, replay.first_joins);
}

Anchored anchored(const std::vector<eventlog::Replay>& replays, const std::vector<eventlog::Replay>& beside,
                  const advise::Context& context) {
  return Anchorer(replays, beside, context).run();
}

}  // namespace joinsim::calibrate
