#include "plan/expression.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <unordered_set>

#include "core/murmur3.h"
#include "plan/node.h"

namespace joinsim {
namespace {

bool commutes(const Expr& expr) { return expr.calls(Op::Equal, Op::NullSafeEqual); }

bool draws_at_random(const Node& node) { return !std::ranges::all_of(expressions_of(node), is_deterministic); }

Expr::Summary summary_of(const Expr& expr) {
  Expr::Summary all;
  match(
      expr.form,
      [&](const Literal& literal) { all.hash = expr.type.is_nested() ? 0 : murmur3::hash(literal.value, expr.type); },
      [&](const Attribute& column) { all = {.hash = static_cast<std::size_t>(column.id), .reads_columns = true}; },
      [&](const Call& call) {
        const Function& function = *call.function;
        all = {.hash = std::hash<std::string_view>()(function.names),
               .reads_clock = function.determinism == Determinism::ReadsClock && expr.args.empty(),
               .is_random = function.determinism == Determinism::Random,
               .is_opaque = function.kind != FunctionKind::Scalar || !function.has_evaluator(),
               .has_aggregate = function.kind == FunctionKind::Aggregate};
      },
      [&](const UserCall& call) { all = {.is_opaque = true, .calls_python = call.python}; },
      [&](const Lambda& lambda) { all.free_variable = lambda.parameters[0].id; },
      [&](const LambdaVariable& own) {
        all = {.hash = ~static_cast<std::size_t>(own.variable.id), .free_variable = own.variable.id};
      },
      [&](const OuterReference&) { all = {.is_opaque = true, .reads_outer = true}; },
      [&](const Subquery& subquery) {
        const bool is_constant = subquery.kind == Subquery::Kind::Constant;
        all = {.is_random = any_node(subquery.plan, draws_at_random),
               .is_opaque = true,
               .has_subquery = !is_constant,
               .has_constant_subquery = is_constant};
      },
      [&](const RuntimeFilter&) { all = {.is_opaque = true, .has_subquery = true}; });
  for (const ExprPtr& arg : expr.args) {
    const Expr::Summary& own = arg->summary;
    if (commutes(expr)) {
      all.hash += own.hash;
    } else {
      boost::hash_combine(all.hash, own.hash);
    }
    all.size += own.size;
    all.reads_columns |= own.reads_columns;
    all.reads_clock |= own.reads_clock;
    all.is_random |= own.is_random;
    all.is_opaque |= own.is_opaque;
    all.has_aggregate |= own.has_aggregate;
    all.has_subquery |= own.has_subquery;
    all.has_constant_subquery |= own.has_constant_subquery;
    all.reads_outer |= own.reads_outer;
    all.calls_python |= own.calls_python;
    if (own.free_variable > 0 && (all.free_variable == 0 || own.free_variable < all.free_variable))
      all.free_variable = own.free_variable;
  }
  if (expr.takes_lambda() && all.free_variable >= expr.args.back()->as<Lambda>()->parameters[0].id)
    all.free_variable = 0;
  return all;
}

bool same_frame(const std::optional<Frame>& a, const std::optional<Frame>& b) {
  if (!a || !b) return !a && !b;
  return a->is_range == b->is_range && a->offset_type == b->offset_type && same_value(a->lower, b->lower) &&
         same_value(a->upper, b->upper);
}

/// `b` has the same alternative.
bool same_form(const Expr& a, const Expr& b) {
  return match<bool>(
      a.form, [&](const Literal& literal) { return same_value(literal.value, b.value()); },
      [&](const Attribute& column) { return column == b.column(); },
      [&](const Call& call) {
        const Call& other = *b.as<Call>();
        return call.function == other.function && call.distinct == other.distinct &&
               same_frame(call.frame, other.frame);
      },
      [&](const Lambda& lambda) { return lambda.parameters == b.as<Lambda>()->parameters; },
      [&](const LambdaVariable& own) { return own.variable == b.as<LambdaVariable>()->variable; },
      [&](const OuterReference& own) { return own.column == b.as<OuterReference>()->column; },
      [&](const UserCall& call) { return call.name == b.as<UserCall>()->name; },
      [&](const Subquery& subquery) {
        return subquery.plan == subquery_of(b) && subquery.column == b.as<Subquery>()->column;
      },
      [&](const RuntimeFilter& filter) {
        const RuntimeFilter& other = *b.as<RuntimeFilter>();
        return filter.source == other.source && filter.method == other.method && filter.runs_alone == other.runs_alone;
      });
}

void split_at(Op op, const ExprPtr& expr, Exprs& parts) {
  if (!expr) return;
  if (!expr->calls(op)) return parts.push_back(expr);
  for (const auto& arg : expr->args) split_at(op, arg, parts);
}

/// Balanced, so that a long list of conditions does not make a deep tree.
ExprPtr combine(Op op, const Exprs& parts, std::size_t from, std::size_t to) {
  if (to - from <= 1) return from == to ? nullptr : parts[from];
  const std::size_t middle = (from + to + 1) / 2;
  return predicate(op, {combine(op, parts, from, middle), combine(op, parts, middle, to)});
}

void collect_columns(const ExprPtr& expr, Attributes& found) {
  if (!expr || !expr->summary.reads_columns) return;
  if (expr->is<Attribute>() && std::ranges::find(found, expr->column()) == found.end()) found.push_back(expr->column());
  for (const auto& arg : expr->args) collect_columns(arg, found);
  if (const auto* filter = expr->as<RuntimeFilter>()) {
    for (const auto& attribute : filter->source->output) std::erase(found, attribute);
  }
}

/// The hashes of its different parts.
void collect_parts(const Expr& expr, std::unordered_set<std::size_t>& seen) {
  if (!seen.insert(expr.summary.hash).second) return;
  for (const auto& arg : expr.args) collect_parts(*arg, seen);
}

}  // namespace

ExprPtr make_expr(Expr::Form form, DataType type, Exprs args) {
  auto expr = std::make_shared<Expr>(Expr{std::move(form), std::move(type), std::move(args)});
  if (auto* call = std::get_if<Call>(&expr->form)) {
    call->operand_types.clear();
    call->operand_types.reserve(expr->args.size());
    for (const ExprPtr& arg : expr->args) call->operand_types.push_back(arg->type);
  }
  expr->summary = summary_of(*expr);
  return expr;
}

ExprPtr literal(Value value, DataType type) { return make_expr(Literal{std::move(value)}, std::move(type)); }

ExprPtr column(const Attribute& attribute) { return make_expr(attribute, attribute.type); }

Exprs columns(const Attributes& attributes) {
  Exprs exprs;
  for (const auto& attribute : attributes) exprs.push_back(column(attribute));
  return exprs;
}

std::vector<NamedExpr> pass_through(const Attributes& attributes) {
  std::vector<NamedExpr> items;
  items.reserve(attributes.size());
  for (const auto& attribute : attributes) items.push_back({column(attribute), attribute});
  return items;
}

ExprPtr call(Op op, DataType type, Exprs args) {
  const Function& function = function_of(op);
  return make_expr(Call{&function, function.name()}, std::move(type), std::move(args));
}

ExprPtr predicate(Op op, Exprs args) { return call(op, kBoolean, std::move(args)); }

ExprPtr with_args(const ExprPtr& expr, Exprs args) {
  return args == expr->args ? expr : make_expr(expr->form, expr->type, std::move(args));
}

ExprPtr in_set(const ExprPtr& value, std::vector<Value> constants) {
  const ExprPtr written = literal(Nested(constants), array_of(value->type));
  std::ranges::sort(constants, precedes);
  return predicate(Op::InSet, {value, written, literal(Nested(std::move(constants)), written->type)});
}

Exprs conjuncts(const ExprPtr& condition) {
  Exprs parts;
  split_at(Op::And, condition, parts);
  return parts;
}

Exprs disjuncts(const ExprPtr& condition) {
  Exprs parts;
  split_at(Op::Or, condition, parts);
  return parts;
}

ExprPtr conjunction(const Exprs& parts) { return combine(Op::And, parts, 0, parts.size()); }
ExprPtr disjunction(const Exprs& parts) { return combine(Op::Or, parts, 0, parts.size()); }

ExprPtr map_args(const ExprPtr& expr, const ExprRule& rule) {
  Exprs args;
  for (std::size_t i = 0; i < expr->args.size(); ++i) {
    ExprPtr arg = rule(expr->args[i]);
    if (arg == expr->args[i]) continue;
    if (args.empty()) args = expr->args;
    args[i] = std::move(arg);
  }
  return args.empty() ? expr : make_expr(expr->form, expr->type, std::move(args));
}

ExprPtr transform(const ExprPtr& expr, const ExprRule& rule) {
  return expr ? rule(map_args(expr, [&](const ExprPtr& arg) { return transform(arg, rule); })) : expr;
}

bool contains(const ExprPtr& expr, const std::function<bool(const Expr&)>& test) {
  return expr && (test(*expr) || std::ranges::any_of(expr->args, [&](const auto& arg) { return contains(arg, test); }));
}

void for_each_part(const ExprPtr& expr, const std::function<void(const Expr&)>& visit) {
  if (!expr) return;
  visit(*expr);
  for (const auto& arg : expr->args) for_each_part(arg, visit);
}

ExprPtr substitute(const ExprPtr& expr, const std::vector<NamedExpr>& definitions) {
  return transform(expr, [&](const ExprPtr& part) {
    if (!part->is<Attribute>()) return part;
    const auto found = std::ranges::find(definitions, part->column(), &NamedExpr::as);
    return found == definitions.end() || found->is_pass_through() ? part : found->expr;
  });
}

ExprPtr substitute_if_compact(const ExprPtr& expr, const std::vector<NamedExpr>& definitions) {
  constexpr double kAlwaysFine = 200, kMostCopies = 20;
  ExprPtr result = substitute(expr, definitions);
  if (result->summary.size <= std::max(kAlwaysFine, expr->summary.size)) return result;
  std::unordered_set<std::size_t> parts;
  collect_parts(*result, parts);
  return result->summary.size <= kMostCopies * static_cast<double>(parts.size()) ? result : nullptr;
}

Attributes referenced(const ExprPtr& expr) {
  Attributes found;
  collect_columns(expr, found);
  return found;
}

Attributes referenced(const Exprs& exprs) {
  Attributes found;
  for (const ExprPtr& expr : exprs) collect_columns(expr, found);
  return found;
}

void add_references(const ExprPtr& expr, IdSet& ids) {
  if (expr && expr->is<Attribute>()) {
    ids.insert(expr->column().id);
    return;
  }
  for (const auto& attribute : referenced(expr)) ids.insert(attribute.id);
}

IdSet ids_of(const Attributes& attributes) {
  std::vector<int> ids(attributes.size());
  std::ranges::transform(attributes, ids.begin(), &Attribute::id);
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  return {boost::container::ordered_unique_range, ids.begin(), std::unique(ids.begin(), ids.end())};
}

bool reads_only(const ExprPtr& expr, const IdSet& ids) {
  if (!expr || !expr->summary.reads_columns) return true;
  if (expr->is<Attribute>()) return ids.contains(expr->column().id);
  if (!has_subquery(expr))
    return std::ranges::all_of(expr->args, [&](const ExprPtr& arg) { return reads_only(arg, ids); });
  return std::ranges::all_of(referenced(expr), [&](const Attribute& read) { return ids.contains(read.id); });
}

const Attribute* as_column(const ExprPtr& expr) { return expr->as<Attribute>(); }

std::vector<Value> listed_values(const Expr& test) {
  std::vector<Value> values;
  if (test.calls(Op::InSet)) values = items_of(test.args[2]->value());
  for (std::size_t i = 1; i < test.args.size() && !test.calls(Op::InSet); ++i) {
    if (test.args[i]->is<Literal>()) values.push_back(test.args[i]->value());
  }
  std::erase_if(values, is_null);
  return values;
}

const ExprPtr& without_cast(const ExprPtr& expr) { return expr->calls(Op::Cast) ? expr->args[0] : expr; }

NodePtr subquery_of(const Expr& expr) {
  return match<NodePtr>(
      expr.form, [](const Subquery& subquery) { return subquery.plan; },
      [](const RuntimeFilter& filter) { return filter.source; },
      [](const OneOf<Literal, Attribute, Call, UserCall, Lambda, LambdaVariable, OuterReference> auto&) {
        return nullptr;
      });
}

ExprPtr with_subquery(const Expr& expr, NodePtr plan) {
  Expr::Form form = expr.form;
  match(
      form, [&](Subquery& subquery) { subquery.plan = std::move(plan); },
      [&](RuntimeFilter& filter) { filter.source = std::move(plan); },
      [](OneOf<Literal, Attribute, Call, UserCall, Lambda, LambdaVariable, OuterReference> auto&) {});
  return make_expr(std::move(form), expr.type, expr.args);
}

bool same_expr(const ExprPtr& a, const ExprPtr& b) {
  if (a == b) return true;
  if (!a || !b || a->summary.hash != b->summary.hash || a->form.index() != b->form.index() || a->type != b->type ||
      !same_form(*a, *b))
    return false;
  if (std::ranges::equal(a->args, b->args, same_expr)) return true;
  return commutes(*a) && same_expr(a->args[0], b->args[1]) && same_expr(a->args[1], b->args[0]);
}

bool contains_expr(const Exprs& list, const ExprPtr& expr) {
  return std::ranges::any_of(list, [&](const ExprPtr& item) { return same_expr(item, expr); });
}

bool is_random_call(const Expr& expr) { return expr.is<Call>() && expr.function()->determinism == Determinism::Random; }
bool is_deterministic(const ExprPtr& expr) { return !expr || !expr->summary.is_random; }
bool has_subquery(const ExprPtr& expr) { return expr && expr->summary.has_subquery; }
bool has_aggregate(const ExprPtr& expr) { return expr && expr->summary.has_aggregate; }

bool tests_for_null(const ExprPtr& expr) {
  return contains(expr, [](const Expr& part) { return part.calls(Op::IsNull); });
}

bool is_ordering(Op op) { return mirrored(op) != op; }
bool is_comparison(Op op) { return is_ordering(op) || op == Op::Equal || op == Op::NullSafeEqual; }

bool is_null_intolerant(const Expr& expr) {
  return expr.calls_kind(FunctionKind::Scalar) && expr.function()->nulls == Nulls::Propagate;
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessOrEqual: return Op::GreaterOrEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterOrEqual: return Op::LessOrEqual;
    default: return comparison;
  }
}

}  // namespace joinsim
