#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "plan/print.h"
#include "planner/estimate.h"
#include "planner/join_selection.h"
#include "planner/physical.h"
#include "planner/properties.h"
#include "planner/storage_partitions.h"

namespace joinsim::planner {
namespace {

using Layout = Partitioning::Scheme;

std::vector<SortKey> ascending(const Exprs& exprs, const std::vector<SortKey>& then = {}) {
  std::vector<SortKey> keys;
  for (const auto& expr : exprs) keys.push_back({expr});
  keys.insert(keys.end(), then.begin(), then.end());
  return keys;
}

bool is_shuffled_join(const Node& node) {
  const auto* join = node.as<Join>();
  return join != nullptr &&
         (join->algorithm == JoinAlgorithm::SortMerge || join->algorithm == JoinAlgorithm::ShuffledHash);
}

/// What an operator of one input needs of that input's rows.
struct Requirement {
  std::optional<Exprs> clustering;  // no keys means all rows in one partition
  std::vector<SortKey> order;
  std::string label;  // for the exchange that meets it
};

std::vector<SortKey> order_of_files(const Write& write) {
  // Iceberg keeps a file open for each partition, and sorts only the places of deleted rows.
  if (write.format == "iceberg") return ascending(columns(write.sort_columns));
  Exprs keys = columns(write.partition_columns);
  if (write.buckets > 0) {
    const ExprPtr hash = call(Op::Hash, kInt, columns(write.bucket_columns));
    keys.push_back(call(Op::Pmod, kInt, {hash, literal(std::int64_t{write.buckets}, kInt)}));
  }
  return ascending(keys, ascending(columns(write.sort_columns)));
}

Requirement requirement_of(const Operator& op) {
  const auto only_if = [](bool is_needed, Exprs keys) {
    return is_needed ? std::optional(std::move(keys)) : std::nullopt;
  };
  return match<Requirement>(
      op,
      [&](const Aggregate& aggregate) {
        const Exprs keys = columns(aggregate.keys);
        return Requirement{only_if(aggregate.mode != Aggregate::Mode::Partial, keys),
                           ascending(aggregate.sort_based ? keys : Exprs()),
                           fmt::format("aggregate {} input", aggregate.number)};
      },
      [](const Window& window) {
        return Requirement{window.partition_by, ascending(window.partition_by, window.order_by)};
      },
      [&](const GroupLimit& limit) {
        return Requirement{only_if(!limit.is_partial, limit.partition_by),
                           ascending(limit.partition_by, limit.order_by)};
      },
      [&](const Limit& limit) {
        return Requirement{only_if(limit.scope == Limit::Scope::Global && limit.order.empty(), {})};
      },
      [&](const Opaque& opaque) { return Requirement{only_if(!opaque.clustered_by.empty(), opaque.clustered_by)}; },
      [](const Write& write) {
        return Requirement{std::nullopt, order_of_files(write)};
      },
      [](const OneOf<Scan, Filter, Project, Join, Values, Sequence, Expand, Sort, Union, Generate, PythonEval, Coalesce,
                     Empty, Hint, Exchange, Broadcast, QueryStage, ShuffleRead, Planned> auto&) {
        return Requirement();
      });
}

/// The order of all rows beneath a limit, which gathering them in one partition loses (InsertSortForLimitAndOffset).
std::vector<SortKey> whole_order(const NodePtr& node) {
  if (const auto* sort = node->as<Sort>(); sort != nullptr && sort->global) return sort->keys;
  const bool is_local_limit = node->is<Limit>() && node->as<Limit>()->scope == Limit::Scope::Local;
  return is_local_limit ? whole_order(node->child()) : std::vector<SortKey>();
}

/// How one side of a join is hashed: for each of its partitioning's keys, which join keys that is.
struct ShuffleSpec {
  int count = 0;
  std::vector<std::vector<std::size_t>> positions;

