#include "sim/store.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "scenario/complete.h"

namespace joinsim::sim {
namespace {

using scenario::Store;

bool is_among(const std::string& name, const Attributes& columns) {
  return std::ranges::any_of(columns, [&](const Attribute& column) { return same_name(column.name, name); });
}

}  // namespace

void count_store_wait(Store store, double requests, Bytes streamed, model::Meter& meter) {
  using model::Cost;
  if (store == Store::Local) return;
  meter.add(store == Store::Hdfs ? Cost::HdfsRequest : Cost::StoreRequest, requests);
  meter.add(store == Store::Hdfs ? Cost::HdfsByte : Cost::StoreByte, streamed.value);
}

ReadRequests::ReadRequests(const scenario::Table& table, const Attributes& read, bool has_test, SparkVersion version)
    : is_columnar_(table.is_columnar()), has_test_(has_test), is_old_client_(version == SparkVersion::V3_5) {
  Bytes all;
  bool has_begun = false;
  double gap = 0;
  for (const scenario::Column& column : table.columns) {
    const Bytes size = scenario::bytes_on_disk(table, column);
    all += size;
    if (!is_among(column.name, read) || size.value == 0) {
      gap += size.value;
      continue;
    }
    if (std::exchange(has_begun, true) && gap > 0) gaps_.push_back(gap);
    gap = 0;
  }
  for (double& each : gaps_) each /= all.value;
}

double ReadRequests::of(const SplitRun& run, Bytes size) const {
  constexpr Bytes kReadAhead = KiB * 64;  // fs.s3a.readahead.range
  constexpr double kRangesAtOnce = 4;     // fs.s3a.vectored.active.ranged.reads
  if (!is_columnar_) return 2 * run.pieces;
  const double opening = run.pieces * (is_old_client_ ? 6 : 3);
  if (run.row_groups == 0) return opening;
  double ranges = 1;
  for (const double gap : gaps_) ranges += std::min(1.0, size * gap / run.row_groups / kReadAhead / 2);
  if (!is_old_client_) ranges = std::ceil(ranges / kRangesAtOnce);
  return opening + run.row_groups * ranges + (has_test_ ? std::min(run.pieces, run.row_groups) + run.row_groups : 0);
}

WriteRequests::WriteRequests(Store store, const std::string& format, const Conf& conf) {
  const bool has_own_log = is_lake_format(format);
  copies_ = !has_own_log && store == Store::S3 && same_name(conf.get(spark::kS3Committer).value_or(""), "file");
  renames_ = !has_own_log && store == Store::Hdfs;
}

double WriteRequests::in_task(double files) const { return (copies_ && files > 0 ? 17 : 0) + 4 * files; }

double WriteRequests::on_driver(double tasks, double files) const {
  constexpr double kCommitThreads = 32;  // fs.s3a.committer.threads
  if (copies_) return 20 + 4 * tasks + 10 * files;
  return renames_ ? tasks + files : files / kCommitThreads;
}

bool lists_trees(Store store, SparkVersion version) { return store == Store::S3 && version != SparkVersion::V3_5; }

double listing_requests(Store store, SparkVersion version, bool has_catalog, double files, double folders,
                        double in_turn) {
  constexpr double kNamesPerAnswer = 1000;
  const double probes = has_catalog ? 0 : 6;  // to learn what lies at a path
  if (lists_trees(store, version)) return probes + std::ceil(files / kNamesPerAnswer);
  return probes + in_turn * std::ceil(files / std::max(folders, 1.0) / kNamesPerAnswer);
}

}  // namespace joinsim::sim
