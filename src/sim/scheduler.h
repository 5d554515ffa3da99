#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sim/simulate.h"
#include "sim/stage_graph.h"
#include "sim/task_runner.h"

namespace joinsim::sim {

/// Gives tasks to slots, first come first served, and deals with what becomes of them (TaskSchedulerImpl).
class Scheduler {
 public:
  Scheduler(Environment& environment, EventLoop& loop, StageGraph& graph, const Options& options);

  /// Its tasks can start once it has no blockers.
  void submit(Stage& stage);
  void unblock(Stage& stage);

  /// Ends the query.
  void fail(Outcome outcome, Failure failure);

  void note_disk_margin();
  Host& driver() { return driver_; }
  [[nodiscard]] Seconds core_time() const;

 private:
  struct Executor {
    std::size_t host = 0;
    bool is_alive = false, is_restarting = false, holds_shuffle_output = false;
    Seconds since, idle_since;
    int running = 0;
    Bytes heap_in_use, tracked_in_use;  // by tasks: outside and inside execution memory
    Bytes broadcasts;
    std::map<int, std::vector<std::pair<std::size_t, std::uint64_t>>>
        loading;  // by broadcast: the slots and serials that wait
    std::vector<int> loaded;
  };

  /// What a slot is running.
  struct Attempt {
    Stage* stage = nullptr;
    TaskId task;
    double tasks = 1;  // more for a batch
    TaskDemand demand;
    Seconds start, cpu, overhead, broadcast_wait;
    double slowdown = 1;
    Bytes heap, tracked, spill_on_disk, disk_held;
    double most_shuffle_rows = 0;
    bool is_speculative = false;
    std::optional<std::size_t> twin;  // the slot of the task's other attempt
    std::uint64_t serial = 0;

    /// Wall time for each second of CPU time. Time that the scenario states already includes any stalls.
    [[nodiscard]] double stretch(double stall) const {
      return slowdown * (1 + stall * (1 - demand.elsewhere / std::max(cpu, Seconds(1e-12))));
    }
  };

  // scheduler.cpp
  void offer();
  void launch_next(Stage& stage, std::size_t slot);
  [[nodiscard]] double batch_size(const Stage& stage) const;
  [[nodiscard]] double tasks_within_disk(const TaskDemand& each) const;
  const TaskDemand& demand_of(const Attempt& attempt, std::size_t run);
  void add_tasks(Attempt& attempt, std::size_t run, double tasks);
  [[nodiscard]] double tasks_sharing_memory(const Attempt& attempt, std::size_t run) const;
  void begin(std::size_t slot);
  void run(std::size_t slot);
  void finish(std::size_t slot, const Waits& waits);
  void record_success(std::size_t slot, const Waits& waits);
  void record_span(std::size_t slot, const TimeByActivity& time, bool failed);
  void release(std::size_t slot);
  void end_stage(Stage& stage);

  // executors.cpp: their arrival and departure, and their broadcasts.
  void add_executor();
  void revive(std::size_t index);
  void remove_executor(std::size_t index);
  void adjust_allocation(double step);
  void release_idle_executors();
  void load_broadcasts(std::size_t slot);
  void finish_loading(std::size_t executor, int broadcast);

  // task_failures.cpp
  void check_memory(std::size_t slot);
  void check_disk(std::size_t slot);
  void check_container(const Stage& stage);
  void note_task_margins(const TaskDemand& demand, Bytes share);
  void fail_attempt(std::size_t slot, const Shortage& shortage);
  void retry(std::size_t slot, const Shortage& shortage);
  void lose_executor(std::size_t index, const Shortage& shortage);
  void compute_again(Stage& writer, double tasks);

  // speculation.cpp
  void speculate();
  void look_for_stragglers_at(Seconds time);
  void copy_stragglers();
  [[nodiscard]] std::optional<Seconds> time_to_copy(const Attempt& attempt) const;

  Executor& executor_of(std::size_t slot) { return executors_[slot / slots_per_executor_]; }
  [[nodiscard]] double cost(model::Cost kind) const { return env_.model.costs[kind]; }

  Environment& env_;
  const Conf& conf_;
  EventLoop& loop_;
  StageGraph& graph_;
  Options options_;
  std::size_t slots_per_executor_;
  bool speculates_, is_elastic_;
  int max_failures_;
  Host driver_;
  TaskRunner runner_;

  std::vector<Executor> executors_;
  std::vector<Attempt> attempts_;  // by slot
  std::deque<std::size_t> free_slots_;
  std::vector<Stage*> active_;  // in order of precedence
  int alive_ = 0, requested_ = 0;
  double worst_slowdown_ = 1, heap_pressure_ = env_.model.machine.heap_pressure(env_.executor_pool.heap);
  Seconds driver_free_, past_core_time_;
  std::optional<Seconds> next_speculation_;
  bool is_adjusting_ = false, is_watching_idle_ = false, wants_slot_for_copy_ = false;
  std::uint64_t serial_ = 0;

  /// The largest needs so far, so that margins are only rewritten when they change.
  Bytes worst_heap_, worst_disk_;
  double worst_task_memory_ = 0, worst_table_memory_ = 0;
};

}  // namespace joinsim::sim
