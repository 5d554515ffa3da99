#include "sim/broadcast_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace joinsim::sim {
namespace {

constexpr const char* kDriverMemory = "spark.driver.memory";
constexpr const char* kMaxResultSize = "spark.driver.maxResultSize";
constexpr const char* kMaxTableSize = "spark.sql.maxBroadcastTableSize";
constexpr const char* kTimeout = "spark.sql.broadcastTimeout";
constexpr double kMostRows = 512e6, kMostRowsWithOtherKeys = 357'913'941;  // BroadcastExchangeExec
constexpr Bytes kLargestRowArray = GiB * 8;                                // LongToUnsafeRowMap

}  // namespace

struct BroadcastBuilder::Job {
  Stage& stage;
  const BroadcastOutput& output;
  std::function<void()> then;
  Bytes received, held;
  int in_flight = 0;
};

void BroadcastBuilder::attach(Stage& stage, const BroadcastOutput& output, std::function<void()> then) {
  const auto job = std::make_shared<Job>(Job{stage, output, std::move(then)});
  stage.on_result = [this, job](Bytes result) { receive(job, result); };
  stage.on_end = [this, job] { build_when_collected(job); };
  if (conf_.bytes(kMaxResultSize).value > 0)
    note_size("result size", output.collected, conf_.bytes(kMaxResultSize), Outcome::MaxResultSize, kMaxResultSize);
  note_size("broadcast size", output.relation, conf_.bytes(kMaxTableSize), Outcome::BroadcastTooLarge, kMaxTableSize);
  note_size("driver heap", env_.model.machine.idle_heap + output.driver_peak, conf_.bytes(kDriverMemory),
            Outcome::DriverOom, kDriverMemory);
}

void BroadcastBuilder::start_timeout(const NodePtr& plan) {
  const Seconds timeout = conf_.time(kTimeout);
  std::function<void(const Node&)> count = [&](const Node& node) {
    if (const auto* stage = node.as<QueryStage>(); stage != nullptr && stage->reused) return;
    unpublished_ += node.is<Broadcast>() ? 1 : 0;
    for (const auto& child : node.children) count(*child);
  };
  count(*plan);
  if (unpublished_ == 0 || timeout.value < 0) return;
  timer_start_ = loop_.now();
  loop_.after(timeout, [this, timeout] {
    if (unpublished_ == 0) return;
    env_.note_margin({"broadcast time", timeout.value, timeout.value, true, Outcome::BroadcastTimeout, kTimeout, "-1"});
    fail(Outcome::BroadcastTimeout,
         fmt::format("waiting {} for a broadcast to be computed, collected and built", format_duration(timeout)), {},
         {}, "Could not execute broadcast in", kTimeout);
  });
}

void BroadcastBuilder::receive(const std::shared_ptr<Job>& job, Bytes result) {
  const Bytes limit = conf_.bytes(kMaxResultSize), heap = conf_.bytes(kDriverMemory);
  const std::string cause = "collecting the rows for " + job->output.name;
  job->received += result;
  if (limit.value > 0 && job->received > limit) {
    return fail(Outcome::MaxResultSize, cause, job->output.collected, limit,
                "is bigger than spark.driver.maxResultSize", kMaxResultSize);
  }
  job->held += result;
  if (env_.model.machine.idle_heap + (held_ += result) > heap) {
    return fail(Outcome::DriverOom, cause, env_.model.machine.idle_heap + held_ - job->held + job->output.driver_peak,
                heap, "OutOfMemoryError: Java heap space", kDriverMemory);
  }
  ++job->in_flight;
  const Seconds unpacking(result.value * env_.model.costs[model::Cost::ResultByte] /
                          std::max(1.0, result / job->output.collected * job->stage.total));
  scheduler_.driver().downlink.start(conf_.is_local() ? Bytes() : result, [this, job, unpacking] {
    loop_.after(unpacking, [this, job] {
      --job->in_flight;
      build_when_collected(job);
    });
  });
}

