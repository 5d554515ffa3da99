#include "profile/group.h"

#include <algorithm>
#include <cmath>

#include "profile/draw.h"

namespace joinsim::profile {
namespace {

/// Different values among `draws` even draws from `values`.
double different_among(double draws, double values) {
  return values > 1 ? -values * std::expm1(draws * std::log1p(-1 / values)) : std::min(draws, 1.0);
}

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
double weigh_by_groups(Distribution& values, double rows, double others) {
  const auto groups = [&](double& part, Occupancy& occupancy) {
    const double present = occupancy.presence(part * rows);
    part = present > 0 ? present * different_among(part * rows / present, others) : 0;
    occupancy = others > 1 ? Occupancy{present, others} : Occupancy{1, 1};
  };
  Occupancy of_nulls;
  groups(values.nulls, of_nulls);
  for (auto& point : values.points) groups(point.share, point.occupancy);
  for (auto& range : values.ranges) groups(range.each, range.occupancy);
  return values.tidy();
}

/// The values of each key, and how many combinations the keys can form.
struct KeySpace {
  std::vector<Distribution> values;
  std::vector<double> counts;
  double combinations = 1;

  KeySpace(const Relation& input, const Attributes& keys) {
    const Slice& typical = largest_slice(input);
    struct Source {
      double rows, product = 1, widest = 1;
    };
    std::map<int, Source> by_source;
    for (const auto& key : keys) {
      values.push_back(input.values_of(key));
      counts.push_back(std::max(1.0, values_with_null(values.back(), input.rows())));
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
      source.widest = std::max(source.widest, counts.back());
    }
    // Once a join has repeated a table's rows, its columns form only the combinations that those rows had.
    for (const auto& [id, source] : by_source) {
      const bool is_repeated = input.rows() > 1.05 * source.rows;
      combinations = std::min(
          1e100, combinations * (is_repeated ? std::max(source.widest, different_among(source.rows, source.product))
                                             : source.product));
    }
  }

  [[nodiscard]] double others(std::size_t key) const { return std::max(1.0, combinations / counts[key]); }
};

double mean_of(const Relation& input, const ExprPtr& expr) {
  constexpr std::size_t kRows = 64;
  RowDraw draw(largest_slice(input));
  double total = 0;
  for (std::size_t i = 0; i < kRows; ++i) {
    const Value value = draw.evaluate(*expr, i);
    total += is_null(value) || !std::isfinite(to_number(value, expr->type)) ? 0 : to_number(value, expr->type);
  }
  return total / kRows;
}

/// A total over `rows` rows strays from its mean by about this share.
Distribution around(DataType type, double mean, double rows, double least) {
  const double stray = std::abs(mean) * std::min(1.0, std::sqrt(3 / std::max(rows, 1.0)));
  const double low = std::max(mean - stray, least), high = std::max(mean + stray, low);
  if (type.is_integer()) return uniform(type, std::round(low), 1, std::round(high) - std::round(low) + 1);
  return uniform(type, low, (high - low) / kContinuum, kContinuum);
}

Distribution aggregate_values(const Relation& input, const ExprPtr& call, DataType type, double group_rows) {
  if (call->calls(Op::Count) || call->args.empty())
    return group_rows < 1.001 ? uniform(type, 1, 1, 1) : around(type, group_rows, group_rows, 1);
  const ExprPtr& argument = call->args[0];
  if (call->calls(Op::Sum)) return around(type, mean_of(input, argument) * group_rows, group_rows, -kUnbounded);
  if (call->calls(Op::Avg)) return around(type, mean_of(input, argument), group_rows, -kUnbounded);
  const Attributes read = referenced(argument);
  if (read.empty() || read[0].type != type) return uniform(type, 1, 1, input.rows());
  Distribution values = input.values_of(read[0]);
  for (auto& range : values.ranges) range.occupancy = {};
  return values;
}

}  // namespace

double count_groups(const Relation& input, const Attributes& keys, double share) {
  if (input.slices.empty()) return 0;
  if (keys.empty()) return std::min(1.0, input.rows() * share);
  KeySpace space(input, independent_keys(largest_slice(input), keys));
  const auto widest = static_cast<std::size_t>(std::ranges::max_element(space.counts) - space.counts.begin());
  return weigh_by_groups(space.values[widest], input.rows() * share, space.others(widest));
}

Relation grouped(const Relation& input, const Attributes& keys, double parts) {
  Relation result;
  Slice groups{keys.empty() ? parts : count_groups(input, keys, 1 / parts) * parts};
  if (!input.slices.empty()) {
    const Slice& typical = largest_slice(input);
    const Attributes independent = independent_keys(typical, keys);
    KeySpace space(input, independent);
    for (const auto& key : keys) {
      groups.columns[key.id] = typical.of(key);
      groups.columns[key.id].is_exhaustive = parts == 1;
      groups.columns[key.id].is_padding = false;
      groups.columns[key.id].offset.reset();
    }
    for (std::size_t i = 0; i < independent.size(); ++i) {
      const double per_part = weigh_by_groups(space.values[i], input.rows() / parts, space.others(i));
      if (parts > 1 && per_part > 0) {
        const Distribution whole = input.values_of(independent[i]);
        for (auto& range : space.values[i].ranges)
          range.occupancy = {whole.ranges[0].occupancy.presence(whole.ranges[0].each * input.rows()),
                             parts * space.others(i)};
      }
      groups.set_values(typical.of(independent[i]).variable, space.values[i]);
    }
  }
  result.add(std::move(groups));
  return result;
}

void add_aggregates(Relation& groups, const Relation& input, const Aggregate& aggregate, const Attributes& output) {
  for (auto& slice : groups.slices) {
    for (const auto& attribute : output) {
      if (slice.columns.contains(attribute.id)) continue;
      const auto item = std::ranges::find(aggregate.aggregates, attribute, &NamedExpr::as);
      const ExprPtr call = item != aggregate.aggregates.end() ? item->expr : joinsim::call(Op::Count, kLong, {});
      const auto is_known = [&](const Attribute& read) { return largest_slice(input).columns.contains(read.id); };
      const bool has_input = !input.slices.empty() && std::ranges::all_of(referenced(call), is_known);
      slice.columns[attribute.id] = {
          share(has_input ? aggregate_values(input, call, attribute.type, input.rows() / slice.rows)
                          : constant({}, attribute.type)),
          attribute.id};
    }
  }
}

void add_window_functions(Relation& relation, const Window& window) {
  const double partition_rows =
      relation.rows() / std::max(1.0, count_groups(relation, referenced(window.partition_by)));
  for (const auto& item : window.functions) {
    if (relation.slices.empty()) return;
    const bool is_rank = item.expr->calls(Op::RowNumber, Op::Rank, Op::DenseRank);
    Distribution values = aggregate_values(relation, item.expr, item.as.type, partition_rows);
    if (is_rank) {
      // Every partition has a first row, and the last rank is only partly filled.
      const Distribution full = uniform(item.as.type, 1, 1, partition_rows),
                         last = uniform(item.as.type, std::floor(partition_rows) + 1, 1, 1);
      values = mixture({{&full, std::floor(partition_rows)}, {&last, partition_rows - std::floor(partition_rows)}});
    }
    for (auto& slice : relation.slices) slice.columns[item.as.id] = {share(values), item.as.id};
  }
}

}  // namespace joinsim::profile
