#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.h"
#include "plan/print.h"
#include "sql/analyzer.h"
#include "sql/typing.h"

namespace joinsim::sql {
namespace {

struct Builtin {
  std::string_view name;
  Op op;
  std::size_t fewest, most;
};
constexpr std::size_t kAny = 1'000'000;
constexpr auto kBuiltins = std::to_array<Builtin>({{"count", Op::Count, 0, kAny},
                                                   {"sum", Op::Sum, 1, 1},
                                                   {"min", Op::Min, 1, 1},
                                                   {"max", Op::Max, 1, 1},
                                                   {"avg", Op::Avg, 1, 1},
                                                   {"mean", Op::Avg, 1, 1},
                                                   {"coalesce", Op::Coalesce, 1, kAny},
                                                   {"nvl", Op::Coalesce, 2, 2},
                                                   {"ifnull", Op::Coalesce, 2, 2},
                                                   {"if", Op::Case, 3, 3},
                                                   {"concat", Op::Concat, 1, kAny},
                                                   {"floor", Op::Floor, 1, 1},
                                                   {"pmod", Op::Pmod, 2, 2},
                                                   {"mod", Op::Remainder, 2, 2},
                                                   {"rand", Op::Rand, 0, 1},
                                                   {"random", Op::Rand, 0, 1},
                                                   {"date_trunc", Op::DateTrunc, 2, 2},
                                                   {"monotonically_increasing_id", Op::MonotonicId, 0, 0},
                                                   {"isnull", Op::IsNull, 1, 1},
                                                   {"isnotnull", Op::IsNotNull, 1, 1},
                                                   {"date_add", Op::Add, 2, 2},
                                                   {"date_sub", Op::Subtract, 2, 2}});

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// The result type of a function that joinsim does not compute; most return what they are given.
DataType opaque_type(const std::string& name, const Exprs& args) {
  if (is_one_of(name, {"row_number", "rank", "dense_rank", "ntile", "year", "month", "day", "dayofweek", "hour",
                       "length", "datediff", "hash"}))
    return kInt;
  if (is_one_of(name, {"to_date", "current_date"})) return kDate;
  if (is_one_of(name, {"to_timestamp", "current_timestamp"})) return kTimestamp;
  if (name.starts_with("stddev") || name.starts_with("var")) return kDouble;
  return args.empty() || is_one_of(name, {"approx_count_distinct", "xxhash64", "unix_timestamp"}) ? kLong
                                                                                                  : args[0]->type;
}

ExprPtr without_casts(ExprPtr expr) {
  while (expr->op == Op::Cast) expr = expr->args[0];
  return expr;
}

/// The type that a column probably has, given what it is compared with.
DataType implied_type(const ExprPtr& other) {
  if (other->op != Op::Literal) return other->type;
  if (other->type.is_string()) {
    const auto& text = std::get<std::string>(other->value);
    return text.size() == 10 && parse_value(text, kDate) ? kDate : kString;
  }
  if (other->type.is_numeric()) return other->type.is_integer() ? kLong : kDouble;
  return other->type;
}

}  // namespace

bool is_aggregate_call(const Expr& expr) {
  return is_aggregate(expr.op) || (expr.op == Op::Function && is_one_of(expr.name, {"stddev",
                                                                                    "stddev_samp",
                                                                                    "stddev_pop",
                                                                                    "variance",
                                                                                    "var_samp",
                                                                                    "var_pop",
                                                                                    "first",
                                                                                    "last",
                                                                                    "any_value",
                                                                                    "collect_list",
                                                                                    "collect_set",
                                                                                    "median",
                                                                                    "percentile",
                                                                                    "percentile_approx",
                                                                                    "approx_percentile",
                                                                                    "corr",
                                                                                    "count_if",
                                                                                    "approx_count_distinct",
                                                                                    "max_by",
                                                                                    "min_by",
                                                                                    "bool_and",
                                                                                    "bool_or"}));
}

ExprPtr Analyzer::resolve(const ast::Expression& syntax, const Clause& clause) {
  switch (syntax.form) {
    case ast::Expression::Form::Literal: return literal(syntax.value, syntax.type);
    case ast::Expression::Form::Name: return name(syntax, clause);
    case ast::Expression::Form::Call: return function(syntax, clause);
    case ast::Expression::Form::Subquery: return subquery(syntax, clause);
    case ast::Expression::Form::Star: fail(syntax.span, "* cannot stand here");
    case ast::Expression::Form::Tuple: fail(syntax.span, "a list in parentheses can stand only before IN (SELECT ...)");
    case ast::Expression::Form::Operator: break;
  }
  Exprs args;
  for (const auto& arg : syntax.args) args.push_back(resolve(arg, clause));
  if (syntax.op != Op::Cast) return typed(syntax.op, std::move(args), syntax.span);
  try {
    if (syntax.type == kDate) learn_type(args[0], kTimestamp);
    return checked_cast(args[0], syntax.type);
  } catch (const TypeMismatch& mismatch) {
    fail(syntax.span, mismatch.what());
  }
}

ExprPtr Analyzer::resolve_or_position(const ast::Expression& syntax, const Clause& clause) {
  if (syntax.form != ast::Expression::Form::Literal || syntax.type != kInt) return resolve(syntax, clause);
  const auto position = static_cast<std::size_t>(std::get<std::int64_t>(syntax.value) - 1);
  const auto& items = clause.block.items;
  if (position < items.size()) return items[position].expr;
  // Before the tables are complete, `*` may stand for fewer columns than it will.
  if (!clause.scope.open_tables.empty() && !items.empty()) return items.back().expr;
  fail(syntax.span, fmt::format("SELECT has only {} columns", items.size()));
}

ExprPtr Analyzer::condition(const ast::Expression& syntax, const Clause& clause) {
  return typed(Op::And, {resolve(syntax, clause)}, syntax.span);
}

ExprPtr Analyzer::name(const ast::Expression& syntax, const Clause& clause) {
  const std::string& wanted = syntax.path.back();
  const std::string qualifier = syntax.path.size() > 1 ? syntax.path[syntax.path.size() - 2] : "";
  if (qualifier.empty() && (clause.prefers_aliases || clause.scope.matches("", wanted).empty())) {
    for (const auto& item : clause.block.items) {
      if (same_name(item.as.name, wanted)) return item.expr;
    }
  }
  return column(find_column(clause.scope, qualifier, wanted, syntax.span));
}

Attribute Analyzer::find_column(const Scope& scope, const std::string& qualifier, const std::string& name,
                                ast::Span span) {
  const Scope* home = qualifier.empty() ? &scope : nullptr;
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    const Attributes found = level->matches(qualifier, name);
    if (found.size() == 1) return found[0];
    if (found.size() > 1)
      fail(span, fmt::format("'{}' could be any of {} columns", name, found.size()),
           "Put a table's name or alias before it");
    if (home == nullptr && level->has_qualifier(qualifier)) home = level;
  }
  if (home == nullptr) {
    fail(span, fmt::format("there is no table or alias '{}' here", qualifier),
         suggestion(qualifier, scope.qualifiers(), "These are in reach: " + joined(scope.qualifiers(), ", ")));
  }
  std::vector<std::string> described = home->names(qualifier);
  for (const auto& assumed : assumed_) std::erase(described, assumed.name.column);
  const CatalogTable* table = home->home_for_column(qualifier);
  const bool is_near_miss = name.size() > 2 && nearest_name(name, described, name.size() < 8 ? 1 : 2);
  const auto is_this = [&](const AssumedColumn& assumed) {
    return assumed.name.table == table->name && same_name(assumed.name.column, name);
  };
  if (table == nullptr || is_near_miss || std::ranges::any_of(assumed_, is_this)) {
    fail(span, fmt::format("there is no column '{}'{}", name, qualifier.empty() ? "" : " in " + qualifier),
         suggestion(name, described, "These are in reach: " + joined(described, ", ")));
  }
  assumed_.push_back({{table->name, name}});
  throw LearnedOfColumn();
}

