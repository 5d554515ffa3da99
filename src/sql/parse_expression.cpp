#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::sql {
namespace {

using ast::Expression;
using Form = Expression::Form;

/// The operators between two values, from those that bind least. Each is the name of an entry of the registry.
const std::vector<std::vector<std::string_view>> kCalculations{
    {"|"}, {"^"}, {"&"}, {"<<", ">>", ">>>"}, {"+", "-", "||"}, {"*", "/", "%", "div"}};

Expression subject_at(ast::Span span) { return {.form = Form::Subject, .span = span}; }

}  // namespace

Expression Parser::operation(Op op, std::size_t begin, std::vector<Expression> args) {
  Expression result{.form = Form::Operator, .span = tokens_.span_from(begin), .op = op, .args = std::move(args)};
  for (const auto& arg : result.args) result.depth = std::max(result.depth, arg.depth + 1);
  check_nesting(result.depth);
  return result;
}

Expression Parser::call_named(std::string name, std::size_t begin, std::vector<Expression> args) {
  Expression result = operation(Op::Other, begin, std::move(args));
  result.form = Form::Call;
  result.path = {std::move(name)};
  return result;
}

Expression Parser::unary(Op op, std::size_t begin, Expression value) {
  return operation(op, begin, list_of(std::move(value)));
}

Expression Parser::binary(Op op, Expression left, Expression right) {
  const std::size_t begin = left.span.begin;
  return operation(op, begin, list_of(std::move(left), std::move(right)));
}

Expression Parser::about(Expression subject, Expression test) {
  Expression result = binary(Op::Other, std::move(subject), std::move(test));
  result.form = Form::About;
  return result;
}

Expression Parser::expression() {
  const Level level(*this);
  return logical(Op::Or);
}

std::vector<Expression> Parser::expressions() {
  std::vector<Expression> list;
  do {
    list.push_back(expression());
  } while (tokens_.take(","));
  return list;
}

Expression Parser::logical(Op op) {
  std::vector<Expression> parts;
  do {
    parts.push_back(op == Op::Or ? logical(Op::And) : negation());
  } while (tokens_.take(op == Op::Or ? "OR" : "AND"));
  const std::size_t begin = parts[0].span.begin;
  return parts.size() == 1 ? std::move(parts[0]) : operation(op, begin, std::move(parts));
}

Expression Parser::negation() {
  const std::size_t begin = tokens_.here();
  if (!tokens_.take("NOT") && !tokens_.take("!")) return test();
  const Level level(*this);
  return unary(Op::Not, begin, negation());
}

/// A value, and any IS, BETWEEN, LIKE or IN after it.
Expression Parser::test() {
  Expression left = comparison();
  const ast::Span span = left.span;
  if (!at_end_of_item(1) && tokens_.take("IS")) return is_test(std::move(left));
  const bool negated = tokens_.take("NOT") || tokens_.take("!");
  if (tokens_.at_any({"LIKE", "ILIKE", "RLIKE", "REGEXP"}) && (negated || !at_end_of_item(1)))
    return like_test(std::move(left), negated);
  if (tokens_.take("BETWEEN")) {
    Expression from = binary(Op::GreaterOrEqual, subject_at(span), comparison());
    tokens_.expect("AND");
    Expression to = binary(Op::LessOrEqual, subject_at(span), comparison());
    left = about(std::move(left), binary(Op::And, std::move(from), std::move(to)));
  } else if (tokens_.take("IN")) {
    left = in_test(std::move(left));
  } else if (negated) {
    tokens_.fail_expecting("BETWEEN, LIKE or IN");
  }
  return negated ? unary(Op::Not, span.begin, std::move(left)) : std::move(left);
}

