#include <algorithm>
#include <utility>

#include "function/signature.h"
#include "plan/evaluate.h"
#include "sql/analyzer.h"

// What a query's expressions show about its tables: the types of undescribed columns, keys, and tested constants.
namespace joinsim::sql {
namespace {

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
std::optional<Value> preimage(const ExprPtr& subject, const DataType& column_type, const std::string& constant) {
  auto candidate = parse_value(constant, column_type);
  if (!candidate || subject->is<Attribute>()) return candidate;
  const auto wanted = parse_value(constant, subject->type);
  return wanted && is_evaluable(subject) && same_value(evaluate_at(*subject, *candidate), *wanted) ? candidate
                                                                                                   : std::nullopt;
}

bool keeps_first_alone(Op op, const ExprPtr& bound) {
  const auto* rank = as_constant<std::int64_t>(bound);
  return rank != nullptr && (op == Op::Less ? *rank == 2 : *rank == 1 && (op == Op::Equal || op == Op::LessOrEqual));
}

}  // namespace

void Analyzer::learn_from(const Function& function, const Exprs& args) {
  // Anything may be joined into a string, so that shows nothing.
  for (std::size_t i = 0; i < args.size() && function.op != Op::Concat; ++i) {
    const AssumedColumn* assumed = assumption_behind(args[i]);
    if (assumed == nullptr || assumed->is_typed) continue;
    if (const auto expected = expected_type(function, i, args.size())) learn_type(args[i], *expected);
  }
  const Op op = function.op;
  if ((op == Op::Add || op == Op::Subtract) && args[1]->type.is_interval()) learn_type(args[0], kTimestamp);
  if (!is_comparison(op) && op != Op::In) return;
  for (std::size_t i = 1; i < args.size(); ++i) {
    learn_from_comparison(args[0], args[i]);
    learn_from_comparison(args[i], args[0]);
  }
  if (const auto* rank = as_column(args[0]);
      rank != nullptr && ranked_within_.contains(rank->id) && keeps_first_alone(op, args[1]))
    note_deduplication(ranked_within_.at(rank->id));
  const ExprPtr a = key_beneath(args[0]), b = key_beneath(args[1]);
  if ((op == Op::Equal || op == Op::NullSafeEqual) && origin_of(a) != nullptr && origin_of(b) != nullptr) {
    const bool in_order = a->column().id < b->column().id;
    result_.equated.emplace_back(*origin_of(in_order ? a : b), *origin_of(in_order ? b : a));
  }
}

void Analyzer::learn_from_comparison(const ExprPtr& subject, const ExprPtr& other) {
  if (!subject->summary.reads_columns) return;
  const AssumedColumn* other_assumed = assumption_behind(other);
  // Once a type has changed in this attempt, only constants and described columns still show theirs.
  const bool is_stale =
      has_learned_ && other->summary.reads_columns && (origin_of(other) == nullptr || other_assumed != nullptr);
  if (!is_stale && other->type.kind != Kind::Null && !other->is<UserCall>() &&
      (other_assumed == nullptr || other_assumed->is_typed))
    learn_type(subject, implied_type(other));
  const Attributes read = referenced(subject);
  if (subject->summary.reads_clock || other->summary.reads_clock) {
    for (const Attribute& attribute : read) {
      if (result_.origins.contains(attribute.id))
        result_.compared_with_clock.push_back(result_.origins.at(attribute.id));
    }
    return;
  }
  const auto origin = read.size() == 1 ? result_.origins.find(read[0].id) : result_.origins.end();
  const auto constant = origin != result_.origins.end() ? constant_value(other, false) : std::nullopt;
  if (!constant || is_null(*constant)) return;
  if (auto value = preimage(subject, read[0].type, format_value(*constant, other->type)))
    result_.compared_with.emplace_back(origin->second, std::move(*value));
}

void Analyzer::note_deduplication(const Exprs& keys) {
  std::vector<TableColumn> named_keys;
  for (const ExprPtr& key : keys) {
    if (const TableColumn* origin = origin_of(key)) named_keys.push_back(*origin);
  }
  if (!named_keys.empty()) result_.deduplicated_by.push_back(std::move(named_keys));
}

const TableColumn* Analyzer::origin_of(const ExprPtr& expr) const {
  const auto found = expr->is<Attribute>() ? result_.origins.find(expr->column().id) : result_.origins.end();
  return found == result_.origins.end() ? nullptr : &found->second;
}

AssumedColumn* Analyzer::assumption_behind(const ExprPtr& expr) {
  const TableColumn* origin = origin_of(expr);
  const auto found = origin != nullptr ? std::ranges::find(assumed_, *origin, &AssumedColumn::name) : assumed_.end();
  return found == assumed_.end() ? nullptr : &*found;
}

void Analyzer::learn_type(const ExprPtr& maybe_assumed, const DataType& type) {
  AssumedColumn* assumed = assumption_behind(maybe_assumed);
  if (assumed == nullptr || assumed->is_typed || type.is_interval()) return;
  assumed->is_typed = true;
  // A function that takes bytes, as md5() does, is mostly given text.
  const DataType learned = type.is_bytes() ? kString : in_zone(type, semantics_.clock.zone);
  has_learned_ |= std::exchange(assumed->type, learned) != learned;
}

}  // namespace joinsim::sql
