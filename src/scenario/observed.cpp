#include "scenario/observed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/read_number.h"
#include "core/text.h"
#include "scenario/field.h"
#include "scenario/limits.h"
#include "scenario/scenario.h"

namespace joinsim::scenario {
namespace {

constexpr double kLargestFactor = 1e9;

std::vector<Field> items_of(const Field& field, std::string_view key) {
  const auto list = field.get(key);
  return list ? list->items() : std::vector<Field>();
}

std::vector<double> read_partition_shares(const Field& field) {
  std::vector<double> shares;
  double total = 0;
  for (const Field& item : field.items()) total += shares.emplace_back(item.number(0, kMaxRows));
  if (total == 0) return {};
  for (double& share : shares) share /= total;
  return shares;
}

Observation read_observation(const Field& field) {
  field.allow_keys({"rows", "bytes", "shuffle_bytes", "input_rows", "partitions", "of_size", "of_files",
                    "kept_by_pruning", "pruned_by", "tasks", "belief"});
  Observation seen;
  if (const auto rows = field.get("rows")) seen.rows = rows->number(0, kLargestFigure);
  if (const auto bytes = field.get("bytes")) seen.bytes = bytes->size();
  if (const auto bytes = field.get("shuffle_bytes")) seen.shuffle_bytes = bytes->size();
  if (const auto rows = field.get("input_rows")) seen.input_rows = rows->number(0, kLargestFigure);
  if (const auto partitions = field.get("partitions")) seen.partitions = read_partition_shares(*partitions);
  if (const auto share = field.get("of_size")) seen.of_size = share->share();
  if (const auto share = field.get("of_files")) seen.of_files = share->share();
  if (const auto share = field.get("kept_by_pruning")) seen.kept_by_pruning = share->number(1 / kLargestFactor, 1);
  for (const Field& join : items_of(field, "pruned_by")) seen.pruned_by.push_back(join.integer(1, kMaxJoinNumber));
  if (const auto tasks = field.get("tasks")) seen.tasks = tasks->count(1, kMaxRows);
  if (const auto belief = field.get("belief")) seen.belief = belief->number(0, kLargestFigure);
  return seen;
}

std::vector<LoggedTasks> read_tasks(const Field& field) {
  const std::string text = field.text();
  std::vector<LoggedTasks> tasks;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    if (*at == ' ') continue;
    double count = 1, time = 0;
    auto read = read_number({at, end}, time);
    if (read.ec == std::errc() && read.ptr < end && *read.ptr == 'x')
      count = time, read = read_number({read.ptr + 1, end}, time);
    at = read.ptr;
    const bool is_sound =
        count >= 1 && count <= kLargestFactor && count == std::floor(count) && time >= 0 && time <= kMaxRows;
    if (read.ec != std::errc() || (at < end && *at != ' ') || !is_sound)
      field.fail("it is not a list of tasks' milliseconds", R"(Write it like "120 95 40x101")");
    tasks.push_back({count, Seconds(time / 1e3)});
  }
  return tasks;
}

Modelled read_modelled(const Field& field) {
  field.allow_keys({"time", "longest", "build", "tasks", "rows", "shares"});
  const auto build = field.get("build");
  Modelled modelled{field.need("time").duration(), field.need("longest").duration(),
                    build ? build->duration() : Seconds(), field.need("tasks").number(0, kLargestFigure),
                    field.need("rows").number(0, kLargestFigure)};
  if (const auto shares = field.get("shares")) {
    for (const Field& share : shares->members()) modelled.shares[share.key()] = share.share();
  }
  return modelled;
}

LoggedStage read_stage(const Field& field) {
  field.allow_keys({"name", "holds", "rows", "bytes", "shuffle_bytes", "hot_keys", "tasks", "skipped", "pause", "build",
                    "own_share", "slot_share", "pace", "room", "spill", "reported", "modelled"});
  LoggedStage stage{field.need("name").text()};
  for (const Field& label : items_of(field, "holds")) stage.holds.push_back(label.text());
  if (const auto rows = field.get("rows")) stage.rows = rows->number(0, kLargestFigure);
  if (const auto bytes = field.get("bytes")) stage.bytes = bytes->size();
  if (const auto bytes = field.get("shuffle_bytes")) stage.shuffle_bytes = bytes->size();
  double hot = 0;
  for (const Field& share : items_of(field, "hot_keys")) hot += stage.hot_keys.emplace_back(share.share());
  if (hot > 1) field.need("hot_keys").fail("these shares add up to more than all rows");
  if (const auto tasks = field.get("tasks")) stage.tasks = read_tasks(*tasks);
  if (const auto skipped = field.get("skipped")) stage.is_skipped = skipped->flag();
  if (const auto pause = field.get("pause")) stage.pause = pause->duration();
  if (const auto build = field.get("build")) stage.build = build->duration();
  for (const auto& [key, factor] :
       {std::pair("own_share", &stage.own_share), std::pair("slot_share", &stage.slot_share),
        std::pair("pace", &stage.pace), std::pair("room", &stage.room), std::pair("spill", &stage.spill),
        std::pair("reported", &stage.reported)}) {
    if (const auto given = field.get(key)) *factor = given->number(1 / kLargestFactor, kLargestFactor);
  }
  if (const auto modelled = field.get("modelled")) stage.modelled = read_modelled(*modelled);
  return stage;
}

}  // namespace

Seconds LoggedStage::task_time() const {
  Seconds time;
  for (const LoggedTasks& like : tasks) time += like.each * like.count;
  return time;
}

const LoggedStage* LoggedRun::find(const std::string& name) const {
  const auto found = std::ranges::find(stages, name, &LoggedStage::name);
  return found == stages.end() ? nullptr : &*found;
}

void read_observed(const Field& observed, Scenario& scenario) {
  for (const Field& field : observed.members()) {
    if (field.key() == "costs") {
      for (const Field& cost : field.members()) scenario.observed_costs[cost.key()] = cost.number(0, kLargestFigure);
    } else if (field.key() == "stages") {
      std::ranges::transform(field.items(), std::back_inserter(scenario.logged.stages), read_stage);
    } else if (field.key() == "start") {
      scenario.logged.start = field.duration();
    } else if (field.key() == "end") {
      scenario.logged.end = field.duration();
    } else {
      scenario.observed[field.key()] = read_observation(field);
    }
  }
}

std::string tasks_text(const std::vector<LoggedTasks>& tasks) {
  return joined(tasks, " ", [](const LoggedTasks& like) {
    return like.count == 1 ? fmt::format("{:.0f}", like.each.value * 1e3)
                           : fmt::format("{:.0f}x{:.1f}", like.count, like.each.value * 1e3);
  });
}

}  // namespace joinsim::scenario
