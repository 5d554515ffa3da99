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

/// With three arguments these take a bare unit first, as in dateadd(DAY, 1, d), and are all one of two functions.
void read_bare_unit(Expression& call) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, const char*>>({{"timestampadd", "timestampadd"},
                                                                                   {"dateadd", "timestampadd"},
                                                                                   {"date_add", "timestampadd"},
                                                                                   {"timestampdiff", "timestampdiff"},
                                                                                   {"datediff", "timestampdiff"},
                                                                                   {"date_diff", "timestampdiff"},
                                                                                   {"timediff", "timestampdiff"}});
  if (call.args.size() != 3 || call.args[0].form != Form::Name) return;
  for (const auto& [written, meant] : kNames) {
    if (!same_name(written, call.path.back())) continue;
    call.args[0] = {.span = call.args[0].span, .value = call.args[0].path.back(), .type = kString};
    call.path = {meant};
    return;
  }
}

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

Expression Parser::binary(Op op, Expression left, Expression right) {
  const std::size_t begin = left.span.begin;
  std::vector<Expression> args;
  args.push_back(std::move(left));
  args.push_back(std::move(right));
  return operation(op, begin, std::move(args));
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
  const std::size_t begin = tokens_.peek().span.begin;
  if (!tokens_.take("NOT") && !tokens_.take("!")) return comparison();
  const Level level(*this);
  return operation(Op::Not, begin, {negation()});
}

Expression Parser::comparison() {
  Expression left = calculation();
  const std::size_t begin = left.span.begin;
  constexpr auto kSymbols = std::to_array<std::pair<std::string_view, Op>>({{"=", Op::Equal},
                                                                            {"==", Op::Equal},
                                                                            {"<=>", Op::NullSafeEqual},
                                                                            {"<", Op::Less},
                                                                            {"<=", Op::LessOrEqual},
                                                                            {">", Op::Greater},
                                                                            {">=", Op::GreaterOrEqual}});
  for (const auto& [symbol, op] : kSymbols) {
    if (tokens_.take(symbol)) return binary(op, std::move(left), calculation());
  }
  if (tokens_.take("<>") || tokens_.take("!="))
    return operation(Op::Not, begin, {binary(Op::Equal, std::move(left), calculation())});
  if (tokens_.take("IS")) return is_test(std::move(left));
  const bool negated = tokens_.take("NOT");
  if (tokens_.take("BETWEEN")) {
    Expression from = binary(Op::GreaterOrEqual, left, calculation());
    tokens_.expect("AND");
    left = binary(Op::And, std::move(from), binary(Op::LessOrEqual, left, calculation()));
  } else if (tokens_.at_any({"LIKE", "ILIKE", "RLIKE", "REGEXP"})) {
    std::string test = lower(tokens_.next().text);
    std::vector<Expression> args{std::move(left), calculation()};
    if (tokens_.take("ESCAPE")) args.push_back(primary());
    left = call_named(std::move(test), begin, std::move(args));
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
  left = binary(Op::NullSafeEqual, std::move(left), calculation());
  return negated ? operation(Op::Not, begin, {std::move(left)}) : left;
}

Expression Parser::in_test(Expression left) {
  const std::size_t begin = left.span.begin;
  if (at_subquery()) return subquery(begin, left.form == Form::Tuple ? left.args : std::vector{left});
  tokens_.expect("(");
  auto args = expressions();
  tokens_.expect(")");
  args.insert(args.begin(), std::move(left));
  return operation(Op::In, begin, std::move(args));
}

Expression Parser::subquery(std::size_t begin, std::vector<Expression> values) {
  const int join_number = ++joins_;
  auto inner = parenthesised_query();
  Expression result = operation(Op::Other, begin, std::move(values));
  result.form = Form::Subquery;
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
    std::vector<Expression> args;
    args.push_back(std::move(result));
    args.push_back(calculation(level + 1));
    result = call_named(std::move(symbol), begin, std::move(args));
  }
  return result;
}

Expression Parser::signed_value() {
  const std::size_t begin = tokens_.peek().span.begin;
  if (tokens_.at("~") || (tokens_.at("-") && tokens_.peek(1).type != Token::Type::Number)) {
    const Level level(*this);
    const bool negates = tokens_.next().text == "-";
    return call_named(negates ? "negative" : "~", begin, {signed_value()});
  }
  tokens_.take("+");
  return with_suffixes(primary());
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
    } else {
      return value;
    }
  }
}

