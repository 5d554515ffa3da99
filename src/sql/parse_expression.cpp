#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::sql {
namespace {

using ast::Expression;
using Form = Expression::Form;

struct IntervalUnit {
  std::string_view name;
  Kind kind;
  double size;  // in months or seconds
};
constexpr auto kIntervalUnits = std::to_array<IntervalUnit>({{"year", Kind::MonthInterval, 12},
                                                             {"month", Kind::MonthInterval, 1},
                                                             {"week", Kind::Interval, 7 * 86400},
                                                             {"day", Kind::Interval, 86400},
                                                             {"hour", Kind::Interval, 3600},
                                                             {"minute", Kind::Interval, 60},
                                                             {"second", Kind::Interval, 1},
                                                             {"millisecond", Kind::Interval, 1e-3},
                                                             {"microsecond", Kind::Interval, 1e-6}});

const IntervalUnit* find_interval_unit(std::string_view word) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  const auto* found = std::ranges::find(kIntervalUnits, lower(word), &IntervalUnit::name);
  return found == kIntervalUnits.end() ? nullptr : found;
}

/// The narrowest decimal that holds these digits, or a double if none does.
DataType decimal_type_of(std::string_view digits) {
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const auto scale = static_cast<int>(digits.size() - std::min(point + 1, digits.size()));
  const auto whole = static_cast<int>(point - std::min(digits.find_first_not_of('0'), point));
  return whole + scale > DataType::kMaxPrecision ? kDouble : DataType{Kind::Decimal, std::max(whole + scale, 1), scale};
}

}  // namespace

Expression Parser::operation(Op op, std::size_t begin, std::vector<Expression> args) {
  Expression result{.form = Form::Operator, .span = tokens_.span_from(begin), .op = op, .args = std::move(args)};
  for (const auto& arg : result.args) result.depth = std::max(result.depth, arg.depth + 1);
  check_nesting(result.depth);
  return result;
}

Expression Parser::binary(Op op, Expression left, Expression right) {
  const std::size_t begin = left.span.begin;
  std::vector<Expression> args;
  args.push_back(std::move(left));
  args.push_back(std::move(right));
  return operation(op, begin, std::move(args));
}

Expression Parser::constant(std::size_t begin, Value value, DataType type) {
  return {.span = tokens_.span_from(begin), .value = std::move(value), .type = type};
}

Expression Parser::expression() {
  const Nested nested(*this);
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
  const std::size_t begin = tokens_.peek().span.begin;
  if (!tokens_.take("NOT") && !tokens_.take("!")) return comparison();
  const Nested nested(*this);
  return operation(Op::Not, begin, {negation()});
}

Expression Parser::comparison() {
  Expression left = sum();
  const std::size_t begin = left.span.begin;
  constexpr auto kSymbols = std::to_array<std::pair<std::string_view, Op>>({{"=", Op::Equal},
                                                                            {"==", Op::Equal},
                                                                            {"<=>", Op::NullSafeEqual},
                                                                            {"<", Op::Less},
                                                                            {"<=", Op::LessOrEqual},
                                                                            {">", Op::Greater},
                                                                            {">=", Op::GreaterOrEqual}});
  for (const auto& [symbol, op] : kSymbols) {
    if (tokens_.take(symbol)) return binary(op, std::move(left), sum());
  }
  if (tokens_.take("<>") || tokens_.take("!="))
    return operation(Op::Not, begin, {binary(Op::Equal, std::move(left), sum())});
  if (tokens_.take("IS")) return is_test(std::move(left));
  const bool negated = tokens_.take("NOT");
  if (tokens_.take("BETWEEN")) {
    Expression from = binary(Op::GreaterOrEqual, left, sum());
    tokens_.expect("AND");
    left = binary(Op::And, std::move(from), binary(Op::LessOrEqual, left, sum()));
  } else if (tokens_.take("LIKE")) {
    left = binary(Op::Like, std::move(left), sum());
  } else if (tokens_.take("IN")) {
    left = in_test(std::move(left));
  } else if (negated) {
    tokens_.fail_expecting("BETWEEN, LIKE or IN");
  }
  return negated ? operation(Op::Not, begin, {std::move(left)}) : left;
}

Expression Parser::is_test(Expression left) {
  const std::size_t begin = left.span.begin;
  bool negated = tokens_.take("NOT");
  if (tokens_.take("NULL")) return operation(negated ? Op::IsNotNull : Op::IsNull, begin, {std::move(left)});
  if (tokens_.take("DISTINCT")) {
    tokens_.expect("FROM");
    negated = !negated;
  } else if (!tokens_.at_any({"TRUE", "FALSE"})) {
    tokens_.fail_expecting("NULL or DISTINCT FROM");
  }
  left = binary(Op::NullSafeEqual, std::move(left), sum());
  return negated ? operation(Op::Not, begin, {std::move(left)}) : left;
}

