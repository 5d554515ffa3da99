#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/interval.h"
#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::sql {
namespace {

using ast::Expression;

/// The narrowest decimal that holds these digits, or a double if none does.
DataType decimal_type_of(std::string_view digits) {
  std::int16_t exponent = 0;
  if (const std::size_t mark = digits.find('e'); mark != std::string_view::npos) {
    std::from_chars(digits.data() + digits.find_first_not_of("e+", mark), digits.data() + digits.size(), exponent);
    digits = digits.substr(0, mark);
  }
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const int scale = std::max(static_cast<int>(digits.size() - std::min(point + 1, digits.size())) - exponent, 0);
  const int whole = std::max(static_cast<int>(point - std::min(digits.find_first_not_of('0'), point)) + exponent, 0);
  return whole + scale > DataType::kMaxPrecision ? kDouble : DataType{Kind::Decimal, std::max(whole + scale, 1), scale};
}

}  // namespace

Expression Parser::constant(std::size_t begin, Value value, DataType type) {
  return {.span = tokens_.span_from(begin), .value = std::move(value), .type = std::move(type)};
}

std::optional<Expression> Parser::literal() {
  const std::size_t begin = tokens_.peek().span.begin;
  const auto is_next = [&](Token::Type type, std::size_t ahead = 0) { return tokens_.peek(ahead).type == type; };
  if (is_next(Token::Type::Number, tokens_.at("-") ? 1 : 0)) return number();
  if (is_next(Token::Type::String)) {
    std::string text;
    while (is_next(Token::Type::String)) text += tokens_.next().text;
    return constant(begin, std::move(text), kString);
  }
  if (tokens_.take("NULL")) return constant(begin, Value(), kVoid);
  if (tokens_.at_any({"TRUE", "FALSE"}))
    return constant(begin, truth(same_name(tokens_.next().text, "TRUE")), kBoolean);
  if (tokens_.at("?") || (tokens_.at(":") && tokens_.at_name(1)))
    tokens_.fail("this parameter has no value", "Write a typical value in its place");
  const std::size_t amount = tokens_.at_any({"-", "+"}, 1) ? 2 : 1;
  if (tokens_.at("INTERVAL") && (is_next(Token::Type::String, amount) || is_next(Token::Type::Number, amount)))
    return interval();
  if (is_next(Token::Type::String, 1) && tokens_.take("TIME")) return call_named("to_time", begin, list_of(*literal()));
  if (is_next(Token::Type::String, 1) && tokens_.at_any({"DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"}))
    return typed_literal(in_zone(*parse_type(tokens_.peek().text), zone_));
  if (is_next(Token::Type::String, 1) && tokens_.at("X")) return binary_literal();
  return std::nullopt;
}

Expression Parser::number() {
  const std::size_t begin = tokens_.peek().span.begin;
  const bool negative = tokens_.take("-");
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
  for (const DataType& type : candidates) {
    if (auto value = parse_value((negative ? "-" : "") + digits, type)) {
      tokens_.next();
      return constant(begin, std::move(*value), type);
    }
  }
  tokens_.fail(fmt::format("'{}' is not a number", tokens_.peek().text));
}

int Parser::whole_number() {
  const auto value = tokens_.at(Token::Type::Number) ? parse_value(tokens_.peek().text, kInt) : std::nullopt;
  if (!value) tokens_.fail_expecting("a whole number below 2^31");
  tokens_.next();
  return static_cast<int>(std::get<std::int64_t>(*value));
}

/// X'CAFE'. An odd number of digits has a 0 in front.
Expression Parser::binary_literal() {
  const std::size_t begin = tokens_.next().span.begin;
  const std::string digits = std::string(tokens_.peek().text.size() % 2, '0') + tokens_.peek().text;
  std::string bytes;
  for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) tokens_.fail("X'...' takes only hexadecimal digits");
    bytes += static_cast<char>(byte);
  }
  tokens_.next();
  return constant(begin, std::move(bytes), {Kind::Binary});
}

Expression Parser::typed_literal(const DataType& type) {
  const std::size_t begin = tokens_.next().span.begin;
  const std::string text = lower(trim(tokens_.peek().text));
  if (text == "now" || text == "today" || text == "yesterday" || text == "tomorrow") {
    tokens_.next();
    Expression time = call_named(text == "now" ? "current_timestamp" : "current_date", begin, {});
    if (text == "yesterday" || text == "tomorrow") {
      const std::int64_t days = text == "tomorrow" ? 1 : -1;
      time = call_named("date_add", begin, list_of(std::move(time), constant(begin, days, kInt)));
    }
    const char* cast = type == kDate ? "date" : type.is_zoneless ? "to_timestamp_ntz" : "timestamp";
    return call_named(cast, begin, list_of(std::move(time)));
  }
  const bool is_instant = type.kind == Kind::Timestamp && !type.is_zoneless;
  auto value = parse_value(text != "epoch" ? tokens_.peek().text
                           : is_instant    ? "1970-01-01T00:00:00Z"
                                           : "1970-01-01",
                           type);
  if (!value)
    tokens_.fail(fmt::format("'{}' is not a {}", tokens_.peek().text, to_string(type)), "Write it as '2024-01-31'");
  tokens_.next();
  return constant(begin, std::move(*value), type);
}

/// INTERVAL '1 hour 30 minutes', INTERVAL 1 HOUR 30 MINUTES, or INTERVAL '1:30' HOUR TO MINUTE.
Expression Parser::interval() {
  const std::size_t begin = tokens_.next().span.begin;
  std::size_t length = 0;
  const auto amount = [&] {
    const bool is_negative = tokens_.at("-", length);
    const Token& token = tokens_.peek(length += tokens_.at_any({"-", "+"}, length) ? 1 : 0);
    ++length;
    const bool is_amount = token.type == Token::Type::Number || token.type == Token::Type::String;
    return is_amount ? (is_negative ? "-" : "") + token.text : "";
  };
  std::optional<Interval> result;
  const std::string first = amount();
  if (tokens_.at("TO", length + 1)) {
    const auto type =
        parse_type(fmt::format("interval {} to {}", tokens_.peek(length).text, tokens_.peek(length + 2).text));
    if (const auto size = type ? parse_interval(first, *type) : std::nullopt) result = {*size, *type};
    length += 3;
  } else if (result = parse_interval_units(first); !result) {
    std::string units = first + " " + tokens_.peek(length++).text;
    for (std::size_t end = length;; end = length) {
      const std::string number = amount();
      const std::string more = number + " " + tokens_.peek(length++).text;
      if (number.empty() || !parse_interval_units(more)) {
        length = end;
        break;
      }
      units += " " + more;
    }
    result = parse_interval_units(units);
  }
  if (!result) {
    tokens_.fail("this is not an interval that Spark knows",
                 "Write it as INTERVAL 30 DAYS, and keep months apart from days");
  }
  while (length-- > 0) tokens_.next();
  return constant(begin, result->amount, result->type);
}

}  // namespace joinsim::sql