ExprPtr Analyzer::function(const ast::Expression& syntax, const Clause& clause) {
  const std::string function_name = lower(syntax.path.back());
  if (is_one_of(function_name, {"explode", "explode_outer", "array", "sequence"})) {
    fail(syntax.span,
         fmt::format(
             "joinsim supports {} only as explode(array(...)) or explode(sequence(...)), in SELECT or LATERAL VIEW",
             function_name));
  }
  Exprs args;
  for (const auto& arg : syntax.args) {
    const bool counts_rows = function_name == "count" && !syntax.distinct &&
                             (arg.form == ast::Expression::Form::Star ||
                              (arg.form == ast::Expression::Form::Literal && !is_null(arg.value)));
    if (!counts_rows) args.push_back(resolve(arg, clause));
  }
  ExprPtr result = known_function(syntax, function_name, args);
  if (!result) result = opaque_function(function_name, std::move(args));
  if ((syntax.is_window || is_aggregate_call(*result)) && !clause.allows_aggregates) {
    fail(syntax.span,
         fmt::format("{} cannot hold {}", clause.name, syntax.is_window ? "a window function" : "an aggregate"),
         "Use a subquery");
  }
  if (syntax.distinct && result->op != Op::Min && result->op != Op::Max) {
    if (!is_aggregate_call(*result) || result->args.empty())
      fail(syntax.span, "DISTINCT belongs in an aggregate of some column");
    auto copy = std::make_shared<Expr>(*result);
    copy->distinct = true;
    result = copy;
  }
  return syntax.is_window ? window(syntax, result, clause) : result;
}