Expression Parser::comparison() {
  static constexpr auto kSymbols = std::to_array<std::pair<std::string_view, Op>>({{"=", Op::Equal},
                                                                                   {"==", Op::Equal},
                                                                                   {"<>", Op::Not},
                                                                                   {"!=", Op::Not},
                                                                                   {"<=>", Op::NullSafeEqual},
                                                                                   {"<", Op::Less},
                                                                                   {"<=", Op::LessOrEqual},
                                                                                   {"!>", Op::LessOrEqual},
                                                                                   {">", Op::Greater},
                                                                                   {">=", Op::GreaterOrEqual},
                                                                                   {"!<", Op::GreaterOrEqual}});
  Expression left = calculation();
  for (const std::size_t begin = left.span.begin;;) {
    const auto symbol = std::ranges::find_if(kSymbols, [&](const auto& known) { return tokens_.at(known.first); });
    if (symbol == kSymbols.end()) return left;
    tokens_.next();
    if (tokens_.at_any({"ANY", "SOME", "ALL"}) && tokens_.at("(", 1) && at_query(2))
      tokens_.fail("Spark has no comparison with ANY or ALL of a subquery", "Use IN, EXISTS, min() or max()");
    const bool differs = symbol->second == Op::Not;
    left = binary(differs ? Op::Equal : symbol->second, std::move(left), calculation());
    if (differs) left = unary(Op::Not, begin, std::move(left));
  }
}

Expression Parser::is_test(Expression left) {
  const std::size_t begin = left.span.begin;
  bool negated = tokens_.take("NOT") || tokens_.take("!");
  if (tokens_.take("NULL") || tokens_.take("UNKNOWN"))
    return unary(negated ? Op::IsNotNull : Op::IsNull, begin, std::move(left));
  if (tokens_.take_all({"DISTINCT", "FROM"})) {
    negated = !negated;
  } else if (!tokens_.at_any({"TRUE", "FALSE"})) {
    tokens_.fail_expecting("NULL or DISTINCT FROM");
  }
  left = binary(Op::NullSafeEqual, std::move(left), comparison());
  return negated ? unary(Op::Not, begin, std::move(left)) : std::move(left);
}

/// With ANY or ALL, a NOT applies to each pattern.
Expression Parser::like_test(Expression left, bool negated) {
  const ast::Span span = left.span;
  const std::string function = lower(tokens_.next().text);
  const auto matching = [&](std::vector<Expression> args) {
    Expression match = call_named(function, span.begin, std::move(args));
    return negated ? unary(Op::Not, span.begin, std::move(match)) : std::move(match);
  };
  if (!tokens_.at_any({"ANY", "SOME", "ALL"}) || !tokens_.at("(", 1)) {
    std::vector<Expression> args = list_of(std::move(left), calculation());
    if (tokens_.take("ESCAPE")) args.push_back(primary());
    return matching(std::move(args));
  }
  const Op op = same_name(tokens_.next().text, "ALL") ? Op::And : Op::Or;
  tokens_.next();
  std::vector<Expression> tests = expressions();
  tokens_.expect(")");
  for (Expression& pattern : tests) pattern = matching(list_of(subject_at(span), std::move(pattern)));
  return about(std::move(left), operation(op, span.begin, std::move(tests)));
}

Expression Parser::in_test(Expression left) {
  const std::size_t begin = left.span.begin;
  if (at_subquery())
    return subquery(Subquery::Kind::In, begin,
                    left.form == Form::Tuple ? std::move(left.args) : list_of(std::move(left)));
  tokens_.expect("(");
  auto args = expressions();
  tokens_.expect(")");
  args.insert(args.begin(), std::move(left));
  return operation(Op::In, begin, std::move(args));
}

Expression Parser::subquery(Subquery::Kind kind, std::size_t begin, std::vector<Expression> values) {
  const int join_number = ++joins_;
  auto inner = parenthesised_query();
  Expression result = operation(Op::Other, begin, std::move(values));
  result.form = Form::Subquery;
  result.subquery_kind = kind;
  result.query = std::move(inner);
  result.join_number = join_number;
  return result;
}

Expression Parser::calculation(int level) {
  if (level == std::ssize(kCalculations)) return signed_value();
  Expression result = calculation(level + 1);
  while (std::ranges::any_of(kCalculations[level], [&](std::string_view symbol) { return tokens_.at(symbol); })) {
    std::string symbol = lower(tokens_.next().text);
    const std::size_t begin = result.span.begin;
    result = call_named(std::move(symbol), begin, list_of(std::move(result), calculation(level + 1)));
  }
  return result;
}

