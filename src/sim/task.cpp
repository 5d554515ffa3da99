#include "sim/task.h"

#include <algorithm>

namespace joinsim::sim {

void TaskDemand::add(const TaskDemand& other, double times, bool alike) {
  cpu.add(other.cpu, times);
  elsewhere += other.elsewhere * times;
  logged += other.logged * times;
  store_wait += other.store_wait * times;
  for (const Fetch& fetch : other.fetches) {
    // A task may read one shuffle twice, so its place in the list comes first.
    const auto place = static_cast<std::size_t>(&fetch - other.fetches.data());
    const auto from =
        fetches.begin() + static_cast<std::ptrdiff_t>(alike ? std::min(place, fetches.size()) : fetches.size());
    auto same = std::ranges::find(from, fetches.end(), fetch.from, &Fetch::from);
    if (same == fetches.end())
      same = fetches.insert(same, {fetch.from, {}, fetch.block, fetch.least_local, {}, {}, fetch.waits_for_window});
    same->bytes += fetch.bytes * times;
    same->streaming_cpu += fetch.streaming_cpu * times;
    same->later_cpu += fetch.later_cpu * times;
  }
  for (const auto sum :
       {&TaskDemand::storage_read, &TaskDemand::storage_write, &TaskDemand::shuffle_write, &TaskDemand::spill_disk,
        &TaskDemand::spill_memory, &TaskDemand::result, &TaskDemand::cache_read, &TaskDemand::cache_write}) {
    this->*sum += other.*sum * times;
  }
  input_rows += other.input_rows * times;
  shuffle_rows += other.shuffle_rows * times;
  for (const auto peak : {&TaskDemand::peak_memory, &TaskDemand::unspillable, &TaskDemand::untracked_heap,
                          &TaskDemand::lone_heap, &TaskDemand::cache_beside})
    this->*peak = std::max(this->*peak, other.*peak);
  if (!shortage) shortage = other.shortage;
}

void TaskDemand::clear() {
  auto storage = std::move(fetches);
  storage.clear();
  *this = {.fetches = std::move(storage)};
}

}  // namespace joinsim::sim