  [[nodiscard]] bool matches(const ShuffleSpec& other) const {
    const auto overlap = [](const auto& a, const auto& b) { return std::ranges::find_first_of(a, b) != a.end(); };
    return count == other.count && std::ranges::equal(positions, other.positions, overlap);
  }
};

NodePtr with_bucket_tasks(const NodePtr& plan, int tasks) {
  if (plan->is<QueryStage, Exchange, Broadcast>()) return plan;
  if (!plan->is<Scan>())
    return map_children(plan, [&](const NodePtr& child) { return with_bucket_tasks(child, tasks); });
  Scan scan = *plan->as<Scan>();
  if (scan.bucket_tasks == 0 || scan.bucket_tasks == tasks) return plan;
  scan.bucket_tasks = tasks;
  return with_operator(plan, std::move(scan));
}

class EnsureRequirements {
 public:
  explicit EnsureRequirements(const Conf& conf)
      : conf_(conf), properties_(conf), partitions_(shuffle_partitions(conf)) {}

  NodePtr apply(const NodePtr& original) {
    if (original->is<QueryStage>() || original->children.empty()) return original;
    NodePtr node = map_children(original, [&](const NodePtr& child) { return apply(child); });
    if (is_shuffled_join(*node)) return shuffled_join(with_keys_reordered(node));
    if (node->is<Join>()) return with_broadcast(node);
    if (node->is<Union>()) return node;
    NodePtr input = node->child();
    if (const auto* exchange = node->as<Exchange>(); exchange != nullptr && is_redundant(*exchange, input))
      return input;
    if (const auto* sort = node->as<Sort>()) {
      if (sort->global) input = ranged(input, sort->keys);
      if (conf_.get(spark::kRemoveRedundantSorts) && properties_.of(input).is_sorted_by(sort->keys)) return input;
    }
    Requirement needed = requirement_of(node->op);
    if (node->is<Limit>() && needed.clustering && conf_.version() != SparkVersion::V3_5)
      needed.order = whole_order(input);
    // RemoveRedundantWindowGroupLimits: with no shuffle between them, the partial one saves nothing.
    if (node->is<GroupLimit>() && input->is<GroupLimit>() && needed.clustering &&
        properties_.of(input).is_clustered_by(*needed.clustering))
      input = input->child();
    if (needed.clustering) input = clustered(input, *needed.clustering, needed.label);
    return with_children(node, {sorted(input, needed.order)});
  }

 private:
  bool is_redundant(const Exchange& exchange, const NodePtr& input) {
    return exchange.origin == Exchange::Origin::RepartitionByColumn && exchange.partitioning.scheme == Layout::Hash &&
           std::ranges::any_of(properties_.of(input).partitionings, [&](const Partitioning& known) {
             return known.scheme == Layout::Hash && known.count == exchange.partitioning.count &&
                    std::ranges::equal(known.keys, exchange.partitioning.keys, same_expr);
           });
  }

  static NodePtr shuffled(const NodePtr& input, Partitioning partitioning, std::string label) {
    return make_node(Exchange{std::move(partitioning), Exchange::Origin::EnsureRequirements, std::move(label)},
                     {input});
  }

  NodePtr clustered(const NodePtr& input, const Exprs& keys, std::string label) {
    if (properties_.of(input).is_clustered_by(keys)) return input;
    return shuffled(input,
                    keys.empty() ? Partitioning{Layout::Single, {}, 1} : Partitioning{Layout::Hash, keys, partitions_},
                    std::move(label));
  }

  NodePtr ranged(const NodePtr& input, const std::vector<SortKey>& order) {
    Exprs keys;
    for (const auto& key : order) keys.push_back(key.expr);
    const bool is_ranged = std::ranges::any_of(properties_.of(input).partitionings, [&](const Partitioning& known) {
      const std::size_t common = std::min(known.keys.size(), keys.size());
      return known.scheme == Layout::Single ||
             (known.scheme == Layout::Range &&
              std::equal(keys.begin(), keys.begin() + common, known.keys.begin(), same_expr));
    });
    return is_ranged ? input : shuffled(input, {Layout::Range, keys, partitions_}, "");
  }

  NodePtr sorted(const NodePtr& input, std::vector<SortKey> keys) {
    return properties_.of(input).is_sorted_by(keys) ? input : make_node(Sort{std::move(keys)}, {input});
  }

  static NodePtr with_broadcast(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    if (!join.build) return node;
    std::vector<NodePtr> children = node->children;
    NodePtr& build = children[position_of(*join.build)];
    if ((build->is<QueryStage>() ? build->child() : build)->is<Broadcast>()) return node;
    build = make_node(Broadcast{join.build == Side::Left ? join.left_keys : join.right_keys, join.null_aware}, {build});
    return with_children(node, std::move(children));
  }

