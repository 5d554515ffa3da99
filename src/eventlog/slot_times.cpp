#include "eventlog/slot_times.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

namespace joinsim::eventlog {
namespace {

struct Turn {
  const Stage* stage;
  const MeasuredTask* task;
  Seconds from, to;
};

/// Tasks that stand out stay alone, and so do the last waves, which decide when the stage ends.
std::vector<scenario::LoggedTasks> grouped(const std::vector<Seconds>& times, double slots) {
  constexpr double kMostGroups = 500, kStandsOut = 3, kWavesAlone = 2;
  const auto count = static_cast<double>(times.size());
  const double size = std::ceil((count - kWavesAlone * slots) / kMostGroups);
  const Seconds mean = std::accumulate(times.begin(), times.end(), Seconds()) / count;
  std::vector<scenario::LoggedTasks> groups;
  bool is_open = false;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const bool is_alone =
        size <= 1 || times[i] > mean * kStandsOut || count - static_cast<double>(i) <= kWavesAlone * slots;
    if (is_alone || !is_open || groups.back().count >= size) groups.push_back({0});
    scenario::LoggedTasks& group = groups.back();
    group = {group.count + 1, (group.each * group.count + times[i]) / (group.count + 1)};
    is_open = !is_alone;
  }
  return groups;
}

/// `turns` are all stages', in order of launch.
double share_of_slots(const Stage& stage, const std::vector<const Turn*>& own, const std::vector<Turn>& turns,
                      const Application& application, int slots_each) {
  const Seconds first = own.front()->task->launch, last = own.back()->task->launch;
  std::set<int> used;
  for (const Turn* turn : own) used.insert(turn->task->executor);
  const auto was_there = [&](const Executor& executor) {
    return executor.added && *executor.added <= first && executor.removed.value_or(stage.end) >= stage.end;
  };
  const auto alive = static_cast<std::size_t>(std::ranges::count_if(application.executors, was_there));
  if (used.size() >= alive || own.size() <= used.size() * static_cast<std::size_t>(slots_each)) return 1;
  const bool had_company = std::ranges::any_of(turns, [&](const Turn& turn) {
    return !used.contains(turn.task->executor) && turn.task->launch < last && turn.task->finish > first;
  });
  return had_company ? 1 : static_cast<double>(used.size()) / static_cast<double>(alive);
}

}  // namespace

std::map<const Stage*, SlotUse> slot_use(const std::vector<const Stage*>& stages, const Application& application,
                                         int slots_each) {
  std::vector<Turn> turns;
  for (const Stage* stage : stages) {
    for (const MeasuredTask& task : stage->tasks)
      turns.push_back({stage, &task, task.launch, std::max(task.launch, task.finish)});
  }
  std::ranges::stable_sort(turns, {}, [](const Turn& turn) { return turn.from.value; });

  std::map<const Stage*, SlotUse> result;
  std::map<int, std::multimap<double, Turn*>> busy;  // by executor: each slot's last task, by its end
  for (Turn& turn : turns) {
    auto& slots = busy[turn.task->executor];
    const Seconds arrived = application.executors[turn.task->executor].added.value_or(Seconds());
    Turn* before = std::ssize(slots) >= slots_each ? slots.extract(slots.begin()).mapped() : nullptr;
    const auto known = result.find(turn.stage);
    const Seconds wanted = known != result.end() ? known->second.ready : turn.stage->submitted;
    const bool follows = before != nullptr && before->task->finish > wanted;
    if (known == result.end()) result[turn.stage].ready = follows || arrived > wanted ? wanted : turn.from;
    if (follows) {
      before->to = std::max(before->from, turn.from);
    } else {
      turn.from = std::min(turn.from, std::max(arrived, result[turn.stage].ready));
    }
    slots.emplace(turn.task->finish.value, &turn);
  }

  std::map<const Stage*, std::vector<const Turn*>> by_stage;
  for (const Turn& turn : turns) by_stage[turn.stage].push_back(&turn);
  for (const auto& [stage, own] : by_stage) {
    std::vector<Seconds> times;
    for (const Turn* turn : own) times.push_back(turn->to - turn->from);
    result[stage].tasks = grouped(times, static_cast<double>(busy.size()) * slots_each);
    result[stage].slot_share = share_of_slots(*stage, own, turns, application, slots_each);
  }
  return result;
}

int most_tasks_at_once(const std::vector<const Stage*>& stages) {
  // The driver notes a task's end a little after it has given the slot away, so the executor's own time is used.
  std::vector<std::tuple<int, double, int>> changes;  // the executor, when, and how its running tasks change
  for (const Stage* stage : stages) {
    for (const MeasuredTask& task : stage->tasks) {
      changes.emplace_back(task.executor, task.launch.value, 1);
      changes.emplace_back(task.executor, std::min(task.finish, task.launch + task.run_time).value, -1);
    }
  }
  std::ranges::sort(changes);
  int running = 0, most = 1;
  for (const auto& change : changes) most = std::max(most, running += std::get<2>(change));
  return most;
}

}  // namespace joinsim::eventlog
