#include <algorithm>
#include <utility>

#include "core/text.h"
#include "function/signature.h"
#include "plan/evaluate.h"
#include "sql/analyzer.h"

// What a query's expressions show about its tables: the types of undescribed columns, keys, and tested constants.
namespace joinsim::sql {
namespace {

/// The column that the expression is, of this query or of the one around it; or null.
const Attribute* column_behind(const ExprPtr& expr) {
  return expr->is<OuterReference>() ? &expr->as<OuterReference>()->column : as_column(expr);
}

bool varies(const ExprPtr& expr) {
  return expr->summary.reads_columns || expr->summary.reads_outer || has_subquery(expr);
}

/// The column beneath casts, and beneath the functions that only tidy a key, as lower() and trim() do.
ExprPtr key_beneath(ExprPtr expr) {
  const auto tidies = [](const Expr& call) {
    return call.args.size() == 1 && (call.is<UserCall>() || (call.type.is_string() && call.args[0]->type.is_string()));
  };
  while (expr->calls(Op::Cast) || tidies(*expr)) expr = expr->args[0];
  return expr;
}

/// The type that a column probably has, given what it is compared with.
DataType implied_type(const ExprPtr& other) {
  if (!other->is<Literal>()) return other->type;
  if (const auto* text = as_constant<std::string>(other))
    return text->size() == 10 && parse_value(*text, kDate) ? kDate : kString;
  if (other->type.is_numeric()) return other->type.is_integer() ? kLong : kDouble;
  return other->type;
}

/// A value of the one column in `subject` for which it gives `constant`, if the constant itself spells one. So
/// `year(day) = 2023` shows that 2023-01-01 is among the days.
std::optional<Value> preimage(const ExprPtr& subject, const ExprPtr& column, const std::string& constant) {
  auto candidate = column->type.is_nested() ? std::nullopt : parse_value(constant, column->type);
  if (!candidate || same_expr(subject, column)) return candidate;
  const auto wanted = parse_value(constant, subject->type);
  return wanted && is_evaluable(subject) && same_value(evaluate_at(*subject, *candidate), *wanted) ? candidate
                                                                                                   : std::nullopt;
}

/// Whether both are written out as (a, b), with as many values.
bool are_like_rows(const Expr& a, const Expr& b) {
  return a.calls_named("struct") && b.calls_named("struct") && a.args.size() == b.args.size();
}

bool keeps_first_alone(Op op, const ExprPtr& bound) {
  const auto* rank = as_constant<std::int64_t>(bound);
  return rank != nullptr && (op == Op::Less ? *rank == 2 : *rank == 1 && (op == Op::Equal || op == Op::LessOrEqual));
}

}  // namespace

void Analyzer::learn_from(const Function& function, const Exprs& args) {
  // Anything may be joined into a string, so that shows nothing.
  for (std::size_t i = 0; i < args.size() && function.op != Op::Concat; ++i) {
    if (assumption_behind(args[i]) == nullptr) continue;
    if (const auto expected = expected_type(function, i, args.size())) learn_type(args[i], *expected);
  }
  if (function.name() == "array_contains" && args.size() == 2 && args[0]->type.kind == Kind::Array)
    return learn_from(function_of(Op::Equal), {any_element(args[0]), args[1]});
  const Op op = function.op;
  if ((op == Op::Add || op == Op::Subtract) && args[1]->type.is_interval()) learn_type(args[0], kTimestamp);
  if (!is_comparison(op) && op != Op::In) return;
  for (std::size_t i = 1; i < args.size(); ++i) {
    for (std::size_t field = 0; are_like_rows(*args[0], *args[i]) && field < args[0]->args.size(); ++field)
      learn_from(function, {args[0]->args[field], args[i]->args[field]});
    learn_from_comparison(args[0], args[i]);
    learn_from_comparison(args[i], args[0]);
  }
  if (const auto* rank = as_column(args[0]);
      rank != nullptr && ranked_within_.contains(rank->id) && keeps_first_alone(op, args[1]))
    note_deduplication(ranked_within_.at(rank->id));
  const ExprPtr a = key_beneath(args[0]), b = key_beneath(args[1]);
  if ((op == Op::Equal || op == Op::NullSafeEqual) && origin_of(a) != nullptr && origin_of(b) != nullptr) {
    const bool in_order =
        column_behind(a) == nullptr || column_behind(b) == nullptr || column_behind(a)->id < column_behind(b)->id;
    result_.equated.emplace_back(*origin_of(in_order ? a : b), *origin_of(in_order ? b : a));
  }
}

void Analyzer::learn_from_comparison(const ExprPtr& subject, const ExprPtr& other) {
  if (!varies(subject) && origin_of(subject) == nullptr) return;
  const AssumedColumn* other_assumed = assumption_behind(other);
  // Once a type has changed in this attempt, only constants and described columns still show theirs.
  const bool is_stale = has_learned_ && varies(other) && (origin_of(other) == nullptr || other_assumed != nullptr);
  if (!is_stale && other->type.kind != Kind::Null && !other->is<UserCall>() &&
      (!is_of_open_type(other) || (subject->type.is_string() && other->type == kLong)))
    learn_type(subject, implied_type(other));
  const Attributes read = referenced(subject);
  if (subject->summary.reads_clock || other->summary.reads_clock) {
    for (const Attribute& attribute : read) {
      if (result_.origins.contains(attribute.id))
        result_.compared_with_clock.push_back(result_.origins.at(attribute.id));
    }
    return;
  }
  const ExprPtr tested = origin_of(subject) != nullptr || read.size() != 1 ? subject : column(read[0]);
  const auto constant = origin_of(tested) != nullptr ? constant_value(other, false) : std::nullopt;
  if (!constant || is_null(*constant)) return;
  if (auto value = preimage(subject, tested, format_value(*constant, other->type)))
    result_.compared_with.emplace_back(*origin_of(tested), std::move(*value));
}

/// Both sides have the same columns, so a `*` on one shows what is named on the other.
void Analyzer::learn_from_set_operation(const Scope& first, const Scope& other) {
  const bool both_open = !first.open_tables.empty() && !other.open_tables.empty();
  std::vector<std::string> names = (first.open_tables.empty() || both_open ? first : other).names("");
  for (const Attribute& own : other.plan->output) {
    const bool may_be_further = assumption_behind(column(own)) != nullptr || names.size() < other.columns.size();
    if (both_open && may_be_further && first.matches("", own.name).empty()) names.push_back(own.name);
  }
  // Tables that stand on both sides alike match whatever columns they have.
  const auto name_of_table = [](const OpenTable& open) { return open.table->name; };
  const bool is_mirrored = std::ranges::equal(first.open_tables, other.open_tables, {}, name_of_table, name_of_table);
  for (const Scope* side : {&first, &other}) {
    learn_columns(*side, names);
    if (is_mirrored) continue;
    for (const OpenTable& open : side->open_tables)
      (both_open ? result_.matched_whole : result_.fully_named).insert(open.table->name);
  }
}

/// Where a `*` must stand for as many columns as there are names, its table gains those that it lacks, in that order.
void Analyzer::learn_columns(const Scope& scope, const std::vector<std::string>& names) {
  const CatalogTable* table = scope.home_for_column("");
  if (table == nullptr) return;
  const std::size_t known = assumed_.size();
  for (const std::string& name : names) {
    const auto is_assumed = [&](const AssumedColumn& own) {
      return own.name.table == table->name && same_name(own.name.column, name);
    };
    const auto is_described = [&](const CatalogColumn& own) { return same_name(own.name, name); };
    if (scope.plan->output.size() + assumed_.size() - known < names.size() && scope.matches("", name).empty() &&
        std::ranges::none_of(assumed_, is_assumed) && std::ranges::none_of(table->columns, is_described))
      assumed_.push_back({.name = {table->name, name}, .is_placed = true});
  }
  if (assumed_.size() == known) return;
  has_learned_ = true;
  const auto position = [&](const AssumedColumn& own) {
    const auto is_it = [&](const std::string& name) { return same_name(name, own.name.column); };
    return own.name.table == table->name ? std::ranges::find_if(names, is_it) - names.begin() : -1;
  };
  std::stable_sort(assumed_.begin(), assumed_.end(),
                   [&](const AssumedColumn& a, const AssumedColumn& b) { return position(a) < position(b); });
}

void Analyzer::note_deduplication(const Exprs& keys) {
  std::vector<TableColumn> named_keys;
  for (const ExprPtr& key : keys) {
    if (const TableColumn* origin = origin_of(key)) named_keys.push_back(*origin);
  }
  if (!named_keys.empty()) result_.deduplicated_by.push_back(std::move(named_keys));
}

const TableColumn* Analyzer::origin_of(const ExprPtr& expr) const {
  const Attribute* own = column_behind(expr);
  if (own == nullptr) return origin_of_part(expr);
  const auto found = result_.origins.find(own->id);
  return found == result_.origins.end() ? nullptr : &found->second;
}

AssumedColumn* Analyzer::assumption_behind(const ExprPtr& expr) {
  const TableColumn* origin = origin_of(expr);
  if (origin == nullptr) return nullptr;
  const auto found = std::ranges::find_if(assumed_, [&](const AssumedColumn& assumed) {
    return assumed.name.table == origin->table && assumed.name.column == origin->column;
  });
  return found == assumed_.end() ? nullptr : &*found;
}

}  // namespace joinsim::sql
