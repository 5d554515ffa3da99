#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "plan/print.h"
#include "sql/analyzer.h"

// One SELECT. Its operators come in this order: FROM, WHERE, the aggregate, HAVING, generators, windows, QUALIFY, the
// list, DISTINCT and the ordering.
namespace joinsim::sql {
namespace {

Attributes results_of(const std::vector<NamedExpr>& items) {
  Attributes output;
  output.reserve(items.size());
  for (const auto& item : items) output.push_back(item.as);
  return output;
}

std::string name_for(const ExprPtr& expr) {
  return expr->calls(Op::Field) ? *as_constant<std::string>(expr->args[1]) : default_name(expr);
}

}  // namespace

const NamedExpr* find_item(const std::vector<NamedExpr>& items, const ExprPtr& expr) {
  const auto found = std::ranges::find_if(items, [&](const NamedExpr& item) { return same_expr(item.expr, expr); });
  return found == items.end() ? nullptr : &*found;
}

ExprPtr replace_parts(const ExprPtr& expr, const ExprRule& rule) {
  if (auto replacement = rule(expr)) return replacement;
  return map_args(expr, [&](const ExprPtr& arg) { return replace_parts(arg, rule); });
}

NodePtr extended(const NodePtr& plan, const std::vector<NamedExpr>& items) {
  if (items.empty()) return plan;
  Project project{pass_through(plan->output)};
  project.items.insert(project.items.end(), items.begin(), items.end());
  return make_node(std::move(project), {plan});
}

Scope Analyzer::select(const ast::Select& syntax, const ast::Ordering& ordering, const Surroundings& around) {
  if (++selects_ > ast::kMaxSelects)
    fail(syntax.span, fmt::format("the query has more than the limit of {} SELECTs", ast::kMaxSelects));
  if (!syntax.is_standard) result_.tied_to_columns.insert(&syntax);
  Block block{.syntax = &syntax, .common_tables = around.common_tables, .piped_into = around.piped_into};
  Scope from = relation(syntax.from, block);
  from.plan = where(from, block);

  add_time_window(from, block);
  std::vector<OpenTable> still_open;
  select_items(from, block, still_open);
  const Exprs groups = grouping(from, block);
  const auto late_condition = [&](const std::optional<ast::Expression>& test, const char* clause,
                                  bool prefers_aliases) {
    return test ? condition(*test, {clause, from, block, true, prefers_aliases, groups}) : nullptr;
  };
  ExprPtr having = late_condition(syntax.having, "HAVING", true);
  ExprPtr qualify = late_condition(syntax.qualify, "QUALIFY", !groups.empty());
  Order order = order_of(ordering, {"ORDER BY", from, block, true, true});

  // Every expression that is computed after grouping.
  std::vector<ExprPtr*> uses;
  for (auto& item : block.shared) uses.push_back(&item.expr);
  for (auto& item : block.items) uses.push_back(&item.expr);
  for (auto& generate : block.generators) uses.push_back(&generate.generator);
  for (auto& window : block.windows) {
    for (auto& key : window.partition_by) uses.push_back(&key);
    for (auto& key : window.order_by) uses.push_back(&key.expr);
    for (auto& arg : window.args) uses.push_back(&arg);
  }
  if (having) uses.push_back(&having);
  if (qualify) uses.push_back(&qualify);
  std::ranges::copy(order.expressions(), std::back_inserter(uses));
  const bool is_grouped = !groups.empty() || !syntax.grouping_sets.empty() || having ||
                          std::ranges::any_of(uses, [](const ExprPtr* use) { return has_aggregate(*use); });
  NodePtr plan = is_grouped ? aggregated(from.plan, groups, syntax.grouping_sets, uses, syntax.span) : from.plan;
  plan = computed(plan, block, having, qualify);
  const IdSet available = ids_of(plan->output);
  for (const auto& item : block.items) require_columns(item.expr, available, block);
  for (const ExprPtr* key : order.expressions()) require_columns(*key, available, block);
  if (!is_grouped && block.windows.empty() && !syntax.distinct) result_.row_by_row.insert(&syntax);

  // The other copy of a USING column stays in reach of the next pipe operator, unless a list leaves it out.
  IdSet hidden;
  if (around.piped_into != nullptr && !syntax.has_keyword && !is_grouped) {
    const IdSet shown = ids_of(results_of(block.items));
    for (const ScopeColumn& entry : from.columns) {
      if (entry.needs_qualifier && !shown.contains(entry.attribute.id) && hidden.insert(entry.attribute.id).second)
        block.items.push_back({column(entry.attribute), entry.attribute});
    }
  }
  const Attributes output = results_of(block.items);
  for (ExprPtr* key : order.expressions()) *key = over_items(*key, block);
  if (syntax.distinct) {
    note_deduplication(columns(output));
  } else {
    keep_hinted_columns(from, available, block);
  }
  plan = make_node(Project{block.items}, {plan});
  plan = with_block_hints(syntax.distinct ? distinct(plan) : plan, block, from, still_open);
  Scope result = scope_after(projected(output, order.over(plan)), from);
  for (ScopeColumn& entry : result.columns) entry.needs_qualifier = hidden.contains(entry.attribute.id);
  result.open_tables = std::move(still_open);
  return result;
}

/// Adds what stands between the aggregate and the list. A shared item or a generator comes as soon as its input is
/// there.
NodePtr Analyzer::computed(NodePtr plan, Block& block, const ExprPtr& having, const ExprPtr& qualify) {
  std::vector<NamedExpr> shared = block.shared;
  std::vector<Generate> generators = block.generators;
  const auto add_ready = [&](auto& pending, auto expr_of, auto added) {
    const auto is_added = [&](const auto& step) {
      const bool is_ready = reads_only(std::invoke(expr_of, step), ids_of(plan->output));
      if (is_ready) plan = added(step);
      return is_ready;
    };
    return std::erase_if(pending, is_added) > 0;
  };
  const auto add_shared = [&] {
    return add_ready(shared, &NamedExpr::expr, [&](const NamedExpr& item) { return extended(plan, {item}); });
  };
  const auto add_all_ready = [&] {
    while (add_shared() || add_ready(generators, &Generate::generator,
                                     [&](const Generate& generate) { return make_node(generate, {plan}); })) {
    }
  };
  const auto filter = [&](const ExprPtr& test) {
    require_columns(test, ids_of(plan->output), block);
    plan = filtered(conjuncts(test), plan);
  };
  add_shared();
  filter(having);
  // A window that reads another's result waits for the next round.
  std::vector<WindowCall> waiting = block.windows;
  add_all_ready();
  for (int round = 0; !waiting.empty(); ++round) {
    const IdSet available = ids_of(plan->output);
    const auto is_ready = [&](const WindowCall& call) {
      return std::ranges::all_of(call.inputs(), [&](const ExprPtr& input) { return reads_only(input, available); });
    };
    const auto end = std::stable_partition(waiting.begin(), waiting.end(), is_ready);
    if (round == ast::kMaxNesting)
      fail(block.syntax->span, fmt::format("the query nests deeper than the limit of {} levels", ast::kMaxNesting));
    if (end == waiting.begin()) {
      for (const ExprPtr& input : waiting[0].inputs()) require_columns(input, available, block);
    }
    plan = windowed(plan, {waiting.begin(), end});
    waiting.erase(waiting.begin(), end);
    add_all_ready();
  }
  for (const NamedExpr& item : shared) require_columns(item.expr, ids_of(plan->output), block);
  for (const Generate& generate : generators) require_columns(generate.generator, ids_of(plan->output), block);
  filter(qualify);
  return plan;
}

void Analyzer::require_columns(const ExprPtr& expr, const IdSet& available, const Block& block) const {
  for (const Attribute& read : referenced(expr)) {
    if (available.contains(read.id)) continue;
    if (std::ranges::find(block.windows, read, &WindowCall::as) != block.windows.end()) {
      fail(block.syntax->span, fmt::format("'{}' is used before its window is computed", read.name),
           "Use a subquery, or QUALIFY to filter on it");
    }
    fail(block.syntax->span, fmt::format("'{}' is neither grouped nor aggregated", read.name), "Add it to GROUP BY");
  }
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

NodePtr Analyzer::where(const Scope& from, Block& block) {
  if (!block.syntax->where) return from.plan;
  return filtered(conjuncts(condition(*block.syntax->where, {"WHERE", from, block})), from.plan);
}

NamedExpr Analyzer::named(const ExprPtr& expr, const std::string& alias) {
  if (expr->is<Attribute>() && alias.empty()) return {expr, expr->column()};
  NamedExpr item{expr, new_attribute(alias.empty() ? name_for(expr) : alias, expr->type)};
  if (const TableColumn* origin = origin_of(expr)) result_.origins[item.as.id] = *origin;
  if (expr->is<Attribute>() && ranked_within_.contains(expr->column().id))
    ranked_within_[item.as.id] = ranked_within_.at(expr->column().id);
  return item;
}

void Analyzer::select_items(const Scope& from, Block& block, std::vector<OpenTable>& still_open) {
  const Clause clause{"SELECT", from, block, true};
  for (const auto& item : block.syntax->items) {
    const ast::Expression& syntax = item.expression;
    if (syntax.form == ast::Expression::Form::Star) {
      std::ranges::move(star_items(syntax, clause), std::back_inserter(block.items));
      std::ranges::copy_if(from.open_tables, std::back_inserter(still_open), [&](const OpenTable& open) {
        return syntax.path.empty() || same_name(open.qualifier, syntax.path.back());
      });
    } else if (generator_named(syntax) != nullptr) {
      if (std::ssize(block.generators) == ast::kMaxNesting)
        fail(syntax.span, fmt::format("SELECT has more than the limit of {} generators", ast::kMaxNesting));
      block.generators.push_back(generated(syntax, item.aliases, false, clause));
      std::ranges::copy(pass_through(block.generators.back().elements), std::back_inserter(block.items));
    } else if (item.aliases.size() > 1) {
      fail(syntax.span, fmt::format("{} names are given for one column", item.aliases.size()));
    } else {
      block.items.push_back(named(resolve(syntax, clause), item.aliases.empty() ? "" : item.aliases[0]));
    }
  }
  if (const auto& replacement = block.syntax->replacement) {
    const Attribute old = find_column(from, "", replacement->aliases[0], replacement->expression.span);
    const NamedExpr item = named(resolve(replacement->expression, clause), old.name);
    std::ranges::replace_if(
        block.items, [&](const NamedExpr& other) { return other.as == old; }, item);
  }
}

/// An alias is mostly replaced by its value. Within the list, one that is random, large or holds a subquery is computed
/// first, and read as a column.
ExprPtr Analyzer::aliased_value(NamedExpr& item, const Clause& clause) {
  constexpr double kMostCopied = 100;
  const bool is_costly = !is_deterministic(item.expr) || item.expr->summary.size > kMostCopied ||
                         contains(item.expr, [](const Expr& part) { return part.is<Subquery>(); });
  std::vector<NamedExpr>& shared = clause.block.shared;
  if (is_costly && clause.allows_aggregates && !clause.prefers_aliases && std::ssize(shared) < ast::kMaxNesting) {
    shared.push_back(item);
    item.expr = column(item.as);
  }
  return item.expr;
}

}  // namespace joinsim::sql