/// EXTRACT(YEAR FROM day).
Expression Parser::extraction() {
  const std::size_t begin = tokens_.next().span.begin;
  tokens_.expect("(");
  std::vector<Expression> args{constant(begin, tokens_.next().text, kString)};
  tokens_.expect("FROM");
  args.push_back(expression());
  tokens_.expect(")");
  return call_named("extract", begin, std::move(args));
}

/// TRIM([BOTH | LEADING | TRAILING] [characters] FROM text), or TRIM as an ordinary call.
Expression Parser::trimming() {
  const std::size_t begin = tokens_.next().span.begin;
  tokens_.expect("(");
  const bool names_side = tokens_.at_any({"BOTH", "LEADING", "TRAILING"}) && !tokens_.at(")", 1);
  const std::string side = names_side ? upper(tokens_.next().text) : "BOTH";
  std::vector<Expression> args = tokens_.at("FROM") ? std::vector<Expression>() : expressions();
  if (tokens_.take("FROM")) args.push_back(expression());
  tokens_.expect(")");
  return call_named(side == "BOTH" ? "trim" : side == "LEADING" ? "ltrim" : "rtrim", begin, std::move(args));
}

Expression Parser::primary() {
  if (auto value = literal()) return std::move(*value);
  const Token& token = tokens_.peek();
  const std::size_t begin = token.span.begin;
  if (tokens_.at("EXTRACT") && tokens_.at("(", 1) && tokens_.at("FROM", 3)) return extraction();
  if (tokens_.at("TRIM") && tokens_.at("(", 1)) return trimming();
  if (tokens_.at("CASE")) return case_expression();
  if (at_exists_function()) return name_or_call();
  if (tokens_.at("(", 1) && tokens_.take("EXISTS")) return subquery(begin, {});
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
  const bool is_function_too = tokens_.at_any({"LEFT", "RIGHT", "RLIKE", "FILTER", "WINDOW"}) && tokens_.at("(", 1);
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
  args.push_back(tokens_.take("ELSE") ? expression() : constant(begin, Value(), kVoid));
  tokens_.expect("END");
  return operation(Op::Case, begin, std::move(args));
}

Expression Parser::cast_to_type(std::size_t begin, Expression value) {
  std::string spelling;
  std::size_t length = 0;
  const auto read = [&] {
    const Token& token = tokens_.peek(length++);
    spelling += (token.type == Token::Type::QuotedName ? quote_name(token.text) : token.text) + " ";
    return token.type != Token::Type::End;
  };
  const bool is_nested = tokens_.at_any({"ARRAY", "MAP", "STRUCT"});
  if (tokens_.at("INTERVAL")) {
    while (length < (tokens_.at("TO", 2) ? 3U : 1U)) read();
  }
  read();
  const char open = is_nested ? '<' : '(', close = is_nested ? '>' : ')';
  for (int depth = 0; depth > 0 || (length == 1 && tokens_.at({&open, 1}, length));) {
    // The end of array<array<int>> is one token.
    const std::string& text = tokens_.peek(length).text;
    if (tokens_.peek(length).type == Token::Type::Symbol)
      depth += static_cast<int>(std::ranges::count(text, open) - std::ranges::count(text, close));
    if (!read()) break;
  }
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
    if (!tokens_.at(")")) result.args = arguments_of(lower(result.path.back()));
    tokens_.expect(")");
    read_bare_unit(result);
    for (const auto& arg : result.args) result.depth = std::max(result.depth, arg.depth + 1);
    check_nesting(result.depth);
    if (tokens_.take("OVER")) window_clause(result);
  }
  result.span = tokens_.span_from(begin);
  return result;
}

/// A few functions take words between their arguments, as in substring(s FROM 2 FOR 3) and position('a' IN s).
std::vector<Expression> Parser::arguments_of(const std::string& function) {
  const Level level(*this);
  const bool is_position = function == "position";
  const bool takes_range = function == "substring" || function == "substr" || function == "overlay";
  std::vector<Expression> args;
  do {
    args.push_back(is_position ? calculation() : argument(function));
  } while (tokens_.take(",") || (is_position && tokens_.take("IN")) ||
           (takes_range && (tokens_.take("PLACING") || tokens_.take("FROM") || tokens_.take("FOR"))));
  return args;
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

}  // namespace joinsim::sql