Expression Parser::signed_value() {
  const std::size_t begin = tokens_.peek().span.begin;
  if (!tokens_.at_any({"~", "+", "-"}) || (tokens_.at("-") && tokens_.at(Token::Type::Number, 1)))
    return with_suffixes(primary());
  const Level level(*this);
  const std::string sign = tokens_.next().text;
  Expression value = signed_value();
  value.span.begin = sign == "+" ? begin : value.span.begin;
  return sign == "+" ? std::move(value) : call_named(sign == "-" ? "negative" : "~", begin, list_of(std::move(value)));
}

/// `x::int`, `list[0]` and `f(x).field`.
Expression Parser::with_suffixes(Expression value) {
  for (const std::size_t begin = value.span.begin;;) {
    if (tokens_.take("::")) {
      value = cast_to_type(begin, std::move(value));
    } else if (tokens_.take(":")) {
      value = json_path(std::move(value));
    } else if (tokens_.take("[")) {
      Expression index = expression();
      tokens_.expect("]");
      value = binary(Op::Subscript, std::move(value), std::move(index));
    } else if (tokens_.take(".")) {
      value = binary(Op::Field, std::move(value), constant(begin, name(), kString));
    } else if (tokens_.at("COLLATE") && !at_end_of_item(1)) {
      value = collated(begin, std::move(value));
    } else {
      return value;
    }
  }
}

Expression Parser::collated(std::size_t begin, Expression value) {
  tokens_.expect("COLLATE");
  std::string collation = dotted_name().back();
  if (same_name(collation, "UTF8_BINARY")) {
    value.span = tokens_.span_from(begin);
    return value;
  }
  return call_named("collate", begin, list_of(std::move(value), constant(begin, std::move(collation), kString)));
}

Expression Parser::primary() {
  if (auto value = literal()) return std::move(*value);
  const std::size_t begin = tokens_.here();
  if (tokens_.at("EXTRACT") && tokens_.at("(", 1) && tokens_.at("FROM", 3)) return extraction();
  if (tokens_.at("TRIM") && tokens_.at("(", 1)) return trimming();
  if (tokens_.at("CASE") && (tokens_.at("WHEN", 1) || !at_end_of_item(1))) return case_expression();
  if (at_exists_function()) return name_or_call();
  if (tokens_.at("(", 1) && tokens_.take("EXISTS")) return subquery(Subquery::Kind::Exists, begin, {});
  if (tokens_.at("(", 1) && tokens_.at_any({"CAST", "TRY_CAST"})) {
    const bool is_try = !same_name(tokens_.next().text, "CAST");
    tokens_.next();
    Expression value = expression();
    tokens_.expect("AS");
    value = cast_to_type(begin, std::move(value), is_try);
    tokens_.expect(")");
    value.span = tokens_.span_from(begin);
    return value;
  }
  if (at_subquery()) return subquery(Subquery::Kind::Scalar, begin, {});
  if (tokens_.at("(")) return parenthesised();
  if (!(tokens_.at_name() || tokens_.at("*")) || at_reserved_word()) tokens_.fail_expecting("an expression");
  return name_or_call();
}

/// One value, or a row of several.
Expression Parser::parenthesised() {
  const std::size_t begin = tokens_.next().span.begin;
  std::vector<Expression> values;
  do {
    values.push_back(expression());
    if (tokens_.take("AS")) values.back().label = name();
  } while (tokens_.take(","));
  tokens_.expect(")");
  if (values.size() == 1) {
    values[0].span = tokens_.span_from(begin);
    return std::move(values[0]);
  }
  Expression row = operation(Op::Other, begin, std::move(values));
  row.form = Form::Tuple;
  return row;
}

Expression Parser::case_expression() {
  const std::size_t begin = tokens_.next().span.begin;
  auto subject = tokens_.at("WHEN") ? std::nullopt : std::optional(expression());
  std::vector<Expression> args;
  do {
    tokens_.expect("WHEN");
    args.push_back(subject ? binary(Op::Equal, subject_at(subject->span), expression()) : expression());
    tokens_.expect("THEN");
    args.push_back(expression());
  } while (tokens_.at("WHEN"));
  args.push_back(tokens_.take("ELSE") ? expression() : constant(begin, Value(), kVoid));
  tokens_.expect("END");
  Expression result = operation(Op::Case, begin, std::move(args));
  if (subject) result = about(std::move(*subject), std::move(result));
  result.span.begin = begin;
  return result;
}

}  // namespace joinsim::sql