Expression Parser::in_test(Expression left) {
  const std::size_t begin = left.span.begin;
  if (at_subquery()) return subquery(Op::InSubquery, begin, left.form == Form::Tuple ? left.args : std::vector{left});
  tokens_.expect("(");
  auto args = expressions();
  tokens_.expect(")");
  args.insert(args.begin(), std::move(left));
  return operation(Op::In, begin, std::move(args));
}

Expression Parser::subquery(Op op, std::size_t begin, std::vector<Expression> values) {
  const int join_number = ++joins_;
  auto inner = parenthesised_query();
  Expression result = operation(op, begin, std::move(values));
  result.form = Form::Subquery;
  result.query = std::move(inner);
  result.join_number = join_number;
  return result;
}

Expression Parser::sum() {
  Expression result = product();
  while (tokens_.at_any({"+", "-", "||"})) {
    const char symbol = tokens_.next().text[0];
    const Op additive = symbol == '+' ? Op::Add : Op::Subtract;
    result = binary(symbol == '|' ? Op::Concat : additive, std::move(result), product());
  }
  return result;
}

Expression Parser::product() {
  Expression result = signed_value();
  while (tokens_.at_any({"*", "/", "%"})) {
    const char symbol = tokens_.next().text[0];
    const Op dividing = symbol == '/' ? Op::Divide : Op::Remainder;
    result = binary(symbol == '*' ? Op::Multiply : dividing, std::move(result), signed_value());
  }
  return result;
}

Expression Parser::signed_value() {
  const std::size_t begin = tokens_.peek().span.begin;
  if (tokens_.at("-") && tokens_.peek(1).type == Token::Type::Number) return number(true);
  if (tokens_.take("-")) {
    const Nested nested(*this);
    return operation(Op::Negate, begin, {signed_value()});
  }
  tokens_.take("+");
  Expression result = primary();
  while (tokens_.take("::")) result = cast_to_type(begin, std::move(result));
  return result;
}

Expression Parser::primary() {
  const Token& token = tokens_.peek();
  const std::size_t begin = token.span.begin;
  const auto following = tokens_.peek(1).type;
  if (token.type == Token::Type::Number) return number(false);
  if (token.type == Token::Type::String) return constant(begin, tokens_.next().text, kString);
  if (tokens_.take("NULL")) return constant(begin, Value(), DataType{Kind::Null});
  if (tokens_.at_any({"TRUE", "FALSE"}))
    return constant(begin, truth(same_name(tokens_.next().text, "TRUE")), kBoolean);
  if (following == Token::Type::String && tokens_.take("DATE")) return typed_literal(kDate);
  if (following == Token::Type::String && tokens_.take("TIMESTAMP")) return typed_literal(kTimestamp);
  if (tokens_.at("INTERVAL") && (following == Token::Type::String || following == Token::Type::Number))
    return interval();
  if (tokens_.at("CASE")) return case_expression();
  if (tokens_.at("(", 1) && tokens_.take("EXISTS")) return subquery(Op::Exists, begin, {});
  if (tokens_.at("(", 1) && tokens_.take("CAST")) {
    tokens_.next();
    Expression value = expression();
    tokens_.expect("AS");
    value = cast_to_type(begin, std::move(value));
    tokens_.expect(")");
    value.span = tokens_.span_from(begin);
    return value;
  }
  if (at_subquery()) tokens_.fail("joinsim does not support a subquery used as a value", "Join to it instead");
  if (tokens_.take("(")) {
    auto list = expressions();
    tokens_.expect(")");
    Expression result =
        list.size() == 1 ? std::move(list[0]) : Expression{.form = Form::Tuple, .args = std::move(list)};
    result.span = tokens_.span_from(begin);
    return result;
  }
  const bool is_name = token.type == Token::Type::QuotedName || token.type == Token::Type::Word || tokens_.at("*");
  const bool is_function_too = tokens_.at_any({"LEFT", "RIGHT"}) && tokens_.at("(", 1);
  if (!is_name || (at_reserved_word() && !is_function_too)) tokens_.fail_expecting("an expression");
  return name_or_call();
}

Expression Parser::case_expression() {
  const std::size_t begin = tokens_.next().span.begin;
  const auto subject = tokens_.at("WHEN") ? std::nullopt : std::optional(expression());
  if (subject && subject->op == Op::Case) tokens_.fail("joinsim does not support CASE as the subject of CASE");
  std::vector<Expression> args;
  do {
    tokens_.expect("WHEN");
    args.push_back(subject ? binary(Op::Equal, *subject, expression()) : expression());
    tokens_.expect("THEN");
    args.push_back(expression());
  } while (tokens_.at("WHEN"));
  args.push_back(tokens_.take("ELSE") ? expression() : constant(begin, Value(), DataType{Kind::Null}));
  tokens_.expect("END");
  return operation(Op::Case, begin, std::move(args));
}

