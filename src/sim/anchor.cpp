#include "sim/anchor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/labels.h"

namespace joinsim::sim {
namespace {

using model::Cost;

/// The stage's tasks as the model has them, with no wait for a link, a disk or the driver.
scenario::Modelled modelled(const Stage& stage, const Cluster& cluster) {
  const TaskCounts& counts = *stage.step->layout.counts;
  scenario::Modelled result{.tasks = stage.step->layout.tasks(), .rows = stage.step->output.count};
  const auto slots = static_cast<double>(cluster.executors.slots_each());
  const double executors = std::max(1, cluster.executors.expected());
  const Bytes share = stage.execution_memory / std::clamp(std::ceil(result.tasks / executors), 1.0, slots);
  const double launch = cluster.cost(Cost::TaskLaunch) + cluster.cost(Cost::TaskGarbage) * cluster.heap_pressure;
  model::Work unused;
  TaskDemand demand;
  TimeByActivity activities;
  for (std::size_t run = 0; run < counts.size(); ++run) {
    demand.clear();
    TaskState task({cluster.model, unused, 0}, demand, share, cluster.pool.page);
    task.meter.add(Cost::Task, 1);
    task.charge(Activity::Scheduling);
    stage.step->price(run, task);
    const double rounds = cluster.conf.is_local() ? 0 : static_cast<double>(demand.fetches.size());
    const Seconds time = demand.cpu.total() + (demand.cpu.total() - demand.elsewhere) * cluster.stall() +
                         storage_time(demand, cluster.hardware) +
                         Seconds(launch + cluster.cost(Cost::FetchRound) * rounds +
                                 cluster.cost(Cost::DiskByte) * (demand.shuffle_write + demand.spill_disk).value);
    activities.add(demand.cpu, counts[run]);
    activities[Activity::Scan] += storage_time(demand, cluster.hardware) * counts[run];
    result.time += time * counts[run];
    result.longest = std::max(result.longest, time);
  }
  const double cold = cluster.cost(Cost::WarmUp) * stage.needs.generated_operators +
                      cluster.cost(Cost::ColdField) * stage.needs.cold_fields;
  result.time += Seconds(cold * std::min(result.tasks, executors * slots));
  for (const Activity activity : kActivities) {
    const double share = std::round(100 * (activities[activity] / activities.total())) / 100;
    if (share > 0) result.shares[std::string(name_of(activity))] = share;
  }
  return result;
}

/// A log does not say which of a stage's activities were slow. Each is held to blame by its share of the stage, so the
/// pace carries over as far as the new stage does the same things.
double pace_for(const scenario::Modelled& now, const scenario::LoggedStage& logged) {
  if (!logged.modelled) return logged.pace;
  double common = 0, own = 0;
  for (const auto& [activity, share] : logged.modelled->shares) {
    own += share * share;
    if (const auto same = now.shares.find(activity); same != now.shares.end()) common += share * same->second;
  }
  return own > 0 ? std::pow(logged.pace, std::min(1.0, common / own)) : logged.pace;
}

bool is_as_it_was(const scenario::Modelled& now, const scenario::LoggedStage& logged,
                  const std::vector<std::string>& holds) {
  constexpr double kSameSkew = 1.15;
  if (!logged.modelled) return true;
  const scenario::Modelled& then = *logged.modelled;
  const double a = now.longest.value * then.time.value, b = then.longest.value * now.time.value;
  return now.tasks == then.tasks && holds == logged.holds && std::max(a, b) <= kSameSkew * std::min(a, b);
}

/// For each group of logged tasks, the run of the model's tasks with the same rank by size.
std::vector<std::size_t> runs_by_rank(const std::vector<scenario::LoggedTasks>& tasks, const Step& step) {
  const auto falling = [](std::size_t size, auto key) {
    std::vector<std::size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), key);
    return order;
  };
  const auto longest = falling(tasks.size(), [&](std::size_t i) { return tasks[i].each.value; });
  const auto largest = falling(step.shares->size(), [&](std::size_t run) { return (*step.shares)[run]; });
  const double each =
      step.layout.tasks() /
      std::accumulate(tasks.begin(), tasks.end(), 0.0, [](double sum, const auto& like) { return sum + like.count; });
  std::vector<std::size_t> runs(tasks.size());
  double rank = 0, passed = 0;
  auto run = largest.begin();
  for (const std::size_t i : longest) {
    for (; run + 1 != largest.end() && passed + (*step.layout.counts)[*run] <= rank * each; ++run)
      passed += (*step.layout.counts)[*run];
    runs[i] = *run;
    rank += tasks[i].count;
  }
  return runs;
}

