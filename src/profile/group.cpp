#include "profile/group.h"

#include <algorithm>
#include <cmath>

#include "profile/dependence.h"

namespace joinsim::profile {
namespace {

double values_with_null(const Distribution& values, double rows) {
  return values.distinct(rows) + Occupancy().presence(values.nulls * rows);
}

/// The keys, without those that equal an earlier one.
Attributes independent_keys(const Slice& slice, const Attributes& keys) {
  Attributes kept;
  for (const auto& key : keys) {
    if (std::ranges::none_of(
            kept, [&](const Attribute& other) { return slice.of(other).variable == slice.of(key).variable; }))
      kept.push_back(key);
  }
  return kept;
}

const Slice& largest_slice(const Relation& relation) {
  return *std::ranges::max_element(relation.slices, {}, &Slice::rows);
}

/// Sets each value's share to the number of groups that it is part of, when it can pair with `others` combinations.
double weigh_by_groups(Distribution& values, double rows, double others, double clump) {
  const auto groups = [&](double& part, Occupancy& occupancy) {
    const double present = occupancy.presence(part * rows);
    part = present > 0 ? present * different_among(std::max(1.0, part * rows / present / clump), others) : 0;
    occupancy = others > 1 ? Occupancy{present, others} : Occupancy{1, 1};
  };
  Occupancy of_nulls;
  groups(values.nulls, of_nulls);
  for (auto& point : values.points) groups(point.share, point.occupancy);
  for (auto& range : values.ranges) groups(range.each, range.occupancy);
  return values.tidy();
}

/// Groups of about the same size are taken together, so that a long tail of hot keys stays a short list.
std::vector<GroupSizes> merged_by_size(std::vector<GroupSizes> sizes) {
  constexpr double kAlike = 1.3;
  std::ranges::sort(sizes, {}, &GroupSizes::mean);
  std::vector<GroupSizes> merged;
  double first_mean = 0;
  for (const GroupSizes& part : sizes) {
    if (merged.empty() || part.mean > first_mean * kAlike) {
      merged.push_back(part);
      first_mean = part.mean;
      continue;
    }
    GroupSizes& last = merged.back();
    last = {last.groups + part.groups, std::lerp(last.mean, part.mean, part.groups / (last.groups + part.groups)),
            std::max(last.trials, part.trials)};
  }
  return merged;
}

/// Empty if there is only one.
std::vector<Relation> disjoint_sets(const Relation& input, const Attributes& keys) {
  if (input.slices.size() < 2) return {};
  Attributes tags = keys;
  std::erase_if(tags, [&](const Attribute& key) {
    return std::ranges::any_of(input.slices, [&](const Slice& slice) {
      const Distribution& values = *slice.of(key).values;
      return !values.ranges.empty() || values.points.size() != (values.nulls > 0 ? 0 : 1);
    });
  });
  std::vector<std::vector<const Slice*>> sets;
  for (const Slice& slice : input.slices) {
    const auto same = std::ranges::find_if(sets, [&](const std::vector<const Slice*>& set) {
      return std::ranges::all_of(tags, [&](const Attribute& tag) {
        return same_value(slice.of(tag).values->quantile(0.5), set[0]->of(tag).values->quantile(0.5));
      });
    });
    (same != sets.end() ? *same : sets.emplace_back()).push_back(&slice);
  }
  std::vector<Relation> result(sets.size() > 1 ? sets.size() : 0);
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (const Slice* slice : sets[i]) result[i].slices.push_back(*slice);
  }
  return result;
}

}  // namespace

/// The values of each key, and how many combinations the keys can form.
struct Grouping::KeySpace {
  std::vector<Distribution> values;
  std::vector<double> counts;
  double combinations = 1;
  double clump = kUnbounded;  // rows that agree in every key

  KeySpace(const Relation& input, const Attributes& keys) {
    const Slice& typical = largest_slice(input);
    struct Source {
      double rows, product = 1, widest = 1;
      bool has_own_key = false;
      std::vector<const Column*> sampled;
    };
    std::map<int, Source> by_source;
    for (const auto& key : keys) {
      values.push_back(input.values_of(key));
      counts.push_back(std::max(1.0, values_with_null(values.back(), input.rows())));
      if (counts.back() > 1.5) clump = std::min(clump, values.back().clump());
      // A key that equals the key of a smaller table belongs with that table's columns.
      const Column* column = &typical.of(key);
      for (const auto& entry : typical.columns) {
        if (entry.second.variable == column->variable && entry.second.source_rows < column->source_rows)
          column = &entry.second;
      }
      Source& source =
          by_source.try_emplace(column->source != 0 ? column->source : column->variable, Source{column->source_rows})
              .first->second;
      source.product *= counts.back();
      source.has_own_key |=
          column->described != nullptr && is_unique(*column->described, column->table->rows / column->table->growth);
      if (column->follows_sample) source.sampled.push_back(column);
      source.widest = std::max(source.widest, counts.back());
    }
    if (std::isinf(clump)) clump = 1;
    // Once a join has repeated a table's rows, its columns form only the combinations that those rows had.
    for (auto& [id, source] : by_source) {
      source.product = std::max(source.widest, source.product * share_of_combinations(source.sampled));
      if (source.has_own_key) source.product = source.widest;
      const bool is_repeated = input.rows() > 1.05 * source.rows;
      combinations = std::min(
          1e100, combinations * (is_repeated ? std::max(source.widest, different_among(source.rows, source.product))
                                             : source.product));
    }
  }