void BroadcastBuilder::build_when_collected(const std::shared_ptr<Job>& job) {
  if (!job->stage.has_ended || job->in_flight > 0) return;
  job->stage.result.end = loop_.now();
  const BroadcastOutput& output = job->output;
  const bool has_other_keys = output.is_hashed && !output.contents.has_long_key;
  if (const double most = has_other_keys ? kMostRowsWithOtherKeys : kMostRows; output.contents.rows >= most) {
    return fail(Outcome::BroadcastTooLarge,
                fmt::format("{} has {} rows, and Spark allows {}", output.name, format_count(output.contents.rows),
                            format_count(most)),
                {}, {}, "Cannot broadcast the table over", "");
  }
  // A table with a long key stops growing at its largest array.
  const double growth =
      output.is_hashed && !has_other_keys ? std::min(1.0, kLargestRowArray / output.table.row_storage) : 1;
  const Bytes peak =
      std::max(output.collected * 2, output.collected * 2 + (output.driver_peak - output.collected * 2) * growth);
  held_ += peak - job->held;
  job->held = peak;
  const Bytes needed = env_.model.machine.idle_heap + held_, heap = conf_.bytes(kDriverMemory);
  note_size("driver heap", needed, heap, Outcome::DriverOom, kDriverMemory);
  spend(*job, output.build_work, std::min(growth, heap / needed), [this, job, needed, heap, growth] {
    const std::string cause = "building " + job->output.name;
    const Bytes limit = conf_.bytes(kMaxTableSize);
    if (needed > heap)
      return fail(Outcome::DriverOom, cause, needed, heap, "Not enough memory to build and broadcast", kDriverMemory);
    if (growth < 1)
      return fail(Outcome::BroadcastTooLarge, cause, job->output.table.used_row_storage, kLargestRowArray,
                  "larger than 8G", "");
    if (job->output.relation >= limit) {
      return fail(Outcome::BroadcastTooLarge, cause, job->output.relation, limit,
                  "Cannot broadcast the table that is larger than", kMaxTableSize);
    }
    publish(job);
  });
}

void BroadcastBuilder::publish(const std::shared_ptr<Job>& job) {
  spend(*job, job->output.publish_work, 1, [this, job] {
    held_ += (conf_.is_local() ? job->output.relation : Bytes()) + job->output.pieces - job->held;
    --unpublished_;
    if (timer_start_) {
      const double waited = (loop_.now() - *timer_start_).value;
      env_.note_margin({"broadcast time", waited, conf_.time(kTimeout).value, true, Outcome::BroadcastTimeout, kTimeout,
                        fmt::format("{:.0f}", std::ceil(2 * waited))});
    }
    job->then();
  });
}

void BroadcastBuilder::spend(const Job& job, const model::Work& work, double part, std::function<void()> then) {
  const Seconds time(
      part * std::inner_product(work.amounts.begin(), work.amounts.end(), env_.model.costs.amounts.begin(), 0.0));
  env_.prediction.time[static_cast<std::size_t>(Activity::Broadcast)] += time;
  job.stage.result.driver_work.emplace_back(work.amounts.begin(), work.amounts.end());
  job.stage.result.driver_time += time;
  if (options_.timeline)
    env_.prediction.timeline.push_back(
        {job.stage.result.id, -1, 0, loop_.now(), loop_.now() + time, 1, Activity::Broadcast});
  loop_.after(time, std::move(then));
}

void BroadcastBuilder::fail(Outcome outcome, const std::string& cause, Bytes needed, Bytes available,
                            const char* log_text, const char* setting) {
  scheduler_.fail(outcome, {"the driver", cause, {}, needed, available, log_text, setting});
}

void BroadcastBuilder::note_size(const char* what, Bytes used, Bytes limit, Outcome beyond, const char* setting) {
  const bool is_fixed =
      beyond == Outcome::BroadcastTooLarge && (conf_.version() == SparkVersion::V3_5 || used > kLargestRowArray * 1.5);
  env_.note_margin({what, used.value, limit.value, false, beyond, setting, is_fixed ? "" : setting_above(used)});
}

}  // namespace joinsim::sim
