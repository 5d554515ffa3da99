#include "sim/table_files.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "profile/table.h"

namespace joinsim::sim {
namespace {

struct LikePartitions {
  double count = 0, rows = 0;  // the rows are those of one
};

std::vector<LikePartitions> partitions_of(const profile::Distribution& values, double rows) {
  std::vector<LikePartitions> all;
  const auto add = [&](double count, double share, const profile::Occupancy& occupancy) {
    const double present = occupancy.presence(share * rows);
    if (share * present * count > 0) all.push_back({count * present, share * rows / present});
  };
  add(1, values.nulls, {});
  for (const profile::Point& point : values.points) add(1, point.share, point.occupancy);
  for (const profile::Range& range : values.ranges) add(range.share / range.each, range.each, range.occupancy);
  return all;
}

/// Shares a table's files out among its partitions: one each, and the rest to the largest.
class FilesPerPartition {
 public:
  FilesPerPartition(const std::vector<LikePartitions>& partitions, const scenario::Table& table)
      : per_row_(table.files / table.rows) {
    constexpr int kRounds = 12;
    double count = 0;
    for (const LikePartitions& like : partitions) count += like.count;
    least_ = std::min(1.0, table.files / count);
    for (int round = 0; round < kRounds; ++round) {
      double files_left = table.files, rows_left = 0;
      for (const LikePartitions& like : partitions) {
        const bool is_small = like.rows * per_row_ <= least_;
        files_left -= is_small ? like.count * least_ : 0;
        rows_left += is_small ? 0 : like.count * like.rows;
      }
      if (rows_left > 0) per_row_ = files_left / rows_left;
    }
  }

  [[nodiscard]] double of(double rows) const { return std::max(least_, rows * per_row_); }

 private:
  double least_ = 1, per_row_;
};

/// Files of about one size are taken together, in whole numbers.
std::vector<LikeFiles> merged_by_size(const std::vector<LikeFiles>& files) {
  constexpr double kAlike = 1.1;
  std::map<double, LikeFiles> totals;
  for (const LikeFiles& like : files) {
    LikeFiles& total = totals[std::round(std::log(like.size.value + 1) / std::log(kAlike))];
    total = {total.count + like.count, total.size + like.size * like.count};
  }
  std::vector<LikeFiles> merged;
  LikeFiles open;
  for (const auto& entry : totals) {
    open = {open.count + entry.second.count, open.size + entry.second.size};
    const double whole = std::round(open.count);
    if (whole < 1) continue;
    merged.push_back({whole, open.size / whole});
    open = {open.count - whole};
  }
  if (merged.empty()) return {{1, open.size}};
  merged.back().size += open.size / merged.back().count;
  return merged;
}

}  // namespace

std::vector<LikeFiles> files_read(const scenario::Scenario& scenario, const scenario::Table& table, const Node& scan,
                                  const profile::Relation& rows, double opened) {
  if (rows.files_read) {
    const double files = std::max(1.0, std::round(table.files * rows.files_read->of_files));
    return {{files, table.size * rows.files_read->of_size / files}};
  }
  const double listed = opened * (table.rows > 0 ? rows.rows() / table.rows : 1);
  if (table.partitioned_by.size() != 1 || !(table.rows * listed > 0)) {
    const double files = std::max(1.0, std::round(table.files * listed));
    return {{files, table.size * listed / files}};
  }
  const scenario::Column& column = *table.find(table.partitioned_by[0]);
  auto partitions = partitions_of(profile::column_distribution(scenario, table, column), table.rows);
  const FilesPerPartition per_partition(partitions, table);
  const Attribute& key = scan.as<Scan>()->all_columns[&column - table.columns.data()];
  if (rows.slices[0].columns.contains(key.id)) partitions = partitions_of(rows.values_of(key), rows.rows());
  std::vector<LikeFiles> files;
  files.reserve(partitions.size());
  for (const LikePartitions& like : partitions) {
    const double each = per_partition.of(like.rows);
    files.push_back({like.count * each * opened, table.size * (like.rows / table.rows / each)});
  }
  return merged_by_size(files);
}

std::vector<double> rows_of_partitions(const profile::Distribution& values, double rows, std::size_t most) {
  std::vector<LikePartitions> partitions = partitions_of(values, rows);
  std::ranges::sort(partitions, std::greater(), &LikePartitions::rows);
  std::vector<double> each;
  double count = 0;
  for (const LikePartitions& like : partitions) {
    count += like.count;
    each.resize(static_cast<std::size_t>(std::clamp(std::round(count), 1.0, static_cast<double>(most))), like.rows);
  }
  return each;
}

double folders_of(const scenario::Scenario& scenario, const scenario::Table& table) {
  double folders = 1;
  for (const std::string& name : table.partitioned_by)
    folders *= std::max(1.0, profile::column_distribution(scenario, table, *table.find(name)).distinct(table.rows));
  return std::min(folders, table.files);
}

}  // namespace joinsim::sim
