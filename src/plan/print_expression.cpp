#include <fmt/format.h>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim {
namespace {

const char* infix_symbol(Op op) {
  switch (op) {
    case Op::And: return "AND";
    case Op::Or: return "OR";
    case Op::Equal: return "=";
    case Op::NullSafeEqual: return "<=>";
    case Op::Less: return "<";
    case Op::LessOrEqual: return "<=";
    case Op::Greater: return ">";
    case Op::GreaterOrEqual: return ">=";
    case Op::Like: return "LIKE";
    case Op::Add: return "+";
    case Op::Subtract: return "-";
    case Op::Multiply: return "*";
    case Op::Divide: return "/";
    case Op::Remainder: return "%";
    default: return nullptr;
  }
}

std::string function_name(const Expr& expr) {
  switch (expr.op) {
    case Op::IsNull: return "isnull";
    case Op::IsNotNull: return "isnotnull";
    case Op::Pmod: return "pmod";
    case Op::Negate: return "negative";
    case Op::Floor: return "FLOOR";
    case Op::Coalesce: return "coalesce";
    case Op::Concat: return "concat";
    case Op::DateTrunc: return "date_trunc";
    case Op::Rand: return "rand";
    case Op::MonotonicId: return "monotonically_increasing_id";
    case Op::Array: return "array";
    case Op::Sequence: return "sequence";
    case Op::Count: return "count";
    case Op::Sum: return "sum";
    case Op::Min: return "min";
    case Op::Max: return "max";
    case Op::Avg: return "avg";
    case Op::Exists: return "exists";
    case Op::InSubquery: return "insubquery";
    case Op::MightContain: return "might_contain";
    case Op::DynamicPruning: return "dynamicpruningexpression";
    default: return expr.name;
  }
}

enum class Style { Plan, Plain, Name, Sql };

std::string literal_text(const Expr& expr, Style style) {
  if (is_null(expr.value)) return style == Style::Plan ? "null" : "NULL";
  std::string text = format_value(expr.value, expr.type);
  if (expr.type.kind == Kind::MonthInterval) return fmt::format("INTERVAL '{}' MONTH", text);
  if (expr.type.kind == Kind::Interval) {
    const double seconds = to_number(expr.value, expr.type);
    const bool in_days = std::get<std::int64_t>(expr.value) % kMicrosPerDay == 0;
    return fmt::format("INTERVAL '{}' {}", in_days ? seconds / 86400 : seconds, in_days ? "DAY" : "SECOND");
  }
  if (expr.type.is_temporal() && style != Style::Plan) return upper(to_string(expr.type)) + " " + quote_string(text);
  return expr.type.is_string() && (style == Style::Plain || style == Style::Sql) ? quote_string(text) : text;
}

std::string expression_text(const ExprPtr& expr, Style style) {
  const auto text = [&](const ExprPtr& part) { return expression_text(part, style); };
  const Exprs& args = expr->args;
  if (const char* symbol = infix_symbol(expr->op))
    return fmt::format("({} {} {})", text(args[0]), symbol, text(args[1]));
  switch (expr->op) {
    case Op::Literal: return literal_text(*expr, style);
    case Op::Column:
      if (style == Style::Sql) return quote_name(expr->column.name);
      return style == Style::Plan ? to_string(expr->column) : expr->column.name;
    case Op::Cast:
      return style == Style::Name ? text(args[0]) : fmt::format("cast({} as {})", text(args[0]), to_string(expr->type));
    case Op::Not: return "NOT " + text(args[0]);
    case Op::In:
      return fmt::format("{} IN ({})", text(args[0]), joined(Exprs(args.begin() + 1, args.end()), ",", text));
    case Op::Case: {
      std::string branches;
      for (std::size_t i = 0; i + 1 < args.size(); i += 2)
        branches += fmt::format("WHEN {} THEN {} ", text(args[i]), text(args[i + 1]));
      return fmt::format("CASE {}ELSE {} END", branches, text(args.back()));
    }
    default:
      const char* distinct = style == Style::Plan ? "distinct " : "DISTINCT ";
      return fmt::format("{}({}{})", function_name(*expr), expr->distinct ? distinct : "",
                         expr->op == Op::Count && args.empty() ? "1" : joined(args, ", ", text));
  }
}

}  // namespace

std::string to_string(const Attribute& attribute) {
  return fmt::format("{}#{}{}", attribute.name, std::abs(attribute.id), attribute.type == kLong ? "L" : "");
}

std::string to_string(const ExprPtr& expr) { return expression_text(expr, Style::Plan); }

std::string to_plain_string(const ExprPtr& expr) {
  const std::string text = expression_text(expr, Style::Plain);
  return infix_symbol(expr->op) != nullptr ? text.substr(1, text.size() - 2) : text;
}

std::string to_sql(const ExprPtr& expr) { return expression_text(expr, Style::Sql); }

std::string default_name(const ExprPtr& expr) { return expression_text(expr, Style::Name); }

}  // namespace joinsim
