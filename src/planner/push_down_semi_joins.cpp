#include "planner/push_down_semi_joins.h"

#include <algorithm>
#include <array>

#include "plan/join_keys.h"
#include "planner/estimate.h"
#include "planner/restate.h"

namespace joinsim::planner {
namespace {

class SemiJoinSinker {
 public:
  SemiJoinSinker(const NodePtr& node, RuleContext& context)
      : node_(node), join_(*node->as<Join>()), left_(node->child()), context_(context) {}

  [[nodiscard]] NodePtr below_one_input() const {
    if (lists_results(*left_)) return below_groups();
    if (const auto* project = left_->as<Project>()) {
      const auto computes = [](const NamedExpr& item) { return !item.expr->args.empty(); };
      if (join_.condition && std::ranges::any_of(project->items, computes)) return node_;
      const ExprPtr restated =
          restated_beneath(join_.condition ? join_.condition : literal(truth(true), kBoolean), *project);
      return restated ? with_children(left_, {applied_to(left_->child(), join_.condition ? restated : nullptr)})
                      : node_;
    }
    if (left_->is<Union>() && join_.condition) {
      return map_children(left_, [&](const NodePtr& input) {
        return applied_to(input, for_union_input(join_.condition, *left_, input));
      });
    }
    if (left_->is<Aggregate>() && !would_broadcast()) return node_;
    const Attributes transparent = transparent_columns(*left_);
    if (transparent.empty() || !reads_besides_right(join_.condition, transparent)) return node_;
    return with_children(left_, {applied_to(left_->child(), join_.condition)});
  }

  [[nodiscard]] NodePtr below_join() const {
    const auto* below = left_->as<Join>();
    if (below == nullptr || is_left_existence(below->type) || below->is_single) return node_;
    for (const Side side : {Side::Left, Side::Right}) {
      if (preserves(below->type, opposite(side)) || !reads_besides_right(join_.condition, left_->child(side)->output))
        continue;
      context_.notes.emplace_back(note::SemiJoinPushed{join_.number, below->number});
      std::vector<NodePtr> children = left_->children;
      children[position_of(side)] = applied_to(left_->child(side), join_.condition);
      return with_children(left_, std::move(children));
    }
    return node_;
  }

 private:
  [[nodiscard]] NodePtr below_groups() const {
    const NodePtr& aggregate = left_->child();
    const Attributes& keys = aggregate->as<Aggregate>()->keys;
    const ExprPtr restated = join_.condition ? restated_beneath(join_.condition, *left_->as<Project>()) : nullptr;
    if (!restated || keys.empty() || !reads_besides_right(restated, keys) || !would_broadcast()) return node_;
    return with_children(left_, {with_children(aggregate, {applied_to(aggregate->child(), restated)})});
  }

  [[nodiscard]] NodePtr applied_to(const NodePtr& input, ExprPtr condition) const {
    Join moved = join_;
    moved.condition = std::move(condition);
    return make_node(std::move(moved), {input, node_->children[1]});
  }

  [[nodiscard]] bool reads_besides_right(const ExprPtr& condition, const Attributes& allowed) const {
    IdSet ids = ids_of(node_->children[1]->output);
    ids.merge(ids_of(allowed));
    return reads_only(condition, ids);
  }

  [[nodiscard]] bool would_broadcast() const {
    if (split_join_keys(*node_).left.empty()) return false;
    if (join_.right_hint == Strategy::Broadcast) return true;
    const bool wants_shuffle = std::ranges::any_of(std::array{join_.left_hint, join_.right_hint},
                                                   [](auto hint) { return hint && hint != Strategy::Broadcast; });
    return (!wants_shuffle || context_.conf.version() == SparkVersion::V3_5) &&
           Estimator(context_.conf).can_broadcast_by_size(node_->children[1]);
  }

  const NodePtr& node_;
  const Join& join_;
  const NodePtr& left_;
  RuleContext& context_;
};

bool is_semi_or_anti(const NodePtr& node) {
  const auto* join = node->as<Join>();
  return join != nullptr && (join->type == JoinType::LeftSemi || join->type == JoinType::LeftAnti);
}

}  // namespace

NodePtr push_down_semi_joins(const NodePtr& plan, RuleContext& context) {
  const NodePtr lowered = transform_down(plan, [&](const NodePtr& node) {
    return is_semi_or_anti(node) ? SemiJoinSinker(node, context).below_one_input() : node;
  });
  return transform_down(lowered, [&](const NodePtr& node) {
    return is_semi_or_anti(node) ? SemiJoinSinker(node, context).below_join() : node;
  });
}

}  // namespace joinsim::planner