ExprPtr Analyzer::known_function(const ast::Expression& syntax, const std::string& name, Exprs args) {
  if (name == "nullif" && args.size() == 2) {
    return typed(Op::Case, {typed(Op::Equal, args, syntax.span), literal({}, args[0]->type), args[0]}, syntax.span);
  }
  const auto* builtin = std::ranges::find(kBuiltins, name, &Builtin::name);
  if (builtin == kBuiltins.end()) return nullptr;
  if (args.size() < builtin->fewest || args.size() > builtin->most)
    fail(syntax.span, fmt::format("{} cannot take {} arguments", name, args.size()));
  if (name == "date_add" || name == "date_sub") {
    learn_type(args[0], kDate);
    if (args[0]->type.is_string() || args[0]->type.is_temporal()) args[0] = cast_to(args[0], kDate);
  }
  return typed(builtin->op, std::move(args), syntax.span);
}

ExprPtr Analyzer::opaque_function(const std::string& name, Exprs args) {
  const DataType type = opaque_type(name, args);
  Expr function{.op = Op::Function, .type = type, .args = std::move(args), .name = name};
  for (const auto& described : catalog_.functions) {
    if (!same_name(described.name, name)) continue;
    function.python = described.python;
    function.type = described.returns.value_or(function.type);
  }
  return std::make_shared<Expr>(std::move(function));
}

/// Calls with the same partitions and order share one Window.
ExprPtr Analyzer::window(const ast::Expression& syntax, const ExprPtr& function, const Clause& clause) {
  Window wanted;
  for (const auto& key : syntax.partition_by) wanted.partition_by.push_back(resolve(key, clause));
  for (const auto& key : syntax.order_by)
    wanted.order_by.push_back({resolve(key.expression, clause), key.ascending, key.nulls_first});
  const auto same_key = [](const SortKey& a, const SortKey& b) {
    return same_expr(a.expr, b.expr) && a.ascending == b.ascending;
  };
  auto& windows = clause.block.windows;
  auto found = std::ranges::find_if(windows, [&](const Window& other) {
    return std::ranges::equal(other.partition_by, wanted.partition_by, same_expr) &&
           std::ranges::equal(other.order_by, wanted.order_by, same_key);
  });
  if (found == windows.end()) found = windows.insert(found, std::move(wanted));
  found->functions.push_back(named(function, ""));
  return column(found->functions.back().as);
}

