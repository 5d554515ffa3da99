#include <fmt/format.h>

#include "core/text.h"
#include "sql/parser.h"

// Types, and casts to them.
namespace joinsim::sql {

/// No DataType holds a time of day or a collation, so a cast to one is a call that makes one.
ast::Expression Parser::cast_to_type(std::size_t begin, ast::Expression value, bool is_try) {
  const bool is_time = tokens_.at("TIME");
  const DataType type = data_type();
  ast::Expression result = unary(Op::Cast, begin, std::move(value));
  result.type = is_time ? kString : type;
  result.is_try = is_try;
  if (is_time) return call_named("to_time", begin, list_of(std::move(result)));
  return tokens_.at("COLLATE") ? collated(begin, std::move(result)) : std::move(result);
}

DataType Parser::data_type() {
  if (tokens_.at_any({"ARRAY", "MAP", "STRUCT"})) return nested_type();
  std::size_t length = tokens_.at("INTERVAL") ? (tokens_.at("TO", 2) ? 4 : 2) : 1;
  if (tokens_.at("(", length)) length += tokens_.peek(length).reach + 1;
  std::string spelling = tokens_.at("CHARACTER") ? "char" : tokens_.peek().text;
  for (std::size_t i = 1; i < length; ++i) spelling.append(" ").append(tokens_.peek(i).text);
  if (tokens_.at_any({"GEOMETRY", "GEOGRAPHY"})) spelling = "binary";
  if (tokens_.at("TIME")) spelling = "interval hour to second";
  const auto type = tokens_.at(Token::Type::Word) ? parse_type(spelling) : std::nullopt;
  if (!type) tokens_.fail_expecting("a type, such as BIGINT, STRING, DATE or DECIMAL(10,2)");
  while (length-- > 0) tokens_.next();
  return *type;
}

DataType Parser::nested_type() {
  const Level level(*this);
  const std::string kind = upper(tokens_.next().text);
  if (kind == "STRUCT" && tokens_.take("<>")) return struct_of({});
  tokens_.expect("<");
  std::vector<StructField> fields;
  do {
    std::string field = kind == "STRUCT" ? name() : "";
    if (kind == "STRUCT") tokens_.take(":");
    fields.push_back({std::move(field), data_type()});
    tokens_.take_all({"NOT", "NULL"});
    if (tokens_.take("COMMENT")) tokens_.next();
  } while ((kind == "STRUCT" || (kind == "MAP" && fields.size() == 1)) && tokens_.take(","));
  if (kind == "MAP" && fields.size() == 1) tokens_.fail_expecting("a comma, and the type of the map's values");
  tokens_.expect_closing_angle();
  if (kind == "STRUCT") return struct_of(std::move(fields));
  return kind == "ARRAY" ? array_of(fields[0].type) : map_of(fields[0].type, fields[1].type);
}

}  // namespace joinsim::sql
