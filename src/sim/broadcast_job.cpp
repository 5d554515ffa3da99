#include "sim/broadcast_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "plan/subqueries.h"

namespace joinsim::sim {
namespace {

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
  if (conf_.get(spark::kMaxResultSize).value > 0)
    note_size(Resource::ResultSize, output.collected, spark::kMaxResultSize);
  note_size(Resource::BroadcastSize, output.relation, spark::kMaxBroadcastTableSize);
  note_size(Resource::DriverHeap, env_.model.machine.idle_heap + output.driver_peak, spark::kDriverMemory);
}

void BroadcastBuilder::start_timeout(const NodePtr& plan) {
  const Seconds timeout = conf_.get(spark::kBroadcastTimeout);
  std::set<NodePtr> subqueries;
  std::function<void(const Node&)> count = [&](const Node& node) {
    if (const auto* stage = node.as<QueryStage>(); stage != nullptr && stage->reused) return;
    unpublished_ += node.is<Broadcast>() ? 1 : 0;
    for (const auto& child : node.children) count(*child);
    for (const Subquery* subquery : subqueries_of(node)) {
      if (subqueries.insert(subquery->plan).second) count(*subquery->plan);
    }
  };
  count(*plan);
  if (unpublished_ == 0 || timeout.value < 0) return;
  timer_start_ = cluster_.loop.now();
  query_.after(timeout, [this, timeout] {
    if (unpublished_ == 0) return;
    env_.note_margin({Resource::BroadcastTime, timeout.value, timeout.value, spark::kBroadcastTimeout.name(), "-1"});
    fail(Outcome::BroadcastTimeout, cause::WaitingForBroadcast{timeout}, {}, {}, "Could not execute broadcast in",
         &spark::kBroadcastTimeout);
  });
}

void BroadcastBuilder::receive(const std::shared_ptr<Job>& job, Bytes result) {
  const Bytes limit = conf_.get(spark::kMaxResultSize), heap = conf_.get(spark::kDriverMemory);
  const auto collecting = [&] { return cause::CollectingBroadcast{job->output.tables}; };
  job->received += result;
  if (limit.value > 0 && job->received > limit) {
    return fail(Outcome::MaxResultSize, collecting(), job->output.collected, limit,
                "is bigger than spark.driver.maxResultSize", &spark::kMaxResultSize);
  }
  job->held += result;
  if (const Bytes in_use = query_.driver_heap.hold(result); in_use > heap) {
    return fail(Outcome::DriverOom, collecting(), in_use - job->held + job->output.driver_peak, heap,
                "OutOfMemoryError: Java heap space", &spark::kDriverMemory);
  }
  if (job->stage.is_played) return;  // A logged task ends when the driver has its result.
  ++job->in_flight;
  const Seconds unpacking(result.value * env_.model.costs[model::Cost::ResultByte] /
                          std::max(1.0, result / job->output.collected * job->stage.total));
  cluster_.driver.host.downlink.start(conf_.is_local() ? Bytes() : result, [this, job, unpacking] {
    query_.after(unpacking, [this, job] {
      --job->in_flight;
      build_when_collected(job);
    });
  });
}

void BroadcastBuilder::build_when_collected(const std::shared_ptr<Job>& job) {
  if (!job->stage.has_ended || job->in_flight > 0) return;
  job->stage.result.end = cluster_.loop.now();
  const BroadcastOutput& output = job->output;
  const bool has_other_keys = output.is_hashed && !output.contents.has_long_key;
  if (const double most = has_other_keys ? kMostRowsWithOtherKeys : kMostRows; output.contents.rows >= most) {
    return fail(Outcome::BroadcastTooLarge, cause::TooManyBroadcastRows{output.tables, output.contents.rows, most}, {},
                {}, "Cannot broadcast the table over", nullptr);
  }
  // A table with a long key stops growing at its largest array.
  const double growth =
      output.is_hashed && !has_other_keys ? std::min(1.0, kLargestRowArray / output.table.row_storage) : 1;
  const Bytes peak =
      std::max(output.collected * 2, output.collected * 2 + (output.driver_peak - output.collected * 2) * growth);
  const Bytes needed = query_.driver_heap.hold(peak - std::exchange(job->held, peak)),
              heap = conf_.get(spark::kDriverMemory);
  note_size(Resource::DriverHeap, needed, spark::kDriverMemory);
  spend(*job, output.build_work, std::min(growth, heap / needed), [this, job, needed, heap, growth] {
    const cause::BuildingBroadcast building{job->output.tables};
    const Bytes limit = conf_.get(spark::kMaxBroadcastTableSize);
    if (needed > heap)
      return fail(Outcome::DriverOom, building, needed, heap, "Not enough memory to build and broadcast",
                  &spark::kDriverMemory);
    if (growth < 1)
      return fail(Outcome::BroadcastTooLarge, building, job->output.table.used_row_storage, kLargestRowArray,
                  "larger than 8G", nullptr);
    if (job->output.relation >= limit) {
      return fail(Outcome::BroadcastTooLarge, building, job->output.relation, limit,
                  "Cannot broadcast the table that is larger than", &spark::kMaxBroadcastTableSize);
    }
    publish(job);
  });
}

void BroadcastBuilder::publish(const std::shared_ptr<Job>& job) {
  spend(*job, job->output.publish_work, 1, [this, job] {
    query_.driver_heap.hold((conf_.is_local() ? job->output.relation : Bytes()) + job->output.pieces - job->held);
    --unpublished_;
    if (timer_start_) {
      const double waited = (cluster_.loop.now() - *timer_start_).value;
      env_.note_margin({Resource::BroadcastTime, waited, conf_.get(spark::kBroadcastTimeout).value,
                        spark::kBroadcastTimeout.name(), fmt::format("{:.0f}", std::ceil(2 * waited))});
    }
    job->then();
  });
}

void BroadcastBuilder::spend(const Job& job, const model::Work& work, double part, std::function<void()> then) {
  const auto time_of = [&](const model::Work& own) {
    return Seconds(std::inner_product(own.amounts.begin(), own.amounts.end(), env_.model.costs.amounts.begin(), 0.0));
  };
  const Seconds whole = job.stage.result.modelled.build =
      time_of(job.output.build_work) + time_of(job.output.publish_work);
  // A larger table takes the model's time for what it has grown by.
  const Seconds before = job.stage.modelled_build.value_or(whole), measured = job.stage.build_time.value_or(before);
  const Seconds logged = whole < before ? measured * (whole / before) : measured + whole - before;
  const Seconds time = time_of(work) * part * (whole.value > 0 ? logged / whole : 1);
  env_.prediction.time[Activity::Broadcast] += time;
  job.stage.result.driver_work.emplace_back(work.amounts.begin(), work.amounts.end());
  job.stage.result.driver_time += time;
  if (cluster_.options.timeline)
    env_.prediction.timeline.push_back(
        {job.stage.result.id, -1, 0, cluster_.loop.now(), cluster_.loop.now() + time, 1, Activity::Broadcast});
  query_.after(time, std::move(then));
}

void BroadcastBuilder::fail(Outcome outcome, Failure::Cause cause, Bytes needed, Bytes available, const char* log_text,
                            const Setting* setting) {
  query_.fail(outcome, {place::OnDriver{}, std::move(cause), needed, available, log_text,
                        setting != nullptr ? setting->name() : ""});
}

void BroadcastBuilder::note_size(Resource what, Bytes used, const Key<Bytes>& limit) {
  const bool is_fixed =
      what == Resource::BroadcastSize && (!limit.exists_in(conf_.version()) || used > kLargestRowArray * 1.5);
  env_.note_margin({what, used.value, conf_.get(limit).value, limit.name(), is_fixed ? "" : setting_above(used)});
}

}  // namespace joinsim::sim
