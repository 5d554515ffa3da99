#include "planner/properties.h"

#include <algorithm>

#include "core/text.h"
#include "plan/join_keys.h"
#include "planner/storage_partitions.h"

namespace joinsim::planner {
namespace {

using Scheme = Partitioning::Scheme;

std::vector<OrderKey> as_ordering(const std::vector<SortKey>& keys) {
  std::vector<OrderKey> ordering;
  ordering.reserve(keys.size());
  for (const auto& key : keys) ordering.push_back({{key.expr}, key.ascending, key.nulls_first});
  return ordering;
}

/// The ways to write `expr` over a projection's output.
Exprs restatements(const ExprPtr& expr, const std::vector<NamedExpr>& items) {
  Exprs found;
  for (const auto& item : items) {
    if (same_expr(item.expr, expr)) found.push_back(column(item.as));
  }
  if (expr->is<Attribute>()) return found;
  Exprs args;
  for (const auto& arg : expr->args) {
    const Exprs options = restatements(arg, items);
    if (options.empty()) return found;
    args.push_back(options[0]);
  }
  found.push_back(with_args(expr, std::move(args)));
  return found;
}

/// Adds to `all` each form of `base` in which every key is replaced by one of its `options`, up to `most` forms.
template <typename Options>
void add_forms(const Partitioning& base, Options options, std::size_t most, std::vector<Partitioning>& all) {
  std::vector<Partitioning> forms{{base.scheme, {}, base.count}};
  for (const auto& key : base.keys) {
    std::vector<Partitioning> longer;
    for (const auto& option : options(key)) {
      for (std::size_t i = 0; i < forms.size() && longer.size() < most; ++i) {
        longer.push_back(forms[i]);
        longer.back().keys.push_back(option);
      }
    }
    forms = std::move(longer);
  }
  all.insert(all.end(), forms.begin(), forms.end());
}

Properties through_items(const Properties& input, const std::vector<NamedExpr>& items) {
  constexpr std::size_t kMostForms = 100;  // spark.sql.optimizer.expressionProjectionCandidateLimit
  Properties result;
  for (const auto& partitioning : input.partitionings) {
    add_forms(
        partitioning, [&](const ExprPtr& key) { return restatements(key, items); }, kMostForms, result.partitionings);
  }
  for (const auto& key : input.ordering) {
    OrderKey kept{{}, key.ascending, key.nulls_first};
    for (const auto& expr : key.equal_exprs)
      std::ranges::copy(restatements(expr, items), std::back_inserter(kept.equal_exprs));
    if (kept.equal_exprs.empty()) break;
    result.ordering.push_back(std::move(kept));
  }
  return result;
}

/// The order of a merge join's keys, with whatever its input knows to equal them.
void add_key_order(const Exprs& keys, const Properties& input, std::vector<OrderKey>& ordering) {
  ordering.resize(keys.size());
  for (std::size_t i = 0; i < keys.size() && i < input.ordering.size(); ++i) {
    std::ranges::copy(input.ordering[i].equal_exprs, std::back_inserter(ordering[i].equal_exprs));
  }
}

}  // namespace

Exprs bucket_keys(const CatalogTable& table, const Attributes& output) {
  Exprs keys;
  for (const auto& name : table.bucket_columns) {
    for (const auto& attribute : output) {
      if (same_name(attribute.name, name)) keys.push_back(column(attribute));
    }
  }
  return keys;
}

bool Properties::is_single() const {
  return std::ranges::any_of(partitionings, [](const Partitioning& known) { return known.scheme == Scheme::Single; });
}

bool Properties::is_clustered_by(const Exprs& keys) const {
  return std::ranges::any_of(partitionings, [&](const Partitioning& known) {
    return known.scheme != Scheme::RoundRobin &&
           std::ranges::all_of(known.scheme == Scheme::Grouped ? columns(referenced(known.keys)) : known.keys,
                               [&](const ExprPtr& key) { return contains_expr(keys, key); });
  });
}

bool Properties::is_sorted_by(const std::vector<SortKey>& keys) const {
  return keys.size() <= ordering.size() &&
         std::equal(keys.begin(), keys.end(), ordering.begin(), [](const SortKey& wanted, const OrderKey& known) {
           return wanted.ascending == known.ascending && wanted.nulls_first == known.nulls_first &&
                  contains_expr(known.equal_exprs, wanted.expr);
         });
}

const Properties& PropertyCache::of(const NodePtr& physical) {
  if (const auto found = known_.find(physical); found != known_.end()) return found->second;
  return known_[physical] = derive(*physical);
}

Properties PropertyCache::derive(const Node& node) {
  const Partitioning single{Scheme::Single, {}, 1};
  const auto input = [&]() -> const Properties& { return of(node.child()); };
  return match<Properties>(
      node.op, [&](const Scan&) { return of_scan(node); }, [&](const Join&) { return of_join(node); },
      [&](const Union&) { return of_union(node); }, [&](const Sequence& range) { return of_sequence(range); },
      [](const Exchange& exchange) { return Properties{{exchange.partitioning}}; },
      [&](const Coalesce& coalesce) { return coalesce.partitions == 1 ? Properties{{single}} : Properties(); },
      [&](const Limit& limit) {
        return limit.order.empty() ? input() : Properties{{single}, as_ordering(limit.order)};
      },
      [&](const Project& project) { return through_items(input(), project.items); },
      [&](const Sort& sort) {
        return Properties{input().partitionings, as_ordering(sort.keys)};
      },
      [&](const Aggregate& aggregate) {
        return through_items(aggregate.sort_based ? input() : Properties{input().partitionings},
                             pass_through(aggregate.keys));
      },
      [&](const ShuffleRead& read) {
        Properties result = read.local || read.skewed ? Properties() : input();
        for (auto& partitioning : result.partitionings) partitioning.count = static_cast<int>(read.specs->size());
        return result;
      },
      [&](const Generate&) { return Properties{input().partitionings}; },
      [&](const OneOf<Filter, Window, GroupLimit, PythonEval, Write, Opaque, Hint, QueryStage> auto&) {
        return input();
      },
      [](const OneOf<Empty, Broadcast, Values, Expand, Planned> auto&) { return Properties(); });
}

Properties PropertyCache::of_scan(const Node& node) {
  const Scan& scan = *node.as<Scan>();
  if (scan.bucket_tasks == 0) return {};
  if (scan.is_grouped()) return {{{Scheme::Grouped, storage_keys(*scan.table, node.output), scan.bucket_tasks}}};
  Properties result{{{Scheme::Hash, bucket_keys(*scan.table, node.output), scan.bucket_tasks}}};
  if (scan.table->has_one_sorted_file_per_bucket && scan.bucket_tasks == scan.table->buckets &&
      (conf_.get(spark::kBucketedScanOrdering) || is_cache_format(scan.table->format))) {
    for (const auto& key : result.partitionings[0].keys) result.ordering.push_back({{key}});
  }
  return result;
}

Properties PropertyCache::of_sequence(const Sequence& range) {
  const int count = range.partitions > 0 ? range.partitions : conf_.default_parallelism();
  const Exprs id{column(range.id)};
  return {{count == 1 ? Partitioning{Scheme::Single, {}, 1} : Partitioning{Scheme::Range, id, count}},
          {{id, range.step > 0, range.step > 0}}};
}

Properties PropertyCache::of_join(const Node& node) {
  const Join& join = *node.as<Join>();
  if (join.algorithm == JoinAlgorithm::Cartesian || join.type == JoinType::FullOuter) return {};
  const auto keys_of = [&](Side side) -> const Exprs& { return side == Side::Left ? join.left_keys : join.right_keys; };
  const bool builds_kept_side =
      join.build && (preserves(join.type, *join.build) || !can_hash_side(join.type, *join.build));
  if (join.algorithm == JoinAlgorithm::BroadcastNestedLoop)
    return builds_kept_side ? Properties() : of(node.child(opposite(*join.build)));
  Properties result;
  if (join.build && !builds_kept_side) result.ordering = of(node.child(opposite(*join.build))).ordering;
  if (join.algorithm == JoinAlgorithm::BroadcastHash) {
    const Side streamed = opposite(*join.build);
    const auto options = [&](const ExprPtr& key) {
      Exprs equal{key};
      for (std::size_t i = 0; i < join.left_keys.size() && join.type == JoinType::Inner; ++i) {
        if (same_expr(keys_of(streamed)[i], key)) equal.push_back(keys_of(*join.build)[i]);
      }
      return equal;
    };
    const std::size_t most = std::max(1, conf_.get(spark::kOutputPartitioningExpandLimit));
    for (const auto& partitioning : of(node.child(streamed)).partitionings) {
      add_forms(partitioning, options, result.partitionings.size() < most ? most : 1, result.partitionings);
    }
    return result;
  }
  for (const Side side : {Side::Left, Side::Right}) {
    if (join.type != JoinType::Inner && (side == Side::Right) != (join.type == JoinType::RightOuter)) continue;
    const Properties& input = of(node.child(side));
    result.partitionings.insert(result.partitionings.end(), input.partitionings.begin(), input.partitionings.end());
    if (join.algorithm == JoinAlgorithm::SortMerge) add_key_order(keys_of(side), input, result.ordering);
  }
  return result;
}

Properties PropertyCache::of_union(const Node& node) {
  if (!conf_.get(spark::kUnionOutputPartitioning)) return {};
  std::optional<Partitioning> common;
  for (const auto& input : node.children) {
    std::vector<NamedExpr> renamed;
    for (std::size_t i = 0; i < node.output.size(); ++i) renamed.push_back({column(input->output[i]), node.output[i]});
    const auto known = through_items(of(input), renamed).partitionings;
    if (known.size() != 1 || (known[0].scheme != Scheme::Hash && known[0].scheme != Scheme::Single)) return {};
    if (common && (common->count != known[0].count || !std::ranges::equal(common->keys, known[0].keys, same_expr)))
      return {};
    common = known[0];
  }
  return {{*common}};
}

}  // namespace joinsim::planner
