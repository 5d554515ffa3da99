#include "calibrate/measurements.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace joinsim::calibrate {
namespace {

using eventlog::MeasuredStage;
using eventlog::MeasuredTask;
using model::Cost;

/// Logs count whole milliseconds, and short stages are mostly noise, so a miss is judged against at least this.
constexpr double kStageFloor = 0.15, kPauseFloor = 0.05;

template <typename Field>
double sum_of(const MeasuredStage& stage, Field field) {
  double total = 0;
  for (const auto& task : stage.tasks) total += field(task);
  return total;
}

/// A task's slot is free once it has run, even if the driver is still fetching a large result.
double slot_time(const MeasuredTask& task) {
  return (task.result_size > MiB ? task.run_time : task.finish - task.launch).value;
}

/// The wait that depends on the network's rate, rather than on its round trips.
double bulk_fetch_wait(const MeasuredTask& task) { return task.remote_read > MiB * 4 ? task.fetch_wait.value : 0; }

double records_of(const MeasuredTask& task) { return task.input_rows + task.shuffle_read_rows; }

/// The stage's total of some time, as if cold and wild tasks had run at the usual pace for their size.
template <typename Field>
double usual_total(const MeasuredStage& stage, Field time) {
  constexpr double kWild = 2.5;
  const double mean_records = sum_of(stage, records_of) / static_cast<double>(stage.tasks.size());
  const auto size = [&](const MeasuredTask& task) { return records_of(task) + 0.1 * mean_records + 1; };
  const bool has_warm = !std::ranges::all_of(stage.tasks, &MeasuredTask::is_cold);
  std::vector<double> paces;
  for (const auto& task : stage.tasks) {
    if (!task.is_cold || !has_warm) paces.push_back(time(task) / size(task));
  }
  const auto middle = paces.begin() + static_cast<std::ptrdiff_t>((paces.size() - 1) / 2);
  std::nth_element(paces.begin(), middle, paces.end());
  return sum_of(stage, [&](const MeasuredTask& task) {
    const double usual = *middle * size(task);
    return (task.is_cold && has_warm) || (time(task) > kWild * usual && time(task) > 0.5) ? usual : time(task);
  });
}

model::Work work_of(const std::vector<double>& amounts) {
  model::Work work;
  std::ranges::copy(amounts, work.amounts.begin());
  return work;
}

/// Buckets are often stored in order, which makes sorting them nearly free, and a log does not say whether they were.
bool sorts_stored_buckets(const Node& node, bool is_under_sort = false) {
  if (const auto* scan = node.as<Scan>()) return is_under_sort && scan->bucket_tasks > 0;
  return !node.is<QueryStage>() && std::ranges::any_of(node.children, [&](const NodePtr& child) {
    return sorts_stored_buckets(*child, is_under_sort || node.is<Sort>());
  });
}

class Pairing {
 public:
  Pairing(const eventlog::Replay& replay, const advise::Trial& trial, const model::CostModel& start, Purpose purpose)
      : replay_(replay),
        trial_(trial),
        start_(start),
        purpose_(purpose),
        pairs_(paired_stages(replay, trial.prediction)) {}

