#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// Names and aliases. Spark reserves almost no word, so what follows a keyword shows whether it is one.
namespace joinsim::sql {
namespace {

bool is_clause_word(const Tokens& tokens, std::size_t ahead) {
  return tokens.at_any({"FROM", "WHERE", "HAVING", "UNION", "INTERSECT", "EXCEPT", "ON", "USING", "JOIN", "SELECT",
                        "AND", "OR", "WHEN", "THEN", "ELSE", "AS"},
                       ahead) ||
         (tokens.at_any({"GROUP", "ORDER", "CLUSTER", "DISTRIBUTE", "SORT"}, ahead) && tokens.at("BY", ahead + 1));
}

}  // namespace

/// Whether the next word cannot start a value or a table.
bool Parser::at_reserved_word() const {
  return is_clause_word(tokens_, 0) && !tokens_.at_any({",", ")", ".", "=", "FROM", "AS"}, 1);
}

/// Whether no value can start at that token, so that the word before it is a name.
bool Parser::at_end_of_item(std::size_t ahead) const {
  return tokens_.at(Token::Type::End, ahead) || tokens_.at_any({",", ")", ".", ";", "=", "|>"}, ahead) ||
         is_clause_word(tokens_, ahead);
}

std::string Parser::optional_alias() {
  if (tokens_.take("AS")) return name();
  const bool is_keyword =
      at_reserved_word() ||
      (tokens_.at_any({"NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "OUTER", "SEMI", "ANTI", "LATERAL",
                       "MINUS", "GROUP", "ORDER", "LIMIT", "FOR", "WITH", "INSERT"}) &&
       !tokens_.at_any({",", ")", "FROM"}, 1)) ||
      (tokens_.at_any({"OFFSET", "QUALIFY", "WINDOW", "PIVOT", "UNPIVOT", "TABLESAMPLE"}) && !at_end_of_item(1)) ||
      at_script();
  return tokens_.at_name() && !is_keyword ? name() : "";
}

std::string Parser::name() {
  if (!tokens_.at_name()) tokens_.fail_expecting("a name");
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

/// delta.`/lake/raw/orders` is taken for the name delta.lake.raw.orders, so that `orders` describes it.
std::vector<std::string> Parser::table_name() {
  std::vector<std::string> path = dotted_name();
  const bool is_file = path.size() == 2 && path[1].find_first_of("/.") != std::string::npos;
  if (!is_file) return path;
  std::vector<std::string> parts = parts_of_path(path[1]);
  parts.insert(parts.begin(), path[0]);
  return parts;
}

/// The folders and the file, without extensions, wildcards, partitions or a version. The scheme and the host are left
/// out too, since they may hold a secret.
std::vector<std::string> Parser::parts_of_path(std::string_view path) {
  if (const std::size_t scheme = path.find("://"); scheme != std::string_view::npos)
    path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
  path = path.substr(0, path.find('?'));
  std::vector<std::string> parts;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    const std::string_view stem = part.substr(0, part.find_first_of(".@"));
    if (!stem.empty() && part.find_first_of("*={") == std::string_view::npos) parts.emplace_back(stem);
  }
  return parts;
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

std::vector<std::string> Parser::name_or_list() { return tokens_.at("(") ? name_list() : list_of(name()); }

}  // namespace joinsim::sql
