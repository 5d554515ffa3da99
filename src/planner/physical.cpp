#include "planner/physical.h"

#include <algorithm>
#include <cmath>

#include "planner/calls.h"
#include "planner/estimate.h"
#include "planner/join_selection.h"
#include "planner/properties.h"
#include "planner/storage_partitions.h"

namespace joinsim::planner {
namespace {

NodePtr relinked(const NodePtr& physical, const NodePtr& logical) {
  auto copy = std::make_shared<Node>(*physical);
  if (physical->logical || physical->is<QueryStage>()) copy->logical = logical;
  if (physical->is<QueryStage>()) return copy;
  for (auto& child : copy->children) child = relinked(child, logical);
  return copy;
}

/// A function that picks one of its rows, such as max_by, keeps all of that row's arguments.
bool keeps_varying_width(const NamedExpr& item) {
  const Exprs& args = item.expr->args;
  const bool picks_a_row = !item.expr->calls(Op::Count) && !args.empty() && args[0]->type == item.as.type;
  return !item.as.type.has_fixed_width() ||
         (picks_a_row && std::ranges::any_of(args, [](const ExprPtr& arg) { return !arg->type.has_fixed_width(); }));
}

/// A hash table can update only values of a fixed width in place.
bool needs_sorted_groups(const Aggregate& aggregate) {
  return !aggregate.holds_objects() && std::ranges::any_of(aggregate.aggregates, keeps_varying_width);
}

/// Whether AQE chose to broadcast this side after its shuffle had begun. A pruning filter's own plan has no such
/// shuffle, so Spark does not find the two to be the same.
bool was_shuffled_first(NodePtr build) {
  build = (build->is<QueryStage>() ? build->child() : build)->child();
  if (build->is<ShuffleRead>()) build = build->child();
  return build->is<QueryStage>() && build->child()->is<Exchange>() &&
         build->child()->as<Exchange>()->origin == Exchange::Origin::EnsureRequirements;
}

class PhysicalPlanner {
 public:
  PhysicalPlanner(const Conf& conf, Estimator& estimator) : conf_(conf), estimator_(estimator) {}

  NodePtr collected_limit;

  NodePtr whole_plan(const NodePtr& logical) {
    return with_pruning_resolved(ensure_requirements(plan(logical), conf_), {});
  }

  NodePtr plan(const NodePtr& node) {
    if (const NodePtr scan = scan_beneath(node)) return plan_scan(node, scan);
    const auto planned_inputs = [&] {
      std::vector<NodePtr> inputs;
      for (const auto& child : node->children) inputs.push_back(plan(child));
      return inputs;
    };
    return match<NodePtr>(
        node->op, [&](const Planned& planned) { return relinked(planned.physical, node); },
        [&](const Aggregate&) { return plan_aggregate(node); }, [&](const Limit&) { return plan_limit(node); },
        [&](const Join&) {
          std::vector<NodePtr> inputs = planned_inputs();
          return make_node(select_join(node, estimator_, conf_), std::move(inputs), node);
        },
        [&](Exchange exchange) {
          Partitioning& partitioning = exchange.partitioning;
          if (partitioning.count == 0) partitioning.count = shuffle_partitions(conf_);
          if (partitioning.count == 1) partitioning = {Partitioning::Scheme::Single, {}, 1};
          return make_node(std::move(exchange), planned_inputs(), node);
        },
        [&](const GroupLimit& limit) {
          const GroupLimit partial{limit.partition_by, limit.order_by, limit.rows, true};
          return make_node(limit, {make_node(partial, planned_inputs(), node)}, node);
        },
        [&](const OneOf<Scan, Filter, Project, Values, Sequence, Expand, Sort, Union, Generate, Window, PythonEval,
                        Coalesce, Write, Opaque, Empty, Hint, Broadcast, QueryStage, ShuffleRead> auto& op) {
          return make_node(op, planned_inputs(), node);
        });
  }

  /// A pruning filter stays only if its join broadcasts the other side, or it is worth a subquery of its own.
  NodePtr with_pruning_resolved(const NodePtr& node, std::map<int, NodePtr> broadcasts) {
    if (node->is<QueryStage>()) return node;
    const auto* join = node->as<Join>();
    if (node->is<Scan, Filter>()) {
      NodePtr resolved =
          map_expressions(node, [&](const ExprPtr& condition) { return resolve_subqueries(condition, broadcasts); });
      if (node->is<Scan>()) return resolved;
      const NodePtr input = with_pruning_resolved(node->child(), broadcasts);
      return resolved->as<Filter>()->condition ? with_children(resolved, {input}) : input;
    }
    if (join == nullptr || join->algorithm != JoinAlgorithm::BroadcastHash) {
      return map_children(node, [&](const NodePtr& child) { return with_pruning_resolved(child, broadcasts); });
    }
    const NodePtr build = with_pruning_resolved(node->child(*join->build), broadcasts);
    if (!was_shuffled_first(build)) broadcasts[join->number] = build;
    const NodePtr probe = with_pruning_resolved(node->child(opposite(*join->build)), std::move(broadcasts));
    return with_children(node, join->build == Side::Left ? std::vector{build, probe} : std::vector{probe, build});
  }

 private:
  static NodePtr scan_beneath(NodePtr node) {
    if (node->is<Project>()) node = node->child();
    if (node->is<Filter>()) node = node->child();
    return node->is<Scan>() ? node : nullptr;
  }

