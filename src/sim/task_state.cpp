#include "sim/task_state.h"

#include <algorithm>
#include <cmath>

namespace joinsim::sim {

void TaskState::charge(Activity activity) {
  const Seconds time = meter.take();
  demand.cpu[activity] += time;
  if (!demand.fetches.empty())
    (is_streaming_ ? demand.fetches.back().streaming_cpu : demand.fetches.back().later_cpu) += time;
}

void TaskState::charge_stated(Activity activity, Seconds time) {
  demand.cpu[activity] += time;
  demand.elsewhere += time;
}

void TaskState::price_times(double times, const std::function<void()>& body) {
  if (times == 1) return body();
  TaskDemand before;
  std::swap(before, demand);
  meter.scale_weight(times);
  body();
  meter.scale_weight(1 / times);
  before.add(demand, times, false);
  demand = std::move(before);
}

void TaskState::begin_fetch(const Fetch& fetch) {
  demand.fetches.push_back(fetch);
  is_streaming_ = true;
}

double TaskState::run_length(double records, SorterLayout layout) {
  // A doubling array is never held beside more than half as much again.
  const Bytes most = layout.memory(records, page_) * 1.5;
  if (most <= unreserved() - held_ || records <= layout.capacity(unreserved() - held_, page_)) return records;
  make_room(most);
  const double capacity = layout.capacity(unreserved() - held_, page_);
  if (capacity >= 1) return std::min(records, capacity);
  demand.shortage = {.need = TaskNeed::SortPage,
                     .log_text = "UNABLE_TO_ACQUIRE_MEMORY",
                     .needed = layout.memory(1, page_),
                     .available = unreserved()};
  return records;
}

double TaskState::sort(double records, SorterLayout layout, const SpillCurve& spilled) {
  constexpr Bytes kReadBuffers = MiB * 4;  // of each run while they are merged: UnsafeSorterSpillReader and its codec
  if (!(records > 0)) return 1;
  const double length = run_length(records, layout);
  const double full_runs = std::ceil(records / length) - 1;
  const Bytes full_memory = layout.memory(length, page_);
  note_peak(full_memory);

  if (full_runs > 0) spill(full_runs * length, full_runs, full_memory * full_runs, spilled);
  demand.untracked_heap += kReadBuffers * full_runs;
  if (held_count_ < held_runs_.size()) {
    const double last_run = std::clamp(records - full_runs * length, 0.0, length);
    held_runs_[held_count_] = {full_runs > 0 ? layout.memory(last_run, page_) : full_memory, last_run, &spilled};
    held_ += held_runs_[held_count_++].memory;
  }
  return full_runs + 1;
}

void TaskState::sort_shuffle_output(const model::Rows& rows, Bytes compressed) {
  if (!(rows.count > 0)) return;
  const SorterLayout layout = SorterLayout::for_shuffle(rows.size);
  const double length = run_length(rows.count, layout);
  const double runs = std::ceil(rows.count / length);
  const Bytes memory = layout.memory(length, page_);
  note_peak(memory);

  if (runs == 1) return;
  demand.spill_disk += compressed;
  demand.spill_memory += memory * (runs - 1);
}

bool TaskState::reserve(Bytes peak, Bytes kept) {
  make_room(peak);
  note_peak(std::min(peak, unreserved()));
  demand.unspillable = std::max(demand.unspillable, reserved_ + peak);
  if (peak > unreserved()) return false;
  reserved_ += kept;
  return true;
}

void TaskState::make_room(Bytes needed) {
  while (held_count_ > 0 && needed > unreserved() - held_) {
    const HeldRun& run = held_runs_[--held_count_];
    held_ -= run.memory;
    spill(run.records, 1, run.memory, *run.spilled);
  }
}

void TaskState::spill(double records, double runs, Bytes memory, const SpillCurve& spilled) {
  const Bytes compressed = spilled().size_of(records);
  model::count_spill({records, runs, compressed}, meter);
  charge(Activity::Spill);
  demand.spill_disk += compressed;
  demand.spill_memory += memory;
}

void TaskState::note_peak(Bytes extra) { demand.peak_memory = std::max(demand.peak_memory, reserved_ + held_ + extra); }

}  // namespace joinsim::sim
