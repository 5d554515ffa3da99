#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// Names and aliases, and the words that cannot be one.
namespace joinsim::sql {

bool Parser::at_reserved_word() const {
  return tokens_.at_any({"FROM",    "WHERE",       "GROUP",   "HAVING", "ORDER",  "LIMIT",   "UNION",   "INTERSECT",
                         "EXCEPT",  "MINUS",       "ON",      "USING",  "JOIN",   "NATURAL", "INNER",   "CROSS",
                         "LEFT",    "RIGHT",       "FULL",    "OUTER",  "SEMI",   "ANTI",    "LATERAL", "SELECT",
                         "AND",     "OR",          "WHEN",    "THEN",   "ELSE",   "AS",      "VALUES",  "PIVOT",
                         "UNPIVOT", "TABLESAMPLE", "QUALIFY", "OFFSET", "WINDOW", "RLIKE",   "ESCAPE",  "FILTER"}) ||
         (tokens_.at_any({"CLUSTER", "DISTRIBUTE", "SORT"}) && tokens_.at("BY", 1));
}

std::string Parser::optional_alias() {
  if (tokens_.take("AS")) return name();
  const auto type = tokens_.peek().type;
  return type == Token::Type::QuotedName || (type == Token::Type::Word && !at_reserved_word()) ? name() : "";
}

std::string Parser::name() {
  const auto type = tokens_.peek().type;
  if (type != Token::Type::Word && type != Token::Type::QuotedName) tokens_.fail_expecting("a name");
  return tokens_.next().text;
}

std::vector<std::string> Parser::dotted_name() {
  std::vector<std::string> path{name()};
  while (tokens_.at(".") && !tokens_.at("*", 1)) {
    tokens_.next();
    path.push_back(name());
  }
  return path;
}

std::vector<std::string> Parser::name_list() {
  std::vector<std::string> names;
  tokens_.expect("(");
  do {
    names.push_back(name());
  } while (tokens_.take(","));
  tokens_.expect(")");
  return names;
}

}  // namespace joinsim::sql