  /// Puts the key pairs in the order in which a side is already hashed.
  NodePtr with_keys_reordered(const NodePtr& node) {
    Join join = *node->as<Join>();
    for (const Side side : {Side::Left, Side::Right}) {
      const Exprs& keys = side == Side::Left ? join.left_keys : join.right_keys;
      for (const auto& known : properties_.of(node->child(side)).partitionings) {
        if (known.scheme != Layout::Hash ||
            !std::is_permutation(keys.begin(), keys.end(), known.keys.begin(), known.keys.end(), same_expr))
          continue;
        if (std::ranges::equal(keys, known.keys, same_expr)) return node;
        for (std::size_t to = 0; to < keys.size(); ++to) {
          const auto from = std::find_if(keys.begin() + to, keys.end(),
                                         [&](const ExprPtr& key) { return same_expr(key, known.keys[to]); }) -
                            keys.begin();
          std::swap(join.left_keys[to], join.left_keys[from]);
          std::swap(join.right_keys[to], join.right_keys[from]);
        }
        return with_operator(node, std::move(join));
      }
    }
    return node;
  }

  /// The ways in which `input` is hashed on join keys alone. With `on_all`, only those that use every key.
  std::vector<ShuffleSpec> specs_of(const NodePtr& input, const Exprs& keys, bool on_all) {
    std::vector<ShuffleSpec> specs;
    for (const auto& known : properties_.of(input).partitionings) {
      if (known.scheme != Layout::Hash || (on_all && !std::ranges::equal(known.keys, keys, same_expr))) continue;
      ShuffleSpec spec{known.count};
      for (const auto& hashed : known.keys) {
        spec.positions.emplace_back();
        for (std::size_t i = 0; i < keys.size(); ++i) {
          if (same_expr(keys[i], hashed)) spec.positions.back().push_back(i);
        }
      }
      if (std::ranges::none_of(spec.positions, &std::vector<std::size_t>::empty)) specs.push_back(std::move(spec));
    }
    return specs;
  }

  bool fits_one_partition(const NodePtr& input) {
    return properties_.of(input).is_single() && input->logical &&
           Estimator(conf_).of(input->logical).size <= conf_.get(spark::kMaxSinglePartitionBytes).value;
  }

  /// The partitioning that both sides are brought to: one that needs no shuffle if possible, and then the widest.
  std::optional<ShuffleSpec> best_spec(const std::vector<NodePtr>& children, const std::array<const Exprs*, 2>& keys) {
    const bool on_all = conf_.get(spark::kRequireAllClusterKeysForCoPartition);
    std::vector<std::pair<bool, ShuffleSpec>> candidates;
    for (const int side : {0, 1}) {
      const auto specs = specs_of(children[side], *keys[side], on_all);
      if (!specs.empty()) candidates.emplace_back(!children[side]->is<Exchange>(), specs[0]);
    }
    const int least = conf_.get(spark::kShufflePartitions);
    std::erase_if(candidates,
                  [&](const auto& candidate) { return !candidate.first && candidate.second.count < least; });
    if (candidates.empty()) return std::nullopt;
    return std::ranges::max(candidates, {},
                            [](const auto& candidate) { return std::pair(candidate.first, candidate.second.count); })
        .second;
  }

