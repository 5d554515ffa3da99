#include "sim/shuffle_output.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "profile/group.h"

namespace joinsim::sim {
namespace {

/// MapStatus rounds a size up to a power of 1.1, which adds this much on average.
const double kMeanRounding = 0.1 / std::log(1.1);
const Bytes kLargestReported{std::pow(1.1, 255)};

/// Gives each of these shares of all rows to one partition.
void crowd(std::vector<double>& rows, const std::vector<double>& hot_keys) {
  const double all = std::accumulate(rows.begin(), rows.end(), 0.0),
               rest = 1 - std::accumulate(hot_keys.begin(), hot_keys.end(), 0.0);
  for (double& each : rows) each *= rest;
  for (std::size_t i = 0; i < hot_keys.size(); ++i)
    rows[(2 * i + 1) * rows.size() / (2 * hot_keys.size())] += all * hot_keys[i];
}

}  // namespace

ShuffleOutput::ShuffleOutput(Environment& environment, const NodePtr& exchange, const Step& mappers,
                             const scenario::LoggedStage* logged)
    : partition_rows_(environment.profiler.partition_rows(exchange)), heavy_rows_(partitions()), rows_(mappers.output) {
  const Exchange& op = *exchange->as<Exchange>();
  counted_rows_ = environment.counted(rows_.count);
  // The model's rows for the logged run, which are all but the logged ones.
  const double logged_rows = logged == nullptr ? 0 : logged->modelled ? logged->modelled->rows : rows_.count;
  if (logged != nullptr) {
    crowd(partition_rows_.rows, logged->hot_keys);
    rounding_ = logged->reported;
  }
  if (logged_rows > 0 && logged->bytes) rows_.size = *logged->bytes / logged_rows;
  // Rows that share one key compress differently from the rest.
  std::vector<profile::HeavyKey> heavy = heavy_keys();
  std::erase_if(
      heavy, [&](const profile::HeavyKey& key) { return key.rows * partitions() < rows_.count / 2 || key.rows < 2; });
  for (const auto& key : heavy) heavy_rows_[key.partition] += key.rows;
  Attributes keys =
      op.partitioning.scheme == Partitioning::Scheme::Hash ? referenced(op.partitioning.keys) : Attributes();
  const profile::SampleRequest request{.columns = exchange->output,
                                       .keys = keys,
                                       .partitions = static_cast<double>(partitions()),
                                       .without = &heavy,
                                       .is_in_file_order = mappers.layout.partitions == 0};
  usual_ = environment.compression(exchange, request, environment.conf.get(spark::kShuffleCompress));
  if (!heavy.empty())
    heavy_ = environment.compression(
        exchange,
        {.columns = exchange->output, .keys = keys, .only = heavy.data(), .is_in_file_order = request.is_in_file_order},
        environment.conf.get(spark::kShuffleCompress));
  group_mappers(mappers);

  rows_before_.assign(1, 0);
  bytes_before_.assign(1, Bytes());
  for (int reducer = 0; reducer < partitions(); ++reducer) {
    Bytes size;
    for (const auto& group : classes_) size += block_size(group.share, reducer) * group.count;
    rows_before_.push_back(rows_before_.back() + partition_rows_.rows[reducer]);
    bytes_before_.push_back(bytes_before_.back() + size);
  }
  const auto observed = environment.scenario.observed.find(op.label);
  std::optional<Bytes> each_row;
  if (logged_rows > 0 && logged->shuffle_bytes) each_row = *logged->shuffle_bytes / logged_rows;
  if (observed != environment.scenario.observed.end() && observed->second.shuffle_bytes &&
      observed->second.rows.value_or(rows_.count) > 0)
    each_row = *observed->second.shuffle_bytes / observed->second.rows.value_or(rows_.count);
  if (!each_row || !(total_bytes().value > 0)) return;
  size_factor_ = *each_row * rows_.count / total_bytes();
  for (auto& bytes : bytes_before_) bytes = bytes * size_factor_;
}

Bytes ShuffleOutput::as_reported(Bytes block) const {
  return std::min(block * kMeanRounding * rounding_, kLargestReported);
}

void ShuffleOutput::group_mappers(const Step& mappers) {
  std::map<int, std::size_t> by_size;
  mappers_before_.assign(1, 0);
  shares_before_.assign(1, 0);
  const double mean = 1 / std::max(1.0, mappers.layout.tasks());
  for (std::size_t run = 0; run < mappers.shares->size(); ++run) {
    const double count = (*mappers.layout.counts)[run], share = (*mappers.shares)[run];
    const int size = share > 0 ? std::max(-6, static_cast<int>(std::lround(std::log2(share / mean))))
                               : std::numeric_limits<int>::min();
    const std::size_t group = by_size.try_emplace(size, classes_.size()).first->second;
    classes_.resize(by_size.size());
    classes_[group] = {classes_[group].count + count, classes_[group].share + count * share};
    if (class_runs_.empty() || class_runs_.back().first != group) class_runs_.emplace_back(group, 0);
    class_runs_.back().second += count;
    mappers_before_.push_back(mappers_ += count);
    shares_before_.push_back(shares_before_.back() + count * share);
  }
  for (auto& group : classes_) group.share /= group.count;
}

Bytes ShuffleOutput::block_size(double mapper_share, int reducer) const {
  const double rows = partition_rows_.rows[reducer], heavy = heavy_rows_[reducer];
  if (heavy == 0) return usual_.size_of(rows * mapper_share) * size_factor_;
  const double heavy_share = std::min(1.0, heavy / rows);
  return (heavy_.size_of(rows * mapper_share) * heavy_share + usual_.size_of(rows * mapper_share) * (1 - heavy_share)) *
         size_factor_;
}

std::vector<Bytes> ShuffleOutput::partition_sizes() const {
  std::vector<Bytes> sizes(bytes_before_.size());
  std::adjacent_difference(bytes_before_.begin(), bytes_before_.end(), sizes.begin());
  sizes.erase(sizes.begin());
  return sizes;
}

double ShuffleOutput::partition_entropy() const {
  double bits = 0;
  for (const double rows : partition_rows_.rows)
    bits -= rows > 0 ? rows / rows_before_.back() * std::log2(rows / rows_before_.back()) : 0;
  return bits;
}

double ShuffleOutput::share_before(double mapper) const {
  const auto run =
      static_cast<std::size_t>(std::ranges::upper_bound(mappers_before_, mapper) - mappers_before_.begin()) - 1;
  if (run + 1 == mappers_before_.size()) return shares_before_.back();
  return std::lerp(shares_before_[run], shares_before_[run + 1],
                   (mapper - mappers_before_[run]) / (mappers_before_[run + 1] - mappers_before_[run]));
}

ShuffleOutput::Portion ShuffleOutput::portion(const ReadSpec& spec) const {
  const bool is_whole = spec.end_mapper < 0;
  Portion part{.mapper_share = is_whole ? 1 : share_before(spec.end_mapper) - share_before(spec.first_mapper),
               .mappers = is_whole ? mappers_ : spec.end_mapper - spec.first_mapper};
  part.rows = (rows_before_[spec.end_reducer] - rows_before_[spec.first_reducer]) * part.mapper_share;
  part.bytes = (bytes_before_[spec.end_reducer] - bytes_before_[spec.first_reducer]) * part.mapper_share;
  // Neighbouring blocks of one mapper are fetched as one.
  part.blocks = part.mappers > 0 ? -part.mappers * std::expm1(-part.rows / part.mappers) : 0;
  return part;
}

ShuffleOutput::Summary ShuffleOutput::summarize(const MapperClass& mappers, const Conf& conf) const {
  if (partitions() <= conf.get(spark::kPartitionsToHighlyCompress)) return {};
  std::vector<Bytes> blocks;
  blocks.reserve(partitions());
  for (int reducer = 0; reducer < partitions(); ++reducer) blocks.push_back(block_size(mappers.share, reducer));
  Summary summary{conf.get(spark::kAccurateBlockThreshold)};
  if (const double factor = conf.get(spark::kAccurateBlockSkewedFactor); factor > 0) {
    std::ranges::sort(blocks, std::greater());
    const auto most = std::clamp<std::size_t>(conf.get(spark::kMaxAccurateSkewedBlocks), 1, blocks.size());
    summary.exact_from = std::min(summary.exact_from, std::max(blocks[blocks.size() / 2] * factor, blocks[most - 1]));
  }
  std::erase_if(blocks, [&](Bytes block) { return block.value == 0 || block >= summary.exact_from; });
  if (!blocks.empty())
    summary.small_mean = std::accumulate(blocks.begin(), blocks.end(), Bytes()) / static_cast<double>(blocks.size());
  return summary;
}

planner::StageStatistics ShuffleOutput::statistics(const Conf& conf) const {
  std::vector<Summary> summaries;
  summaries.reserve(classes_.size());
  for (const auto& group : classes_) summaries.push_back(summarize(group, conf));
  const auto reported = [this, summaries](std::size_t group, int reducer) {
    const Bytes block = block_size(classes_[group].share, reducer);
    return block >= summaries[group].exact_from || block.value == 0 ? as_reported(block) : summaries[group].small_mean;
  };
  const double rows = counted_rows_;
  planner::StageStatistics result{rows, rows_.size * rows, false,
                                  static_cast<int>(std::min<double>(mappers_, std::numeric_limits<int>::max()))};
  result.reducer_sizes.resize(partitions());
  for (int reducer = 0; reducer < partitions() && rows > 0; ++reducer) {
    for (std::size_t group = 0; group < classes_.size(); ++group)
      result.reducer_sizes[reducer] += reported(group, reducer) * classes_[group].count;
  }
  result.blocks = [this, reported](int reducer) {
    std::vector<planner::BlockRun> runs;
    if (mappers_ > std::numeric_limits<int>::max()) return runs;
    for (const auto& [group, count] : class_runs_) runs.push_back({static_cast<int>(count), reported(group, reducer)});
    return runs;
  };
  return result;
}

}  // namespace joinsim::sim