  /// Plans a scan together with the Filter and Project above it, which decide what it reads (FileSourceStrategy).
  NodePtr plan_scan(const NodePtr& top, const NodePtr& logical_scan) {
    Scan scan = *logical_scan->as<Scan>();
    const auto* project = top->as<Project>();
    const auto* filter = (project != nullptr ? top->child() : top)->as<Filter>();
    Exprs conditions = filter != nullptr ? conjuncts(filter->condition) : Exprs();
    IdSet needed = project != nullptr ? IdSet() : ids_of(top->output);
    for (const auto& expr : expressions_of(*top)) add_references(expr, needed);
    for (const auto& part : conditions) add_references(part, needed);
    const Exprs on_partitions = partition_conditions(scan, conjunction(conditions));
    std::erase_if(conditions, [&](const ExprPtr& part) { return contains_expr(on_partitions, part); });
    scan.partition_filter = conjunction(on_partitions);

    Attributes output = scan.all_columns;
    std::erase_if(output, [&](const Attribute& attribute) { return !needed.contains(attribute.id); });
    const bool reads_bucket_columns = bucket_keys(*scan.table, output).size() == scan.table->bucket_columns.size();
    if (reads_bucket_columns && conf_.get(spark::kBucketingEnabled)) scan.bucket_tasks = scan.table->buckets;
    if (scan.table->format == "iceberg") scan.bucket_tasks = storage_partitions(Node{scan, {}, output}, conf_);
    NodePtr result = std::make_shared<Node>(Node{std::move(scan), {}, std::move(output), top});
    if (!conditions.empty()) result = make_node(Filter{conjunction(conditions), filter->number}, {result}, top);
    return project == nullptr || top->output == result->output ? result : make_node(*project, {result}, top);
  }

  /// A partial aggregate, then the final one. DISTINCT arguments are first grouped as if they were keys (AggUtils).
  NodePtr plan_aggregate(const NodePtr& node) {
    const Aggregate& aggregate = *node->as<Aggregate>();
    NodePtr result = plan(node->child());
    const auto stack = [&](Aggregate step, Aggregate::Mode mode) {
      step.mode = mode;
      step.sort_based = needs_sorted_groups(step);
      result = make_node(std::move(step), {result}, node);
    };
    Aggregate widened{.keys = aggregate.keys, .number = aggregate.number};
    for (const auto& item : aggregate.aggregates) {
      if (!is_distinct(*item.expr)) widened.aggregates.push_back(item);
      for (const auto& read : is_distinct(*item.expr) ? referenced(item.expr) : Attributes()) {
        if (std::ranges::find(widened.keys, read) == widened.keys.end()) widened.keys.push_back(read);
      }
    }
    if (widened.aggregates.size() < aggregate.aggregates.size()) {
      stack(widened, Aggregate::Mode::Partial);
      stack(widened, Aggregate::Mode::Merge);
    }
    stack(aggregate, Aggregate::Mode::Partial);
    stack(aggregate, Aggregate::Mode::Final);
    return result;
  }

  NodePtr plan_limit(const NodePtr& node) {
    const double rows = node->as<Limit>()->rows, offset = node->as<Limit>()->offset;
    const NodePtr& child = node->child();
    if (node->as<Limit>()->scope != Limit::Scope::Global) return make_node(node->op, {plan(child)}, node);
    // Sorted rows are projected last, so that the keys are at hand wherever the rows meet.
    const NodePtr& below = child->is<Project>() ? child->child() : child;
    const auto* sort = below->is<Sort>() && below->as<Sort>()->global ? below->as<Sort>() : nullptr;
    const auto then_projected = [&](const NodePtr& top) {
      return sort != nullptr && below != child ? make_node(child->op, {top}, node) : top;
    };
    if (sort != nullptr && rows + offset < conf_.get(spark::kTopKSortFallbackThreshold))
      return then_projected(
          make_node(Limit{rows, Limit::Scope::Global, sort->keys, offset}, {plan(below->child())}, node));
    if (node == collected_limit) return make_node(Limit{rows, Limit::Scope::Collect, {}, offset}, {plan(child)}, node);
    NodePtr input = plan(sort != nullptr ? below : child);
    if (std::isfinite(rows)) input = make_node(Limit{rows + offset, Limit::Scope::Local}, {input}, node);
    return then_projected(make_node(node->op, {input}, node));
  }

  ExprPtr resolve_subqueries(const ExprPtr& condition, const std::map<int, NodePtr>& broadcasts) {
    if (!has_subquery(condition)) return condition;
    Exprs kept;
    for (const auto& part : conjuncts(condition)) {
      const auto* filter = part->as<RuntimeFilter>();
      if (filter == nullptr || filter->source->logical) {
        kept.push_back(part);
        continue;
      }
      const bool is_shared =
          filter->method == RuntimeFilter::Method::PartitionPruning && broadcasts.contains(filter->join_number);
      if (!is_shared && !filter->runs_alone) continue;
      const NodePtr source =
          is_shared ? broadcasts.at(filter->join_number) : with_pruning_resolved(plan(filter->source), {});
      kept.push_back(
          make_expr(RuntimeFilter{filter->method, source, filter->join_number, !is_shared}, kBoolean, part->args));
    }
    return conjunction(kept);
  }

  const Conf& conf_;
  Estimator& estimator_;
};

}  // namespace

NodePtr plan_physical(const NodePtr& logical, const Conf& conf) {
  Estimator estimator(conf);
  return PhysicalPlanner(conf, estimator).whole_plan(logical);
}

NodePtr plan_for_driver(const NodePtr& logical, const Conf& conf, Estimator& estimator) {
  PhysicalPlanner planner(conf, estimator);
  planner.collected_limit = logical->is<Project>() ? logical->child() : logical;
  return planner.whole_plan(logical);
}

int count_exchanges(const NodePtr& physical) {
  if (physical->is<QueryStage>()) return 0;
  int count = physical->is<Exchange>() ? 1 : 0;
  for (const auto& child : physical->children) count += count_exchanges(child);
  return count;
}

}  // namespace joinsim::planner
