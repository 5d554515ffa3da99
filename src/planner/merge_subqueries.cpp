#include "planner/merge_subqueries.h"

#include <algorithm>
#include <map>
#include <optional>

#include "plan/print.h"
#include "plan/subqueries.h"

namespace joinsim::planner {
namespace {

/// A plan that does the work of an earlier one and of a new one.
struct MergedPlan {
  NodePtr plan;
  std::vector<NamedExpr> renames;  // its column for each of the new plan's
};

/// Adds each of `added` to `items`, unless one of those computes it already, and returns where each is then.
std::vector<NamedExpr> merge_items(std::vector<NamedExpr>& items, const std::vector<NamedExpr>& added,
                                   const std::vector<NamedExpr>& renames) {
  std::vector<NamedExpr> places;
  for (const NamedExpr& item : added) {
    const ExprPtr expr = substitute(item.expr, renames);
    auto same = std::ranges::find_if(items, [&](const NamedExpr& known) { return same_expr(known.expr, expr); });
    if (same == items.end()) same = items.insert(same, {expr, item.is_pass_through() ? expr->column() : item.as});
    places.push_back({column(same->as), item.as});
  }
  return places;
}

/// Two runtime filters have sources with columns of their own.
bool same_test(const ExprPtr& a, const ExprPtr& b) {
  if (!a->is<RuntimeFilter>() || !b->is<RuntimeFilter>()) return same_expr(a, b);
  return same_expr(a->args[0], b->args[0]) && canonical_string(subquery_of(*a)) == canonical_string(subquery_of(*b));
}

bool same_condition(const ExprPtr& earlier, const ExprPtr& added, const std::vector<NamedExpr>& renames) {
  const Exprs own = conjuncts(earlier), other = conjuncts(substitute(added, renames));
  return std::is_permutation(own.begin(), own.end(), other.begin(), other.end(), same_test);
}

/// Spark does not merge what it could hash with what it must sort or keep as objects.
bool same_kind_of_state(const Aggregate& a, const Aggregate& b) {
  const auto is_fixed = [](const Aggregate& own) {
    return std::ranges::all_of(own.aggregates, [](const NamedExpr& item) { return item.as.type.has_fixed_width(); });
  };
  return a.holds_objects() == b.holds_objects() && (a.holds_objects() || is_fixed(a) == is_fixed(b));
}

std::optional<MergedPlan> merged_plan(const NodePtr& earlier, const NodePtr& added);

std::optional<MergedPlan> merged_projections(const NodePtr& earlier, const NodePtr& added) {
  const auto input_of = [](const NodePtr& node) { return node->is<Project>() ? node->child() : node; };
  const auto items_in = [](const NodePtr& node) {
    return node->is<Project>() ? node->as<Project>()->items : pass_through(node->output);
  };
  const auto input = merged_plan(input_of(earlier), input_of(added));
  if (!input) return std::nullopt;
  Project project{items_in(earlier)};
  auto renames = merge_items(project.items, items_in(added), input->renames);
  return MergedPlan{make_node(std::move(project), {input->plan}), std::move(renames)};
}

std::optional<MergedPlan> merged_aggregates(const NodePtr& earlier, const NodePtr& added) {
  Aggregate aggregate = *earlier->as<Aggregate>();
  const Aggregate& other = *added->as<Aggregate>();
  const auto input =
      same_kind_of_state(aggregate, other) ? merged_plan(earlier->child(), added->child()) : std::nullopt;
  if (!input) return std::nullopt;
  const auto is_same_key = [&](const Attribute& own, const Attribute& key) {
    return substitute(column(key), input->renames)->column() == own;
  };
  if (!std::ranges::equal(aggregate.keys, other.keys, is_same_key)) return std::nullopt;
  auto renames = merge_items(aggregate.aggregates, other.aggregates, input->renames);
  renames.insert(renames.end(), input->renames.begin(), input->renames.end());
  return MergedPlan{make_node(std::move(aggregate), {input->plan}), std::move(renames)};
}

/// Filters and joins must keep the same rows.
std::optional<MergedPlan> merged_under_condition(const NodePtr& earlier, const NodePtr& added) {
  std::vector<NodePtr> inputs;
  std::vector<NamedExpr> renames;
  for (std::size_t i = 0; i < earlier->children.size(); ++i) {
    const auto input = merged_plan(earlier->children[i], added->children[i]);
    if (!input) return std::nullopt;
    inputs.push_back(input->plan);
    renames.insert(renames.end(), input->renames.begin(), input->renames.end());
  }
  if (!same_condition(conjunction(expressions_of(*earlier)), conjunction(expressions_of(*added)), renames))
    return std::nullopt;
  return MergedPlan{with_children(earlier, std::move(inputs)), std::move(renames)};
}

std::optional<MergedPlan> merged_plan(const NodePtr& earlier, const NodePtr& added) {
  if (earlier->is<Project>() || added->is<Project>()) return merged_projections(earlier, added);
  if (earlier->op.index() != added->op.index()) return std::nullopt;
  if (earlier->is<Aggregate>()) return merged_aggregates(earlier, added);
  if (earlier->is<Filter>()) return merged_under_condition(earlier, added);
  if (const auto* join = earlier->as<Join>(); join != nullptr && join->type != JoinType::Existence) {
    const auto manner = [](const Join& own) {
      return std::tie(own.type, own.is_single, own.left_hint, own.right_hint);
    };
    return manner(*join) == manner(*added->as<Join>()) ? merged_under_condition(earlier, added) : std::nullopt;
  }
  if (canonical_string(earlier) != canonical_string(added)) return std::nullopt;
  MergedPlan same{earlier};
  for (std::size_t i = 0; i < added->output.size(); ++i)
    same.renames.push_back({column(earlier->output[i]), added->output[i]});
  return same;
}

/// Subqueries that share a plan. It grows as more join, so each holds the first plan until all have been seen.
struct SubqueryGroup {
  int number = 0;
  NodePtr first, plan;
  Attributes results;
};

class SubqueryMerger {
 public:
  explicit SubqueryMerger(RuleContext& context) : context_(context) {}

