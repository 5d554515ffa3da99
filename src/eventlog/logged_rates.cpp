#include "eventlog/logged_rates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace joinsim::eventlog {
namespace {

constexpr double kLongWait = 0.4;  // as a share of the tasks' time

/// Bytes that tasks moved, and the most of their time that they can have waited for them.
struct Transfer {
  Bytes bytes;
  Seconds waited, ran;
  Rate achieved;  // by all hosts, over a whole stage

  void add(Bytes moved, Seconds wait, const std::vector<const Stage*>& stages) {
    if (moved.value <= 0) return;
    bytes += moved;
    waited += wait;
    ran += total(stages, &MeasuredTask::run_time);
    note_achieved(moved, *stages.front());
  }

  void note_achieved(Bytes moved, const Stage& stage) {
    if (!stage.tasks.empty() && stage.end > stage.submitted)
      achieved = std::max(achieved, Rate(moved.value / (stage.end - stage.submitted).value));
  }

  /// Nothing if too little was moved to tell. Tasks pause for other reasons too, which the unit costs cover, so
  /// anything but a long wait gives a rate that holds nothing up.
  [[nodiscard]] std::optional<Rate> rate(int slots_per_host, double hosts) const {
    constexpr Bytes kEnoughToTell = 8 * MiB, kFastest = 10 * GiB;
    if (bytes < kEnoughToTell || ran.value <= 0) return std::nullopt;
    if (waited <= ran * kLongWait) return Rate(kFastest.value);
    return Rate(
        std::max({bytes.value * slots_per_host / ran.value, bytes.value / waited.value, achieved.value / hosts}));
  }
};

Seconds idle_time(const std::vector<const Stage*>& stages) {
  return std::max(Seconds(), total(stages, &MeasuredTask::run_time) - total(stages, &MeasuredTask::cpu_time) -
                                 total(stages, &MeasuredTask::gc_time) - total(stages, &MeasuredTask::fetch_wait));
}

/// A wait for many small blocks is a wait for their hosts' disks and threads, and says nothing of the link.
void add_fetches(Transfer& network, const Stage& stage) {
  constexpr Bytes kBulk = 16 * KiB;
  const std::vector stages{&stage};
  const Bytes fetched = total(stages, &MeasuredTask::remote_read);
  network.note_achieved(fetched, stage);
  const Seconds ran = total(stages, &MeasuredTask::run_time), waited = total(stages, &MeasuredTask::fetch_wait);
  if (waited <= ran * kLongWait / 2 || fetched < kBulk * total(stages, &MeasuredTask::remote_blocks)) return;
  // Fetching goes on while a task computes, so the link is busy for longer than the wait and shorter than the task.
  const Seconds busy(std::sqrt(ran.value * waited.value));
  network.bytes += fetched;
  network.waited += busy;
  network.ran += busy;
}

}  // namespace

std::map<std::string, std::string> rates_of(const std::vector<const QueryRun*>& runs, const Fleet& fleet) {
  // Below the first, something else held the fetches up. The second is a default link, with room to spare.
  constexpr Rate kSlowestLink{10 * MiB.value}, kWithinUsualLink{600 * MiB.value};
  Transfer storage, storage_write, disk, network;
  for (const QueryRun* run : runs) {
    for_each_logged(run->plan(), [&](const LoggedNode& node) {
      const auto stages = node.accumulator(Metric::FileBytes) ? run->stages_of(node) : std::vector<const Stage*>();
      const Seconds scanning(run->metric(node, Metric::ScanTime).value_or(INFINITY) / 1e3);
      if (!stages.empty())
        storage.add(Bytes(run->metric(node, Metric::FileBytes).value_or(0)), std::min(idle_time(stages), scanning),
                    stages);
    });
    for (const auto& part : run->parts()) {
      const std::vector stages{part.stage};
      disk.add(total(stages, &MeasuredTask::shuffle_write),
               std::min(idle_time(stages), total(stages, &MeasuredTask::shuffle_write_time)), stages);
      storage_write.add(total(stages, &MeasuredTask::output_bytes), idle_time(stages), stages);
      add_fetches(network, *part.stage);
    }
  }
  const double hosts = std::ceil(std::max(fleet.most, 1) / static_cast<double>(fleet.per_host));
  const int slots_per_host = fleet.slots * fleet.per_host;
  std::map<std::string, std::string> rates;
  const auto write = [&](const char* key, std::optional<Rate> rate) {
    if (rate) rates[key] = fmt::format("{:.0f}MB/s", std::max(rate->value / MiB.value, 1.0));
  };
  if (const auto link = network.rate(slots_per_host, hosts); link >= kSlowestLink) write("network", link);
  if (network.achieved / hosts > kWithinUsualLink && !rates.contains("network"))
    write("network", network.achieved / hosts * 2);
  write("disk", disk.rate(slots_per_host, hosts));
  write("storage", storage.rate(slots_per_host, hosts));
  write("storage_write", storage_write.rate(slots_per_host, hosts));
  return rates;
}

}  // namespace joinsim::eventlog
