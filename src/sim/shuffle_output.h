#pragma once

#include <memory>
#include <vector>

#include "planner/stage_statistics.h"
#include "sim/step.h"

namespace joinsim::sim {

/// What a shuffle's mappers write. There is no matrix of blocks: a block is its mapper's share of its reducer's rows,
/// and mappers with about the same share are one class.
class ShuffleOutput {
 public:
  ShuffleOutput(Environment& environment, const NodePtr& exchange, const Step& mappers,
                const scenario::LoggedStage* logged = nullptr);

  [[nodiscard]] int partitions() const { return static_cast<int>(partition_rows_.rows.size()); }
  [[nodiscard]] double mappers() const { return mappers_; }
  [[nodiscard]] Bytes total_bytes() const { return bytes_before_.back(); }
  [[nodiscard]] std::vector<Bytes> partition_sizes() const;
  [[nodiscard]] const std::vector<profile::HeavyKey>& heavy_keys() const { return partition_rows_.heavy_keys; }

  [[nodiscard]] const model::CompressionCurve& compression() const { return usual_; }

  /// Of the partition that a row goes to, in bits.
  [[nodiscard]] double partition_entropy() const;

  /// What one task reads.
  struct Portion {
    double rows = 0, blocks = 0;
    Bytes bytes;
    double mapper_share = 1, mappers = 0;
  };
  [[nodiscard]] Portion portion(const ReadSpec& spec) const;

  /// What Spark's driver learns once it is written. The result refers to this object.
  [[nodiscard]] planner::StageStatistics statistics(const Conf& conf) const;

  Placement placement;

 private:
  struct MapperClass {
    double count = 0, share = 0;  // of the rows, for one mapper
  };
  /// MapStatus keeps small blocks' mean alone, once there are very many reducers.
  struct Summary {
    Bytes exact_from, small_mean;
  };

  void group_mappers(const Step& mappers);
  [[nodiscard]] Bytes block_size(double mapper_share, int reducer) const;
  [[nodiscard]] Bytes as_reported(Bytes block) const;
  [[nodiscard]] Summary summarize(const MapperClass& mappers, const Conf& conf) const;
  [[nodiscard]] double share_before(double mapper) const;

  profile::PartitionRows partition_rows_;
  std::vector<double> heavy_rows_;  // by partition
  model::CompressionCurve usual_, heavy_;
  double size_factor_ = 1, rounding_ = 1;
  model::Rows rows_;
  double counted_rows_ = 0, mappers_ = 0;
  std::vector<MapperClass> classes_;
  std::vector<std::pair<std::size_t, double>> class_runs_;  // in launch order: the class, and how many mappers
  std::vector<double> rows_before_, mappers_before_, shares_before_;
  std::vector<Bytes> bytes_before_;
};

}  // namespace joinsim::sim