Expression Parser::cast_to_type(std::size_t begin, Expression value) {
  std::string spelling = tokens_.peek().text;
  std::size_t length = 1;
  while (tokens_.at("(", 1) && length < 6 && !spelling.ends_with(')')) spelling += tokens_.peek(length++).text;
  const auto type = parse_type(spelling);
  if (!type) tokens_.fail_expecting("a type, such as BIGINT, STRING, DATE or DECIMAL(10,2)");
  while (length-- > 0) tokens_.next();
  Expression result = operation(Op::Cast, begin, {std::move(value)});
  result.type = *type;
  return result;
}

Expression Parser::name_or_call() {
  const std::size_t begin = tokens_.peek().span.begin;
  Expression result{.form = Form::Name};
  if (!tokens_.at("*")) result.path = dotted_name();
  if (result.path.empty() || tokens_.take(".")) {
    tokens_.expect("*");
    result.form = Form::Star;
    if (tokens_.at("(", 1) && tokens_.take("EXCEPT")) {
      for (auto& excluded : name_list()) result.args.push_back({.form = Form::Name, .path = {std::move(excluded)}});
    }
  } else if (tokens_.take("(")) {
    result.form = Form::Call;
    result.distinct = tokens_.take("DISTINCT");
    if (!tokens_.at(")")) result.args = expressions();
    tokens_.expect(")");
    if (tokens_.take("OVER")) window_clause(result);
  }
  result.span = tokens_.span_from(begin);
  return result;
}

void Parser::window_clause(Expression& call) {
  call.is_window = true;
  tokens_.expect("(");
  if (tokens_.take("PARTITION")) {
    tokens_.expect("BY");
    call.partition_by = expressions();
  }
  call.order_by = order_by();
  // The frame changes the values but not the plan.
  if (tokens_.at_any({"ROWS", "RANGE"})) {
    while (!tokens_.at(")") && tokens_.peek().type != Token::Type::End) tokens_.next();
  }
  tokens_.expect(")");
}

Expression Parser::number(bool negative) {
  const std::size_t begin = tokens_.peek().span.begin;
  if (negative) tokens_.next();
  const std::string spelling = lower(tokens_.peek().text);
  const std::string digits = spelling.substr(0, spelling.find_last_of("0123456789.") + 1);
  const std::string suffix = spelling.substr(digits.size());
  std::vector<DataType> candidates;
  if (suffix == "d" || (suffix.empty() && digits.find('e') != std::string::npos)) candidates = {kDouble};
  if (suffix == "f") candidates = {{Kind::Float}};
  if (suffix == "l") candidates = {kLong};
  if (suffix == "s") candidates = {{Kind::Short}};
  if (suffix == "y") candidates = {{Kind::Byte}};
  if (suffix == "bd") candidates = {decimal_type_of(digits)};
  if (suffix.empty() && candidates.empty()) candidates = {kInt, kLong, decimal_type_of(digits)};
  for (const DataType type : candidates) {
    if (auto value = parse_value((negative ? "-" : "") + digits, type)) {
      tokens_.next();
      return constant(begin, std::move(*value), type);
    }
  }
  tokens_.fail(fmt::format("'{}' is not a number", tokens_.peek().text));
}

Expression Parser::typed_literal(DataType type) {
  const std::size_t begin = tokens_.span_from(0).end - to_string(type).size();
  auto value = parse_value(tokens_.peek().text, type);
  if (!value)
    tokens_.fail(fmt::format("'{}' is not a {}", tokens_.peek().text, to_string(type)), "Write it as '2024-01-31'");
  tokens_.next();
  return constant(begin, std::move(*value), type);
}

Expression Parser::interval() {
  const std::size_t begin = tokens_.next().span.begin;
  const std::string text(trim(tokens_.peek().text));
  const std::size_t space = text.find(' ');
  const auto amount = parse_value(text.substr(0, space), kDouble);
  const auto* unit =
      find_interval_unit(space == std::string::npos ? tokens_.peek(1).text : text.substr(text.rfind(' ') + 1));
  if (!amount || unit == nullptr || !(std::abs(std::get<double>(*amount)) < 1e9)) {
    tokens_.fail("this is not an interval that joinsim knows", "Write it as INTERVAL 30 DAYS");
  }
  tokens_.next();
  if (space == std::string::npos) tokens_.next();
  const DataType type{unit->kind};
  return constant(begin, from_number(std::get<double>(*amount) * unit->size, type), type);
}

}  // namespace joinsim::sql
