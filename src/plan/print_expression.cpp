#include <fmt/format.h>

#include <cmath>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim {
namespace {

enum class Style { Plan, Plain, Name, Sql };

std::string literal_text(const Value& value, const DataType& type, Style style) {
  if (is_null(value)) return style == Style::Plan ? "null" : "NULL";
  const bool is_quoted = style == Style::Plain || style == Style::Sql;
  if (type.is_nested() && is_quoted) {
    std::vector<std::string> items;
    for (const Value& item : items_of(value)) items.push_back(literal_text(item, item_type(type, items.size()), style));
    const std::string name = to_string(type);
    return fmt::format("{}({})", name.substr(0, name.find('<')), joined(items, ", "));
  }
  std::string text = format_value(value, type);
  if (style == Style::Sql && type.is_floating() && !std::isfinite(std::get<double>(value)))
    return fmt::format("cast('{}' as {})", text, to_string(type));
  if (type.is_temporal() && style != Style::Plan) return upper(to_string(type)) + " " + quote_string(text);
  return type.is_bytes() && is_quoted ? quote_string(text) : text;
}

std::string frame_text(const Frame& frame) {
  const auto end = [&](const Value& offset, const char* unbounded) -> std::string {
    if (is_null(offset)) return unbounded;
    return same_value(offset, std::int64_t{0}) ? "currentrow$()" : format_value(offset, frame.offset_type);
  };
  return fmt::format(" specifiedwindowframe({}, {}, {})", frame.is_range ? "RangeFrame" : "RowFrame",
                     end(frame.lower, "unboundedpreceding$()"), end(frame.upper, "unboundedfollowing$()"));
}

bool is_infix(const Expr& expr) { return expr.is<Call>() && expr.function()->is_infix && expr.args.size() == 2; }

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(Style style) : style_(style) {}

  [[nodiscard]] std::string text(const ExprPtr& expr) const {
    return match<std::string>(
        expr->form, [&](const Literal& literal) { return literal_text(literal.value, expr->type, style_); },
        [&](const Attribute& column) {
          if (style_ == Style::Sql) return quote_name(column.name);
          return style_ == Style::Plan ? to_string(column) : column.name;
        },
        [&](const Call& call) { return call_text(call, *expr) + (call.frame ? frame_text(*call.frame) : ""); },
        [&](const Lambda& lambda) { return lambda_text(lambda, text(expr->args[0])); },
        [&](const LambdaVariable& own) { return variable_text(own.variable); },
        [&](const OuterReference& own) { return fmt::format("outer({})", text(column(own.column))); },
        [&](const UserCall& call) { return call.name == kHiddenConstant ? call.name : applied(call.name, *expr); },
        [&](const Subquery& subquery) { return subquery_text(subquery, expr->args); },
        [&](const RuntimeFilter& filter) {
          return applied(filter.method == RuntimeFilter::Method::Bloom ? "might_contain" : "dynamicpruningexpression",
                         *expr);
        });
  }

 private:
  [[nodiscard]] std::string list(std::span<const ExprPtr> exprs, std::string_view separator) const {
    return joined(exprs, separator, [&](const ExprPtr& part) { return text(part); });
  }

  [[nodiscard]] std::string applied(std::string_view name, const Expr& expr) const {
    return fmt::format("{}({})", name, list(expr.args, ", "));
  }

  [[nodiscard]] std::string variable_text(const Attribute& variable) const {
    if (style_ == Style::Name) return "namedlambdavariable()";
    return style_ == Style::Plan ? "lambda " + variable.name : quote_name(variable.name);
  }

  [[nodiscard]] std::string lambda_text(const Lambda& lambda, const std::string& body) const {
    const std::string names = joined(lambda.parameters, ", ", [&](const Attribute& own) { return variable_text(own); });
    if (style_ == Style::Plan || style_ == Style::Name) return fmt::format("lambdafunction({}, {})", body, names);
    return lambda.parameters.size() == 1 ? fmt::format("{} -> {}", names, body)
                                         : fmt::format("({}) -> {}", names, body);
  }