  NodePtr shuffled_join(const NodePtr& node) {
    const Join& join = *node->as<Join>();
    const std::array keys{&join.left_keys, &join.right_keys};
    const auto label = [&](int side) {
      return fmt::format("join {} {}", join.number, to_string(side == 0 ? Side::Left : Side::Right));
    };
    std::vector<NodePtr> children = node->children;
    if (const int tasks = common_partitions(join, properties_.of(children[0]), properties_.of(children[1]), conf_)) {
      for (NodePtr& child : children) child = with_bucket_tasks(child, tasks);
    } else if (!join.skew &&
               !std::ranges::all_of(children, [&](const NodePtr& child) { return fits_one_partition(child); })) {
      for (const int side : {0, 1}) children[side] = clustered(children[side], *keys[side], label(side));
      const auto best = best_spec(children, keys);
      for (const int side : {0, 1}) {
        NodePtr& child = children[side];
        if (best && std::ranges::any_of(specs_of(child, *keys[side], false),
                                        [&](const ShuffleSpec& spec) { return spec.matches(*best); }))
          continue;
        Partitioning wanted{Layout::Hash, best ? Exprs() : *keys[side], best ? best->count : partitions_};
        for (std::size_t i = 0; best && i < best->positions.size(); ++i)
          wanted.keys.push_back((*keys[side])[best->positions[i][0]]);
        child = shuffled(child->is<Exchange>() ? child->child() : child, std::move(wanted), label(side));
      }
    }
    for (const int side : {0, 1}) {
      if (join.algorithm == JoinAlgorithm::SortMerge) children[side] = sorted(children[side], ascending(*keys[side]));
    }
    return with_children(node, std::move(children));
  }

  const Conf& conf_;
  PropertyCache properties_;
  int partitions_;
};

/// The buckets of a scan that feeds a join directly and is bucketed on exactly its keys, or 0.
int joined_buckets(NodePtr input, const Exprs& keys) {
  while (input->is<Filter, Project>()) input = input->child();
  const auto* scan = input->as<Scan>();
  if (scan == nullptr || scan->is_grouped()) return 0;
  const Exprs hashed = bucket_keys(*scan->table, input->output);
  return std::is_permutation(keys.begin(), keys.end(), hashed.begin(), hashed.end(), same_expr) ? scan->bucket_tasks
                                                                                                : 0;
}

/// CoalesceBucketsInJoin.
NodePtr with_buckets_coalesced(const NodePtr& plan, int largest_ratio) {
  if (plan->is<QueryStage>()) return plan;
  NodePtr node = map_children(plan, [&](const NodePtr& child) { return with_buckets_coalesced(child, largest_ratio); });
  if (!is_shuffled_join(*node)) return node;
  const Join& join = *node->as<Join>();
  const int left = joined_buckets(node->children[0], join.left_keys);
  const int right = joined_buckets(node->children[1], join.right_keys);
  const int fewer = std::min(left, right), more = std::max(left, right);
  const Side wider = left > right ? Side::Left : Side::Right;
  if (fewer == 0 || fewer == more || more % fewer != 0 || more / fewer > largest_ratio || join.build == wider)
    return node;
  return map_children(node, [&](const NodePtr& child) {
    return child == node->child(wider) ? with_bucket_tasks(child, fewer) : child;
  });
}

/// DisableUnnecessaryBucketedScan: reading by bucket costs parallelism, so it is kept only where it saves a shuffle.
NodePtr without_idle_bucketing(const NodePtr& node, bool is_wanted, bool has_exchange, bool is_plain_path) {
  if (node->is<QueryStage>()) return node;
  if (const auto* scan = node->as<Scan>())
    return !scan->is_grouped() && (!is_wanted || (has_exchange && is_plain_path)) ? with_bucket_tasks(node, 0) : node;
  const bool needs_clustering = is_shuffled_join(*node) || requirement_of(node->op).clustering;
  return map_children(node, [&](const NodePtr& child) {
    if (needs_clustering) return without_idle_bucketing(child, true, false, true);
    if (node->is<Exchange, Broadcast>()) return without_idle_bucketing(child, is_wanted, true, is_plain_path);
    return without_idle_bucketing(child, is_wanted, has_exchange,
                                  is_plain_path && node->is<Sort, Project, Filter, Aggregate>());
  });
}

}  // namespace

NodePtr ensure_requirements(const NodePtr& physical, const Conf& conf) {
  NodePtr plan = physical;
  if (conf.get(spark::kCoalesceBucketsEnabled)) {
    plan = with_buckets_coalesced(plan, conf.get(spark::kMaxBucketRatio));
  }
  plan = EnsureRequirements(conf).apply(plan);
  return conf.get(spark::kAutoBucketedScanEnabled) ? without_idle_bucketing(plan, false, false, true) : plan;
}

bool meets_requirements(const NodePtr& physical, const Conf& conf) {
  return count_exchanges(EnsureRequirements(conf).apply(physical)) <= count_exchanges(physical);
}

}  // namespace joinsim::planner