  std::vector<model::Measurement> run() {
    for (const auto& [id, measured] : pairs_) {
      const sim::StageResult& simulated = trial_.prediction.stages[id];
      if (purpose_ == Purpose::Calibrate) add_pause(simulated, *measured);
      if (!is_same_work(simulated, *measured)) continue;
      const bool is_cold = std::ranges::all_of(measured->tasks, &MeasuredTask::is_cold);
      weight_ = is_cold && purpose_ == Purpose::Calibrate ? 0.05 : 1;
      if (purpose_ == Purpose::Calibrate || measured->stated.empty()) add_task_times(simulated, *measured);
      add_broadcast(simulated, *measured);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_same_work(const sim::StageResult& simulated, const MeasuredStage& measured) const {
    const double tolerance = purpose_ == Purpose::Calibrate ? 1.5 : 4;
    const auto is_near = [&](double a, double b) { return std::max(a, b) + 2 <= tolerance * (std::min(a, b) + 2); };
    return !measured.tasks.empty() && simulated.tasks > 0 && std::ssize(measured.tasks) >= measured.planned_tasks &&
           is_near(simulated.tasks, static_cast<double>(measured.tasks.size())) &&
           is_near(simulated.input_rows + 1e4, sum_of(measured, records_of) + 1e4);
  }

  void add(const model::Work& work, double seconds, double scale) {
    result_.push_back({work, seconds, scale, weight_});
  }

  void add_task_times(const sim::StageResult& simulated, const MeasuredStage& measured) {
    const double cpu = usual_total(measured, [](const MeasuredTask& task) { return task.cpu_time.value; });
    const double stated = simulated.stated_time.value;
    // Time in Python workers is no CPU time of the task, so there the whole run counts.
    const bool uses_python = simulated.work[static_cast<std::size_t>(Cost::PythonRow)] > 0;
    const double busy =
        uses_python || stated > 0
            ? usual_total(measured, [](const MeasuredTask& task) { return (task.run_time - task.fetch_wait).value; })
            : cpu;
    if (purpose_ == Purpose::Anchor || !sorts_stored_buckets(*simulated.root))
      add(work_of(simulated.work), busy - stated, busy + kStageFloor);
    if (uses_python || stated > 0) return;

    // What is left of a task's time, once waits that depend on the hardware's rates are taken out.
    const auto waited = [&](sim::Activity activity) { return simulated.time[activity].value; };
    const double wall = usual_total(measured, slot_time);
    const double bulk_fetching = sum_of(measured, bulk_fetch_wait);
    if (simulated.broadcast_wait.value > 0.05 * wall) return;
    model::Work pauses;
    const double pressure = start_.machine.heap_pressure(trial_.prepared.scenario.conf.executor_heap());
    pauses[Cost::Garbage] = cpu * pressure;
    pauses[Cost::TaskGarbage] = static_cast<double>(measured.tasks.size()) * pressure;
    pauses[Cost::DiskByte] =
        sum_of(measured, [](const MeasuredTask& task) { return (task.shuffle_write + task.spill_disk).value; });
    pauses[Cost::TaskLaunch] =
        sum_of(measured, [](const MeasuredTask& task) { return task.result_size > MiB ? 0 : 1; });
    pauses[Cost::FetchRound] =
        sum_of(measured, [](const MeasuredTask& task) { return task.remote_read.value > 0 ? 1 : 0; }) *
        static_cast<double>(simulated.shuffles_read);
    // Crowding stretches all the rest, so it comes off first.
    const double crowded = crowded_share(measured) * (wall - bulk_fetching);
    pauses[Cost::Crowding] = crowded / (1 + start_.costs[Cost::Crowding] * crowded_share(measured));
    const double idle = wall - cpu - bulk_fetching;
    add(pauses, idle - std::min(idle / 2, waited(sim::Activity::Storage)), wall + kStageFloor);
  }

  /// The mean share of the other slots that were busy while the stage's tasks ran.
  [[nodiscard]] double crowded_share(const MeasuredStage& stage) const {
    const double slots = trial_.prediction.peak_executors * trial_.prepared.scenario.conf.slots_per_executor();
    std::vector<std::tuple<double, int, int>> changes;  // when, in all tasks, in this stage's
    for (const auto& other : replay_.stages) {
      if (other.end < stage.first_launch || other.first_launch > stage.end) continue;
      for (const auto& task : other.tasks) {
        const int own = &other == &stage ? 1 : 0;
        changes.insert(changes.end(), {{task.launch.value, 1, own}, {task.launch.value + slot_time(task), -1, -own}});
      }
    }
    std::ranges::sort(changes);
    double all = 0, own = 0, since = 0, own_time = 0, crowded_time = 0;
    for (const auto& [time, change, own_change] : changes) {
      own_time += own * (time - since);
      crowded_time += own * (time - since) * (slots > 1 ? std::clamp((all - 1) / (slots - 1), 0.0, 1.0) : 0);
      std::tie(since, all, own) = std::tuple(time, all + change, own + own_change);
    }
    return own_time > 0 ? crowded_time / own_time : 0;
  }

  void add_broadcast(const sim::StageResult& simulated, const MeasuredStage& stage) {
    if (simulated.driver_work.size() != 2 || stage.build + stage.publish == Seconds()) return;
    add(work_of(simulated.driver_work[0]), stage.build.value, stage.build.value + kPauseFloor);
    add(work_of(simulated.driver_work[1]), stage.publish.value, stage.publish.value + kPauseFloor);
    const auto tasks = static_cast<double>(stage.tasks.size());
    const Bytes collected(sum_of(stage, [](const MeasuredTask& task) { return task.result_size.value; }));
    const double delay =
        sum_of(stage, [](const MeasuredTask& task) { return (task.finish - task.launch - task.run_time).value; }) /
        tasks;
    if (collected < MiB * 4 * tasks) return;
    model::Work receiving;
    receiving[Cost::ResultByte] = collected.value / tasks;
    const double sharing = std::min(1.0, trial_.prepared.scenario.conf.default_parallelism() / tasks);
    const double on_link = trial_.prepared.scenario.conf.is_local()
                               ? 0
                               : (collected * sharing / trial_.prepared.scenario.cluster.network).value;
    add(receiving, std::max(0.0, delay - on_link), delay + kPauseFloor);
  }

  /// The pause before the first stage, or before a stage that had to wait for everything earlier.
  void add_pause(const sim::StageResult& simulated, const MeasuredStage& measured) {
    const bool is_first = &measured == replay_.stages.data();
    Seconds since;
    for (const MeasuredStage* earlier = replay_.stages.data(); earlier != &measured; ++earlier)
      since = std::max(since, earlier->end);
    const auto is_broadcast = [&](int parent) { return trial_.prediction.stages[parent].driver_time.value > 0; };
    if (!is_first && (simulated.parents.empty() || since > measured.first_launch ||
                      std::ranges::any_of(simulated.parents, is_broadcast)))
      return;
    model::Work pause;
    pause[Cost::StageStart] = 1;
    pause[is_first ? Cost::QueryStart : Cost::Replan] = is_first || trial_.prediction.adaptive ? 1 : 0;
    weight_ = std::ranges::any_of(measured.tasks, &MeasuredTask::is_cold) ? 0.05 : 1;
    add(pause, (measured.first_launch - since).value, (measured.first_launch - since).value + kPauseFloor);
  }

  const eventlog::Replay& replay_;
  const advise::Trial& trial_;
  const model::CostModel& start_;
  Purpose purpose_;
  std::map<int, const MeasuredStage*> pairs_;  // by simulated stage
  std::vector<model::Measurement> result_;
  double weight_ = 1;
};

}  // namespace

std::map<int, const MeasuredStage*> paired_stages(const eventlog::Replay& replay, const sim::Prediction& prediction) {
  std::map<int, const MeasuredStage*> pairs;
  for (const sim::StageResult& stage : prediction.stages) {
    if (stage.logged && !replay.stages[*stage.logged].tasks.empty()) pairs[stage.id] = &replay.stages[*stage.logged];
  }
  return pairs;
}

Seconds usual_time(const MeasuredStage& stage, Seconds took, Seconds modelled) {
  constexpr Seconds kLongestWarmUp{5};
  const double all = sum_of(stage, slot_time);
  const Seconds usual = took * (all > 0 ? std::min(1.0, usual_total(stage, slot_time) / all) : 1);
  if (!std::ranges::all_of(stage.tasks, &MeasuredTask::is_cold)) return usual;
  return std::max(usual - kLongestWarmUp * static_cast<double>(stage.tasks.size()), std::min(usual, modelled));
}

std::vector<model::Measurement> measurements_of(const eventlog::Replay& replay, const advise::Trial& trial,
                                                const model::CostModel& start, Purpose purpose) {
  return Pairing(replay, trial, start, purpose).run();
}

}  // namespace joinsim::calibrate