  /// The subquery as a member of its group. Its `column` counts among the group's results.
  ExprPtr grouped(const ExprPtr& expr) {
    if (!is_deterministic(expr)) return expr;
    const Subquery& subquery = *expr->as<Subquery>();
    std::set<NodePtr> within;
    add_groups_within(subquery.plan, within);
    for (SubqueryGroup& group : groups_) {
      const auto merged = within.contains(group.first) ? std::nullopt : merged_plan(group.plan, subquery.plan);
      if (!merged) continue;
      if (group.number != subquery.number)
        context_.notes.emplace_back(note::SubqueriesMerged{subquery.number, group.number});
      group.plan = merged->plan;
      return member_of(group, substitute(column(subquery.plan->output[0]), merged->renames)->column());
    }
    return member_of(groups_.emplace_back(SubqueryGroup{subquery.number, subquery.plan, subquery.plan}),
                     subquery.plan->output[0]);
  }

  /// Gives each member its group's whole plan.
  NodePtr with_shared_plans(const NodePtr& plan) {
    return transform_subqueries(plan, [&](const ExprPtr& expr) {
      const auto group = std::ranges::find(groups_, expr->as<Subquery>()->logical, &SubqueryGroup::first);
      if (group == groups_.end()) return expr;
      if (!shared_.contains(group->first)) shared_.emplace(group->first, with_shared_plans(group->plan));
      Subquery subquery{Subquery::Kind::Constant, shared_.at(group->first), group->number};
      const Attributes& output = subquery.plan->output;
      subquery.column = std::ranges::find(output, group->results[expr->as<Subquery>()->column]) - output.begin();
      return make_expr(std::move(subquery), expr->type);
    });
  }

 private:
  static ExprPtr member_of(SubqueryGroup& group, const Attribute& result) {
    if (std::ranges::find(group.results, result) == group.results.end()) group.results.push_back(result);
    Subquery member{Subquery::Kind::Constant, group.first, group.number};
    member.column = std::ranges::find(group.results, result) - group.results.begin();
    member.logical = group.first;
    return make_expr(std::move(member), result.type);
  }

  /// A subquery cannot share the plan of one that it waits for.
  void add_groups_within(const NodePtr& plan, std::set<NodePtr>& within) const {
    for_each_node(plan, [&](const NodePtr& node) {
      for (const Subquery* inner : subqueries_of(*node)) {
        const auto group = std::ranges::find(groups_, inner->plan, &SubqueryGroup::first);
        if (within.insert(inner->plan).second)
          add_groups_within(group != groups_.end() ? group->plan : inner->plan, within);
      }
    });
  }

  RuleContext& context_;
  std::vector<SubqueryGroup> groups_;
  std::map<NodePtr, NodePtr> shared_;  // by the group's first plan
};

}  // namespace

NodePtr merge_subqueries(const NodePtr& plan, RuleContext& context) {
  if (!context.conf.get(spark::kSubqueryReuse)) return plan;
  SubqueryMerger merger(context);
  return merger.with_shared_plans(transform_subqueries(plan, std::bind_front(&SubqueryMerger::grouped, &merger)));
}

}  // namespace joinsim::planner
