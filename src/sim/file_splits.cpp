#include "sim/file_splits.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace joinsim::sim {
namespace {

constexpr Bytes kRowGroup = MiB * 128;  // parquet.block.size

Bytes largest_split(const FileSet& set, const Conf& conf, int parallelism) {
  parallelism =
      conf.get(spark::kMinPartitionNum).value_or(conf.get(spark::kLeafNodeDefaultParallelism).value_or(parallelism));
  const Bytes open_cost = conf.get(spark::kOpenCostInBytes);
  const Bytes per_core(std::floor((set.file_size + open_cost).value * set.files / parallelism));
  return std::max(Bytes(1), std::min(conf.get(spark::kMaxPartitionBytes), std::max(open_cost, per_core)));
}

/// For the pieces of one file: how many read each share of it. A row group belongs to the piece that holds its middle.
std::map<double, double, std::greater<>> full_piece_shares(const FileSet& set, Bytes split, double full_pieces) {
  constexpr double kMostGroups = 4096;
  const double groups = std::ceil(set.file_size / kRowGroup);
  if (!set.has_row_groups || groups > kMostGroups) return {{split / set.file_size, full_pieces}};
  std::map<double, double> by_piece;
  for (double group = 0; group < groups; ++group) {
    const Bytes size = std::min(kRowGroup, set.file_size - kRowGroup * group);
    const double piece = std::floor((kRowGroup * group + size / 2) / split);
    if (piece < full_pieces) by_piece[piece] += size / set.file_size;
  }
  std::map<double, double, std::greater<>> shares{{0, full_pieces - static_cast<double>(by_piece.size())}};
  for (const auto& entry : by_piece) ++shares[entry.second];
  return shares;
}

/// Next-fit packing of like pieces.
void pack(double pieces, Bytes size, double share, Bytes limit, Bytes open_cost, std::vector<SplitRun>& runs) {
  const double per_task =
      std::clamp(std::floor((limit - size) / std::max(size + open_cost, Bytes(1))) + 1, 1.0, std::max(pieces, 1.0));
  const double full = std::floor(pieces / per_task), rest = pieces - full * per_task;
  if (full > 0) runs.push_back({full, per_task, share * per_task});
  if (rest > 0) runs.push_back({1, rest, share * rest});
}

}  // namespace

std::vector<SplitRun> split_files(const FileSet& set, const Conf& conf, int default_parallelism) {
  const Bytes split = largest_split(set, conf, default_parallelism);
  const Bytes open_cost = conf.get(spark::kOpenCostInBytes);
  const double full_pieces = set.is_splittable && set.file_size > split ? std::floor(set.file_size / split) : 0;
  const Bytes remainder = set.file_size - split * full_pieces;
  const auto packed = [&](Bytes limit) {
    std::vector<SplitRun> runs;
    double remainder_share = 1;
    if (full_pieces > 0) {
      for (const auto& [share, count] : full_piece_shares(set, split, full_pieces)) {
        pack(count * set.files, split, share / set.files, limit, open_cost, runs);
        remainder_share -= share * count;
      }
    }
    if (remainder.value >= 1 || full_pieces == 0)
      pack(set.files, remainder, std::max(remainder_share, 0.0) / set.files, limit, open_cost, runs);
    return runs;
  };
  std::vector<SplitRun> runs = packed(split);
  double tasks = 0;
  for (const auto& run : runs) tasks += run.tasks;
  const auto most = conf.get(spark::kMaxPartitionNum);
  if (!most || tasks <= *most) return runs;
  return packed((set.file_size + open_cost * (full_pieces + 1)) * set.files / *most);
}

std::vector<SplitRun> keeping_first(const std::vector<SplitRun>& runs, double kept) {
  if (kept >= 1 || kept <= 0) return runs;
  std::vector<SplitRun> result;
  double left = kept;
  for (const auto& run : runs) {
    const double whole = run.share > 0 ? std::min(run.tasks, std::floor(left / run.share)) : 0;
    left -= whole * run.share;
    const double partial = whole < run.tasks && run.share > 0 && left > 0 ? 1 : 0;
    for (const SplitRun part : {SplitRun{whole, run.pieces, run.share / kept},
                                {partial, run.pieces, left / kept},
                                {run.tasks - whole - partial, run.pieces, 0}}) {
      if (part.tasks > 0) result.push_back(part);
    }
    if (partial > 0) left = 0;
  }
  return result;
}

}  // namespace joinsim::sim