ExprPtr Analyzer::subquery(const ast::Expression& syntax, const Clause& clause) {
  if (!clause.allows_subqueries)
    fail(syntax.span, fmt::format("joinsim does not support a subquery in {}", clause.name), "Move it to WHERE");
  Exprs correlated;
  const NodePtr inner = query(*syntax.query, {clause.block.common_tables, &clause.scope, &correlated}).plan;
  IdSet added;
  for (const auto& part : correlated) add_references(part, added);
  const auto& output = inner->output;
  const std::size_t count = syntax.args.size();
  const auto is_added = [&](const Attribute& attribute) { return added.contains(attribute.id); };
  if (count > 0 && (output.size() < count || !std::all_of(output.begin() + count, output.end(), is_added))) {
    fail(syntax.span, fmt::format("the subquery after IN must have exactly {} column{}", count, count == 1 ? "" : "s"));
  }
  Expr result{.op = syntax.op,
              .type = kBoolean,
              .value = static_cast<std::int64_t>(count),
              .column = new_attribute("exists", kBoolean)};
  for (std::size_t i = 0; i < count; ++i)
    result.args.push_back(typed(Op::Equal, {resolve(syntax.args[i], clause), column(output[i])}, syntax.span));
  result.args.insert(result.args.end(), correlated.begin(), correlated.end());
  result.subquery = without_hints(hints_moved_to_joins(inner), result.hint);
  result.join_number = syntax.join_number;
  const auto& first = syntax.query->terms[0].select;
  result_.joins[syntax.join_number] = {syntax.join_number, clause.block.syntax, nullptr, first ? &*first : nullptr};
  return std::make_shared<Expr>(std::move(result));
}

ExprPtr Analyzer::typed(Op op, Exprs args, ast::Span span) {
  learn_from(op, args);
  try {
    return typed_call(op, std::move(args), ansi_);
  } catch (const TypeMismatch& mismatch) {
    fail(span, mismatch.what(), "Add a CAST, or give the column its `type`");
  }
}

/// Notes what an operator shows about its columns: their types, their partners, and the constants that they meet.
void Analyzer::learn_from(Op op, const Exprs& args) {
  if (op == Op::Like) learn_type(args[0], kString);
  if (op == Op::DateTrunc) learn_type(args[1], kTimestamp);
  if (op == Op::Add || op == Op::Subtract) {
    if (args[1]->type.kind >= Kind::Interval) learn_type(args[0], kTimestamp);
  }
  if (op == Op::And || op == Op::Or || op == Op::Not) {
    for (const auto& arg : args) learn_type(arg, kBoolean);
  }
  if (!is_comparison(op) && op != Op::In) return;
  const auto origin = [&](const ExprPtr& expr) -> const TableColumn* {
    const auto found = result_.origins.find(without_casts(expr)->column.id);
    return found == result_.origins.end() ? nullptr : &found->second;
  };
  for (std::size_t i = 1; i < args.size(); ++i) {
    for (const auto& [subject, other] : {std::pair(args[0], args[i]), std::pair(args[i], args[0])}) {
      const AssumedColumn* other_assumed = assumption_behind(other);
      const bool tells_type = other->type.kind != Kind::Null && other->op != Op::Function &&
                              (other_assumed == nullptr || other_assumed->is_typed);
      if (tells_type) learn_type(subject, implied_type(other));
      if (origin(subject) == nullptr || other->op != Op::Literal || subject->op != Op::Column) continue;
      if (auto value = parse_value(format_value(other->value, other->type), subject->type))
        result_.compared_with.emplace_back(*origin(subject), *value);
    }
  }
  if ((op == Op::Equal || op == Op::NullSafeEqual) && origin(args[0]) != nullptr && origin(args[1]) != nullptr) {
    const bool in_order = without_casts(args[0])->column.id < without_casts(args[1])->column.id;
    result_.equated.emplace_back(*origin(args[in_order ? 0 : 1]), *origin(args[in_order ? 1 : 0]));
  }
}

AssumedColumn* Analyzer::assumption_behind(const ExprPtr& expr) {
  const auto origin = expr->op == Op::Column ? result_.origins.find(expr->column.id) : result_.origins.end();
  if (origin == result_.origins.end()) return nullptr;
  const auto found = std::ranges::find(assumed_, origin->second, &AssumedColumn::name);
  return found == assumed_.end() ? nullptr : &*found;
}

void Analyzer::learn_type(const ExprPtr& maybe_assumed, DataType type) {
  AssumedColumn* assumed = assumption_behind(maybe_assumed);
  if (assumed == nullptr || assumed->is_typed || type.kind >= Kind::Interval) return;
  assumed->is_typed = true;
  if (std::exchange(assumed->type, type) != type) throw LearnedOfColumn();
}

}  // namespace joinsim::sql
