#include <fmt/format.h>

#include <algorithm>

#include "sql/analyzer.h"

// GROUP BY and aggregates. Grouping sets become an Expand beneath the aggregate (ResolveGroupingAnalytics).
namespace joinsim::sql {
namespace {

bool is_call_of(const Expr& expr, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return expr.calls_named(name); });
}

ExprPtr whole(std::size_t number, const DataType& type) { return literal(static_cast<std::int64_t>(number), type); }

}  // namespace

Exprs Analyzer::grouping(const Scope& from, Block& block) {
  Exprs groups;
  for (const auto& key : block.syntax->group_by) {
    groups.push_back(resolve_or_position(key, {"GROUP BY", from, block}));
    if (has_aggregate(groups.back())) fail(key.span, "GROUP BY cannot hold an aggregate");
  }
  for (const auto& item : block.items) {
    if (block.syntax->group_by_all) groups.push_back(item.expr);
  }
  for (ExprPtr& key : groups) {
    for (auto item = block.shared.rbegin(); item != block.shared.rend(); ++item) {
      key = substitute(key, {*item});
      check_size(key, block.syntax->span);
    }
  }
  IdSet later;
  for (const WindowCall& window : block.windows) later.insert(window.as.id);
  for (const Generate& generate : block.generators) later.merge(ids_of(generate.elements));
  const auto comes_later = [&](const ExprPtr& key) {
    return has_aggregate(key) ||
           std::ranges::any_of(referenced(key), [&](const Attribute& read) { return later.contains(read.id); });
  };
  if (std::erase_if(groups, comes_later) > 0 && !block.syntax->group_by_all)
    fail(block.syntax->span, "GROUP BY cannot hold an aggregate, a window function or a generator", "Use a subquery");
  return groups;
}

/// Restates each of `uses` over the aggregate's output.
NodePtr Analyzer::aggregated(NodePtr input, const Exprs& groups, const std::vector<ast::GroupingSet>& sets,
                             const std::vector<ExprPtr*>& uses, ast::Span span) {
  std::vector<NamedExpr> keys, computed_keys;
  std::vector<std::size_t> key_of_group;
  for (const auto& group : groups) {
    if (find_item(keys, group) == nullptr) {
      keys.push_back(named(group, group->is<Attribute>() ? "" : "_groupingexpression"));
      if (!group->is<Attribute>()) computed_keys.push_back(keys.back());
    }
    key_of_group.push_back(static_cast<std::size_t>(find_item(keys, group) - keys.data()));
  }
  const IdSet readable = ids_of(input->output);
  input = extended(input, computed_keys);
  Aggregate aggregate{.number = ++aggregates_};
  Attributes key_inputs;
  for (NamedExpr& key : keys) {
    key_inputs.push_back(key.as);
    if (!sets.empty()) key.as = named(column(key.as), key.as.name).as;
    aggregate.keys.push_back(key.as);
  }
  if (!sets.empty()) {
    constexpr std::size_t kBitsOfId = 64;
    if (keys.size() > kBitsOfId) fail(span, "Spark allows grouping sets at most 64 different keys");
    aggregate.keys.push_back(new_attribute("spark_grouping_id", kLong));
  }
  for (ExprPtr* use : uses) {
    const ExprPtr before = *use;
    *use = replace_parts(before, [&](const ExprPtr& part) -> ExprPtr {
      // A constant within an expression may be one that has to stay a constant, such as the digits of round().
      if (part->is<Literal>() && (sets.empty() || part != before)) return part;
      if (const auto* key = find_item(keys, part)) return column(key->as);
      if (!part->calls_kind(FunctionKind::Aggregate)) return nullptr;
      if (is_call_of(*part, {"grouping", "grouping_id"})) {
        if (sets.empty()) fail(span, "grouping() and grouping_id() need ROLLUP, CUBE or GROUPING SETS");
        return grouping_test(*part, keys, aggregate.keys.back(), span);
      }
      if (std::ranges::any_of(part->args, has_aggregate))
        fail(span, "an aggregate cannot hold another aggregate", "Use a subquery");
      if (!has_learned_ && !reads_only(part, readable))
        fail(span, "an aggregate cannot hold a window function, or an alias of the same SELECT", "Use a subquery");
      if (find_item(aggregate.aggregates, part) == nullptr) aggregate.aggregates.push_back(named(part, ""));
      return column(find_item(aggregate.aggregates, part)->as);
    });
  }
  if (!sets.empty()) {
    std::vector<std::vector<bool>> has_key(sets.size(), std::vector<bool>(keys.size()));
    for (std::size_t i = 0; i < sets.size(); ++i) {
      for (const std::size_t group : sets[i]) has_key[i][key_of_group[group]] = true;
    }
    input = expanded(input, key_inputs, std::move(has_key), aggregate);
  }
  return make_node(std::move(aggregate), {input});
}

