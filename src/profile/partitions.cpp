#include "profile/partitions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/murmur3.h"
#include "core/random.h"
#include "plan/evaluate.h"
#include "profile/derive.h"
#include "profile/group.h"

namespace joinsim::profile {
namespace {

constexpr double kMostHashed = 8192;           // keys hashed one by one
constexpr double kLeastShareHashed = 0.1;      // of those, for any one slice
constexpr double kEvenKeysPerPartition = 150;  // past this, chance leaves partitions within about 8% of each other
constexpr std::size_t kMostHeavyKeys = 64;

/// One value of a key column, or `count` values that are too many to list.
struct Cell {
  double share = 0;
  Value value;
  double count = 0;
};

void list_range(const Distribution& values, const Range& range, double present, std::vector<Cell>& cells) {
  const double listed = std::max(1.0, std::round(present));
  const std::size_t first = cells.size();
  for (double k = 0; k < listed; ++k) {
    const double index = std::floor((k + (listed < range.count ? random_unit(1, static_cast<std::uint64_t>(k)) : 0)) *
                                    range.count / listed);
    if (Value value = values.value_at(range.at(index)); values.points.empty() || values.find_point(value) == nullptr)
      cells.push_back({0, std::move(value)});
  }
  for (std::size_t i = first; i < cells.size(); ++i)
    cells[i].share = range.share / static_cast<double>(cells.size() - first);
  if (first == cells.size()) cells.push_back({range.share, {}, present});
}

std::vector<Cell> cells_of(const Distribution& values, double rows, double most) {
  std::vector<Cell> cells;
  Cell rest;
  if (values.nulls > 0) cells.push_back({values.nulls});
  for (const auto& point : values.points) {
    if (point.share > 0) cells.push_back({point.share, point.value});
  }
  if (static_cast<double>(cells.size()) > most) {
    std::ranges::stable_sort(cells, std::greater(), &Cell::share);
    for (; static_cast<double>(cells.size()) > most; cells.pop_back())
      rest = {rest.share + cells.back().share, {}, rest.count + 1};
    cells.push_back(rest);
  }
  for (const auto& range : values.ranges) {
    const double present = range.count * range.occupancy.presence(range.each * rows);
    if (static_cast<double>(cells.size()) + present <= most) {
      list_range(values, range, present, cells);
    } else {
      cells.push_back({range.share, {}, std::max(present, 1.0)});
    }
  }
  if (cells.empty()) cells.push_back({1});
  return cells;
}

class Partitioner {
 public:
  Partitioner(int partitions, double total_rows)
      : result_{std::vector<double>(partitions)}, partitions_(partitions), total_rows_(total_rows) {}

  void add(const Slice& slice, std::size_t index, const Exprs& keys) {
    slice_ = &slice;
    slice_index_ = index;
    keys_ = &keys;
    variables_ = slice.variables_in(referenced(keys));
    const double budget = std::min(kMostHashed * std::max(kLeastShareHashed, slice.rows / total_rows_),
                                   kEvenKeysPerPartition * partitions_);
    cells_.clear();
    double combinations = 1;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const double most = std::pow(budget / combinations, 1.0 / static_cast<double>(variables_.size() - i));
      cells_.push_back(cells_of(*slice.of(variables_[i]).values, slice.rows, std::max(1.0, most)));
      if (combinations * static_cast<double>(cells_.back().size()) > 4 * kMostHashed)
        cells_.back() = {{1, {}, std::max(1.0, slice.of(variables_[i]).values->distinct(slice.rows))}};
      combinations *= static_cast<double>(cells_.back().size());
    }
    chosen_.assign(variables_.size(), nullptr);
    combine(0, slice.rows, 0);
  }

  PartitionRows finish() {
    for (std::size_t p = 0; p < result_.rows.size() && even_rows_ > 0; ++p) {
      const double noise = (random_unit(2, p) + random_unit(3, p) + random_unit(4, p) - 1.5) * 2;  // of variance 1
      result_.rows[p] += std::max(
          0.0, even_rows_ / partitions_ + noise * std::sqrt(variance_ * (1 - 1.0 / partitions_) / partitions_));
    }
    const double sum = std::accumulate(result_.rows.begin(), result_.rows.end(), 0.0);
    for (double& rows : result_.rows) rows *= sum > 0 ? total_rows_ / sum : 0;
    trim_heavy_keys();
    return std::move(result_);
  }

 private:
  /// Goes through every combination of one cell from each variable. `unlisted` is the number of keys in it, or 0 for
  /// one known key.
  void combine(std::size_t depth, double rows, double unlisted) {
    if (depth == cells_.size())
      return unlisted > 0 ? scatter(rows, std::min(unlisted, std::max(rows, 1.0))) : place(rows);
    for (const Cell& cell : cells_[depth]) {
      chosen_[depth] = &cell;
      combine(depth + 1, rows * cell.share, cell.count > 0 ? std::max(unlisted, 1.0) * cell.count : unlisted);
    }
  }

