#include "planner/prune_partitions.h"

#include "planner/estimate.h"
#include "planner/runtime_filters.h"

namespace joinsim::planner {
namespace {

class PartitionPruner {
 public:
  explicit PartitionPruner(RuleContext& context) : context_(context), conf_(context.conf), estimator_(context.conf) {}

  ExprPtr filter_for(const NodePtr& node, Side side, const ExprPtr& key, const ExprPtr& other_key) {
    if (!contains_expr(conjuncts(node->as<Join>()->condition), predicate(Op::Equal, {key, other_key}))) return nullptr;
    const auto lineage = trace_to_scan(key, node->child(side));
    if (!lineage || partition_conditions(*lineage->scan->as<Scan>(), predicate(Op::IsNotNull, {lineage->key})).empty())
      return nullptr;
    const NodePtr& other = node->child(opposite(side));
    const int number = node->as<Join>()->number;
    const std::string table = lineage->scan->as<Scan>()->table->name;
    if (!any_node(other,
                  [](const Node& n) { return n.is<Filter>() && is_likely_selective(n.as<Filter>()->condition); })) {
      context_.notes.emplace_back(note::NoFilterToPruneBy{number, table});
      return nullptr;
    }
    const RuntimeFilter filter{RuntimeFilter::Method::PartitionPruning, other, number,
                               is_worth_own_subquery(lineage->scan, other)};
    context_.notes.emplace_back(note::PartitionsPruned{number, table, !filter.runs_alone});
    return make_expr(filter, kBoolean, {key, other_key});
  }

 private:
  bool is_worth_own_subquery(const NodePtr& scan, const NodePtr& other) {
    if (conf_.get(spark::kPartitionPruningReuseBroadcastOnly)) return false;
    Magnitude overhead = 0;
    for_each_node(other, [&](const NodePtr& leaf) { overhead += leaf->is<Scan>() ? estimator_.of(leaf).size : 0; });
    return conf_.get(spark::kPartitionPruningFallbackFilterRatio) * estimator_.of(scan).size > overhead;
  }

  RuleContext& context_;
  const Conf& conf_;
  Estimator estimator_;
};

bool fixes_key(const ExprPtr& condition, const ExprPtr& key) {
  return contains(condition, [&](const Expr& test) {
    return test.calls(Op::Equal, Op::NullSafeEqual) && test.args[1]->is<Literal>() && same_expr(test.args[0], key);
  });
}

}  // namespace

NodePtr clean_up_pruning_filters(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    const auto* filter = node->as<Filter>();
    if (filter == nullptr || !has_subquery(filter->condition)) return node;
    Exprs parts = conjuncts(filter->condition);
    const auto is_useless = [&](const ExprPtr& part) {
      return is_runtime_filter(*part, RuntimeFilter::Method::PartitionPruning) &&
             (!node->child()->is<Scan>() || !part->args[0]->summary.reads_columns ||
              fixes_key(filter->condition, part->args[0]));
    };
    return std::erase_if(parts, is_useless) > 0 ? filtered(parts, node->child()) : node;
  });
}

NodePtr prune_partitions(const NodePtr& plan, RuleContext& context) {
  if (!context.conf.get(spark::kPartitionPruningEnabled)) return plan;
  PartitionPruner pruner(context);
  return with_key_filters(plan, std::bind_front(&PartitionPruner::filter_for, &pruner));
}

}  // namespace joinsim::planner