  [[nodiscard]] std::string subquery_text(const Subquery& subquery, std::span<const ExprPtr> args) const {
    const std::string outer = list(args.last(subquery.parameters.size()), ", ");
    const auto values = args.first(args.size() - subquery.parameters.size());
    switch (subquery.kind) {
      case Subquery::Kind::Scalar: return fmt::format("scalarsubquery({})", outer);
      case Subquery::Kind::Exists: return fmt::format("exists({})", outer);
      case Subquery::Kind::In: return enclosed(fmt::format("{} IN (listquery({}))", list(values, ", "), outer));
      case Subquery::Kind::Constant: break;
    }
    const bool is_shared = subquery.plan->output.size() > 1;
    return fmt::format("subquery{}{}", subquery.number, is_shared ? fmt::format("[{}]", subquery.column) : "");
  }

  /// Plans leave the parentheses off NOT and IN, which SQL would then bind to their neighbours.
  [[nodiscard]] std::string enclosed(const std::string& test) const {
    return style_ == Style::Sql || style_ == Style::Name ? "(" + test + ")" : test;
  }

  [[nodiscard]] const char* item_separator() const { return style_ == Style::Name ? ", " : ","; }

  [[nodiscard]] std::string in_text(const ExprPtr& value, const std::string& items) const {
    return enclosed(fmt::format("{} IN ({})", text(value), items));
  }

  [[nodiscard]] std::string call_text(const Call& call, const Expr& expr) const {
    const Exprs& args = expr.args;
    if (is_infix(expr)) return fmt::format("({} {} {})", text(args[0]), upper(call.function->name()), text(args[1]));
    if (style_ == Style::Name && expr.calls(Op::Negate)) return enclosed("- " + text(args[0]));
    if (style_ == Style::Name && expr.calls(Op::IsNull, Op::IsNotNull))
      return enclosed(text(args[0]) + (expr.calls(Op::IsNull) ? " IS NULL" : " IS NOT NULL"));
    if (expr.calls_named(":")) {
      const std::string& path = *as_constant<std::string>(args[1]);
      const std::size_t dot = path.rfind('.');
      if (style_ == Style::Name && dot != std::string::npos && !path.ends_with(']')) return path.substr(dot + 1);
      return text(args[0]) + ":" + path.substr(path.starts_with("$.") ? 2 : 1);
    }
    switch (expr.op()) {
      case Op::Cast:
        return style_ == Style::Name ? text(args[0])
                                     : fmt::format("cast({} as {})", text(args[0]), to_string(expr.type));
      case Op::Not: return enclosed("NOT " + text(args[0]));
      case Op::In: return in_text(args[0], list(std::span(args).subspan(1), item_separator()));
      case Op::InSet:
        return in_text(args[0], joined(items_of(args[1]->value()), item_separator(),
                                       [&](const Value& item) { return literal_text(item, args[0]->type, style_); }));
      case Op::Subscript: return fmt::format("{}[{}]", text(args[0]), text(args[1]));
      case Op::Field: return text(args[0]) + "." + quote_name(*as_constant<std::string>(args[1]));
      case Op::Case: {
        std::string branches;
        for (std::size_t i = 0; i + 1 < args.size(); i += 2)
          branches += fmt::format("WHEN {} THEN {} ", text(args[i]), text(args[i + 1]));
        return fmt::format("CASE {}ELSE {} END", branches, text(args.back()));
      }
      default:
        if (call.name == "try_cast") return fmt::format("try_cast({} as {})", text(args[0]), to_string(expr.type));
        if (expr.calls(Op::Count) && args.empty()) return "count(1)";
        return fmt::format("{}({}{})", call.name,
                           !call.distinct          ? ""
                           : style_ == Style::Plan ? "distinct "
                                                   : "DISTINCT ",
                           list(args, ", "));
    }
  }

  Style style_;
};

}  // namespace

std::string to_string(const Attribute& attribute) {
  return fmt::format("{}#{}{}", attribute.name, std::abs(attribute.id), attribute.type == kLong ? "L" : "");
}

std::string to_string(const ExprPtr& expr) { return ExpressionPrinter(Style::Plan).text(expr); }

std::string to_plain_string(const ExprPtr& expr) {
  const std::string text = ExpressionPrinter(Style::Plain).text(expr);
  return is_infix(*expr) ? text.substr(1, text.size() - 2) : text;
}

std::string function_name(const Expr& expr) {
  return expr.is<UserCall>() ? expr.as<UserCall>()->name : expr.is<Call>() ? lower(expr.as<Call>()->name) : "";
}

std::string to_sql(const ExprPtr& expr) { return ExpressionPrinter(Style::Sql).text(expr); }

std::string default_name(const ExprPtr& expr) { return ExpressionPrinter(Style::Name).text(expr); }

}  // namespace joinsim