  [[nodiscard]] const Value& value_of(const Attribute& attribute) const {
    std::size_t i = 0;
    while (variables_[i] != attribute && (slice_->of(variables_[i]).variable != slice_->of(attribute).variable ||
                                          variables_[i].type != attribute.type))
      ++i;
    return chosen_[i]->value;
  }

  void place(double rows) {
    std::int32_t hash = murmur3::kSeed;
    for (const auto& key : *keys_) {
      hash = key->is<Attribute>()
                 ? murmur3::hash(value_of(key->column()), key->type, hash)
                 : murmur3::hash(evaluate_leniently(*key, [&](const Expr& leaf) { return value_of(leaf.column()); }),
                                 key->type, hash);
    }
    const int partition = murmur3::partition_of(hash, partitions_);
    result_.rows[partition] += rows;
    if (rows <= most_rows_ && rows * partitions_ <= total_rows_ * 1.001) return;
    most_rows_ = std::max(most_rows_, rows);
    HeavyKey heavy{partition, rows, slice_index_};
    for (std::size_t i = 0; i < variables_.size(); ++i)
      heavy.parts.push_back({slice_->of(variables_[i]).variable, variables_[i].type, chosen_[i]->value});
    result_.heavy_keys.push_back(std::move(heavy));
    if (result_.heavy_keys.size() > 4 * kMostHeavyKeys) trim_heavy_keys();
  }

  void scatter(double rows, double keys) {
    if (keys > partitions_ || thrown_ > 16 * kMostHashed + partitions_) {
      even_rows_ += rows;
      variance_ += rows * rows / keys;
      return;
    }
    for (double k = 0; k < std::ceil(keys); ++k)
      result_.rows[random_bits(5, thrown_++) % partitions_] += rows / std::ceil(keys);
  }

  void trim_heavy_keys() {
    std::ranges::stable_sort(result_.heavy_keys, std::greater(), &HeavyKey::rows);
    result_.heavy_keys.resize(std::min(result_.heavy_keys.size(), kMostHeavyKeys));
  }

  PartitionRows result_;
  int partitions_;
  double total_rows_, even_rows_ = 0, variance_ = 0, most_rows_ = 0;
  std::uint64_t thrown_ = 0;
  const Slice* slice_ = nullptr;
  std::size_t slice_index_ = 0;
  const Exprs* keys_ = nullptr;
  Attributes variables_;
  std::vector<std::vector<Cell>> cells_;
  std::vector<const Cell*> chosen_;
};

/// Range bounds come from a sample, so partitions are even except where one value is too heavy to fit.
PartitionRows range_partition_rows(const Relation& relation, const Exprs& keys, int partitions) {
  const Attributes read = referenced(keys);
  const double groups = std::clamp(std::round(count_groups(relation, read)), 1.0, static_cast<double>(partitions));
  std::vector<double> heavy;
  if (read.size() == 1) {
    const Distribution values = relation.values_of(read[0]);
    if (values.nulls * groups > 1) heavy.push_back(values.nulls);
    for (const auto& point : values.points) {
      if (point.share * groups > 1) heavy.push_back(point.share);
    }
  }
  const double rest = std::max(0.0, 1 - std::accumulate(heavy.begin(), heavy.end(), 0.0)) /
                      std::max(1.0, groups - static_cast<double>(heavy.size()));
  PartitionRows result{std::vector<double>(partitions)};
  for (std::size_t p = 0; p < static_cast<std::size_t>(groups); ++p)
    result.rows[p] = relation.rows() * (p < heavy.size() ? heavy[p] : rest);
  return result;
}

}  // namespace

PartitionRows hash_partition_rows(const Relation& relation, const std::vector<Exprs>& key_options, int partitions,
                                  Context& context) {
  Partitioner partitioner(partitions, relation.rows());
  for (std::size_t index = 0; index < relation.slices.size(); ++index) {
    const Slice& slice = relation.slices[index];
    const auto usability = [&](const Exprs& keys) {
      int score = 2;
      for (const auto& read : referenced(keys))
        score = std::min(score, slice.columns.contains(read.id) ? 2 - static_cast<int>(slice.of(read).is_padding) : 0);
      return score;
    };
    Exprs keys = std::ranges::max(key_options, {}, usability);
    if (usability(keys) == 0) keys = {call(Op::Rand, kDouble, {})};
    // A key built from several columns is hashed from them, since its own hot values are only roughly known.
    for (ExprPtr& key : keys) {
      if (const ExprPtr built = definition_of(key, {&slice, 1}); referenced(built).size() > 1) key = built;
    }
    if (std::ranges::all_of(keys, is_evaluable)) {
      partitioner.add(slice, index, keys);
      continue;
    }
    Relation widened{{slice}};
    for (auto& key : keys) key = with_unknowns_as_columns(key, widened, context);
    partitioner.add(widened.slices[0], index, keys);
  }
  return partitioner.finish();
}

PartitionRows unhashed_partition_rows(const Relation& relation, const Partitioning& partitioning) {
  if (partitioning.scheme == Partitioning::Scheme::Range)
    return range_partition_rows(relation, partitioning.keys, partitioning.count);
  return {std::vector<double>(partitioning.count, relation.rows() / partitioning.count)};
}

}  // namespace joinsim::profile
