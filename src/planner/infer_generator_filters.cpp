#include "planner/infer_generator_filters.h"

namespace joinsim::planner {

NodePtr infer_generator_filters(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    const auto* generate = node->as<Generate>();
    if (generate == nullptr || generate->outer || generate->generator->args.size() != 1) return node;
    const ExprPtr& list = generate->generator->args[0];
    if (!list->is<Attribute>() || !list->type.is_nested()) return node;
    const ExprPtr has_entries = predicate(Op::Greater, {call(Op::Size, kInt, {list}), literal(std::int64_t{0}, kInt)});
    return with_children(node, {filtered({has_entries, predicate(Op::IsNotNull, {list})}, node->child())});
  });
}

}  // namespace joinsim::planner
