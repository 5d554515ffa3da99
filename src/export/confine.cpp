#include "export/confine.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::exporting {
namespace {

namespace ast = sql::ast;
using sql::Token;

constexpr std::string_view kCreatedTable = "joinsim_result";

std::string text_of(const std::string& text, ast::Span span) { return text.substr(span.begin, span.end - span.begin); }

/// Copies parts of a statement's text, with local names for its tables.
class Splicer {
 public:
  Splicer(const scenario::Scenario& scenario, const ast::Statement& statement)
      : scenario_(scenario), tokens_(scenario.query) {
    for (const ast::TableName& table : statement.tables) {
      tables_[table.span.begin] = &table;
      if (table.path.size() > 1) dotted_names_.insert(lower(joined(table.path, ".")));
    }
  }

  /// Spans must be asked for in the order of the text.
  std::string confined(ast::Span span) {
    std::string result;
    std::size_t copied = span.begin;
    while (tokens_.here() < span.end && !tokens_.at(Token::Type::End)) {
      const std::size_t begin = tokens_.here();
      const auto [end, dotted] = begin < span.begin ? Name() : name_here();
      if (end > 0) {
        result.append(text_of(scenario_.query, {copied, begin})).append(quote_name(local_name(scenario_, dotted)));
        copied = end;
      }
      do {
        tokens_.next();
      } while (tokens_.here() < end);
    }
    return result + text_of(scenario_.query, {copied, span.end});
  }

 private:
  using Name = std::pair<std::size_t, std::string>;

  /// The end and the dotted name of the table that starts here, in FROM or before a column. 0 if none does.
  [[nodiscard]] Name name_here() const {
    if (const auto table = tables_.find(tokens_.here()); table != tables_.end())
      return {table->second->span.end, joined(table->second->path, ".")};
    Name longest;
    std::string dotted = tokens_.peek().text;
    for (std::size_t dot = 1; tokens_.at_name() && tokens_.at(".", dot); dot += 2) {
      dotted.append(".").append(tokens_.peek(dot + 1).text);
      if (dotted_names_.contains(lower(dotted))) longest = {tokens_.peek(dot + 1).span.end, dotted};
    }
    return longest;
  }

  const scenario::Scenario& scenario_;
  sql::Tokens tokens_;
  std::map<std::size_t, const ast::TableName*> tables_;
  std::set<std::string> dotted_names_;
};

std::string listed(const char* before, const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format("{}({})", before, joined(names, ", ", quote_name));
}

/// Only what bears on the plan, and so no LOCATION, OPTIONS or TBLPROPERTIES.
std::string creation(const ast::Target& target) {
  return fmt::format("CREATE TABLE {} USING {}{}{}{}{} AS ", kCreatedTable, quote_name(target.format),
                     listed(" PARTITIONED BY ", target.partitioned_by), listed(" CLUSTERED BY ", target.clustered_by),
                     listed(" SORTED BY ", target.sorted_by),
                     target.buckets > 0 ? fmt::format(" INTO {} BUCKETS", target.buckets) : "");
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
  const auto only_caches = [](const ast::Statement& earlier) { return earlier.cache.has_value(); };
  if (statement.change || !std::ranges::all_of(statement.earlier, only_caches)) {
    throw InputError("query", "an exported job runs one query, and no script, MERGE, UPDATE or DELETE",
                     "Export one of its queries");
  }
  const std::optional<ast::Target>& target = statement.target;
  ConfinedQuery query{.creates = target && target->creates};
  if (query.creates) {
    query.target = kCreatedTable;
    query.text = creation(*target);
  } else if (target) {
    query.target = local_name(scenario, joined(target->path, "."));
    query.text = fmt::format("INSERT {} {}{} ", target->overwrites ? "OVERWRITE" : "INTO", quote_name(query.target),
                             text_of(scenario.query, target->columns_span));
  }
  Splicer splicer(scenario, statement);
  const std::string views = joined(statement.views, ", ", [&](const ast::CommonTable& view) {
    return fmt::format("{}{}{} AS ({})", quote_name(view.name), listed(" ", view.column_names),
                       view.is_recursive ? fmt::format(" MAX RECURSION LEVEL {}", view.most_levels) : "",
                       splicer.confined(view.query->span));
  });
  const std::string body = statement.cache
                               ? "TABLE " + quote_name(local_name(scenario, joined(statement.cache->path, ".")))
                               : splicer.confined(statement.query.span);
  const bool recurs = std::ranges::any_of(statement.views, &ast::CommonTable::is_recursive);
  query.text += views.empty() ? body : fmt::format("WITH {}{} ({})", recurs ? "RECURSIVE " : "", views, body);
  return query;
}

}  // namespace joinsim::exporting