  [[nodiscard]] std::size_t widest() const { return std::ranges::max_element(counts) - counts.begin(); }
  [[nodiscard]] double others(std::size_t key) const { return std::max(1.0, combinations / counts[key]); }
};

double different_among(double draws, double values) {
  return values > 1 ? -values * std::expm1(draws * std::log1p(-1 / values)) : std::min(draws, 1.0);
}

Grouping::Grouping(const Relation& input, Attributes keys) : input_(&input), keys_(std::move(keys)) {
  if (input.slices.empty() || keys_.empty()) return;
  independent_ = independent_keys(largest_slice(input), keys_);
  space_ = std::make_shared<const KeySpace>(input, independent_);
}

std::vector<Grouping> Grouping::of_each_set(const Relation& input, const Attributes& keys) {
  std::vector<Grouping> all;
  for (Relation& set : disjoint_sets(input, keys)) {
    const auto owned = std::make_shared<const Relation>(std::move(set));
    all.emplace_back(*owned, keys).owned_ = owned;
  }
  if (all.empty()) all.emplace_back(input, keys);
  return all;
}

double Grouping::count(double share) const {
  const double rows = input_->rows() * share;
  if (!space_) return std::min(1.0, rows);
  Distribution widest = space_->values[space_->widest()];
  return weigh_by_groups(widest, rows, space_->others(space_->widest()), space_->clump);
}

Relation Grouping::rows(double parts) const {
  Slice groups{keys_.empty() ? parts : 0};
  const double rows = input_->rows();
  for (std::size_t i = 0; space_ && i < keys_.size(); ++i) {
    Column& column = groups.columns[keys_[i].id] = largest_slice(*input_).of(keys_[i]);
    column.is_exhaustive = parts == 1;
    column.is_padding = false;
    column.offset.reset();
  }
  for (std::size_t i = 0; i < independent_.size(); ++i) {
    const Distribution& whole = space_->values[i];
    Distribution values = whole;
    const double per_part = weigh_by_groups(values, rows / parts, space_->others(i), space_->clump);
    if (i == space_->widest()) groups.rows = per_part * parts;
    for (Range& range : values.ranges) {
      if (parts > 1 && per_part > 0)
        range.occupancy = {whole.ranges[0].occupancy.presence(whole.ranges[0].each * rows), parts * space_->others(i)};
    }
    groups.set_values(groups.of(independent_[i]).variable, values);
  }
  Relation result;
  result.add(std::move(groups));
  return result;
}

std::vector<GroupSizes> Grouping::sizes(double share) const {
  const double rows = input_->rows() * share;
  if (input_->slices.empty()) return {};
  if (!space_) return {{1, rows, rows}};
  const KeySpace& space = *space_;
  constexpr double kClumpy = 2;
  const std::size_t widest = space.widest();
  const double others = space.others(widest);
  std::vector<GroupSizes> sizes;
  const auto add = [&](double count, double each, const Occupancy& occupancy) {
    if (!(each * occupancy.coverage > 0)) return;
    const double mean = each * rows / occupancy.coverage / others, trials = std::max({occupancy.cap, mean, 1.0});
    const double present = Occupancy{1, trials, space.clump}.presence(mean);
    // A group that has any rows has a whole clump of them, however rare such groups are.
    const double each_has = space.clump > kClumpy && present > 0 ? mean / present : mean;
    sizes.push_back({count * occupancy.coverage * others * present, each_has, std::max(trials, each_has)});
  };
  const Distribution& values = space.values[widest];
  add(1, values.nulls, {});
  for (const auto& point : values.points) add(1, point.share, point.occupancy);
  for (const auto& range : values.ranges) add(range.share / range.each, range.each, range.occupancy);
  std::erase_if(sizes, [](const GroupSizes& part) { return !(part.groups > 0); });
  return merged_by_size(std::move(sizes));
}

double count_groups(const Relation& input, const Attributes& keys, double share) {
  double groups = 0;
  for (const Grouping& set : Grouping::of_each_set(input, keys)) groups += set.count(share);
  return groups;
}

double largest_group_rows(const Relation& input, const Attributes& keys) {
  const std::vector<GroupSizes> sizes = Grouping(input, keys).sizes();
  return sizes.empty() ? 0 : sizes.back().rows();
}

}  // namespace joinsim::profile