/// The id has a bit for each key, the first key's the highest. It is set where the key is left out.
ExprPtr Analyzer::grouping_test(const Expr& call, const std::vector<NamedExpr>& keys, const Attribute& id,
                                ast::Span span) {
  if (is_call_of(call, {"grouping_id"})) {
    if (!call.args.empty() && !std::ranges::equal(call.args, keys, same_expr, {}, &NamedExpr::expr))
      fail(span, "grouping_id() takes all the keys of GROUP BY in their order, or none");
    return column(id);
  }
  const NamedExpr* key = find_item(keys, call.args[0]);
  if (key == nullptr) fail(span, "grouping() takes one of the keys of GROUP BY");
  const ExprPtr shifted =
      typed("shiftright", {column(id), whole(static_cast<std::size_t>(&keys.back() - key), kInt)}, span);
  return cast_to(typed("&", {shifted, whole(1, kLong)}, span), call.type);
}

/// Each row once for each set, with NULL for the keys that the set lacks. Sets that are alike get a further key, so
/// that their groups stay apart.
NodePtr Analyzer::expanded(const NodePtr& input, const Attributes& keys, std::vector<std::vector<bool>> sets,
                           Aggregate& aggregate) {
  const bool has_twins = std::set(sets.begin(), sets.end()).size() < sets.size();
  if (has_twins) aggregate.keys.push_back(new_attribute("_gen_grouping_pos", kInt));
  IdSet read;
  for (const NamedExpr& item : aggregate.aggregates) add_references(item.expr, read);
  Expand expand;
  std::ranges::copy_if(input->output, std::back_inserter(expand.output),
                       [&](const Attribute& attribute) { return read.erase(attribute.id) > 0; });
  const Exprs carried = columns(expand.output), present = columns(keys);
  Exprs absent;
  absent.reserve(keys.size());
  for (const Attribute& key : keys) absent.push_back(literal(Value(), key.type));
  for (std::size_t i = 0; i < sets.size(); ++i) {
    Exprs& projection = expand.projections.emplace_back(carried);
    std::size_t id = 0;
    for (std::size_t key = 0; key < keys.size(); ++key) {
      projection.push_back(sets[i][key] ? present[key] : absent[key]);
      id = id * 2 + (sets[i][key] ? 0 : 1);
    }
    projection.push_back(whole(id, kLong));
    if (has_twins) projection.push_back(whole(i, kInt));
  }
  expand.output.insert(expand.output.end(), aggregate.keys.begin(), aggregate.keys.end());
  return make_node(std::move(expand), {input});
}

/// The aggregate over the rows that pass. The others give it a NULL where it skips one.
ExprPtr Analyzer::only_where(const ExprPtr& aggregate, const ExprPtr& condition, ast::Span span) {
  const auto where_passed = [&](const ExprPtr& value) {
    return typed(Op::Case, {condition, value, literal(Value(), value->type)}, span);
  };
  if (is_call_of(*aggregate, {"grouping", "grouping_id"})) fail(span, "FILTER belongs after an aggregate");
  Exprs args = aggregate->args.empty() ? Exprs{whole(1, kInt)} : aggregate->args;
  const auto* skips_nulls = args.size() == 2 ? as_constant<std::int64_t>(args[1]) : nullptr;
  if (is_call_of(*aggregate, {"first", "last", "any_value"}) && (skips_nulls == nullptr || *skips_nulls == 0)) {
    // These must tell a NULL value from a row that fails, so the value goes in an array.
    const ExprPtr boxed =
        typed(aggregate->function()->name(),
              {where_passed(typed(Op::Array, {args[0]}, span)), literal(truth(true), kBoolean)}, span);
    return typed(Op::Subscript, {boxed, whole(0, kInt)}, span);
  }
  ExprPtr& decisive = args[is_call_of(*aggregate, {"max_by", "min_by"}) ? 1 : 0];
  decisive = where_passed(decisive);
  return with_args(aggregate, std::move(args));
}

}  // namespace joinsim::sql
