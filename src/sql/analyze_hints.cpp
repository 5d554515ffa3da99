#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "plan/print.h"
#include "sql/analyzer.h"

namespace joinsim::sql {
namespace {

const std::vector<std::string>& partitioning_hint_names() {
  static const std::vector<std::string> names{"REPARTITION", "REPARTITION_BY_RANGE", "COALESCE", "REBALANCE"};
  return names;
}

std::string name_of_hint(const ast::Expression& hint) { return hint.path.empty() ? "*" : upper(hint.path.back()); }

void warn_overridden(Strategy loser, Strategy winner, std::vector<Warning>& warnings) {
  if (loser != winner) warnings.emplace_back(warning::HintOverridden{loser, winner});
}

}  // namespace

std::optional<Strategy> strategy_of_hint(const ast::Expression& hint) {
  const std::string name = name_of_hint(hint);
  if (name == "BROADCAST" || name == "BROADCASTJOIN" || name == "MAPJOIN") return Strategy::Broadcast;
  if (name == "MERGE" || name == "SHUFFLE_MERGE" || name == "MERGEJOIN") return Strategy::Merge;
  if (name == "SHUFFLE_HASH") return Strategy::ShuffleHash;
  if (name == "SHUFFLE_REPLICATE_NL") return Strategy::NestedLoop;
  return std::nullopt;
}

/// The hint listed first ends up outermost, and wins.
NodePtr Analyzer::with_named_hints(NodePtr plan, const std::string& name, Block& block) {
  for (auto hint = block.syntax->hints.rbegin(); hint != block.syntax->hints.rend(); ++hint) {
    const auto strategy = strategy_of_hint(*hint);
    for (const auto& arg : hint->args) {
      const auto* text = std::get_if<std::string>(&arg.value);
      if (!strategy ||
          !(text != nullptr ? same_name(*text, name) : !arg.path.empty() && same_name(arg.path.back(), name)))
        continue;
      block.used_hint_names.insert(&arg);
      plan = make_node(Hint{*strategy}, {plan});
    }
  }
  return block.piped_into != nullptr ? with_named_hints(plan, name, *block.piped_into) : plan;
}

/// A hint may partition by a column that is not selected, which then stays as a hidden item.
void Analyzer::keep_hinted_columns(const Scope& from, const IdSet& available, Block& block) {
  for (const ast::Expression& hint : block.syntax->hints) {
    if (strategy_of_hint(hint)) continue;
    for (const ast::Expression& arg : hint.args) {
      if (arg.form != ast::Expression::Form::Name) continue;
      const auto has_name = [&](const NamedExpr& item) { return same_name(item.as.name, arg.path.back()); };
      const Attributes found = from.matches("", arg.path.back());
      if (found.size() == 1 && available.contains(found[0].id) && std::ranges::none_of(block.items, has_name))
        block.items.push_back({column(found[0]), found[0]});
    }
  }
}

NodePtr Analyzer::with_block_hints(NodePtr plan, Block& block, const Scope& from,
                                   const std::vector<OpenTable>& still_open) {
  for (auto hint = block.syntax->hints.rbegin(); hint != block.syntax->hints.rend(); ++hint) {
    const std::string name = name_of_hint(*hint);
    std::vector<std::string> known = partitioning_hint_names();
    if (const auto strategy = strategy_of_hint(*hint)) {
      if (hint->args.empty()) plan = make_node(Hint{*strategy}, {plan});
      for (const auto& arg : hint->args) {
        if (block.used_hint_names.contains(&arg)) continue;
        const std::string wanted(text_.substr(arg.span.begin, arg.span.end - arg.span.begin));
        result_.warnings.emplace_back(warning::HintOnUnknownTable{name, wanted, from.qualifiers()});
      }
    } else if (std::ranges::find(known, name) != known.end()) {
      plan = repartitioned(plan, *hint, block, still_open);
    } else {
      known.insert(known.end(), {"BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL"});
      result_.warnings.emplace_back(warning::UnknownHint{name, std::move(known)});
    }
  }
  return plan;
}

/// A count of 0 stands for spark.sql.shuffle.partitions, which the planner fills in.
NodePtr Analyzer::repartitioned(const NodePtr& plan, const ast::Expression& hint, Block& block,
                                const std::vector<OpenTable>& still_open) {
  const std::string name = name_of_hint(hint);
  Scope scope = scope_of(plan);
  scope.open_tables = still_open;
  Partitioning partitioning;
  for (const auto& arg : hint.args) {
    if (&arg != hint.args.data() || arg.form != ast::Expression::Form::Literal || !arg.type.is_integer()) {
      partitioning.keys.push_back(resolve(arg, {"a hint", scope, block}));
      if (!reads_only(partitioning.keys.back(), ids_of(plan->output)))
        fail(arg.span, "a hint can name only columns of the result");
      continue;
    }
    const auto count = std::get<std::int64_t>(arg.value);
    if (count < 1 || count > kMaxPartitions) fail(arg.span, "the number of partitions must be from 1 to 1,000,000");
    partitioning.count = static_cast<int>(count);
  }
  if (name == "COALESCE") {
    if (partitioning.count == 0 || !partitioning.keys.empty()) fail(hint.span, "COALESCE takes a number of partitions");
    return make_node(Coalesce{partitioning.count}, {plan});
  }
  const bool by_range = name == "REPARTITION_BY_RANGE";
  const auto keyed = by_range ? Partitioning::Scheme::Range : Partitioning::Scheme::Hash;
  partitioning.scheme = partitioning.keys.empty() ? Partitioning::Scheme::RoundRobin : keyed;
  const auto origin =
      partitioning.count > 0 ? Exchange::Origin::RepartitionByCount : Exchange::Origin::RepartitionByColumn;
  return make_node(Exchange{partitioning, name == "REBALANCE" ? Exchange::Origin::Rebalance : origin}, {plan});
}

/// A hint rises through operators of one input, but never crosses a join or a union.
NodePtr Analyzer::without_hints(const NodePtr& plan, std::optional<Strategy>& outermost) {
  if (const auto* hint = plan->as<Hint>()) {
    if (!outermost) outermost = hint->strategy;
    warn_overridden(hint->strategy, *outermost, result_.warnings);
    return without_hints(plan->child(), outermost);
  }
  if (plan->is<Join>()) return plan;
  return map_children(plan, [&](const NodePtr& child) {
    std::optional<Strategy> lost;
    return without_hints(child, plan->is<Union>() ? lost : outermost);
  });
}

NodePtr Analyzer::hints_moved_to_joins(const NodePtr& plan) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (!node->is<Join>()) return node;
    Join join = *node->as<Join>();
    std::vector<NodePtr> children{without_hints(node->children[0], join.left_hint),
                                  without_hints(node->children[1], join.right_hint)};
    return make_node(std::move(join), std::move(children));
  });
}

}  // namespace joinsim::sql
