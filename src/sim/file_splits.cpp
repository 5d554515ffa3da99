#include "sim/file_splits.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace joinsim::sim {
namespace {

constexpr Bytes kRowGroup = MiB * 128;  // parquet.block.size

/// Parts of files that are alike.
struct Pieces {
  double count = 0;
  Bytes size;
  double share = 0, row_groups = 0;  // of one
};

/// A row group belongs to the piece that holds its middle.
void cut(const LikeFiles& files, double file_share, const FileSet& set, Bytes split, std::vector<Pieces>& pieces) {
  constexpr double kMostGroups = 4096;
  const double groups = set.has_row_groups ? std::max(1.0, std::ceil(files.size / kRowGroup)) : 1;
  const double full = set.is_splittable && files.size > split ? std::floor(files.size / split) : 0;
  const Bytes remainder = files.size - split * full;
  std::map<std::pair<double, double>, double, std::greater<>> kinds;  // how many pieces have that part and those groups
  if (set.has_row_groups && groups <= kMostGroups) {
    std::map<double, std::pair<double, double>> by_piece;
    for (double group = 0; group < groups; ++group) {
      const Bytes size = std::min(kRowGroup, files.size - kRowGroup * group);
      const double piece = std::floor((kRowGroup * group + size / 2) / split);
      if (piece < full) by_piece[piece] = {by_piece[piece].first + size / files.size, by_piece[piece].second + 1};
    }
    kinds[{0, 0}] = full - static_cast<double>(by_piece.size());
    for (const auto& entry : by_piece) ++kinds[entry.second];
  } else if (full > 0) {
    kinds[{split / files.size, set.has_row_groups ? split / kRowGroup : 1}] = full;
  }
  double part_left = 1, groups_left = groups;
  for (const auto& [kind, count] : kinds) {
    if (count > 0) pieces.push_back({count * files.count, split, kind.first * file_share, kind.second});
    part_left -= kind.first * count;
    groups_left -= set.has_row_groups ? kind.second * count : 0;
  }
  if (remainder.value >= 1 || full == 0)
    pieces.push_back({files.count, remainder, std::max(part_left, 0.0) * file_share, std::max(groups_left, 0.0)});
}

/// Next-fit packing.
std::vector<SplitRun> pack(const std::vector<Pieces>& all, Bytes limit, Bytes open_cost) {
  std::vector<SplitRun> runs;
  SplitRun open{1};
  Bytes filled;
  for (const Pieces& pieces : all) {
    const Bytes weight = std::max(pieces.size + open_cost, Bytes(1));
    const auto room = [&] { return std::max(0.0, std::floor((limit - filled - pieces.size) / weight) + 1); };
    const auto add = [&](double count) {
      open = {1, open.pieces + count, open.share + pieces.share * count, open.row_groups + pieces.row_groups * count};
      filled += weight * count;
    };
    const double joining = std::min(room(), pieces.count), left = pieces.count - joining;
    add(joining);
    if (left == 0) continue;
    if (open.pieces > 0) runs.push_back(open);
    open = {1};
    filled = {};
    const double each = std::max(1.0, room()), closed = std::ceil(left / each) - 1;
    if (closed > 0) runs.push_back({closed, each, pieces.share * each, pieces.row_groups * each});
    add(left - closed * each);
  }
  if (open.pieces > 0) runs.push_back(open);
  return runs;
}

}  // namespace

double FileSet::count() const {
  double all = 0;
  for (const LikeFiles& like : files) all += like.count;
  return all;
}

std::vector<SplitRun> split_files(const FileSet& set, const Conf& conf, int default_parallelism) {
  const Bytes open_cost = conf.get(spark::kOpenCostInBytes);
  const int wanted = conf.get(spark::kMinPartitionNum)
                         .value_or(conf.get(spark::kLeafNodeDefaultParallelism).value_or(default_parallelism));
  Bytes total;
  for (const LikeFiles& files : set.files) total += files.size * files.count;
  const Bytes per_core(std::floor((total + open_cost * set.count()).value / wanted));
  const Bytes split = std::max(Bytes(1), std::min(conf.get(spark::kMaxPartitionBytes), std::max(open_cost, per_core)));

  std::vector<Pieces> pieces;
  for (const LikeFiles& files : set.files)
    cut(files, total.value > 0 ? files.size / total : 1 / set.count(), set, split, pieces);
  std::ranges::stable_sort(pieces, std::greater(), &Pieces::size);
  std::vector<SplitRun> runs = pack(pieces, split, open_cost);
  double tasks = 0, opened = 0;
  for (const SplitRun& run : runs) {
    tasks += run.tasks;
    opened += run.tasks * run.pieces;
  }
  const auto most = conf.get(spark::kMaxPartitionNum);
  return most && tasks > *most ? pack(pieces, (total + open_cost * opened) / *most, open_cost) : runs;
}

std::vector<SplitRun> keeping_first(const std::vector<SplitRun>& runs, double kept) {
  if (kept >= 1 || kept <= 0) return runs;
  std::vector<SplitRun> result;
  double left = kept;
  for (const auto& run : runs) {
    const double whole = run.share > 0 ? std::min(run.tasks, std::floor(left / run.share)) : 0;
    left -= whole * run.share;
    const double partial = whole < run.tasks && run.share > 0 && left > 0 ? 1 : 0;
    for (const SplitRun part : {SplitRun{whole, run.pieces, run.share / kept, run.row_groups},
                                {partial, run.pieces, left / kept, run.row_groups},
                                {run.tasks - whole - partial, run.pieces, 0}}) {
      if (part.tasks > 0) result.push_back(part);
    }
    if (partial > 0) left = 0;
  }
  return result;
}

}  // namespace joinsim::sim
