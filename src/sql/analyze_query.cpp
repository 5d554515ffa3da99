#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/print.h"
#include "sql/analyzer.h"

namespace joinsim::sql {
namespace {

Attributes results_of(const std::vector<NamedExpr>& items) {
  Attributes output;
  for (const auto& item : items) output.push_back(item.as);
  return output;
}

std::string name_for(const ExprPtr& expr) {
  return expr->calls(Op::Field) ? *as_constant<std::string>(expr->args[1]) : default_name(expr);
}

/// The item that computes `expr`, or null.
const NamedExpr* find_item(const std::vector<NamedExpr>& items, const ExprPtr& expr) {
  const auto found = std::ranges::find_if(items, [&](const NamedExpr& item) { return same_expr(item.expr, expr); });
  return found == items.end() ? nullptr : &*found;
}

/// Rewrites top-down, and does not look inside a replacement. `rule` returns null to go on down.
ExprPtr replace_parts(const ExprPtr& expr, const ExprRule& rule) {
  if (auto replacement = rule(expr)) return replacement;
  return map_args(expr, [&](const ExprPtr& arg) { return replace_parts(arg, rule); });
}

/// Every expression that is computed after grouping.
std::vector<ExprPtr*> late_expressions(std::vector<NamedExpr>& items, std::vector<Window>& windows, ExprPtr& having,
                                       std::vector<SortKey>& order) {
  std::vector<ExprPtr*> uses;
  uses.reserve(items.size());
  for (auto& item : items) uses.push_back(&item.expr);
  for (auto& window : windows) {
    for (auto& key : window.partition_by) uses.push_back(&key);
    for (auto& key : window.order_by) uses.push_back(&key.expr);
    for (auto& item : window.functions) uses.push_back(&item.expr);
  }
  if (having) uses.push_back(&having);
  for (auto& key : order) uses.push_back(&key.expr);
  return uses;
}

}  // namespace

Scope Analyzer::query(const ast::Query& syntax, Surroundings around) {
  const CommonTables common_tables{&syntax.with, syntax.with.size(), around.common_tables};
  around.common_tables = &common_tables;
  if (syntax.limit || syntax.terms.size() > 1) around.correlated = nullptr;
  Scope result;
  if (syntax.terms.size() == 1 && syntax.terms[0].select) {
    result = select(*syntax.terms[0].select, syntax.order_by, around);
  } else {
    result = union_of(syntax, around);
    Block block{.items = pass_through(result.plan->output)};
    auto keys = sort_keys(syntax.order_by, {"ORDER BY", result, block});
    if (!keys.empty()) result.plan = make_node(Sort{std::move(keys), true}, {result.plan});
  }
  if (syntax.limit) result.plan = make_node(Limit{*syntax.limit}, {result.plan});
  return result;
}

Scope Analyzer::select(const ast::Select& syntax, const std::vector<ast::OrderItem>& order_by,
                       const Surroundings& around) {
  Block block{&syntax, around.common_tables};
  Scope from = relation(*syntax.from, block);
  from.outer = around.outer;
  const std::size_t correlated_before = around.correlated != nullptr ? around.correlated->size() : 0;
  from.plan = where(from, block, around);
  from.outer = nullptr;

  std::vector<OpenTable> still_open;
  select_items(from, block, still_open);
  const Exprs groups = grouping(from, block);
  ExprPtr having =
      syntax.having ? condition(*syntax.having, {"HAVING", from, block, true, true, true, groups}) : nullptr;
  auto order = sort_keys(order_by, {"ORDER BY", from, block, true, false, true});

  NodePtr plan = from.plan;
  const auto uses = late_expressions(block.items, block.windows, having, order);
  const auto aggregates = [&](ExprPtr* use) {
    const bool is_window_call = std::ranges::any_of(
        block.windows, [&](const Window& window) { return find_item(window.functions, *use) != nullptr; });
    return is_window_call ? std::ranges::any_of((*use)->args, has_aggregate) : has_aggregate(*use);
  };
  const bool is_grouped = !groups.empty() || having || std::ranges::any_of(uses, aggregates);
  if (is_grouped) {
    // A window's own call is no aggregate of the group, though its arguments may hold some.
    std::vector<ExprPtr*> grouped_uses = uses;
    std::vector<std::pair<NamedExpr*, Exprs>> calls;
    for (auto& window : block.windows) {
      for (auto& item : window.functions) {
        std::erase(grouped_uses, &item.expr);
        calls.emplace_back(&item, item.expr->args);
      }
    }
    for (auto& pending : calls) {
      for (auto& arg : pending.second) grouped_uses.push_back(&arg);
    }
    plan = aggregated(plan, groups, grouped_uses, syntax);
    for (auto& pending : calls) pending.first->expr = with_args(pending.first->expr, pending.second);
  }
  plan = filtered(conjuncts(having), plan);
  for (const auto& window : block.windows) plan = make_node(window, {plan});
  IdSet available = ids_of(plan->output);
  for (const ExprPtr* use : uses) {
    for (const auto& read : referenced(*use)) {
      if (!available.contains(read.id))
        fail(syntax.span, fmt::format("'{}' is neither grouped nor aggregated", read.name), "Add it to GROUP BY");
    }
  }
  if (!is_grouped && block.windows.empty() && !syntax.distinct) result_.row_by_row.insert(&syntax);

  // The join that replaces a correlated subquery needs the columns of its conditions.
  for (std::size_t i = correlated_before; around.correlated != nullptr && i < around.correlated->size(); ++i) {
    if (is_grouped || !block.windows.empty())
      fail(syntax.span, "joinsim does not support a correlated subquery that aggregates", "Join to it instead");
    for (const auto& read : referenced((*around.correlated)[i])) {
      if (available.contains(read.id)) block.items.push_back({column(read), read});
    }
  }
  const Attributes output = results_of(block.items);
  for (auto& key : order) key.expr = over_items(key.expr, block);
  if (syntax.distinct) {
    note_deduplication(columns(output));
  } else {
    keep_hinted_columns(from, available, block);
  }
  plan = make_node(Project{block.items}, {plan});
  plan = with_block_hints(syntax.distinct ? projected(output, distinct(plan)) : plan, block, from, still_open);
  if (!order.empty()) plan = make_node(Sort{std::move(order), true}, {plan});
  Scope result = scope_of(projected(output, plan));
  result.open_tables = std::move(still_open);
  return result;
}

/// A sort key in terms of the select list, which gains a hidden item if need be. DISTINCT allows none.
ExprPtr Analyzer::over_items(const ExprPtr& key, Block& block) {
  if (!block.syntax->distinct && find_item(block.items, key) == nullptr) block.items.push_back(named(key, ""));
  return replace_parts(key, [&](const ExprPtr& part) -> ExprPtr {
    if (const NamedExpr* item = find_item(block.items, part)) return column(item->as);
    if (part->is<Attribute>()) fail(block.syntax->span, "ORDER BY uses a column that SELECT DISTINCT leaves out");
    return nullptr;
  });
}

NodePtr Analyzer::where(const Scope& from, Block& block, const Surroundings& around) {
  if (!block.syntax->where) return from.plan;
  const IdSet local = ids_of(from.plan->output);
  Exprs own;
  for (const auto& part : conjuncts(condition(*block.syntax->where, {"WHERE", from, block, false, true}))) {
    if (reads_only(part, local)) {
      own.push_back(part);
    } else if (around.correlated != nullptr && !has_subquery(part)) {
      around.correlated->push_back(part);
    } else {
      fail(block.syntax->where->span, "joinsim does not support a reference to the outer query from here",
           "Write it as a join");
    }
  }
  return filtered(own, from.plan);
}

NamedExpr Analyzer::named(const ExprPtr& expr, const std::string& alias) {
  if (expr->is<Attribute>() && alias.empty()) return {expr, expr->column()};
  NamedExpr item{expr, new_attribute(alias.empty() ? name_for(expr) : alias, expr->type)};
  if (const TableColumn* origin = origin_of(expr)) result_.origins[item.as.id] = *origin;
  if (expr->is<Attribute>() && ranked_within_.contains(expr->column().id))
    ranked_within_[item.as.id] = ranked_within_.at(expr->column().id);
  return item;
}

void Analyzer::select_items(Scope& from, Block& block, std::vector<OpenTable>& still_open) {
  const Clause clause{"SELECT", from, block, true, true};
  for (const auto& item : block.syntax->items) {
    const ast::Expression& syntax = item.expression;

    if (syntax.form == ast::Expression::Form::Star) {
      expand_star(syntax, from, block, still_open);
    } else if (generator_named(syntax) != nullptr) {
      from.plan = generated(syntax, item.aliases, false, clause);
      std::ranges::copy(pass_through(from.plan->as<Generate>()->elements), std::back_inserter(block.items));
    } else if (item.aliases.size() > 1) {
      fail(syntax.span, fmt::format("{} names are given for one column", item.aliases.size()));
    } else {
      block.items.push_back(named(resolve(syntax, clause), item.aliases.empty() ? "" : item.aliases[0]));
    }
  }
}

void Analyzer::expand_star(const ast::Expression& star, const Scope& from, Block& block,
                           std::vector<OpenTable>& still_open) {
  const std::string qualifier = star.path.empty() ? "" : star.path.back();
  if (!qualifier.empty() && !from.has_qualifier(qualifier)) {
    fail(star.span, fmt::format("there is no table or alias '{}' here", qualifier),
         suggestion(qualifier, from.qualifiers()));
  }
  for (const ast::Expression& excluded : star.args) {
    if (from.matches(qualifier, excluded.path[0]).empty()) find_column(from, qualifier, excluded.path[0], star.span);
  }
  auto& spelt_out = result_.stars[&star];
  spelt_out.clear();
  for (const auto& entry : from.columns) {
    const auto is_excluded = [&](const ast::Expression& excluded) {
      return same_name(excluded.path[0], entry.attribute.name);
    };
    if (qualifier.empty() ? entry.needs_qualifier : !same_name(entry.qualifier, qualifier)) continue;
    if (std::ranges::any_of(star.args, is_excluded)) continue;
    block.items.push_back({column(entry.attribute), entry.attribute});
    spelt_out.push_back((entry.qualifier.empty() ? "" : quote_name(entry.qualifier) + ".") +
                        quote_name(entry.attribute.name));
  }
  for (const auto& open : from.open_tables) {
    if (qualifier.empty() || same_name(open.qualifier, qualifier)) still_open.push_back({"", open.table});
  }
}

Exprs Analyzer::grouping(const Scope& from, Block& block) {
  Exprs groups;
  for (const auto& key : block.syntax->group_by) {
    groups.push_back(resolve_or_position(key, {"GROUP BY", from, block}));
    if (has_aggregate(groups.back())) fail(key.span, "GROUP BY cannot hold an aggregate");
  }
  for (const auto& item : block.items) {
    if (block.syntax->group_by_all && !has_aggregate(item.expr)) groups.push_back(item.expr);
  }
  return groups;
}

NodePtr Analyzer::aggregated(NodePtr input, const Exprs& groups, const std::vector<ExprPtr*>& uses,
                             const ast::Select& syntax) {
  std::vector<NamedExpr> keys;
  Project widened{pass_through(input->output)};
  for (const auto& group : groups) {
    if (find_item(keys, group) != nullptr) continue;
    keys.push_back(named(group, group->is<Attribute>() ? "" : "_groupingexpression"));
    if (!group->is<Attribute>()) widened.items.push_back(keys.back());
  }
  if (widened.items.size() > input->output.size()) input = make_node(std::move(widened), {input});
  Aggregate aggregate{.keys = results_of(keys), .number = ++aggregates_};
  for (ExprPtr* use : uses) {
    *use = replace_parts(*use, [&](const ExprPtr& part) -> ExprPtr {
      if (const auto* key = find_item(keys, part)) return column(key->as);
      if (!part->calls_kind(FunctionKind::Aggregate)) return nullptr;
      if (std::ranges::any_of(part->args, has_aggregate)) {
        fail(syntax.span, "an aggregate cannot hold another aggregate", "Use a subquery");
      }
      if (find_item(aggregate.aggregates, part) == nullptr) aggregate.aggregates.push_back(named(part, ""));
      return column(find_item(aggregate.aggregates, part)->as);
    });
  }
  return make_node(std::move(aggregate), {input});
}

NodePtr Analyzer::distinct(const NodePtr& input) {
  Aggregate aggregate{.number = ++aggregates_};
  for (const auto& attribute : input->output) {
    if (std::ranges::find(aggregate.keys, attribute) == aggregate.keys.end()) aggregate.keys.push_back(attribute);
  }
  return make_node(std::move(aggregate), {input});
}

std::vector<SortKey> Analyzer::sort_keys(const std::vector<ast::OrderItem>& items, const Clause& clause) {
  std::vector<SortKey> keys;
  keys.reserve(items.size());
  for (const auto& item : items)
    keys.push_back({resolve_or_position(item.expression, clause), item.ascending, item.nulls_first});
  return keys;
}

}  // namespace joinsim::sql