/// The step with the logged tasks in place of its own. Between them they need what its own would.
StepPtr with_logged_tasks(const StepPtr& own, const std::vector<scenario::LoggedTasks>& tasks, double factor) {
  const std::vector<std::size_t> runs = runs_by_rank(tasks, *own);
  TaskCounts counts;
  std::vector<double> shares;
  for (std::size_t i = 0; i < tasks.size(); ++i)
    counts.push_back(tasks[i].count), shares.push_back((*own->shares)[runs[i]]);
  const double covered = std::inner_product(counts.begin(), counts.end(), shares.begin(), 0.0);
  const double all =
      std::inner_product(own->layout.counts->begin(), own->layout.counts->end(), own->shares->begin(), 0.0);
  const double times = covered > 0 && std::abs(all / covered - 1) > 1e-9 ? all / covered : 1;
  for (double& share : shares) share *= times;
  return std::make_shared<Step>(Step{{std::make_shared<const TaskCounts>(std::move(counts))},
                                     std::make_shared<const std::vector<double>>(std::move(shares)),
                                     own->output,
                                     [=, &tasks](std::size_t run, TaskState& task) {
                                       task.price_times(times, [&] { own->price(runs[run], task); });
                                       task.demand.logged = tasks[run].each * factor;
                                     }});
}

StepPtr with_spill_scaled(const StepPtr& own, double factor) {
  Step step = *own;
  step.price = [=](std::size_t run, TaskState& task) {
    own->price(run, task);
    task.demand.spill_disk = task.demand.spill_disk * factor;
    task.demand.spill_memory = task.demand.spill_memory * factor;
  };
  return std::make_shared<Step>(std::move(step));
}

}  // namespace

Seconds storage_time(const TaskDemand& demand, const scenario::Cluster& hardware, double luck) {
  return demand.store_wait * luck + demand.storage_read / hardware.storage +
         demand.storage_write / hardware.storage_write;
}

const scenario::LoggedStage* Anchor::claim(const std::string& name) {
  for (std::size_t i = 0; i < run_.stages.size(); ++i) {
    if (is_claimed_[i] || run_.stages[i].name != name) continue;
    is_claimed_[i] = true;
    return &run_.stages[i];
  }
  return nullptr;
}

const scenario::LoggedStage* Anchor::most_like(const Stage& stage) const {
  for (const std::string& label : stage.result.holds) {
    const auto found = std::ranges::find_if(
        run_.stages, [&](const scenario::LoggedStage& logged) { return std::ranges::count(logged.holds, label) > 0; });
    if (found != run_.stages.end()) return &*found;
  }
  return nullptr;
}

Seconds Anchor::usual_pause() const {
  std::vector<double> pauses;
  for (const scenario::LoggedStage& logged : run_.stages) {
    if (!logged.tasks.empty()) pauses.push_back(logged.pause.value);
  }
  std::ranges::sort(pauses);
  return Seconds(pauses.empty() ? 0 : pauses[(pauses.size() - 1) / 2]);
}

void Anchor::hold(Stage& stage, const scenario::LoggedStage* logged, const Cluster& cluster) const {
  StageResult& result = stage.result;
  if (logged != nullptr) result.logged = logged - run_.stages.data();
  if (!has_times()) return;
  const scenario::LoggedStage* like = logged != nullptr ? logged : most_like(stage);
  if (like != nullptr) {
    stage.room = like->room;
    stage.execution_memory = stage.execution_memory * like->room;
    if (like->spill != 1) stage.step = with_spill_scaled(stage.step, like->spill);
  }
  const scenario::Modelled& now = result.modelled = modelled(stage, cluster);
  if (like != nullptr) stage.pace = pace_for(now, *like);
  const Seconds splitting(cluster.cost(Cost::FileSplit) * stage.needs.files);
  stage.pause = usual_pause() + splitting;
  if (logged == nullptr) return;

  const bool is_same = is_as_it_was(now, *logged, result.holds);
  if (logged->is_skipped && is_same) {
    stage.pause = Seconds();
    stage.step = std::make_shared<Step>(Step{
        {std::make_shared<const TaskCounts>()}, std::make_shared<const std::vector<double>>(), stage.step->output});
    return;
  }
  if (logged->tasks.empty() || now.tasks == 0) return;
  const Seconds then = logged->modelled ? logged->modelled->time : now.time;
  const double ratio = then.value > 0 ? now.time / then : 1;
  const Seconds took = logged->task_time();
  // What cold and wild tasks added is paid once, however much the stage grows.
  const Seconds total = now.time * stage.pace + (took * logged->own_share - then * logged->pace) * std::min(1.0, ratio);
  stage.pause = logged->pause + splitting * std::max(0.0, 1 - 1 / ratio);
  stage.build_time = logged->build;
  stage.modelled_build = logged->modelled ? std::optional(logged->modelled->build) : std::nullopt;
  stage.pace = total / now.time;
  stage.is_played = is_same;
  if (is_same) stage.slot_share = logged->slot_share;
  if (is_same) stage.step = with_logged_tasks(stage.step, logged->tasks, took.value > 0 ? total / took : 1);
}

}  // namespace joinsim::sim
