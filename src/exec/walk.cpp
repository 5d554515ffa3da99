#include "exec/walk.h"

#include <algorithm>

#include "core/murmur3.h"

namespace joinsim::exec {
namespace {

std::size_t build_side(const Specimen& specimen) {
  if (specimen.join.type == JoinType::RightOuter) return 0;
  const bool is_free = specimen.join.type == JoinType::Inner || specimen.join.type == JoinType::FullOuter;
  return is_free && specimen.inputs[0].rows.size() < specimen.inputs[1].rows.size() ? 0 : 1;
}

bool can_run(const Join& join, Strategy strategy) {
  if (join.null_aware) return strategy == Strategy::Broadcast;
  if (strategy == Strategy::NestedLoop) return true;
  return !join.left_keys.empty() && (strategy != Strategy::Broadcast || join.type != JoinType::FullOuter);
}

class Walker {
 public:
  Walker(const Specimen& specimen, Strategy strategy)
      : specimen_(specimen), walk_{strategy, build_side(specimen)}, to_come_(specimen.output) {}

  Walk take() {
    if (!can_run(specimen_.join, walk_.strategy)) return walk_;
    place([&](std::size_t side, int row) { return row * kWalkTasks / static_cast<int>(rows(side).size()); });
    record(Action::Start);
    if (walk_.strategy == Strategy::Broadcast || walk_.strategy == Strategy::NestedLoop) {
      broadcast();
    } else {
      record(Action::Hash);
      place([&](std::size_t side, int row) { return murmur3::partition_of(rows(side)[row].hash, kWalkTasks); });
      record(Action::Shuffle);
    }
    if (walk_.strategy == Strategy::Merge) {
      merge();
    } else {
      stream();
    }
    put_out([](const Specimen::Pair&) { return true; });
    record(Action::Finish);
    return std::move(walk_);
  }

 private:
  using Action = WalkStep::Action;

  [[nodiscard]] const std::vector<Specimen::Row>& rows(std::size_t side) const { return specimen_.inputs[side].rows; }

  void record(Action action) {
    now_.action = action;
    walk_.steps.push_back(now_);
    now_.active = {}, now_.new_output = 0;
  }

  void place(const auto& task_of) {
    now_.tasks = {};
    for (const std::size_t side : {0, 1}) {
      for (int row = 0; row < std::ssize(rows(side)); ++row) now_.tasks[task_of(side, row)][side].push_back(row);
    }
  }

  void put_out(const auto& is_due) {
    std::ranges::copy_if(to_come_, std::back_inserter(now_.output), is_due);
    now_.new_output += std::erase_if(to_come_, is_due);
  }

  void broadcast() {
    std::vector<int>& collected = now_.driver[walk_.build];
    for (auto& task : now_.tasks)
      std::ranges::copy(std::exchange(task[walk_.build], {}), std::back_inserter(collected));
    record(Action::Collect);
    for (auto& task : now_.tasks) task[walk_.build] = collected;
    record(Action::Copy);
  }

  /// Every task takes its next row of the side that it does not hold.
  void stream() {
    const std::size_t held = walk_.build, streamed = 1 - held;
    const bool is_loop = walk_.strategy == Strategy::NestedLoop;
    if (walk_.strategy == Strategy::ShuffleHash) {
      for (int task = 0; task < kWalkTasks; ++task) now_.active[task][held] = now_.tasks[task][held];
      record(Action::Build);
    }
    const auto has_row = [&](std::size_t turn) {
      return std::ranges::any_of(now_.tasks, [&](const auto& task) { return turn < task[streamed].size(); });
    };
    for (std::size_t turn = 0; has_row(turn); ++turn) {
      for (int task = 0; task < kWalkTasks; ++task) {
        if (turn >= now_.tasks[task][streamed].size()) continue;
        const int row = now_.tasks[task][streamed][turn];
        now_.active[task][streamed] = {row};
        std::ranges::copy_if(now_.tasks[task][held], std::back_inserter(now_.active[task][held]), [&](int other) {
          return is_loop || (!has_null(streamed, row) && !is_before(streamed, row, held, other) &&
                             !is_before(held, other, streamed, row));
        });
        put_out([&](const Specimen::Pair& pair) { return pair[streamed] == row; });
      }
      record(is_loop ? Action::Compare : Action::Probe);
    }
  }

  /// Every task takes all the rows of its least key that is left, from both sides.
  void merge() {
    for (auto& task : now_.tasks) {
      for (const std::size_t side : {0, 1})
        std::ranges::stable_sort(task[side], [&](int a, int b) { return is_before(side, a, side, b); });
    }
    record(Action::Sort);
    for (auto left = now_.tasks; left != decltype(left){};) {
      for (int task = 0; task < kWalkTasks; ++task) take_least_key(left[task], now_.active[task]);
      record(Action::Merge);
    }
  }

  void take_least_key(WalkStep::Rows& left, WalkStep::Rows& taken) {
    if (left[0].empty() && left[1].empty()) return;
    const std::size_t leader = left[0].empty() || (!left[1].empty() && is_before(1, left[1][0], 0, left[0][0])) ? 1 : 0;
    const int least = left[leader][0];
    for (const std::size_t side : {0, 1}) {
      // NULL equals nothing, so each side passes its own.
      if (side != leader && has_null(leader, least)) continue;
      while (!left[side].empty() && !is_before(leader, least, side, left[side][0])) {
        taken[side].push_back(left[side][0]);
        left[side].erase(left[side].begin());
        put_out([&](const Specimen::Pair& pair) { return pair[side] == taken[side].back(); });
      }
    }
  }

  [[nodiscard]] bool has_null(std::size_t side, int row) const {
    return std::ranges::any_of(rows(side)[row].key, [](const Value& value) { return is_null(value); });
  }

  [[nodiscard]] bool is_before(std::size_t side, int row, std::size_t other_side, int other) const {
    return std::ranges::lexicographical_compare(rows(side)[row].key, rows(other_side)[other].key, precedes);
  }

  const Specimen& specimen_;
  Walk walk_;
  WalkStep now_;
  std::vector<Specimen::Pair> to_come_;
};

}  // namespace

Walk walk(const Specimen& specimen, Strategy strategy) { return Walker(specimen, strategy).take(); }

}  // namespace joinsim::exec
