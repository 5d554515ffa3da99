#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// Statements in turn, and those among them that only change the session.
namespace joinsim::sql {

ast::Statement parse(std::string_view text, const TimeZone& zone) { return Parser(text, zone).script_of_statements(); }

ast::Statement Parser::script_of_statements() {
  std::vector<ast::Statement> statements;
  ast::Statement next;
  std::shared_ptr<const ast::Query> last_view;
  const auto add = [&](ast::Statement statement) {
    statement.span.end = tokens_.here();
    if (statements.size() == ast::kMaxStatements)
      tokens_.fail(fmt::format("the script has more than the limit of {} statements", ast::kMaxStatements));
    statements.push_back(std::move(statement));
    next.uncached.clear();
  };
  do {
    next.span.begin = tokens_.here();
    if (tokens_.take("EXPLAIN") && tokens_.at_any({"LOGICAL", "FORMATTED", "EXTENDED", "CODEGEN", "COST"}))
      tokens_.next();
    if (session_command(next)) {
      while (!at_end_of_statement()) tokens_.skip();
    } else if (auto view = view_definition()) {
      check_nesting(++stacked_);
      last_view = next.views.emplace_back(std::move(*view)).query;
    } else if (tokens_.at("CACHE")) {
      cache_statement(next);
      add(next);
      next.cache.reset();
    } else {
      ast::Statement statement = next;
      running_statement(statement);
      if (statement.target && statement.target->creates) {
        ast::Query stored = statement.query;
        stored.with.insert(stored.with.begin(), statement.views.begin() + std::ssize(next.views),
                           statement.views.end());
        ast::Target& target = *statement.target;
        target.rows = std::make_shared<ast::Query>(std::move(stored));
        next.views.push_back({.name = target.path.back(), .query = target.rows, .stored_as = target.path});
      }
      add(std::move(statement));
    }
    if (!at_end_of_statement()) tokens_.fail_expecting("the end of the query");
    while (tokens_.take(";")) continue;
  } while (!tokens_.at(Token::Type::End));

  if (statements.empty() && !last_view) tokens_.fail_expecting("a query");
  if (statements.empty()) {
    next.views.pop_back();
    next.verb = "SELECT";
    next.query = *last_view;
    add(next);
  }
  ast::Statement last = std::move(statements.back());
  statements.pop_back();
  last.earlier = std::move(statements);
  last.tables = std::move(tables_);
  return last;
}

bool Parser::at_end_of_statement(std::size_t ahead) const {
  return tokens_.at(";", ahead) || tokens_.at(Token::Type::End, ahead);
}

/// One that starts no job. It reads only as far as it matters to those that follow.
bool Parser::session_command(ast::Statement& next) {
  if (tokens_.at("RESET")) tokens_.fail("joinsim does not read RESET", "Write SET with the value that is wanted");
  if (tokens_.take("SET")) {
    next.settings.push_back(setting());
  } else if (tokens_.take_all({"CLEAR", "CACHE"})) {
    next.uncached.emplace_back();
  } else if (tokens_.at_any({"UNCACHE", "DROP"}) && tokens_.at_any({"TABLE", "VIEW"}, 1)) {
    tokens_.next();
    tokens_.next();
    tokens_.take_all({"IF", "EXISTS"});
    next.uncached.push_back(table_name());
  } else {
    return tokens_.at_any({"USE", "REFRESH"}) || at_definition_without_query();
  }
  return true;
}

/// The scenario describes such a table, wherever the statement says that it lies.
bool Parser::at_definition_without_query() const {
  if (!tokens_.at("CREATE")) return false;
  for (std::size_t ahead = 0; !at_end_of_statement(ahead); ++ahead) {
    if (tokens_.at("SELECT", ahead) || (tokens_.at("AS", ahead) && at_query(ahead + 1))) return false;
    if (tokens_.at("(", ahead) && !at_query(ahead)) ahead += tokens_.peek(ahead).reach;
  }
  return true;
}

ast::Setting Parser::setting() {
  const std::size_t begin = tokens_.here();
  const auto text_until = [&](std::string_view end) {
    const std::size_t first = tokens_.here();
    const bool is_quoted = tokens_.at(Token::Type::QuotedName) || tokens_.at(Token::Type::String);
    if (is_quoted && (tokens_.at(end, 1) || at_end_of_statement(1))) return tokens_.next().text;
    if (at_end_of_statement()) return std::string();
    while (!tokens_.at(end) && !at_end_of_statement()) tokens_.next();
    return std::string(tokens_.text_of({first, std::max(first, tokens_.span_from(first).end)}));
  };
  if (tokens_.at_any({"VAR", "VARIABLE"}) && tokens_.at_name(1))
    tokens_.fail("joinsim does not read variables", "Write the value in the variable's place");
  const bool is_of_zone = tokens_.take_all({"TIME", "ZONE"});
  std::string key = is_of_zone ? "spark.sql.session.timeZone" : text_until("=");
  if (!is_of_zone) tokens_.expect("=");
  std::string value = text_until(";");
  return {std::move(key), std::move(value), tokens_.span_from(begin)};
}

std::optional<ast::CommonTable> Parser::view_definition() {
  const std::size_t begin = tokens_.here();
  std::size_t length = 0;
  while (tokens_.at_any({"CREATE", "OR", "REPLACE", "GLOBAL", "TEMP", "TEMPORARY"}, length)) ++length;
  if (length == 0 || !tokens_.at("VIEW", length)) return std::nullopt;
  for (++length; length > 0; --length) tokens_.next();
  tokens_.take_all({"IF", "NOT", "EXISTS"});
  ast::CommonTable view{.name = dotted_name().back()};
  if (tokens_.at("(") && !at_query()) view.column_names = leading_names();
  ast::Target unused;
  table_clauses(unused);
  view.query = std::make_shared<ast::Query>(query());
  view.span = tokens_.span_from(begin);
  return view;
}

/// With a query it defines a view, and caches that.
void Parser::cache_statement(ast::Statement& result) {
  const std::size_t begin = tokens_.next().span.begin;
  ast::Cache cache{.is_lazy = tokens_.take("LAZY")};
  tokens_.expect("TABLE");
  const std::size_t name_begin = tokens_.here();
  cache.path = table_name();
  const ast::Span name_span = tokens_.span_from(name_begin);
  if (tokens_.take("OPTIONS")) {
    for (std::size_t ahead = 0; ahead < tokens_.peek().reach; ++ahead)
      cache.is_on_disk |= upper(tokens_.peek(ahead).text).starts_with("DISK_ONLY");
    tokens_.skip();
  }
  if (tokens_.take("AS") || !at_end_of_statement()) {
    check_nesting(++stacked_);
    cache.path = {cache.path.back()};
    auto cached = std::make_shared<ast::Query>(query());
    result.views.push_back({.name = cache.path[0], .query = std::move(cached), .span = tokens_.span_from(begin)});
  }
  result.verb = "CACHE";
  result.query = all_rows_of(cache.path, name_span);
  result.cache = std::move(cache);
}

ast::Query Parser::all_rows_of(std::vector<std::string> path, ast::Span span) {
  return query_of(term_of(all_of({.span = span, .path = std::move(path)})));
}

}  // namespace joinsim::sql
