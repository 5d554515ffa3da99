#include "export/confine.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::exporting {
namespace {

namespace ast = sql::ast;
using sql::Token;

constexpr std::string_view kCreatedTable = "joinsim_result";

/// The dotted names of the tables that a query reads, in lower case.
class QualifiedNames {
 public:
  explicit QualifiedNames(const ast::Query& query) { add(query); }
  [[nodiscard]] bool contains(const std::string& name) const { return names_.contains(lower(name)); }

 private:
  void add(const ast::Query& query) {
    for (const auto& common : query.with) add(*common.query);
    for (const auto& term : query.terms) term.query ? add(*term.query) : add(term.select);
    for (const auto& item : query.order_by) add(item.expression);
  }

  void add(const ast::Select& select) {
    for (const auto& item : select.items) add(item.expression);
    for (const auto& key : select.group_by) add(key);
    add(select.from);
    add(select.where);
    add(select.having);
  }

  void add(const ast::Relation& relation) {
    if (relation.path.size() > 1) names_.insert(lower(joined(relation.path, ".")));
    if (relation.query) add(*relation.query);
    for (const auto& input : relation.inputs) add(input);
    add(relation.condition);
  }

  void add(const ast::Expression& expression) {
    if (expression.query) add(*expression.query);
    for (const auto& argument : expression.args) add(argument);
    for (const auto& key : expression.partition_by) add(key);
    for (const auto& item : expression.order_by) add(item.expression);
  }

  template <typename Part>
  void add(const std::optional<Part>& part) {
    if (part) add(*part);
  }

  std::set<std::string> names_;
};

/// Copies a query's text, replacing some of its tokens.
class Splicer {
 public:
  explicit Splicer(const std::string& text) : tokens(text), text_(text) {}

  void replace(std::size_t count, const std::string& replacement) {
    result_ += text_.substr(copied_, tokens.peek().span.begin - copied_) + replacement;
    while (count-- > 0) copied_ = tokens.next().span.end;
  }

  [[nodiscard]] std::string result() const { return result_ + text_.substr(copied_); }

  sql::Tokens tokens;

 private:
  const std::string& text_;
  std::string result_;
  std::size_t copied_ = 0;
};

/// If a table's dotted name starts here, puts its local name in its place.
bool replace_table_name(Splicer& splicer, const QualifiedNames& names, const scenario::Scenario& scenario) {
  const sql::Tokens& tokens = splicer.tokens;
  std::string dotted = tokens.peek().text, longest;
  std::size_t length = 0;
  for (std::size_t dot = 1; tokens.peek().type != Token::Type::String && tokens.at(".", dot); dot += 2) {
    dotted += "." + tokens.peek(dot + 1).text;
    if (!names.contains(dotted)) continue;
    longest = dotted;
    length = dot + 2;
  }
  if (length > 0) splicer.replace(length, quote_name(local_name(scenario, longest)));
  return length > 0;
}

void drop_location(Splicer& splicer) {
  sql::Tokens& tokens = splicer.tokens;
  for (int depth = 0; depth > 0 || !tokens.at("AS");) {
    depth += static_cast<int>(tokens.at("(")) - static_cast<int>(tokens.at(")"));
    if (depth > 0 || !tokens.at("LOCATION")) {
      tokens.next();
      continue;
    }
    do {
      splicer.replace(1, "");
    } while (!tokens.at_any({"AS", "USING", "PARTITIONED", "CLUSTERED"}));
  }
}

}  // namespace

std::string local_name(const scenario::Scenario& scenario, const std::string& dotted_name) {
  const auto last_part = [](const std::string& name) { return name.substr(name.rfind('.') + 1); };
  std::string name = last_part(dotted_name);
  const auto is_namesake = [&](const scenario::Table& table) { return same_name(last_part(table.name), name); };
  if (name == dotted_name || std::ranges::count_if(scenario.tables, is_namesake) < 2) return name;
  return last_part(dotted_name.substr(0, dotted_name.rfind('.'))) + "_" + name;
}

ConfinedQuery confined_query(const scenario::Scenario& scenario) {
  const ast::Statement statement = sql::parse(scenario.query);
  const QualifiedNames names(statement.query);
  const std::optional<ast::Target>& target = statement.target;
  ConfinedQuery query{.creates = target && target->creates};
  if (target) query.target = query.creates ? kCreatedTable : local_name(scenario, joined(target->path, "."));

  Splicer splicer(scenario.query);
  for (sql::Tokens& tokens = splicer.tokens; tokens.peek().type != Token::Type::End;) {
    if (target && tokens.peek().span.begin == target->span.begin) {
      splicer.replace(2 * target->path.size() - 1, quote_name(query.target));
      if (query.creates) drop_location(splicer);
    } else if (query.creates && tokens.at("OR") && tokens.at("REPLACE", 1) && tokens.at("TABLE", 2)) {
      splicer.replace(2, "");  // Spark's own file tables lack it.
    } else if (!replace_table_name(splicer, names, scenario)) {
      tokens.next();
    }
  }
  query.text = splicer.result();
  return query;
}

}  // namespace joinsim::exporting
